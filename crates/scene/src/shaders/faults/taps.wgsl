@group(0) @binding(1) var<storage, read> signal: array<f32>;

// The first 128 words are the weights.
@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    var sum = 0.0;
    for (var tap = 0u; tap < 128u; tap++) {
        sum += signal[tap] * signal[128u + id.x + tap]; // at fault
    }
    results[id.x] = bitcast<u32>(sum);
}
