//! Calls that wait for the worker, for a program that drives its own frames.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::{Profiler, WAIT_LIMIT};
use crate::engine::failure::Failure;
use crate::engine::job::{Goal, Job};
use crate::{Capture, Error, Request, Result};

/// Longer than the worker waits for any one thing.
const SERVE_LIMIT: Duration = Duration::from_secs(120);
/// How long a blocking capture waits for the worker after a measured frame, before it renders an
/// unmeasured one.
const WORKER_PAUSE: Duration = Duration::from_millis(2);
/// A capture that is waited for gives up after this many frames in a row with no range.
const MAX_EMPTY_FRAMES: u32 = 16;

/// A capture whose caller renders until the result is there. Dropping it withdraws the request, so
/// that no result is left behind after a panic in the renderer.
pub(crate) struct Pending {
    profiler: Arc<Profiler>,
    id: u64,
}

/// What it needs next.
enum Progress {
    Done(Box<Result<Capture, Failure>>),
    Chores,
    Frame,
}

impl Profiler {
    /// An `urgent` capture goes first, and the one that was under way starts over after it.
    pub fn request_pending(self: &Arc<Self>, request: Request, urgent: bool) -> Pending {
        Pending { id: self.post(request, Goal::Measure, urgent), profiler: self.clone() }
    }

    /// # Safety
    /// No other thread may use the queue during the call.
    pub unsafe fn prepare(self: &Arc<Self>, request: Request) -> Result<()> {
        let pending =
            Pending { id: self.post(request, Goal::Prepare, true), profiler: self.clone() };
        // SAFETY: passed on to the caller.
        Ok(unsafe { pending.serve() }.transpose().map(drop)?)
    }

    /// Ends every job, and waits until the worker has given the counters back.
    ///
    /// # Safety
    /// No other thread may use the queue during the call.
    pub unsafe fn release(&self) -> Result<()> {
        self.status()?;
        self.end_jobs();
        self.update(|state| state.release = true);
        let deadline = Instant::now() + WAIT_LIMIT;
        loop {
            // SAFETY: passed on to the caller.
            unsafe { self.take_chores().run(self) };
            let left = deadline.saturating_duration_since(Instant::now());
            let released = self.wait(Some(left), |state| {
                let released = !state.release || self.is_stopping();
                (released || state.task.is_some()).then_some(released)
            });
            if released.ok_or(Error::Timeout { what: "the worker to release the counters" })? {
                return Ok(());
            }
        }
    }
}

impl Pending {
    /// The result, or `None` when it is time to render another frame.
    pub fn wait(&self, after_measured_frame: bool) -> Option<Result<Capture, Failure>> {
        let pause = if after_measured_frame { WORKER_PAUSE } else { WORKER_PAUSE / 20 };
        match self.progress(pause)? {
            Progress::Done(result) => Some(*result),
            Progress::Chores | Progress::Frame => None,
        }
    }

    /// Does the worker's chores until an urgent request has its result; `None` if it needs a frame.
    ///
    /// # Safety
    /// No other thread may use the queue during the call.
    pub unsafe fn serve(&self) -> Option<Result<Capture, Failure>> {
        loop {
            match self.progress(SERVE_LIMIT) {
                Some(Progress::Done(result)) => return Some(*result),
                // SAFETY: passed on to the caller.
                Some(Progress::Chores) => unsafe {
                    self.profiler.take_chores().run(&self.profiler)
                },
                Some(Progress::Frame) => return None,
                None => return Some(Err(Error::Timeout { what: "the worker" }.into())),
            }
        }
    }

    fn progress(&self, limit: Duration) -> Option<Progress> {
        self.profiler.wait(Some(limit), |state| {
            if let Some(at) = state.results.iter().position(|it| it.0 == Job::Capture(self.id)) {
                state.results.remove(at).map(|(_, result)| Progress::Done(result.into()))
            } else if state.empty_frames >= MAX_EMPTY_FRAMES {
                Some(Progress::Done(Err(Error::NoRanges.into()).into()))
            } else if state.task.is_some() || !state.unclosed.is_empty() {
                Some(Progress::Chores)
            } else {
                state.offer().map(|_| Progress::Frame)
            }
        })
    }
}

impl Drop for Pending {
    fn drop(&mut self) {
        self.profiler.update(|state| {
            state.requests.retain(|(other, ..)| *other != self.id);
            state.results.retain(|(job, _)| *job != Job::Capture(self.id));
        });
    }
}
