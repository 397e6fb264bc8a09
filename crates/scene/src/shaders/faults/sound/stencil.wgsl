@group(0) @binding(0) var<storage, read_write> vectors: array<vec4<f32>>;
@group(0) @binding(1) var<storage, read> field: array<vec4<f32>>;

// Rows have 1,024 cells, and the field wraps around.
@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    let last = arrayLength(&field) - 1u;
    let across = field[(id.x - 1u) & last] + field[(id.x + 1u) & last];
    let down = field[(id.x - 1024u) & last] + field[(id.x + 1024u) & last];
    vectors[id.x] = 0.5 * field[id.x] + 0.125 * (across + down);
}
