//! When to measure another frame for the ranges that other work disturbed.
#![forbid(unsafe_code)]

use crate::capture::Reason;

/// For the durations, and for each pass.
const MOST_RETAKES: u64 = 4;
/// Work that never pauses would use them all, to no end.
const MOST_FRUITLESS: u32 = 2;

/// Whether a range that was disturbed in this way may not be in another frame.
pub(super) fn may_pass(disturbance: Option<Reason>) -> bool {
    disturbance.is_some_and(|reason| reason != Reason::QueueOverlap)
}

#[derive(Default)]
pub(super) struct Retakes {
    pub count: u64,
    fruitless: u32,
    disturbed: Option<usize>,
}

impl Retakes {
    /// Whether to take another frame, now that this many ranges are left for one.
    pub fn again(&mut self, disturbed: usize) -> bool {
        let helped = self.disturbed.replace(disturbed).is_none_or(|before| disturbed < before);
        self.fruitless = if helped { 0 } else { self.fruitless + 1 };
        let again = disturbed > 0 && self.count < MOST_RETAKES && self.fruitless < MOST_FRUITLESS;
        self.count += u64::from(again);
        again
    }
}
