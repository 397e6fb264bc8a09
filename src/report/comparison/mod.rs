//! A comparison in words, for the terminal, Markdown and the page.

#[cfg(feature = "report")]
mod html;
mod markdown;
mod text;

use super::widths::NAME_WIDTH;
use crate::capture::{
    Change, Compared, Comparison, Exemption, FrameChange, GroupChange, MetricChange, Outcome,
    Quality, RangeChange, Value,
};
use crate::text::numbers::{counted, grouped, quantity, time};
use crate::text::printable::shortened;

const LISTED_METRICS: usize = 8;
const SHADER_CHANGES: usize = 8;

/// The result, in one sentence.
fn outcome(comparison: &Comparison) -> String {
    let threshold = comparison.threshold_percent;
    if let Some(cause) = comparison.nothing_compared() {
        return format!("Not compared: {cause}.");
    }
    let slower = Vec::from_iter(moved(comparison).into_iter().filter(|it| it.regressed));
    match (comparison.outcome, &slower[..]) {
        (Outcome::Passed, _) => {
            let ranges = counted(comparison.ranges.len() as u64, "range", "ranges");
            format!("Passed: no regression of over {threshold}% in {ranges}.")
        }
        (Outcome::CannotTell, _) => {
            format!("Cannot tell whether anything is over {threshold}% slower.")
        }
        (Outcome::Slower, []) => format!("Failed: the frame does over {threshold}% more GPU work."),
        (Outcome::Slower, [first, rest @ ..]) => format!(
            "Failed: {} is slower ({}){}.",
            shortened(&first.path, 2 * NAME_WIDTH),
            percent(first.percent, first.change),
            if rest.is_empty() { String::new() } else { format!(", and {} more", rest.len()) }
        ),
    }
}

fn frame(frame: &FrameChange) -> String {
    let [old, new, old_work, new_work] =
        [frame.old_ns as f64, frame.new_ns as f64, frame.old_work_ns, frame.new_work_ns].map(time);
    let outside_ns = frame.added_work_ns - (frame.new_work_ns - frame.old_work_ns);
    let rest = match frame.regressed && outside_ns >= 1.0 {
        true => format!(" At least {} of GPU work was added outside the ranges.", time(outside_ns)),
        false => String::new(),
    };
    format!(
        "The frame went from {old} to {new} ({}), and the work in it that counts from {old_work} to {new_work}.{rest}",
        percent(frame.percent, frame.change)
    )
}

/// What was compared, as labelled lines. They are not yet escaped.
fn compared(comparison: &Comparison) -> Vec<(&'static str, String)> {
    let about = |it: &Compared| {
        let clock = |name, mhz: Option<f64>| Some(format!("{name} {} MHz", grouped(mhz?)));
        let parts = [
            it.file.clone(),
            Some(format!("{}, driver {}", it.device, it.driver)),
            clock("SM", it.sm_mhz),
            clock("memory", it.memory_mhz),
            Some(format!(
                "{} engine, {}",
                it.engine,
                counted(it.repeats.into(), "repeat", "repeats")
            )),
        ];
        Vec::from_iter(parts.into_iter().flatten().map(|it| shortened(&it, 200))).join(", ")
    };
    let own = |it: &Compared| {
        let names = it.own_metrics.iter().take(LISTED_METRICS).map(|it| shortened(it, 80));
        let more = it
            .own_metrics
            .len()
            .checked_sub(LISTED_METRICS + 1)
            .map(|more| format!("and {} more", more + 1));
        Vec::from_iter(names.chain(more)).join(", ")
    };
    let Comparison { old, new, .. } = comparison;
    let lines =
        [("old", about(old)), ("new", about(new)), ("only old", own(old)), ("only new", own(new))];
    lines.into_iter().filter(|it| !it.1.is_empty()).collect()
}

/// The names worth a look, and the regressed ranges if none of those has regressed. Those that fail
/// come first, and then the larger.
fn moved(comparison: &Comparison) -> Vec<&RangeChange> {
    let names = comparison.groups.iter().map(|it| &it.total);
    let mut all = Vec::from_iter(names.filter(|it| is_notable(it)));
    if !all.iter().any(|it| it.regressed) {
        all.extend(comparison.regressions());
    }
    all.sort_by(|one, other| order(one, other));
    all
}

fn is_notable(change: &RangeChange) -> bool {
    let is_edited = change.former.as_ref().is_some_and(|it| it.shader_changed);
    change.has_moved() || change.is_untold || is_edited
}

fn order(one: &RangeChange, other: &RangeChange) -> std::cmp::Ordering {
    let rank = |it: &RangeChange| {
        (it.regressed, it.is_untold, it.change == Change::Slower, it.has_moved())
    };
    rank(other).cmp(&rank(one)).then(other.growth_ns().abs().total_cmp(&one.growth_ns().abs()))
}

/// Each range that only one capture has, with its old and new time. The longest come first.
fn unpaired(comparison: &Comparison) -> Vec<(&str, [String; 2], &'static str)> {
    let added = comparison.added.iter().zip(&comparison.added_ns).map(|it| (it, 1, "added"));
    let removed =
        comparison.removed.iter().zip(&comparison.removed_ns).map(|it| (it, 0, "removed"));
    let mut all = Vec::from_iter(added.chain(removed));
    let key = |time: &Value| time.number().unwrap_or(0.0);
    all.sort_by(|one, other| key(other.0.1).total_cmp(&key(one.0.1)));
    let times =
        |time, side| [0, 1].map(|at| if at == side { duration(time) } else { String::new() });
    all.into_iter()
        .map(|((path, &time), side, result)| (&**path, times(time, side), result))
        .collect()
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

/// A row's result, and whether it has changed.
fn result(change: &RangeChange) -> String {
    let result = match (change.change, change.exemption) {
        _ if change.is_untold => "cannot tell",
        (Change::Slower, _) if change.regressed => judgement(Change::Slower),
        (Change::Slower, Some(Exemption::Pcie)) => "slower; PCIe",
        (Change::Slower, Some(_)) => "slower; ignored",
        (Change::Slower, None) => "slower; does not count",
        (Change::WithinNoise, None) if change.is_past_jitter => "cannot tell",
        (change, _) => judgement(change),
    };
    let parts = [result, if change.former.is_some() { "changed" } else { "" }];
    Vec::from_iter(parts.into_iter().filter(|it| !it.is_empty())).join("; ")
}

/// Why a row is as it is, as labelled lines. They are not yet escaped.
fn story(change: &RangeChange, most_metrics: usize) -> Vec<(&'static str, String)> {
    let former = change.former.iter().map(|it| {
        let shader = if it.shader_changed { ", with another shader" } else { "" };
        ("was", format!("{}{shader}", shortened(&it.name, 2 * NAME_WIDTH)))
    });
    let mut lines = Vec::from_iter(former);
    if let Some([low, high]) = change.interval_percent.filter(|_| change.is_untold) {
        let [low, high] = [low, high].map(|it| percent(Some(it), change.change));
        lines.push(("change", format!("anywhere from {low} to {high}")));
    }
    let Some(it) = &change.explanation else { return lines };
    lines.extend(it.old_verdict.clone().map(|verdict| ("before", verdict)));
    lines.extend(it.new_verdict.clone().map(|verdict| ("now", verdict)));
    lines.push((
        "moved",
        Vec::from_iter(change.metrics.iter().take(most_metrics).map(metric)).join(", "),
    ));
    let shaders = it.shaders.iter().take(SHADER_CHANGES);
    let shaders =
        shaders.map(|it| shortened(&format!("{} {} -> {}", it.name, it.old, it.new), 160));
    lines.push(("shader", Vec::from_iter(shaders).join("; ")));
    if change.change == Change::Slower {
        lines.extend([("why", it.reason.clone()), ("try", it.advice.into())]);
    }
    lines.retain(|(_, text)| !text.is_empty());
    lines
}

fn metric(MetricChange { name, unit, old, new }: &MetricChange) -> String {
    format!("{} {} -> {}", shortened(name, 80), quantity(*old, unit), quantity(*new, unit))
}
