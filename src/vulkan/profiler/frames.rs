//! The calls that a renderer makes on its queue in every frame.

use std::sync::Arc;
use std::time::Instant;

use ash::vk;

use super::VulkanProfiler;
use crate::Result;
use crate::sdk::{RangeSession, lock};
use crate::vulkan::slot::{Purpose, Slot};
use crate::vulkan::{Frame, RangeId, Recorder};

impl VulkanProfiler {
    /// Starts a frame, before any of its ranges is recorded. A measured frame submits a small
    /// command buffer of the profiler's own; an idle one makes no Vulkan call.
    ///
    /// The next frame may begin before this one has ended.
    ///
    /// # Safety
    /// No other thread may use the queue during the call.
    pub unsafe fn begin_frame(&mut self) -> Frame {
        if self.worker.is_none() {
            return Frame::default();
        }
        let number = self.next_frame;
        self.next_frame += 1;
        // SAFETY: passed on to the caller.
        unsafe { self.do_chores() };

        let mut state = self.link.state();
        let capturing = !state.requests.is_empty();
        let now = capturing.then(Instant::now);
        if let (Some(now), Some(last)) = (now, std::mem::replace(&mut self.last_begin, now)) {
            state.frame_period = now - last;
        }
        // An offer outlives a cancellation until the worker wakes up.
        let wanted = capturing || state.live.is_some();
        let offer = state
            .offers
            .front()
            .is_some_and(|slot| wanted && capturing != (slot.purpose == Purpose::Live));
        let offer = offer.then(|| state.offers.pop_front()).flatten();
        state.lost_frames +=
            u64::from(offer.is_none() && state.live_running && wanted && !capturing);
        drop(state);

        // SAFETY: passed on to the caller.
        let slot = offer.and_then(|slot| unsafe { self.open(slot, number) });
        Frame { measured: slot.map(|slot| (slot, self.link.clone())), capturing }
    }

    /// Ends a frame, after its last submit.
    ///
    /// # Safety
    /// No other thread may use the queue during the call.
    pub unsafe fn end_frame(&mut self, mut frame: Frame) {
        let own = frame.measured.take_if(|(_, link)| Arc::ptr_eq(link, &self.link));
        if let (Some((slot, _)), Some(_)) = (own, &self.worker) {
            // SAFETY: passed on to the caller.
            unsafe { self.close(slot) };
        }
    }

    /// Opens a range on the queue itself, around whole submits whose command buffers you cannot
    /// record into. In a measured frame this is a submit.
    ///
    /// # Safety
    /// No other thread may use the queue during the call, and `frame` must be this profiler's.
    pub unsafe fn queue_push(&self, frame: &Frame, name: &str) -> RangeId {
        if self.worker.is_none() {
            return RangeId::IDLE;
        }
        // SAFETY: passed on to the caller.
        unsafe {
            self.engines.gpu.begin_label(None, name);
            on_queue(frame, |recorder| recorder.push(name)).unwrap_or(RangeId::IDLE)
        }
    }

    /// Closes a range on the queue.
    ///
    /// # Safety
    /// As for [`queue_push`](Self::queue_push).
    pub unsafe fn queue_pop(&self, frame: &Frame, range: RangeId) {
        if self.worker.is_some() {
            // SAFETY: passed on to the caller.
            unsafe {
                on_queue(frame, |recorder| recorder.pop(range));
                self.engines.gpu.end_label(None);
            }
        }
    }

    /// Closes dropped frames, and runs the worker's errand.
    pub(super) unsafe fn do_chores(&self) {
        let mut state = self.link.state();
        let (abandoned, errand) = (std::mem::take(&mut state.abandoned), state.errand.take());
        drop(state);
        // SAFETY: passed on to the caller.
        abandoned.into_iter().for_each(|slot| unsafe { self.close(slot) });
        if let Some(errand) = errand {
            errand();
            self.link.update(|state| state.errand_done = true);
        }
    }

    unsafe fn open(&self, mut slot: Box<Slot>, number: u64) -> Option<Box<Slot>> {
        // SAFETY: passed on to the caller.
        unsafe {
            if let Err(error) = slot.begin(number) {
                slot.fail(error);
                self.link.update(|state| state.returned.push_back(slot));
            } else if let Err(error) = self.in_native_frame(&slot, |session| session.begin_pass()) {
                slot.fail(error);
                self.close(slot);
            } else {
                if slot.start.fence().is_some() {
                    self.link.update(|_| ());
                }
                return Some(slot);
            }
        }
        None
    }

    unsafe fn close(&self, mut slot: Box<Slot>) {
        // SAFETY: passed on to the caller.
        let outcomes =
            unsafe { [self.in_native_frame(&slot, |session| session.end_pass()), slot.end()] };
        outcomes.into_iter().filter_map(Result::err).for_each(|error| slot.fail(error));
        self.link.update(|state| state.returned.push_back(slot));
    }

    fn in_native_frame(
        &self,
        slot: &Slot,
        call: impl FnOnce(&mut RangeSession) -> Result<()>,
    ) -> Result<()> {
        if !slot.sheet.mode.native.is_active() {
            return Ok(());
        }
        lock(&self.link.native).as_mut().map_or(Ok(()), call)
    }
}

unsafe fn on_queue<T>(frame: &Frame, record: impl FnOnce(Recorder) -> T) -> Option<T> {
    let (slot, _) = frame.measured.as_ref()?;
    // SAFETY: passed on to the caller.
    let submitted = unsafe {
        slot.submit(vk::Fence::null(), |commands| {
            record(Recorder::unlabelled(&slot.sheet, commands))
        })
    };
    submitted.map_err(|error| slot.fail(error)).ok()
}
