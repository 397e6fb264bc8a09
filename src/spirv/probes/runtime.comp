#version 450
// The functions that probes call. They are linked into a shader by their names. After an edit:
// glslangValidator -V --target-env vulkan1.1 --keep-uncalled runtime.comp -o runtime.spv
#extension GL_ARB_shader_clock : require
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_shader_atomic_int64 : require
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require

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

// Of each `weight` units in a row, one counts and another takes times, since counting is slow.
void run(const uint64_t address, const uint unit, const uint units, const bool is_helper, const bool forks) {
    words = address;
    uint64_t control = Words(words).at[CONTROL];
    // A power of two, since divisions would outweigh a small shader.
    int shift = findMSB(max(min(uint(control), units / FEWEST_SAMPLES), 1));
    weight = 1u << shift;
    uint place = (unit + (((unit >> shift) * 0x9e3779b9u) >> 16)) & (weight - 1);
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

void add(const uint word, const uint amount) {
    atomicAdd(Words(words).at[word], uint64_t(amount) * weight);
}

// Adds the subgroup's run, and its lanes.
void count(const uint word) {
    if (is_counted) {
        uvec4 lanes = subgroupBallot(true);
        if (subgroupBallotExclusiveBitCount(lanes) == 0) {
            add(word, 1);
            add(word + 1, subgroupBallotBitCount(lanes));
        }
    }
}

// Adds what an access costs, and the least that it could. It uses so many bytes of a span.
void access(const uint word, const uint kind, const uint offset, const uint span, const uint used) {
    if (is_counted) {
        // Past its turn a lane offers its number, so the last minimum elects one. Each further
        // subgroup operation would add to the seconds that a driver takes over this.
        const uint DONE = -MOST_LANES;
        uint own = min(kind == SHARED ? offset & ~3u : offset, DONE - 1);
        uint done = DONE + subgroupBallotExclusiveBitCount(uvec4(~0u));
        uint cost = 0, addresses = 0, next_sector = 0, waiting = own, low;
        // Each distinct address in turn, from the lowest.
        [[dont_unroll]] for (; addresses <= MOST_LANES; addresses++) {
            low = subgroupMin(waiting);
            if (low >= DONE) break;
            waiting = waiting == low ? done : waiting;
            uint first_sector = max(low / 32, next_sector);
            next_sector = low / 32 + (low % 32 + span + 31) / 32;
            cost += kind == BUFFER ? next_sector - first_sector : uint((low ^ own) % 128 == 0);
        }
        if (kind == SHARED) cost = subgroupMax(cost);
        if (kind == ATOMIC) cost = subgroupBallotBitCount(subgroupBallot(true));
        uint least = kind == BUFFER ? (addresses * used + 31) / 32 : (addresses * max(used, 4) + 127) / 128;
        if (low == done) {
            add(word, cost);
            add(word + 1, kind == ATOMIC ? addresses : min(least, cost));
        }
    }
}

void main() {}
