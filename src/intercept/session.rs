//! A device's requests and frames, and the engine that measures them.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::device::{Device, Queue};
use super::frames::{Event, Frames, Outcome};
use super::hash::Digest;
use super::measurement::Measurement;
use super::options::{Detail, FrameEnd, Options};
use super::recorder::Kind;
use super::stream::Stream;
use super::submit::Submitted;
use super::unmeasured::Unmeasured;
use crate::engine::Handle;
use crate::error::log_failure;
use crate::{Capture, Failure, Request};

const HOLD_LIMIT: Duration = Duration::from_secs(10);
const HOLD_STEP: Duration = Duration::from_micros(200);
/// The length of the one frame of [`FrameEnd::All`].
const ALL_LIMIT: Duration = Duration::from_secs(1);
/// After so many frames in a row that were stale or unlike the first, any will do.
const MOST_SKIPS: u32 = 6;

struct Engine {
    handle: Handle,
    queue: Arc<Queue>,
}

/// Every `held` is a queue that the caller has to itself.
#[derive(Default)]
pub(super) struct Session {
    pub options: Options,
    pub frames: Frames,
    /// Those that the engine has not been given yet.
    pub requests: VecDeque<Request>,
    pub live: Option<Request>,
    pub results: VecDeque<Result<Capture, Failure>>,
    /// With draws or dispatches.
    pub working_submits: u64,
    engine: Option<Engine>,
    /// The queue of the frame's largest submit, and its launches.
    busiest: Option<(Arc<Queue>, u64)>,
    /// The frame in progress has had its first submit.
    has_begun: bool,
    measurement: Option<Measurement>,
    /// The signature of the capture's first frame.
    reference: Option<Digest>,
    skips: u32,
    /// The program records ahead, so commands must be marked before the engine asks.
    records_ahead: bool,
    live_has_begun: bool,
    unmeasured: Unmeasured,
}

impl Session {
    pub fn handle(&self) -> Option<&Handle> {
        self.engine.as_ref().map(|engine| &engine.handle)
    }

    pub fn is_capturing(&self) -> bool {
        !self.requests.is_empty() || self.handle().is_some_and(Handle::is_capturing)
    }

    /// Gets [`FrameEnd::All`] ready, before the first command buffer of a queue's family.
    pub fn before_recording(&mut self, device: &Device, queue: Arc<Queue>) {
        if self.engine.is_none() && !self.requests.is_empty() {
            self.busiest = Some((queue, 0));
            self.advance(device, None);
        }
    }

    /// Begins the frame, if this is its first submit.
    pub fn before_submit(&mut self, device: &Device, held: &Arc<Queue>, launches: u64) {
        if self.options.frame_end == FrameEnd::All {
            self.end_overdue(device, Some(held));
            if self.measurement.is_none() && self.has_begun {
                self.unmeasured |= Unmeasured::OUTSIDE_THE_FRAME;
            }
            if launches == 0 {
                return;
            }
        }
        if std::mem::replace(&mut self.has_begun, true) || device.gap().is_none() {
            return;
        }
        // The worker takes its offer back now and then, to empty the record buffer.
        self.wait_for_offer(device, Some(held), self.holds() && self.is_capturing());
        let Some(Engine { handle, queue }) = &mut self.engine else { return };
        let Some(_alone) = queue.borrow(Some(held)) else { return };
        // SAFETY: the queue is ours.
        self.measurement = Measurement::new(unsafe { handle.begin_frame(Vec::new) }, queue.clone());
    }

    /// # Safety
    /// The buffers must just have been submitted to `held`.
    pub unsafe fn after_submit(
        &mut self,
        device: &Device,
        held: &Arc<Queue>,
        buffers: &[Submitted],
        launches: u64,
    ) {
        if let Some(measurement) = &mut self.measurement {
            // SAFETY: passed on to the caller.
            unsafe { measurement.add(device, held, buffers) };
        }
        self.measurement.take_if(|measurement| measurement.is_endless());
        // Uploads come and go as they please, and would hide a cycle.
        if !held.can_be_profiled {
            return;
        }
        self.working_submits += u64::from(launches > 0);
        if self.busiest.as_ref().is_none_or(|(_, most)| launches > *most) {
            self.busiest = Some((held.clone(), launches));
        }
        let mut signature = Digest(held.number.into());
        buffers.iter().for_each(|buffer| signature.add(buffer.recorded.summary.signature.0));
        self.note(device, Some(held), Event::Submit(signature, launches));
    }

    /// The stream for a queue's label, in a frame that is measured.
    pub fn stream(&mut self, device: &Device, held: &Arc<Queue>) -> Option<&mut Stream> {
        self.before_submit(device, held, 0);
        Some(self.measurement.as_mut()?.stream(held))
    }

    pub fn end_queue_label(&mut self, queue: &Arc<Queue>) {
        if let Some(measurement) = &mut self.measurement {
            measurement.stream(queue).end(Kind::QueueLabel);
        }
    }

    pub fn note(&mut self, device: &Device, held: Option<&Arc<Queue>>, event: Event) {
        match self.frames.note(event) {
            Outcome::Nothing => {}
            Outcome::Broken => {
                (self.measurement, self.has_begun, self.busiest) = (None, false, None)
            }
            Outcome::Ended(signature) => {
                self.end_frame(device, held, signature);
                if self.frames.have_settled && self.frames.count >= self.options.skipped_frames {
                    self.advance(device, held);
                }
                (self.has_begun, self.busiest) = (false, None);
            }
        }
    }

    fn end_frame(&mut self, device: &Device, held: Option<&Arc<Queue>>, signature: Digest) {
        let (Some(measurement), Some(engine)) = (self.measurement.take(), &mut self.engine) else {
            return;
        };
        let is_unlike =
            engine.handle.is_capturing() && *self.reference.get_or_insert(signature) != signature;
        self.records_ahead |= measurement.is_stale;
        let can_wait = self.skips < MOST_SKIPS && self.options.frame_end != FrameEnd::All;
        if (measurement.is_stale || is_unlike) && can_wait {
            self.skips += 1;
            return;
        } else if !measurement.is_stale && !is_unlike {
            self.skips = 0;
        }
        let (frame, unmeasured) = measurement.finish(device, self.options.detail == Detail::Labels);
        self.unmeasured |= unmeasured;
        if let Some(_alone) = engine.queue.borrow(held) {
            // SAFETY: the queue is ours.
            unsafe { engine.handle.end_frame(frame) };
        }
    }

    /// Between two frames: gives the engine its requests, and learns how to mark the next frame.
    fn advance(&mut self, device: &Device, held: Option<&Arc<Queue>>) {
        if self.engine.is_none() && (self.live.is_some() || !self.requests.is_empty()) {
            let Some((queue, _)) = self.busiest.clone() else { return };
            match device.start_engine(&queue, self.options.sdk.clone()) {
                Ok(handle) => self.engine = Some(Engine { handle, queue }),
                Err(error) => {
                    for request in
                        std::mem::take(&mut self.requests).into_iter().chain(self.live.take())
                    {
                        self.deliver(Err(Failure::of(&request, error.clone())));
                    }
                }
            }
        }
        let Some(Engine { handle, .. }) = &self.engine else { return };
        for request in self.requests.drain(..) {
            let is_all = self.options.frame_end == FrameEnd::All;
            handle.request_capture(if is_all {
                request.repeat(1).single_frame(ALL_LIMIT)
            } else {
                request
            });
        }
        let is_new_live = self.live.is_some() && !self.live_has_begun;
        match &self.live {
            Some(request) => handle.start_live(request.clone()),
            None if self.live_has_begun => handle.stop_live(),
            None => {}
        }
        self.live_has_begun = self.live.is_some();
        self.wait_for_offer(device, held, self.holds() && (is_new_live || self.is_capturing()));
    }

    fn holds(&self) -> bool {
        self.options.holds || self.options.frame_end == FrameEnd::All
    }

    /// Publishes the gap that the engine wants next. Only if `may_hold` does it wait for one.
    fn wait_for_offer(&mut self, device: &Device, held: Option<&Arc<Queue>>, may_hold: bool) {
        let deadline = may_hold.then(|| Instant::now() + HOLD_LIMIT);
        while let Some(Engine { handle, queue }) = &self.engine {
            // SAFETY: the queue is ours.
            let offer = queue.borrow(held).and_then(|_alone| unsafe { handle.next_gap() });
            let is_wanted = handle.is_capturing() || self.live.is_some() && handle.gpu().is_open();
            self.collect();
            if offer.is_none()
                && is_wanted
                && deadline.is_some_and(|deadline| Instant::now() < deadline)
            {
                std::thread::sleep(HOLD_STEP);
                continue;
            }
            let kept =
                device.gap().filter(|_| self.records_ahead).or(self.live.as_ref().map(|_| 0));
            return device.set_gap(offer.or(kept).filter(|_| is_wanted));
        }
    }

    /// Passes on the results that the engine has.
    pub fn collect(&mut self) {
        while let Some(result) = self.handle().and_then(Handle::poll) {
            (self.reference, self.skips) = (None, 0);
            self.deliver(result);
        }
    }

    fn deliver(&mut self, mut result: Result<Capture, Failure>) {
        match &mut result {
            Ok(capture) => self.list_unmeasured(capture),
            Err(failure) => failure.timings.iter_mut().for_each(|it| self.list_unmeasured(it)),
        }
        self.unmeasured = Unmeasured::default();
        match &self.options.sink {
            Some(sink) => sink(result),
            None => self.results.push_back(result),
        }
    }

    pub fn list_unmeasured(&self, capture: &mut Capture) {
        capture.skipped.extend(self.unmeasured.list());
    }

    /// Ends the frame of [`FrameEnd::All`] once its time is up.
    pub fn end_overdue(&mut self, device: &Device, held: Option<&Arc<Queue>>) {
        let is_overdue = self.measurement.as_ref().is_some_and(|it| it.began.elapsed() > ALL_LIMIT);
        if is_overdue && self.options.frame_end == FrameEnd::All {
            self.end_frame(device, held, Digest::default());
            device.set_gap(None);
        }
    }

    /// Drops the requests and the frame in progress, and has the worker end.
    pub fn close(&mut self, device: &Device) {
        (self.requests, self.live, self.measurement) = Default::default();
        if let Some(Engine { handle, queue }) = &self.engine {
            if let Some(_alone) = queue.borrow(None) {
                // SAFETY: the queue is ours. This ends the frame that was just dropped.
                unsafe { handle.next_gap() };
            }
            handle.close();
        }
        device.set_gap(None);
    }

    /// Gets the result that needs no further frame, as the device or the process ends.
    pub fn finish(&mut self, device: &Device) {
        let has_all = self.options.frame_end == FrameEnd::All && self.has_begun;
        if has_all {
            self.end_frame(device, None, Digest::default());
        }
        self.live = None;
        if self.measurement.take().is_none() {
            self.wait_for_offer(device, None, has_all || self.reference.is_some());
        }
        device.set_gap(None);
    }

    /// # Safety
    /// No thread may use the device's queues.
    pub unsafe fn shut_down(&mut self) {
        self.collect();
        self.requests.clear();
        // The handle stays, for the live frames that it has.
        self.engine.iter_mut().for_each(|engine| log_failure(engine.handle.shutdown()));
    }
}
