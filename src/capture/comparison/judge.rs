//! Whether a time has moved, and whether a move of the threshold's size would have shown.
//!
//! A row is slower if it grew by more than the threshold and its jitter, which is 2 us times the
//! root of its number of calls, and its interval either lies past the threshold or reaches less
//! than the threshold below its growth. It is told to be no slower if its interval ends within the
//! threshold, or it grew by less than that and the interval is as narrow. A pass needs this for
//! the frame's work, and for each name that has 2% of the time and whose threshold is no less than
//! its jitter.

use super::explanation::Explainer;
use super::gate::Gated;
use super::interval::{Doubt, Interval, Time};
use super::pairing::Partners;
use super::{Change, Exemption, FrameChange, GroupChange, RangeChange};
use crate::capture::{Capture, Group, Quality, Range, Value};

/// Timestamps around a short range move by this much from run to run.
const JITTER_NS: f64 = 2000.0;
/// A name with this share of the time must be told, unless its threshold lies within the jitter.
/// The frame's check has the others together.
const MATTERS: f64 = 0.02;

/// That of so many calls together.
fn jitter_ns(calls: f64) -> f64 {
    JITTER_NS * calls.max(1.0).sqrt()
}

pub(super) struct Judge<'a> {
    threshold: f64,
    captures: [&'a Capture; 2],
    partners: &'a Partners,
    gated: [Gated; 2],
    /// By what share the clocks may have shortened a new time, and lengthened it.
    clock_bias: [f64; 2],
    explainer: Explainer<'a>,
    /// The names that matter and cannot be told, each with why; `None` if a time is missing.
    pub untold: Vec<(String, Option<Doubt>)>,
}

struct Ruling {
    change: Change,
    /// A regression of the threshold's size would have shown.
    is_told: bool,
    interval: Option<Interval>,
}

impl<'a> Judge<'a> {
    pub fn new(
        captures: [&'a Capture; 2],
        partners: &'a Partners,
        gated: [Gated; 2],
        threshold_percent: f64,
        clock_bias: [f64; 2],
    ) -> Self {
        let (threshold, explainer) =
            (threshold_percent / 100.0, Explainer::new(captures, threshold_percent));
        Self { threshold, captures, partners, gated, clock_bias, explainer, untold: Vec::new() }
    }

    pub fn range(&self, ranges: [Range<'_>; 2]) -> RangeChange {
        let calls = ranges.map(|it| vec![it.index()]);
        let mut change =
            self.row(ranges[1].bounded_path(), ranges.map(|it| it.duration_ns()), &calls).0;
        if change.has_moved() {
            self.explainer.add_range(&mut change, ranges);
        }
        self.explainer.add_limiters(&mut change, ranges);
        change
    }

    /// The old group is of the old capture under the new one's names.
    pub fn group(&mut self, groups: [&Group<'_>; 2]) -> GroupChange {
        let calls = groups.map(|it| it.outermost().to_vec());
        let (mut total, ruling) =
            self.row(groups[1].title().into(), groups.map(Group::total_ns), &calls);
        let [old_calls, new_calls] = groups.map(Group::calls);
        // Otherwise its further calls only had another name.
        let is_more_work =
            old_calls == new_calls || self.work_growth_ns() > total.growth_ns() / 2.0;
        total.regressed &= is_more_work;
        self.explainer.add_group(&mut total, groups, self.longest_pair(&calls[1]));
        let matters = |side: usize| {
            let self_ns = groups[side].self_ns().number().unwrap_or(0.0);
            let jitter_ns = jitter_ns(groups[side].calls() as f64);
            self_ns >= MATTERS * self.gated[side].whole.ns && self.threshold * self_ns >= jitter_ns
        };
        if !ruling.is_told && total.exemption.is_none() && (matters(0) || matters(1)) {
            total.is_untold = true;
            self.untold.push((total.path.clone(), ruling.interval.map(|it| it.doubt)));
        }
        GroupChange { old_calls, new_calls, regressed: total.regressed, total }
    }

    /// The longest of these new ranges that has a partner, after that.
    fn longest_pair(&self, calls: &[usize]) -> Option<[Range<'a>; 2]> {
        let time = |at: usize| self.captures[1].ranges[at].duration_ns.number().unwrap_or(0.0);
        let pairs = calls.iter().filter_map(|&at| Some([self.partners[1][at]?, at]));
        let pair = pairs.max_by(|one, other| time(one[1]).total_cmp(&time(other[1])))?;
        Some([0, 1].map(|side| Range::new(self.captures[side], pair[side])))
    }

    /// With the ruling on the part of it that may fail.
    fn row(
        &self,
        path: String,
        times_ns: [Value; 2],
        calls: &[Vec<usize>; 2],
    ) -> (RangeChange, Ruling) {
        let sum = |side: usize, of: &dyn Fn(usize) -> Time| {
            calls[side].iter().fold(Time::default(), |mut sum, &at| (sum.add(&of(at), 1.0), sum).1)
        };
        let whole = [0, 1].map(|side| sum(side, &|at| Time::of(&self.captures[side].ranges[at])));
        let gated = [0, 1].map(|side| sum(side, &|at| self.gated[side].times[at].clone()));
        let (shown, ruling) = (self.rule(whole.each_ref()), self.rule(gated.each_ref()));
        let mut exemptions = calls[1].iter().map(|&at| self.gated[1].exemptions[at]);
        let exemption = exemptions.try_fold(Exemption::Ignored, |_, it| it);
        let [old_ns, new_ns] = times_ns;
        let regressed = exemption.is_none() && ruling.change == Change::Slower;
        let percents =
            |it: Interval| [it.low_ns, it.high_ns].map(|ns| (100.0 * ns / whole[0].ns).max(-100.0));
        let change = RangeChange {
            change: if regressed { Change::Slower } else { shown.change },
            percent: percent(old_ns, new_ns),
            interval_percent: shown
                .interval
                .map(percents)
                .filter(|it| it.iter().all(|it| it.is_finite())),
            regressed,
            exemption,
            is_past_jitter: whole[1].ns - whole[0].ns
                > jitter_ns(whole[0].calls.min(whole[1].calls)),
            ..RangeChange::new(
                path,
                old_ns,
                new_ns,
                self.explainer.former(self.longest_pair(&calls[1])),
            )
        };
        (change, ruling)
    }

    fn rule(&self, [old, new]: [&Time; 2]) -> Ruling {
        if old.missing != new.missing || old.missing > 0 && old.ns + new.ns == 0.0 {
            return Ruling { change: Change::NotComparable, is_told: false, interval: None };
        }
        let mut interval = Interval::new([old, new], self.captures.map(|it| it.repeats));
        interval.high_ns += self.clock_bias[0] * new.ns;
        interval.low_ns -= self.clock_bias[1] * new.ns;
        let Interval { low_ns, high_ns, .. } = interval;
        let (growth_ns, allowed_ns) = (new.ns - old.ns, self.threshold * old.ns);
        // Noise that is smaller than the threshold can neither hide a regression nor fake one.
        let is_sure = |bound_ns: f64| (bound_ns - growth_ns).abs() <= allowed_ns;
        let change = match growth_ns.abs() {
            size_ns if size_ns <= allowed_ns => Change::Unchanged,
            size_ns if size_ns <= jitter_ns(old.calls.min(new.calls)) => Change::WithinNoise,
            _ if growth_ns > 0.0 && (is_sure(low_ns) || low_ns > allowed_ns) => Change::Slower,
            _ if growth_ns < 0.0 && (is_sure(high_ns) || high_ns < -allowed_ns) => Change::Faster,
            _ => Change::WithinNoise,
        };
        let is_told = match change {
            Change::Slower => true,
            _ => high_ns <= allowed_ns || growth_ns <= allowed_ns && is_sure(high_ns),
        };
        Ruling { change, is_told: is_told || new.ns == 0.0, interval: Some(interval) }
    }

    fn work_growth_ns(&self) -> f64 {
        self.gated[1].whole.ns - self.gated[0].whole.ns
    }

    pub fn frame(&mut self) -> FrameChange {
        let [old_ns, new_ns] = self.captures.map(|capture| capture.frame.elapsed_ns);
        let mut work = [0, 1].map(|side| self.gated[side].whole.clone());
        work.iter_mut().for_each(|it| it.missing = 0);
        // A frame's own spread is not recorded, so that of its ranges stands in.
        let with_time = |times_ns: [f64; 2]| {
            let mut times = work.clone();
            times.iter_mut().zip(times_ns).for_each(|(time, ns)| time.ns = ns.max(0.0));
            self.rule(times.each_ref())
        };
        let gated_ns =
            [0, 1].map(|side| [old_ns, new_ns][side] as f64 - self.gated[side].exempt_ns);
        let elapsed = with_time(gated_ns);
        // Where the program's calls were seen, all of its work is in ranges.
        let is_seen = self
            .captures
            .iter()
            .all(|it| it.ranges.iter().any(|it| it.command.is_some()) || it.has_pipelines());
        let added_work_ns =
            self.work_growth_ns() + if is_seen { 0.0 } else { self.added_outside_ns() };
        let base_ns = if is_seen { work[0].ns } else { gated_ns[0] };
        let ruling = with_time([base_ns, base_ns + added_work_ns]);
        let regressed =
            ruling.change == Change::Slower && (is_seen || elapsed.change == Change::Slower);
        if !ruling.is_told && self.untold.is_empty() {
            self.untold.push(("the frame".into(), ruling.interval.map(|it| it.doubt)));
        }
        let [old, new] = [old_ns, new_ns].map(|time| Value::new(time as f64, Quality::Exact));
        let [old_work_ns, new_work_ns] = work.map(|it| it.ns);
        FrameChange {
            change: elapsed.change,
            old_ns,
            new_ns,
            percent: percent(old, new),
            old_work_ns,
            new_work_ns,
            added_work_ns,
            regressed,
        }
    }

    /// The growth of the SMs' activity outside the ranges.
    fn added_outside_ns(&self) -> f64 {
        let outside = self.captures.map(|it| {
            (
                it.outside_ns().number().unwrap_or(0.0),
                it.sampling.and_then(|it| it.sm_active_outside_percent),
            )
        });
        // Where the old capture did not watch its time outside, all of that may have been work.
        match outside {
            [(old_ns, old_active), (new_ns, Some(new_active))] => {
                (new_ns * new_active - old_ns * old_active.unwrap_or(100.0)) / 100.0
            }
            _ => 0.0,
        }
    }
}

fn percent(old: Value, new: Value) -> Option<f64> {
    let (old, new) = old.number().zip(new.number())?;
    Some(if old == new { 0.0 } else { 100.0 * (new - old) / old }).filter(|it| it.is_finite())
}
