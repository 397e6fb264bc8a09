//! Shows every range of a running renderer in a table that refreshes.
//!
//! `cargo run --release --example live [SECONDS]`

mod renderer;

use std::io::IsTerminal;
use std::time::{Duration, Instant};

const REFRESH: Duration = Duration::from_millis(250);

fn main() -> std::process::ExitCode {
    renderer::run(|gpu, profiler| {
        let seconds = std::env::args().nth(1).map_or(Ok(10.0), |text| text.parse::<f64>());
        let seconds = seconds.map_err(|_| "the argument is a number of seconds")?;
        let clear = if std::io::stdout().is_terminal() { "\x1b[H\x1b[2J" } else { "" };
        let (demo, ranges) = (gpu.demo()?, profiler.ranges());
        let mut frames = gpu.frames(3)?;

        profiler.start_live(nvperf::Preset::Live);
        let (start, mut shown) = (Instant::now(), None::<Instant>);
        while shown.is_none() || start.elapsed().as_secs_f64() < seconds {
            // SAFETY: only this thread uses the queue, and the command buffer runs once, in the frame.
            unsafe {
                let frame = profiler.begin_frame();
                frames.submit(|commands| {
                    renderer::record(&demo, ranges.on(&frame, commands), commands)
                })?;
                profiler.end_frame(frame);
            }
            if let Some(Err(failure)) = profiler.poll() {
                return Err(failure.into());
            }
            if let Some(latest) =
                profiler.latest().filter(|_| shown.is_none_or(|at| at.elapsed() > REFRESH))
            {
                println!("{clear}{latest}");
                shown = Some(Instant::now());
            }
        }
        Ok(frames.wait()?)
    })
}
