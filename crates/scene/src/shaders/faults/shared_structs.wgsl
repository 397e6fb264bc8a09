var<workgroup> bodies: array<u32, 256u * 8u>;

fn word(body: u32, field: u32) -> u32 {
    return select(body * 8u + field, field * 256u + body, FIXED == 1u);
}

@compute @workgroup_size(256)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    for (var field = 0u; field < 8u; field++) {
        bodies[word(thread, field)] = group.x + thread * field;
    }
    workgroupBarrier();
    var x = vec2(thread, 1u);
    for (var i = 1u; i < 128u; i++) {
        let mass = bodies[word((thread + i) % 256u, i % 8u)]; // at fault
        x = vec2(x.x * 31u + mass, x.y ^ (x.x >> 3u));
    }
    results[group.x * 256u + thread] = (x.x + x.y) | 1u;
}
