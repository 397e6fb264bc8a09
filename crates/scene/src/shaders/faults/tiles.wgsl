// Workgroup 0 shades the first FIRST tiles, and each other one the next EACH.
@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let end = FIRST + group.x * EACH;
    for (var tile = select(end - EACH, 0u, group.x == 0u); tile < end; tile++) {
        results[tile * THREADS + thread] = shade(tile * THREADS + thread, ROUNDS);
    }
}
