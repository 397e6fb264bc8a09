@group(0) @binding(0) var<storage, read_write> light: array<vec4<f32>>;

fn noise(p: vec2<f32>) -> f32 {
    let cell = vec2<u32>(floor(p) + 8192.0);
    let seed = cell.y * 16384u + cell.x;
    let t = smoothstep(vec2(0.0), vec2(1.0), fract(p));
    let near = mix(random(seed), random(seed + 1u), t.x);
    return mix(near, mix(random(seed + 16384u), random(seed + 16385u), t.x), t.y);
}

fn clouds(start: vec2<f32>) -> f32 {
    var p = start;
    var sum = 0.0;
    var weight = 0.42;
    for (var octave = 0; octave < 6; octave++) {
        sum += weight * noise(p);
        p = vec2(1.6 * p.x - 1.2 * p.y, 1.2 * p.x + 1.6 * p.y) + 3.0;
        weight *= 0.6;
    }
    return sum;
}

@compute @workgroup_size(32, 8)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    if any(id.xy >= SIZE) {
        return;
    }
    let screen = ((vec2<f32>(id.xy) + 0.5) / vec2<f32>(SIZE) * 2.0 - 1.0) * vec2(ASPECT, 1.0);
    let disc = rotate(screen, ROLL) / vec2(1.0, TILT);
    let radius = length(disc);
    let unwound = rotate(disc, -WINDING * log(radius + 0.05));
    let swirled = rotate(disc, -1.2 * log(radius + 0.3));

    let gas = clouds(swirled * 5.0);
    let dust = clouds(swirled * 9.0 + 20.0);
    let knots = clouds(disc * 16.0 + 40.0);
    let phase = 2.0 * atan2(unwound.y, unwound.x + 1e-6) + 3.5 * (gas - 0.5);
    let arm = pow(0.5 + 0.49 * cos(phase), 2.0) * smoothstep(0.05, 0.45, radius);
    let lane = pow(0.5 + 0.49 * cos(phase + 1.1), 4.0) * smoothstep(0.05, 0.3, radius);
    let fade = exp(-1.25 * radius * radius);

    var color = vec3(0.2, 0.42, 1.0) * (0.12 + 3.0 * arm * gas * gas) * fade;
    color += vec3(1.0, 0.16, 0.4) * 2.5 * arm * fade * smoothstep(0.6, 0.8, knots);
    color += vec3(1.0, 0.62, 0.3) * (1.7 * exp(-4.2 * radius) + 7.0 * exp(-16.0 * radius));
    color *= exp(-vec3(1.6, 2.3, 3.0) * lane * smoothstep(0.3, 0.7, dust));
    color += vec3(0.012, 0.008, 0.035) * pow(clouds(screen * 1.3 + 60.0), 3.0) * 2.0;
    light[sample_at(vec2<i32>(id.xy))] = vec4(color, 1.0);
}
