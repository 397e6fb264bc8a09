//! Running a case's work through the profiler.

use std::collections::BTreeMap;

use ash::vk;

use super::Error;
use super::submitter::Submitter;
use crate::capture::{Capture, Device, Range, Readings};
use crate::sdk::physical::NVIDIA;
use crate::{Engine, Request, VulkanProfiler};

const RANGE: &str = "case";

fn gpu_error(cause: impl ToString) -> Error {
    Error::Gpu(cause.to_string())
}

pub(super) struct Timer<'p> {
    profiler: &'p mut VulkanProfiler,
    submitter: Submitter,
    device: Device,
    /// Borrowed from the profiler, which would otherwise open a window for every run.
    #[cfg(feature = "monitor")]
    monitor: Option<crate::monitor::Monitor>,
}

impl<'p> Timer<'p> {
    /// # Safety
    /// The contract of [`Bench::run`](super::Bench::run) holds for every later call.
    pub unsafe fn new(profiler: &'p mut VulkanProfiler) -> Result<Self, Error> {
        // Only to learn the chip's name, where NVIDIA's library knows it.
        let _ = profiler.engine_status(Engine::Sampled);
        let device = profiler.worker.device().map_err(gpu_error)?;
        let submitter = Submitter::new(profiler.queue()).map_err(gpu_error)?;
        Ok(Self {
            submitter,
            device,
            #[cfg(feature = "monitor")]
            monitor: profiler.set_monitor(None),
            profiler,
        })
    }

    /// The range of a capture that holds the work.
    pub fn range(capture: &Capture) -> Option<Range<'_>> {
        capture.range(RANGE)
    }

    pub fn capture(
        &mut self,
        request: &Request,
        record: &mut impl FnMut(vk::CommandBuffer),
    ) -> Result<Capture, Error> {
        let (ranges, mut ran) = (self.profiler.ranges(), Ok(()));
        // SAFETY: the constructor's contract gives this thread the queue and vouches for `record`.
        let capture = unsafe {
            self.profiler.capture(request, |frame| {
                // Frames between counter passes hold the clocks up; timed runs have none to wait for.
                if ran.is_ok() && (frame.is_measured() || request.wants_counters()) {
                    ran = self.submitter.run(|commands| {
                        let recorder = ranges.on(frame, commands);
                        let _range = recorder.scope(RANGE);
                        record(commands);
                    });
                }
            })
        };
        ran.map_err(gpu_error)?;
        capture.map_err(gpu_error)
    }

    pub fn time_ms(&mut self, record: &mut impl FnMut(vk::CommandBuffer)) -> Result<f64, Error> {
        let capture = self.capture(&Request::timing().engine(Engine::Timing), record)?;
        let duration =
            Self::range(&capture).ok_or_else(|| gpu_error("its range was lost"))?.duration_ns();
        let missing = || gpu_error(format!("its duration is {}", duration.quality()));
        Ok(duration.number().ok_or_else(missing)? / 1e6)
    }

    /// What `work` gives, and the monitor's readings meanwhile.
    pub fn watched<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> (T, Option<Readings>) {
        #[cfg(feature = "monitor")]
        if let Some(window) = self.monitor.as_ref().map(|monitor| monitor.start()) {
            return (work(self), window.stop_or_log());
        }
        (work(self), None)
    }

    /// The `config gpu` of a sweep file.
    pub fn gpu_facts(&self) -> BTreeMap<String, String> {
        let (device, facts) = (self.device.clone(), &self.profiler.queue().gpu.facts);
        let (limits, memory) = (facts.properties.limits, facts.local_memory_bytes());
        let capability = None::<String>;
        #[cfg(feature = "occupancy")]
        let capability = capability.or_else(|| {
            let chip = device.chip.as_deref()?;
            Some(crate::occupancy::ComputeCapability::of_chip(chip).ok()?.to_string())
        });
        let facts = [
            ("name", Some(device.name)),
            ("driver", Some(device.driver)),
            ("memory", memory.map(|bytes| (bytes >> 20).to_string())),
            ("clockrate", None),
            ("capability", capability),
            ("dimension", Some(limits.max_compute_work_group_count[0].to_string())),
            ("shared memory", Some((limits.max_compute_shared_memory_size >> 10).to_string())),
            ("max thread per block", Some(limits.max_compute_work_group_invocations.to_string())),
            ("wavefront size", (facts.properties.vendor_id == NVIDIA).then(|| "32".into())),
        ];
        facts.map(|(key, fact)| (key.to_owned(), fact.unwrap_or_else(|| "unknown".into()))).into()
    }
}

#[cfg(feature = "monitor")]
impl Drop for Timer<'_> {
    fn drop(&mut self) {
        self.profiler.set_monitor(self.monitor.take());
    }
}
