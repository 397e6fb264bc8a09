//! What to measure when, so that a request always has an answer and ends with the best one.
//!
//! First comes a stretch from the first draw or dispatch. A frame replaces that as soon as frames
//! repeat, and is taken again if the program turns out to have been loading, or to have frames of
//! several kinds.

use std::time::Duration;

use super::settling::{Settling, Shape};

/// A frame is final once nothing has changed for this long.
const QUIET: Duration = Duration::from_secs(2);
/// Or this long after the first frame.
const PATIENCE: Duration = Duration::from_secs(10);
/// Each capture holds the program, so only these few may come before it is quiet.
const EARLY_FRAMES: u32 = 2;
const MOST_STRETCHES: u32 = 4;
/// A stretch with fewer submits and launches may have ended in a pause, and gets a sequel.
const FEWEST_SUBMITS: u64 = 16;
const FEWEST_LAUNCHES: u64 = 2048;

/// What a capture is waiting for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "json", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Awaited {
    /// Frames that repeat.
    Frames,
    /// The program to stop making pipelines.
    Pipelines,
    /// The frames to stop changing.
    Shape,
}

struct Taken {
    shape: Shape,
    at: Duration,
    was_settled: bool,
    had_kinds: bool,
}

/// Of one request.
#[derive(Default)]
pub(crate) struct Schedule {
    stretches_left: u32,
    /// It waits no longer than [`PATIENCE`] from this, or from the first frame.
    began: Duration,
    wants_frame: bool,
    frames_taken: u32,
    taken: Option<Taken>,
}

impl Settling {
    pub fn is_settled(&self) -> bool {
        self.repeats() && !self.is_compiling()
    }

    /// Whether frames have had their time to settle.
    pub fn is_overdue(&self, since: Duration, now: Duration) -> bool {
        self.first.is_some_and(|first| now >= first.max(since) + PATIENCE)
    }

    pub fn awaited(&self) -> Awaited {
        match self.first {
            None => Awaited::Frames,
            Some(_) if self.is_compiling() => Awaited::Pipelines,
            Some(_) => Awaited::Shape,
        }
    }
}

impl Schedule {
    pub fn one_stretch() -> Self {
        Self { stretches_left: 1, ..Self::default() }
    }

    pub fn new(with_stretch: bool, began: Duration) -> Self {
        let stretches_left = if with_stretch { MOST_STRETCHES } else { 0 };
        Self { stretches_left, began, wants_frame: true, ..Self::default() }
    }

    /// Whether one is in progress, or is to begin with the next draw or dispatch.
    pub fn wants_stretch(&self) -> bool {
        self.stretches_left > 0
    }

    /// Notes the end of a stretch with so many submits that draw or dispatch, and launches in them.
    pub fn end_stretch(&mut self, submits: u64, launches: u64) {
        let is_thin = submits < FEWEST_SUBMITS && launches < FEWEST_LAUNCHES;
        self.stretches_left = if is_thin { self.stretches_left.saturating_sub(1) } else { 0 };
    }

    pub fn drop_stretches(&mut self) {
        self.stretches_left = 0;
    }

    /// Whether the next frame is to be captured.
    pub fn wants_frame(&self, frames: &Settling, now: Duration) -> bool {
        let is_overdue = frames.is_overdue(self.began, now);
        let Some(taken) = &self.taken else {
            return self.wants_frame && (frames.repeats() || is_overdue);
        };
        let changed = frames.changed(now);
        let (before, since) =
            (changed - frames.first.unwrap_or(changed).min(changed), now - changed);
        // A short and smaller phase is more likely the program's end than its main loop.
        let is_better = frames.last.launches >= taken.shape.launches || since > before;
        let is_early = self.frames_taken < EARLY_FRAMES && is_better;
        let is_time = is_overdue || frames.is_settled() && (is_early || since >= QUIET);
        self.wants_frame && is_time && taken.is_outdated(frames)
    }

    pub fn take_frame(&mut self, frames: &Settling, now: Duration) {
        let had_kinds =
            frames.rhythm().kinds > 1 || self.taken.as_ref().is_some_and(|it| it.had_kinds);
        self.taken = Some(Taken {
            shape: frames.last,
            at: now,
            was_settled: frames.is_settled(),
            had_kinds,
        });
        self.frames_taken += 1;
        self.wants_frame = !frames.is_overdue(self.began, now);
    }

    pub fn has_taken_a_frame(&self) -> bool {
        self.taken.is_some()
    }

    /// Whether nothing more is to be measured. From then on that stays so.
    pub fn is_done(&mut self, frames: &Settling, now: Duration) -> bool {
        let is_over = now >= frames.changed(now) + QUIET || frames.is_overdue(self.began, now);
        if is_over && self.taken.as_ref().is_some_and(|it| !it.is_outdated(frames)) {
            self.wants_frame = false;
        }
        !self.wants_frame && !self.wants_stretch()
    }
}

impl Taken {
    fn is_outdated(&self, frames: &Settling) -> bool {
        let (old, new) = (&self.shape, &frames.last);
        // A cycle is first taken before any frame of it has ended.
        let differs = old.pipelines != new.pipelines || old.launches != new.launches;
        let has_new_kinds = || !self.had_kinds && frames.rhythm().kinds > 1;
        !self.was_settled || frames.reshaped > self.at && differs || has_new_kinds()
    }
}
