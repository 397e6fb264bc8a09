//! Following the ranges of one frame through the other frames of its capture.
#![forbid(unsafe_code)]

use crate::capture::matching::pair;
use crate::capture::{Capture, Column, Quality, RangeData, Reason, Value};
use crate::timeline::Timeline;

const ROUNDING: f64 = 1e-6;

/// How two durations of the same work may differ: by a share, by a time for each piece that gaps
/// cut it into, and by a pause of the GPU's own.
#[derive(Clone, Copy)]
pub(super) struct Tolerance {
    pub share: f64,
    pub piece_ns: f64,
    pub pause_ns: f64,
}

impl Tolerance {
    pub fn allows(self, one_ns: f64, other_ns: f64, pieces: u64) -> bool {
        (one_ns - other_ns).abs()
            <= self.share * one_ns.max(other_ns)
                + self.piece_ns * (pieces + 1) as f64
                + self.pause_ns
    }
}

/// Notes what a further frame left out, and gives the capture's index of each of its `ranges`.
/// Those that the capture's own frame lacks have none: they would add up to more than a frame.
pub(super) fn absorb(
    capture: &mut Capture,
    timeline: &Timeline,
    ranges: &[RangeData],
) -> Vec<Option<usize>> {
    capture.losses.dropped_ranges = capture.losses.dropped_ranges.max(timeline.dropped);
    for skipped in timeline.unmeasured.iter().map(|it| it.skipped()) {
        capture.skipped.extend((!capture.skipped.contains(&skipped)).then_some(skipped));
    }
    pair(ranges, &capture.ranges)
}

/// Gives the ranges of later repeats the names that they had in the first.
pub(super) fn rename_like_the_first(repeats: &mut [Capture]) {
    let Some((first, others)) = repeats.split_first_mut() else { return };
    for ranges in others.iter_mut().map(|it| &mut it.ranges) {
        for (known, range) in pair(ranges, &first.ranges).into_iter().zip(ranges) {
            if let Some(known) = known.map(|at| &first.ranges[at]) {
                (range.name, range.occurrence) = (known.name.clone(), known.occurrence);
            }
        }
    }
}

/// Puts each range's counter values in front of the others.
pub(super) fn prepend(capture: &mut Capture, columns: &[Column], values: Vec<Vec<Value>>) {
    capture.columns.splice(..0, columns.iter().cloned());
    for (range, mut values) in capture.ranges.iter_mut().zip(values) {
        for (value, column) in values.iter_mut().zip(columns) {
            if column.unit == "percent" && value.exact().is_some_and(|it| it > 100.0 + ROUNDING) {
                *value = value.degraded(Quality::Estimated(Reason::Impossible));
            }
        }
        values.append(&mut range.values);
        range.values = values;
    }
}
