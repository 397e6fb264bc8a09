//! Which of a program's presents end its frames.

use std::collections::VecDeque;
use std::time::Duration;

use super::entry::Outcome;

const MOST_SWAPCHAINS: usize = 64;
/// With no present for this long, and for some frames' time, the program has stopped presenting.
const LEAST_PATIENCE: Duration = Duration::from_secs(1);
const PATIENT_FRAMES: u32 = 4;

/// One swapchain sets the pace, and the presents of others belong to the frame that they fall in.
#[derive(Default)]
pub(super) struct Presents {
    pacemaker: u64,
    known: VecDeque<u64>,
    /// Those that were presented since the pacemaker.
    others: Vec<u64>,
    last: Option<Duration>,
    interval: Option<Duration>,
    /// The fewest labels that were open in this frame.
    least_depth: i64,
    /// The frame has been presented inside a label, and ends with that.
    is_deferred: bool,
    /// One such label did not end before the next frame's work.
    labels_stay_open: bool,
}

impl Presents {
    pub fn keep_coming(&self, now: Duration) -> bool {
        self.last.zip(self.interval).is_some_and(|(last, interval)| {
            now.saturating_sub(last) < LEAST_PATIENCE + PATIENT_FRAMES * interval
        })
    }

    pub fn present(&mut self, swapchain: u64, depth: i64, now: Duration) -> Outcome {
        self.interval = self.last.replace(now).map(|last| now.saturating_sub(last));
        // A new one is the last of its round so far. One that comes twice has outrun the pacemaker.
        let is_new = !self.known.contains(&swapchain);
        let takes_over = is_new || self.others.contains(&swapchain);
        if is_new {
            self.known.truncate(MOST_SWAPCHAINS);
            self.known.push_front(swapchain);
        } else if !takes_over && swapchain != self.pacemaker {
            self.others.push(swapchain);
            return Outcome::Nothing;
        }
        self.pacemaker = swapchain;
        self.others.clear();
        self.is_deferred = true;
        match self.label(depth) {
            Outcome::Ended if takes_over && self.interval.is_some() => Outcome::Begins,
            outcome => outcome,
        }
    }

    /// Notes how many labels are open after an entry that neither draws nor dispatches.
    pub fn label(&mut self, depth: i64) -> Outcome {
        if self.is_deferred && (depth <= self.least_depth || self.labels_stay_open) {
            (self.is_deferred, self.least_depth) = (false, depth);
            return Outcome::Ended;
        }
        self.least_depth = self.least_depth.min(depth);
        Outcome::Nothing
    }

    /// The same after one that does.
    pub fn launch(&mut self, depth: i64) -> Outcome {
        self.least_depth = self.least_depth.min(depth);
        let is_late = std::mem::take(&mut self.is_deferred);
        self.labels_stay_open |= is_late;
        if is_late { Outcome::Broken } else { Outcome::Nothing }
    }
}
