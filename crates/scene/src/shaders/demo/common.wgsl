const SIZE = vec2(COLUMNS, ROWS);
const ASPECT = f32(COLUMNS) / f32(ROWS);
const TAU = 6.2831853;
// How tightly the arms wind, and how the disc lies on the screen.
const WINDING = 2.9;
const TILT = 0.52;
const ROLL = 0.38;

fn sample_at(at: vec2<i32>) -> u32 {
    let inside = vec2<u32>(clamp(at, vec2(0), vec2<i32>(SIZE) - 1));
    return inside.y * COLUMNS + inside.x;
}

fn rotate(p: vec2<f32>, angle: f32) -> vec2<f32> {
    return vec2(p.x * cos(angle) - p.y * sin(angle), p.x * sin(angle) + p.y * cos(angle));
}

fn random(seed: u32) -> f32 {
    var bits = seed * 0x9e3779b1u;
    bits = (bits ^ (bits >> 15u)) * 0x85ebca6bu;
    bits = (bits ^ (bits >> 13u)) * 0xc2b2ae35u;
    return (f32(bits >> 8u) + 0.5) / 16777216.0;
}
