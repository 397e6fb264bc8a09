@group(0) @binding(1) var<storage, read> matrix: array<u32>;

// The matrix has 64 rows of 128 words.
@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    let row = id.x % 64u;
    var sum = id.x;
    for (var i = 0u; i < 128u; i++) {
        let column = (i * 37u + id.x / 256u) % 128u;
        sum += matrix[select(row * 128u + column, column * 64u + row, FIXED == 1u)]; // at fault
    }
    results[id.x] = sum;
}
