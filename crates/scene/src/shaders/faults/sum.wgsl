@group(0) @binding(0) var<storage, read_write> total: array<atomic<u32>>;
@group(0) @binding(1) var<storage, read> terms: array<vec4<u32>>;

@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) id: vec3<u32>, @builtin(num_workgroups) groups: vec3<u32>) {
    var sum = vec4(0u);
    for (var at = id.x; at < arrayLength(&terms); at += 256u * groups.x) {
        sum += terms[at];
    }
    atomicAdd(&total[0], sum.x + sum.y + sum.z + sum.w);
}
