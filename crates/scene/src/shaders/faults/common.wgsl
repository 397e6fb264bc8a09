@group(0) @binding(0) var<storage, read_write> results: array<u32>;

// Four independent chains, so that a few warps can fill the pipe.
fn shade(item: u32, rounds: u32) -> u32 {
    var x = f32(item & 1023u) / 4096.0 + vec4(0.0, 0.1, 0.2, 0.3);
    for (var i = 0u; i < rounds; i++) {
        for (var j = 0u; j < 4u; j++) {
            x = fma(x, x, vec4(-1.5));
        }
    }
    return bitcast<u32>(x.x + x.y + x.z + x.w);
}
