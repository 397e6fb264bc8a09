//! The overlay's CPU time for 500 ranges, with its tessellation, beside an empty frame of egui.
//!
//! `cargo bench -p nvperf-egui`. The ranges are llama.cpp's live ones, and their numbers change in
//! every frame.

#[path = "../tests/support/mod.rs"]
mod support;

use std::hint::black_box;
use std::sync::Arc;
use std::time::{Duration, Instant};

use nvperf::capture::Overview;
use nvperf_egui::Overlay;
use serde_json::json;

const RANGES: usize = 500;
const FRAMES: usize = 1200;

fn overview(frame: usize, file: &serde_json::Value) -> Overview {
    let mut file = file.clone();
    let ranges = file["ranges"].as_array().unwrap().iter().cycle().take(RANGES).enumerate();
    let range = |(at, range): (usize, &serde_json::Value)| {
        let mut range = range.clone();
        let time =
            range["duration_ns"]["value"].as_f64().unwrap() * (5.0 + (frame + at) as f64 % 7.0);
        (range["occurrence"], range["depth"]) = (json!(at), json!(0));
        range["duration_ns"]["value"] = json!(time);
        range
    };
    file["ranges"] = ranges.map(range).collect();
    Overview::from(&support::capture(&file))
}

/// The CPU time of this process, with its threads that have ended.
fn process_us() -> f64 {
    let stat = std::fs::read_to_string("/proc/self/stat").unwrap();
    let ticks = stat.rsplit(") ").next().unwrap().split(' ').skip(11).take(2);
    ticks.map(|it| it.parse::<f64>().unwrap() * 1e4).sum()
}

fn main() {
    let file = support::stored("llama-token-live");
    let mut frames = Vec::from_iter((0..7).map(|frame| Arc::new(overview(frame, &file))));
    for mut overlay in [None, Some(Overlay::new("unused"))] {
        let (mut screen, before) = (support::Screen::default(), process_us());
        let mut times = Vec::from_iter((0..FRAMES).map(|frame| {
            let latest = &mut frames[frame % 7];
            Arc::make_mut(latest).frame.number = frame as u64;
            let start = Instant::now();
            let (output, _) = screen.frame(overlay.as_mut(), Some(latest.clone()), Vec::new());
            black_box(screen.context.tessellate(output.shapes, 1.0));
            let time = start.elapsed().as_secs_f64() * 1e6;
            // Leaves the other thread its time, as a real frame would.
            std::thread::sleep(Duration::from_millis(1));
            time
        }));
        let whole = (process_us() - before) / FRAMES as f64;
        times.sort_by(f64::total_cmp);
        let (name, median, p99) = (
            if overlay.is_some() { "overlay" } else { "empty" },
            times[FRAMES / 2],
            times[FRAMES * 99 / 100],
        );
        println!(
            "{name}: {median:.0} us a frame, 99th percentile {p99:.0} us; all threads {whole:.0} us"
        );
    }
}
