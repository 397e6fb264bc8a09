//! The calls that a renderer makes on its queue in every frame.

use std::sync::Arc;
use std::time::Instant;

use super::Control;
use crate::Result;
use crate::engine::Frame;
use crate::engine::backend::Purpose;
use crate::engine::frame::Turn;
use crate::sdk::RangeSession;
use crate::sync::lock;

impl Control {
    /// Starts a frame, with a slot if the worker has offered one.
    ///
    /// # Safety
    /// No other thread may use the queue during the call.
    pub unsafe fn begin_frame(&mut self) -> Frame {
        if !self.is_running() {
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
            .is_some_and(|turn| wanted && capturing != (turn.purpose == Purpose::Live));
        let offer = offer.then(|| state.offers.pop_front()).flatten();
        state.lost_frames +=
            u64::from(offer.is_none() && state.live_running && wanted && !capturing);
        drop(state);

        // SAFETY: passed on to the caller.
        let turn = offer.and_then(|turn| unsafe { self.open(turn, number) });
        Frame { measured: turn.map(|turn| (turn, self.link.clone())), capturing }
    }

    /// Ends a frame, after its last submit.
    ///
    /// # Safety
    /// No other thread may use the queue during the call.
    pub unsafe fn end_frame(&mut self, mut frame: Frame) {
        let own = frame.measured.take_if(|(_, link)| Arc::ptr_eq(link, &self.link));
        if let Some((turn, _)) = own
            && self.is_running()
        {
            // SAFETY: passed on to the caller.
            unsafe { self.close(turn) };
        }
    }

    /// Closes dropped frames, and runs the worker's errand.
    pub(super) unsafe fn do_chores(&self) {
        let mut state = self.link.state();
        let (abandoned, errand) = (std::mem::take(&mut state.abandoned), state.errand.take());
        drop(state);
        // SAFETY: passed on to the caller.
        abandoned.into_iter().for_each(|turn| unsafe { self.close(turn) });
        if let Some(errand) = errand {
            errand();
            self.link.update(|state| state.errand_done = true);
        }
    }

    unsafe fn open(&self, mut turn: Turn, number: u64) -> Option<Turn> {
        (turn.number, turn.began) = (number, Instant::now());
        // SAFETY: passed on to the caller; the worker prepares a slot before it offers it.
        unsafe {
            if let Err(error) = turn.slot.begin() {
                turn.slot.fail(error);
                self.give_back(turn);
            } else if let Err(error) = self.in_native_frame(&turn, RangeSession::begin_pass) {
                turn.slot.fail(error);
                self.close(turn);
            } else {
                if turn.has_lead_in {
                    self.link.update(|_| ());
                }
                return Some(turn);
            }
        }
        None
    }

    unsafe fn close(&self, mut turn: Turn) {
        // SAFETY: passed on to the caller.
        unsafe {
            if let Err(error) = self.in_native_frame(&turn, RangeSession::end_pass) {
                turn.slot.fail(error);
            }
            if let Err(error) = turn.slot.end() {
                turn.slot.fail(error);
            }
        }
        self.give_back(turn);
    }

    fn give_back(&self, turn: Turn) {
        self.link.update(|state| state.returned.push_back(turn));
    }

    unsafe fn in_native_frame(
        &self,
        turn: &Turn,
        call: unsafe fn(&mut RangeSession) -> Result<()>,
    ) -> Result<()> {
        if !turn.native {
            return Ok(());
        }
        // SAFETY: passed on to the caller.
        lock(&self.link.native).as_mut().map_or(Ok(()), |session| unsafe { call(session) })
    }
}
