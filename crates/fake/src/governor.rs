//! The driver's choice of the SM clock, as an H100 shows it.

use std::ops::Range;

pub(crate) const FULL_MHZ: u64 = 1980;
pub(crate) const MEMORY_MHZ: u64 = 2619;
const IDLE_MHZ: u64 = 345;
/// So much work with no pause raises the clock, which then stays up for so long.
const STEADY_NS: u64 = 283_000_000;
const PAUSE_NS: u64 = 5_000_000;
const HOLD_NS: u64 = 1_600_000_000;

#[derive(Default)]
pub(crate) struct Governor {
    steady: Range<u64>,
    full_until: u64,
}

impl Governor {
    pub fn add_work(&mut self, work: Range<u64>) {
        let goes_on = work.start <= self.steady.end + PAUSE_NS;
        self.steady = if goes_on { self.steady.start..work.end.max(self.steady.end) } else { work };
        if self.steady.end - self.steady.start >= STEADY_NS {
            self.full_until = self.steady.end + HOLD_NS;
        }
    }

    pub fn sm_mhz(&self, now: u64) -> u64 {
        if now < self.full_until { FULL_MHZ } else { IDLE_MHZ }
    }
}
