var<workgroup> totals: array<atomic<u32>, 2>;

// Sums the even weights and the odd ones.
@compute @workgroup_size(256)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    if thread < 2u {
        atomicStore(&totals[thread], 0u);
    }
    workgroupBarrier();
    var own = vec2(0u);
    for (var i = 0u; i < 128u; i++) {
        let weight = hash((group.x * 128u + i) * 256u + thread);
        if FIXED == 1u {
            own += vec2(weight, weight * (weight & 1u));
        } else {
            atomicAdd(&totals[weight & 1u], weight); // at fault
        }
    }
    if FIXED == 1u {
        atomicAdd(&totals[0], own.x - own.y);
        atomicAdd(&totals[1], own.y);
    }
    workgroupBarrier();
    if thread < 2u {
        results[2u * group.x + thread] = atomicLoad(&totals[thread]);
    }
}
