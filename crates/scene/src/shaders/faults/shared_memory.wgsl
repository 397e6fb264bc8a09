var<workgroup> scratch: array<u32, WORDS>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let link = chase(id.x);
    scratch[thread * (WORDS / 64u) + link] = id.x;
    workgroupBarrier();
    results[id.x] = scratch[(63u - thread) * (WORDS / 64u)];
}
