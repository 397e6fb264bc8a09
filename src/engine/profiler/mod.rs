//! The one owner of a device's requests, their pacing and their results.
//!
//! The program's threads and the worker meet here, each with its own operations in its own files.
//! The state's lock is never held across a call to Vulkan, to NVIDIA's library or to the sink.

mod blocking;
#[cfg(feature = "intercept")]
mod hold;
mod jobs;
mod open_frame;
mod prober;
mod requests;

use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Condvar, OnceLock};
use std::time::{Duration, Instant};

pub(super) use jobs::Order;
pub(crate) use open_frame::OpenFrame;
pub(crate) use prober::{Prober, Probing};
#[cfg(feature = "intercept")]
pub(crate) use {hold::Hold, open_frame::Chores};

use super::failure::Failure;
use super::job::{Goal, Job};
use super::lease::FrameLease;
use crate::capture::{Capture, Overview};
use crate::metrics::range_profiler::RangeSession;
use crate::sync::{Guard, Lock, rank};
use crate::{Error, Request, Result};

/// How long anything waits for the worker.
pub(crate) const WAIT_LIMIT: Duration = Duration::from_secs(10);

/// Takes the results in place of `poll`.
pub(crate) type Sink = Arc<dyn Fn(Result<Capture, Failure>) + Send + Sync>;
/// A question about what a capture has so far.
pub(crate) type Enough = Arc<dyn Fn(&Capture) -> bool + Send + Sync>;

/// Work that the worker needs done by a thread that may use the queue.
pub(super) type QueueTask = Box<dyn FnOnce(&mut Option<RangeSession>) + Send>;

/// How many live frames, and how many failures of live mode, wait to be polled.
const QUEUE_LENGTH: usize = 64;

/// What the worker is busy with.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Activity {
    #[default]
    Working,
    AwaitingGpu,
    /// After the last frame of a capture, only a retake could need another.
    Decoding {
        is_last: bool,
    },
}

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
    /// It is changing its interval, which a program is held for as for its start.
    live_restarts: bool,
    lost_frames: u64,
    /// How many have found none since it began.
    unmeasured_frames: u64,
    /// Slots for the next frames to take.
    offers: VecDeque<FrameLease>,
    /// An intercepted program has come for one, since the worker last cleared this.
    is_asked: bool,
    /// Frames that were ended or dropped, and still need closing on the queue.
    unclosed: Vec<FrameLease>,
    /// Frames that have ended, on their way back to the worker.
    returned: VecDeque<FrameLease>,
    /// What a stopped worker could not free.
    #[expect(clippy::vec_box)]
    parked: Vec<Box<crate::gpu::Slot>>,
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
    /// The worker is to give back the counters and its memory.
    release: bool,
    activity: Activity,
    /// Of the job in progress.
    has_had_a_frame: bool,
    runs_on_until: Option<u64>,
    /// Up to when the time held is counted, and how much of it came before the capture.
    #[cfg(feature = "intercept")]
    held_until: Option<Instant>,
    held_before: Duration,
    /// A hold for the GPU was given up: once ever, and in the frame that the worker waits for.
    #[cfg(feature = "intercept")]
    gpu_may_need_the_program: bool,
    frame_was_held_up: bool,
    program_has_ended: bool,
}

impl State {
    fn wants(&self, job: Job) -> bool {
        let first = self.requests.front().map(|(id, ..)| *id);
        match job {
            Job::Capture(id) => first == Some(id),
            Job::Live(id) => first.is_none() && self.live.as_ref().is_some_and(|it| it.id == id),
            Job::Cleanup => true,
        }
    }

    fn keep(&mut self, job: Job, result: Result<Capture, Failure>) {
        // Live mode can fail in every frame, whether or not anyone polls.
        let of_live = self.results.iter().filter(|(job, _)| matches!(job, Job::Live(_)));
        if matches!(job, Job::Capture(_)) || of_live.count() < QUEUE_LENGTH {
            self.results.push_back((job, result));
        }
    }

    /// An offer outlives its job until the worker wakes up.
    fn offer(&self) -> Option<&FrameLease> {
        self.offers.front().filter(|offer| self.wants(offer.job))
    }
}

#[derive(Default)]
pub(crate) struct Profiler {
    state: Lock<State, { rank::PROFILER }>,
    changed: Condvar,
    range_session: Lock<Option<RangeSession>, { rank::RANGE_SESSION }>,
    /// Outside the lock, which an exit from a signal handler may find taken.
    is_stopping: AtomicBool,
    /// Why it was stopped from the start.
    refusal: Option<Error>,
    sink: Option<Sink>,
    /// Each result replaces the one before it, so unfinished ones are worth giving.
    gives_drafts: bool,
    /// Says whether the median of the repeats so far will do.
    is_enough: Option<Enough>,
    /// Says whether a capture is to go on, and take the counters that its findings call for.
    pub wants_causes: Option<Enough>,
    /// Set if its captures are to measure lines.
    pub prober: OnceLock<Arc<dyn Prober>>,
    /// For how long any thread has been held.
    held_ns: AtomicU64,
}

impl Profiler {
    /// With a `refusal`, each request fails with that.
    #[cfg(feature = "intercept")]
    pub fn new(
        sink: Option<Sink>,
        gives_drafts: bool,
        is_enough: Option<Enough>,
        wants_causes: Option<Enough>,
        refusal: Option<Error>,
    ) -> Self {
        let is_stopping = refusal.is_some().into();
        Self {
            is_stopping,
            refusal,
            sink,
            gives_drafts,
            is_enough,
            wants_causes,
            ..Self::default()
        }
    }

    /// For how long the program has been held in all.
    pub fn total_held(&self) -> Duration {
        Duration::from_nanos(self.held_ns.load(Ordering::Relaxed))
    }

    pub fn is_stopping(&self) -> bool {
        !crate::ENABLED || self.is_stopping.load(Ordering::SeqCst)
    }

    /// Why it takes no requests, if it does not.
    pub fn status(&self) -> Result<()> {
        match self.is_stopping() {
            true => Err(self.refusal.clone().unwrap_or_else(Error::stopped)),
            false => Ok(()),
        }
    }

    /// Ends every job for good, and tells the worker to end. Inside a lock it takes no other.
    pub fn stop(&self) {
        self.is_stopping.store(true, Ordering::SeqCst);
        if crate::sync::holds_a_lock() { self.changed.notify_all() } else { self.end_jobs() }
    }

    /// The range profiler's session, while one is open.
    pub(super) fn range_session(&self) -> Guard<'_, Option<RangeSession>> {
        self.range_session.lock()
    }

    fn state(&self) -> Guard<'_, State> {
        self.state.lock()
    }

    fn deliver(&self, job: Job, result: Result<Capture, Failure>) {
        if let Some(sink) = &self.sink {
            return sink(result);
        }
        self.update(|state| state.keep(job, result));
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
            let left = deadline.map(|it| it.checked_duration_since(Instant::now()).ok_or(()));
            state = state.wait(&self.changed, left.transpose().ok()?);
        }
    }
}
