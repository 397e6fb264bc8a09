//! The timing engine. Every capture starts with its frame.

use super::Halt;
use super::backend::{Mode, Purpose};
use super::frame_source::{Finished, FrameSource, Waiting};
use super::timeline::events::STATISTICS;
use super::timeline::{Node, Timeline};
use crate::Request;
use crate::capture::{Capture, Column, Quality, Reason, Skipped, Value};

pub(super) fn mode(frames: &FrameSource, request: &Request) -> Mode {
    let statistics = request.pipeline_statistics && frames.backend.has_statistics();
    Mode { statistics, ..frames.plain_mode() }
}

/// Times the next frame that has ranges.
pub(super) fn measure(frames: &mut FrameSource, request: &Request) -> Result<Finished, Halt> {
    loop {
        if let Some(frame) = frames
            .measure(mode(frames, request), Purpose::Timing, Waiting::Idly)?
            .filter(|frame| !frame.is_skipped())
        {
            return Ok(frame);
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
    capture.ranges = timeline.nodes.iter().map(|node| timeline.range_data(node)).collect();
    if mode(frames, request).statistics {
        capture.columns.extend(STATISTICS.map(|(name, unit)| Column {
            name: name.into(),
            source: name.into(),
            unit: unit.into(),
            description: format!("Vulkan's pipeline statistic: {}", name.replace('_', " ")),
        }));
        for (range, node) in capture.ranges.iter_mut().zip(&timeline.nodes) {
            range
                .values
                .extend((0..STATISTICS.len()).map(|column| statistic(timeline, node, column)));
        }
    } else if request.pipeline_statistics {
        let reason = "enable the pipelineStatisticsQuery feature, and tell the builder";
        capture.skipped.push(Skipped { name: "pipeline statistics".into(), reason: reason.into() });
    }
    capture
}

/// With multiview a range has one query for each view, and their sum is its count.
fn statistic(timeline: &Timeline, node: &Node, column: usize) -> Value {
    let rows = timeline.statistics.get(node.statistics.clone()).filter(|rows| !rows.is_empty());
    let count =
        rows.and_then(|rows| rows.iter().map(|row| row[column].map(|count| count as f64)).sum());
    match (node.quality, count) {
        (Quality::Missing(reason), _) => Value::missing(reason),
        (_, Some(count)) => Value::new(count, Quality::Exact),
        (_, None) => Value::missing(Reason::NotCollected),
    }
}
