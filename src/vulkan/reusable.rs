//! Ranges in a command buffer that is recorded once and submitted often.

use std::fmt;
use std::mem::ManuallyDrop;
use std::sync::Arc;

use ash::vk;

use super::device::Device;
use super::ranges::Ranges;
use super::recorder::Recorder;
use super::recorders::Recorders;
use super::reusables::Recording;
use crate::gpu::{FIXED_GAP, ResultBuffer};
use crate::{Error, Result};

/// Owns the queries of a command buffer recorded by [`Ranges::reusable`].
///
/// Drop it after the last submit; the queries are freed once that has run. If it outlives its
/// profiler, the command buffer can still run, and the queries are leaked.
#[must_use = "keep it for as long as its command buffer can run"]
pub struct Reusable {
    /// `None` if it was recorded without a profiler.
    recorded: Option<(Arc<Recording>, Arc<Device>)>,
}

impl Ranges {
    /// Records ranges into a command buffer that is submitted many times. They appear in every
    /// measured frame in which it runs. `max_ranges` counts a multiview range once for each view.
    ///
    /// These ranges always write timestamps, and get no gaps or NVIDIA's markers: their counters
    /// are estimated on the sampled engine and missing on the native one. For exact counters, use
    /// [`reusable_with_gaps`](Self::reusable_with_gaps), or put
    /// [`queue_push`](crate::VulkanProfiler::queue_push) around the submit.
    ///
    /// # Safety
    /// - The first two points of [`on`](Self::on). `commands` is outside a render pass both before
    ///   and after `record`.
    /// - It runs only on the profiler's own queue, and is not submitted after the result is dropped.
    pub unsafe fn reusable(
        &self,
        commands: vk::CommandBuffer,
        max_ranges: u32,
        record: impl FnOnce(Recorder<'_>),
    ) -> Result<Reusable> {
        // SAFETY: passed on to the caller.
        unsafe { self.record_reusable(commands, max_ranges, 0, record) }
    }

    /// Like [`reusable`](Self::reusable), with a gap at each boundary, so that the sampled engine
    /// counts these ranges exactly.
    ///
    /// On an NVIDIA GPU the gaps are there in every run, measured or not: each range then costs
    /// about 25 us, and no longer overlaps its neighbours. Use it in a profiling build.
    ///
    /// # Safety
    /// As for [`reusable`](Self::reusable).
    pub unsafe fn reusable_with_gaps(
        &self,
        commands: vk::CommandBuffer,
        max_ranges: u32,
        record: impl FnOnce(Recorder<'_>),
    ) -> Result<Reusable> {
        let has_sampler = self.device.as_ref().is_some_and(|it| it.queue.gpu.facts.is_nvidia);
        let gap_timestamps = if has_sampler { FIXED_GAP } else { 0 };
        // SAFETY: passed on to the caller.
        unsafe { self.record_reusable(commands, max_ranges, gap_timestamps, record) }
    }

    unsafe fn record_reusable(
        &self,
        commands: vk::CommandBuffer,
        max_ranges: u32,
        gap_timestamps: u32,
        record: impl FnOnce(Recorder<'_>),
    ) -> Result<Reusable> {
        let begun = self.device.as_ref().ok_or(Error::ShutDown).and_then(|device| {
            let max_ranges = max_ranges.min(device.queue.gpu.facts.max_ranges);
            // SAFETY: passed on to the caller.
            Ok((device, unsafe {
                ResultBuffer::begin(&device.queries, commands, gap_timestamps, max_ranges)
            }?))
        });
        if let Err(Error::ShutDown) = begun {
            record(Recorder::new(None, None, commands, None));
            return Ok(Reusable { recorded: None });
        }
        let (device, (results, queries)) = begun?;
        // The command buffer refers to the queries by now, even if `record` panics.
        let mut results = ManuallyDrop::new(results);
        let recorders = Recorders::new(&device.queue.gpu, queries, Vec::new());
        record(Recorder::new(Some(device), Some(&recorders), commands, None));
        let records = Vec::from_iter(recorders.finish(true).map(|it| (it.record, it.timestamps)));
        // SAFETY: passed on to the caller.
        unsafe { results.finish(commands, records.iter().map(|it| &*it.1)) };
        let results = Arc::new(ManuallyDrop::into_inner(results));
        let recording = Arc::new(Recording { records, results });
        device.reusables.add(recording.clone());
        Ok(Reusable { recorded: Some((recording, device.clone())) })
    }
}

impl Drop for Reusable {
    fn drop(&mut self) {
        if let Some((recording, device)) = &self.recorded {
            device.reusables.retire(recording);
        }
    }
}

impl fmt::Debug for Reusable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Reusable").finish_non_exhaustive()
    }
}
