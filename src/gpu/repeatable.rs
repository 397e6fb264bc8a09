//! A recording whose command buffer is submitted many times.
//!
//! It resets its own queries, and each run leaves its timestamps in a buffer, behind two words
//! that count runs: the first is set by any run, and the second by a run that finds the first set.
//! A measured frame clears both at its start, and copies the buffer at its end.

use std::sync::Arc;

use ash::vk;

use super::buffer::{HostBuffer, transfer_barrier};
use super::{Gpu, Instrumentation, QueryLog, Recording};
use crate::Result;
use crate::timeline::Log;

const RUN_WORDS: usize = 2;

/// Such a recording in the making.
pub(crate) struct Repeatable {
    pub queries: QueryLog,
    results: HostBuffer,
    commands: vk::CommandBuffer,
}

impl Repeatable {
    /// # Safety
    /// `commands` must be this device's, recording, and outside a render pass.
    pub unsafe fn begin(
        gpu: &Arc<Gpu>,
        instrumentation: Instrumentation,
        max_ranges: u32,
        commands: vk::CommandBuffer,
    ) -> Result<Self> {
        let queries = QueryLog::new(gpu, instrumentation, max_ranges)?;
        let results = HostBuffer::new(gpu, RUN_WORDS + 2 * queries.timestamps.len as usize)?;
        // SAFETY: passed on to the caller.
        unsafe { queries.record_reset(commands) }?;
        Ok(Self { queries, results, commands })
    }

    /// # Safety
    /// As for [`begin`](Self::begin).
    pub unsafe fn finish(self) -> Recording {
        let Self { queries, mut results, commands } = self;
        let recording = queries.finish();
        let (pool, buffer) = (&recording.queries.timestamps, *results.buffer);
        // NVIDIA's driver copies nothing without the wait, and waiting for a query that is never
        // written would hang, so only the ends of each boundary are copied.
        let written: Vec<u32> = recording
            .logs
            .iter()
            .flat_map(Log::marks)
            .flat_map(|(mark, _)| {
                [mark.first].into_iter().chain(mark.is_gap().then_some(mark.last))
            })
            .collect();
        let flags = vk::QueryResultFlags::TYPE_64
            | vk::QueryResultFlags::WITH_AVAILABILITY
            | vk::QueryResultFlags::WAIT;
        let count_run = vk::BufferCopy { src_offset: 0, dst_offset: 8, size: 8 };
        // SAFETY: the caller vouches for the command buffer; the buffer has room for every query.
        unsafe {
            let device = pool.handle.gpu().recording_device();
            transfer_barrier(device, commands);
            for run in written.chunk_by(|query, next| query + 1 == *next) {
                let (first, count) = (run[0], run.len() as u32);
                let offset = 8 * RUN_WORDS as u64 + 16 * u64::from(first);
                device.cmd_copy_query_pool_results(
                    commands,
                    *pool.handle,
                    first,
                    count,
                    buffer,
                    offset,
                    16,
                    flags,
                );
            }
            device.cmd_copy_buffer(commands, buffer, buffer, &[count_run]);
            transfer_barrier(device, commands);
            device.cmd_fill_buffer(commands, buffer, 0, 8, 1);
        }
        results.len = RUN_WORDS + 2 * pool.used() as usize;
        Recording { results: Some(results), ..recording }
    }
}

/// # Safety
/// `commands` must be recording, outside a render pass, behind a [`transfer_barrier`].
pub(super) unsafe fn record_clear_runs(
    device: &ash::Device,
    commands: vk::CommandBuffer,
    results: &HostBuffer,
) {
    // SAFETY: passed on to the caller.
    unsafe { device.cmd_fill_buffer(commands, *results.buffer, 0, 8 * RUN_WORDS as u64, 0) };
}

/// The timestamps in a frame's copy of the results, and whether it ran more than once; `None` if
/// it did not run.
pub(super) fn last_run(copy: &[u64]) -> Option<(Vec<[u64; 2]>, bool)> {
    let (runs, timestamps) = copy.split_at(RUN_WORDS);
    (runs[0] != 0).then(|| (timestamps.as_chunks().0.to_vec(), runs[1] != 0))
}
