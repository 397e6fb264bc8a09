//! The timing engine. Every capture starts with its frame.

use super::frames::{Finished, FrameSource, Waiting};
use super::job::JobEnd;
use crate::Request;
use crate::capture::{Capture, Column, Quality, Reason, Skipped, Value};
use crate::gpu::{Instrumentation, SlotSpec};
use crate::timeline::{STATISTICS, Timeline};

/// A timing frame starts with this many, to learn how long one takes.
const CALIBRATION_TIMESTAMPS: u32 = 16;

fn has_statistics(frames: &FrameSource, request: &Request) -> bool {
    request.pipeline_statistics && frames.gpu.facts.features.pipeline_statistics_query
}

pub(super) fn spec(frames: &FrameSource, request: &Request) -> SlotSpec {
    let statistics = has_statistics(frames, request);
    let instrumentation = Instrumentation { statistics, ..Instrumentation::default() };
    SlotSpec { instrumentation, ..frames.plain_spec() }
}

/// Times the next frame that has ranges.
pub(super) fn measure(frames: &mut FrameSource, request: &Request) -> Result<Finished, JobEnd> {
    let spec = SlotSpec { lead_in_timestamps: CALIBRATION_TIMESTAMPS, ..spec(frames, request) };
    loop {
        match frames.measure(spec.clone(), None, Waiting::Idly)? {
            Some(frame) if !frame.is_skipped() => return Ok(frame),
            _ => {}
        }
    }
}

/// Fills an empty capture with a frame's ranges, in the timeline's order.
pub(super) fn capture(
    mut capture: Capture,
    timeline: &Timeline,
    request: &Request,
    frames: &FrameSource,
) -> Capture {
    capture.frame = timeline.frame_times();
    capture.losses.dropped_ranges = timeline.dropped;
    capture.ranges = timeline.ranges();
    if has_statistics(frames, request) {
        capture.columns.extend(STATISTICS.map(|(name, unit)| Column {
            name: name.into(),
            source: name.into(),
            unit: unit.into(),
            description: format!("Vulkan's pipeline statistic: {}", name.replace('_', " ")),
        }));
        for (range, node) in capture.ranges.iter_mut().zip(&timeline.nodes) {
            range.values.extend(node.statistics.map(|count| statistic(node.quality, count)));
        }
    } else if request.pipeline_statistics {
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
