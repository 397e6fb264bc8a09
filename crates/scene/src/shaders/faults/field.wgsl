@group(0) @binding(1) var<storage, read> particles: array<u32>;

@compute @workgroup_size(256)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    var mass = 0u;
    for (var i = 0u; i < 8u; i++) {
        mass += particles[((group.x * 8u + i) * 256u + thread) * STRUCT_WORDS]; // at fault
    }
    results[group.x * 256u + thread] = mass;
}
