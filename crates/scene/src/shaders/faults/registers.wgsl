// The store keeps a compiler from moving the loads across the chase.
@compute @workgroup_size(128)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    var weights: array<u32, 200>;
    if FIXED == 0u {
        LOAD_WEIGHTS
    }
    var sum = chase(id.x);
    if sum == 1u {
        table[id.x] = 0u;
    }
    sum += id.x;
    USE_WEIGHTS
    results[id.x] = sum;
}
