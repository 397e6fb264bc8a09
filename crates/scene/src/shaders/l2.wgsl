@group(0) @binding(0) var<storage, read> source: array<vec4<u32>>;
@group(0) @binding(1) var<storage, read_write> sink: u32;

// Each workgroup walks the 4 KiB blocks from its own start with its own odd stride, so
// workgroups that share an SM seldom meet.
@compute @workgroup_size(256)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_id) thread: vec3<u32>) {
    let hash = (group.y * ROW + group.x + 1u) * 2654435761u;
    let stride = (hash >> 8u) | 1u;
    var block = hash >> 20u;
    var seen = vec4<u32>();
    for (var i = 0u; i < LOOPS; i++) {
        seen |= source[(block & (BLOCKS - 1u)) * 256u + thread.x];
        block += stride;
    }
    // Never true, which the compiler cannot know.
    if (seen.x | seen.y | seen.z | seen.w) == 1u {
        sink = block;
    }
}
