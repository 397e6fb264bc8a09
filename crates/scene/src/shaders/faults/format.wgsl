@group(0) @binding(1) var<storage, read> image: array<vec4<u32>>;

// Each thread halves 16 pixels, and keeps the brightest.
@compute @workgroup_size(256)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    const LOADS = 16u - 12u * FIXED;
    var brightest = vec4(0.0);
    for (var i = 0u; i < LOADS; i++) {
        let words = image[(group.x * LOADS + i) * 256u + thread];
        if FIXED == 1u {
            brightest = max(brightest, max(unpack4x8unorm(words.x), unpack4x8unorm(words.y)));
            brightest = max(brightest, max(unpack4x8unorm(words.z), unpack4x8unorm(words.w)));
        } else {
            brightest = max(brightest, bitcast<vec4<f32>>(words));
        }
    }
    results[group.x * 256u + thread] = pack4x8unorm(0.5 * brightest);
}
