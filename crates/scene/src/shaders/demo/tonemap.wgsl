@group(0) @binding(0) var<storage, read> light: array<vec4<f32>>;
@group(0) @binding(1) var<storage, read> glow: array<vec4<f32>>;
@group(0) @binding(2) var<storage, read_write> color: array<vec4<f32>>;

@compute @workgroup_size(32, 8)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    if any(id.xy >= SIZE) {
        return;
    }
    let at = sample_at(vec2<i32>(id.xy));
    color[at] = sqrt(1.0 - exp(-(light[at] + 0.25 * glow[at])));
}
