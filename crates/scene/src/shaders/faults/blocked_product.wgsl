@group(0) @binding(1) var<storage, read> factors: array<vec4<f32>>;

@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    let row = id.x / 256u;
    let column = id.x % 256u;
    var sums = mat4x4<f32>();
    for (var k = 0u; k < DEPTH; k++) {
        let left = factors[k * 256u + row];
        let right = factors[(DEPTH + k) * 256u + column];
        sums += mat4x4(left.x * right, left.y * right, left.z * right, left.w * right);
    }
    for (var i = 0u; i < 16u; i++) {
        results[(4u * row + i / 4u) * 1024u + 4u * column + i % 4u] = bitcast<u32>(sums[i / 4u][i % 4u]);
    }
}
