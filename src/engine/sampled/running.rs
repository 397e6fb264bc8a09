//! Giving each row its time in the running frame, from an execution that is like its own.
//!
//! A range's size, counters and time alone come from one execution, in a counter frame, where
//! nothing overlaps it. Its duration comes from a frame with no gaps, if the range had the same
//! commands and sizes there, and the same time to 5%. Otherwise the duration is the time alone; if
//! that is longer by under 50 us, it may hold a pause of the GPU's, and both are estimated. That
//! covers work whose size is in a buffer or a push constant. Draws take longer alone, so a range
//! with draws keeps its time from the running frame, which is estimated if they are indirect.
//!
//! Ranges are followed through the frames by path. Names that differ only in their numbers, as
//! `frame 17` and `frame 18` do, count as the same.
#![forbid(unsafe_code)]

use std::collections::HashMap;

use crate::capture::matching::{pair, shapes};
use crate::capture::{
    BOUNDARY_ERROR_NS, Capture, EXACT_TIME_ERROR, Quality, RangeData, Reason, Value,
};
use crate::engine::merge::Tolerance;
use crate::timeline::Timeline;

const SAME_TIME: Tolerance =
    Tolerance { share: EXACT_TIME_ERROR, piece_ns: BOUNDARY_ERROR_NS, pause_ns: 0.0 };
/// A quiet H100 pauses for 10 to 35 us in one range of a thousand.
pub(super) const PAUSE_NS: f64 = 50_000.0;

/// What tells whether a row's two times are alike.
#[derive(Clone, Copy)]
pub(super) struct Row {
    /// How many pieces its gaps cut it into.
    pub pieces: u64,
    /// Draws take longer alone, so their times cannot tell.
    pub holds_draws: bool,
}

/// For each node, whether it is or holds a range inside a render pass.
pub(super) fn holds_draws(timeline: &Timeline) -> Vec<bool> {
    let mut found = Vec::from_iter(timeline.nodes.iter().map(|node| node.views > 0));
    // Children come after their parents.
    for (at, node) in timeline.nodes.iter().enumerate().rev() {
        node.parent.into_iter().for_each(|parent| found[parent] |= found[at]);
    }
    found
}

/// `capture` is a counter frame's, with its times alone. `running` are the frames with no gaps.
pub(super) fn add_durations(capture: &mut Capture, rows: &[Row], running: &[Capture]) {
    let own_shapes = shapes(&capture.ranges);
    let alike = |frame: &'_ Capture| -> Vec<Option<usize>> {
        let theirs = shapes(&frame.ranges);
        let pairs = pair(&capture.ranges, &frame.ranges).into_iter().zip(&own_shapes);
        pairs.map(|(at, shape)| at.filter(|&at| theirs[at] == *shape)).collect()
    };
    let pairs = Vec::from_iter(running.iter().map(alike));
    // The running frame's waits and overlaps are the true ones, if it has the same ranges.
    let base = running.first().zip(pairs.first()).and_then(|(frame, pairs)| {
        let pairs =
            pairs.iter().map(|at| Some(&frame.ranges[(*at)?])).collect::<Option<Vec<_>>>()?;
        (pairs.len() == frame.ranges.len()).then_some((frame.frame, pairs))
    });
    let is_indirect = holds_indirect(&capture.ranges);
    let mut growth_ns = Vec::new();
    for (at, range) in capture.ranges.iter_mut().enumerate() {
        let mut before = range.duration_ns;
        if let Some((_, ranges)) = &base {
            (range.start_ns, before) = (ranges[at].start_ns, ranges[at].duration_ns);
        }
        let times = std::iter::zip(running, &pairs);
        let times = times.filter_map(|(frame, pairs)| Some(frame.ranges[pairs[at]?].duration_ns));
        let time = times.filter(|it| it.number().is_some()).min_by_key(|it| !is_clean(*it));
        choose(range, time, rows[at], is_indirect[at]);
        let grown = range.duration_ns.number().zip(before.number());
        growth_ns.push(grown.map_or(0, |(now, before)| (now - before) as i64));
    }
    capture.frame = base.map_or(capture.frame, |(frame, _)| frame);
    lay_out(capture, &growth_ns);
}

/// Whether a time is of the range's own work at full speed, even if it is known only roughly.
fn is_clean(time: Value) -> bool {
    use Reason::{CoarseTimestamps, InRenderPass, ProfilerShare};
    matches!(
        time.quality(),
        Quality::Exact | Quality::Estimated(ProfilerShare | CoarseTimestamps | InRenderPass)
    )
}

/// Sets the duration, given that of an execution with the same commands and sizes.
fn choose(range: &mut RangeData, running: Option<Value>, row: Row, is_indirect: bool) {
    let changed = Quality::Estimated(Reason::WorkChanged);
    let Some((alone, alone_ns)) = range.alone_ns.and_then(|it| Some((it, it.number()?))) else {
        range.duration_ns = running.unwrap_or(range.duration_ns);
        return;
    };
    let own = match range.duration_ns.quality() {
        doubt @ Quality::Estimated(Reason::InRenderPass | Reason::CoarseTimestamps) => {
            alone.degraded(doubt)
        }
        _ if row.holds_draws => alone.degraded(Quality::Estimated(Reason::ProfilerShare)),
        _ => alone,
    };
    let Some((running, running_ns)) = running.and_then(|it| Some((it, it.number()?))) else {
        range.duration_ns = own;
        return;
    };
    let is_same = SAME_TIME.allows(running_ns, alone_ns, row.pieces);
    range.duration_ns = match (is_clean(running), is_clean(alone)) {
        (true, _) if row.holds_draws && is_indirect => running.degraded(changed),
        (true, _) if row.holds_draws => running,
        (true, true) if is_same => running,
        // That is more work, or else a pause. Other work can only have lengthened the running time.
        (_, true)
            if !is_same
                && !row.holds_draws
                && (0.0..PAUSE_NS).contains(&(alone_ns - running_ns)) =>
        {
            range.alone_ns = Some(alone.degraded(changed));
            running.degraded(changed)
        }
        (true, false) => running,
        (_, true) if !row.holds_draws => own,
        // Other work can only add to a time.
        _ if running_ns <= alone_ns => running,
        _ => own,
    };
}

/// For each range, whether it is or holds a command whose size the GPU reads from a buffer.
fn holds_indirect(ranges: &[RangeData]) -> Vec<bool> {
    let mut found = vec![false; ranges.len()];
    for (at, range) in ranges.iter().enumerate().rev() {
        found[at] |= range.command.as_ref().is_some_and(|it| it.name.contains("Indirect"));
        range.parent.into_iter().for_each(|parent| found[parent as usize] |= found[at]);
    }
    found
}

/// Moves what follows each range by as much as that has grown, and the frame's end with it.
fn lay_out(capture: &mut Capture, growth_ns: &[i64]) {
    let (mut shifts, mut after_siblings, mut total_ns) = (Vec::new(), HashMap::new(), 0);
    for (range, growth_ns) in capture.ranges.iter_mut().zip(growth_ns) {
        let of_parent = range.parent.map_or(0, |parent| shifts[parent as usize]);
        let shift = after_siblings.entry((range.parent, range.queue.clone())).or_insert(of_parent);
        range.start_ns = range.start_ns.map(|start| start.saturating_add_signed(*shift));
        shifts.push(*shift);
        *shift += growth_ns;
        total_ns += if range.parent.is_none() { *growth_ns } else { 0 };
    }
    let end = |it: &RangeData| Some(it.start_ns? + it.duration_ns.number()? as u64);
    let longest =
        capture.ranges.iter().filter_map(|it| it.duration_ns.number()).fold(0.0, f64::max);
    let frame = &mut capture.frame;
    frame.busy_ns = frame.busy_ns.saturating_add_signed(total_ns).max(longest as u64);
    frame.elapsed_ns = (capture.ranges.iter().filter_map(end))
        .fold(frame.elapsed_ns.saturating_add_signed(total_ns).max(frame.busy_ns), u64::max);
}
