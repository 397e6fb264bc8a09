@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    var bins: array<u32, 64>;
    let wanted = hash(id.x) % 64u;
    var count = 1u;
    for (var i = 0u; i < 96u; i++) {
        let bin = hash(id.x * 96u + i) % 64u;
        if FIXED == 1u {
            count += u32(bin == wanted);
        } else {
            bins[bin]++; // at fault
        }
    }
    results[id.x] = count + select(bins[wanted], 0u, FIXED == 1u);
}
