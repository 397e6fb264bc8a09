@group(0) @binding(0) var<storage, read> source: array<vec4<f32>>;
@group(0) @binding(1) var<storage, read_write> blurred: array<vec4<f32>>;

const REACH = 16;
const STRIDE = vec2(i32(1u - DOWN), i32(DOWN)) * i32(1u + ROWS / 270u);

@compute @workgroup_size(32, 8)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    if any(id.xy >= SIZE) {
        return;
    }
    var sum = vec4(0.0);
    for (var tap = -REACH; tap <= REACH; tap++) {
        sum += f32(REACH + 1 - abs(tap)) * source[sample_at(vec2<i32>(id.xy) + tap * STRIDE)];
    }
    // Alpha is 1 everywhere, so it has summed the weights.
    blurred[sample_at(vec2<i32>(id.xy))] = sum / sum.a;
}
