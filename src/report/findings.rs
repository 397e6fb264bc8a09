//! The diagnosis, as the views word it.

use std::fmt;

use super::widths::name;
use crate::capture::{Diagnosis, Finding, Group, Judgement, Limiter, Totals, Verdict};
use crate::text::numbers::{counted, time};
use crate::text::table::write_paragraph;

/// A finding that could save less of the time in ranges than this is left out, unless it is the first.
const LEAST_GAIN: f64 = 0.01;

/// A verdict in a few characters.
pub(crate) fn brief(Judgement { verdict, close_second, .. }: Judgement) -> String {
    let first = match verdict {
        Verdict::Limited { limiter, percent } => match (limiter, percent) {
            (Limiter::Launches | Limiter::FewWorkgroups | Limiter::LongTail, _) => {
                limiter.to_string()
            }
            (Limiter::Idle | Limiter::IdleLanes, _) => {
                format!("{limiter} {:.0}%", 100.0 - percent.clamp(0.0, 100.0))
            }
            (_, 0.0..1.0) => format!("{limiter} {percent:.1}%"),
            _ => format!("{limiter} {:.0}%", percent.clamp(0.0, 999.0)),
        },
        Verdict::Mixed => "mixed".into(),
        Verdict::TooLittleWork => "too little work".into(),
        Verdict::TooFewSamples => "too few samples".into(),
        Verdict::CannotTell => "cannot tell".into(),
        Verdict::NoCounters | Verdict::NoValues => "-".into(),
    };
    first + &close_second.map(|second| format!(" or {second}")).unwrap_or_default()
}

/// The first few findings.
pub(super) fn worth_a_look<'a>(
    totals: &'a Totals<'_>,
    count: usize,
) -> impl Iterator<Item = &'a Finding> {
    let in_ranges: f64 = totals.groups().iter().filter_map(|it| it.self_ns().number()).sum();
    let findings = totals.findings().iter().take(count).enumerate();
    findings
        .filter(move |(at, it)| *at == 0 || it.gain_ns >= LEAST_GAIN * in_ranges)
        .map(|(_, it)| it)
}

/// The costliest group, if the capture cannot say what limits it.
pub(super) fn untold<'a>(totals: &'a Totals<'a>) -> Option<&'a Group<'a>> {
    let is_untold = |it: &&Group<'_>| {
        matches!(it.diagnosis().verdict, Verdict::CannotTell | Verdict::TooFewSamples)
    };
    totals.groups().first().filter(is_untold)
}

/// As in `blur and 3 more`.
pub(super) fn names(finding: &Finding) -> String {
    match &finding.names[..] {
        [one, other] => format!("{} and {}", name(one), name(other)),
        [first, rest @ ..] if !rest.is_empty() => {
            format!("{} and {} more", name(first), rest.len())
        }
        names => name(&names.concat()),
    }
}

/// As in `1.20 ms in 4 calls`.
pub(super) fn cost(time_ns: f64, calls: usize) -> String {
    match calls {
        1 => time(time_ns),
        calls => format!("{} in {}", time(time_ns), counted(calls as u64, "call", "calls")),
    }
}

pub(super) fn write(
    f: &mut fmt::Formatter<'_>,
    totals: &Totals<'_>,
    count: usize,
    limit: usize,
) -> fmt::Result {
    let mut advised = Vec::new();
    let mut paragraph = |subject: String, diagnosis: &Diagnosis| {
        writeln!(f)?;
        write_paragraph(f, "", &format!("{subject}: {diagnosis}."), limit)?;
        write_paragraph(f, "  why: ", &diagnosis.reason, limit)?;
        let is_new = !advised.contains(&diagnosis.advice);
        advised.push(diagnosis.advice);
        write_paragraph(f, "  try: ", if is_new { diagnosis.advice } else { "As above." }, limit)
    };
    if let Some(group) = untold(totals).filter(|_| count > 0) {
        paragraph(name(group.name()), group.diagnosis())?;
    }
    worth_a_look(totals, count).try_for_each(|finding| {
        let (cost, gain) = (cost(finding.time_ns, finding.calls), time(finding.gain_ns));
        paragraph(format!("{} ({cost}, up to {gain} to gain)", names(finding)), &finding.diagnosis)
    })
}
