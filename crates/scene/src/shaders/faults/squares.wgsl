@compute @workgroup_size(SIDE, SIDE)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let item = group.x * SIDE * SIDE + thread;
    var x = item;
    for (var i = 0u; i < 1024u; i++) {
        x = hash(x + i);
    }
    results[item] = x | 1u;
}
