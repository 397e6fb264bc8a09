@group(0) @binding(0) var<storage, read> links: array<u32>;
@group(0) @binding(1) var<storage, read_write> sink: u32;

@compute @workgroup_size(256)
fn main(@builtin(local_invocation_id) thread: vec3<u32>) {
    if thread.x >= 32u {
        return;
    }
    // The links are all zero, which the compiler cannot know.
    var link = 0u;
    for (var i = 0u; i < LOOPS; i++) {
        link = links[link + thread.x];
    }
    if link != 0u {
        sink = link;
    }
}
