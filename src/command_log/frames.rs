//! Where a log's frames end.

use std::num::NonZeroU32;
use std::time::Duration;

use super::cycle::{Cut, Cycle};
use super::digest::Digest;
use super::entry::{Entry, Outcome, Submit};
use super::presents::Presents;
use super::settling::{Settling, Shape};

/// Where a frame ends.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "json", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum FrameEnd {
    /// Where `VK_EXT_frame_boundary` says; else at presents; else where the submits repeat.
    #[default]
    Auto,
    /// At presents, once for all swapchains.
    Present,
    /// Wherever the host waits for the GPU.
    Wait,
    /// After this many submits.
    Submits(NonZeroU32),
    /// Never: up to one second of work from the first draw or dispatch is one frame. Its capture
    /// must be requested before any command buffer is recorded, and must fit one pass.
    All,
    /// At the profiler's `end_frame`.
    Manual,
}

/// A fold over a log: its answers depend on the entries so far and their times, and on nothing else.
#[derive(Default)]
pub(crate) struct FrameFinder {
    pub end: FrameEnd,
    pub count: u64,
    pub settling: Settling,
    has_boundaries: bool,
    presents: Presents,
    cycle: Cycle,
    /// How many labels are open, and when the last submit or label came, and the first wait after it.
    depth: i64,
    last_work: Duration,
    last_wait: Duration,
    /// Of the frame in progress.
    shape: Shape,
    submits: u32,
    has_work: bool,
    is_partial: bool,
}

impl FrameFinder {
    pub fn new(end: FrameEnd) -> Self {
        Self { end, ..Self::default() }
    }

    /// Whether a person may be watching.
    pub fn is_presenting(&self, now: Duration) -> bool {
        self.presents.keep_coming(now)
    }

    /// `now` is the program's own time, which stands still while it is held.
    pub fn next<T>(&mut self, entry: &Entry<T>, now: Duration) -> Outcome {
        let outcome = match (self.end, entry) {
            (FrameEnd::Manual, Entry::EndFrame) | (FrameEnd::Wait, Entry::Wait) => Outcome::Ended,
            (_, Entry::Submit(submit)) => self.submit(submit, now),
            (_, &Entry::Label(change)) => self.work(None, change, now),
            (_, &Entry::Compile { is_done }) => {
                self.settling.compile(is_done, now);
                Outcome::Nothing
            }
            (FrameEnd::Auto, Entry::FrameBoundary) => {
                self.has_boundaries = true;
                Outcome::Ended
            }
            (end, &Entry::Present(swapchain)) => {
                let outcome = self.presents.present(swapchain, self.depth, now);
                self.cycle.clear();
                let counts = end == FrameEnd::Present || end == FrameEnd::Auto;
                if counts && !self.has_boundaries { outcome } else { Outcome::Nothing }
            }
            (_, Entry::Wait) => {
                self.last_wait = if self.last_wait > self.last_work { self.last_wait } else { now };
                self.cycle.wait();
                Outcome::Nothing
            }
            _ => Outcome::Nothing,
        };
        self.conclude(outcome, now)
    }

    fn submit(&mut self, Submit { queue, summary }: &Submit, now: Duration) -> Outcome {
        (self.submits, self.has_work) = (self.submits + 1, self.has_work | summary.has_work);
        let mut beat = None;
        if summary.launches > 0 {
            self.shape.signature = self.shape.signature.plus(summary.signature);
            self.shape.pipelines.add(&summary.pipelines);
            self.shape.launches += summary.launches;
            beat = Some((summary.pipelines.digest(Digest((*queue).into())), summary.signature));
        }
        match self.end {
            FrameEnd::Submits(count) if self.submits >= count.get() => Outcome::Ended,
            _ if !summary.has_work && summary.labels == 0 => Outcome::Nothing,
            _ => self.work(beat, summary.labels, now),
        }
    }

    /// `beat` is the kind and the signature of a submit that draws or dispatches.
    fn work(&mut self, beat: Option<(Digest, Digest)>, labels: i32, now: Duration) -> Outcome {
        let [pause, idle] =
            [self.last_work, self.last_wait.max(self.last_work)].map(|it| now.saturating_sub(it));
        let cut = Cut { depth: self.depth, pause, idle };
        (self.depth, self.last_work) = (self.depth + i64::from(labels), now);
        if self.has_boundaries || !matches!(self.end, FrameEnd::Auto | FrameEnd::Present) {
            return Outcome::Nothing;
        }
        let by_presents = match beat {
            Some(_) => self.presents.launch(self.depth),
            None => self.presents.label(self.depth),
        };
        let is_presenting = self.end == FrameEnd::Present || self.presents.keep_coming(now);
        if is_presenting || by_presents != Outcome::Nothing {
            return by_presents;
        }
        match beat {
            Some((kind, signature)) => self.cycle.beat(cut, kind, signature),
            None => self.cycle.other(cut),
        }
    }

    fn conclude(&mut self, outcome: Outcome, now: Duration) -> Outcome {
        let is_explicit = !matches!(self.end, FrameEnd::Auto | FrameEnd::Present);
        let is_empty = self.submits == 0 || !self.has_work && !is_explicit;
        let outcome = match outcome {
            Outcome::Ended if self.is_partial => Outcome::Begins,
            Outcome::Ended if is_empty => return Outcome::Nothing,
            Outcome::Nothing => return outcome,
            _ => outcome,
        };
        let shape = std::mem::take(&mut self.shape);
        (self.submits, self.has_work, self.is_partial) = (0, false, outcome == Outcome::Broken);
        match outcome {
            Outcome::Ended => self.settling.add(shape, now),
            _ => self.settling.pass(&shape),
        }
        self.cycle.past_frames.take().into_iter().for_each(|it| self.settling.restart(it, now));
        self.count += u64::from(outcome != Outcome::Broken);
        outcome
    }
}
