#version 450
// The functions that probes call. They are linked into a shader by their names. After an edit:
// glslangValidator -V --target-env vulkan1.1 --keep-uncalled runtime.comp -o runtime.spv
#extension GL_ARB_shader_clock : require
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_shader_atomic_int64 : require
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require

// As in `plan.rs`.
const uint CONTROL = 0, LARGEST_STRIDE = 1;
const uint COUNTS = 1, TIMES = 2;
const uint BUFFER = 0, SHARED = 1, ATOMIC = 2;
// A dispatch keeps so many sampled workgroups, if it has them.
const uint FEWEST_SAMPLES = 64;

layout(buffer_reference, std430, buffer_reference_align = 8) buffer Words { uint64_t at[]; };

uint64_t words;
// How many invocations this one stands for; 0 if it is not sampled.
uint counts;
uint times;

void add(const uint word, const uint amount) {
    atomicAdd(Words(words).at[word], uint64_t(amount) * counts);
}

// Of each `stride` units in a row, one counts and another takes times, since counting is slow.
void begin(const uint64_t address, const uint unit, const uint units, const bool is_helper) {
    words = address;
    uint64_t control = Words(words).at[CONTROL];
    uint mode = is_helper ? 0 : uint(control >> 32);
    uint stride = max(min(uint(control), units / FEWEST_SAMPLES), 1);
    uint place = subgroupBroadcastFirst((unit + ((unit / stride * 0x9e3779b9u) >> 16)) % stride);
    counts = (mode & COUNTS) != 0 && place == 0 ? stride : 0;
    times = (mode & TIMES) != 0 && place == stride / 2 && counts == 0 ? stride : 0;
    if (counts > 1) {
        if (subgroupElect()) atomicMax(Words(words).at[LARGEST_STRIDE], uint64_t(stride));
    }
}

void begin_compute(const uint64_t address, const uvec3 group, const uvec3 groups) {
    uint unit = group.x + groups.x * (group.y + groups.y * group.z);
    begin(address, unit, groups.x * groups.y * groups.z, false);
}

// Every draw has the same first vertices, so only the clock samples small meshes fairly.
void begin_vertex(const uint64_t address, const uint vertex, const uint instance) {
    uint chance = (uint(clockARB()) * 0x9e3779b9u) >> 16;
    begin(address, vertex / 32 + instance * 1021 + chance, ~0u, false);
}

void begin_fragment(const uint64_t address, const vec4 position, const bool is_helper) {
    uvec2 tile = uvec2(position.xy) / 8;
    begin(address, tile.x + tile.y * 1021, ~0u, is_helper);
}

void begin_rays(const uint64_t address, const uvec3 ray, const uvec3 rays) {
    uvec3 tiles = (rays + uvec3(7, 7, 0)) / uvec3(8, 8, 1);
    begin_compute(address, ray / uvec3(8, 8, 1), tiles);
}

void demote() {
    counts = 0;
    times = 0;
}

// Adds the subgroup's run, and its lanes.
void count(const uint word) {
    if (counts != 0) {
        uint lanes = subgroupAdd(1u);
        if (subgroupElect()) {
            add(word, 1);
            add(word + 1, lanes);
        }
    }
}

// Adds what an access costs, and the least that it could. It uses so many bytes of a span.
void access(const uint word, const uint kind, const uint offset, const uint span, const uint used) {
    if (counts != 0) {
        uint own = kind == SHARED ? offset & ~3u : offset;
        uint cost = 0, addresses = 0, next_sector = 0, waiting = own;
        // Each distinct address in turn, from the lowest.
        for (uint low = subgroupMin(waiting); low != ~0u; low = subgroupMin(waiting)) {
            waiting = waiting == low ? ~0u : waiting;
            addresses++;
            uint first_sector = max(low / 32, next_sector);
            next_sector = (low + span - 1) / 32 + 1;
            cost += kind == BUFFER ? next_sector - first_sector : uint((low ^ own) % 128 == 0);
        }
        cost = kind == ATOMIC ? subgroupAdd(1u) : subgroupMax(cost);
        uint least = kind == BUFFER ? (addresses * used + 31) / 32 : (addresses * max(used, 4) + 127) / 128;
        if (subgroupElect()) {
            add(word, cost);
            add(word + 1, kind == ATOMIC ? addresses : min(least, cost));
        }
    }
}

uint64_t now() {
    uint64_t cycles = 0;
    if (times != 0) cycles = clockARB();
    return cycles;
}

void stop(const uint word, const uint64_t start) {
    if (times != 0) {
        uint64_t cycles = clockARB();
        if (subgroupElect() && cycles > start) atomicAdd(Words(words).at[word], (cycles - start) * times);
    }
}

void main() {}
