//! The timing engine. Every capture starts with its frame.
//!
//! Each push and pop writes a bottom-of-pipe timestamp. The profiler resets the queries in a
//! command buffer of its own, so no optional feature is needed. Inside a render pass draws overlap
//! the timestamps, so durations there are estimated. Lavapipe takes a timestamp only at its next
//! flush, so there each is followed by a second.
//!
//! On an NVIDIA GPU each frame begins by timing a few timestamps, and their time is taken out of
//! every duration; `frame.added_ns` is the total. They can also keep work from overlapping, which
//! cannot be taken out. So a parent's duration is estimated if the boundaries inside it took over
//! 5% of it.
//!
//! Other queues' queries are reset a frame ahead, so a capture repeats its first frame that has
//! such ranges, and the first 16 such live frames lack their durations. A frame waits 100 ms for
//! them after its own queue is done. Queries that are still unwritten then are set aside; with 64
//! frames' worth, other queues are no longer measured. All other queues share 65,536 queries in a
//! frame. Vulkan does not promise that queues share a clock; NVIDIA's do. Ranges of two queues
//! that overlap are both estimated. So is one that may have overlapped an intercepted command
//! buffer that got no range.

use super::frame_source::{Finished, FrameSource, Waiting};
use super::job::JobEnd;
use crate::Request;
use crate::capture::{Capture, Column, Engine, Quality, Reason, STATISTICS, Skipped, Value};
use crate::gpu::{Instrumentation, SlotSpec};
use crate::metrics::Stages;
use crate::timeline::Timeline;

/// A timing frame starts with this many, to learn how long one takes.
pub(super) const CALIBRATION_TIMESTAMPS: u32 = 16;
const LIVE_CALIBRATION_TIMESTAMPS: u32 = 8;

pub(super) fn statistics(frames: &FrameSource, request: &Request) -> Option<Stages> {
    request
        .pipeline_statistics
        .filter(|_| frames.queue.gpu.facts.features.pipeline_statistics_query)
}

fn spec(frames: &FrameSource, request: &Request) -> SlotSpec {
    let statistics = statistics(frames, request);
    let instrumentation = Instrumentation { statistics, ..Instrumentation::default() };
    SlotSpec { instrumentation, ..frames.plain_spec() }
}

pub(super) fn live_spec(frames: &FrameSource, request: &Request) -> SlotSpec {
    let lead_in_timestamps =
        LIVE_CALIBRATION_TIMESTAMPS * u32::from(frames.queue.gpu.facts.is_nvidia);
    SlotSpec { lead_in_timestamps, live: true, ..spec(frames, request) }
}

/// Times the next frame that has ranges.
pub(super) fn measure(frames: &mut FrameSource, request: &Request) -> Result<Finished, JobEnd> {
    measure_with(frames, request, spec(frames, request).instrumentation, &|| ())
}

/// Likewise with other marks. `prepare` comes before each frame that is tried.
pub(super) fn measure_with(
    frames: &mut FrameSource,
    request: &Request,
    instrumentation: Instrumentation,
    prepare: &dyn Fn(),
) -> Result<Finished, JobEnd> {
    let spec = SlotSpec {
        instrumentation,
        lead_in_timestamps: CALIBRATION_TIMESTAMPS,
        ..frames.plain_spec()
    };
    // Other queues are measured from a slot's second frame on.
    let mut may_repeat = request.single_frame.is_none();
    if !may_repeat {
        frames.run_blank(spec.clone())?;
    }
    loop {
        frames.warm_up()?;
        prepare();
        match frames.measure(spec.clone(), None, Waiting::Idly)? {
            Some(frame) if frame.is_skipped() => {}
            Some(frame) if may_repeat && frame.timeline.missed_other_queues() => may_repeat = false,
            Some(frame) => return Ok(frame),
            None => {}
        }
    }
}

/// The capture of the next frame that has ranges. `timings` gets it even if it has a mistake.
pub(super) fn take(
    frames: &mut FrameSource,
    blank: &Capture,
    request: &Request,
    timings: &mut Option<Capture>,
) -> Result<(Capture, Finished), JobEnd> {
    let frame = measure(frames, request)?;
    Ok((checked(blank, &frame.timeline, request, frames, timings)?, frame))
}

/// A frame's capture, or else its first mistake. `timings` gets the capture either way.
pub(super) fn checked(
    blank: &Capture,
    timeline: &Timeline,
    request: &Request,
    frames: &FrameSource,
    timings: &mut Option<Capture>,
) -> crate::Result<Capture> {
    let timed = capture(blank.clone(), timeline, request, frames);
    *timings = Some(Capture { engine: Engine::Timing, ..timed.clone() });
    timeline.error.clone().map_or(Ok(timed), Err)
}

/// Fills an empty capture with a frame's ranges, in the timeline's order.
pub(super) fn capture(
    mut capture: Capture,
    timeline: &Timeline,
    request: &Request,
    frames: &FrameSource,
) -> Capture {
    (capture.label, capture.named_metrics) = (request.label.clone(), request.metrics.clone());
    (capture.frame, capture.rhythm) = (timeline.frame_times(), frames.rhythm);
    capture.frame.calibration = frames.calibrator.latest(&frames.queue);
    capture.losses.dropped_ranges = timeline.dropped;
    capture.ranges = timeline.ranges();
    capture.skipped.extend(timeline.unmeasured.iter().map(|it| it.skipped()));
    if statistics(frames, request).is_some() {
        capture.columns.extend(STATISTICS.map(|(name, unit)| Column {
            name: name.into(),
            source: name.into(),
            unit: unit.into(),
            description: format!("Vulkan's pipeline statistic: {}", name.replace('_', " ")),
        }));
        for (range, node) in capture.ranges.iter_mut().zip(&timeline.nodes) {
            range.values.extend(node.statistics.map(|count| statistic(node.quality, count)));
        }
    } else if request.pipeline_statistics.is_some() {
        let reason = "enable the pipelineStatisticsQuery feature, and tell the builder";
        capture.skipped.push(Skipped { name: "pipeline statistics".into(), reason: reason.into() });
    }
    capture
}

fn statistic(duration: Quality, count: Option<u64>) -> Value {
    match (duration, count) {
        (Quality::Missing(reason), _) => Value::missing(reason),
        (_, Some(count)) => Value::new(count as f64, Quality::Exact),
        (_, None) => Value::missing(Reason::NotCollected),
    }
}
