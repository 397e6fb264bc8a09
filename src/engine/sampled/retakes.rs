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

/// For all passes and repeats of a capture.
#[derive(Default)]
pub(super) struct Retakes {
    /// Since it was last taken out.
    pub count: u64,
    /// Of the pass in progress.
    in_pass: u64,
    fruitless: u32,
    disturbed: Option<usize>,
    /// So many ranges stayed disturbed in frame after frame, as by the program's own uploads.
    hopeless: usize,
}

impl Retakes {
    /// Whether to take another frame, now that this many ranges are left for one.
    pub fn again(&mut self, disturbed: usize) -> bool {
        let helped = self.disturbed.replace(disturbed).is_none_or(|before| disturbed < before);
        self.fruitless = if helped { 0 } else { self.fruitless + 1 };
        if self.fruitless == MOST_FRUITLESS {
            self.hopeless = disturbed;
        }
        let again = disturbed > self.hopeless && self.in_pass < MOST_RETAKES;
        self.count += u64::from(again);
        self.in_pass += 1;
        if !again {
            (self.in_pass, self.disturbed) = Default::default();
        }
        again
    }
}

#[test]
fn what_no_retake_helped_is_not_tried_again() {
    let mut retakes = Retakes::default();
    let answers = [3, 3, 3, 3, 3, 5, 4, 3].map(|disturbed| retakes.again(disturbed));
    assert_eq!(answers, [true, true, false, false, false, true, true, false]);
    assert_eq!(retakes.count, 4);
}
