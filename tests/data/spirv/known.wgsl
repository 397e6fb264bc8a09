@group(0) @binding(0) var<storage, read_write> source: array<u32>;
@group(0) @binding(1) var<storage, read_write> result: array<atomic<u32>>;
var<workgroup> tile: array<u32, 2048>;

fn stir(x: u32) -> u32 {
    return x * 747796405u + (x >> 13u); // stir
}

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3<u32>, @builtin(local_invocation_index) own: u32) {
    let i = id.x;
    var sum = source[i]; // near
    sum += source[i * 16u]; // far
    sum += source[4u * i] + source[4u * i + 1u] + source[4u * i + 2u] + source[4u * i + 3u]; // wide
    tile[own * 32u] = sum + i; // banks
    workgroupBarrier();
    var table = array(1u, 2u, 3u, 4u, 5u, 6u, 7u, 8u);
    for (var k = 0u; k < source[0]; k++) { // loop
        sum = stir(sum); // inside
    }
    if i % 8u == 0u {
        sum /= table[sum % 8u]; // rare
    }
    atomicAdd(&result[0], 1u); // atomic
    atomicStore(&result[i + 8u], sum + tile[(63u - own) * 32u]);
}
