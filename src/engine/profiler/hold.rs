//! Holding a program between frames, so that the frames of a capture follow each other.

use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use super::{Activity, Profiler, State, WAIT_LIMIT};

/// The GPU may be waiting for the program after all, in a way that cannot be seen.
const GPU_LIMIT: Duration = Duration::from_millis(240);
const STEP: Duration = Duration::from_micros(200);

/// What the program allows.
pub(crate) struct Hold<'a> {
    /// False while its work may be waiting for its own next call.
    pub is_allowed: &'a dyn Fn() -> bool,
    /// Does the worker's chores, if the queue is free.
    pub do_chores: &'a dyn Fn(),
    /// Nothing of the program's is on the GPU yet, or nothing more will be.
    pub is_patient: bool,
    /// The number of its next frame. `None` if a person is watching, who would see it stand still.
    pub frame: Option<u64>,
}

impl Profiler {
    pub fn is_live(&self) -> bool {
        self.state().live.is_some()
    }

    /// Has the next capture count its holds from now.
    pub fn forget_holds(&self) {
        self.state().held_before = self.total_held();
    }

    /// Whether a capture is under way, and no wait for the GPU has been given up.
    pub fn may_wait_for_gpu(&self) -> bool {
        let state = self.state();
        state.has_had_a_frame && !state.gpu_may_need_the_program
    }

    /// Notes that the program was held in vain. The frame under way is not reported.
    pub fn give_up_on_gpu(&self) {
        let mut state = self.state();
        (state.gpu_may_need_the_program, state.frame_was_held_up) = (true, true);
    }

    /// The gap, in timestamps, that the next frame is to be recorded with, if it is to be measured.
    /// Waits for that as far as `hold` allows.
    pub fn wait_for_offer(&self, hold: &Hold) -> Option<u32> {
        let mut gap = None;
        self.hold_while(hold, |state| {
            if !std::mem::replace(&mut state.is_asked, true) {
                self.changed.notify_all();
            }
            gap = state.offer().map(|it| it.slot.frame.spec.instrumentation.gap());
            let is_starting = state.live.is_some() && (!state.live_running || state.live_restarts);
            gap.is_none() && (is_starting || !state.requests.is_empty()) && !state.runs_on(hold)
        });
        gap
    }

    /// Says that no more frames will come, and waits for the result that needs none.
    pub fn finish(&self, hold: &Hold) {
        (hold.do_chores)();
        self.update(|state| {
            (state.live, state.program_has_ended) = (None, true);
            state.requests.truncate(state.has_had_a_frame.into());
        });
        self.hold_while(hold, |state| !state.requests.is_empty());
    }

    fn hold_while(&self, hold: &Hold, mut is_needed: impl FnMut(&mut State) -> bool) {
        let (began, mut gpu_since) = (Instant::now(), None);
        loop {
            (hold.do_chores)();
            let mut state = self.state();
            if !is_needed(&mut state) || self.is_stopping() || began.elapsed() > WAIT_LIMIT {
                return;
            }
            // A frame that is not closed is waiting for a thread that has the queue.
            let is_on_gpu = state.activity == Activity::AwaitingGpu && !hold.is_patient
                || !state.unclosed.is_empty();
            gpu_since = is_on_gpu.then(|| gpu_since.unwrap_or_else(Instant::now));
            let (has_ended, is_in_vain) = (state.program_has_ended, state.gpu_may_need_the_program);
            drop(state);
            if gpu_since.is_some_and(|since| since.elapsed() > GPU_LIMIT) {
                return self.give_up_on_gpu();
            } else if !has_ended && (gpu_since.is_some() && is_in_vain || !(hold.is_allowed)()) {
                return;
            }
            let asleep = Instant::now();
            std::thread::sleep(STEP);
            let (counted, now) = (&mut self.state().held_until, Instant::now());
            let held = now - counted.replace(now).unwrap_or(asleep).max(asleep);
            self.held_ns.fetch_add(held.as_nanos() as u64, Ordering::Relaxed);
        }
    }
}

impl State {
    /// A program runs on while samples are decoded. But one that nobody watches may end at any
    /// moment, so while more frames are needed it gets only half as many again as it has had.
    fn runs_on(&mut self, hold: &Hold) -> bool {
        match (self.activity, hold.frame) {
            (Activity::Decoding { is_last }, Some(frame))
                if !is_last || self.requests.len() > 1 =>
            {
                frame < *self.runs_on_until.get_or_insert(frame + frame / 2)
            }
            (activity, _) => matches!(activity, Activity::Decoding { .. }),
        }
    }
}
