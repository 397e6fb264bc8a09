@group(0) @binding(0) var<storage, read_write> bins: array<atomic<u32>>;
var<workgroup> own_bins: array<atomic<u32>, 256>;

@compute @workgroup_size(256)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    if FIXED == 1u {
        atomicStore(&own_bins[thread], 0u);
        workgroupBarrier();
    }
    for (var i = 0u; i < 16u; i++) {
        let bin = hash((group.x * 16u + i) * 256u + thread) % 256u;
        if FIXED == 1u {
            atomicAdd(&own_bins[bin], 1u);
        } else {
            atomicAdd(&bins[bin], 1u); // at fault
        }
    }
    if FIXED == 1u {
        workgroupBarrier();
        atomicAdd(&bins[thread], atomicLoad(&own_bins[thread]));
    }
}
