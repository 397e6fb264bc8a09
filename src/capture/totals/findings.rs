//! What to work on first.

use std::collections::HashSet;

use super::Group;
use super::verdict::{Lead, Verdicts};
use crate::capture::{Diagnosis, Limiter, Range, Verdict};

/// A longer range that is bound by launches holds many, and is a finding of its own.
const SINGLE_LAUNCH_NS: f64 = 50_000.0;

/// Something to work on.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Finding {
    /// The [title](Group::title) of its group. Groups of single launches have one cure, and so share a finding,
    /// the costliest first.
    pub names: Vec<String>,
    /// How many of their ranges it holds for.
    pub calls: usize,
    /// The time of those.
    pub time_ns: f64,
    /// The most that removing the limiter could save, were the other units' work to stay.
    pub gain_ns: f64,
    /// What limits them.
    pub diagnosis: Diagnosis,
}

/// `leads` has one for each group.
pub(super) fn rank(
    verdicts: &Verdicts<'_>,
    groups: &[Group<'_>],
    leads: Vec<Lead>,
) -> Vec<Finding> {
    let unexplained = unexplained_times(verdicts);
    let (mut findings, mut launches) = (Vec::new(), Vec::new());
    for (group, lead) in groups.iter().zip(leads) {
        let found = match group.diagnosis.verdict.limiter() {
            Some(_) => Some((group.diagnosis.clone(), lead)),
            None => verdicts.of_some_calls(&group.ranges),
        };
        let Some((diagnosis, lead)) = found else { continue };
        let is_launches = diagnosis.verdict.limiter() == Some(Limiter::Launches);
        let own_ns: f64 = lead.calls.iter().map(|&call| unexplained[call]).sum();
        // Otherwise its children say it better.
        if own_ns <= lead.time_ns / 2.0 {
            continue;
        }
        let finding = Finding {
            names: vec![group.title().into()],
            calls: lead.calls.len(),
            time_ns: lead.time_ns,
            gain_ns: (lead.gain * lead.time_ns).min(own_ns),
            diagnosis,
        };
        match is_launches && lead.time_ns < SINGLE_LAUNCH_NS * finding.calls as f64 {
            true => launches.push((finding, lead.calls)),
            false => findings.push(finding),
        }
    }
    findings.extend(merged(verdicts, launches));
    findings.sort_by(|one, other| other.gain_ns.total_cmp(&one.gain_ns));
    let disturbed =
        HashSet::<_>::from_iter(groups.iter().filter(|it| it.is_disturbed).map(Group::title));
    findings.sort_by_key(|finding| disturbed.contains(finding.names[0].as_str()));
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

fn merged(verdicts: &Verdicts<'_>, mut parts: Vec<(Finding, Vec<usize>)>) -> Option<Finding> {
    parts.sort_by(|one, other| other.0.time_ns.total_cmp(&one.0.time_ns));
    let (mut whole, calls) = parts.into_iter().reduce(|(mut whole, mut calls), (part, more)| {
        whole.names.extend(part.names);
        whole.time_ns += part.time_ns;
        whole.gain_ns += part.gain_ns;
        calls.extend(more);
        (whole, calls)
    })?;
    if whole.names.len() > 1 {
        (whole.calls, whole.diagnosis) = (calls.len(), verdicts.of_like_calls(&calls, None).0);
    }
    Some(whole)
}
