var<workgroup> tile: array<u32, 32u * PITCH>;

// Each thread sums a row, so with a pitch of 32 a warp reads one bank.
@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) id: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    for (var at = thread; at < 1024u; at += 256u) {
        tile[at / 32u * PITCH + at % 32u] = at + id.x - thread;
    }
    workgroupBarrier();
    var sum = 0u;
    for (var i = 0u; i < 64u; i++) {
        sum += tile[thread % 32u * PITCH + (i * 7u + id.x / 32u) % 32u]; // at fault
    }
    results[id.x] = sum;
}
