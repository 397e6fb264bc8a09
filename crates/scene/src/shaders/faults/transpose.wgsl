@group(0) @binding(1) var<storage, read> matrix: array<u32>;
var<workgroup> tile: array<u32, 32u * 33u>;

// The matrix has 4,096 columns, and a workgroup 32 x 32 of its words.
@compute @workgroup_size(256)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let corner = 32u * vec2(group.x % 128u, group.x / 128u);
    let x = thread % 32u;
    for (var i = 0u; i < 4u; i++) {
        let y = thread / 32u + 8u * i;
        let word = matrix[(corner.y + y) * 4096u + corner.x + x];
        if FIXED == 1u {
            tile[y * 33u + x] = word;
        } else {
            results[(corner.x + x) * ROWS + corner.y + y] = word; // at fault
        }
    }
    if FIXED == 1u {
        workgroupBarrier();
        for (var i = 0u; i < 4u; i++) {
            let y = thread / 32u + 8u * i;
            results[(corner.x + y) * ROWS + corner.y + x] = tile[x * 33u + y];
        }
    }
}
