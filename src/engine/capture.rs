//! A capture: for each repeat a timing frame, and then the counter frames of its engine.

use super::job::JobEnd;
use super::setup::Resources;
use super::{native, sampled, timing};
use crate::{Capture, Engine, Request};

/// `timings` gets the durations as soon as there are any, for the case of a failure.
pub(super) fn run(
    resources: &mut Resources,
    request: &Request,
    timings: &mut Option<Capture>,
) -> Result<Capture, JobEnd> {
    // The slow set-up comes first, so that the measured frames are close together.
    let set_up = resources.set_up(request, false);
    let Resources { capabilities, frames, sampler, .. } = resources;
    if let Err(JobEnd::Failed(_)) = set_up {
        let frame = timing::measure(frames, request)?;
        *timings = Some(timing::capture(capabilities.blank(), &frame.timeline, request, frames));
    }
    let (blank, counters) = set_up?;
    #[cfg(feature = "monitor")]
    let window = frames.mailbox.start_readings();
    let mut repeats = Vec::new();
    for _ in 0..request.repeats {
        let frame = timing::measure(frames, request)?;
        let timed = timing::capture(blank.clone(), &frame.timeline, request, frames);
        *timings = Some(Capture { engine: Engine::Timing, ..timed.clone() });
        frame.timeline.error.clone().map_or(Ok(()), Err)?;
        repeats.push(match &counters {
            Some(counters) if blank.engine == Engine::Native => {
                native::collect(frames, counters, timed, &frame.timeline)?
            }
            Some(counters) => sampled::collect(frames, sampler, counters, timed, &frame)?,
            None => timed,
        });
    }
    let capture = Capture::median(&repeats)
        .expect("repeats of one request have the same device, engine and columns");
    #[cfg(feature = "monitor")]
    let capture = Capture { readings: window.and_then(|window| window.stop_or_log()), ..capture };
    Ok(capture)
}
