//! How far the difference of two times can be trusted: Welch's t interval, at 99%.
//!
//! Times are medians, and their standard errors come from their interquartile ranges, so that one
//! disturbed repeat moves neither.
//!
//! A name's repeats are the sums of its calls in each. A capture with no repeats takes the other's
//! spread. Unlike clocks, and other work in a time with few repeats, widen the interval by all
//! that they can have added.

use crate::capture::median::{quantile, sorted, spread};
use crate::capture::{Quality, RangeData, Reason};

/// Student's t for 1 to 10 degrees of freedom, and for infinitely many.
const T: [f64; 10] = [63.66, 9.92, 5.84, 4.60, 4.03, 3.71, 3.50, 3.36, 3.25, 3.17];
const Z: f64 = 2.576;
/// A median varies by so much more than a mean.
const MEDIAN_FACTOR: f64 = 1.253;
/// The standard deviation of a time with no repeats, and what two runs differ by although each
/// one's repeats agree.
const UNREPEATED: Noise = Noise { share: 0.0075, call_ns: 550.0 };
const BETWEEN_RUNS: Noise = Noise { share: 0.0025, call_ns: 100.0 };
/// From so many repeats on, a spread shows what other work did to a time.
const FEWEST_REPEATS: f64 = 3.0;
/// From so many, it also stands for a capture that has none.
const TELLING_REPEATS: f64 = 5.0;
/// A spread counts up to so many times the way from the shortest repeat to the median.
const LOPSIDED: f64 = 6.0;

struct Noise {
    share: f64,
    call_ns: f64,
}

impl Noise {
    fn variance(&self, time: &Time) -> f64 {
        (self.share * time.ns).powi(2) + self.call_ns.powi(2) * time.calls
    }
}

/// That of some ranges together.
#[derive(Clone, Debug, Default)]
pub(super) struct Time {
    pub ns: f64,
    /// How many of them have none.
    pub missing: usize,
    pub calls: f64,
    /// The part that other work, or a low clock, may have added.
    doubtful_ns: f64,
    /// Their spreads added up, for a file that does not keep each repeat's time.
    spread_ns: Option<f64>,
    repeats_ns: Vec<f64>,
}

impl Time {
    pub fn of(range: &RangeData) -> Self {
        let Some(ns) = range.duration_ns.number() else {
            return Self { missing: 1, ..Self::default() };
        };
        let is_doubtful = match range.duration_ns.quality() {
            // It uses no SM, and is mostly the program's own upload or readback.
            Quality::Estimated(Reason::CopyEngine) => false,
            Quality::Estimated(Reason::LowClock | Reason::QueueOverlap) => true,
            _ => range.duration_ns.is_disturbed(),
        };
        Self {
            ns,
            missing: 0,
            calls: 1.0,
            doubtful_ns: if is_doubtful { ns } else { 0.0 },
            spread_ns: range.duration_ns.spread(),
            repeats_ns: range.repeats_ns.iter().map(|&ns| ns as f64).collect(),
        }
    }

    /// Adds another, or with a `sign` of -1 takes a part out.
    pub fn add(&mut self, other: &Time, sign: f64) {
        self.missing += other.missing;
        if other.calls == 0.0 {
            return;
        } else if self.calls == 0.0 {
            self.repeats_ns = vec![0.0; other.repeats_ns.len()];
        } else if self.repeats_ns.len() != other.repeats_ns.len() {
            self.repeats_ns.clear();
        }
        self.repeats_ns.iter_mut().zip(&other.repeats_ns).for_each(|(own, ns)| *own += sign * ns);
        self.ns = (self.ns + sign * other.ns).max(0.0);
        self.doubtful_ns = (self.doubtful_ns + sign * other.doubtful_ns).clamp(0.0, self.ns);
        self.calls += other.calls;
        self.spread_ns = self.spread_ns.into_iter().chain(other.spread_ns).reduce(|a, b| a + b);
    }

    /// Other work only ever adds to a time. So where most repeats agree on the least, a few that lie
    /// far above say nothing of their median.
    fn spread_of_repeats(&self) -> Option<f64> {
        let repeats = sorted(self.repeats_ns.iter().copied());
        let below_ns = quantile(&repeats, 0.5)? - repeats[0];
        let most_ns = Some(LOPSIDED * below_ns).filter(|_| repeats.len() as f64 >= TELLING_REPEATS);
        Some(spread(repeats.into_iter())?.min(most_ns.unwrap_or(f64::MAX)))
    }

    /// How many repeats it has, and the variance of one.
    fn scatter(&self, repeats: u32) -> Option<(f64, f64)> {
        let (count, spread_ns) = match self.spread_of_repeats() {
            Some(spread_ns) => (self.repeats_ns.len() as f64, spread_ns),
            None => (repeats.max(2).into(), self.spread_ns?),
        };
        // That of a normal distribution is 1.349 deviations, and that of a few samples less.
        let deviations = 1.349 * (count - 1.0) / (count + 0.4);
        Some((count, (spread_ns / deviations).powi(2)))
    }
}

/// Why an interval is as wide as it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Doubt {
    /// Other work ran beside the time of the old capture, or of the new one.
    Disturbed {
        is_new: bool,
    },
    /// The old time has too few repeats, or the new one has.
    Unrepeated {
        is_new: bool,
    },
    Varies {
        is_new: bool,
    },
    Short,
}

/// Of how much longer the new time is.
#[derive(Clone, Copy, Debug)]
pub(super) struct Interval {
    pub low_ns: f64,
    pub high_ns: f64,
    pub doubt: Doubt,
}

impl Interval {
    /// The old time comes first, and so do its capture's repeats.
    pub fn new(times: [&Time; 2], repeats: [u32; 2]) -> Self {
        let scatters = [0, 1].map(|side| times[side].scatter(repeats[side]));
        // Each with its degrees of freedom.
        let mut variances = [(0.0, f64::INFINITY); 2];
        let (mut assumed, mut causes) = (0.0, Vec::new());
        for (side, other) in [(0, 1), (1, 0)] {
            let (time, is_new) = (times[side], side == 1);
            let scale = (time.ns / times[other].ns.max(1.0)).min(1.0).powi(2);
            let borrowed = scatters[other].filter(|&(count, variance)| {
                count >= TELLING_REPEATS || variance * scale > UNREPEATED.variance(time)
            });
            let (variance, doubt) = match (scatters[side], borrowed) {
                (Some((count, variance)), _) => {
                    let variance = MEDIAN_FACTOR.powi(2) * variance / count;
                    variances[side] = (variances[side].0 + variance, count - 1.0);
                    (variance, Doubt::Varies { is_new })
                }
                (None, Some((_, variance))) => {
                    variances[other].0 += variance * scale;
                    (variance * scale, Doubt::Unrepeated { is_new })
                }
                (None, None) => {
                    assumed += UNREPEATED.variance(time);
                    causes.push((UNREPEATED.variance(time), Doubt::Unrepeated { is_new }));
                    continue;
                }
            };
            assumed += BETWEEN_RUNS.variance(time);
            causes.extend([(variance, doubt), (BETWEEN_RUNS.variance(time), Doubt::Short)]);
        }
        let variance = assumed + variances[0].0 + variances[1].0;
        let freedom = variance.powi(2) / variances.iter().map(|(it, of)| it * it / of).sum::<f64>();
        let t = T.get((freedom as usize).wrapping_sub(1)).copied();
        let half_ns = t.unwrap_or(Z + 5.9 / freedom.max(10.0)) * variance.sqrt();

        // Other work can only add to a time. If it does in repeat after repeat, it is the program's.
        let is_repeated = |side: usize| scatters[side].is_some_and(|it| it.0 >= FEWEST_REPEATS);
        let [old_ns, new_ns] = [(0, 1), (1, 0)].map(|(side, other)| {
            let is_known =
                is_repeated(side) || is_repeated(other) && times[other].doubtful_ns > 0.0;
            if is_known { 0.0 } else { times[side].doubtful_ns }
        });
        let most = causes.into_iter().max_by(|one, other| one.0.total_cmp(&other.0));
        let doubt = match most {
            Some((_, doubt)) if old_ns.max(new_ns) < half_ns => doubt,
            _ => Doubt::Disturbed { is_new: new_ns > old_ns },
        };
        let growth_ns = times[1].ns - times[0].ns;
        Self { low_ns: growth_ns - half_ns - new_ns, high_ns: growth_ns + half_ns + old_ns, doubt }
    }
}

#[test]
fn nearly_all_intervals_of_equal_times_hold_zero() {
    use rand::{Rng, SeedableRng};
    let mut random = rand::rngs::StdRng::seed_from_u64(7);
    let mut time = |repeats: u32| {
        let mut normal = || (0..12).map(|_| random.random::<f64>()).sum::<f64>() - 6.0;
        let mut all = Vec::from_iter((0..repeats).map(|_| 1e6 + 3e4 * normal()));
        all.sort_by(f64::total_cmp);
        Time { ns: all[all.len() / 2], calls: 1.0, repeats_ns: all, ..Time::default() }
    };
    for repeats in [[5, 5], [1, 9], [3, 15], [15, 15]] {
        let holds = |_: &u32| {
            let Interval { low_ns, high_ns, .. } =
                Interval::new(repeats.map(&mut time).each_ref(), repeats);
            (low_ns..high_ns).contains(&0.0)
        };
        let count = (0..2000).filter(holds).count();
        assert!((1940..1998).contains(&count), "{count} for {repeats:?}");
    }
}

#[test]
fn a_few_long_repeats_widen_nothing_and_many_do() {
    let width = |long: usize| {
        let mut all =
            Vec::from_iter((0..16).map(|at| 1e6 + 300.0 * at as f64 + 2e5 * f64::from(at < long)));
        all.sort_by(f64::total_cmp);
        let new = Time { ns: all[8], calls: 8.0, repeats_ns: all, ..Time::default() };
        let old = Time { ns: 1e6, calls: 8.0, ..Time::default() };
        let Interval { low_ns, high_ns, .. } = Interval::new([&old, &new], [1, 16]);
        (high_ns - low_ns) / 2.0
    };
    assert!(width(5) < 5e4 && width(9) > 2e5, "{} {}", width(5), width(9));
}
