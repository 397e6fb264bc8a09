@group(0) @binding(0) var<storage, read_write> sink: f32;

// One register and one immediate: nothing to fold, and no move, which may use the FMA pipe.
fn once(x: f32) -> f32 {
    return fma(x, x, -0.5);
}

fn four_times(x: f32) -> f32 {
    return once(once(once(once(x))));
}

fn sixteen_times(x: f32) -> f32 {
    return four_times(four_times(four_times(four_times(x))));
}

@compute @workgroup_size(256)
fn main(@builtin(local_invocation_id) thread: vec3<u32>) {
    var x = bitcast<f32>(0x3e000000u | thread.x);
    for (var i = 0u; i < LOOPS / 32u; i++) {
        x = sixteen_times(sixteen_times(x));
    }
    for (var i = 0u; i < LOOPS % 32u; i++) {
        x = once(x);
    }
    // Never true, which the compiler cannot know.
    if x > 2.0 {
        sink = x;
    }
}
