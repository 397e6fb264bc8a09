@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    var x = f32(id.x % 1024u) + vec4(1.0, 2.0, 3.0, 4.0);
    for (var i = 0u; i < 128u + id.y; i++) {
        if FIXED == 1u {
            x = x * 0.5 + x.yzwx * 0.25;
        } else {
            x = vec4<f32>(vec4<f64>(x) * 0.5lf + vec4<f64>(x.yzwx * 0.25)); // at fault
        }
    }
    results[id.x] = bitcast<u32>(x.x + x.y + x.z + x.w);
}
