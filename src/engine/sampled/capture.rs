//! The frames of one repeat of a capture.

use super::collection::Collection;
use super::durations;
use super::frame_sampler::{FrameSampler, Samples, Shot};
use super::retakes::Retakes;
use super::stream::SampleStream;
use super::sums::Sums;
use crate::capture::Capture;
use crate::engine::job::{JobEnd, unless_ended};
use crate::engine::lease::Pass;
use crate::engine::timing;
use crate::{Error, Request};

/// Measures the durations, then each pass in a frame with an idle gap at each boundary.
pub(in crate::engine) fn collect(
    sampler: &mut FrameSampler,
    blank: &Capture,
    request: &Request,
) -> Result<Capture, JobEnd> {
    sampler.raw = request.raw_samples.then(Default::default);
    let (counters, (timed, retakes)) =
        (sampler.counters, durations::measure(sampler, blank, request)?);
    let passes = &counters.plan.schedule.passes;
    let mut stream =
        SampleStream::new(&counters.device, &passes.first().ok_or(Error::NoMetrics)?.config)?;
    let mut collection = Collection::new(counters, timed, stream.data())?;
    collection.sampling.retakes = retakes;
    for (plan, number) in passes.iter().zip(1..) {
        let pass = Some(Pass { number, of: passes.len() as u32 });
        let shot = Shot { plan, pass, statistics: None };
        let (mut sums, mut retakes) =
            (Sums::new(&counters.evaluator, plan, stream.data())?, Retakes::default());
        let mut take = |collection: &mut Collection| {
            sampler
                .take(&mut stream, shot, |samples| collection.add_frame(plan, &mut sums, samples))
        };
        take(&mut collection)?;
        while retakes.again(collection.disturbed())
            && unless_ended(take(&mut collection))?.is_some()
        {}
        collection.end_pass(plan);
        collection.sampling.retakes += retakes.count;
    }
    finish(collection, sampler)
}

/// Takes both from one frame with gaps. `timings` gets the durations, for the case of a failure.
pub(in crate::engine) fn collect_once(
    sampler: &mut FrameSampler,
    blank: &Capture,
    request: &Request,
    timings: &mut Option<Capture>,
) -> Result<Capture, JobEnd> {
    sampler.raw = request.raw_samples.then(Default::default);
    let (counters, plan) = (sampler.counters, sampler.counters.only_pass()?);
    let mut stream = SampleStream::new(&counters.device, &plan.config)?;
    let mut sums = Sums::new(&counters.evaluator, plan, stream.data())?;
    let statistics = timing::statistics(sampler.frames, request);
    let shot = Shot { plan, pass: Some(Pass { number: 1, of: 1 }), statistics };
    let mut collection = sampler.take(&mut stream, shot, |samples: &mut Samples| {
        let timed = timing::checked(blank, samples.timeline, request, samples.frames, timings)?;
        let timed = Capture { unwatched: Vec::new(), ..timed };
        let mut collection = Collection::new(counters, timed, samples.data())?;
        let disturbances = collection.add_frame(plan, &mut sums, samples)?;
        durations::flag(collection.capture_mut(), &disturbances);
        Ok(collection)
    })?;
    collection.end_pass(plan);
    finish(collection, sampler)
}

fn finish(collection: Collection, sampler: &mut FrameSampler) -> Result<Capture, JobEnd> {
    let capture = collection.finish(std::mem::take(&mut sampler.overflows))?;
    Ok(Capture { raw_samples: sampler.raw.take().unwrap_or_default(), ..capture })
}
