@group(0) @binding(0) var<storage, read_write> vectors: array<vec4<f32>>;
@group(0) @binding(1) var<storage, read> arrays: array<vec4<f32>>;

@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    vectors[id.x] = 3.0 * arrays[id.x] + arrays[arrayLength(&vectors) + id.x];
}
