@group(0) @binding(0) var<storage, read> color: array<vec4<f32>>;

@vertex
fn vertex(@builtin(vertex_index) corner: u32) -> @builtin(position) vec4<f32> {
    return vec4(f32(corner & 1u) * 4.0 - 1.0, f32(corner & 2u) * 2.0 - 1.0, 0.0, 1.0);
}

@fragment
fn fragment(@builtin(position) pixel: vec4<f32>) -> @location(0) vec4<f32> {
    var sum = vec3(0.0);
    for (var i = 0u; i < SCALE * SCALE; i++) {
        let at = vec2<u32>(pixel.xy) * SCALE + vec2(i % SCALE, i / SCALE);
        sum += color[sample_at(vec2<i32>(at))].rgb;
    }
    return vec4(sum / f32(SCALE * SCALE), 1.0);
}
