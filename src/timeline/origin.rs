//! Placing ticks on a frame's clock.

use std::ops::Range;

use super::clock::Clock;
use super::stamps::Stamp;
use crate::capture::Reason;

/// On a clock with such steps, a duration that is not known to 5% is estimated.
pub(super) const COARSE_STEP_NS: u64 = 1000;
/// So many timestamps are timed together, since a GPU's clock may move in steps of 1 us.
const CALIBRATION_STEPS: usize = 8;

/// The frame's first timestamp. Later ones are placed by their distance from it.
#[derive(Clone, Copy)]
pub(super) struct Origin {
    clock: Clock,
    ticks: u64,
    pub ns: u64,
    /// What the clock moves by; 0 if there are too few timestamps to tell.
    pub step_ns: u64,
    /// On a coarse clock, work can reach this far into what reads as a gap.
    pub blur_ns: u64,
    /// What one timestamp takes.
    pub timestamp_ns: u64,
}

impl Origin {
    /// `start` are timestamps that were written one after another.
    pub fn new(clock: Clock, start: &[u64]) -> Self {
        fn gcd(a: u64, b: u64) -> u64 {
            if b == 0 { a } else { gcd(b, a % b) }
        }
        let ticks = start.first().copied().unwrap_or(0);
        let times = start.iter().filter_map(|&later| clock.between(ticks, later));
        let step_ns = if start.len() > CALIBRATION_STEPS { times.fold(0, gcd) } else { 0 };
        // From the stretch that other work held up least.
        let steps = start.len().saturating_sub(1).min(CALIBRATION_STEPS);
        let stretches = start.windows(steps + 1).filter_map(|it| clock.between(it[0], it[steps]));
        let measured = stretches.min().unwrap_or(0) / steps.max(1) as u64;
        // A copy over PCIe makes them several times as slow, for as long as it lasts.
        let usual = clock.usual_timestamp_ns.filter(|usual| measured > usual * 5 / 4);
        Self {
            clock,
            ticks,
            ns: clock.to_ns(ticks).min(u64::MAX / 2),
            step_ns,
            blur_ns: if step_ns >= COARSE_STEP_NS { step_ns } else { 0 },
            timestamp_ns: usual.unwrap_or(measured),
        }
    }

    /// From a boundary's first timestamp to its last. Another queue `may_be_early`: it does not
    /// wait for the frames before this one.
    pub fn span(self, stamp: Stamp, may_be_early: bool) -> Result<Range<u64>, Reason> {
        let time = |ticks| {
            let later = self.clock.between(self.ticks, ticks).map(|ns| self.ns.saturating_add(ns));
            let earlier = || self.ns.checked_sub(self.clock.between(ticks, self.ticks)?);
            later.or_else(|| earlier().filter(|_| may_be_early)).ok_or(Reason::BadTimestamps)
        };
        let [first, last] = stamp.ticks?;
        let (first, last) = (time(first)?, time(last)?);
        let blur = self.blur_ns.min(last.checked_sub(first).ok_or(Reason::BadTimestamps)? / 2);
        Ok(first + blur..last - blur)
    }
}
