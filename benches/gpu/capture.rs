//! The latency and memory of an exact triage capture of 200 ranges, four deep.

use std::time::Instant;

use nvperf::{Preset, Quality};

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
