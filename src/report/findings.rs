//! The diagnosis, as the views word it.

use crate::capture::{Capture, Diagnosis, Range, Rules, Verdict};
use crate::text::numbers::quantity;

/// A verdict in a few characters.
pub(crate) fn brief(verdict: Verdict) -> String {
    match verdict {
        Verdict::Limited { limiter, percent: percent @ 0.0..1.0 } => {
            format!("{limiter} {percent:.1}%")
        }
        Verdict::Limited { limiter, percent } => {
            format!("{limiter} {:.0}%", percent.clamp(0.0, 999.0))
        }
        Verdict::Mixed => "mixed".into(),
        Verdict::TooLittleWork => "too little work".into(),
        Verdict::NoCounters | Verdict::NoValues => "-".into(),
    }
}

pub(crate) fn evidence(diagnosis: &Diagnosis) -> String {
    let numbers = diagnosis.evidence.iter().filter_map(|evidence| {
        Some(format!("{} {}", evidence.metric, quantity(evidence.value.number()?, "percent")))
    });
    numbers.collect::<Vec<_>>().join(", ")
}

/// The ranges to work on first: the longest that have a limiter, without those whose time lies
/// mostly in children that have one.
pub(crate) fn worth_a_look<'a>(
    capture: &'a Capture,
    rules: &Rules,
    count: usize,
) -> Vec<Range<'a>> {
    let limited = |range: &Range<'_>| matches!(rules.verdict(*range).0, Verdict::Limited { .. });
    let explained = |range: &Range<'_>| limited(range) || rules.verdict(*range).0 == Verdict::Mixed;
    let time = |range: &Range<'_>| range.duration_ns().number().unwrap_or(0.0);
    let in_children =
        |range: &Range<'_>| -> f64 { range.children().filter(explained).map(|it| time(&it)).sum() };
    let mut ranges: Vec<_> = capture
        .ranges()
        .filter(|range| limited(range) && in_children(range) < time(range) / 2.0)
        .collect();
    ranges.sort_by(|one, other| time(other).total_cmp(&time(one)));
    ranges.truncate(count);
    ranges
}
