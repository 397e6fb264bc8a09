//! Following each range through the frames of one capture, by its path and occurrence.
#![forbid(unsafe_code)]

use crate::capture::matching::PathIndex;
use crate::capture::tree::{Place, depth_first};
use crate::capture::{Capture, Column, Quality, RangeData, Reason, Value};
use crate::timeline::Timeline;

const ROUNDING: f64 = 1e-6;

/// How two durations of the same work may differ: by a share, by a time for each piece, and by a
/// pause of the GPU's own.
#[derive(Clone, Copy)]
pub(super) struct Tolerance {
    pub share: f64,
    pub piece_ns: f64,
    pub pause_ns: f64,
}

/// One range in the counter frames that measured it.
#[derive(Clone, Copy)]
pub(super) struct PassStats {
    pub count: u32,
    shortest_ns: u64,
    longest_ns: u64,
    /// How many pieces its gaps cut it into.
    pub pieces: u64,
    pub quality: Quality,
}

impl PassStats {
    const NONE: Self =
        Self { count: 0, shortest_ns: u64::MAX, longest_ns: 0, pieces: 0, quality: Quality::Exact };

    pub fn add(&mut self, duration_ns: u64, pieces: u64) {
        self.count += 1;
        self.shortest_ns = self.shortest_ns.min(duration_ns);
        self.longest_ns = self.longest_ns.max(duration_ns);
        self.pieces = self.pieces.max(pieces);
    }

    pub fn degrade(&mut self, quality: Quality) {
        self.quality = self.quality.worst(quality);
    }

    /// Whether its durations in all passes agree.
    pub fn is_steady(&self, tolerance: Tolerance) -> bool {
        let shortest_ns = self.shortest_ns.min(self.longest_ns);
        self.agree(shortest_ns as f64, self.longest_ns as f64, tolerance)
    }

    pub fn agree(&self, one_ns: f64, other_ns: f64, tolerance: Tolerance) -> bool {
        (one_ns - other_ns).abs()
            <= tolerance.share * one_ns.max(other_ns)
                + tolerance.piece_ns * (self.pieces + 1) as f64
                + tolerance.pause_ns
    }
}

/// The timing frame's ranges, followed by any that only counter frames had.
#[derive(Clone)]
pub(super) struct Merged {
    pub capture: Capture,
    pub stats: Vec<PassStats>,
    paths: PathIndex,
    timed_ranges: usize,
}

impl Merged {
    pub fn new(timed: Capture) -> Self {
        let mut paths = PathIndex::default();
        let len = paths.add(&timed.ranges).len();
        Self { capture: timed, stats: vec![PassStats::NONE; len], paths, timed_ranges: len }
    }

    /// The index here of each of a frame's nodes.
    pub fn absorb(&mut self, timeline: &Timeline) -> Vec<usize> {
        let capture = &mut self.capture;
        capture.losses.dropped_ranges = capture.losses.dropped_ranges.max(timeline.dropped);
        for skipped in timeline.unmeasured.iter().map(|it| it.skipped()) {
            capture.skipped.extend((!capture.skipped.contains(&skipped)).then_some(skipped));
        }
        let ranges = timeline.ranges();
        let indices = self.paths.add(&ranges);
        for (range, &index) in ranges.into_iter().zip(&indices) {
            if index == capture.ranges.len() {
                let absent = Value::missing(Reason::AbsentFromPass);
                capture.ranges.push(RangeData {
                    parent: range.parent.map(|parent| indices[parent as usize] as u32),
                    start_ns: None,
                    duration_ns: absent,
                    values: vec![absent; capture.columns.len()],
                    ..range
                });
                self.stats.push(PassStats::NONE);
            } else if range.command != capture.ranges[index].command {
                self.stats[index].degrade(Quality::Estimated(Reason::WorkChanged));
            }
        }
        indices
    }

    /// Flags the ranges that were not the same in all `passes`, and their ancestors.
    pub fn flag_changes(&mut self, passes: u32, tolerance: Tolerance) {
        // Children come after their parents.
        for (index, range) in self.capture.ranges.iter().enumerate().rev() {
            let seen = &mut self.stats[index];
            if seen.count == 0 {
                seen.degrade(Quality::Missing(Reason::AbsentFromPass));
                continue;
            } else if seen.count < passes {
                seen.quality = Quality::Estimated(Reason::AbsentFromPass);
            } else if !seen.is_steady(tolerance) {
                seen.degrade(Quality::Estimated(Reason::WorkChanged));
            }
            if let (
                Quality::Estimated(Reason::AbsentFromPass | Reason::WorkChanged),
                Some(parent),
            ) = (seen.quality, range.parent)
            {
                self.stats[parent as usize].degrade(Quality::Estimated(Reason::WorkChanged));
            }
        }
    }

    /// The capture, with each range's counter values in front of the others.
    pub fn finish(mut self, columns: &[Column], mut values: Vec<Vec<Value>>) -> Capture {
        for (value, column) in values.iter_mut().flat_map(|row| row.iter_mut().zip(columns)) {
            if column.unit == "percent" && value.exact().is_some_and(|it| it > 100.0 + ROUNDING) {
                *value = value.degraded(Quality::Estimated(Reason::Impossible));
            }
        }
        prepend(&mut self.capture, columns, values);
        if self.capture.ranges.len() > self.timed_ranges {
            self.capture.ranges = in_tree_order(&self.capture.ranges);
        }
        self.capture
    }
}

pub(super) fn prepend(capture: &mut Capture, columns: &[Column], values: Vec<Vec<Value>>) {
    capture.columns.splice(..0, columns.iter().cloned());
    for (range, mut values) in capture.ranges.iter_mut().zip(values) {
        values.append(&mut range.values);
        range.values = values;
    }
}

fn in_tree_order(ranges: &[RangeData]) -> Vec<RangeData> {
    let indices: Vec<usize> = (0..ranges.len()).collect();
    let order = depth_first(&indices, |range| ranges[range].parent.map(|parent| parent as usize));
    let moved = |Place { index, parent, .. }| RangeData {
        parent: parent.map(|parent| parent as u32),
        ..ranges[index].clone()
    };
    order.into_iter().map(moved).collect()
}
