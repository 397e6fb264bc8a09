@group(0) @binding(0) var<storage, read_write> sink: u32;

// The store never happens, but keeps a driver from dropping the dispatch.
@compute @workgroup_size(256)
fn main(@builtin(local_invocation_id) thread: vec3<u32>) {
    if sink == 1u {
        sink = thread.x;
    }
}
