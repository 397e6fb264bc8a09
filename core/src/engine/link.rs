//! The mailbox between the render thread and the worker. The lock is never held across a Vulkan
//! or SDK call, so neither side can hold the other up.

use std::collections::VecDeque;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use super::Failure;
use super::frame::Turn;
use crate::Request;
use crate::capture::{Capture, Overview};
use crate::sdk::RangeSession;
use crate::sync::lock;

/// Work that the worker needs done by a thread that may use the queue.
pub(super) type Errand = Box<dyn FnOnce() + Send>;

#[derive(Default)]
pub(super) struct State {
    /// Captures that have no result yet, with their ids. The worker runs the first.
    pub requests: VecDeque<(u64, Request)>,
    pub results: VecDeque<(u64, Result<Capture, Failure>)>,
    /// What live mode should measure, with an id that changes on every start.
    pub live: Option<(u64, Request)>,
    pub live_frames: VecDeque<Capture>,
    pub overview: Option<Arc<Overview>>,
    /// Live mode has begun, so a frame that finds no offer is lost.
    pub live_running: bool,
    pub lost_frames: u64,
    /// Slots for the next frames to take.
    pub offers: VecDeque<Turn>,
    /// Frames that were dropped, and still need closing on the queue.
    pub abandoned: Vec<Turn>,
    /// Frames that have ended, on their way back to the worker.
    pub returned: VecDeque<Turn>,
    pub errand: Option<Errand>,
    pub errand_done: bool,
    /// How many frames in a row had no range that ran.
    pub empty_frames: u32,
    /// The time between the last two `begin_frame` calls of a capture.
    pub frame_period: Duration,
    #[cfg(feature = "monitor")]
    pub monitor: Option<crate::monitor::Monitor>,
    pub release: bool,
    pub stop: bool,
    pub stopped: bool,
}

#[derive(Default)]
pub(super) struct Link {
    state: Mutex<State>,
    changed: Condvar,
    /// Only ever used by a thread that may use the queue.
    pub native: Mutex<Option<RangeSession>>,
}

impl Link {
    pub fn state(&self) -> MutexGuard<'_, State> {
        lock(&self.state)
    }

    /// Changes the state, and wakes the other side.
    pub fn update<T>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        let value = change(&mut self.state());
        self.changed.notify_all();
        value
    }

    /// Waits until `ready` gives something, or `None` once the limit has passed.
    pub fn wait<T>(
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
