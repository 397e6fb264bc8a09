//! How the worker gets frames: it offers slots, and waits for them to come back.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use super::Halt;
use super::backend::{Backend, LeadIn, Mode, Purpose, Slot};
use super::frame::Turn;
use super::link::{Errand, Link, State};
use super::timeline::Timeline;
use crate::sync::lock;
use crate::{Error, Result};

/// How often a wait looks for a cancellation.
const SLICE: Duration = Duration::from_millis(10);
const FRAME_LIMIT: Duration = Duration::from_secs(60);

/// What the worker is doing.
#[derive(Clone, Copy)]
pub(super) enum Job {
    Capture(u64),
    Live(u64),
    /// Only a shutdown interrupts this.
    Cleanup,
}

impl Job {
    pub fn is_wanted(self, state: &State) -> bool {
        let first = state.requests.front().map(|(id, _)| *id);
        match self {
            _ if state.stop => false,
            Job::Capture(id) => first == Some(id),
            Job::Live(id) => {
                first.is_none() && state.live.as_ref().is_some_and(|(live, _)| *live == id)
            }
            Job::Cleanup => true,
        }
    }
}

/// How to wait for a frame.
pub(super) enum Waiting<'a> {
    Idly,
    AtMost(Duration),
    /// Calling this as soon as the GPU has begun the frame's lead-in.
    ToStart(&'a mut dyn FnMut() -> Result<()>),
}

/// A frame that the GPU has finished.
pub(super) struct Finished {
    pub timeline: Timeline,
    /// From its `begin_frame` until then.
    pub latency: Duration,
    pub abandoned: bool,
}

impl Finished {
    /// Whether the renderer skipped it, so that it should use up no pass.
    pub fn is_skipped(&self) -> bool {
        self.abandoned || self.timeline.is_empty()
    }
}

pub(super) struct FrameSource {
    pub backend: Arc<dyn Backend>,
    pub link: Arc<Link>,
    pub job: Job,
    /// Slots that the worker holds; the GPU may still be using some.
    spare: Vec<Box<dyn Slot>>,
    next_ticket: u64,
    /// Earlier tickets are of jobs that have ended.
    first_valid_ticket: u64,
}

impl FrameSource {
    pub fn new(backend: Arc<dyn Backend>, link: Arc<Link>) -> Self {
        Self {
            backend,
            link,
            job: Job::Cleanup,
            spare: Vec::new(),
            next_ticket: 0,
            first_valid_ticket: 0,
        }
    }

    /// The mode of a frame with one timestamp at each boundary.
    pub fn plain_mode(&self) -> Mode {
        Mode { max_ranges: self.backend.max_ranges(), ..Mode::default() }
    }

    /// Waits for `ready`, or `None` at the limit.
    pub fn wait<T>(
        &self,
        limit: Option<Duration>,
        mut ready: impl FnMut(&mut State) -> Option<T>,
    ) -> Result<Option<T>, Halt> {
        let job = self.job;
        self.link
            .wait(limit, |state| {
                if job.is_wanted(state) {
                    ready(state).map(Ok)
                } else {
                    Some(Err(Halt::Interrupted))
                }
            })
            .transpose()
    }

    pub fn offer(&mut self, mode: Mode, purpose: Purpose) -> Result<Arc<dyn LeadIn>> {
        let (native, has_lead_in) = (mode.native.is_some(), mode.lead_in_timestamps > 0);
        let mut slot =
            match self.spare.iter().position(|slot| slot.has_room_for(&mode) && is_free(&**slot)) {
                Some(at) => {
                    let mut slot = self.spare.swap_remove(at);
                    slot.reuse(mode)?;
                    slot
                }
                None => {
                    // The free ones are too small, and the new one can do their work.
                    self.free_spares();
                    self.backend.clone().new_slot(mode)?
                }
            };
        let lead_in = slot.prepare(purpose)?;
        let turn = Turn {
            slot,
            purpose,
            native,
            has_lead_in,
            ticket: self.next_ticket,
            number: 0,
            began: Instant::now(),
            abandoned: false,
        };
        self.next_ticket += 1;
        self.link.update(|state| state.offers.push_back(turn));
        Ok(lead_in)
    }

    pub fn free_spares(&mut self) {
        self.spare.retain(|slot| !is_free(&**slot));
    }

    /// Takes back the offers that no frame has taken, and says whether there were any.
    fn withdraw(&mut self) -> bool {
        let offers = std::mem::take(&mut self.link.state().offers);
        let any = !offers.is_empty();
        self.spare.extend(offers.into_iter().map(|turn| turn.slot));
        any
    }

    /// Gives up on every frame that was offered so far.
    pub fn forget_frames(&mut self) {
        self.withdraw();
        self.spare.extend(self.link.state().returned.drain(..).map(|turn| turn.slot));
        self.first_valid_ticket = self.next_ticket;
    }

    /// The next frame to end, once the GPU has finished it; `None` if none ends within the limit.
    pub fn next_frame(&mut self, limit: Option<Duration>) -> Result<Option<Finished>, Halt> {
        loop {
            let Some(mut turn) = self.wait(limit, |state| state.returned.pop_front())? else {
                return Ok(None);
            };
            let finished = (turn.ticket >= self.first_valid_ticket).then(|| self.finish(&mut turn));
            self.spare.push(turn.slot);
            if let Some(finished) = finished {
                return finished.map(Some);
            }
        }
    }

    fn finish(&self, turn: &mut Turn) -> Result<Finished, Halt> {
        turn.slot.error()?;
        self.wait_for_gpu(&|limit| turn.slot.wait(limit))?;
        let latency = turn.began.elapsed();
        let mut timeline = turn.slot.read()?;
        timeline.number = turn.number;
        Ok(Finished { timeline, latency, abandoned: turn.abandoned })
    }

    fn wait_for_gpu(&self, wait: &dyn Fn(Duration) -> Result<bool>) -> Result<(), Halt> {
        let deadline = Instant::now() + FRAME_LIMIT;
        while !wait(SLICE)? {
            if !self.job.is_wanted(&self.link.state()) {
                return Err(Halt::Interrupted);
            } else if Instant::now() > deadline {
                return Err(Error::Timeout { what: "the GPU to finish a frame" }.into());
            }
        }
        Ok(())
    }

    /// Measures one frame of a capture; `None` if it runs out of patience before one begins.
    pub fn measure(
        &mut self,
        mode: Mode,
        purpose: Purpose,
        waiting: Waiting,
    ) -> Result<Option<Finished>, Halt> {
        let lead_in = self.offer(mode, purpose)?;
        let finished = match waiting {
            Waiting::Idly => self.next_frame(None)?,
            Waiting::AtMost(patience) => match self.next_frame(Some(patience))? {
                None if !self.withdraw() => self.next_frame(None)?,
                finished => finished,
            },
            Waiting::ToStart(call) => {
                let failed = |state: &State| {
                    state.returned.iter().any(|turn| turn.ticket >= self.first_valid_ticket)
                };
                self.wait(None, |state| (lead_in.is_submitted() || failed(state)).then_some(()))?;
                if lead_in.is_submitted() {
                    self.wait_for_gpu(&|limit| lead_in.wait(limit))?;
                    call()?;
                }
                self.next_frame(None)?
            }
        };
        if let Some(frame) = &finished {
            self.link.update(|state| {
                state.empty_frames =
                    if frame.is_skipped() { state.empty_frames.saturating_add(1) } else { 0 }
            });
        }
        Ok(finished)
    }

    /// Has the render thread run `errand` in its next `begin_frame`.
    pub fn on_queue<T: Send + 'static>(
        &self,
        errand: impl FnOnce(&Link) -> Result<T> + Send + 'static,
    ) -> Result<T, Halt> {
        let (link, answer) = (self.link.clone(), Arc::new(Mutex::new(None)));
        let reply = answer.clone();
        self.run_errand(Box::new(move || *lock(&reply) = Some(errand(&link))))?;
        let answered = lock(&answer).take();
        Ok(answered.ok_or(Halt::Interrupted)??)
    }

    fn run_errand(&self, errand: Errand) -> Result<(), Halt> {
        self.link.update(|state| (state.errand, state.errand_done) = (Some(errand), false));
        let done = self.wait(None, |state| state.errand_done.then_some(()));
        // One that has begun may open a session, which the clean-up must find.
        if self.link.state().errand.take().is_none() {
            self.link.wait(None, |state| (state.errand_done || state.stop).then_some(()));
        }
        done.map(drop)
    }
}

fn is_free(slot: &dyn Slot) -> bool {
    matches!(slot.wait(Duration::ZERO), Ok(true))
}
