@group(0) @binding(1) var<storage, read> table: array<u32>;

// RUN threads in a row read neighbouring words.
@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    var sum = id.x;
    for (var i = 0u; i < LOADS; i++) {
        sum += table[(hash(id.x / RUN + i * 7919u) * RUN + id.x % RUN) % WORDS]; // at fault
    }
    results[id.x] = sum;
}
