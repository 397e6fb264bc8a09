@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    let seed = id.x + vec4(1u, 2u, 3u, 4u);
    DECLARE
    for (var i = 0u; i < 32u + id.y; i++) {
        STEP
    }
    var sum = vec4(0u);
    SUM
    results[id.x] = (sum.x + sum.y + sum.z + sum.w) | 1u;
}
