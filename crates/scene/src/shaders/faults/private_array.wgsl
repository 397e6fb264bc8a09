@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    var powers: array<u32, 128>;
    if FIXED == 0u {
        for (var i = 0u; i < 128u; i++) {
            powers[i] = (id.x + i) * (i + 3u);
        }
    }
    var sum = 1u;
    for (var i = 0u; i < 160u; i++) {
        let at = hash(id.x / 32u + i) % 128u;
        if FIXED == 1u {
            sum += (id.x + at) * (at + 3u);
        } else {
            sum += powers[at]; // at fault
        }
    }
    results[id.x] = sum;
}
