@group(0) @binding(1) var<storage, read> image: array<f32>;

// The image has 4,096 columns.
@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    let pixel = select(vec2(id.x / ROWS, id.x % ROWS), vec2(id.x % 4096u, id.x / 4096u), FIXED == 1u);
    let at = pixel.y * 4096u + pixel.x;
    results[at] = bitcast<u32>(8.0 + image[at ^ 1u] - image[at]); // at fault
}
