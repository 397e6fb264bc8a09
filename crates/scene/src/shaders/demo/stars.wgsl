struct Corner {
    @builtin(position) position: vec4<f32>,
    @location(0) offset: vec2<f32>,
    @location(1) color: vec3<f32>,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Corner {
    let star = index / 3u;
    let dice = vec3(random(star * 8u), random(star * 8u + 1u), random(star * 8u + 2u));
    var screen = (dice.xy * 2.0 - 1.0) * vec2(ASPECT, 1.0);
    // Three stars in four lie in the arms; the others fill the sky.
    if star % 4u != 0u {
        let radius = 0.15 + 0.7 * sqrt(-log(dice.x));
        let scatter = (dice.y - 0.5) * dice.z * 2.4;
        let angle = WINDING * log(radius + 0.05) + f32((star / 4u) % 2u) * TAU / 2.0 + scatter;
        screen = rotate(rotate(vec2(radius, 0.0), angle) * vec2(1.0, TILT), -ROLL);
    }
    let brightness = pow(random(star * 8u + 3u), 12.0);
    let pixel = 2.0 * f32(SCALE) / f32(ROWS);
    let offset = rotate(vec2(2.0, 0.0), f32(index % 3u) * TAU / 3.0);
    let corner = screen + offset * pixel * (1.3 + 1.6 * brightness);
    let tint = mix(vec3(0.6, 0.75, 1.0), vec3(1.0, 0.8, 0.6), pow(random(star * 8u + 4u), 3.0));
    return Corner(vec4(corner.x / ASPECT, corner.y, 0.0, 1.0), offset, tint * (0.14 + 0.8 * brightness));
}

@fragment
fn fragment(corner: Corner) -> @location(0) vec4<f32> {
    return vec4(corner.color * exp(-6.0 * dot(corner.offset, corner.offset)), 1.0);
}
