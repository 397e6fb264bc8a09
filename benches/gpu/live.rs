//! What live mode costs the GPU and the render thread.

use std::time::Instant;

use nvperf::Quality;

use crate::common::Rig;
use crate::game::Game;
use crate::support::{median, report, seconds};

pub fn overhead(rig: &mut Rig) {
    for (ranges, target) in [(100, "1.02x"), (30, "1.01x")] {
        let mut game = Game::new(rig, ranges, 1, 10.0);
        let (mut idle, mut timing, mut live) = (Vec::new(), Vec::new(), Vec::new());
        for _ in 0..3 {
            idle.push(game.frame_ms(rig, 60));
            rig.profiler.start_live(nvperf::Request::timing());
            timing.push(game.frame_ms(rig, 60));
            rig.profiler.stop_live();
            game.go_live(rig);
            live.push(game.frame_ms(rig, 50));
            let losses = std::iter::from_fn(|| rig.profiler.poll_live()).map(|frame| frame.losses);
            losses.filter(|losses| !losses.is_empty()).for_each(|losses| println!("  {losses:?}"));
            unsafe { rig.profiler.release() }.unwrap();
        }
        let idle = median(idle);
        report(
            &format!("live frame time with {ranges} ranges, against idle"),
            (median(live), idle),
            "ms",
            target,
        );
        report("  timestamps alone", (median(timing), idle), "ms", "none");
    }
}

pub fn endurance(rig: &mut Rig) {
    let mut game = Game::new(rig, 100, 1, 10.0);
    game.go_live(rig);
    let (start, mut played, mut arrived, mut lost, mut without_counters) =
        (Instant::now(), 0, 0, 0, 0);
    game.own_seconds = 0.0;
    while start.elapsed().as_secs() < 60 {
        game.step(rig);
        played += 1;
        let mut frames = Vec::with_capacity(8);
        game.own_seconds += seconds(|| {
            frames.extend(std::iter::from_fn(|| rig.profiler.poll_live()));
            std::hint::black_box(rig.profiler.latest());
        });
        for frame in &frames {
            arrived += 1;
            lost += frame.losses.lost_frames;
            let missing = |range: nvperf::Range| {
                matches!(range.value("sm_active").unwrap().quality(), Quality::Missing(_))
            };
            without_counters += u32::from(frame.ranges().any(missing));
        }
        game.own_seconds += seconds(|| drop(frames));
    }
    println!(
        "live for 60 s: {played} frames played, {arrived} arrived, {lost} lost, {without_counters} without counters (target: none lost)"
    );
    let own_us = 1e6 * game.own_seconds / f64::from(played);
    println!(
        "render thread, in begin, end, poll, latest and dropping frames, less submits: {own_us:.1} us a frame (target: 50 us)"
    );
}
