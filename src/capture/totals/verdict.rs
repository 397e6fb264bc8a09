//! One verdict for many calls.
//!
//! Calls of one name can differ a hundredfold in size, so their mean may be like none of them. The
//! calls are sorted by their own verdicts instead, and the kind that takes the most time leads.

use std::mem::discriminant;

use super::sum::{Adder, Sum};
use crate::capture::diagnosis::{Judgement, Subject};
use crate::capture::{Capture, Diagnosis, Outlook, Range, Rules, Verdict};
use crate::text::numbers::grouped;

/// With less of the time than this, the leading kind does not stand for the rest.
const LEADING_SHARE: f64 = 0.4;
/// Two kinds whose shares are this near make a close call.
const CLOSE_SHARE: f64 = 0.05;

pub(super) struct Verdicts<'a> {
    pub capture: &'a Capture,
    pub rules: Rules,
    adder: &'a Adder,
    /// One for each range.
    pub judgements: Vec<Judgement>,
}

/// Calls with one verdict.
#[derive(Default)]
pub(super) struct Lead {
    pub calls: Vec<usize>,
    pub time_ns: f64,
}

impl<'a> Verdicts<'a> {
    pub fn new(capture: &'a Capture, adder: &'a Adder) -> Self {
        let rules = Rules::new(capture);
        Self {
            capture,
            rules,
            adder,
            judgements: capture.ranges().map(|it| rules.judge(it)).collect(),
        }
    }

    /// `whole` is the sum of `calls`.
    pub fn of_calls(&self, calls: &[usize], whole: &Sum) -> (Diagnosis, Lead) {
        let mut kinds = self.kinds(calls);
        let all_ns: f64 = kinds.iter().map(|kind| kind.time_ns).sum();
        let limiter = |kind: &Lead| self.judgements[kind.calls[0]].verdict.limiter();
        let is_close = kinds.get(1).is_some_and(|second| {
            limiter(&kinds[0]).and(limiter(second)).is_some()
                && kinds[0].time_ns - second.time_ns <= CLOSE_SHARE * all_ns
        });
        if is_close {
            kinds[..2].sort_by_key(|kind| limiter(kind).map(|limiter| limiter as u8));
        }
        let close_second = kinds.get(1).filter(|_| is_close).and_then(limiter);
        let lead = kinds.swap_remove(0);
        if lead.time_ns < LEADING_SHARE * all_ns {
            let subject = self.subject(calls, whole);
            let quality = self.rules.judge_whole(subject).quality;
            let mixed = Judgement { verdict: Verdict::Mixed, close_second: None, quality };
            return (self.rules.explain(subject, mixed, &self.capture.columns), Lead::default());
        }
        let mut diagnosis = self.of_like_calls(&lead.calls, kinds.is_empty().then_some(whole));
        diagnosis.close_second = diagnosis.close_second.or(close_second);
        diagnosis.close_second.take_if(|second| Some(*second) == diagnosis.verdict.limiter());
        (
            if kinds.is_empty() {
                diagnosis
            } else {
                scoped(diagnosis, &lead, calls.len(), all_ns)
            },
            lead,
        )
    }

    /// For calls that have no limiter as a whole: the costliest kind that has one.
    pub fn of_some_calls(&self, calls: &[usize]) -> Option<(Diagnosis, Lead)> {
        let kinds = self.kinds(calls);
        let all_ns = kinds.iter().map(|kind| kind.time_ns).sum();
        let has_limiter = |kind: &Lead| self.judgements[kind.calls[0]].verdict.limiter().is_some();
        let lead = kinds.into_iter().find(has_limiter)?;
        let diagnosis = self.of_like_calls(&lead.calls, None);
        Some((scoped(diagnosis, &lead, calls.len(), all_ns), lead))
    }

    /// The diagnosis of calls that each have the same verdict.
    pub fn of_like_calls(&self, calls: &[usize], sum: Option<&Sum>) -> Diagnosis {
        let ranges = calls.iter().map(|&index| &self.capture.ranges[index]);
        let sum = sum.cloned().unwrap_or_else(|| self.adder.sum(ranges));
        let (mut subject, mut judgement) = (self.subject(calls, &sum), self.judgements[calls[0]]);
        let together = self.rules.judge_whole(subject);
        if is_alike(together.verdict, judgement.verdict) {
            judgement = together;
        } else if judgement.verdict.limiter().is_some() {
            // Their mean hides what each shows, so the longest speaks for them.
            let longest = calls
                .iter()
                .max_by(|&&one, &&other| self.time_ns(one).total_cmp(&self.time_ns(other)));
            let longest = longest.copied().unwrap_or(calls[0]);
            (subject, judgement) =
                (self.rules.subject(Range::new(self.capture, longest)), self.judgements[longest]);
        }
        let mut diagnosis = self.rules.explain(subject, judgement, &self.capture.columns);
        if let Outlook::Faster { low_ns, high_ns } = &mut diagnosis.outlook {
            let all = sum.duration_ns.number().unwrap_or(0.0) / subject.duration_ns;
            (*low_ns, *high_ns) = (*low_ns * all, *high_ns * all);
        }
        diagnosis
    }

    pub fn time_ns(&self, range: usize) -> f64 {
        self.capture.ranges[range].duration_ns.number().unwrap_or(0.0)
    }

    fn subject<'s>(&'s self, calls: &[usize], sum: &'s Sum) -> Subject<'s> {
        let first = self.rules.subject(Range::new(self.capture, calls[0]));
        let children_percent = first.children_percent.filter(|_| calls.len() == 1);
        Subject {
            values: &sum.values,
            time: sum.time,
            duration_ns: sum.duration_ns.number().unwrap_or(0.0),
            calls: calls.len(),
            is_run: calls.windows(2).all(|it| it[0] + 1 == it[1]),
            children_percent,
            ..first
        }
    }

    /// The most time first.
    fn kinds(&self, calls: &[usize]) -> Vec<Lead> {
        let mut kinds: Vec<Lead> = Vec::new();
        for &call in calls {
            let verdict = |call: usize| self.judgements[call].verdict;
            let known =
                kinds.iter().position(|kind| is_alike(verdict(kind.calls[0]), verdict(call)));
            let kind = known.unwrap_or(kinds.len());
            kinds.resize_with(kinds.len().max(kind + 1), Lead::default);
            kinds[kind].calls.push(call);
            kinds[kind].time_ns += self.time_ns(call);
        }
        kinds.sort_by(|one, other| other.time_ns.total_cmp(&one.time_ns));
        kinds
    }
}

/// Says for how many of all the calls it holds.
fn scoped(mut diagnosis: Diagnosis, lead: &Lead, calls: usize, all_ns: f64) -> Diagnosis {
    let [some, all] = [lead.calls.len(), calls].map(|count| grouped(count as f64));
    let share = 100.0 * lead.time_ns / all_ns.max(1.0);
    let scope =
        format!("That is in {some} of its {all} calls, which take {share:.0}% of its time.");
    diagnosis.reason = format!("{} {scope}", diagnosis.reason).trim_start().into();
    diagnosis
}

fn is_alike(one: Verdict, other: Verdict) -> bool {
    (discriminant(&one), one.limiter()) == (discriminant(&other), other.limiter())
}
