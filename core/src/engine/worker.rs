//! The worker thread: it takes one job at a time, and holds what lasts between jobs.

use std::collections::HashMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;
use std::sync::Arc;

use super::frame_source::{FrameSource, Job};
use super::link::Link;
use super::sampled::Sampler;
use super::{Engines, Failure, Halt, live, native, sampled, timing};
use crate::capture::Capture;
use crate::metrics::{MetricsConfig, MetricsEvaluator, Plan};
use crate::sdk::{AlignedBytes, NvidiaDevice};
use crate::{Engine, Error, Request};

/// A request resolved for a counter engine.
pub(super) struct Counters {
    pub device: NvidiaDevice,
    pub evaluator: MetricsEvaluator,
    pub plan: Plan,
    engine: Engine,
    request: Request,
}

impl Counters {
    pub fn config(&self) -> Result<&MetricsConfig, Error> {
        self.plan.config.as_ref().ok_or(Error::NoMetrics)
    }
}

pub(super) struct Worker {
    engines: Arc<Engines>,
    pub frames: FrameSource,
    pub sampler: Sampler,
    availability: HashMap<Engine, AlignedBytes>,
    /// The last request's, since the next is often the same.
    counters: Option<Rc<Counters>>,
}

impl Worker {
    pub fn run(engines: Arc<Engines>, link: Arc<Link>) {
        let frames = FrameSource::new(engines.backend.clone(), link.clone());
        let mut worker = Self {
            engines,
            frames,
            sampler: Sampler::default(),
            availability: HashMap::new(),
            counters: None,
        };
        while let Some((job, request)) = worker.next_job() {
            worker.frames.job = job;
            let outcome = catch_unwind(AssertUnwindSafe(|| worker.do_job(job, &request)));
            let panicked = Failure::from(Error::Thread { cause: "it panicked".into() });
            let result = outcome.unwrap_or(Some(Err(panicked)));
            worker.frames.forget_frames();
            worker.sampler.rest(result.as_ref().is_some_and(Result::is_err));
            link.update(|state| {
                (state.live_running, state.empty_frames) = (false, 0);
                match (job, result.filter(|_| job.is_wanted(state))) {
                    (Job::Capture(id), Some(result)) => {
                        state.requests.pop_front();
                        state.results.push_back((id, result));
                    }
                    (Job::Live(id), Some(result)) => {
                        // Durations need no counters, so they can go on after those have failed.
                        let goes_on = request.engine.is_none() && request.wants_counters();
                        state.live = goes_on.then(|| (id, request.engine(Engine::Timing)));
                        state.results.push_back((id, result));
                    }
                    _ => {}
                }
            });
            worker.frames.job = Job::Cleanup;
            native::clean_up(&worker.frames);
        }
        drop(worker);
        link.update(|state| state.stopped = true);
    }

    /// Sleeps until there is a job; `None` at a shutdown.
    fn next_job(&mut self) -> Option<(Job, Request)> {
        loop {
            let next = self.frames.wait(None, |state| {
                let capture = state
                    .requests
                    .front()
                    .map(|(id, request)| (Job::Capture(*id), request.clone()));
                let live = || state.live.clone().map(|(id, request)| (Job::Live(id), request));
                if state.release { Some(None) } else { capture.or_else(live).map(Some) }
            });
            if let Some(job) = next.ok()?.flatten() {
                return Some(job);
            }
            self.frames.forget_frames();
            self.frames.free_spares();
            (self.sampler, self.counters) = (Sampler::default(), None);
            self.availability.clear();
            self.frames.link.update(|state| state.release = false);
        }
    }

    /// `None` if it was interrupted.
    fn do_job(&mut self, job: Job, request: &Request) -> Option<Result<Capture, Failure>> {
        let mut timings = None;
        let outcome = match job {
            Job::Live(_) => live::run(self, request).map(|never| match never {}),
            _ => self.capture(request, &mut timings),
        };
        match outcome {
            Ok(capture) => Some(Ok(capture)),
            Err(Halt::Failed(error)) => {
                Some(Err(Failure { error, timings: timings.map(Box::new) }))
            }
            Err(Halt::Interrupted) => None,
        }
    }

    fn capture(
        &mut self,
        request: &Request,
        timings: &mut Option<Capture>,
    ) -> Result<Capture, Halt> {
        // The slow set-up comes first, so that the measured frames are close together. Its failure
        // waits for the timing frame.
        let set_up = match self.set_up(request, false) {
            Err(Halt::Interrupted) => return Err(Halt::Interrupted),
            set_up => set_up,
        };
        let (blank, counters) = match set_up {
            Ok(set_up) => set_up,
            Err(halt) => {
                let frame = timing::measure(&mut self.frames, request)?;
                *timings = Some(timing::capture(
                    self.engines.blank(),
                    &frame.timeline,
                    request,
                    &self.frames,
                ));
                return Err(halt);
            }
        };
        #[cfg(feature = "monitor")]
        let window = self.frames.link.state().monitor.as_ref().map(|monitor| monitor.start());
        let mut repeats = Vec::new();
        for _ in 0..request.repeats {
            let frame = timing::measure(&mut self.frames, request)?;
            let timed = timing::capture(blank.clone(), &frame.timeline, request, &self.frames);
            *timings = Some(Capture { engine: Engine::Timing, ..timed.clone() });
            frame.timeline.error.clone().map_or(Ok(()), Err)?;
            repeats.push(match &counters {
                Some(counters) if blank.engine == Engine::Native => {
                    native::collect(&mut self.frames, counters, timed, &frame.timeline)?
                }
                Some(counters) => sampled::collect(self, counters, timed, &frame)?,
                None => timed,
            });
        }
        let capture = Capture::median(&repeats)
            .expect("repeats of one request have the same device, engine and columns");
        #[cfg(feature = "monitor")]
        let capture =
            Capture { readings: window.and_then(crate::monitor::window::stop_or_log), ..capture };
        Ok(capture)
    }

    /// An empty capture for the request, and its counters unless the timing engine runs it.
    pub fn set_up(
        &mut self,
        request: &Request,
        live: bool,
    ) -> Result<(Capture, Option<Rc<Counters>>), Halt> {
        let mut blank = self.engines.choose(request, live)?;
        let engine = blank.engine;
        if engine == Engine::Timing {
            blank.skipped = Plan::timing(request).skipped;
            return Ok((blank, None));
        }
        if engine == Engine::Native {
            self.sampler.rest(true);
        }
        let counters = match self
            .counters
            .take()
            .filter(|last| last.engine == engine && last.request == *request)
        {
            Some(last) => last,
            None => {
                let device = self.engines.nvidia()?;
                let evaluator = MetricsEvaluator::new(&device.sdk, device.chip())?;
                let plan = Plan::counters(
                    &evaluator,
                    engine,
                    Some(self.availability(&device, engine)?),
                    request,
                )?;
                Rc::new(Counters { device, evaluator, plan, engine, request: request.clone() })
            }
        };
        blank.skipped = counters.plan.skipped.clone();
        Ok((blank, Some(self.counters.insert(counters).clone())))
    }

    fn availability(
        &mut self,
        device: &NvidiaDevice,
        engine: Engine,
    ) -> Result<&AlignedBytes, Halt> {
        if !self.availability.contains_key(&engine) {
            let image = match engine {
                Engine::Native => native::availability(&self.frames, device)?,
                _ => device.sampler_availability()?,
            };
            self.availability.insert(engine, image);
        }
        Ok(&self.availability[&engine])
    }
}
