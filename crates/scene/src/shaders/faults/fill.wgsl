@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    for (var i = 0u; i < EACH; i++) {
        let at = (group.x * EACH + i) * THREADS + thread;
        results[at] = hash(at) | 1u;
    }
}
