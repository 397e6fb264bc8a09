//! The results of a command buffer that is submitted many times, where the profiler sees no submit.
//!
//! It resets its own queries, and each run leaves its timestamps in a buffer, behind two words
//! that count runs: the first is set by any run, and the second by a run that finds the first set.
//! A measured frame clears both at its start, and copies the buffer at its end.

use std::sync::Arc;

use ash::vk;

use super::allocator::{QueryAllocator, Supply};
use super::barrier::transfer_barrier;
use super::boundary::Timestamps;
use super::buffer::HostBuffer;
use super::frame_spec::{FrameQueries, Instrumentation, query_limits};
use super::owned::Event;
use super::query_pool::Page;
use crate::Result;

pub(super) const RUN_WORDS: usize = 2;

/// It holds all that the command buffer refers to.
pub(crate) struct ResultBuffer {
    pub(super) buffer: HostBuffer,
    page: Arc<Page>,
    _event: Option<Event>,
}

impl ResultBuffer {
    /// Gets the queries ready at the start of each run of `commands`, and gives them.
    ///
    /// # Safety
    /// `commands` must be this device's, recording, and outside a render pass.
    pub unsafe fn begin(
        queries: &QueryAllocator,
        commands: vk::CommandBuffer,
        gap: u32,
        max_ranges: u32,
    ) -> Result<(Self, FrameQueries)> {
        let gpu = &queries.gpu;
        let (push_limit, len) = query_limits(gpu, gap, max_ranges);
        let page = queries.page(len, <_>::default())?;
        let event = (gap > 0).then(|| gpu.event()).transpose()?;
        let buffer = HostBuffer::new(gpu, RUN_WORDS + 2 * len as usize)?;
        // SAFETY: passed on to the caller.
        unsafe {
            let device = gpu.recording_device();
            device.cmd_reset_query_pool(commands, page.handle, 0, len);
            event.iter().for_each(|event| event.record_set(device, commands));
        }
        let results = Self { buffer, page: page.clone(), _event: event.clone() };
        let instrumentation = Instrumentation { gap_timestamps: gap, ..<_>::default() };
        let (main, other) = (Supply::Page { page, push_limit }, Supply::None);
        Ok((results, FrameQueries { instrumentation, main, other, event, statistics: None }))
    }

    /// Leaves the results in the buffer, at the end of each run.
    ///
    /// # Safety
    /// As for [`begin`](Self::begin).
    pub unsafe fn finish<'a>(
        &mut self,
        commands: vk::CommandBuffer,
        all: impl Iterator<Item = &'a Timestamps>,
    ) {
        let (pool, buffer) = (self.page.handle, *self.buffer.buffer);
        // NVIDIA's driver copies nothing without the wait, and waiting for a query that is never
        // written would hang, so only the ends of each boundary are copied.
        let mut written =
            Vec::from_iter(all.flat_map(|it| &it.marks).flatten().flat_map(|it| it.ends));
        written.dedup();
        let flags = vk::QueryResultFlags::TYPE_64
            | vk::QueryResultFlags::WITH_AVAILABILITY
            | vk::QueryResultFlags::WAIT;
        let count_run = vk::BufferCopy { src_offset: 0, dst_offset: 8, size: 8 };
        // SAFETY: the caller vouches for the command buffer; the buffer has room for every query.
        unsafe {
            let it = self.buffer.buffer.gpu().recording_device();
            transfer_barrier(it, commands);
            for run in written.chunk_by(|query, next| query + 1 == *next) {
                let (first, count) = (run[0], run.len() as u32);
                let at = 8 * RUN_WORDS as u64 + 16 * u64::from(first);
                it.cmd_copy_query_pool_results(commands, pool, first, count, buffer, at, 16, flags);
            }
            it.cmd_copy_buffer(commands, buffer, buffer, &[count_run]);
            transfer_barrier(it, commands);
            it.cmd_fill_buffer(commands, buffer, 0, 8, 1);
        }
        self.buffer.len = RUN_WORDS + 2 * self.page.used() as usize;
    }

    /// # Safety
    /// `commands` must be recording, outside a render pass, behind a [`transfer_barrier`].
    pub(super) unsafe fn record_clear(&self, device: &ash::Device, commands: vk::CommandBuffer) {
        // SAFETY: passed on to the caller.
        unsafe {
            device.cmd_fill_buffer(commands, *self.buffer.buffer, 0, 8 * RUN_WORDS as u64, 0)
        };
    }
}
