struct Corner {
    @builtin(position) at: vec4<f32>,
    @location(0) @interpolate(flat) light: f32,
}

// Iterates toward twice the seed, which with no rounds is worked out directly.
fn settle(seed: f32, rounds: u32) -> f32 {
    var x = select(seed * vec4(1.0, 3.0, 5.0, 7.0), vec4(2.0 * seed), rounds == 0u);
    for (var i = 0u; i < rounds; i++) {
        for (var j = 0u; j < 4u; j++) {
            x = fma(x, vec4(0.5), vec4(seed));
        }
    }
    return dot(x, vec4(0.25));
}

// The first triangle covers the target, and the others have no area.
@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Corner {
    let corner = select(0u, index, index < 3u);
    let light = settle(f32(index % 3u + 1u) / 16.0, VERTEX_ROUNDS);
    let at = vec4(f32(corner & 1u) * 4.0 - 1.0, f32(corner & 2u) * 2.0 - 1.0, light, 1.0);
    return Corner(at, light);
}

@fragment
fn fragment(corner: Corner) -> @location(0) vec4<f32> {
    return vec4(settle(corner.light, FRAGMENT_ROUNDS), 0.0, 0.0, 1.0);
}
