@group(0) @binding(1) var<storage, read> factors: array<vec4<f32>>;

@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    let row = id.x / 256u;
    let column = id.x % 256u;
    var sums = mat4x4<f32>();
    for (var k = 0u; k < DEPTH; k += 4u) {
        var left: mat4x4<f32>;
        var right: mat4x4<f32>;
        for (var i = 0u; i < 4u; i++) {
            left[i] = factors[(k + i) * 256u + row];
            right[i] = factors[(DEPTH + k + i) * 256u + column];
        }
        sums += right * transpose(left);
    }
    for (var i = 0u; i < 16u; i++) {
        results[(4u * row + i / 4u) * 1024u + 4u * column + i % 4u] = bitcast<u32>(sums[i / 4u][i % 4u]);
    }
}
