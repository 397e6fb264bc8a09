//! Where all of a device's queries come from.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use ash::vk::{self, QueryPipelineStatisticFlags as Statistic};

use super::device::Gpu;
use super::query_pool::{FreePools, Page, QueryPool};
use super::queue::drain;
use crate::Result;
#[cfg(feature = "intercept")]
use crate::sync::{Lock, rank};

/// For all other queues of one frame. Such a queue is not ordered with the profiler's, so its
/// queries are reset a frame ahead, and are free only once all that were recorded are written.
const OTHER_QUERIES: u32 = 1 << 16;
/// Command buffers that are never submitted keep their pools for good. With this many, other queues
/// are no longer measured.
const MOST_AWAITED: usize = 64;

pub(crate) struct QueryAllocator {
    pub gpu: Arc<Gpu>,
    free: Arc<FreePools>,
    /// For command buffers that run once, and for those that are reused and so hold theirs long.
    #[cfg(feature = "intercept")]
    open: Lock<[Option<Arc<Page>>; 2], { rank::OPEN_PAGES }>,
}

/// Queries for one command buffer.
#[derive(Clone)]
pub(super) struct Block {
    pub page: Arc<Page>,
    pub queries: Range<u32>,
    /// Before each run.
    #[cfg_attr(not(feature = "intercept"), expect(dead_code))]
    pub needs_reset: bool,
}

/// Where a command buffer takes its blocks from.
#[derive(Clone)]
pub(crate) enum Supply {
    None,
    /// Its frame resets the page. Pushes stop at the limit; pops go on, so that open ranges end.
    Page {
        page: Arc<Page>,
        push_limit: u32,
    },
    /// It belongs to no frame.
    #[cfg(feature = "intercept")]
    Open {
        allocator: Arc<QueryAllocator>,
        is_reused: bool,
    },
}

impl Supply {
    /// A block of `wanted` queries, or at least of `needed`.
    pub(super) fn take(&self, wanted: u32, needed: u32, is_pop: bool) -> Option<Block> {
        match self {
            Supply::None => None,
            Supply::Page { page, push_limit } => {
                let last = || page.take(needed, if is_pop { page.len } else { *push_limit });
                let queries = page.take(wanted, *push_limit).or_else(last)?;
                Some(Block { page: page.clone(), queries, needs_reset: false })
            }
            #[cfg(feature = "intercept")]
            Supply::Open { allocator, is_reused } => allocator.block(wanted, *is_reused),
        }
    }
}

impl QueryAllocator {
    pub fn new(gpu: Gpu) -> Arc<Self> {
        Arc::new(Self {
            gpu: gpu.into(),
            free: Arc::default(),
            #[cfg(feature = "intercept")]
            open: Lock::default(),
        })
    }

    /// A page that may need a reset. With no `statistics` it is for timestamps.
    pub(super) fn page(&self, len: u32, statistics: Statistic) -> Result<Arc<Page>> {
        let is_of = |pool: &QueryPool, lens: Range<u32>| {
            pool.statistics == statistics && lens.contains(&pool.len)
        };
        let pool = match self.take_free(|pool| is_of(pool, len..2 * len)) {
            Some(pool) => pool,
            None => {
                // Or a frame that grows little by little would leave a pool of each size.
                drop(self.take_free(|pool| is_of(pool, len * 2 / 3..len) && pool.dirty > 0));
                QueryPool::new(&self.gpu, len, statistics)?
            }
        };
        Ok(pool.lend(len, &self.free))
    }

    /// A page for other queues whose reset has run.
    pub(super) fn clean_page(&self) -> Option<Arc<Page>> {
        let pool = self.take_free(|pool| is_for_other_queues(pool) && pool.dirty == 0)?;
        Some(pool.lend(OTHER_QUERIES, &self.free))
    }

    /// A page to reset, so that it will be a clean one; `None` while too many are awaited.
    pub(super) fn page_to_clean(&self) -> Result<Option<Arc<Page>>> {
        // SAFETY: the guard keeps the device alive.
        let awaited = unsafe { self.count_awaited(&self.gpu.guard()?.device) };
        let pool = match self.take_free(|pool| is_for_other_queues(pool) && pool.dirty > 0) {
            Some(pool) => pool,
            None if awaited >= MOST_AWAITED => return Ok(None),
            None => QueryPool::new(&self.gpu, OTHER_QUERIES, Statistic::empty())?,
        };
        Ok(Some(pool.lend(OTHER_QUERIES, &self.free)))
    }

    #[cfg(feature = "intercept")]
    fn block(&self, count: u32, is_reused: bool) -> Option<Block> {
        let host_reset = self.gpu.facts.host_reset.filter(|_| !is_reused);
        let open = &mut self.open.lock()[usize::from(is_reused)];
        loop {
            if let Some(page) = &open
                && let Some(queries) = page.take(count, page.len)
            {
                let needs_reset = host_reset.is_none();
                return Some(Block { page: page.clone(), queries, needs_reset });
            }
            // Few pools, since each is an allocation of the driver's.
            let len = (256 * count).clamp(4096, 1 << 18).max(count).next_power_of_two();
            let page = self.page(len, Statistic::empty()).ok()?;
            // That spares the queue a command buffer.
            if let Some(reset) = host_reset {
                let device = &self.gpu.guard().ok()?.device;
                // SAFETY: the device has the feature, and nothing refers to the page yet.
                unsafe { reset(device.handle(), page.handle, 0, page.mark_reset()) };
            }
            *open = Some(page);
        }
    }

    fn take_free(&self, fits: impl Fn(&QueryPool) -> bool) -> Option<QueryPool> {
        let mut free = self.free.lock();
        free.is_trimmed = false;
        let at = free.pools.iter().rposition(|pool| pool.awaited.is_empty() && fits(pool))?;
        Some(free.pools.remove(at))
    }

    /// # Safety
    /// The device must be alive, and its own.
    unsafe fn count_awaited(&self, device: &ash::Device) -> usize {
        let free = &mut self.free.lock().pools;
        // SAFETY: passed on to the caller.
        free.iter_mut().for_each(|pool| unsafe { pool.look_at_awaited(device) });
        free.iter().filter(|pool| !pool.awaited.is_empty()).count()
    }

    /// Destroys the pools that nothing uses.
    pub fn trim(&self) {
        #[cfg(feature = "intercept")]
        drop(std::mem::take(&mut *self.open.lock()));
        while self.take_free(|_| true).is_some() {}
        self.free.lock().is_trimmed = true;
    }

    /// Destroys the device's objects that have no owner, once the queues have drained. If they do
    /// not in time the objects are leaked, as are those that still have one.
    ///
    /// # Safety
    /// The device must be closed and alive, and the caller must have these queues of it to itself.
    pub unsafe fn destroy_objects(&self, queues: &[vk::Queue], limit: Duration) -> Result<()> {
        // SAFETY: passed on to the caller.
        unsafe {
            let handles = self.gpu.reclaim(limit)?;
            self.trim();
            if !self.free.lock().pools.is_empty() || !self.gpu.retired.lock().is_empty() {
                queues.iter().try_for_each(|&queue| drain(handles, queue, limit))?;
            }
            self.count_awaited(&handles.device);
            self.trim();
            let retired = std::mem::take(&mut *self.gpu.retired.lock());
            retired.into_iter().for_each(|destroy| destroy(&handles.device));
        }
        if let leaked @ 1.. = self.gpu.owned.load(Ordering::Relaxed) {
            log::warn!(
                "leaked {leaked} Vulkan objects that command buffers may still use. To free them, \
                 end each Frame, drop each Reusable and let other queues finish before the \
                 profiler is shut down"
            );
        }
        Ok(())
    }
}

fn is_for_other_queues(pool: &QueryPool) -> bool {
    pool.statistics.is_empty() && pool.len == OTHER_QUERIES
}
