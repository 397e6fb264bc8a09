//! From a profile to a verdict. The first rule that fits decides.

use super::inputs::{Input, Load, Rules, WORKGROUPS_A_NS, busiest};
use super::profile::{Kind, Profile, Subject};
use super::{Limiter, Verdict};
use crate::capture::{BOUNDARY_ERROR_NS, EXACT_TIME_ERROR, Quality, Range, Reason};

/// Below this, starting and draining the work takes most of the time.
const SHORTEST_NS: f64 = 10_000.0;
/// Below this, so it may if the GPU is also nearly idle.
const SHORT_NS: f64 = 50_000.0;
/// A range that shares samples must span this many.
const FEWEST_INTERVALS: f64 = 2.0;
const NEARLY_IDLE_PERCENT: f64 = 10.0;
const IDLE_PERCENT: f64 = 0.1;
/// Below this, no shader ran.
pub(super) const NO_SHADER_PERCENT: f64 = 0.01;
pub(super) const SATURATED_PERCENT: f64 = 60.0;
const BUSY_PERCENT: f64 = 40.0;
/// A unit that needs no warps is the limit from here, if there are few.
const STIRRING_PERCENT: f64 = 20.0;
const HALF_PERCENT: f64 = 50.0;
pub(super) const LOW_OCCUPANCY_PERCENT: f64 = 35.0;
/// The mean SM's activity as a share of the busiest one's.
const UNEVEN: f64 = 0.6;
/// Up to this many workgroups for each SM cannot keep it busy.
pub(super) const FEW_WORKGROUPS_AN_SM: f64 = 2.0;
/// A cache is busy whenever the level behind it is, so that level wins within this many points.
const FARTHER_LEVEL_POINTS: f64 = 10.0;
/// Live mode has fewer counters for each unit, and rougher ones, so the busiest must lead by this.
const LIVE_LEAD_POINTS: f64 = 20.0;

/// How far the thresholds move, to find a close call.
const CLOSE_SHARE: f64 = 0.05;
const CLOSE_TIME_SHARE: f64 = 0.15;
const CLOSE_POINTS: f64 = 4.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Judgement {
    pub verdict: Verdict,
    pub close_second: Option<Limiter>,
    /// The least among the numbers that the verdict rests on.
    pub quality: Quality,
}

impl Rules {
    pub fn judge(&self, range: Range<'_>) -> Judgement {
        let judgement = self.judge_whole(self.subject(range));
        let may_be_mixed =
            judgement.verdict.limiter().is_some() || judgement.verdict == Verdict::CannotTell;
        match may_be_mixed && self.is_mixed(range, judgement) {
            true => Judgement { verdict: Verdict::Mixed, close_second: None, ..judgement },
            false => judgement,
        }
    }

    /// An average over unlike parts can point to a limit that few of them have.
    fn is_mixed(&self, range: Range<'_>, whole: Judgement) -> bool {
        let time = |range: Range<'_>| range.duration_ns().number().unwrap_or(0.0);
        let is_unlike = |child: &Range<'_>| {
            let part = self.judge_whole(self.subject(*child));
            let limiters = [part.verdict.limiter(), part.close_second];
            limiters[0].is_some()
                && limiters.into_iter().flatten().all(|it| Some(it) != whole.verdict.limiter())
        };
        let children = range.children().filter(|child| child.queue() == range.queue());
        let unlike_ns: f64 = children.filter(is_unlike).map(time).sum();
        unlike_ns > 0.0 && unlike_ns >= time(range) / 2.0
    }

    pub(in crate::capture) fn judge_whole(&self, subject: Subject<'_>) -> Judgement {
        let plain = |verdict, quality| Judgement { verdict, close_second: None, quality };
        if !self.apply() {
            return plain(Verdict::NoCounters, Quality::Missing(Reason::NotCollected));
        }
        // The profiler's share of an idle unit, or of a time, does not change which unit is busiest.
        // Nor does a copy too short to disturb the time.
        let matters = |quality: &Quality| *quality != Quality::Estimated(Reason::ProfilerShare);
        let required = self.required_columns().flatten().map(|it| subject.values[it].quality());
        let required = required.filter(|it| *it != Quality::Estimated(Reason::CopyEngine));
        let qualities = [subject.time.quality()].into_iter().chain(required);
        let quality = qualities.filter(matters).fold(Quality::Exact, Quality::worst);
        let profile =
            Profile::new(self, subject).filter(|_| !matches!(quality, Quality::Missing(_)));
        let Some(profile) = profile else {
            return match subject.time.number() {
                Some(..SHORTEST_NS) => plain(Verdict::TooLittleWork, subject.time.quality()),
                _ => plain(Verdict::NoValues, quality),
            };
        };

        let decide = |lean| Trial { profile: &profile, lean }.verdict();
        let (mut verdict, mut close_second) = (decide(0.0), None);
        if let Some(limiter) = verdict.limiter() {
            let mut others = [-1.0, 1.0].into_iter().map(decide);
            let other = others.find(|it| it.limiter().is_some_and(|other| other != limiter));
            close_second = profile.twin_of(limiter).or(other.and_then(Verdict::limiter));
            // In a fixed order, so that a tie reads the same whichever side a capture falls on.
            if let Some(other) = other.filter(|it| {
                it.limiter()
                    .is_some_and(|it| Some(it) == close_second && (it as u8) < limiter as u8)
            }) {
                (verdict, close_second) = (other, Some(limiter));
            }
        }
        let named = profile.loads().find(|load| verdict.limiter() == Some(load.limiter));
        let quality = named.map_or(quality, |load| quality.worst(load.quality));
        // A short range's rates are all off by one factor, which matters only near a threshold.
        let error_ns = subject.pieces as f64 * BOUNDARY_ERROR_NS + self.passes_apart_ns;
        let error = error_ns / profile.call_ns;
        let holds = |lean: f64| {
            let other = decide(lean * error / CLOSE_SHARE).limiter();
            other.is_some() && [verdict.limiter(), close_second].contains(&other)
        };
        let is_sure = || match verdict.limiter() {
            // The time alone shows that, however rough the rates are.
            Some(Limiter::Launches) => true,
            _ => error > EXACT_TIME_ERROR && holds(-1.0) && holds(1.0),
        };
        let quality = match quality {
            Quality::Estimated(Reason::ShortRange) if is_sure() => subject.time.quality(),
            quality => quality,
        };
        Judgement { verdict, close_second, quality }
    }
}

impl Profile<'_> {
    pub fn has_few_workgroups(&self) -> Option<bool> {
        Some(self.workgroups_a_dispatch()? <= FEW_WORKGROUPS_AN_SM * self.rules.sm_count?)
    }

    /// The share of the time that starting its workgroups takes at least.
    pub fn launch_percent(&self) -> Option<f64> {
        Some(100.0 * self.count(Input::Workgroups)? / self.subject.time.number()? / WORKGROUPS_A_NS)
    }

    /// The share of the warps' time that they wait at workgroup barriers.
    pub fn barrier_share(&self) -> Option<f64> {
        self.ratio(Input::StallBarrier, Input::Occupancy)
    }

    /// The limiter that looks the same without the counts of lanes or of launches.
    pub fn twin_of(&self, limiter: Limiter) -> Option<Limiter> {
        match limiter {
            Limiter::Arithmetic | Limiter::L1Texture | Limiter::L2 => {
                let lacks_lanes = self.is_live() && self.get(Input::Lanes).is_none();
                lacks_lanes.then_some(Limiter::IdleLanes)
            }
            _ if self.kind != Kind::Dispatch || self.has_few_workgroups().is_some() => None,
            Limiter::FewWorkgroups => Some(Limiter::LongTail),
            Limiter::LongTail => Some(Limiter::FewWorkgroups),
            _ => None,
        }
    }
}

/// The rules, with their thresholds leaning one way or the other.
struct Trial<'a> {
    profile: &'a Profile<'a>,
    /// From -1 to 1.
    lean: f64,
}

impl Trial<'_> {
    fn verdict(&self) -> Verdict {
        let it = self.profile;
        if it.is_shared && it.rules.interval_ns.is_some_and(|ns| it.call_ns < FEWEST_INTERVALS * ns)
        {
            return Verdict::TooFewSamples;
        }
        let Some(top) = self.limiting() else { return Verdict::NoValues };
        let rules = [
            Self::too_short,
            Self::idle,
            Self::launch_rate,
            Self::saturated,
            Self::unjudged,
            Self::starved,
        ];
        rules.iter().find_map(|rule| rule(self, top)).unwrap_or_else(|| self.underused(top))
    }

    fn leaning(&self, threshold: f64) -> f64 {
        threshold * (1.0 + self.lean * CLOSE_SHARE)
    }

    /// A threshold for a share of the time, lowered for the time that the GPU had nothing to do.
    fn level(&self, percent: f64) -> f64 {
        let busy = self.profile.gpu_active().filter(|&busy| busy >= self.leaning(HALF_PERCENT));
        self.leaning(percent) * busy.map_or(1.0, |busy| busy.min(100.0) / 100.0)
    }

    fn is_under(&self, nanoseconds: f64, limit_ns: f64) -> bool {
        nanoseconds < limit_ns * (1.0 + self.lean * CLOSE_TIME_SHARE)
    }

    fn limiting(&self) -> Option<Load> {
        let loads = self.profile.suspects();
        let top = busiest(loads.clone())?;
        let mut near = loads.clone().filter(|it| it.percent >= top.percent - CLOSE_POINTS);
        let top = match self.lean {
            ..0.0 => near.next()?,
            0.0 => top,
            _ => near.next_back()?,
        };
        let margin = FARTHER_LEVEL_POINTS - self.lean * CLOSE_POINTS / 2.0;
        let enough = (top.percent - margin).max(self.level(BUSY_PERCENT));
        let mut behind = top
            .limiter
            .behind()
            .iter()
            .flat_map(|&unit| loads.clone().find(|it| it.limiter == unit));
        Some(behind.find(|load| load.percent >= enough).unwrap_or(top))
    }

    fn launches(&self) -> Verdict {
        limited(Limiter::Launches, self.profile.sm_active)
    }

    fn has_short_launches(&self) -> bool {
        let launches = self.profile.launches().zip(self.profile.subject.time.number());
        launches.is_some_and(|(count, time_ns)| self.is_under(time_ns / count, SHORTEST_NS))
    }

    /// The units' loads say little here: the profiler's own traffic can be most of them.
    fn too_short(&self, _: Load) -> Option<Verdict> {
        let it = self.profile;
        if it.subject.in_render_pass {
            // Alone, a draw takes as long again to fill and drain the pipeline. Among others it does not.
            return self.is_under(it.call_ns, 2.0 * SHORTEST_NS).then_some(Verdict::TooLittleWork);
        }
        let did_work = it.sm_active > 0.0 || it.kind != Kind::Unknown;
        self.is_under(it.call_ns, SHORTEST_NS)
            .then(|| if did_work { self.launches() } else { Verdict::TooLittleWork })
    }

    fn idle(&self, top: Load) -> Option<Verdict> {
        let it = self.profile;
        // A copy engine does not count as the GPU's activity.
        if it.kind == Kind::Copy && it.subject.on_other_queue
            || top.percent >= self.leaning(HALF_PERCENT)
        {
            return None;
        }
        let is_still = top.percent.max(it.sm_active) < IDLE_PERCENT;
        let active = it.gpu_active().or(is_still.then_some(0.0))?;
        (active < self.leaning(HALF_PERCENT)).then(|| match self.is_under(it.call_ns, SHORT_NS) {
            true if is_still => Verdict::TooLittleWork,
            true => self.launches(),
            // The GPU counts as idle for half of each barrier.
            false if active >= self.leaning(HALF_PERCENT / 2.0) && self.has_short_launches() => {
                self.launches()
            }
            false => limited(Limiter::Idle, active),
        })
    }

    fn launch_rate(&self, top: Load) -> Option<Verdict> {
        let percent = self.profile.launch_percent()?;
        (percent >= self.level(SATURATED_PERCENT) && percent > top.percent)
            .then(|| limited(Limiter::LaunchRate, percent.min(100.0)))
    }

    fn saturated(&self, top: Load) -> Option<Verdict> {
        let is_rival = |it: Load| {
            let is_on_the_way = it.limiter.behind().contains(&top.limiter);
            it.limiter != top.limiter
                && !is_on_the_way
                && it.percent > top.percent - LIVE_LEAD_POINTS
        };
        (top.percent >= self.level(SATURATED_PERCENT)).then(|| {
            match self.profile.is_live() && self.profile.suspects().any(is_rival) {
                true => Verdict::CannotTell,
                false => self.idle_lanes(top.limiter).unwrap_or(limited(top.limiter, top.percent)),
            }
        })
    }

    /// Idle lanes waste the SMs' instructions. They also split accesses up, which is less sure.
    fn idle_lanes(&self, busiest: Limiter) -> Option<Verdict> {
        let below = match busiest {
            Limiter::Arithmetic => HALF_PERCENT,
            Limiter::L1Texture | Limiter::L2 => HALF_PERCENT / 2.0,
            _ => return None,
        };
        let lanes = self.profile.get(Input::Lanes).filter(|&lanes| lanes < self.leaning(below))?;
        Some(limited(Limiter::IdleLanes, lanes))
    }

    /// Work that the SMs' numbers cannot explain.
    fn unjudged(&self, top: Load) -> Option<Verdict> {
        let it = self.profile;
        if top.limiter == Limiter::L2 && it.hot_slice().is_some() {
            return Some(limited(top.limiter, top.percent));
        }
        let needs_no_warps = top.limiter.is_fixed_function() || top.limiter == Limiter::Pcie;
        let has_few_warps = it.occupancy < self.level(LOW_OCCUPANCY_PERCENT);
        let enough = match needs_no_warps && has_few_warps || it.kind == Kind::Copy {
            true => Some(STIRRING_PERCENT),
            false => needs_no_warps.then_some(BUSY_PERCENT),
        };
        match it.kind {
            _ if enough.is_some_and(|enough| top.percent >= self.level(enough)) => {
                Some(limited(top.limiter, top.percent))
            }
            Kind::Copy if self.is_under(it.call_ns, SHORT_NS) => Some(self.launches()),
            Kind::Copy => Some(Verdict::CannotTell),
            Kind::Both if it.sm_scale.is_none() => Some(Verdict::Mixed),
            _ => it.sm_scale.is_none().then_some(Verdict::CannotTell),
        }
    }

    /// Most SMs had nothing to run.
    fn starved(&self, top: Load) -> Option<Verdict> {
        let it = self.profile;
        let half = self.level(HALF_PERCENT);
        let is_quiet = top.percent < self.level(BUSY_PERCENT) && it.sm_active < half;
        if is_quiet && self.has_short_launches() {
            return Some(self.launches());
        } else if is_quiet && it.kind == Kind::Draw && !it.rules.sees_fixed_function()
            || is_quiet && it.sm_active < NO_SHADER_PERCENT && !self.is_under(it.call_ns, SHORT_NS)
        {
            return Some(Verdict::CannotTell);
        }
        let Some(running) = it.running() else {
            let is_nearly_idle = top.percent.max(it.sm_active) < self.level(NEARLY_IDLE_PERCENT);
            return (is_nearly_idle && self.is_under(it.call_ns, SHORT_NS))
                .then(|| self.launches());
        };
        if running < half || it.sm_active >= self.leaning(UNEVEN) * running {
            return is_quiet.then(|| self.launches());
        }
        let has_few = || it.has_few_workgroups().unwrap_or_else(|| self.has_few_warps());
        let limiter = if it.kind == Kind::Dispatch && has_few() {
            Limiter::FewWorkgroups
        } else {
            Limiter::LongTail
        };
        Some(limited(limiter, it.sm_active))
    }

    fn has_few_warps(&self) -> bool {
        let achieved = self.profile.while_active(Input::Occupancy).unwrap_or(0.0);
        achieved < self.leaning(LOW_OCCUPANCY_PERCENT)
    }

    /// The SMs had work, and no unit was near its peak.
    fn underused(&self, top: Load) -> Verdict {
        let it = self.profile;
        // Any of the verdicts below may be right, and so may a hot slice or the rate of launches.
        if it.is_live() {
            return Verdict::CannotTell;
        }
        let latency = limited(Limiter::Latency, busiest(it.suspects()).unwrap_or(top).percent);
        if it.barrier_share().is_some_and(|share| 100.0 * share >= self.leaning(HALF_PERCENT)) {
            return latency;
        }
        let lacks_warps = self.has_few_warps() || it.sm_active < self.level(HALF_PERCENT);
        let is_busy = top.percent >= self.level(BUSY_PERCENT);
        self.idle_lanes(if is_busy { top.limiter } else { Limiter::Arithmetic }).unwrap_or(
            match (lacks_warps, is_busy) {
                (true, _) => limited(Limiter::Occupancy, it.occupancy),
                (false, true) => limited(top.limiter, top.percent),
                (false, false) => latency,
            },
        )
    }
}

fn limited(limiter: Limiter, percent: f64) -> Verdict {
    Verdict::Limited { limiter, percent }
}
