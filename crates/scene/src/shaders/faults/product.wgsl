@group(0) @binding(1) var<storage, read> factors: array<f32>;

// The factors have 1,024 columns each, and the first is transposed.
@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    let row = id.x / 1024u;
    let column = id.x % 1024u;
    var sum = 0.0;
    for (var k = 0u; k < DEPTH; k++) {
        sum += factors[k * 1024u + row] * factors[(DEPTH + k) * 1024u + column]; // at fault
    }
    results[id.x] = bitcast<u32>(sum);
}
