//! Where the render thread and the worker meet. Each has its own operations, in its own file.
//!
//! The state's lock is never held across a call to Vulkan or to NVIDIA's library. That of the range
//! profiler's session is, but only by the render thread.

mod renderer;
mod worker;

use std::collections::VecDeque;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

pub(crate) use renderer::Progress;
pub(super) use worker::Order;

use super::failure::Failure;
use super::job::{Goal, Job};
use super::lease::FrameLease;
use crate::Request;
use crate::capture::{Capture, Overview};
use crate::metrics::range_profiler::RangeSession;
use crate::sync::lock;

/// Work that the worker needs done by a thread that may use the queue.
pub(super) type QueueTask = Box<dyn FnOnce(&mut Option<RangeSession>) + Send>;

/// How many live frames, and how many failures of live mode, wait to be polled.
const QUEUE_LENGTH: usize = 64;

struct LiveOrder {
    id: u64,
    request: Request,
    /// Its counters have failed.
    durations_only: bool,
}

#[derive(Default)]
struct State {
    last_id: u64,
    /// Captures that have no result yet, with their ids. The worker runs the first.
    requests: VecDeque<(u64, Request, Goal)>,
    results: VecDeque<(Job, Result<Capture, Failure>)>,
    live: Option<LiveOrder>,
    /// In the order that they began.
    live_frames: VecDeque<Capture>,
    overview: Option<Arc<Overview>>,
    /// Live mode has begun, so a frame that finds no offer is lost.
    live_running: bool,
    lost_frames: u64,
    /// Slots for the next frames to take.
    offers: VecDeque<FrameLease>,
    /// Frames that were dropped, and still need closing on the queue.
    abandoned: Vec<FrameLease>,
    /// Frames that have ended, on their way back to the worker.
    returned: VecDeque<FrameLease>,
    /// The job whose frames must match from now on.
    held: Option<Job>,
    task: Option<QueueTask>,
    task_done: bool,
    /// How many frames in a row had no range that ran.
    empty_frames: u32,
    /// The last `begin_frame`, if a capture was under way, and the time since the one before it.
    last_begin: Option<Instant>,
    frame_period: Duration,
    #[cfg(feature = "monitor")]
    monitor: Option<crate::monitor::Monitor>,
    release: bool,
    stop: bool,
    stopped: bool,
}

impl State {
    fn wants(&self, job: Job) -> bool {
        let first = self.requests.front().map(|(id, ..)| *id);
        match job {
            _ if self.stop => false,
            Job::Capture(id) => first == Some(id),
            Job::Live(id) => first.is_none() && self.live.as_ref().is_some_and(|it| it.id == id),
            Job::Cleanup => true,
        }
    }

    /// Live mode can fail in every frame, whether or not anyone polls.
    fn report_live(&mut self, id: u64, failure: Failure) {
        let waiting = self.results.iter().filter(|(job, _)| matches!(job, Job::Live(_)));
        if waiting.count() < QUEUE_LENGTH {
            self.results.push_back((Job::Live(id), Err(failure)));
        }
    }
}

#[derive(Default)]
pub(super) struct Mailbox {
    state: Mutex<State>,
    changed: Condvar,
    range_session: Mutex<Option<RangeSession>>,
}

impl Mailbox {
    /// The range profiler's session, while one is open.
    pub fn range_session(&self) -> MutexGuard<'_, Option<RangeSession>> {
        lock(&self.range_session)
    }

    fn state(&self) -> MutexGuard<'_, State> {
        lock(&self.state)
    }

    /// Changes the state, and wakes the other side.
    fn update<T>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        let value = change(&mut self.state());
        self.changed.notify_all();
        value
    }

    /// Waits until `ready` gives something, or `None` once the limit has passed.
    fn wait<T>(
        &self,
        limit: Option<Duration>,
        mut ready: impl FnMut(&mut State) -> Option<T>,
    ) -> Option<T> {
        let deadline = limit.map(|limit| Instant::now() + limit);
        let mut state = self.state();
        loop {
            if let Some(value) = ready(&mut state) {
                return Some(value);
            }
            state = match deadline {
                None => self.changed.wait(state).unwrap_or_else(PoisonError::into_inner),
                Some(deadline) => {
                    let left = deadline.checked_duration_since(Instant::now())?;
                    self.changed.wait_timeout(state, left).unwrap_or_else(PoisonError::into_inner).0
                }
            };
        }
    }
}
