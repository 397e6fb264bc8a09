//! A pool that hands out its queries in order, to any thread.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use ash::vk::{self, QueryPipelineStatisticFlags as Statistic};

use super::objects::Object;
use super::{Gpu, Owned};
use crate::capture::STATISTICS;
use crate::metrics::Stages;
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

pub(super) struct QueryPool {
    pub handle: Owned<vk::QueryPool>,
    pub len: u32,
    /// Empty in a pool of timestamps.
    statistics: Statistic,
    next: AtomicU32,
    /// How many queries need a reset before their next use.
    dirty: u32,
}

impl QueryPool {
    pub fn timestamps(gpu: &Arc<Gpu>, len: u32) -> Result<Self> {
        Self::new(gpu, vk::QueryType::TIMESTAMP, len, Statistic::empty())
    }

    /// A pool for those statistics that the queue can count.
    pub fn statistics(gpu: &Arc<Gpu>, len: u32, stages: Stages) -> Result<Self> {
        let queue = gpu.facts.family_properties().queue_flags;
        let countable = |&flag: &Statistic| match flag {
            Statistic::COMPUTE_SHADER_INVOCATIONS => queue.contains(vk::QueueFlags::COMPUTE),
            Statistic::FRAGMENT_SHADER_INVOCATIONS => queue.contains(vk::QueueFlags::GRAPHICS),
            _ => queue.contains(vk::QueueFlags::GRAPHICS) && stages == Stages::All,
        };
        let flags = STATISTIC_FLAGS.into_iter().filter(countable);
        let flags = flags.fold(Statistic::empty(), |all, flag| all | flag);
        Self::new(gpu, vk::QueryType::PIPELINE_STATISTICS, len, flags)
    }

    fn new(gpu: &Arc<Gpu>, kind: vk::QueryType, len: u32, statistics: Statistic) -> Result<Self> {
        let info = vk::QueryPoolCreateInfo::default()
            .query_type(kind)
            .query_count(len)
            .pipeline_statistics(statistics);
        // SAFETY: the device is alive.
        let create = |device: &ash::Device| unsafe { device.create_query_pool(&info, None) };
        let handle = gpu.create("vkCreateQueryPool", Object::Queries, create)?;
        Ok(Self { handle, len, statistics, next: AtomicU32::new(0), dirty: len })
    }

    /// Takes `count` queries, if they all lie below `limit`.
    pub fn take(&self, count: u32, limit: u32) -> Option<u32> {
        let advance = |next: u32| next.checked_add(count).filter(|&end| end <= limit);
        self.next.fetch_update(Ordering::Relaxed, Ordering::Relaxed, advance).ok()
    }

    pub fn used(&self) -> u32 {
        self.next.load(Ordering::Relaxed)
    }

    /// Takes every query back, and grows a pool of timestamps to `len`. The GPU must be done.
    pub fn reuse(&mut self, len: u32) -> Result<()> {
        if len > self.len {
            *self = Self::timestamps(self.handle.gpu(), len)?;
        }
        self.dirty = self.dirty.max(std::mem::take(self.next.get_mut()));
        Ok(())
    }

    /// Resets the queries that were used, which needs no `hostQueryReset`.
    ///
    /// # Safety
    /// `commands` must be recording, outside a render pass.
    pub unsafe fn record_reset(&self, commands: vk::CommandBuffer) -> Result<()> {
        let guard = self.handle.gpu().guard()?;
        if self.dirty > 0 {
            // SAFETY: passed on to the caller.
            unsafe { guard.device.cmd_reset_query_pool(commands, *self.handle, 0, self.dirty) };
        }
        Ok(())
    }

    /// Notes that the commands of [`record_reset`](Self::record_reset) were submitted.
    pub fn mark_reset(&mut self) {
        self.dirty = 0;
    }

    /// Each used query's ticks, and whether it was written.
    pub fn read_timestamps(&self) -> Result<Vec<[u64; 2]>> {
        // SAFETY: the guard keeps the device alive.
        unsafe { self.read_timestamps_on(&self.handle.gpu().guard()?.device) }
    }

    /// # Safety
    /// The device must be alive, and its own.
    pub unsafe fn read_timestamps_on(&self, device: &ash::Device) -> Result<Vec<[u64; 2]>> {
        let mut results = vec![[0; 2]; self.used() as usize];
        // SAFETY: passed on to the caller.
        unsafe { read(device, *self.handle, results.as_flattened_mut(), 2) }.map(|()| results)
    }

    /// Each used query's counts.
    pub fn read_statistics(&self) -> Result<Vec<Statistics>> {
        let counted = self.statistics.as_raw().count_ones() as usize;
        let mut results = vec![0; self.used() as usize * (counted + 1)];
        // SAFETY: the guard keeps the device alive.
        unsafe {
            read(&self.handle.gpu().guard()?.device, *self.handle, &mut results, counted + 1)
        }?;
        let spread = |row: &[u64]| {
            let mut counts = row.iter().copied().filter(|_| row[counted] != 0);
            STATISTIC_FLAGS.map(|flag| self.statistics.contains(flag).then(|| counts.next())?)
        };
        Ok(results.chunks_exact(counted + 1).map(spread).collect())
    }
}

/// Reads the first queries of a pool. The last word of each says whether it was written.
///
/// # Safety
/// The device must be alive and the pool's, and those queries reset at some time.
pub(super) unsafe fn read(
    device: &ash::Device,
    pool: vk::QueryPool,
    into: &mut [u64],
    stride: usize,
) -> Result<()> {
    if into.is_empty() {
        return Ok(());
    }
    let flags = vk::QueryResultFlags::TYPE_64 | vk::QueryResultFlags::WITH_AVAILABILITY;
    // SAFETY: passed on to the caller, and `into` has the size given.
    let result = unsafe {
        (device.fp_v1_0().get_query_pool_results)(
            device.handle(),
            pool,
            0,
            (into.len() / stride) as u32,
            size_of_val(into),
            into.as_mut_ptr().cast(),
            8 * stride as u64,
            flags,
        )
    };
    match result {
        vk::Result::SUCCESS | vk::Result::NOT_READY => Ok(()),
        error => Err(Error::vulkan("vkGetQueryPoolResults")(error)),
    }
}
