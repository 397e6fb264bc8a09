struct Targets {
    @location(0) albedo: vec4<f32>,
    @location(1) normal: vec4<f32>,
    @location(2) position: vec4<f32>,
    @location(3) motion: vec4<f32>,
    @location(4) emission: vec4<f32>,
    @location(5) material: vec4<f32>,
    @location(6) tangent: vec4<f32>,
    @location(7) id: vec4<f32>,
}

@fragment
fn fragment(@builtin(position) at: vec4<f32>) -> Targets {
    let one = color(at, 0.1);
    let other = color(at, 0.3);
    return Targets(one, other, one.yxzw, other.yxzw, one.zyxw, other.zyxw, one.xzyw, other.xzyw);
}
