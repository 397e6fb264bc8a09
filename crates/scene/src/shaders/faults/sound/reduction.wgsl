@group(0) @binding(1) var<storage, read> terms: array<vec4<f32>>;
var<workgroup> sums: array<f32, 256>;

@compute @workgroup_size(256)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    var own = vec4(0.0);
    for (var i = 0u; i < 32u; i++) {
        own += terms[(group.x * 32u + i) * 256u + thread];
    }
    sums[thread] = own.x + own.y + own.z + own.w;
    for (var half = 128u; half > 0u; half /= 2u) {
        workgroupBarrier();
        if thread < half {
            sums[thread] += sums[thread + half];
        }
    }
    if thread == 0u {
        results[group.x] = bitcast<u32>(sums[0]);
    }
}
