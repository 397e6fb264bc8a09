@fragment
fn fragment(@builtin(position) at: vec4<f32>) -> @location(0) vec4<f32> {
    let pixel = u32(at.y) * 256u + u32(at.x);
    var palette: array<u32, 96>;
    if FIXED == 0u {
        for (var i = 0u; i < 96u; i++) {
            palette[i] = pixel * (2u * i + 1u);
        }
    }
    var sum = 0u;
    for (var i = 0u; i < 64u; i++) {
        let entry = hash(pixel + i) % 96u;
        if FIXED == 1u {
            sum += pixel * (2u * entry + 1u);
        } else {
            sum += palette[entry]; // at fault
        }
    }
    return unpack4x8unorm(sum | 0xff000000u);
}
