fn light(item: u32, gloss: f32, rounds: u32) -> u32 {
    var x = f32(item & 255u) / 1024.0 + vec2(0.0, 0.25);
    for (var i = 0u; i < rounds; i++) {
        x = fma(x, x, vec2(gloss));
        x = fma(x, x.yx, vec2(gloss));
    }
    return bitcast<u32>(x.x + x.y) | 1u;
}

@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    let item = select(id.x, id.x % (ITEMS / 8u) * 8u + id.x / (ITEMS / 8u), FIXED == 1u);
    var color = 0u;
    switch item % 8u {
        case 0u: { color = light(item, -0.1, 300u); }
        case 1u: { color = light(item, -0.2, 340u); }
        case 2u: { color = light(item, -0.3, 380u); }
        case 3u: { color = light(item, -0.4, 420u); }
        case 4u: { color = light(item, -0.5, 460u); }
        case 5u: { color = light(item, -0.6, 500u); }
        case 6u: { color = light(item, -0.7, 540u); }
        default: { color = light(item, -0.8, 580u); }
    }
    results[item] = color;
}
