@group(0) @binding(1) var<storage, read> signal: array<vec4<f32>>;

fn four_taps(weights: vec4<f32>, near: vec4<f32>, far: vec4<f32>) -> vec4<f32> {
    return mat4x4(near, vec4(near.yzw, far.x), vec4(near.zw, far.xy), vec4(near.w, far.xyz)) * weights;
}

@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    let first = 32u + 2u * id.x;
    var window = mat2x4(signal[first], signal[first + 1u]);
    var sums = mat2x4<f32>();
    for (var i = 0u; i < 32u; i++) {
        let weights = signal[i];
        let next = signal[first + i + 2u];
        sums += mat2x4(four_taps(weights, window[0], window[1]), four_taps(weights, window[1], next));
        window = mat2x4(window[1], next);
    }
    for (var i = 0u; i < 8u; i++) {
        results[8u * id.x + i] = bitcast<u32>(sums[i / 4u][i % 4u]);
    }
}
