// Of 16 items in a row, one is costly.
@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    let costly_first = (id.x % (ITEMS / 16u)) * 16u + id.x / (ITEMS / 16u);
    let item = select(id.x, costly_first, FIXED == 1u);
    results[item] = shade(item, select(1u, 512u, item % 16u == 0u));
}
