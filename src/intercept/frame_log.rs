//! A device's command log as it grows: where its frames end, and the entries of a measured one.

use std::collections::VecDeque;
use std::fmt::Write;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::queue::Queue;
use crate::Request;
use crate::command_log::{self, FrameEnd, FrameFinder, Line, Outcome, Schedule, Submit, Summary};
use crate::engine::OpenFrame;
use crate::gpu::{Execution, Slot};

/// A frame with more is given up: the program has stopped ending its frames.
const MOST_ENTRIES: usize = 1 << 17;

pub(super) type Entry = command_log::Entry<Arc<Execution>>;

/// A request that the engine gets as a stretch, as frames, or as one and then the other.
pub(super) struct Plan {
    pub request: Request,
    pub schedule: Schedule,
    /// The engine has been asked for a stretch.
    pub is_asked: bool,
}

pub(super) struct FrameLog {
    pub frames: FrameFinder,
    /// The program's own time, which stands still while it is held.
    pub now: Duration,
    start: Instant,
    /// With draws or dispatches.
    pub working_submits: u64,
    /// Frames have been worth measuring.
    pub has_settled: bool,
    pub plans: VecDeque<Plan>,
    /// The queue of the largest submit, and its launches: in this frame, and in the last.
    busiest: Option<(Arc<Queue>, u64)>,
    pub last_busiest: Option<Arc<Queue>>,
    /// When the frame or the stretch in progress had its first submit.
    pub began: Option<Instant>,
    frame: OpenFrame,
    /// The program records ahead, so commands must be marked before the engine asks.
    pub records_ahead: bool,
    /// The entries since this was last emptied, if they are wanted.
    pub text: Option<String>,
}

impl FrameLog {
    pub fn new(end: FrameEnd, keeps_text: bool) -> Self {
        Self {
            frames: FrameFinder::new(end),
            now: Duration::ZERO,
            start: Instant::now(),
            working_submits: 0,
            has_settled: end == FrameEnd::Manual,
            plans: VecDeque::new(),
            busiest: None,
            last_busiest: None,
            began: None,
            frame: OpenFrame::default(),
            records_ahead: false,
            text: keeps_text.then(String::new),
        }
    }

    /// Brings `now` up to date.
    pub fn tick(&mut self, held: Duration) {
        self.now = self.now.max(self.start.elapsed().saturating_sub(held));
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
        Entry::Submit(Submit { queue: queue.number, summary })
    }

    pub fn append(&mut self, entry: Entry) -> Outcome {
        let outcome = self.frames.next(&entry, self.now);
        self.text.iter_mut().for_each(|text| _ = write!(text, "{}", Line(self.now, &entry)));
        // A program that polls would fill it with waits.
        let is_work = matches!(entry, Entry::Run(_) | Entry::Submit(_));
        if let Some(slot) = self.slot().filter(|_| is_work) {
            slot.frame.log.entries.push(entry);
            if slot.frame.log.entries.len() > MOST_ENTRIES {
                self.take_frame();
            }
        }
        if outcome != Outcome::Nothing {
            let settling = &self.frames.settling;
            self.has_settled |=
                settling.is_settled() || settling.is_overdue(Duration::ZERO, self.now);
            self.last_busiest = self.busiest.take().map(|(queue, _)| queue);
        }
        outcome
    }

    /// The launches of each submit that has any, in the measured frame.
    pub fn launches(&mut self) -> Vec<u64> {
        let entries = self.slot().into_iter().flat_map(|slot| &slot.frame.log.entries);
        let launches = |entry: &Entry| match entry {
            Entry::Submit(it) => Some(it.summary.launches).filter(|&launches| launches > 0),
            _ => None,
        };
        entries.filter_map(launches).collect()
    }

    pub fn is_full(&mut self) -> bool {
        self.slot().is_some_and(|slot| slot.frame.log.entries.len() > MOST_ENTRIES / 2)
    }

    /// The frame in progress, which is skipped if it is dropped.
    pub fn take_frame(&mut self) -> OpenFrame {
        self.records_ahead |= self.slot().is_some_and(|slot| slot.frame.log.is_stale);
        std::mem::take(&mut self.frame)
    }
}
