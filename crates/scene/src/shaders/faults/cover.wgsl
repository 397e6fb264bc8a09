@vertex
fn vertex(@builtin(vertex_index) corner: u32) -> @builtin(position) vec4<f32> {
    return vec4(f32(corner & 1u) * 4.0 - 1.0, f32(corner & 2u) * 2.0 - 1.0, 0.0, 1.0);
}

fn color(at: vec4<f32>, scale: f32) -> vec4<f32> {
    return vec4(fract(at.xy * scale), 0.5, 1.0);
}
