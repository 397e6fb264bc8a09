@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    for (var at = id.x; at < arrayLength(&results); at += 65536u) {
        results[at] = bitcast<u32>(f32(hash(at) % 7u + 1u));
    }
}
