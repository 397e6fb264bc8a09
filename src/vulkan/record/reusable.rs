//! Ranges in a command buffer that is recorded once and submitted often.
//!
//! Each run leaves its timestamps in a buffer, behind two words that count runs: the first is set
//! by any run, and the second by a run that finds the first set. A measured frame clears both at
//! its start, and copies the buffer at its end.

use std::sync::Arc;

use ash::vk;
use nvperf_core::internal::{Entries, Event, Mode, NONE, Page, lock};

use super::{Ranges, Recorder, Sheet};
use crate::vulkan::gpu::{Gpu, HostBuffer, Owned};
use crate::{Error, Result};

const RUN_WORDS: usize = 2;

/// Owns the queries of a command buffer recorded by [`Ranges::reusable`].
#[must_use = "keep it for as long as its command buffer can run"]
pub struct Reusable {
    _recording: Option<Arc<Recording>>,
}

impl std::fmt::Debug for Reusable {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Reusable").finish_non_exhaustive()
    }
}

pub(in crate::vulkan) struct Recording {
    /// The events and names of each recorder, and the range that it was put under.
    logs: Vec<(Vec<Event>, String, Option<u32>)>,
    dropped: u64,
    error: Option<Error>,
    pub results: HostBuffer,
    _queries: Owned<vk::QueryPool>,
}

impl Ranges {
    /// Records ranges into a command buffer that is submitted many times. They appear in every
    /// measured frame in which it runs.
    ///
    /// These ranges always write timestamps, and never get gaps or NVIDIA's markers: their counters
    /// are estimated on the sampled engine and missing on the native one. For exact counters, put
    /// [`queue_push`](crate::VulkanProfiler::queue_push) around the submit.
    ///
    /// # Safety
    /// - The first two points of [`on`](Self::on). `commands` is outside a render pass both before
    ///   and after `record`.
    /// - It runs only on the profiler's queue, and not after the result is dropped or the profiler
    ///   is shut down. The result is not dropped while it is pending.
    pub unsafe fn reusable(
        &self,
        commands: vk::CommandBuffer,
        max_ranges: u32,
        record: impl FnOnce(Recorder<'_>),
    ) -> Result<Reusable> {
        let Some(gpu) = self.0.as_ref().filter(|gpu| gpu.is_open()) else {
            record(Recorder::new(None, None, commands, false));
            return Ok(Reusable { _recording: None });
        };
        let mut sheet = Sheet::new(
            gpu,
            Mode { max_ranges: max_ranges.min(gpu.max_ranges), ..Mode::default() },
        )?;
        let mut results = gpu.host_buffer(RUN_WORDS + 2 * sheet.timestamps.len as usize)?;
        let (device, buffer) = (&gpu.device, *results.buffer);
        // SAFETY: the caller vouches for the command buffer; the buffer has room for every query.
        unsafe {
            sheet.record_reset(commands);
            record(Recorder::new(Some(gpu), Some(&sheet), commands, false));
            transfer_barrier(gpu, commands);
            // NVIDIA's driver copies nothing without the wait, and waiting for a query that is
            // never written would hang, so only written ones are copied.
            let flags = vk::QueryResultFlags::TYPE_64
                | vk::QueryResultFlags::WITH_AVAILABILITY
                | vk::QueryResultFlags::WAIT;
            for run in written_queries(&mut sheet).chunk_by(|query, next| query + 1 == *next) {
                let offset = 8 * RUN_WORDS as u64 + 16 * u64::from(run[0]);
                device.cmd_copy_query_pool_results(
                    commands,
                    *sheet.timestamps.handle,
                    run[0],
                    run.len() as u32,
                    buffer,
                    offset,
                    16,
                    flags,
                );
            }
            device.cmd_copy_buffer(
                commands,
                buffer,
                buffer,
                &[vk::BufferCopy { src_offset: 0, dst_offset: 8, size: 8 }],
            );
            transfer_barrier(gpu, commands);
            device.cmd_fill_buffer(commands, buffer, 0, 8, 1);
            results.len = RUN_WORDS + 2 * sheet.timestamps.used() as usize;
        }
        let dropped = sheet.logs().map(|log| log.dropped).sum();
        let error = sheet.logs().find_map(|log| log.error.take());
        let logs = sheet
            .logs()
            .map(|log| {
                (std::mem::take(&mut log.events), std::mem::take(&mut log.names), log.parent)
            })
            .collect();
        let recording = Arc::new(Recording {
            logs,
            dropped,
            error,
            results,
            _queries: sheet.timestamps.handle,
        });
        let mut all = lock(&gpu.reusables);
        all.retain(|other| other.strong_count() > 0);
        all.push(Arc::downgrade(&recording));
        Ok(Reusable { _recording: Some(recording) })
    }
}

fn written_queries(sheet: &mut Sheet) -> Vec<u32> {
    let query = |event: &Event| match *event {
        Event::Push { mark, .. } | Event::Pop { mark, .. } => {
            Some(mark.first).filter(|&query| query != NONE)
        }
        _ => None,
    };
    sheet.logs().flat_map(|log| log.events.iter().filter_map(query)).collect()
}

impl Recording {
    /// # Safety
    /// `commands` must be recording, outside a render pass, behind a [`transfer_barrier`].
    pub unsafe fn record_clear_runs(&self, gpu: &Gpu, commands: vk::CommandBuffer) {
        // SAFETY: passed on to the caller.
        unsafe {
            gpu.device.cmd_fill_buffer(commands, *self.results.buffer, 0, 8 * RUN_WORDS as u64, 0)
        };
    }

    /// What it recorded, if a frame's copy of its buffer shows that it ran.
    pub fn page<'a>(&'a self, copy: &'a [u64]) -> Option<Page<'a>> {
        let (runs, queries) = copy.split_at(RUN_WORDS);
        let logs = self.logs.iter().map(|(events, names, parent)| Entries {
            events,
            names,
            parent: *parent,
            other_queue: false,
        });
        (runs[0] != 0).then(|| Page {
            logs: logs.collect(),
            queries: queries.as_chunks().0,
            dropped: self.dropped,
            error: self.error.clone(),
            reusable: true,
            ran_again: runs[1] != 0,
        })
    }
}

/// Orders everything before it ahead of the transfers and host reads after it.
///
/// # Safety
/// `commands` must be recording, outside a render pass.
pub(in crate::vulkan) unsafe fn transfer_barrier(gpu: &Gpu, commands: vk::CommandBuffer) {
    use vk::{AccessFlags as Access, PipelineStageFlags as Stage};
    let memory = vk::MemoryBarrier::default()
        .src_access_mask(Access::TRANSFER_WRITE)
        .dst_access_mask(Access::TRANSFER_READ | Access::TRANSFER_WRITE | Access::HOST_READ);
    let (from, to) = (Stage::ALL_COMMANDS, Stage::TRANSFER | Stage::HOST);
    // SAFETY: passed on to the caller.
    unsafe {
        gpu.device.cmd_pipeline_barrier(
            commands,
            from,
            to,
            vk::DependencyFlags::empty(),
            &[memory],
            &[],
            &[],
        )
    };
}
