//! What to work on first.

use std::collections::HashSet;

use super::Group;
use super::verdict::{Lead, Verdicts};
use crate::capture::{Diagnosis, Limiter, Outlook, Range, Verdict};

/// A longer range that is bound by launches holds many, and is a finding of its own.
const SINGLE_LAUNCH_NS: f64 = 50_000.0;
/// Findings with less of the time than this join those of their cause.
const SMALL_SHARE: f64 = 0.03;
/// With no prediction, a finding ranks as if this share of its time could go.
const UNKNOWN_GAIN: f64 = 0.25;

/// Something to work on.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Finding {
    /// The [title](Group::title) of its group. Small groups with one cause share a finding, and so
    /// do groups of single launches. The costliest comes first.
    pub names: Vec<String>,
    /// How many of their ranges it holds for.
    pub calls: usize,
    /// The time of those.
    pub time_ns: f64,
    /// What the fix should save, by the middle of its [outlook](Diagnosis::outlook); 0 with no
    /// prediction.
    pub gain_ns: f64,
    /// What limits them.
    pub diagnosis: Diagnosis,
}

impl Finding {
    fn new(names: Vec<String>, calls: usize, time_ns: f64, diagnosis: Diagnosis) -> Self {
        let gain_ns = diagnosis.outlook.middle_ns().map_or(0.0, |it| (time_ns - it).max(0.0));
        Self { names, calls, time_ns, gain_ns, diagnosis }
    }

    /// What it is ranked by.
    pub(crate) fn stake_ns(&self) -> f64 {
        self.diagnosis.outlook.middle_ns().map_or(UNKNOWN_GAIN * self.time_ns, |_| self.gain_ns)
    }
}

/// A finding, and its ranges.
type Part = (Finding, Vec<usize>);

/// `leads` has one for each group.
pub(super) fn rank(
    verdicts: &Verdicts<'_>,
    groups: &[Group<'_>],
    leads: Vec<Lead>,
) -> Vec<Finding> {
    let unexplained = unexplained_times(verdicts);
    let small_ns = SMALL_SHARE * groups.iter().filter_map(|it| it.self_ns().number()).sum::<f64>();
    let mut findings = Vec::new();
    let mut kinds: Vec<(_, Vec<Part>)> = Vec::new();
    for (group, lead) in groups.iter().zip(leads) {
        let found = match group.diagnosis.verdict.limiter() {
            Some(_) => Some((group.diagnosis.clone(), lead)),
            None => verdicts.of_some_calls(&group.ranges),
        };
        let Some((diagnosis, Lead { calls, time_ns })) = found else { continue };
        // Otherwise its children say it better.
        if calls.iter().map(|&call| unexplained[call]).sum::<f64>() <= time_ns / 2.0 {
            continue;
        }
        let kind =
            (diagnosis.verdict.limiter(), diagnosis.cause, diagnosis.outlook == Outlook::AtLimit);
        let joins = match kind.0 {
            Some(Limiter::Launches) => time_ns < SINGLE_LAUNCH_NS * calls.len() as f64,
            _ => time_ns < small_ns && !group.is_disturbed,
        };
        let part =
            (Finding::new(vec![group.title().into()], calls.len(), time_ns, diagnosis), calls);
        match kinds.iter_mut().find(|(own, _)| *own == kind) {
            _ if !joins => findings.push(part.0),
            Some((_, parts)) => parts.push(part),
            None => kinds.push((kind, vec![part])),
        }
    }
    findings.extend(kinds.into_iter().filter_map(|(_, parts)| joined(verdicts, parts)));
    findings.sort_by(|one, other| other.stake_ns().total_cmp(&one.stake_ns()));
    let disturbed =
        HashSet::<_>::from_iter(groups.iter().filter(|it| it.is_disturbed).map(Group::title));
    findings.sort_by_key(|it| {
        (disturbed.contains(it.names[0].as_str()), it.diagnosis.outlook == Outlook::AtLimit)
    });
    findings
}

/// Each range's time, less that of the children that have a verdict of their own.
fn unexplained_times(verdicts: &Verdicts<'_>) -> Vec<f64> {
    let is_explained = |child: &Range<'_>| {
        matches!(
            verdicts.judgements[child.index()].verdict,
            Verdict::Limited { .. } | Verdict::Mixed
        )
    };
    let left = |range: Range<'_>| {
        let children =
            range.children().filter(|it| it.queue() == range.queue()).filter(is_explained);
        verdicts.time_ns(range.index())
            - children.map(|it| verdicts.time_ns(it.index())).sum::<f64>()
    };
    verdicts.capture.ranges().map(left).collect()
}

fn joined(verdicts: &Verdicts<'_>, mut parts: Vec<Part>) -> Option<Finding> {
    parts.sort_by(|one, other| other.0.time_ns.total_cmp(&one.0.time_ns));
    let (parts, calls): (Vec<_>, Vec<_>) = parts.into_iter().unzip();
    let [first, _, ..] = &parts[..] else { return parts.into_iter().next() };
    let (calls, time_ns) = (calls.concat(), parts.iter().map(|it| it.time_ns).sum::<f64>());
    let mut diagnosis = first.diagnosis.clone();
    match diagnosis.verdict.limiter() {
        Some(Limiter::Launches) => diagnosis = verdicts.of_like_calls(&calls, None),
        _ => diagnosis.reason += " Those numbers are the costliest one's.",
    }
    // One with no prediction keeps its time.
    let after = |it: &Finding| match it.diagnosis.outlook {
        Outlook::Faster { low_ns, high_ns } => (low_ns, high_ns),
        _ => (it.time_ns, it.time_ns),
    };
    let (low_ns, high_ns) = parts.iter().map(after).fold((0.0, 0.0), |a, b| (a.0 + b.0, a.1 + b.1));
    let predicted_ns: f64 = parts.iter().filter(|it| it.gain_ns > 0.0).map(|it| it.time_ns).sum();
    diagnosis.outlook = match first.diagnosis.outlook {
        _ if predicted_ns >= time_ns / 2.0 => Outlook::Faster { low_ns, high_ns },
        Outlook::AtLimit => Outlook::AtLimit,
        _ => Outlook::Unknown,
    };
    let names = parts.into_iter().flat_map(|it| it.names).collect();
    Some(Finding::new(names, calls.len(), time_ns, diagnosis))
}
