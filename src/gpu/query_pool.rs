//! Query pools, and the pages as which they are lent out.

use std::ops::Range;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Weak};

use ash::vk::{self, QueryPipelineStatisticFlags as Statistic};

use super::device::Gpu;
use super::owned::Owned;
use crate::capture::STATISTICS;
use crate::metrics::Stages;
use crate::sync::{Lock, rank};
use crate::timeline::Statistics;
use crate::{Error, Result};

/// The flag of each of [`STATISTICS`].
const STATISTIC_FLAGS: [Statistic; STATISTICS.len()] = [
    Statistic::INPUT_ASSEMBLY_VERTICES,
    Statistic::INPUT_ASSEMBLY_PRIMITIVES,
    Statistic::VERTEX_SHADER_INVOCATIONS,
    Statistic::CLIPPING_PRIMITIVES,
    Statistic::FRAGMENT_SHADER_INVOCATIONS,
    Statistic::COMPUTE_SHADER_INVOCATIONS,
];

pub(super) type FreePools = Lock<Free, { rank::FREE_PAGES }>;

#[derive(Default)]
pub(super) struct Free {
    pub pools: Vec<QueryPool>,
    /// No page has been asked for since the last trim, so none is worth keeping.
    pub is_trimmed: bool,
}

pub(super) struct QueryPool {
    handle: Owned<vk::QueryPool>,
    pub len: u32,
    /// Empty in a pool of timestamps.
    pub statistics: Statistic,
    /// How many queries, from the first, need a reset before their next use.
    pub dirty: u32,
    /// The queries that another queue is yet to write.
    pub awaited: Vec<u32>,
}

/// Hands out a pool's queries in order, to any thread. The pool is free again once the last
/// reference is dropped, so whatever can write to it must hold one.
pub(crate) struct Page {
    pub handle: vk::QueryPool,
    pub len: u32,
    next: AtomicU32,
    /// `None` only during the drop.
    pool: Lock<Option<QueryPool>>,
    free: Weak<FreePools>,
}

/// Those of the `stages`' statistics that a queue can count.
pub(super) fn statistic_flags(queue: vk::QueueFlags, stages: Stages) -> Statistic {
    let countable = |&flag: &Statistic| match flag {
        Statistic::COMPUTE_SHADER_INVOCATIONS => queue.contains(vk::QueueFlags::COMPUTE),
        Statistic::FRAGMENT_SHADER_INVOCATIONS => queue.contains(vk::QueueFlags::GRAPHICS),
        _ => queue.contains(vk::QueueFlags::GRAPHICS) && stages == Stages::All,
    };
    STATISTIC_FLAGS.into_iter().filter(countable).fold(Statistic::empty(), |all, flag| all | flag)
}

impl QueryPool {
    pub fn new(gpu: &Arc<Gpu>, len: u32, statistics: Statistic) -> Result<Self> {
        use vk::QueryType as Type;
        let kind = if statistics.is_empty() { Type::TIMESTAMP } else { Type::PIPELINE_STATISTICS };
        let info = vk::QueryPoolCreateInfo::default().query_type(kind).query_count(len);
        let info = info.pipeline_statistics(statistics);
        // SAFETY: the device is alive.
        let create = |device: &ash::Device| unsafe { device.create_query_pool(&info, None) };
        let handle = gpu.create("vkCreateQueryPool", ash::Device::destroy_query_pool, create)?;
        Ok(Self { handle, len, statistics, dirty: len, awaited: Vec::new() })
    }

    /// Forgets the awaited queries that have been written.
    ///
    /// # Safety
    /// The device must be alive, and its own.
    pub unsafe fn look_at_awaited(&mut self, device: &ash::Device) {
        let Some(&last) = self.awaited.iter().max() else { return };
        // SAFETY: passed on to the caller; it was reset before another queue was given it.
        if let Ok(results) = unsafe { read(device, *self.handle, 0..last + 1, 2) } {
            self.awaited.retain(|&query| results[2 * query as usize + 1] == 0);
        }
    }

    pub fn lend(self, len: u32, free: &Arc<FreePools>) -> Arc<Page> {
        let (handle, next, free) = (*self.handle, 0.into(), Arc::downgrade(free));
        Arc::new(Page { handle, len, next, pool: Lock::new(Some(self)), free })
    }
}

impl Page {
    /// Takes `count` queries, if they all lie below `limit`.
    pub fn take(&self, count: u32, limit: u32) -> Option<Range<u32>> {
        let advance = |next: u32| next.checked_add(count).filter(|&end| end <= limit);
        let first = self.next.fetch_update(Ordering::Relaxed, Ordering::Relaxed, advance).ok()?;
        Some(first..first + count)
    }

    pub(super) fn used(&self) -> u32 {
        self.next.load(Ordering::Relaxed)
    }

    fn with_pool<T>(&self, work: impl FnOnce(&mut QueryPool) -> T) -> T {
        work(self.pool.lock().as_mut().expect("it has not been dropped"))
    }

    /// Resets the queries that were used before, which needs no `hostQueryReset`.
    ///
    /// # Safety
    /// `commands` must be this device's, and recording outside a render pass.
    pub(super) unsafe fn record_reset(&self, device: &ash::Device, commands: vk::CommandBuffer) {
        if let dirty @ 1.. = self.with_pool(|pool| pool.dirty) {
            // SAFETY: passed on to the caller.
            unsafe { device.cmd_reset_query_pool(commands, self.handle, 0, dirty) };
        }
    }

    /// Notes that they were reset, or that the commands for that were submitted. Gives how many.
    pub(super) fn mark_reset(&self) -> u32 {
        self.with_pool(|pool| std::mem::take(&mut pool.dirty))
    }

    /// Keeps the pool from being reused until this query has been written.
    pub(super) fn expect(&self, query: u32) {
        self.with_pool(|pool| pool.awaited.push(query));
    }

    /// Each used query's counts.
    pub(super) fn read_statistics(&self, gpu: &Gpu) -> Result<Vec<Statistics>> {
        let flags = self.with_pool(|pool| pool.statistics);
        let counted = flags.as_raw().count_ones() as usize;
        // SAFETY: the guard keeps the device alive.
        let results =
            unsafe { read(&gpu.guard()?.device, self.handle, 0..self.used(), counted + 1) }?;
        let spread = |row: &[u64]| {
            let mut counts = row.iter().copied().filter(|_| row[counted] != 0);
            STATISTIC_FLAGS.map(|flag| flags.contains(flag).then(|| counts.next())?)
        };
        Ok(results.chunks_exact(counted + 1).map(spread).collect())
    }
}

impl Drop for Page {
    fn drop(&mut self) {
        if let Some((mut pool, free)) = self.pool.get_mut().take().zip(self.free.upgrade()) {
            pool.dirty = pool.dirty.max(self.used());
            let mut free = free.lock();
            if !free.is_trimmed || !pool.awaited.is_empty() {
                free.pools.push(pool);
            }
        }
    }
}

/// `stride` words for each query, of which the last says whether it was written. Never waits.
///
/// # Safety
/// The device must be alive and the pool's, and those queries reset at some time.
pub(super) unsafe fn read(
    device: &ash::Device,
    pool: vk::QueryPool,
    queries: Range<u32>,
    stride: usize,
) -> Result<Vec<u64>> {
    let mut words = vec![0_u64; queries.len() * stride];
    if words.is_empty() {
        return Ok(words);
    }
    let flags = vk::QueryResultFlags::TYPE_64 | vk::QueryResultFlags::WITH_AVAILABILITY;
    let (count, bytes, into) = (queries.len() as u32, 8 * words.len(), words.as_mut_ptr().cast());
    let (get, stride) = (device.fp_v1_0().get_query_pool_results, 8 * stride as u64);
    // SAFETY: passed on to the caller, and `words` has the size given.
    match unsafe { get(device.handle(), pool, queries.start, count, bytes, into, stride, flags) } {
        vk::Result::SUCCESS | vk::Result::NOT_READY => Ok(words),
        error => Err(Error::vulkan("vkGetQueryPoolResults")(error)),
    }
}
