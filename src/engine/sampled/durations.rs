//! The durations of a capture, from frames with no gaps in which the witnesses are sampled.

use super::frame_sampler::{FrameSampler, Samples, Shot};
use super::retakes::may_pass;
use super::running::holds_draws;
use super::stream::SampleStream;
use super::watcher::{Disturbance, Watcher};
use crate::Request;
use crate::capture::{Capture, Quality, Reason, Value};
use crate::engine::job::JobEnd;
use crate::engine::timing;

/// Flags the duration of each range that was disturbed.
pub(super) fn flag(capture: &mut Capture, disturbances: impl Iterator<Item = Option<Reason>>) {
    for (range, reason) in capture.ranges.iter_mut().zip(disturbances) {
        if let (Some(number), Some(reason)) = (range.duration_ns.number(), reason) {
            range.duration_ns = Value::new(number, Quality::Estimated(reason));
        }
    }
}

/// Captures with durations alone, the least disturbed first.
pub(super) fn measure(
    sampler: &mut FrameSampler,
    blank: &Capture,
    request: &Request,
) -> Result<Vec<Capture>, JobEnd> {
    let counters = sampler.counters;
    let Some(plan) = &counters.plan.schedule.timing else {
        return Ok(vec![timing::take(sampler.frames, blank, request, &mut None)?.0]);
    };
    let config = plan.config.without_instances()?;
    let mut stream = SampleStream::new(&counters.device, &config)?;
    let statistics = timing::statistics(sampler.frames, request);
    let read = |samples: &mut Samples| {
        let mut watcher = Watcher::new(&counters.evaluator, &plan.watch);
        samples.read(|data, batch| watcher.observe(data, batch).map(drop))?;
        let timeline = samples.timeline;
        let is_slow = samples.clocks.add(timeline, watcher.clocks());
        let disturbances = std::iter::zip(watcher.judge(timeline, 0).0, &timeline.nodes);
        let reasons = Vec::from_iter(disturbances.map(|(disturbance, node)| {
            let is_lost = node.span.as_ref().is_some_and(|span| !samples.coverage.covers(span));
            Disturbance { is_slow, ..disturbance }.of_time().or(is_lost.then_some(Reason::DataLost))
        }));
        let mut capture = timing::capture(blank.clone(), timeline, request, samples.frames);
        flag(&mut capture, reasons.iter().copied());
        capture.unwatched = watcher.blind_spots(timeline);
        // For the others, the time alone stands in.
        let wanted = std::iter::zip(holds_draws(timeline), &reasons);
        let wanted = wanted.filter(|&(has_draws, &reason)| has_draws && may_pass(reason)).count();
        Ok((wanted, reasons.iter().flatten().count(), capture))
    };

    let mut frames = Vec::new();
    loop {
        frames.push(sampler.take(&mut stream, Shot { plan, pass: None, statistics }, read)?);
        frames.sort_by_key(|&(wanted, disturbed, _)| (wanted, disturbed));
        if !sampler.retakes.again(frames[0].0) {
            return Ok(frames.into_iter().map(|(.., capture)| capture).collect());
        }
    }
}
