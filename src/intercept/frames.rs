//! Where the program's frames end, and whether they have begun to repeat.
#![forbid(unsafe_code)]

use std::time::Instant;

use super::cycle::{Cycle, Position, Submit};
use super::hash::Digest;
use super::options::FrameEnd;

/// A swapchain's images take turns, so a frame may be like one of several before it.
const RECENT: usize = 4;
/// A game's frames may never be alike, so after this many any will do.
const PATIENCE: u64 = 60;

/// Something that the program did.
#[derive(Clone, Copy)]
pub(super) enum Event {
    /// With its signature, and how many draws and dispatches it has.
    Submit(Digest, u64),
    Present,
    /// `VK_EXT_frame_boundary`'s end of a frame.
    Boundary,
    Wait,
    Manual,
}

/// What an event means for the frame in progress.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Outcome {
    Nothing,
    /// With its signature.
    Ended(Digest),
    /// It is no frame after all.
    Broken,
}

#[derive(Default)]
pub(super) struct Frames {
    pub end: FrameEnd,
    pub has_swapchain: bool,
    has_boundaries: bool,
    pub count: u64,
    /// Whether frames repeat, so that it is worth measuring one.
    pub have_settled: bool,
    cycle: Cycle,
    last_submit: Option<Instant>,
    has_waited: bool,
    signature: Digest,
    submits: u32,
    recent: [Digest; RECENT],
}

impl Frames {
    pub fn note(&mut self, event: Event) -> Outcome {
        if let Event::Submit(signature, _) = event {
            self.signature.add(signature.0);
            self.submits += 1;
        }
        self.has_boundaries |= matches!(event, Event::Boundary);
        let ends = match (self.end, event) {
            (FrameEnd::Auto, Event::Boundary) | (FrameEnd::Present, Event::Present) => true,
            (FrameEnd::Wait, Event::Wait) | (FrameEnd::Manual, Event::Manual) => true,
            (FrameEnd::Submits(count), Event::Submit(..)) => self.submits >= count.get(),
            (FrameEnd::Auto, _) if self.has_boundaries => false,
            (FrameEnd::Auto, _) if self.has_swapchain => matches!(event, Event::Present),
            (FrameEnd::Auto, Event::Submit(signature, launches)) => {
                match self.follow_cycle(signature, launches > 0) {
                    Position::Unknown => {
                        (self.signature, self.submits, self.have_settled) = Default::default();
                        return Outcome::Broken;
                    }
                    position => {
                        self.have_settled |= position == Position::End;
                        position == Position::End
                    }
                }
            }
            (_, event) => {
                self.has_waited |= matches!(event, Event::Wait);
                false
            }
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
        Outcome::Ended(signature)
    }

    fn follow_cycle(&mut self, signature: Digest, launches: bool) -> Position {
        let now = Instant::now();
        let pause = self.last_submit.replace(now).map(|last| now - last).unwrap_or_default();
        let follows_a_wait = std::mem::take(&mut self.has_waited);
        self.cycle.add(Submit { signature: signature.0, launches, pause, follows_a_wait })
    }
}
