//! What the worker does with the mailbox.

use std::collections::VecDeque;
use std::mem::take;
use std::sync::Arc;
use std::time::Duration;

use super::{Mailbox, QUEUE_LENGTH, QueueTask, State};
use crate::capture::{Capture, Overview};
use crate::engine::failure::Failure;
use crate::engine::job::{Goal, Job, JobEnd};
use crate::engine::lease::FrameLease;
use crate::{Engine, Request};

/// What the worker is to do next.
pub(in crate::engine) enum Order {
    Run(Job, Request, Goal),
    /// Give the counters back, and say when they are [released](Mailbox::released).
    Release,
}

impl Mailbox {
    /// Sleeps until there is something to do; `None` at a shutdown.
    pub fn next_order(&self) -> Option<Order> {
        let order = |state: &mut State| {
            if state.release {
                return Some(Order::Release);
            } else if let Some((id, request, goal)) = state.requests.front() {
                return Some(Order::Run(Job::Capture(*id), request.clone(), *goal));
            }
            let live = state.live.as_ref()?;
            let request = live.request.clone();
            let request =
                if live.durations_only { request.engine(Engine::Timing) } else { request };
            Some(Order::Run(Job::Live(live.id), request, Goal::Measure))
        };
        self.wait_during(Job::Cleanup, None, order).ok()?
    }

    pub fn released(&self) {
        self.update(|state| state.release = false);
    }

    pub fn stopped(&self) {
        self.update(|state| state.stopped = true);
    }

    /// Fails if nobody wants the job's result any more.
    pub fn check(&self, job: Job) -> Result<(), JobEnd> {
        if self.state().wants(job) { Ok(()) } else { Err(JobEnd::Interrupted) }
    }

    /// Ends a job, which has no result if it was interrupted.
    pub fn finish_job(&self, job: Job, result: Option<Result<Capture, Failure>>) {
        self.update(|state| {
            (state.live_running, state.empty_frames, state.held) = (false, 0, None);
            match (job, result.filter(|_| state.wants(job))) {
                (Job::Capture(_), Some(result)) => {
                    state.requests.pop_front();
                    state.results.push_back((job, result));
                }
                (Job::Live(id), Some(Err(failure))) => {
                    // Durations need no counters, so they can go on after those have failed.
                    state.live = state.live.take().and_then(|mut live| {
                        let had_counters = live.request.wants_counters() && !live.durations_only;
                        live.durations_only = true;
                        (had_counters && live.request.engine.is_none()).then_some(live)
                    });
                    state.report_live(id, failure);
                }
                _ => {}
            }
        });
    }

    /// With `must_match`, the renderer is asked to hold still from this frame until the job ends.
    pub fn offer(&self, lease: FrameLease, must_match: bool) {
        self.update(|state| {
            state.held = must_match.then_some(lease.job);
            state.offers.push_back(lease);
        });
    }

    /// How many offers no frame has taken.
    pub fn open_offers(&self) -> usize {
        self.state().offers.len()
    }

    pub fn take_offers(&self) -> VecDeque<FrameLease> {
        take(&mut self.state().offers)
    }

    pub fn take_returned(&self) -> VecDeque<FrameLease> {
        take(&mut self.state().returned)
    }

    /// The next frame to end; `None` if none does within the limit.
    pub fn wait_for_frame(
        &self,
        job: Job,
        limit: Option<Duration>,
    ) -> Result<Option<FrameLease>, JobEnd> {
        self.wait_during(job, limit, |state| state.returned.pop_front())
    }

    /// Waits until the frame with this ticket `has_begun`, or has come back because it could not.
    pub fn wait_for_begin(
        &self,
        job: Job,
        ticket: u64,
        has_begun: impl Fn() -> bool,
    ) -> Result<(), JobEnd> {
        let is_back = |state: &State| state.returned.iter().any(|lease| lease.ticket == ticket);
        self.wait_during(job, None, |state| (has_begun() || is_back(state)).then_some(())).map(drop)
    }

    /// Counts the frames in a row that had no range.
    pub fn count_frame(&self, is_empty: bool) {
        self.update(|state| {
            state.empty_frames = if is_empty { state.empty_frames.saturating_add(1) } else { 0 }
        });
    }

    /// The time between the renderer's last two frames.
    pub fn frame_period(&self) -> Duration {
        self.state().frame_period
    }

    /// Starts taking readings, if there is a monitor.
    #[cfg(feature = "monitor")]
    pub fn start_readings(&self) -> Option<crate::monitor::Window> {
        self.state().monitor.as_ref().map(|monitor| monitor.start())
    }

    /// Has the render thread run a task in its next `begin_frame`, and waits for that.
    pub fn run_on_queue(&self, job: Job, task: QueueTask) -> Result<(), JobEnd> {
        self.update(|state| (state.task, state.task_done) = (Some(task), false));
        let done = self.wait_during(job, None, |state| state.task_done.then_some(()));
        let unstarted = self.state().task.take();
        // One that has begun may open a session, which the clean-up must find.
        if unstarted.is_none() {
            self.wait(None, |state| (state.task_done || state.stop).then_some(()));
        }
        done.map(drop)
    }

    /// From now on, a frame that finds no offer counts as lost.
    pub fn live_began(&self) {
        self.state().live_running = true;
    }

    /// Delivers a live frame, and a mistake that was made in recording it.
    pub fn publish_live(
        &self,
        job: Job,
        frame: Capture,
        overview: Arc<Overview>,
        mistake: Option<Failure>,
    ) -> Result<(), JobEnd> {
        let mut state = self.state();
        let (Job::Live(id), true) = (job, state.wants(job)) else {
            return Err(JobEnd::Interrupted);
        };
        if let Some(mistake) = mistake {
            state.report_live(id, mistake);
        }
        // Frames can end in another order than they began.
        let number = frame.frame.number;
        let at = state.live_frames.partition_point(|other| other.frame.number < number);
        state.live_frames.insert(at, frame);
        let oldest =
            (state.live_frames.len() > QUEUE_LENGTH).then(|| state.live_frames.pop_front());
        state.lost_frames += u64::from(oldest.is_some());
        let is_newest = state.overview.as_ref().is_none_or(|shown| shown.frame.number < number);
        let _previous = is_newest.then(|| state.overview.replace(overview));
        // The old ones are freed outside the lock.
        drop(state);
        Ok(())
    }

    fn wait_during<T>(
        &self,
        job: Job,
        limit: Option<Duration>,
        mut ready: impl FnMut(&mut State) -> Option<T>,
    ) -> Result<Option<T>, JobEnd> {
        let ready = |state: &mut State| {
            if state.wants(job) { ready(state).map(Ok) } else { Some(Err(JobEnd::Interrupted)) }
        };
        self.wait(limit, ready).transpose()
    }
}
