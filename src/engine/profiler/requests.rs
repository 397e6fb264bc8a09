//! Requests and results. `VulkanProfiler` documents the calls that it passes on.

use std::sync::Arc;

use super::{LiveOrder, Profiler};
use crate::Request;
use crate::capture::{Capture, Overview};
use crate::engine::failure::Failure;
use crate::engine::job::{Goal, Job};

impl Profiler {
    pub fn request_capture(&self, request: Request) {
        self.post(request, Goal::Measure, false);
    }

    /// As that, for a caller that has a lock: if it is refused, there is no result.
    #[cfg(feature = "intercept")]
    pub fn request_quietly(&self, request: Request) {
        self.enqueue(request, Goal::Measure, false);
    }

    /// Queues a capture, and gives its id.
    pub(super) fn post(&self, request: Request, goal: Goal, urgent: bool) -> u64 {
        let (id, refused) = self.enqueue(request, goal, urgent);
        refused.into_iter().for_each(|failure| self.deliver(Job::Capture(id), Err(failure)));
        id
    }

    fn enqueue(&self, request: Request, goal: Goal, urgent: bool) -> (u64, Option<Failure>) {
        self.update(|state| {
            // Frames from before the request say nothing of those after it.
            (state.last_id, state.empty_frames) = (state.last_id + 1, 0);
            let refused = self.status().err().map(|error| Failure::of(&request, error));
            if refused.is_none() {
                let at = if urgent { 0 } else { state.requests.len() };
                state.requests.insert(at, (state.last_id, request, goal));
            }
            (state.last_id, refused)
        })
    }

    pub fn is_capturing(&self) -> bool {
        !self.state().requests.is_empty()
    }

    pub fn cancel(&self) {
        self.update(|state| state.requests.clear());
    }

    pub fn poll(&self) -> Option<Result<Capture, Failure>> {
        self.state().results.pop_front().map(|(_, result)| result)
    }

    /// A program may ask in every frame, so with the same request this does nothing.
    pub fn start_live(&self, request: Request) {
        if self.state().live.as_ref().is_some_and(|live| live.request == request) {
            return;
        }
        let refused = self.status().err().map(|error| Failure::of(&request, error));
        let id = self.update(|state| {
            (state.last_id, state.overview) = (state.last_id + 1, None);
            state.live.insert(LiveOrder { id: state.last_id, request, durations_only: false }).id
        });
        refused.into_iter().for_each(|failure| self.deliver(Job::Live(id), Err(failure)));
    }

    pub fn stop_live(&self) {
        self.update(|state| state.live = None);
    }

    pub fn poll_live(&self) -> Option<Capture> {
        let mut state = self.state();
        let mut frame = state.live_frames.pop_front()?;
        frame.losses.lost_frames = std::mem::take(&mut state.lost_frames);
        Some(frame)
    }

    pub fn latest(&self) -> Option<Arc<Overview>> {
        self.state().overview.clone()
    }

    #[cfg(feature = "monitor")]
    pub fn swap_monitor(
        &self,
        monitor: Option<crate::monitor::Monitor>,
    ) -> Option<crate::monitor::Monitor> {
        std::mem::replace(&mut self.state().monitor, monitor)
    }

    /// Fails every job, as when no worker can be started.
    #[cfg(feature = "intercept")]
    pub fn fail_jobs(&self, error: &crate::Error) {
        let (requests, live) = self.update(|it| (std::mem::take(&mut it.requests), it.live.take()));
        let jobs = requests.into_iter().map(|(id, request, _)| (Job::Capture(id), request));
        for (job, request) in jobs.chain(live.map(|live| (Job::Live(live.id), live.request))) {
            self.deliver(job, Err(Failure::of(&request, error.clone())));
        }
    }

    pub(super) fn end_jobs(&self) {
        self.stop_live();
        self.cancel();
    }
}
