//! Turning a request into the engine's captures, as its schedule says: stretches, then frames.
//!
//! The engine is asked for a stretch only at the first draw or dispatch, so a program that is still
//! loading, or never launches anything, holds no counters.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use super::frame_log::{FrameLog, Plan};
use super::queue::Queue;
use super::session::{Session, UNDECIDED, UNMARKED};
use crate::Request;
use crate::command_log::{Awaited, Schedule, Unmeasured};
use crate::gpu::OPEN_GAP;

const STRETCH_LIMIT: Duration = Duration::from_secs(1);
/// A stretch has long gaps, and so many take about as long as it lasts. Later boundaries have none.
const MOST_GAPS: u32 = 8192;

impl Session {
    pub fn request_capture(&self, request: Request) {
        if !self.is_one_frame() && !self.options.improves {
            return self.profiler.request_capture(request);
        }
        let log = &mut *self.log.lock();
        log.tick(self.profiler.total_held());
        let with_stretch = self.options.has_stretches
            && self.options.skipped_frames == 0
            && !log.frames.settling.repeats();
        let schedule = match self.is_one_frame() {
            true => Schedule::one_stretch(),
            false => Schedule::new(with_stretch, log.now),
        };
        log.plans.push_back(Plan { request, schedule, is_asked: false });
        match log.plans.len() {
            1 => self.begin_plan(log),
            _ => _ = self.review_plans(log),
        }
    }

    fn begin_plan(&self, log: &mut FrameLog) {
        self.options.improves.then(|| self.profiler.forget_holds());
        if log.plans.front().is_some_and(|plan| plan.schedule.wants_stretch()) {
            drop(log.take_frame());
            log.began = None;
            self.profiler.prober.get().iter().for_each(|it| it.reset());
            self.want_stretch();
        } else if self.wants_stretch() {
            self.gap.store(UNMARKED, Ordering::Relaxed);
        }
    }

    fn want_stretch(&self) {
        self.stretch_gap.store(UNDECIDED, Ordering::Relaxed);
        self.gaps_left.store(MOST_GAPS, Ordering::Relaxed);
        self.gap.store(OPEN_GAP, Ordering::Relaxed);
    }

    /// Ends a plan that has its best answer, or that the next has overtaken. Says what the one in
    /// progress waits for.
    pub fn review_plans(&self, log: &mut FrameLog) -> Option<Awaited> {
        log.tick(self.profiler.total_held());
        let (is_overtaken, is_busy) = (log.plans.len() > 1, self.profiler.is_capturing());
        let (schedule, settling) = (&mut log.plans.front_mut()?.schedule, &log.frames.settling);
        if self.is_one_frame() || is_busy && schedule.has_taken_a_frame() {
            return None;
        } else if is_busy || !is_overtaken && !schedule.is_done(settling, log.now) {
            return Some(settling.awaited());
        }
        log.plans.pop_front();
        self.begin_plan(log);
        None
    }

    /// Whether the plan wants the frame that begins now.
    pub fn plans_frame(&self, log: &FrameLog) -> bool {
        log.plans.front().is_some_and(|Plan { schedule, is_asked, .. }| {
            // The engine would take the frame for that stretch.
            let awaits_stretch = *is_asked && log.began.is_none();
            schedule.wants_frame(&log.frames.settling, log.now)
                && !awaits_stretch
                && !(schedule.has_taken_a_frame() && self.profiler.is_capturing())
        })
    }

    pub fn request_frame(&self, log: &mut FrameLog) {
        let Some(plan) = log.plans.front_mut() else { return };
        plan.schedule.take_frame(&log.frames.settling, log.now);
        self.profiler.request_quietly(plan.request.clone());
    }

    /// The length of an [`OPEN_GAP`] before the next command. For a first launch it asks the engine,
    /// and may hold the program. `queue` gives the one to measure on.
    pub fn gap_in_stretch(
        self: &Arc<Self>,
        is_launch: bool,
        is_boundary: bool,
        queue: impl FnOnce() -> Option<Arc<Queue>>,
    ) -> u32 {
        let order = Ordering::Relaxed;
        if !self.wants_stretch() {
            return 0;
        } else if self.stretch_gap.load(order) == UNDECIDED && (is_launch || self.is_one_frame()) {
            self.ask_for_stretch(queue);
        }
        let gap = self.stretch_gap.load(order);
        let is_left = || {
            self.gaps_left
                .fetch_update(order, order, |it| it.checked_sub(is_boundary.into()))
                .is_ok()
        };
        if gap != UNDECIDED && is_left() { gap } else { 0 }
    }

    /// Says whether the engine is ready for it.
    fn ask_for_stretch(self: &Arc<Self>, queue: impl FnOnce() -> Option<Arc<Queue>>) -> bool {
        let mut log = self.log.lock();
        let has_begun = log.began.is_some();
        let Some(plan) = log.plans.front_mut().filter(|_| self.wants_stretch() && !has_begun)
        else {
            return false;
        };
        if !std::mem::replace(&mut plan.is_asked, true) {
            self.profiler
                .request_quietly(plan.request.clone().repeat(1).single_frame(STRETCH_LIMIT));
        } else if !self.profiler.is_capturing() {
            // It has failed.
            self.end_stretch(&mut log, false);
            return false;
        }
        drop(log);
        let (gap, order) =
            (self.start_worker(queue).then(|| self.wait_for_offer()).flatten(), Ordering::Relaxed);
        match gap {
            Some(gap) => self.stretch_gap.store(gap, order),
            None => _ = self.stretch_gap.compare_exchange(UNDECIDED, 0, order, order),
        }
        gap.is_some()
    }

    /// Begins it with a submit that launches something, or with a queue's label that may hold one
    /// which has been recorded. If the engine is not ready, a later submit does.
    pub fn begin_stretch(self: &Arc<Self>, queue: &Arc<Queue>, launches: Option<u64>) {
        let is_recorded =
            || self.stretch_gap.load(Ordering::Relaxed) != UNDECIDED && !self.is_one_frame();
        if launches.map_or_else(is_recorded, |launches| launches > 0)
            && self.ask_for_stretch(|| Some(queue.clone()))
        {
            let mut log = self.log.lock();
            if log.began.is_none() && self.wants_stretch() {
                let frame = self.profiler.begin_frame(log.frames.count);
                frame.slot().is_some().then(|| log.begin(frame));
            }
        }
    }

    /// Ends a stretch once its time is up.
    pub fn end_if_overdue(&self) {
        if self.wants_stretch() {
            let mut log = self.log.lock();
            let is_late = log.began.is_some_and(|began| began.elapsed() > STRETCH_LIMIT);
            if self.wants_stretch() && (is_late || log.is_full()) {
                self.end_stretch(&mut log, true);
            }
        }
    }

    /// One that `is_cut` may get a sequel.
    pub fn end_stretch(&self, log: &mut FrameLog, is_cut: bool) {
        let launches = log.launches();
        let Some(Plan { schedule, is_asked, .. }) = log.plans.front_mut() else { return };
        match std::mem::take(is_asked) && is_cut {
            true => schedule.end_stretch(launches.len() as u64, launches.iter().sum()),
            false => schedule.drop_stretches(),
        }
        let has_sequel = schedule.wants_stretch();
        if let Some(own) = log.slot().map(|slot| &mut slot.frame.log) {
            (own.rhythm.is_stretch, own.is_stale) = (true, false);
            own.unmeasured.extend((is_cut && !has_sequel).then_some(Unmeasured::OutsideTheFrame));
        }
        self.end_frame(log);
        log.began = None;
        match has_sequel {
            true => self.want_stretch(),
            false => self.gap.store(UNMARKED, Ordering::Relaxed),
        }
        if self.is_one_frame() {
            log.plans.pop_front();
            self.begin_plan(log);
        }
    }
}
