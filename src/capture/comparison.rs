//! What changed between two captures.

use std::collections::HashMap;

use super::matching::match_ranges;
use super::{Capture, ClockState, Limiter, Range, Rules, Value};

/// Timestamps around a short range move by this much from run to run.
const JITTER_NS: f64 = 2000.0;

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
    /// Its [`Range::path`].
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

/// Two captures, range by range. Its `Display` is a table.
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
}

impl Comparison {
    /// The threshold of [`Comparison::new`].
    pub const DEFAULT_THRESHOLD_PERCENT: f64 = 5.0;

    /// Compares the time of each range with that of the same path in `old`.
    pub fn new(old: &Capture, new: &Capture) -> Self {
        Self::with_threshold(old, new, Self::DEFAULT_THRESHOLD_PERCENT)
    }

    /// The same with another threshold. A negative one, or NaN, counts as 0.
    pub fn with_threshold(old: &Capture, new: &Capture, percent: f64) -> Self {
        let judge = Judge::new(old, new, percent.max(0.0));
        let (mut added, mut removed, mut ranges) = (Vec::new(), Vec::new(), Vec::new());
        for found in match_ranges(&[old, new]) {
            let range = |capture, which: usize| Some(Range::new(capture, found.indices[which]?));
            match (range(old, 0), range(new, 1)) {
                (Some(old), Some(new)) => ranges.push(judge.range(old, new)),
                (Some(old), None) => removed.push(old.path()),
                (None, new) => added.extend(new.map(|new| new.path())),
            }
        }
        let warnings = warnings(old, new, &ranges);
        Self { threshold_percent: judge.threshold_percent, warnings, added, removed, ranges }
    }

    /// The ranges that became [`Change::Slower`].
    pub fn regressions(&self) -> impl Iterator<Item = &RangeChange> {
        self.ranges.iter().filter(|range| range.change == Change::Slower)
    }

    /// Whether no range became slower.
    pub fn passed(&self) -> bool {
        self.regressions().next().is_none()
    }
}

struct Judge {
    threshold_percent: f64,
    rules: [Rules; 2],
    /// The old and the new index of each metric that both captures measure alike.
    columns: Vec<(usize, usize)>,
}

impl Judge {
    fn new(old: &Capture, new: &Capture, threshold_percent: f64) -> Self {
        let old_columns: HashMap<_, _> = old
            .columns
            .iter()
            .enumerate()
            .map(|(index, it)| ((&it.name, &it.unit), index))
            .collect();
        let columns = new.columns.iter().enumerate();
        let columns = columns
            .filter_map(|(index, it)| Some((*old_columns.get(&(&it.name, &it.unit))?, index)));
        Self { threshold_percent, rules: [old, new].map(Rules::new), columns: columns.collect() }
    }

    fn range(&self, old: Range<'_>, new: Range<'_>) -> RangeChange {
        let (old_ns, new_ns) = (old.duration_ns(), new.duration_ns());
        let change = self.change(old_ns, new_ns, JITTER_NS);
        let percent = old_ns
            .number()
            .zip(new_ns.number())
            .map(|(old, new)| if old == new { 0.0 } else { 100.0 * (new - old) / old });
        let moved = matches!(change, Change::Slower | Change::Faster);
        RangeChange {
            path: new.path(),
            change,
            old_ns,
            new_ns,
            percent: percent.filter(|percent| percent.is_finite()),
            old_limiter: self.rules[0].verdict(old).0.limiter(),
            new_limiter: self.rules[1].verdict(new).0.limiter(),
            metrics: if moved { self.metrics(old, new) } else { Vec::new() },
        }
    }

    fn change(&self, old: Value, new: Value, least_noise: f64) -> Change {
        let Some((before, after)) = old.number().zip(new.number()) else {
            return Change::NotComparable;
        };
        let spread = old.spread().unwrap_or(0.0) + new.spread().unwrap_or(0.0);
        let difference = (after - before).abs();
        if 100.0 * difference <= before.abs() * self.threshold_percent {
            Change::Unchanged
        } else if difference <= spread.max(least_noise) {
            Change::WithinNoise
        } else if after > before {
            Change::Slower
        } else {
            Change::Faster
        }
    }

    fn metrics(&self, old: Range<'_>, new: Range<'_>) -> Vec<MetricChange> {
        let moved = self.columns.iter().filter_map(|&(old_index, new_index)| {
            let column = &new.capture().columns[new_index];
            let (old, new) = (old.data().values[old_index], new.data().values[new_index]);
            // From 0.1% to 0.2% of peak is a doubling that explains nothing.
            let least_noise = if column.unit == "percent" { 1.0 } else { 0.0 };
            let moved =
                matches!(self.change(old, new, least_noise), Change::Slower | Change::Faster);
            let (old, new) = old.number().zip(new.number()).filter(|_| moved)?;
            Some(MetricChange { name: column.name.clone(), unit: column.unit.clone(), old, new })
        });
        let mut moved: Vec<_> = moved.collect();
        let size = |it: &MetricChange| (it.new - it.old).abs() / it.old.abs().max(it.new.abs());
        moved.sort_by(|one, other| size(other).total_cmp(&size(one)));
        moved
    }
}

fn warnings(old: &Capture, new: &Capture, ranges: &[RangeChange]) -> Vec<String> {
    type Aspect = (&'static str, fn(&Capture) -> Option<String>);
    let aspects: [Aspect; 6] = [
        ("device", |it| Some(it.device.name.clone())),
        ("chip", |it| it.device.chip.clone()),
        ("engine", |it| Some(it.engine.to_string())),
        ("driver", |it| Some(it.device.driver.clone())),
        ("library", |it| it.device.library.clone()),
        ("clock state", |it| {
            (it.device.clocks != ClockState::Unknown).then(|| it.device.clocks.to_string())
        }),
    ];
    let mut warnings = Vec::new();
    for (aspect, of) in aspects {
        if let Some((before, after)) =
            of(old).zip(of(new)).filter(|(before, after)| before != after)
        {
            warnings.push(format!("the {aspect} differs: {before} before, {after} now"));
        }
    }
    warnings.extend(super::readings::clock_change(old.readings.as_ref(), new.readings.as_ref()));
    for (which, capture) in [("old", old), ("new", new)] {
        if !capture.losses.is_empty() {
            warnings.push(format!("the {which} capture lost data; its report says what"));
        }
        let doubts = capture.readings.iter().flat_map(super::Readings::warnings);
        warnings.extend(doubts.map(|doubt| format!("in the {which} capture {doubt}")));
    }
    let unknown = ranges.iter().filter(|range| range.change == Change::NotComparable).count();
    if ranges.is_empty() {
        warnings.push("the captures have no range in common, so nothing was compared".into());
    } else if unknown > 0 {
        warnings.push(format!(
            "{unknown} of {} ranges lack a time and were not compared",
            ranges.len()
        ));
    }
    warnings
}

#[cfg(test)]
mod tests {
    use super::super::testing::{capture, exact};
    use super::*;
    use crate::Engine;

    fn timed(nanoseconds: f64, spread: Option<f64>) -> Capture {
        let mut capture = capture(&[], &[("a", 0.0, &[])]);
        capture.ranges[0].duration_ns = exact(nanoseconds).with_spread(spread);
        capture
    }

    #[test]
    fn time_is_judged_by_threshold_spread_and_jitter() {
        let cases = [
            (1e6, 1.10e6, None, Change::Slower, Some(10.0)),
            (1e6, 1.05e6, None, Change::Unchanged, Some(5.0)),
            (1e6, 0.50e6, None, Change::Faster, Some(-50.0)),
            (1e6, 1.10e6, Some(6e4), Change::WithinNoise, Some(10.0)),
            (1e6, 1.10e6, Some(4e4), Change::Slower, Some(10.0)),
            (2e3, 3e3, None, Change::WithinNoise, Some(50.0)),
            (0.0, 0.0, None, Change::Unchanged, Some(0.0)),
            (0.0, 1e6, None, Change::Slower, None),
            (f64::NAN, 1e6, None, Change::NotComparable, None),
            (1e6, f64::NAN, None, Change::NotComparable, None),
        ];
        for (old, new, spread, change, percent) in cases {
            let comparison = Comparison::new(&timed(old, spread), &timed(new, spread));
            let range = &comparison.ranges[0];
            assert_eq!((range.change, range.percent), (change, percent), "{old} to {new}");
            assert_eq!(comparison.passed(), change != Change::Slower);
            assert_eq!(comparison.warnings.is_empty(), change != Change::NotComparable);
        }
        let (old, new) = (timed(1e6, None), timed(1.1e6, None));
        assert!(Comparison::with_threshold(&old, &new, 15.0).passed());
        assert!(!Comparison::with_threshold(&old, &new, f64::NAN).passed());
    }

    #[test]
    fn ranges_are_matched_by_path_and_metrics_by_name() {
        let old = capture(
            &["x", "y"],
            &[("a", 1e6, &[1.0, 50.0]), (" b", 1.0, &[0.0; 2]), ("b", 1.0, &[0.0; 2])],
        );
        let mut new =
            capture(&["y"], &[("b", 1.0, &[0.0]), ("b", 1.0, &[0.0]), ("a", 2e6, &[90.0])]);
        new.engine = Engine::Native;
        let comparison = Comparison::new(&old, &new);
        assert_eq!(comparison.added, ["b[1]"]);
        assert_eq!(comparison.removed, ["a/b"]);
        assert_eq!(comparison.warnings, ["the engine differs: sampled before, native now"]);
        let text = comparison.to_string();
        assert!(text.contains("a      1.00 ms  2.00 ms  +100.0%  SLOWER"), "{text}");
        assert!(text.contains("y 50.0% -> 90.0%") && text.contains("1 of 2 ranges"), "{text}");
    }
}
