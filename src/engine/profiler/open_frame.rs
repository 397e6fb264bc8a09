//! A frame while the program has it, and all else that the worker needs a thread with the queue for.

use std::fmt;
use std::mem::{replace, take};
use std::sync::Arc;
use std::time::Instant;

use super::{Profiler, QueueTask};
use crate::Result;
use crate::engine::lease::{FrameLease, Pass};
use crate::gpu::{ResultBuffer, Slot};
use crate::metrics::range_profiler::RangeSession;

/// Dropping it skips the frame.
#[derive(Default)]
pub(crate) struct OpenFrame {
    measured: Option<(FrameLease, Arc<Profiler>)>,
    is_capturing: bool,
    /// Whether it must do the same work as the frames around it.
    pub hold_still: bool,
}

/// The frames to close on the queue, and the worker's task.
#[must_use]
pub(crate) struct Chores(Vec<FrameLease>, Option<QueueTask>);

impl Profiler {
    /// Begins a frame, which is measured if the worker has made an offer. Its slot's opening must
    /// come before its work on the queue.
    pub fn begin_frame(self: &Arc<Self>, number: u64) -> OpenFrame {
        let mut state = self.state();
        let is_capturing = !state.requests.is_empty();
        let now = is_capturing.then(Instant::now);
        if let (Some(now), Some(last)) = (now, replace(&mut state.last_begin, now)) {
            state.frame_period = now - last;
        }
        let offer = state.offer().is_some().then(|| state.offers.pop_front()).flatten();
        let is_live = state.live_running && state.live.is_some() && !is_capturing;
        let is_lost = u64::from(is_live && offer.is_none());
        state.lost_frames += is_lost;
        state.unmeasured_frames += is_lost;
        state.has_had_a_frame |= is_capturing && offer.is_some();
        let lease = offer.map(|offer| FrameLease { number, began: Instant::now(), ..offer });
        let hold_still = state.held.is_some_and(|job| state.wants(job));
        OpenFrame { measured: lease.map(|lease| (lease, self.clone())), is_capturing, hold_still }
    }

    pub fn take_chores(&self) -> Chores {
        crate::engine::exit::watch_this_thread();
        let mut state = self.state();
        Chores(take(&mut state.unclosed), state.task.take())
    }

    /// Tells the worker that a lead-in is on the queue.
    pub fn lead_in_submitted(&self) {
        self.update(|_| ());
    }

    /// Leaves a frame for the next thread that has the queue to close.
    pub(in crate::engine) fn close_later(&self, lease: FrameLease) {
        self.update(|state| state.unclosed.push(lease));
    }

    /// Marks the end of a frame on the queue, and gives it back to the worker.
    ///
    /// # Safety
    /// The caller must have the queue to itself.
    unsafe fn close(&self, mut lease: FrameLease) {
        // SAFETY: passed on to the caller.
        let ended = unsafe {
            let passed = self.native_pass(&lease, RangeSession::end_pass);
            passed.and(lease.slot.end())
        };
        lease.slot.note(ended);
        self.update(|state| state.returned.push_back(lease));
    }

    /// Makes the call if the frame is a pass of the range profiler.
    unsafe fn native_pass(
        &self,
        lease: &FrameLease,
        call: unsafe fn(&mut RangeSession, u64) -> Result<()>,
    ) -> Result<()> {
        if lease.slot.frame.spec.instrumentation.native.is_none() {
            return Ok(());
        }
        // SAFETY: passed on to the caller.
        self.range_session().as_mut().map_or(Ok(()), |it| unsafe { call(it, lease.ticket) })
    }
}

impl Chores {
    /// # Safety
    /// They must be this profiler's, and the caller must have its queue to itself.
    pub unsafe fn run(self, profiler: &Profiler) {
        // SAFETY: passed on to the caller.
        self.0.into_iter().for_each(|lease| unsafe { profiler.close(lease) });
        if let Some(task) = self.1 {
            task(&mut profiler.range_session());
            profiler.update(|state| state.task_done = true);
        }
    }
}

impl OpenFrame {
    /// The slot of a measured frame, which has its log and says how to mark it.
    pub fn slot(&self) -> Option<&Slot> {
        self.measured.as_ref().map(|(lease, _)| &*lease.slot)
    }

    pub fn slot_mut(&mut self) -> Option<&mut Slot> {
        self.measured.as_mut().map(|(lease, _)| &mut *lease.slot)
    }

    pub fn pass(&self) -> Option<Pass> {
        self.measured.as_ref()?.0.pass
    }

    /// Begins a measured frame on the queue; if that fails, it is not measured after all.
    /// `reusables` gives the buffers of the command buffers that may run in it and have run before.
    ///
    /// # Safety
    /// The caller must have the queue to itself.
    pub unsafe fn open(&mut self, reusables: impl FnOnce() -> Vec<Arc<ResultBuffer>>) {
        let Some((mut lease, profiler)) = self.measured.take() else { return };
        // SAFETY: passed on to the caller; the worker prepares a slot before it offers it.
        unsafe {
            let opened = lease.slot.open(reusables());
            let opened =
                opened.and_then(|()| profiler.native_pass(&lease, RangeSession::begin_pass));
            if lease.slot.note(opened).is_none() {
                return profiler.close(lease);
            }
        }
        if lease.slot.frame.spec.signals_lead_in {
            profiler.lead_in_submitted();
        }
        self.measured = Some((lease, profiler));
    }

    /// Ends the frame, if it is this profiler's.
    ///
    /// # Safety
    /// The caller must have that profiler's queue to itself.
    pub unsafe fn close_on(mut self, profiler: &Arc<Profiler>) {
        if let Some((lease, _)) = self.measured.take_if(|(_, own)| Arc::ptr_eq(own, profiler)) {
            // SAFETY: passed on to the caller.
            unsafe { profiler.close(lease) };
        }
    }

    /// Ends the frame where the queue may be busy. Closing it there is then a chore.
    #[cfg(feature = "intercept")]
    pub fn close_later(mut self) {
        self.measured.take().into_iter().for_each(|(lease, profiler)| profiler.close_later(lease));
    }
}

impl fmt::Display for OpenFrame {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let hold = if self.hold_still { ": hold the scene still" } else { "" };
        match self.pass() {
            Some(Pass { number, of }) => write!(f, "counter frame {number} of {of}{hold}"),
            None if self.is_capturing => write!(f, "capturing{hold}"),
            None if self.measured.is_some() => f.write_str("live"),
            None => f.write_str("idle"),
        }
    }
}

impl Drop for OpenFrame {
    fn drop(&mut self) {
        if let Some((lease, profiler)) = self.measured.take() {
            profiler.close_later(FrameLease { abandoned: true, ..lease });
        }
    }
}
