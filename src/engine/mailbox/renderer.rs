//! What the render thread does with the mailbox.

use std::mem::{replace, take};
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::{LiveOrder, Mailbox, QueueTask, State};
use crate::capture::{Capture, Overview};
use crate::engine::failure::Failure;
use crate::engine::job::{Goal, Job};
use crate::engine::lease::FrameLease;
use crate::engine::open_frame::Status;
use crate::{Error, Request};

/// A capture that is waited for gives up after this many frames in a row with no range.
const MAX_EMPTY_FRAMES: u32 = 16;

/// What a request that is waited for needs next.
pub(crate) enum Progress {
    Done(Box<Result<Capture, Failure>>),
    Chores,
    Frame,
}

impl State {
    fn next_id(&mut self) -> u64 {
        self.last_id += 1;
        self.last_id
    }
}

impl Mailbox {
    /// Queues a capture, and gives its id. An `urgent` one goes first, and the one that was under
    /// way starts over after it.
    pub fn post_request(&self, request: Request, goal: Goal, urgent: bool) -> u64 {
        self.update(|state| {
            let id = state.next_id();
            // Frames from before the request say nothing of those after it.
            state.empty_frames = 0;
            if state.stop {
                state
                    .results
                    .push_back((Job::Capture(id), Err(Failure::of(&request, Error::stopped()))));
            } else {
                let at = if urgent { 0 } else { state.requests.len() };
                state.requests.insert(at, (id, request, goal));
            }
            id
        })
    }

    /// Forgets a request, and its result if it has one.
    pub fn withdraw_request(&self, id: u64) {
        self.update(|state| {
            state.requests.retain(|(other, ..)| *other != id);
            state.results.retain(|(job, _)| *job != Job::Capture(id));
        });
    }

    pub fn is_capturing(&self) -> bool {
        !self.state().requests.is_empty()
    }

    pub fn cancel_captures(&self) {
        self.update(|state| state.requests.clear());
    }

    pub fn take_result(&self) -> Option<Result<Capture, Failure>> {
        self.state().results.pop_front().map(|(_, result)| result)
    }

    /// Waits for the result of one request, or until the worker needs the render thread. `None` at
    /// the limit.
    pub fn wait_for_progress(&self, id: u64, limit: Duration) -> Option<Progress> {
        self.wait(Some(limit), |state| {
            if let Some(at) = state.results.iter().position(|(job, _)| *job == Job::Capture(id)) {
                state.results.remove(at).map(|(_, result)| Progress::Done(result.into()))
            } else if state.empty_frames >= MAX_EMPTY_FRAMES {
                Some(Progress::Done(Err(Error::NoRanges.into()).into()))
            } else if state.task.is_some() || !state.abandoned.is_empty() {
                Some(Progress::Chores)
            } else {
                state.offers.front().filter(|it| state.wants(it.job)).map(|_| Progress::Frame)
            }
        })
    }

    /// Does nothing if live mode is on with this request.
    pub fn start_live(&self, request: Request) {
        if self.state().live.as_ref().is_some_and(|live| live.request == request) {
            return;
        }
        self.update(|state| {
            let id = state.next_id();
            if state.stop {
                state.report_live(id, Failure::of(&request, Error::stopped()));
            } else {
                state.live = Some(LiveOrder { id, request, durations_only: false });
                state.overview = None;
            }
        });
    }

    pub fn stop_live(&self) {
        self.update(|state| state.live = None);
    }

    pub fn take_live_frame(&self) -> Option<Capture> {
        let mut state = self.state();
        let mut frame = state.live_frames.pop_front()?;
        frame.losses.lost_frames = take(&mut state.lost_frames);
        Some(frame)
    }

    pub fn overview(&self) -> Option<Arc<Overview>> {
        self.state().overview.clone()
    }

    #[cfg(feature = "monitor")]
    pub fn swap_monitor(
        &self,
        monitor: Option<crate::monitor::Monitor>,
    ) -> Option<crate::monitor::Monitor> {
        replace(&mut self.state().monitor, monitor)
    }

    /// The dropped frames to close, and the task to run and report as [done](Self::task_done).
    pub fn take_chores(&self) -> (Vec<FrameLease>, Option<QueueTask>) {
        let mut state = self.state();
        (take(&mut state.abandoned), state.task.take())
    }

    pub fn task_done(&self) {
        self.update(|state| state.task_done = true);
    }

    /// How the next frame is to mark its boundaries, if it is to be measured.
    #[cfg(feature = "intercept")]
    pub fn offered_gap(&self) -> Option<u32> {
        let state = self.state();
        let offer = state.offers.front().filter(|offer| state.wants(offer.job))?;
        Some(offer.slot.spec().instrumentation.gap_timestamps)
    }

    /// Notes that a frame begins. Gives its lease if it is to be measured.
    pub fn begin_frame(&self) -> (Option<FrameLease>, Status) {
        let mut state = self.state();
        let capturing = !state.requests.is_empty();
        let now = capturing.then(Instant::now);
        if let (Some(now), Some(last)) = (now, replace(&mut state.last_begin, now)) {
            state.frame_period = now - last;
        }
        // An offer outlives its job until the worker wakes up.
        let is_wanted = state.offers.front().is_some_and(|offer| state.wants(offer.job));
        let is_live = state.live_running && state.live.is_some() && !capturing;
        state.lost_frames += u64::from(is_live && !is_wanted);
        let hold_still = state.held.is_some_and(|job| state.wants(job));
        (is_wanted.then(|| state.offers.pop_front()).flatten(), Status { capturing, hold_still })
    }

    /// Tells the worker that a lead-in is on the queue.
    pub fn lead_in_submitted(&self) {
        self.update(|_| ());
    }

    /// Returns a frame that has been closed on the queue.
    pub fn give_back(&self, lease: FrameLease) {
        self.update(|state| state.returned.push_back(lease));
    }

    /// Leaves a frame for the next call that may use the queue to close.
    pub fn abandon(&self, lease: FrameLease) {
        self.update(|state| state.abandoned.push(FrameLease { abandoned: true, ..lease }));
    }

    pub fn ask_to_release(&self) {
        self.update(|state| state.release = true);
    }

    /// True once the worker has released the counters, false if it first needs a task run, and
    /// `None` at the limit.
    pub fn wait_for_release(&self, limit: Duration) -> Option<bool> {
        self.wait(Some(limit), |state| {
            let released = !state.release || state.stopped;
            (released || state.task.is_some()).then_some(released)
        })
    }

    /// Tells the worker to end.
    pub fn stop(&self) {
        self.update(|state| state.stop = true);
    }

    /// Whether the worker ended in time.
    pub fn wait_until_stopped(&self, limit: Duration) -> bool {
        self.wait(Some(limit), |state| state.stopped.then_some(())).is_some()
    }

    /// Drops the leases and the task that a stopped worker has left.
    pub fn clear(&self) {
        let _freed_outside_the_lock =
            (self.take_chores(), self.take_offers(), self.take_returned());
    }
}
