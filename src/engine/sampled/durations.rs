//! The durations of a capture, from frames with no gaps in which the witnesses are sampled.

use std::collections::HashMap;

use super::frame_sampler::{FrameSampler, Samples, Shot};
use super::retakes::{Retakes, may_pass};
use super::stream::SampleStream;
use super::watcher::Watcher;
use crate::capture::matching::{PathKey, path_keys};
use crate::capture::{Capture, Quality, Reason, Value};
use crate::engine::job::JobEnd;
use crate::engine::timing;
use crate::{Request, Result};

struct Timed {
    capture: Capture,
    disturbed_at_first: usize,
    /// The ranges that no frame has timed undisturbed, by index.
    disturbed: Vec<(usize, PathKey, Reason)>,
}

/// Flags the duration of each range that was disturbed.
pub(super) fn flag(capture: &mut Capture, disturbances: &[Option<Reason>]) {
    for (range, reason) in capture.ranges.iter_mut().zip(disturbances) {
        if let (Some(number), Some(reason)) = (range.duration_ns.number(), reason) {
            range.duration_ns = Value::new(number, Quality::Estimated(*reason));
        }
    }
}

/// A capture with durations alone, and how many further frames it took.
pub(super) fn measure(
    sampler: &mut FrameSampler,
    blank: &Capture,
    request: &Request,
) -> Result<(Capture, u64), JobEnd> {
    let counters = sampler.counters;
    let Some(plan) = &counters.plan.schedule.timing else {
        return Ok((timing::take(sampler.frames, blank, request, &mut None)?.0, 0));
    };
    let config = plan.config.without_instances()?;
    let mut stream = SampleStream::new(&counters.device, &config)?;
    let statistics = timing::statistics(sampler.frames, request);
    let read = |samples: &mut Samples| {
        let mut watcher = Watcher::new(&counters.evaluator, &plan.watch);
        samples.read(|data, batch| watcher.observe(data, batch).map(drop))?;
        let timeline = samples.timeline;
        let mut disturbances = watcher.judge(timeline, 0).0;
        for (reason, node) in disturbances.iter_mut().zip(&timeline.nodes) {
            let is_lost = node.span.as_ref().is_some_and(|span| !samples.coverage.covers(span));
            *reason = reason.or(is_lost.then_some(Reason::DataLost));
        }
        let mut capture = timing::capture(blank.clone(), timeline, request, samples.frames);
        flag(&mut capture, &disturbances);
        capture.unwatched = watcher.blind_spots(timeline);
        Ok((capture, disturbances))
    };

    let (mut retakes, mut clean) = (Retakes::default(), HashMap::<PathKey, Value>::new());
    let mut best: Option<Timed> = None;
    loop {
        let shot = Shot { plan, pass: None, statistics };
        let (capture, disturbances) = sampler.take(&mut stream, shot, read)?;
        let mut disturbed = Vec::new();
        for (index, key) in path_keys(&capture.ranges).into_iter().enumerate() {
            let duration = capture.ranges[index].duration_ns;
            match disturbances[index] {
                Some(reason) => disturbed.push((index, key, reason)),
                None if duration.number().is_some() => _ = clean.insert(key, duration),
                None => {}
            }
        }
        // The least disturbed frame gives the timeline, and the others fill in its durations.
        let this = Timed { disturbed_at_first: disturbed.len(), capture, disturbed };
        let mut timed =
            best.filter(|it| it.disturbed_at_first <= this.disturbed_at_first).unwrap_or(this);
        timed.disturbed.retain(|(index, key, _)| {
            let duration = clean.get(key);
            duration.map(|it| timed.capture.ranges[*index].duration_ns = *it).is_none()
        });
        let hopeful = timed.disturbed.iter().filter(|(.., reason)| may_pass(Some(*reason)));
        if !retakes.again(hopeful.count()) {
            return Ok((timed.capture, retakes.count));
        }
        best = Some(timed);
    }
}
