//! A comparison in words, for the terminal and the page.

#[cfg(feature = "report")]
mod html;
mod text;

use crate::capture::{
    Change, Comparison, FrameChange, GroupChange, MetricChange, Quality, RangeChange, Value,
};
use crate::text::numbers::{counted, grouped, quantity, time};
use crate::text::printable::shortened;

/// The result, in one sentence.
fn outcome(comparison: &Comparison) -> String {
    if let Some(cause) = comparison.nothing_compared() {
        return format!("Not compared: {cause}.");
    }
    let slower_names = comparison.groups.iter().filter(|group| group.regressed).count();
    format!(
        "{}: {}{} of {} and {slower_names} of {} slower by more than {}%.",
        if comparison.passed() { "Passed" } else { "Failed" },
        if comparison.frame.regressed { "the frame does more GPU work; " } else { "" },
        comparison.regressions().count(),
        counted(comparison.ranges.len() as u64, "range", "ranges"),
        counted(comparison.groups.len() as u64, "name", "names"),
        comparison.threshold_percent,
    )
}

fn frame(frame: &FrameChange) -> String {
    let [old, new] = [frame.old_ns, frame.new_ns].map(|nanoseconds| time(nanoseconds as f64));
    let cause = match frame.change {
        _ if frame.regressed => {
            let added_ns = frame.added_work_ns.min((frame.new_ns - frame.old_ns) as f64);
            format!(", and at least {} of the added time is GPU work", time(added_ns))
        }
        Change::Slower => ", but nothing shows that the added time is GPU work".into(),
        _ => String::new(),
    };
    format!("The frame went from {old} to {new} ({}){cause}.", percent(frame.percent, frame.change))
}

fn has_moved(change: &RangeChange) -> bool {
    matches!(change.change, Change::Slower | Change::Faster)
}

/// In nanoseconds.
fn growth(change: &RangeChange) -> f64 {
    change.new_ns.number().zip(change.old_ns.number()).map_or(0.0, |(new, old)| new - old)
}

fn calls(group: &GroupChange) -> String {
    let [old, new] = [group.old_calls, group.new_calls].map(|calls| grouped(calls as f64));
    if old == new { old } else { format!("{old} -> {new}") }
}

fn duration(value: Value) -> String {
    let mark = if matches!(value.quality(), Quality::Estimated(_)) { "~" } else { "" };
    value.number().map_or_else(|| "-".into(), |number| format!("{mark}{}", time(number)))
}

fn percent(percent: Option<f64>, change: Change) -> String {
    match percent {
        Some(percent @ 1e6..) => format!("{percent:+.1e}%"),
        // Not -0.0%.
        Some(-0.05..0.0) => "+0.0%".into(),
        Some(percent) => format!("{percent:+.1}%"),
        None if change == Change::NotComparable => "-".into(),
        None => "from 0".into(),
    }
}

pub(super) fn judgement(change: Change) -> &'static str {
    match change {
        Change::Slower => "SLOWER",
        Change::Faster => "faster",
        Change::Unchanged => "",
        Change::WithinNoise => "within noise",
        Change::NotComparable => "not compared",
    }
}

fn group_judgement(group: &GroupChange) -> &'static str {
    match group.total.change {
        Change::Slower if !group.regressed => "other calls",
        change => judgement(change),
    }
}

/// As in `limited by L2, no longer by DRAM`.
fn limiter(change: &RangeChange) -> Option<String> {
    let limiter = change.new_limiter?;
    let before = change.old_limiter.filter(|&before| before != limiter);
    let before = before.map(|before| format!(", no longer by {before}"));
    Some(format!("limited by {limiter}{}", before.unwrap_or_default()))
}

fn metric(MetricChange { name, unit, old, new }: &MetricChange) -> String {
    format!("{} {} -> {}", shortened(name, 80), quantity(*old, unit), quantity(*new, unit))
}
