//! What changed between two captures.

mod judge;
#[cfg(test)]
mod tests;
mod warnings;

use std::collections::HashMap;

use self::judge::Judge;
use super::matching::{match_ranges, named_like};
use super::{Capture, Limiter, Range, Value};

/// How a range's time compares.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "json", derive(serde::Serialize), serde(rename_all = "snake_case"))]
#[non_exhaustive]
pub enum Change {
    /// A regression: longer by more than the threshold and the noise.
    Slower,
    /// Shorter by more than the threshold and the noise.
    Faster,
    /// Within the threshold.
    Unchanged,
    /// Past the threshold, but within the two spreads added up, or within 2 us.
    WithinNoise,
    /// One of the two times is missing.
    NotComparable,
}

/// A range that both captures have.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "json", derive(serde::Serialize))]
#[non_exhaustive]
pub struct RangeChange {
    /// Its [`Range::path`]; past 2,048 bytes, `…` and the end of it.
    pub path: String,
    /// The judgement of its time.
    pub change: Change,
    /// Its old time.
    pub old_ns: Value,
    /// Its new time.
    pub new_ns: Value,
    /// How much longer it takes. `None` if a time is missing, or grew from zero.
    pub percent: Option<f64>,
    /// What limited it before.
    pub old_limiter: Option<Limiter>,
    /// What limits it now.
    pub new_limiter: Option<Limiter>,
    /// If it is slower or faster, the metrics that moved with it, the largest move first.
    pub metrics: Vec<MetricChange>,
}

/// The [totals](Capture::by_name) of a name that both captures have.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "json", derive(serde::Serialize))]
#[non_exhaustive]
pub struct GroupChange {
    /// How many calls it had.
    pub old_calls: usize,
    /// How many it has now.
    pub new_calls: usize,
    /// Its total time and what moved with it. The path is the name.
    pub total: RangeChange,
    /// Whether it fails the comparison: it is slower, and not just for calls that were renamed.
    pub regressed: bool,
}

/// The whole frame.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "json", derive(serde::Serialize))]
#[non_exhaustive]
pub struct FrameChange {
    /// The judgement of its elapsed time, which includes waits.
    pub change: Change,
    /// Its old elapsed time.
    pub old_ns: u64,
    /// Its new elapsed time.
    pub new_ns: u64,
    /// How much longer it takes. `None` if it grew from zero.
    pub percent: Option<f64>,
    /// The growth of the time in ranges, and of the SMs' activity outside them.
    pub added_work_ns: f64,
    /// Whether it fails the comparison: it is slower, and its added work alone is past the threshold.
    pub regressed: bool,
}

/// A metric that moved by more than the threshold and its spread. Neither direction is a failure.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "json", derive(serde::Serialize))]
#[non_exhaustive]
pub struct MetricChange {
    /// The [`Column::name`](super::Column::name).
    pub name: String,
    /// The [`Column::unit`](super::Column::unit).
    pub unit: String,
    /// The old number.
    pub old: f64,
    /// The new number.
    pub new: f64,
}

/// Two captures: the frame, each name and each range. Its `Display` is a table.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "json", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Comparison {
    /// How much longer a range may take before it is a regression.
    pub threshold_percent: f64,
    /// Reasons to doubt the comparison, such as another device or engine.
    pub warnings: Vec<String>,
    /// The paths that only the new capture has.
    pub added: Vec<String>,
    /// The paths that only the old capture has.
    pub removed: Vec<String>,
    /// The ranges that both have, depth first.
    pub ranges: Vec<RangeChange>,
    /// The names that both have, the costliest in the new capture first.
    pub groups: Vec<GroupChange>,
    /// The frame as a whole.
    pub frame: FrameChange,
}

impl Comparison {
    /// The threshold of [`Comparison::new`].
    pub const DEFAULT_THRESHOLD_PERCENT: f64 = 5.0;

    /// Compares the time of the frame, of each name and of each path with that in `old`.
    pub fn new(old: &Capture, new: &Capture) -> Self {
        Self::with_threshold(old, new, Self::DEFAULT_THRESHOLD_PERCENT)
    }

    /// The same with another threshold. A negative one, or NaN, counts as 0.
    pub fn with_threshold(old: &Capture, new: &Capture, percent: f64) -> Self {
        let renamed = named_like(old, new);
        let old = renamed.as_ref().unwrap_or(old);
        let judge = Judge::new(old, new, percent.max(0.0));
        let (mut added, mut removed, mut ranges) = (Vec::new(), Vec::new(), Vec::new());
        for found in match_ranges(&[old, new]) {
            let range = |capture, which: usize| Some(Range::new(capture, found.indices[which]?));
            match (range(old, 0), range(new, 1)) {
                (Some(old), Some(new)) => ranges.push(judge.range(old, new)),
                (Some(old), None) => removed.push(old.bounded_path()),
                (None, new) => added.extend(new.map(|new| new.bounded_path())),
            }
        }
        let [old_totals, new_totals] = [old, new].map(Capture::by_name);
        let old_groups: HashMap<_, _> =
            old_totals.groups().iter().map(|it| (it.title(), it)).collect();
        let groups = new_totals.groups().iter();
        let groups = groups.filter_map(|new| Some(judge.group(old_groups.get(new.title())?, new)));
        let mut comparison = Self {
            threshold_percent: judge.threshold_percent,
            warnings: Vec::new(),
            added,
            removed,
            ranges,
            groups: groups.collect(),
            frame: judge.frame(),
        };
        comparison.warnings = warnings::of(old, new, &comparison);
        comparison
    }

    /// The ranges that became [`Change::Slower`].
    pub fn regressions(&self) -> impl Iterator<Item = &RangeChange> {
        self.ranges.iter().filter(|range| range.change == Change::Slower)
    }

    /// Whether something was compared, and no range, name or frame regressed.
    pub fn passed(&self) -> bool {
        self.nothing_compared().is_none()
            && self.regressions().next().is_none()
            && !self.groups.iter().any(|group| group.regressed)
            && !self.frame.regressed
    }

    /// The cause, if no range could be compared.
    pub fn nothing_compared(&self) -> Option<&'static str> {
        match (self.ranges.is_empty(), self.groups.is_empty()) {
            (true, true) => Some("the captures have no range in common, so nothing was compared"),
            (true, false) => Some(
                "the captures have no range in common, though some names match: a parent's name \
                 differs, as it does if it holds the frame's number",
            ),
            _ if self.ranges.iter().all(|range| range.change == Change::NotComparable) => {
                Some("no range has a time in both captures, so nothing was compared")
            }
            _ => None,
        }
    }
}
