@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    var x = id.x + vec4(0u, 1u, 2u, 3u);
    for (var i = 0u; i < 512u; i++) {
        x = (x ^ (x >> vec4(15u))) * 2246822519u + i;
    }
    results[id.x] = (x.x ^ x.y ^ x.z ^ x.w) | 1u;
}
