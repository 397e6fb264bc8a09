#version 450
// Copies a trace's shader binding tables, with a twin's handles in place of its pipeline's. After an edit:
// glslangValidator -V --target-env vulkan1.1 tables.comp -o tables.spv
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require

layout(local_size_x = 64) in;
layout(constant_id = 0) const uint64_t ARENA = 0;
// As in `tables.rs`.
const uint BLOCK_BYTES = 256, HANDLE_WORDS = 8;

layout(buffer_reference, std430, buffer_reference_align = 4) buffer Words { uint at[]; };
struct Table { uint64_t from, to, stride, size; };
layout(buffer_reference, std430, buffer_reference_align = 8) buffer Job {
    Table tables[4];
    // Those of the pipeline, and then those of its twin.
    uint64_t handles, groups;
};

bool is_handle(const Words record, const Words handle) {
    bool is_same = true;
    for (uint i = 0; i < HANDLE_WORDS; i++) is_same = is_same && record.at[i] == handle.at[i];
    return is_same;
}

// The dispatch's base names the job, so that no push constant or descriptor of the program's changes.
void main() {
    Job job = Job(ARENA + uint64_t(gl_WorkGroupID.x) * BLOCK_BYTES);
    Table table = job.tables[gl_WorkGroupID.y];
    uint64_t stride = table.stride == 0 ? table.size : table.stride;
    for (uint64_t start = gl_LocalInvocationID.x * stride; start < table.size; start += 64 * stride) {
        Words from = Words(table.from + start), to = Words(table.to + start);
        uint words = uint(min(stride, table.size - start) / 4);
        for (uint i = 0; i < words; i++) to.at[i] = from.at[i];
        for (uint group = 0; group < job.groups && words >= HANDLE_WORDS; group++) {
            if (is_handle(from, Words(job.handles + 4 * HANDLE_WORDS * group))) {
                Words twin = Words(job.handles + 4 * HANDLE_WORDS * (job.groups + group));
                for (uint i = 0; i < HANDLE_WORDS; i++) to.at[i] = twin.at[i];
                break;
            }
        }
    }
}
