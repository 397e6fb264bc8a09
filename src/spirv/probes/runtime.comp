#version 450
// The functions that probes call. They are linked into a shader by their names. After an edit:
// glslangValidator -V --target-env vulkan1.1 --keep-uncalled runtime.comp -o runtime.spv
#extension GL_ARB_shader_clock : require
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_shader_atomic_int64 : require
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_shuffle : require

// As in `plan.rs`.
const uint CONTROL = 0, LARGEST_STRIDE = 1, ALL_CYCLES = 2;
const uint COUNTS = 1, TIMES = 2;
const uint BUFFER = 0, SHARED = 1, ATOMIC = 2;
// A dispatch keeps so many sampled workgroups, if it has them.
const uint FEWEST_SAMPLES = 64;
const uint MOST_LANES = 128;

layout(buffer_reference, std430, buffer_reference_align = 8) buffer Words { uint64_t at[]; };

uint64_t words;
// How many invocations a sampled one stands for.
uint weight;
bool is_counted;
bool is_timed;

// They stand for the shader's own entry point, in the copies of `fork.rs`.
void counted_shader() {}
void timed_shader() {}

uint64_t now() {
    uint64_t cycles = 0;
    if (is_timed) cycles = clockARB();
    return cycles;
}

void stop(const uint word, const uint64_t start) {
    if (is_timed) {
        uint64_t cycles = clockARB();
        if (subgroupElect() && cycles > start) atomicAdd(Words(words).at[word], (cycles - start) * weight);
    }
}

// Of each `stride` units in a row, one counts and another takes times, since counting is slow.
void run(const uint64_t address, const uint unit, const uint units, const bool is_helper, const bool forks) {
    words = address;
    uint64_t control = Words(words).at[CONTROL];
    weight = max(min(uint(control), units / FEWEST_SAMPLES), 1);
    uint place = (unit + ((unit / weight * 0x9e3779b9u) >> 16)) % weight;
    uint turn = uint(place == 0) * COUNTS | uint(place == weight / 2) * TIMES;
    uint mode = subgroupBroadcastFirst(uint(control >> 32) & turn);
    is_counted = (mode & COUNTS) != 0 && !is_helper;
    is_timed = mode == TIMES && !is_helper;
    if (is_counted) {
        if (subgroupElect()) atomicMax(Words(words).at[LARGEST_STRIDE], uint64_t(weight));
    }
    // A workgroup takes one way, as the host sets the control word between frames.
    if (forks && (mode & COUNTS) != 0) {
        counted_shader();
    } else {
        uint64_t start = now();
        timed_shader();
        stop(ALL_CYCLES, start);
    }
}

void run_grid(const uint64_t address, const uvec3 cell, const uvec3 cells, const bool forks) {
    run(address, cell.x + cells.x * (cell.y + cells.y * cell.z), cells.x * cells.y * cells.z, false, forks);
}

void run_compute(const uint64_t address, const uvec3 group, const uvec3 groups) {
    run_grid(address, group, groups, true);
}

// Every draw has the same first vertices, so only the clock samples small meshes fairly.
void run_vertex(const uint64_t address, const uint vertex, const uint instance) {
    uint chance = (uint(clockARB()) * 0x9e3779b9u) >> 16;
    run(address, vertex / 32 + instance * 1021 + chance, ~0u, false, true);
}

void run_fragment(const uint64_t address, const vec4 position, const bool is_helper) {
    uvec2 tile = uvec2(position.xy) / 8;
    run(address, tile.x + tile.y * 1021, ~0u, is_helper, true);
}

// Its lanes decide alone, so two copies would part them. Its one has all the probes.
void run_rays(const uint64_t address, const uvec3 ray, const uvec3 rays) {
    uvec3 tiles = (rays + uvec3(7, 7, 0)) / uvec3(8, 8, 1);
    run_grid(address, ray / uvec3(8, 8, 1), tiles, false);
}

void demote() {
    is_counted = false;
    is_timed = false;
}

void add(const Words to, const uint word, const uint times, const uint first, const uint second) {
    if (subgroupElect()) {
        atomicAdd(to.at[word], uint64_t(first) * times);
        atomicAdd(to.at[word + 1], uint64_t(second) * times);
    }
}

// Adds the subgroup's run, and its lanes.
void add_run(const uint64_t address, const uint word, const uint times) {
    add(Words(address), word, times, 1, subgroupBallotBitCount(subgroupBallot(true)));
}

// Adds what an access costs, and the least that it could. It uses so many bytes of a span.
void add_access(
    const uint64_t address, const uint word, const uint times,
    const uint kind, const uint offset, const uint span, const uint used
) {
    uint own = kind == SHARED ? offset & ~3u : offset;
    // The lane's sectors that no address so far has, and its turn at its bank.
    uint first = own / 32, end = (own + span - 1) / 32 + 1, turn = 1;
    uvec4 left = subgroupBallot(true);
    uint lanes = subgroupBallotBitCount(left), cost = 0, addresses = 0;
    // Each distinct address in turn.
    do {
        uint lane = subgroupBallotFindMSB(left), other = subgroupShuffle(own, lane);
        uint more = subgroupShuffle(kind == BUFFER ? max(end, first) - first : turn, lane);
        cost = kind == BUFFER ? cost + more : max(cost, more);
        first = max(first, uint(other < own) * ((other + span - 1) / 32 + 1));
        end = min(end, other > own ? other / 32 : end);
        turn += uint((other ^ own) % 128 == 0);
        left &= ~subgroupBallot(other == own);
    } while (all(bvec2(++addresses < MOST_LANES, left != uvec4(0))));
    uint least = kind == BUFFER ? (addresses * used + 31) / 32 : (addresses * max(used, 4) + 127) / 128;
    if (kind == ATOMIC) {
        cost = lanes;
        least = addresses;
    }
    add(Words(address), word, times, cost, min(least, cost));
}

void count(const uint word) {
    if (is_counted) add_run(words, word, weight);
}

void access(const uint word, const uint kind, const uint offset, const uint span, const uint used) {
    if (is_counted) add_access(words, word, weight, kind, offset, span, used);
}

void main() {}
