//! What the worker does with the profiler.

use std::collections::VecDeque;
use std::mem::take;
use std::sync::Arc;
use std::time::Duration;

use super::{Activity, Profiler, QUEUE_LENGTH, QueueTask, State};
use crate::capture::{Capture, Overview};
use crate::engine::failure::Failure;
use crate::engine::job::{Goal, Job, JobEnd};
use crate::engine::lease::FrameLease;
use crate::{Engine, Error, Request};

/// What the worker is to do next.
pub(in crate::engine) enum Order {
    Run(Job, Box<Request>, Goal),
    /// Give the counters back, and say when they are [released](Profiler::released).
    Release,
}

impl Profiler {
    /// Sleeps until there is something to do; `None` at a shutdown.
    pub(in crate::engine) fn next_order(&self) -> Option<Order> {
        let order = |state: &mut State| {
            if state.release {
                return Some(Order::Release);
            } else if let Some((id, request, goal)) = state.requests.front() {
                return Some(Order::Run(Job::Capture(*id), request.clone().into(), *goal));
            }
            let live = state.live.as_ref()?;
            let request = live.request.clone();
            let request =
                if live.durations_only { request.engine(Engine::Timing) } else { request };
            Some(Order::Run(Job::Live(live.id), request.into(), Goal::Measure))
        };
        self.wait_during(Job::Cleanup, None, order).ok()?
    }

    pub(in crate::engine) fn released(&self) {
        self.update(|state| state.release = false);
    }

    /// Whether it has been asked for no capture, and not for live mode.
    pub fn is_idle(&self) -> bool {
        let state = self.state();
        state.requests.is_empty() && state.live.is_none()
    }

    /// Fails if nobody wants the job's result any more.
    pub(in crate::engine) fn check(&self, job: Job) -> Result<(), JobEnd> {
        self.wait_during(job, None, |_| Some(())).map(drop)
    }

    /// Fails too if the program will give no further frame.
    pub(in crate::engine) fn expect_frames(&self, job: Job) -> Result<(), JobEnd> {
        self.check(job)?;
        if self.state().program_has_ended { Err(Error::ProgramEnded.into()) } else { Ok(()) }
    }

    pub(in crate::engine) fn set_activity(&self, activity: Activity) {
        self.state().activity = activity;
    }

    /// Whether a hold of the program may have kept the GPU waiting, since this was last asked.
    pub(in crate::engine) fn was_held_up(&self) -> bool {
        take(&mut self.state().frame_was_held_up)
    }

    /// For how long the job in progress has held the program, with those that it improves on.
    pub(in crate::engine) fn time_held(&self) -> Duration {
        let before = self.state().held_before;
        self.total_held() - before
    }

    /// Gives what a job has so far, if that is wanted, for the case that the process dies.
    /// Returns it instead if no more is needed.
    pub(in crate::engine) fn give_draft(&self, draft: impl FnOnce() -> Capture) -> Option<Capture> {
        let (sink, draft) = (self.sink.as_ref().filter(|_| self.gives_drafts)?, draft());
        if self.is_enough.as_ref().is_some_and(|is_enough| is_enough(&draft)) {
            return Some(draft);
        }
        sink(Ok(draft));
        None
    }

    /// Gives a capture that further frames will add to, likewise.
    pub(in crate::engine) fn give_so_far(&self, capture: &Capture) {
        self.set_activity(Activity::Working);
        self.sink.iter().filter(|_| self.gives_drafts).for_each(|sink| sink(Ok(capture.clone())));
    }

    /// Ends a job, which has no result if it was interrupted.
    pub(in crate::engine) fn finish_job(&self, job: Job, result: Option<Result<Capture, Failure>>) {
        let mut result = result.filter(|_| self.check(job).is_ok());
        let has_result = result.is_some();
        // The job stays unfinished meanwhile, so that an exit waits for the sink.
        self.sink.iter().for_each(|sink| result.take().into_iter().for_each(&**sink));
        self.update(|state| {
            (state.live_running, state.empty_frames, state.held) = (false, 0, None);
            (state.activity, state.has_had_a_frame, state.runs_on_until) = Default::default();
            if !self.gives_drafts {
                state.held_before = self.total_held();
            }
            if !has_result || !state.wants(job) {
                return;
            }
            result.into_iter().for_each(|result| state.keep(job, result));
            if state.requests.pop_front().is_none() {
                // Durations need no counters, so they can go on after those have failed.
                state.live = state.live.take().and_then(|mut live| {
                    let had_counters = live.request.wants_counters() && !live.durations_only;
                    live.durations_only = true;
                    (had_counters && live.request.engine.is_none()).then_some(live)
                });
            }
        });
    }

    /// With `must_match`, the renderer is asked to hold still from this frame until the job ends.
    pub(in crate::engine) fn offer(&self, lease: FrameLease, must_match: bool) {
        self.update(|state| {
            state.held = must_match.then_some(lease.job);
            state.offers.push_back(lease);
        });
    }

    /// How many offers no frame has taken.
    pub(in crate::engine) fn open_offers(&self) -> usize {
        self.state().offers.len()
    }

    pub(in crate::engine) fn take_offers(&self) -> VecDeque<FrameLease> {
        take(&mut self.state().offers)
    }

    pub(in crate::engine) fn take_returned(&self) -> VecDeque<FrameLease> {
        take(&mut self.state().returned)
    }

    #[expect(clippy::vec_box)]
    pub(in crate::engine) fn park(&self, slots: Vec<Box<crate::gpu::Slot>>) {
        self.state().parked = slots;
    }

    /// Drops the leases and the task that a stopped worker has left.
    pub(in crate::engine) fn clear(&self) {
        let _parked = take(&mut self.state().parked);
        let _freed_outside_the_lock =
            (self.take_chores(), self.take_offers(), self.take_returned());
    }

    /// The next frame to end; `None` if none does within the limit.
    pub(in crate::engine) fn wait_for_frame(
        &self,
        job: Job,
        limit: Option<Duration>,
    ) -> Result<Option<FrameLease>, JobEnd> {
        let next = |state: &mut State| {
            let has_ended = state.program_has_ended.then_some(Err(Error::ProgramEnded));
            state.returned.pop_front().map(Ok).or(has_ended)
        };
        Ok(self.wait_during(job, limit, next)?.transpose()?)
    }

    /// Waits until the frame with this ticket `has_begun`, or has come back because it could not.
    pub(in crate::engine) fn wait_for_begin(
        &self,
        job: Job,
        ticket: u64,
        limit: Option<Duration>,
        has_begun: impl Fn() -> bool,
    ) -> Result<(), JobEnd> {
        let is_back = |state: &State| {
            state.program_has_ended || state.returned.iter().any(|lease| lease.ticket == ticket)
        };
        self.wait_during(job, limit, |state| (has_begun() || is_back(state)).then_some(()))
            .map(drop)
    }

    /// Waits until an intercepted program comes for an offer.
    pub(in crate::engine) fn wait_until_asked(&self, job: Job) -> Result<(), JobEnd> {
        self.state().is_asked = false;
        let has_come =
            |state: &mut State| (state.is_asked || state.program_has_ended).then_some(());
        self.wait_during(job, None, has_come).map(drop)
    }

    /// Counts the frames in a row that had no range.
    pub(in crate::engine) fn count_frame(&self, is_empty: bool) {
        self.update(|state| {
            state.empty_frames = if is_empty { state.empty_frames.saturating_add(1) } else { 0 }
        });
    }

    /// The time between the renderer's last two frames.
    pub(in crate::engine) fn frame_period(&self) -> Duration {
        self.state().frame_period
    }

    #[cfg(feature = "monitor")]
    pub(in crate::engine) fn monitor(&self) -> Option<crate::monitor::Monitor> {
        self.state().monitor.clone()
    }

    /// Has the render thread run a task in its next `begin_frame`, and waits for that.
    pub(in crate::engine) fn run_on_queue(&self, job: Job, task: QueueTask) -> Result<(), JobEnd> {
        self.update(|state| (state.task, state.task_done) = (Some(task), false));
        let done = self.wait_during(job, None, |state| state.task_done.then_some(()));
        let unstarted = self.state().task.take();
        // One that has begun may open a session, which the clean-up must find.
        if unstarted.is_none() {
            self.wait(None, |state| (state.task_done || self.is_stopping()).then_some(()));
        }
        done.map(drop)
    }

    /// From now on, a frame that finds no offer counts as lost.
    pub(in crate::engine) fn live_began(&self) {
        let mut state = self.state();
        (state.live_running, state.live_restarts, state.unmeasured_frames) = (true, false, 0);
    }

    pub(in crate::engine) fn set_live_restarts(&self, restarts: bool) {
        self.state().live_restarts = restarts;
    }

    /// How many have, since then.
    pub(in crate::engine) fn unmeasured_frames(&self) -> u64 {
        self.state().unmeasured_frames
    }

    /// Delivers a live frame, and a mistake that was made in recording it.
    pub(in crate::engine) fn publish_live(
        &self,
        job: Job,
        frame: Capture,
        overview: Arc<Overview>,
        mistake: Option<Failure>,
    ) -> Result<(), JobEnd> {
        self.check(job)?;
        mistake.into_iter().for_each(|mistake| self.deliver(job, Err(mistake)));
        let mut state = self.state();
        if !state.wants(job) {
            return Err(JobEnd::Interrupted);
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
            let is_wanted = state.wants(job) && !self.is_stopping();
            if is_wanted { ready(state).map(Ok) } else { Some(Err(JobEnd::Interrupted)) }
        };
        self.wait(limit, ready).transpose()
    }
}
