//! What changed between two sweeps.

use std::collections::{HashMap, VecDeque};

use super::{Estimate, Sweep, SweepCase};
use crate::capture::readings::clock_change;
use crate::capture::{Change, Comparison};

/// A case that both sweeps have.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "json", derive(serde::Serialize))]
#[non_exhaustive]
pub struct CaseChange {
    /// Its swept options, as in `groups=64,loops=100`.
    pub case: String,
    /// The judgement of its time, or `Slower` if only a rate fell. `WithinNoise` means that the
    /// medians differ by more than the threshold, but the intervals overlap.
    pub change: Change,
    /// Its old time.
    pub old_ms: Option<Estimate>,
    /// Its new time.
    pub new_ms: Option<Estimate>,
    /// How much longer it takes. `None` if a time is missing, or grew from zero.
    pub percent: Option<f64>,
    /// How much its GFlop/s rose.
    pub flops_percent: Option<f64>,
    /// How much its GB/s rose.
    pub bandwidth_percent: Option<f64>,
}

/// Two sweeps, case by case. Its `Display` is a table.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "json", derive(serde::Serialize))]
#[non_exhaustive]
pub struct SweepComparison {
    /// How much worse a case may get before it is a regression.
    pub threshold_percent: f64,
    /// Whether the new sweep ran to its end.
    pub complete: bool,
    /// Reasons to doubt the comparison, such as another GPU or throttling.
    pub warnings: Vec<String>,
    /// The cases that only the new sweep has.
    pub added: Vec<String>,
    /// The cases that only the old sweep has.
    pub removed: Vec<String>,
    /// The cases that both have.
    pub cases: Vec<CaseChange>,
}

impl SweepComparison {
    /// Compares the cases that have the same values of the swept options, with a threshold of 5%.
    pub fn new(old: &Sweep, new: &Sweep) -> Self {
        Self::with_threshold(old, new, Comparison::DEFAULT_THRESHOLD_PERCENT)
    }

    /// The same with another threshold. A negative one, or NaN, counts as 0.
    pub fn with_threshold(old: &Sweep, new: &Sweep, percent: f64) -> Self {
        let threshold_percent = percent.max(0.0);
        let [old_label, new_label] = [old, new].map(Sweep::labeller);
        let mut unmatched: HashMap<_, VecDeque<&SweepCase>> = HashMap::new();
        for case in &old.cases {
            unmatched.entry(identity(case)).or_default().push_back(case);
        }
        let (mut added, mut pairs) = (Vec::new(), Vec::new());
        for case in &new.cases {
            match unmatched.get_mut(&identity(case)).and_then(VecDeque::pop_front) {
                Some(before) => pairs.push((before, case)),
                None => added.push(new_label(case)),
            }
        }
        let mut removed: Vec<&SweepCase> = unmatched.into_values().flatten().collect();
        removed.sort_by_key(|case| case.index);

        let cases = pairs
            .iter()
            .map(|&(before, after)| compare(new_label(after), before, after, threshold_percent));
        Self {
            threshold_percent,
            complete: new.failure.is_none() && new.cases_left == 0,
            warnings: warnings(old, new, &pairs),
            added,
            removed: removed.into_iter().map(old_label).collect(),
            cases: cases.collect(),
        }
    }

    /// The cases that became [`Change::Slower`].
    pub fn regressions(&self) -> impl Iterator<Item = &CaseChange> {
        self.cases.iter().filter(|case| case.change == Change::Slower)
    }

    /// Whether the new sweep is complete and no case became slower.
    pub fn passed(&self) -> bool {
        self.complete && self.regressions().next().is_none()
    }
}

/// The order of the options on the command line does not matter.
fn identity(case: &SweepCase) -> (&str, Vec<&str>) {
    let mut series: Vec<&str> = case.series.split(',').collect();
    series.sort_unstable();
    (&case.x, series)
}

fn growth(old: Option<Estimate>, new: Option<Estimate>) -> Option<f64> {
    let (old, new) = (old?.median, new?.median);
    Some(if old == new { 0.0 } else { 100.0 * (new - old) / old }).filter(|it| it.is_finite())
}

/// Judges as for a time, where more is worse.
fn judge(old: Option<Estimate>, new: Option<Estimate>, threshold_percent: f64) -> Change {
    let Some((old, new)) = old.zip(new) else { return Change::NotComparable };
    if 100.0 * (new.median - old.median).abs() <= old.median * threshold_percent {
        Change::Unchanged
    } else if new.low > old.high {
        Change::Slower
    } else if new.high < old.low {
        Change::Faster
    } else {
        Change::WithinNoise
    }
}

fn compare(case: String, old: &SweepCase, new: &SweepCase, threshold: f64) -> CaseChange {
    let rates = [(old.gflops, new.gflops), (old.gigabytes_per_second, new.gigabytes_per_second)];
    let a_rate_fell = rates.iter().any(|&(old, new)| judge(old, new, threshold) == Change::Faster);
    let [flops_percent, bandwidth_percent] = rates.map(|(old, new)| growth(old, new));
    CaseChange {
        case,
        change: if a_rate_fell {
            Change::Slower
        } else if new.took_no_time() && !old.took_no_time() {
            Change::NotComparable
        } else {
            judge(old.time_ms, new.time_ms, threshold)
        },
        old_ms: old.time_ms,
        new_ms: new.time_ms,
        percent: growth(old.time_ms, new.time_ms),
        flops_percent,
        bandwidth_percent,
    }
}

fn warnings(old: &Sweep, new: &Sweep, pairs: &[(&SweepCase, &SweepCase)]) -> Vec<String> {
    let mut warnings = Vec::new();
    for (fact, before) in &old.gpu {
        // The clock that this crate records is a reading, and is compared below.
        let now = new.gpu.get(fact).filter(|now| *now != before);
        if let Some(now) = now.filter(|_| fact != "clockrate" || !old.gpu.contains_key("name")) {
            warnings.push(format!("the GPU's {fact} differs: {before} before, {now} now"));
        }
    }
    fn options(case: &SweepCase) -> Vec<&str> {
        let words = case.command_line.split_whitespace().skip(1);
        let mut words: Vec<&str> = words.filter(|word| !word.starts_with("--bench-")).collect();
        words.sort_unstable();
        words
    }
    if let Some((before, now)) = pairs.iter().find(|(old, new)| options(old) != options(new)) {
        let (before, now) = (&before.command_line, &now.command_line);
        warnings.push(format!("the options differ: `{before}` before, `{now}` now"));
    }
    warnings.extend(
        pairs
            .iter()
            .find_map(|(old, new)| clock_change(old.readings.as_ref(), new.readings.as_ref())),
    );
    if pairs.is_empty() {
        warnings.push("the sweeps have no case in common, so nothing was compared".into());
    } else if old.runs() == Some(1) || new.runs() == Some(1) {
        warnings.push(
            "one run gives no interval, so noise can look like change; use --bench-n 30".into(),
        );
    }
    for (which, sweep) in [("old", old), ("new", new)] {
        warnings.extend(sweep.warnings().iter().map(|warning| format!("{which} sweep: {warning}")));
    }
    warnings
}
