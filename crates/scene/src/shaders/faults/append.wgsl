@group(0) @binding(0) var<storage, read_write> length: array<atomic<u32>>;
@group(0) @binding(1) var<storage, read_write> list: array<u32>;
var<workgroup> own_length: atomic<u32>;
var<workgroup> start: u32;

// The list wraps around, as its length is never reset.
@compute @workgroup_size(256)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let first = group.x * 2048u + thread;
    var slot = 0u;
    if FIXED == 1u {
        if thread == 0u {
            atomicStore(&own_length, 0u);
        }
        workgroupBarrier();
        var kept = 0u;
        for (var i = 0u; i < 8u; i++) {
            kept += u32(hash(first + i * 256u) % 4u == 0u);
        }
        slot = atomicAdd(&own_length, kept);
        workgroupBarrier();
        if thread == 0u {
            start = atomicAdd(&length[0], atomicLoad(&own_length));
        }
        workgroupBarrier();
        slot += start;
    }
    for (var i = 0u; i < 8u; i++) {
        if hash(first + i * 256u) % 4u == 0u {
            if FIXED == 0u {
                slot = atomicAdd(&length[0], 1u); // at fault
            }
            list[slot & (arrayLength(&list) - 1u)] = first + i * 256u;
            slot++;
        }
    }
}
