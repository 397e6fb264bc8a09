//! The frames of one repeat of a capture.

use std::mem::take;

use super::collection::Collection;
use super::durations;
use super::frame_sampler::{FrameSampler, Samples, Shot};
use super::stream::SampleStream;
use super::sums::Sums;
use crate::capture::Capture;
use crate::engine::job::{JobEnd, unless_ended};
use crate::engine::lease::Pass;
use crate::engine::timing;
use crate::{Error, Request};

/// Measures the durations, then each pass in a frame with an idle gap at each boundary. A single
/// frame has to give both, and `timings` gets its durations for the case of a failure.
pub(in crate::engine) fn collect(
    sampler: &mut FrameSampler,
    blank: &Capture,
    request: &Request,
    timings: &mut Option<Capture>,
) -> Result<Capture, JobEnd> {
    sampler.raw = request.raw_samples.then(Default::default);
    let (counters, is_single) = (sampler.counters, request.single_frame.is_some());
    let running = if is_single { Vec::new() } else { durations::measure(sampler, blank, request)? };
    let passes = &counters.plan.schedule.passes;
    let mut stream =
        SampleStream::new(&counters.device, &passes.first().ok_or(Error::NoMetrics)?.config)?;
    let statistics = timing::statistics(sampler.frames, request);
    let mut collection = None;
    for (plan, number) in passes.iter().zip(1..) {
        let shot = Shot { plan, pass: Some(Pass { number, of: passes.len() as u32 }), statistics };
        let mut sums = Sums::new(&counters.evaluator, plan, stream.data())?;
        let mut read = |samples: &mut Samples| {
            let Samples { timeline, frames, .. } = *samples;
            let frame = match is_single {
                true => timing::checked(blank, timeline, request, frames, timings)?,
                false => timing::capture(blank.clone(), timeline, request, frames),
            };
            let collection = match &mut collection {
                Some(collection) => collection,
                none => none.insert(Collection::new(counters, &frame, samples)?),
            };
            collection.add_frame(number as usize - 1, frame.ranges, &mut sums, samples)
        };
        let mut disturbed = sampler.take(&mut stream, shot, &mut read)?;
        while !is_single && sampler.retakes.again(disturbed) {
            disturbed = unless_ended(sampler.take(&mut stream, shot, &mut read))?.unwrap_or(0);
        }
    }
    let mut capture = collection.ok_or(Error::NoMetrics)?.finish(&running)?;
    capture.losses.overflows += take(&mut sampler.overflows);
    capture.sampling.iter_mut().for_each(|it| it.retakes = take(&mut sampler.retakes.count));
    Ok(Capture { raw_samples: sampler.raw.take().unwrap_or_default(), ..capture })
}
