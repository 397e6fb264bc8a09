//! Writing boundaries into a command buffer.

use std::ops::Range;
use std::sync::Arc;

use ash::vk;

use super::allocator::{Block, Supply};
use super::device::Gpu;
use super::owned::Event;

/// The gap of a command buffer that is not recorded again: it outlasts an interval of 8 us.
pub(crate) const FIXED_GAP: u32 = 16;
/// Stands for gaps whose length is set as the recording goes on. At first there are none.
pub(crate) const OPEN_GAP: u32 = u32::MAX - 2;
/// Stands for no gaps, and a timestamp at each change of pipeline in a render pass too.
pub(crate) const SPLITS: u32 = u32::MAX - 3;
/// Stands for no gaps, and for probed pipelines.
pub(crate) const PROBES: u32 = u32::MAX - 4;
/// Threads take queries in blocks of up to this many, so that they seldom meet.
const LARGEST_BLOCK: u32 = 256;
/// More than the ranges of a frame need.
const MOST_BOUNDARIES: usize = 1 << 22;

/// Whether boundaries that are recorded with this gap may be idle gaps.
#[cfg(feature = "intercept")]
pub(crate) fn has_gaps(gap: u32) -> bool {
    ![0, SPLITS, PROBES].contains(&gap)
}

/// The first and the last query of a boundary. They differ where it is an idle gap.
#[derive(Clone, Copy)]
pub(super) struct Mark {
    pub pool: vk::QueryPool,
    pub ends: [u32; 2],
}

/// The queries that a command buffer writes. It must be kept for as long as that can run.
#[derive(Default)]
pub(crate) struct Timestamps {
    /// For each boundary; `None` where there were no queries.
    pub(super) marks: Vec<Option<Mark>>,
    pub(super) blocks: Vec<Block>,
    #[cfg_attr(not(feature = "intercept"), expect(dead_code, reason = "it keeps them alive"))]
    events: Vec<Event>,
}

/// Writes the boundaries of one command buffer.
pub(crate) struct Writer {
    pub commands: vk::CommandBuffer,
    /// How many more timestamps make an idle gap that outlasts a sampling interval.
    #[cfg_attr(not(feature = "intercept"), expect(dead_code, reason = "it chooses among twins"))]
    pub gap: u32,
    /// That, or what has been set for an [`OPEN_GAP`].
    length: u32,
    pub timestamps: Timestamps,
    gpu: Arc<Gpu>,
    supply: Supply,
    /// Without one, gaps do not drain.
    event: Option<vk::Event>,
    followers: u32,
    /// What is left of its last block.
    pool: vk::QueryPool,
    unused: Range<u32>,
    block_size: u32,
}

impl Writer {
    /// The command buffer's queue must have set the `event` when it runs.
    pub fn new(
        gpu: &Arc<Gpu>,
        commands: vk::CommandBuffer,
        supply: Supply,
        gap: u32,
        event: Option<Event>,
    ) -> Self {
        let (pool, unused, block_size) = Default::default();
        let (event, events) = (event.as_ref().map(|it| ***it), Vec::from_iter(event));
        let length = if [OPEN_GAP, SPLITS, PROBES].contains(&gap) { 0 } else { gap };
        let (gpu, followers) =
            (gpu.clone(), (length == 0 && gpu.facts.has_lazy_timestamps()).into());
        let timestamps = Timestamps { events, ..Timestamps::default() };
        Self {
            commands,
            gap,
            length,
            timestamps,
            gpu,
            supply,
            event,
            followers,
            pool,
            unused,
            block_size,
        }
    }

    /// For the next boundaries of an [`OPEN_GAP`].
    #[cfg(feature = "intercept")]
    pub fn set_length(&mut self, length: u32) -> crate::Result<()> {
        if length > 0 && self.event.is_none() {
            let event = self.gpu.event()?;
            self.event = Some(**event);
            self.timestamps.events.push(event);
        }
        self.length = length;
        Ok(())
    }

    /// With multiview, a timestamp takes a query for each view.
    #[inline]
    fn queries(&self, views: u32) -> u32 {
        views.max(1) * (self.length + 1 + self.followers)
    }

    /// Whether it has the queries for a boundary, after taking more if it must.
    #[inline]
    pub fn reserve(&mut self, views: u32, is_pop: bool) -> bool {
        let needed = self.queries(views);
        self.unused.len() as u32 >= needed || self.refill(needed, is_pop).is_some()
    }

    #[cold]
    fn refill(&mut self, needed: u32, is_pop: bool) -> Option<()> {
        (self.timestamps.marks.len() < MOST_BOUNDARIES).then_some(())?;
        self.block_size = (2 * self.block_size).clamp(2, LARGEST_BLOCK);
        let wanted = if self.length > 0 { needed } else { self.block_size.max(needed) };
        let block = self.supply.take(wanted, needed, is_pop)?;
        (self.pool, self.unused) = (block.page.handle, block.queries.clone());
        match self.timestamps.blocks.last_mut() {
            Some(last)
                if last.page.handle == self.pool && last.queries.end == self.unused.start =>
            {
                last.queries.end = self.unused.end
            }
            _ => self.timestamps.blocks.push(block),
        }
        Some(())
    }

    /// A gap drains the GPU, keeps it idle by writing its timestamps one after another, and holds
    /// back what follows until they are done.
    ///
    /// # Safety
    /// The command buffer must be this device's, recording, and this thread's alone. Vulkan must
    /// allow a timestamp there, with no more than `views` views. The queries must be reset before
    /// it runs.
    #[inline]
    pub(super) unsafe fn mark(&mut self, views: u32) {
        use vk::PipelineStageFlags as Stage;
        if !self.reserve(views, true) {
            return self.timestamps.marks.push(None);
        }
        let (first, width, pool) = (self.unused.start, views.max(1), self.pool);
        self.unused.start += self.queries(views);
        self.timestamps.marks.push(Some(Mark { pool, ends: [first, first + self.length * width] }));
        // SAFETY: passed on to the caller.
        unsafe {
            let (device, all) = (self.gpu.recording_device(), Stage::ALL_COMMANDS);
            // Unlike a barrier, this is allowed inside a render pass. Vulkan does not promise that
            // it drains; NVIDIA's driver does, and `nvperf selftest` checks it.
            let drain =
                |event| device.cmd_wait_events(self.commands, &[event], all, all, &[], &[], &[]);
            let event = self.event.filter(|_| self.length > 0);
            event.into_iter().for_each(drain);
            for query in (0..=self.length + self.followers).map(|at| first + at * width) {
                device.cmd_write_timestamp(self.commands, Stage::BOTTOM_OF_PIPE, pool, query);
            }
            event.into_iter().for_each(drain);
        }
    }

    /// A boundary that only a writer of [`SPLITS`] has.
    ///
    /// # Safety
    /// As for [`mark`](Self::mark).
    #[cfg(feature = "intercept")]
    pub(super) unsafe fn split(&mut self, views: u32) {
        match self.gap {
            // SAFETY: passed on to the caller.
            SPLITS => unsafe { self.mark(views) },
            _ => self.timestamps.marks.push(None),
        }
    }

    /// For the frame's own boundaries, which have a length each and need no follower.
    ///
    /// # Safety
    /// As for [`mark`](Self::mark), outside a render pass.
    pub(super) unsafe fn mark_gap(&mut self, commands: vk::CommandBuffer, gap: u32) {
        (self.commands, self.length, self.followers, self.block_size) = (commands, gap, 0, 0);
        // SAFETY: passed on to the caller.
        unsafe { self.mark(0) };
    }
}

impl Timestamps {
    /// Keeps its queries from being reused until they have been written.
    pub fn expect_writes(&self) {
        for mark in self.marks.iter().flatten() {
            let block = self.blocks.iter().find(|block| block.page.handle == mark.pool);
            block.iter().for_each(|block| block.page.expect(mark.ends[1]));
        }
    }
}

#[cfg(feature = "intercept")]
impl Timestamps {
    /// Adds those of a secondary command buffer that this one executes, with so many boundaries.
    pub fn append(&mut self, secondary: Option<&Timestamps>, boundaries: usize) {
        let end = self.marks.len() + boundaries;
        if let Some(Timestamps { marks, blocks, events }) = secondary {
            self.marks.extend_from_slice(marks);
            self.blocks.extend_from_slice(blocks);
            self.events.extend_from_slice(events);
        }
        self.marks.resize(end, None);
    }

    pub fn is_empty(&self) -> bool {
        self.blocks.is_empty()
    }

    pub fn has_gaps(&self) -> bool {
        !self.events.is_empty()
    }

    pub fn needs_preamble(&self) -> bool {
        !self.blocks.is_empty()
            && (self.has_gaps() || self.blocks.iter().any(|block| block.needs_reset))
    }

    /// Records what must come before each run, on the same queue.
    ///
    /// # Safety
    /// `commands` must be this device's, and recording outside a render pass.
    pub unsafe fn record_preamble(&self, device: &ash::Device, commands: vk::CommandBuffer) {
        // SAFETY: passed on to the caller.
        unsafe {
            for Block { page, queries, .. } in self.blocks.iter().filter(|it| it.needs_reset) {
                let count = queries.len() as u32;
                device.cmd_reset_query_pool(commands, page.handle, queries.start, count);
            }
            self.events.iter().for_each(|event| event.record_set(device, commands));
        }
    }
}
