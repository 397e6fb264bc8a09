@group(0) @binding(1) var<storage, read> argument: array<f32>;

// The argument is -1, so that floats are exact too.
@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    let x = vec4(Real(argument[0]));
    let coefficients = vec4<Real>(vec4(id.x % 64u) + vec4(1u, 2u, 3u, 4u));
    var sum = x;
    for (var i = 0u; i < 1024u; i++) {
        sum = fma(sum, x, coefficients); // at fault
    }
    results[id.x] = bitcast<u32>(f32(sum.x + sum.y + sum.z + sum.w));
}
