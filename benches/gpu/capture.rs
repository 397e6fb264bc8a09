//! The latency and memory of exact triage captures: of 200 ranges, four deep, and of 5,000.

use std::time::Instant;

use nvperf::{Capture, Preset, Quality};

use crate::common::Rig;
use crate::game::{Call, Game};
use crate::probes::resident_megabytes;

pub fn run(rig: &mut Rig) {
    let before = resident_megabytes();
    for frame_ms in [16.0, 160.0] {
        let mut game = Game::new(rig, 50, 4, frame_ms);
        for session in ["new", "open"] {
            game.frame_ms(rig, 1);
            (game.longest_call, game.counter_frames) = (Call::default(), 0);
            let (start, mut peak, mut result) = (Instant::now(), before, None);
            game.call("request_capture", || rig.profiler.request_capture(Preset::Triage));
            while result.is_none() {
                game.step(rig);
                game.call("poll", || result = rig.profiler.poll());
                peak = peak.max(resident_megabytes());
            }
            let capture = result.unwrap().unwrap();
            let sampling = capture.sampling.unwrap();
            let exact = capture
                .ranges()
                .filter(|range| range.value("sm_active").unwrap().quality() == Quality::Exact)
                .count();
            println!(
                "triage of a {:.1} ms frame, {session} session: {} counter frames (target: 3), ready in {:.2} s (2 s at 16 ms), +{:.0} MB resident (256 MB)",
                capture.frame.busy_ns as f64 / 1e6,
                game.counter_frames,
                start.elapsed().as_secs_f64(),
                peak - before,
            );
            let Call { name, seconds, submit_seconds } = game.longest_call;
            println!(
                "  longest call: {name}, {:.2} ms (1 ms), with {:.2} ms in vkQueueSubmit",
                1e3 * seconds,
                1e3 * submit_seconds
            );
            println!(
                "  interval {} ns, gaps added {:.2} ms, {exact} of 200 ranges exact, {:?}",
                sampling.interval_ns,
                sampling.gaps_ns as f64 / 1e6,
                capture.losses
            );
        }
        unsafe { rig.profiler.release() }.unwrap();
    }
}

/// Plays until a `triage` capture is there. Gives its seconds, and the peak of resident megabytes.
fn triage(game: &mut Game, rig: &mut Rig) -> (Capture, f64, f64) {
    let (start, mut peak) = (Instant::now(), 0.0_f64);
    game.counter_frames = 0;
    rig.profiler.request_capture(Preset::Triage);
    loop {
        game.step(rig);
        peak = peak.max(resident_megabytes());
        if let Some(result) = rig.profiler.poll() {
            return (result.unwrap(), start.elapsed().as_secs_f64(), peak);
        }
    }
}

pub fn many_ranges(rig: &mut Rig) {
    let mut game = Game::new(rig, 5000, 1, 45.0);
    let before = resident_megabytes();
    for session in ["new", "open"] {
        let (capture, seconds, peak) = triage(&mut game, rig);
        println!(
            "triage of {} ranges in {:.1} ms, {session} session: {seconds:.2} s, +{:.0} MB resident, {} counter frames, {:?}",
            capture.ranges().len(),
            capture.frame.elapsed_ns as f64 / 1e6,
            peak - before,
            game.counter_frames,
            capture.sampling.unwrap(),
        );
    }
}

pub fn quiet_frames(rig: &mut Rig) {
    let mut game = Game::new(rig, 50, 4, 16.0);
    let mut one_for_each_pass = 0;
    for _ in 0..20 {
        // Each starts afresh, with nothing learnt from the one before.
        unsafe { rig.profiler.release() }.unwrap();
        one_for_each_pass += u32::from(triage(&mut game, rig).0.passes == game.counter_frames);
    }
    println!("one counter frame for each pass in {one_for_each_pass} captures of 20 (target: 19)");
}
