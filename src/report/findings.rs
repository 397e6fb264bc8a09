//! The diagnosis, as the views word it.

use std::collections::BTreeMap;
use std::fmt;

use super::lines;
use super::widths::{NAME_WIDTH, name};
use crate::capture::{
    Capture, Finding, Group, Judgement, Limiter, Outlook, Pipeline, Totals, Verdict,
};
use crate::text::numbers::{counted, time};
use crate::text::printable::shortened;
use crate::text::table::write_paragraph;

/// A finding with less at stake than this share of the time in ranges is left out, unless it is the first.
const LEAST_GAIN: f64 = 0.01;
/// A finding names so many of a render pass's pipelines, if they take this much of it.
const SHARES: usize = 3;
const LEAST_SHARE: f64 = 0.1;
/// And so many of a shader's lines.
const LINES: usize = 3;

/// A verdict in a few characters.
pub(crate) fn brief(Judgement { verdict, close_second, .. }: Judgement) -> String {
    let first = match verdict {
        Verdict::Limited { limiter, percent } => match (limiter, percent) {
            (
                Limiter::Launches
                | Limiter::FewWorkgroups
                | Limiter::LongTail
                | Limiter::LaunchRate
                | Limiter::Latency,
                _,
            ) => limiter.to_string(),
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
        .filter(move |(at, it)| *at == 0 || it.stake_ns() >= LEAST_GAIN * in_ranges)
        .map(|(_, it)| it)
}

/// The costliest group, if the capture cannot say what limits it, and how many findings come before
/// it: one, if that is about at least half as much time.
pub(super) fn untold<'a>(totals: &'a Totals<'a>) -> Option<(&'a Group<'a>, usize)> {
    let is_untold = |it: &&Group<'_>| {
        matches!(it.diagnosis().verdict, Verdict::CannotTell | Verdict::TooFewSamples)
    };
    let group = totals.groups().first().filter(is_untold)?;
    let half_ns = group.self_ns().number().unwrap_or(0.0) / 2.0;
    Some((group, totals.findings().iter().take(1).filter(|it| it.time_ns >= half_ns).count()))
}

/// The first finding in a sentence, if it comes before a costlier group with no diagnosis.
pub(super) fn lead(totals: &Totals<'_>) -> Option<String> {
    untold(totals).filter(|(_, place)| *place > 0)?;
    let first = totals.findings().first()?;
    Some(format!("Look first at {}, {}.", names(totals, first), first.diagnosis))
}

/// As in `blur and 3 more`.
pub(super) fn names(totals: &Totals<'_>, finding: &Finding) -> String {
    let short = |title: &str| name(totals.group(title).map_or("", Group::short_title));
    match &finding.names[..] {
        [one, other] => format!("{} and {}", short(one), short(other)),
        [first, rest @ ..] if !rest.is_empty() => {
            format!("{} and {} more", short(first), rest.len())
        }
        names => short(&names.concat()),
    }
}

/// A group's costliest pipelines, or else those of its first call, unless its title says it all.
fn shaders(group: &Group<'_>) -> Option<String> {
    let name = |it: &Pipeline| shortened(&it.to_string(), 2 * NAME_WIDTH);
    let more = |count| if count > 0 { format!(", and {count} more") } else { String::new() };
    if let Some(shares) = pipeline_shares(group) {
        let shown = shares.iter().take(SHARES).enumerate();
        let shown = shown.filter(|(at, (_, share))| *at == 0 || *share >= LEAST_SHARE);
        let shown = Vec::from_iter(
            shown.map(|(_, (it, share))| format!("{} for about {:.0}%", name(it), 100.0 * share)),
        );
        return Some(shown.join(", ") + &more(shares.len() - shown.len()));
    }
    let mut pipelines = group.ranges().next()?.pipelines();
    let first = pipelines.next()?;
    (first.to_string() != group.short_title()).then(|| name(first) + &more(pipelines.len()))
}

/// Over all its calls, the costliest first; `None` unless each call has them.
fn pipeline_shares<'a>(group: &Group<'a>) -> Option<Vec<(&'a Pipeline, f64)>> {
    let (mut sums, mut whole_ns) = (BTreeMap::new(), 0.0);
    for range in group.ranges() {
        let (shares, time_ns) = (range.pipeline_shares(), range.duration_ns().number()?);
        shares.first()?;
        whole_ns += time_ns;
        for (it, share) in shares {
            sums.entry(&it.hash).or_insert((it, 0.0)).1 += share * time_ns;
        }
    }
    let mut all = Vec::from_iter(sums.into_values().map(|(it, ns)| (it, ns / whole_ns.max(1.0))));
    all.sort_by(|one, other| other.1.total_cmp(&one.1));
    Some(all)
}

/// The costliest of a group's pipelines whose lines were asked for.
pub(super) fn probed_pipeline<'a>(capture: &'a Capture, group: &Group<'_>) -> Option<&'a str> {
    let is_own = |hash: &&str| group.ranges().any(|it| it.pipelines().any(|it| it.hash == *hash));
    lines::pipelines(capture).into_iter().find(is_own)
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
    let found = worth_a_look(totals, count).map(|finding| {
        let cost = cost(finding.time_ns, finding.calls);
        let group = totals.group(&finding.names[0]).filter(|_| finding.names.len() == 1);
        (format!("{} ({cost})", names(totals, finding)), group, &finding.diagnosis)
    });
    let (mut all, mut advised) = (Vec::from_iter(found), Vec::new());
    if let Some((group, place)) = untold(totals).filter(|_| count > 0) {
        all.insert(place, (name(group.short_title()), Some(group), group.diagnosis()));
    }
    let (capture, mut unshown) = (totals.capture(), lines::pipelines(totals.capture()));
    let write_lines = |f: &mut fmt::Formatter<'_>, hash| {
        let shaders = lines::of_pipeline(capture, hash);
        shaders.iter().take(1).try_for_each(|it| lines::write(f, capture, it, LINES, limit))
    };
    let mut shown = Vec::new();
    all.into_iter().try_for_each(|(subject, group, diagnosis)| {
        writeln!(f)?;
        write_paragraph(f, "", &format!("{subject}: {diagnosis}."), limit)?;
        group
            .and_then(shaders)
            .iter()
            .try_for_each(|it| write_paragraph(f, "   in: ", it, limit))?;
        write_paragraph(f, "  why: ", &diagnosis.reason, limit)?;
        let is_new = !advised.contains(&diagnosis.advice);
        advised.push(diagnosis.advice);
        write_paragraph(f, "  try: ", if is_new { diagnosis.advice } else { "As above." }, limit)?;
        match diagnosis.outlook {
            Outlook::Unknown => {}
            outlook => write_paragraph(f, " time: ", &format!("{outlook}."), limit)?,
        }
        let Some(hash) =
            group.and_then(|it| probed_pipeline(capture, it)).filter(|it| !shown.contains(it))
        else {
            return Ok(());
        };
        shown.push(hash);
        write_lines(f, hash)
    })?;
    // With no verdicts, the probes alone give the findings.
    unshown.retain(|it| !shown.contains(it));
    unshown
        .into_iter()
        .take(count.saturating_sub(shown.len()))
        .try_for_each(|hash| writeln!(f).and_then(|()| write_lines(f, hash)))
}
