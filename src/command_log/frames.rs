//! Where a log's frames end, and whether they have begun to repeat.

use std::num::NonZeroU32;

use super::cycle::{Beat, Cycle, Position};
use super::digest::Digest;
use super::entry::{Entry, Submit};

/// A swapchain's images take turns, so a frame may be like one of several before it.
const RECENT: usize = 4;
/// A game's frames may never be alike, so after this many any will do.
const PATIENCE: u64 = 60;

/// Where a frame ends.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "json", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum FrameEnd {
    /// Where `VK_EXT_frame_boundary` says; else at presents; else where the submits repeat.
    #[default]
    Auto,
    /// At each present.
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

/// What an entry means for the frame in progress.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Outcome {
    Nothing,
    Ended,
    /// It is no frame after all.
    Broken,
}

/// A fold over a log: its answers depend on the entries so far, and on nothing else.
#[derive(Default)]
pub(crate) struct FrameFinder {
    end: FrameEnd,
    pub has_swapchain: bool,
    has_boundaries: bool,
    pub count: u64,
    /// Whether frames repeat, so that it is worth measuring one.
    pub have_settled: bool,
    cycle: Cycle,
    has_waited: bool,
    signature: Digest,
    submits: u32,
    recent: [Digest; RECENT],
}

impl FrameFinder {
    pub fn new(end: FrameEnd) -> Self {
        Self { end, ..Self::default() }
    }

    pub fn next<T>(&mut self, entry: &Entry<T>) -> Outcome {
        match entry {
            Entry::Submit(submit) => {
                self.signature.add(submit.summary.signature.0);
                self.submits += 1;
            }
            Entry::Swapchain | Entry::Present => self.has_swapchain = true,
            Entry::FrameBoundary => self.has_boundaries = true,
            Entry::Wait => self.has_waited = true,
            _ => {}
        }
        let ends = match (self.end, entry) {
            (FrameEnd::Auto, Entry::FrameBoundary) | (FrameEnd::Present, Entry::Present) => true,
            (FrameEnd::Wait, Entry::Wait) | (FrameEnd::Manual, Entry::EndFrame) => true,
            (FrameEnd::Submits(count), Entry::Submit(_)) => self.submits >= count.get(),
            (FrameEnd::Auto, _) if self.has_boundaries => false,
            (FrameEnd::Auto, _) if self.has_swapchain => matches!(entry, Entry::Present),
            (FrameEnd::Auto, Entry::Submit(submit)) => match self.follow_cycle(submit) {
                Position::Unknown => {
                    (self.signature, self.submits, self.have_settled) = Default::default();
                    return Outcome::Broken;
                }
                position => {
                    self.have_settled |= position == Position::End;
                    position == Position::End
                }
            },
            _ => false,
        };
        if !ends || self.submits == 0 {
            return Outcome::Nothing;
        }
        let signature = std::mem::take(&mut self.signature);
        self.have_settled |= self.end == FrameEnd::Manual
            || self.recent.contains(&signature)
            || self.count >= PATIENCE;
        self.recent[self.count as usize % RECENT] = signature;
        (self.count, self.submits) = (self.count + 1, 0);
        Outcome::Ended
    }

    fn follow_cycle(&mut self, &Submit { summary, pause }: &Submit) -> Position {
        let (signature, launches) = (summary.signature.0, summary.launches > 0);
        let follows_a_wait = std::mem::take(&mut self.has_waited);
        self.cycle.add(Beat { signature, launches, pause, follows_a_wait })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::command_log::record::Summary;

    /// A small letter is a submit; `P` presents, `W` waits and `B` is a frame boundary. Gives the
    /// log with `|` after each frame, or `!` once frames have settled.
    fn frames(end: FrameEnd, log: &str) -> String {
        let mut finder = FrameFinder::new(end);
        let mark = |letter: char| {
            let summary = Summary { signature: Digest(letter.into()), launches: 1, has_work: true };
            let entry: Entry<()> = match letter {
                'P' => Entry::Present,
                'W' => Entry::Wait,
                'B' => Entry::FrameBoundary,
                _ => Entry::Submit(Submit { summary, pause: Default::default() }),
            };
            match finder.next(&entry) {
                Outcome::Ended if finder.have_settled => format!("{letter}!"),
                Outcome::Ended => format!("{letter}|"),
                _ => letter.into(),
            }
        };
        log.chars().map(mark).collect()
    }

    #[test]
    fn boundaries_outrank_presents_which_outrank_the_cycle() {
        assert_eq!(frames(FrameEnd::Auto, "PaPaBaPaB"), "PaP|aB!aPaB!");
        assert!(frames(FrameEnd::Auto, &"aW".repeat(20)).ends_with("a!Wa!W"));
        assert!(frames(FrameEnd::Auto, &format!("P{}", "aW".repeat(20))).ends_with("aWaW"));
    }

    #[test]
    fn frames_settle_once_one_is_like_a_recent_one() {
        assert_eq!(frames(FrameEnd::Present, "aPbPcPbPPdP"), "aP|bP|cP|bP!PdP!");
        assert_eq!(frames(FrameEnd::Wait, "abWWabW"), "abW|WabW!");
        assert_eq!(frames(FrameEnd::Submits(2.try_into().unwrap()), "abPab"), "ab|Pab!");
    }
}
