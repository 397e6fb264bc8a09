//! A profiled device between its program and the engine: which frames are measured, and how marked.
//!
//! The program is held only in [`Session::hold`], under no lock of ours.

use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex, OnceLock};

use ash::vk;

use super::frame_log::{Entry, FrameLog};
use super::instance::Instance;
use super::options::{Detail, Options};
use super::queue::Queue;
use super::semaphores::Semaphores;
use crate::Result;
use crate::command_log::{FrameEnd, Outcome};
use crate::engine::{Chores, Hold, OpenFrame, Profiler, Worker};
use crate::error::log_failure;
use crate::gpu::{OPEN_GAP, Opening, QueryAllocator};
use crate::sync::{Lock, lock, rank};

/// Stand for a gap: the next frame is not to be marked, or the engine has yet to be asked.
pub(super) const UNMARKED: u32 = u32::MAX;
pub(super) const UNDECIDED: u32 = u32::MAX - 1;

pub(super) struct Session {
    pub options: Options,
    pub profiler: Arc<Profiler>,
    pub log: Lock<FrameLog, { rank::LOG }>,
    pub semaphores: Arc<Semaphores>,
    instance: Arc<Instance>,
    queries: Arc<QueryAllocator>,
    /// The profiler's own queue, and the worker that measures frames on it.
    engine: OnceLock<Result<(Arc<Queue>, Mutex<Worker>)>>,
    /// What command buffers that begin now are to be recorded with, and what the last were. It is
    /// [`OPEN_GAP`] while a stretch is wanted.
    pub gap: AtomicU32,
    last_gap: AtomicU32,
    /// The stretch's own gap, and how many more boundaries may have that.
    pub stretch_gap: AtomicU32,
    pub gaps_left: AtomicU32,
}

impl Session {
    pub fn new(
        options: Options,
        instance: Arc<Instance>,
        queries: Arc<QueryAllocator>,
        semaphores: Arc<Semaphores>,
    ) -> Self {
        Self {
            profiler: Arc::new(Profiler::new(
                options.sink.clone(),
                options.improves,
                options.is_enough.clone(),
                options.wants_causes.clone(),
                None,
            )),
            log: Lock::new(FrameLog::new(options.frame_end, options.keeps_log)),
            gap: UNMARKED.into(),
            stretch_gap: UNDECIDED.into(),
            gaps_left: 0.into(),
            last_gap: UNMARKED.into(),
            engine: OnceLock::new(),
            options,
            instance,
            queries,
            semaphores,
        }
    }

    pub fn is_one_frame(&self) -> bool {
        self.options.frame_end == FrameEnd::All
    }

    /// Whether one is in progress, or is to begin with the next draw or dispatch.
    pub fn wants_stretch(&self) -> bool {
        self.gap.load(Ordering::Relaxed) == OPEN_GAP
    }

    fn main_queue(&self) -> Option<&Arc<Queue>> {
        Some(&self.engine.get()?.as_ref().ok()?.0)
    }

    pub fn is_main(&self, queue: &Queue) -> bool {
        self.main_queue().is_some_and(|main| std::ptr::eq(&**main, queue))
    }

    /// The gap that the frame's command buffers are to have, if it may be measured. The first call
    /// after a frame's end asks the engine, and may hold the program for that. `queue` gives the one
    /// to measure on if no frame has told.
    #[inline]
    pub fn gap(self: &Arc<Self>, queue: impl FnOnce() -> Option<Arc<Queue>>) -> Option<u32> {
        let gap = match self.gap.load(Ordering::Relaxed) {
            UNDECIDED => self.decide(queue),
            gap => gap,
        };
        Some(gap).filter(|&gap| gap < UNDECIDED)
    }

    #[cold]
    fn decide(self: &Arc<Self>, queue: impl FnOnce() -> Option<Arc<Queue>>) -> u32 {
        let is_ready = !self.profiler.is_idle() && self.start_worker(queue);
        let gap = is_ready.then(|| self.wait_for_offer()).flatten().or_else(|| {
            let last = self.last_gap.load(Ordering::Relaxed);
            let kept = Some(last).filter(|&gap| gap != UNMARKED && self.log.lock().records_ahead);
            // A live frame that finds no offer is counted as lost.
            kept.or(self.profiler.is_live().then_some(0))
                .filter(|_| is_ready && !self.profiler.is_idle())
        });
        let (gap, order) = (gap.unwrap_or(UNMARKED), Ordering::Relaxed);
        let decided = self.gap.compare_exchange(UNDECIDED, gap, order, order);
        decided.map(|_| (self.last_gap.store(gap, order), gap).1).unwrap_or_else(|other| other)
    }

    pub fn start_worker(self: &Arc<Self>, queue: impl FnOnce() -> Option<Arc<Queue>>) -> bool {
        if self.engine.get().is_none() {
            let busiest = self.log.lock().last_busiest.clone();
            let Some(queue) = busiest.or_else(queue) else { return false };
            let (this, sdk) = (Arc::downgrade(self), self.options.sdk.clone());
            let at_exit = move || this.upgrade().iter().for_each(|session| session.finish());
            self.engine.get_or_init(|| {
                let worker =
                    Worker::start(&self.profiler, &self.queries, queue.own.clone(), sdk, at_exit);
                Ok((queue, worker?.into()))
            });
        }
        let error = self.engine.get().and_then(|engine| engine.as_ref().err());
        error.inspect(|error| self.profiler.fail_jobs(error)).is_none()
    }

    pub fn wait_for_offer(&self) -> Option<u32> {
        let holds = self.options.holds || self.is_one_frame();
        // Another thread may have begun the frame, which cannot end while this one is held.
        let is_allowed =
            || holds && self.log.lock().began.is_none() && self.semaphores.are_all_signalled();
        let has_worked = self.log.lock().working_submits > 0;
        self.hold(&is_allowed, self.is_one_frame() || !has_worked, Profiler::wait_for_offer)
    }

    /// Whether a capture may wait for work that has been submitted.
    pub fn may_wait_for_gpu(&self) -> bool {
        self.profiler.may_wait_for_gpu() && self.semaphores.are_all_signalled()
    }

    fn hold<T>(
        &self,
        is_allowed: &dyn Fn() -> bool,
        is_patient: bool,
        wait: fn(&Profiler, &Hold) -> T,
    ) -> T {
        let log = self.log.lock();
        // No work may come between a stretch and its sequel.
        let frame = if self.wants_stretch() { 0 } else { log.frames.count };
        let frame = Some(frame).filter(|_| !log.frames.is_presenting(log.now));
        drop(log);
        let is_patient = is_patient && self.semaphores.are_all_signalled();
        wait(
            &self.profiler,
            &Hold { is_allowed, do_chores: &|| self.do_chores(), is_patient, frame },
        )
    }

    /// Begins the frame, unless it has begun, and says whether it is measured. It comes before a
    /// submit, with its launches, or before a queue's label.
    pub fn begin_frame(self: &Arc<Self>, queue: &Arc<Queue>, launches: Option<u64>) -> bool {
        self.end_if_overdue();
        let mut log = self.log.lock();
        if log.began.is_some() || !queue.can_be_profiled {
            return log.slot().is_some();
        }
        drop(log);
        let gap = self.gap(|| Some(queue.clone()));
        if gap == Some(OPEN_GAP) {
            self.begin_stretch(queue, launches);
        } else if gap.is_some() && self.profiler.is_capturing() {
            // The worker takes its offer back now and then, to empty the record buffer.
            self.wait_for_offer();
        }
        let mut log = self.log.lock();
        if log.began.is_none() && gap != Some(OPEN_GAP) && !self.wants_stretch() {
            let frame = gap.map(|_| self.profiler.begin_frame(log.frames.count));
            log.begin(frame.unwrap_or_else(OpenFrame::default));
        }
        let is_measured = log.slot().is_some();
        drop(log);
        (is_measured && !self.is_main(queue)).then(|| self.do_chores());
        is_measured
    }

    /// Appends an entry that is no submit.
    pub fn note(&self, entry: Entry) {
        let has_ended = self.append(&mut self.log.lock(), entry);
        has_ended.then(|| self.do_chores());
    }

    /// Says whether it ended a frame, which leaves a chore.
    pub fn append(&self, log: &mut FrameLog, entry: Entry) -> bool {
        log.tick(self.profiler.total_held());
        let outcome = log.append(entry);
        if outcome == Outcome::Nothing {
            return false;
        }
        let is_due = outcome != Outcome::Broken && log.frames.count >= self.options.skipped_frames;
        let is_planned = is_due && self.plans_frame(log);
        if self.wants_stretch() {
            if !is_planned {
                return false;
            }
            self.end_stretch(log, false);
        } else if outcome == Outcome::Ended {
            self.end_frame(log);
        }
        drop(log.take_frame());
        log.began = None;
        is_planned.then(|| self.request_frame(log));
        // Live mode follows frames as they change.
        let is_due =
            is_due && (log.has_settled || self.options.improves || self.profiler.is_live());
        self.gap.store(if is_due { UNDECIDED } else { UNMARKED }, Ordering::Relaxed);
        true
    }

    pub fn end_frame(&self, log: &mut FrameLog) {
        let mut frame = log.take_frame();
        if let Some(slot) = frame.slot_mut() {
            let (own, settling) = (&mut slot.frame.log, &log.frames.settling);
            own.names_command_buffers = self.options.detail == Detail::Labels;
            own.unmeasured.extend(self.instance.unknown_commands());
            if !own.rhythm.is_stretch {
                (own.is_unusual, own.rhythm) = (settling.is_unusual(), settling.rhythm());
                own.rhythm.is_unsettled = !log.plans.is_empty() && !settling.is_settled();
            }
        }
        frame.close_later();
    }

    /// What must come next on the profiler's queue, for a thread that has it.
    pub fn take_chores(&self, log: &mut FrameLog) -> (Chores, Option<Opening>) {
        (self.profiler.take_chores(), log.slot().and_then(|slot| slot.opening()))
    }

    /// Closes and opens frames on the profiler's queue, unless the program is in a call on it. That
    /// call then does it.
    pub fn do_chores(&self) {
        let Some(queue) = self.main_queue().filter(|queue| queue.own.gpu.is_open()) else { return };
        let Some(_alone) = queue.borrow() else { return };
        let (chores, opening) = self.take_chores(&mut self.log.lock());
        // SAFETY: the queue is ours.
        unsafe {
            chores.run(&self.profiler);
            if let Some(opening) = opening {
                log_failure(opening.submit(&queue.own));
                self.profiler.lead_in_submitted();
            }
        }
    }

    /// Gets the result that needs no further frame, as the device or the process ends.
    pub fn finish(&self) {
        let mut log = self.log.lock();
        let had_stretch = self.wants_stretch();
        had_stretch.then(|| self.end_stretch(&mut log, false));
        drop(log.take_frame());
        log.plans.clear();
        self.gap.store(UNMARKED, Ordering::Relaxed);
        drop(log);
        self.hold(&|| true, had_stretch, Profiler::finish);
    }

    /// Drops the requests and the frame in progress, and has the worker end.
    pub fn close(&self) {
        self.gap.store(UNMARKED, Ordering::Relaxed);
        let mut log = self.log.lock();
        drop(log.take_frame());
        log.plans.clear();
        drop(log);
        self.do_chores();
        self.profiler.stop();
    }

    /// # Safety
    /// The device must be closed and alive, and no other thread may use these queues of it.
    pub unsafe fn shut_down(&self, queues: &[vk::Queue]) -> Option<Result<()>> {
        let (_, worker) = self.engine.get()?.as_ref().ok()?;
        // SAFETY: passed on to the caller.
        Some(unsafe { lock(worker).shutdown(queues) })
    }
}
