var<workgroup> shaded: array<u32, 1024>;

@compute @workgroup_size(1024)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let item = group.x * 1024u + thread;
    for (var turn = 0u; turn < select(32u, 1u, FIXED == 1u); turn++) {
        if FIXED == 1u || thread / 32u == turn {
            shaded[thread] = shade(item, 512u);
        }
        workgroupBarrier(); // at fault
    }
    results[item] = shaded[1023u - thread];
}
