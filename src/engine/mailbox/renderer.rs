//! What the render thread does with the mailbox.

use std::mem::{replace, take};
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::{LiveOrder, Mailbox, QueueTask, State};
use crate::capture::{Capture, Overview};
use crate::engine::failure::Failure;
use crate::engine::job::Job;
use crate::engine::lease::FrameLease;
use crate::{Error, Request};

/// A capture that is waited for gives up after this many frames in a row with no range.
const MAX_EMPTY_FRAMES: u32 = 16;

impl State {
    fn next_id(&mut self) -> u64 {
        self.last_id += 1;
        self.last_id
    }
}

impl Mailbox {
    /// Queues a capture, and gives its id.
    pub fn post_request(&self, request: Request) -> u64 {
        self.update(|state| {
            let id = state.next_id();
            // Frames from before the request say nothing of those after it.
            state.empty_frames = 0;
            if state.stop {
                state.results.push_back((Job::Capture(id), Err(Error::ShutDown.into())));
            } else {
                state.requests.push_back((id, request));
            }
            id
        })
    }

    /// Forgets a request, and its result if it has one.
    pub fn withdraw_request(&self, id: u64) {
        self.update(|state| {
            state.requests.retain(|(other, _)| *other != id);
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

    /// The result of one request; `None` at the limit, or as soon as the worker needs a frame.
    pub fn wait_for_result(&self, id: u64, limit: Duration) -> Option<Result<Capture, Failure>> {
        self.wait(Some(limit), |state| {
            if let Some(at) = state.results.iter().position(|(job, _)| *job == Job::Capture(id)) {
                return Some(state.results.remove(at).map(|(_, result)| result));
            } else if state.empty_frames >= MAX_EMPTY_FRAMES {
                return Some(Some(Err(Error::NoRanges.into())));
            }
            let has_chores = state.task.is_some() || !state.abandoned.is_empty();
            (has_chores || !state.offers.is_empty()).then_some(None)
        })?
    }

    /// Does nothing if live mode is on with this request.
    pub fn start_live(&self, request: Request) {
        if self.state().live.as_ref().is_some_and(|live| live.request == request) {
            return;
        }
        self.update(|state| {
            let id = state.next_id();
            if state.stop {
                state.report_live(id, Error::ShutDown.into());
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

    /// Notes that a frame begins. Gives its lease if it is to be measured, and whether a capture is
    /// under way.
    pub fn begin_frame(&self) -> (Option<FrameLease>, bool) {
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
        (is_wanted.then(|| state.offers.pop_front()).flatten(), capturing)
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
