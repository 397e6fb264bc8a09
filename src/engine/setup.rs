//! Getting ready for a request, and what that keeps for the next one.

use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;

use super::capabilities::Capabilities;
use super::counters::Counters;
use super::frame_source::FrameSource;
use super::job::JobEnd;
use super::native;
use super::sampled::Sampler;
use crate::capture::Capture;
use crate::metrics::{MetricsEvaluator, Needs, Plan};
use crate::sdk::{AlignedBytes, NvidiaDevice};
use crate::{Engine, Error, Request};

/// What a job works with.
pub(super) struct Resources {
    pub capabilities: Arc<Capabilities>,
    pub frames: FrameSource,
    pub sampler: Sampler,
    /// A frame had ranges on a queue that is not known to draw; on one that is.
    pub saw_compute_queue: bool,
    pub saw_graphics_queue: bool,
    /// The engine that the job chose last, and those that have failed it.
    pub engine: Option<Engine>,
    pub failed: Vec<(Engine, Error)>,
    #[cfg(feature = "tracy-remote")]
    pub tracy: super::tracy::Tracy,
    availability: HashMap<Engine, AlignedBytes>,
    /// The last request's, since the next is often the same.
    counters: Option<Rc<Counters>>,
}

impl Resources {
    pub fn new(capabilities: Arc<Capabilities>, frames: FrameSource) -> Self {
        let (sampler, saw_compute_queue, engine, failed, availability, counters) =
            Default::default();
        Self {
            capabilities,
            frames,
            sampler,
            saw_compute_queue,
            saw_graphics_queue: false,
            engine,
            failed,
            #[cfg(feature = "tracy-remote")]
            tracy: Default::default(),
            availability,
            counters,
        }
    }

    /// Gives back the counters, and all memory that the GPU is done with.
    pub fn release(&mut self) {
        (self.sampler, self.availability, self.counters) = Default::default();
        self.frames.release();
        // Otherwise glibc keeps tens of megabytes of a capture's small blocks.
        #[cfg(all(target_os = "linux", target_env = "gnu"))]
        {
            unsafe extern "C" {
                safe fn malloc_trim(pad: usize) -> std::ffi::c_int;
            }
            malloc_trim(0);
        }
    }

    /// An empty capture for the request, and its counters unless the timing engine runs it.
    pub fn set_up(
        &mut self,
        request: &Request,
        live: bool,
    ) -> Result<(Capture, Option<Rc<Counters>>), JobEnd> {
        request.check()?;
        let mut blank = self.capabilities.choose(request, live, &self.failed)?;
        blank.has_twins = self.frames.profiler.prober.get().is_some();
        let engine = *self.engine.insert(blank.engine);
        if engine == Engine::Timing {
            blank.skipped = Plan::timing(request).skipped;
            return Ok((blank, None));
        }
        if engine == Engine::Native {
            self.sampler.rest(true);
        }
        let queue = &self.frames.queue;
        // Only under interception is every queue seen.
        let no_graphics_queue =
            queue.gpu.facts.is_intercepted && !queue.can_draw() && !self.saw_graphics_queue;
        let needs = Needs {
            no_pcie: queue.gpu.facts.lacks_pcie_counters(),
            one_pass: live || request.needs().one_pass,
            // Live mode has no use for more witnesses: it is never exact, and each one costs time.
            compute_queues: !live && (self.saw_compute_queue || queue.has_compute_work()),
            no_graphics_queue,
        };
        let counters = match self.counters.take() {
            Some(last) if last.serve(request, engine, needs) => last,
            _ => Rc::new(self.resolve(request, engine, needs)?),
        };
        if live || request.single_frame.is_some() {
            counters.only_pass()?;
        }
        blank.skipped = counters.plan.skipped.clone();
        Ok((blank, Some(self.counters.insert(counters).clone())))
    }

    fn resolve(
        &mut self,
        request: &Request,
        engine: Engine,
        needs: Needs,
    ) -> Result<Counters, JobEnd> {
        let device = self.capabilities.nvidia()?;
        let evaluator = MetricsEvaluator::new(&device.sdk, device.chip())?;
        let availability = self.availability(&device, engine)?;
        let plan = Plan::counters(&evaluator, engine, Some(availability), request, needs)?;
        Ok(Counters { device, evaluator, plan, engine, request: request.clone(), needs })
    }

    fn availability(
        &mut self,
        device: &NvidiaDevice,
        engine: Engine,
    ) -> Result<&AlignedBytes, JobEnd> {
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
