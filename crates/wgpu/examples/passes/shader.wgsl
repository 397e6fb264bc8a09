// Less on a software rasteriser.
override effort: i32;

@group(0) @binding(0) var<storage, read_write> particles: array<f32>;
@group(0) @binding(0) var<storage, read> settled: array<f32>;
@group(0) @binding(1) var source: texture_2d<f32>;
@group(0) @binding(2) var blurred: texture_storage_2d<rgba8unorm, write>;

struct Pixel {
    @builtin(position) position: vec4<f32>,
    @location(0) uv: vec2<f32>,
}

fn texel(uv: vec2<f32>) -> vec4<f32> {
    let size = textureDimensions(source);
    return textureLoad(source, min(vec2<u32>(uv * vec2<f32>(size)), size - 1), 0);
}

fn waves(uv: vec2<f32>, count: i32) -> f32 {
    var sum = 0.0;
    for (var i = 1; i <= count; i++) {
        sum += sin(uv.x * f32(3 * i) + settled[0]) * cos(uv.y * f32(7 * i)) / f32(i);
    }
    return 0.5 + 0.3 * sum;
}

@compute @workgroup_size(256)
fn simulate(@builtin(global_invocation_id) id: vec3<u32>) {
    var value = particles[id.x];
    for (var i = 0; i < 16 * effort * effort; i++) {
        value = fma(value, value, -0.5);
    }
    particles[id.x] = value;
}

@vertex
fn cover(@builtin(vertex_index) corner: u32) -> Pixel {
    let uv = vec2(f32(corner & 1u) * 2.0, f32(corner & 2u));
    return Pixel(vec4(uv.x * 2.0 - 1.0, 1.0 - uv.y * 2.0, 0.0, 1.0), uv);
}

@fragment
fn shadows(pixel: Pixel) -> @location(0) vec4<f32> {
    return vec4(waves(pixel.uv * 4.0, 1));
}

@fragment
fn sky(pixel: Pixel) -> @location(0) vec4<f32> {
    let blue = mix(vec3(0.1, 0.2, 0.5), vec3(0.9, 0.6, 0.4), pixel.uv.y * 2.0);
    return vec4(blue + 0.2 * waves(pixel.uv, 2 * effort), 1.0);
}

@fragment
fn ground(pixel: Pixel) -> @location(0) vec4<f32> {
    return vec4(vec3(0.1, 0.35, 0.15) * (0.3 + texel(pixel.uv).r), 1.0);
}

@compute @workgroup_size(16, 16)
fn blur(@builtin(global_invocation_id) id: vec3<u32>) {
    var sum = vec4(0.0);
    for (var y = -effort; y <= effort; y++) {
        for (var x = -effort; x <= effort; x++) {
            sum += textureLoad(source, clamp(vec2<i32>(id.xy) + vec2(x, y), vec2(0), vec2(511)), 0);
        }
    }
    textureStore(blurred, id.xy, sum / sum.a);
}

@fragment
fn tonemap(pixel: Pixel) -> @location(0) vec4<f32> {
    let colour = texel(pixel.uv).rgb;
    return vec4(1.4 * colour / (1.0 + colour), 1.0);
}
