@group(0) @binding(0) var<storage, read> table: array<u32>;

@fragment
fn fragment(@builtin(position) at: vec4<f32>) -> @location(0) vec4<f32> {
    let pixel = vec2<u32>(at.xy);
    let tile = select(pixel, pixel / 64u, FIXED == 1u);
    var sum = 0u;
    for (var i = 0u; i < 16u; i++) {
        sum += table[hash(tile.y * 4096u + tile.x + i * 7919u) % arrayLength(&table)]; // at fault
    }
    return vec4(f32(sum) / 64.0, 0.0, 0.0, 1.0);
}
