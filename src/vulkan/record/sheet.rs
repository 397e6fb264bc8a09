//! The queries and logs that one frame, or one reusable command buffer, records into.

use std::cell::UnsafeCell;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use ash::vk::{self, QueryPipelineStatisticFlags as Statistic};
use nvperf_core::internal::{Mark, Mode, STATISTICS, lock};

use super::Log;
use crate::Result;
use crate::capture::MAX_DEPTH;
use crate::vulkan::gpu::{Gpu, Owned};

/// The flag of each of [`STATISTICS`].
pub(in crate::vulkan) const STATISTIC_FLAGS: [Statistic; STATISTICS.len()] = [
    Statistic::INPUT_ASSEMBLY_VERTICES,
    Statistic::INPUT_ASSEMBLY_PRIMITIVES,
    Statistic::VERTEX_SHADER_INVOCATIONS,
    Statistic::CLIPPING_PRIMITIVES,
    Statistic::FRAGMENT_SHADER_INVOCATIONS,
    Statistic::COMPUTE_SHADER_INVOCATIONS,
];

/// Threads take queries in blocks of up to this many, so that they seldom meet.
const LARGEST_BLOCK: u32 = 256;

/// Where pushes stop, and how many queries there are. Pops may go on, so that open ranges end.
fn query_limits(mode: &Mode, gpu: &Gpu) -> (u32, u32) {
    // Blocks can waste as many queries as they use; gaps take theirs one at a time.
    let boundary = (mode.gap_timestamps + 1).max(2) << u32::from(gpu.lazy_timestamps);
    let pushes =
        2 * mode.max_ranges * boundary + 16 * mode.gap_timestamps + mode.lead_in_timestamps + 32;
    (pushes, pushes + mode.max_ranges.min(MAX_DEPTH as u32) * boundary)
}

pub(in crate::vulkan) struct Pool {
    pub handle: Owned<vk::QueryPool>,
    pub len: u32,
    next: AtomicU32,
    /// How many queries need a reset before their next use.
    dirty: u32,
}

impl Pool {
    fn new(gpu: &Arc<Gpu>, kind: vk::QueryType, len: u32, statistics: Statistic) -> Result<Self> {
        let info = vk::QueryPoolCreateInfo::default()
            .query_type(kind)
            .query_count(len)
            .pipeline_statistics(statistics);
        Ok(Self { handle: gpu.query_pool(info)?, len, next: AtomicU32::new(0), dirty: len })
    }

    /// Takes `count` queries, if they all lie below `limit`.
    pub fn take(&self, count: u32, limit: u32) -> Option<u32> {
        let advance = |next: u32| next.checked_add(count).filter(|&end| end <= limit);
        self.next.fetch_update(Ordering::Relaxed, Ordering::Relaxed, advance).ok()
    }

    pub fn used(&self) -> u32 {
        self.next.load(Ordering::Relaxed)
    }
}

/// Boxed, because recorders point into them while more are added.
#[allow(clippy::vec_box)]
#[derive(Default)]
struct Logs {
    all: Vec<Box<UnsafeCell<Log>>>,
    in_use: usize,
}

pub(in crate::vulkan) struct Sheet {
    pub gpu: Arc<Gpu>,
    /// Tells this sheet's range ids from those of every other; never 0.
    pub serial: u32,
    pub mode: Mode,
    pub timestamps: Pool,
    pub statistics: Option<Pool>,
    pub(super) push_limit: u32,
    logs: Mutex<Logs>,
}

impl Sheet {
    pub fn new(gpu: &Arc<Gpu>, mode: Mode) -> Result<Self> {
        let timestamps = Pool::new(
            gpu,
            vk::QueryType::TIMESTAMP,
            query_limits(&mode, gpu).1,
            Statistic::empty(),
        )?;
        let (gpu, logs) = (gpu.clone(), Mutex::default());
        let mut sheet = Self {
            gpu,
            serial: 0,
            mode: Mode::default(),
            timestamps,
            statistics: None,
            push_limit: 0,
            logs,
        };
        sheet.reuse(mode)?;
        Ok(sheet)
    }

    pub fn has_room_for(&self, mode: &Mode) -> bool {
        query_limits(mode, &self.gpu).1 <= self.timestamps.len
    }

    /// Empties the sheet. The GPU must be done with it.
    pub fn reuse(&mut self, mode: Mode) -> Result<()> {
        static SERIAL: AtomicU32 = AtomicU32::new(0);
        if mode.statistics && self.statistics.is_none() {
            let flags = self.statistic_flags();
            self.statistics = Some(Pool::new(
                &self.gpu,
                vk::QueryType::PIPELINE_STATISTICS,
                self.gpu.max_ranges,
                flags,
            )?);
        }
        for pool in std::iter::once(&mut self.timestamps).chain(&mut self.statistics) {
            pool.dirty = pool.dirty.max(std::mem::take(pool.next.get_mut()));
        }
        self.logs.get_mut().unwrap_or_else(PoisonError::into_inner).in_use = 0;
        self.serial = SERIAL.fetch_add(1, Ordering::Relaxed) % u32::MAX + 1;
        (self.push_limit, self.mode) = (query_limits(&mode, &self.gpu).0, mode);
        Ok(())
    }

    /// The statistics that the queue can count.
    pub fn statistic_flags(&self) -> Statistic {
        let queue = self.gpu.family_properties.queue_flags;
        let countable = |&flag: &Statistic| match flag {
            Statistic::COMPUTE_SHADER_INVOCATIONS => queue.contains(vk::QueueFlags::COMPUTE),
            _ => queue.contains(vk::QueueFlags::GRAPHICS),
        };
        STATISTIC_FLAGS
            .into_iter()
            .filter(countable)
            .fold(Statistic::empty(), |all, flag| all | flag)
    }

    /// Resets the queries that were used, which needs no `hostQueryReset`.
    ///
    /// # Safety
    /// `commands` must be recording, outside a render pass.
    pub unsafe fn record_reset(&self, commands: vk::CommandBuffer) {
        for pool in
            std::iter::once(&self.timestamps).chain(&self.statistics).filter(|pool| pool.dirty > 0)
        {
            // SAFETY: passed on to the caller.
            unsafe { self.gpu.device.cmd_reset_query_pool(commands, *pool.handle, 0, pool.dirty) };
        }
    }

    /// Notes that the commands of [`record_reset`](Self::record_reset) were submitted.
    pub fn mark_reset(&mut self) {
        std::iter::once(&mut self.timestamps)
            .chain(&mut self.statistics)
            .for_each(|pool| pool.dirty = 0);
    }

    /// A log that nothing else uses until the sheet is borrowed mutably.
    pub(super) fn open_log(&self, parent: Option<u32>, other_queue: bool) -> &UnsafeCell<Log> {
        let mut logs = lock(&self.logs);
        let index = logs.in_use;
        logs.in_use += 1;
        if index == logs.all.len() {
            logs.all.push(Box::default());
        }
        let log = logs.all[index].get_mut();
        log.clear();
        (log.parent, log.other_queue) = (parent, other_queue);
        // SAFETY: the box stays where it is, and is not handed out again before `reuse`.
        unsafe { &*std::ptr::from_ref(&*logs.all[index]) }
    }

    pub fn logs(&mut self) -> impl Iterator<Item = &mut Log> {
        let logs = self.logs.get_mut().unwrap_or_else(PoisonError::into_inner);
        logs.all[..logs.in_use].iter_mut().map(|log| log.get_mut())
    }

    /// Takes `count` timestamp queries below `limit` for a log.
    #[inline]
    pub(super) fn take_queries(&self, log: &mut Log, count: u32, limit: u32) -> Option<u32> {
        if log.block.end - log.block.start < count {
            self.refill(log, count, limit)?;
        }
        log.block.start += count;
        Some(log.block.start - count)
    }

    #[cold]
    fn refill(&self, log: &mut Log, count: u32, limit: u32) -> Option<()> {
        log.block_size = (2 * log.block_size).clamp(2, LARGEST_BLOCK);
        let wanted = if self.mode.gap_timestamps > 0 { count } else { log.block_size.max(count) };
        let take = |size, limit| self.timestamps.take(size, limit).map(|first| first..first + size);
        log.block = take(wanted, self.push_limit).or_else(|| take(count, limit))?;
        Some(())
    }

    /// # Safety
    /// `commands` must be recording, and `query` reset and not yet written.
    #[inline]
    pub unsafe fn record_timestamp(&self, commands: vk::CommandBuffer, query: u32) {
        let stage = vk::PipelineStageFlags::BOTTOM_OF_PIPE;
        // SAFETY: passed on to the caller.
        unsafe {
            self.gpu.device.cmd_write_timestamp(commands, stage, *self.timestamps.handle, query)
        };
    }

    /// Drains the GPU, keeps it idle by writing the mark's timestamps one after another, and holds
    /// back what follows until they are done.
    ///
    /// # Safety
    /// As for [`record_timestamp`](Self::record_timestamp), outside a render pass.
    pub unsafe fn record_gap(&self, commands: vk::CommandBuffer, mark: Mark) {
        let (all, flags) = (vk::PipelineStageFlags::ALL_COMMANDS, vk::DependencyFlags::empty());
        // SAFETY: passed on to the caller.
        unsafe {
            self.gpu.device.cmd_pipeline_barrier(commands, all, all, flags, &[], &[], &[]);
            (mark.first..=mark.last).for_each(|query| self.record_timestamp(commands, query));
            self.gpu.device.cmd_pipeline_barrier(commands, all, all, flags, &[], &[], &[]);
        }
    }
}
