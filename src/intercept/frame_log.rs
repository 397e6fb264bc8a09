//! A device's command log as it grows: where its frames end, and the entries of a measured one.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::queue::Queue;
use crate::command_log::{self, FrameEnd, FrameFinder, Outcome, Submit, Summary};
use crate::engine::OpenFrame;
use crate::gpu::{Execution, Slot};

/// A frame with more is given up: the program has stopped ending its frames.
const MOST_ENTRIES: usize = 1 << 17;

pub(super) type Entry = command_log::Entry<Arc<Execution>>;

#[derive(Default)]
pub(super) struct FrameLog {
    pub frames: FrameFinder,
    /// With draws or dispatches.
    pub working_submits: u64,
    last_submit: Option<Instant>,
    /// The queue of the largest submit, and its launches: in this frame, and in the last.
    busiest: Option<(Arc<Queue>, u64)>,
    pub last_busiest: Option<Arc<Queue>>,
    /// When the frame in progress had its first submit.
    pub began: Option<Instant>,
    frame: OpenFrame,
    /// The program records ahead, so commands must be marked before the engine asks.
    pub records_ahead: bool,
}

impl FrameLog {
    pub fn new(end: FrameEnd) -> Self {
        Self { frames: FrameFinder::new(end), ..Self::default() }
    }

    pub fn begin(&mut self, frame: OpenFrame) {
        (self.began, self.frame) = (Some(Instant::now()), frame);
    }

    /// The slot of the frame in progress, if that is measured.
    pub fn slot(&mut self) -> Option<&mut Slot> {
        self.frame.slot_mut()
    }

    /// The entry for a call that submits command buffers.
    pub fn submit(&mut self, queue: &Arc<Queue>, summary: Summary) -> Entry {
        self.working_submits += u64::from(summary.launches > 0);
        if self.busiest.as_ref().is_none_or(|(_, most)| summary.launches > *most) {
            self.busiest = Some((queue.clone(), summary.launches));
        }
        let now = Instant::now();
        let pause = self.last_submit.replace(now).map_or(Duration::ZERO, |last| now - last);
        Entry::Submit(Submit { summary, pause })
    }

    pub fn append(&mut self, entry: Entry) -> Outcome {
        let outcome = self.frames.next(&entry);
        // A program that polls would fill it with waits.
        if let Some(slot) = self.slot().filter(|_| !matches!(entry, Entry::Wait)) {
            slot.frame.log.entries.push(entry);
            if slot.frame.log.entries.len() > MOST_ENTRIES {
                self.take_frame();
            }
        }
        if outcome != Outcome::Nothing {
            (self.began, self.last_busiest) = (None, self.busiest.take().map(|(queue, _)| queue));
        }
        outcome
    }

    /// The frame in progress, which is skipped if it is dropped.
    pub fn take_frame(&mut self) -> OpenFrame {
        self.records_ahead |= self.slot().is_some_and(|slot| slot.frame.log.is_stale);
        std::mem::take(&mut self.frame)
    }
}
