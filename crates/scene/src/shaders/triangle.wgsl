// Instance 0 is one triangle over the whole target. Any other is a rectangle of that many rows,
// followed by triangles with no area.
@vertex
fn vertex(
    @builtin(vertex_index) index: u32,
    @builtin(instance_index) rows: u32,
) -> @builtin(position) vec4<f32> {
    if rows == 0u {
        return vec4(f32(index & 1u) * 4.0 - 1.0, f32(index & 2u) * 2.0 - 1.0, 0.0, 1.0);
    }
    let corner = select(0u, index - 2u * (index / 3u), index < 6u);
    let height = f32(rows) / 256.0;
    return vec4(f32(corner & 1u) * 2.0 - 1.0, f32(corner >> 1u) * height - 1.0, 0.0, 1.0);
}

@fragment
fn fragment(@builtin(position) at: vec4<f32>) -> @location(0) vec4<f32> {
    return vec4(at.xy / 512.0, 1.0, 1.0);
}
