//! The timestamp queries of other queues.
//!
//! Such a queue is not ordered with the profiler's: it can run before the frame's first command,
//! and after its last. So its queries are reset a frame ahead, and are free only once all that were
//! recorded have been written. Until then their pool is parked.

use std::ops::Deref;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::Gpu;
use super::query_pool::QueryPool;
use crate::Result;
use crate::sync::lock;

/// For all other queues of one frame.
const QUERIES: u32 = 1 << 16;
/// How long a frame waits for other queues, once the profiler's own has finished it.
const WAIT_LIMIT: Duration = Duration::from_millis(100);
/// Command buffers that are never submitted park their pools for good. With this many, other queues
/// are no longer measured.
const MOST_PARKED: usize = 64;

pub(super) struct OtherPool {
    gpu: Arc<Gpu>,
    /// `None` only during the drop.
    queries: Option<Parked>,
}

pub(super) struct Parked {
    pool: QueryPool,
    /// The queries that are yet to be written.
    awaited: Vec<u32>,
}

impl Parked {
    /// Whether no command buffer refers to it any more.
    ///
    /// # Safety
    /// The device must be alive, and its own.
    pub unsafe fn is_free(&mut self, device: &ash::Device) -> bool {
        // SAFETY: passed on to the caller.
        if let Ok(results) = unsafe { self.pool.read_timestamps_on(device) } {
            self.awaited.retain(|&query| results[query as usize][1] == 0);
        }
        self.awaited.is_empty()
    }
}

impl OtherPool {
    /// `None` while too many are parked.
    pub fn new(gpu: &Arc<Gpu>) -> Result<Option<Self>> {
        let mut parked = lock(&gpu.objects.parked);
        let handles = gpu.guard()?;
        // SAFETY: the guard keeps the device alive.
        let free: Vec<_> =
            parked.extract_if(.., |it| unsafe { it.is_free(&handles.device) }).collect();
        drop(handles);
        drop(free);
        if parked.len() >= MOST_PARKED {
            return Ok(None);
        }
        let queries = Parked { pool: QueryPool::timestamps(gpu, QUERIES)?, awaited: Vec::new() };
        Ok(Some(Self { gpu: gpu.clone(), queries: Some(queries) }))
    }

    fn queries(&mut self) -> &mut Parked {
        self.queries.as_mut().expect("it has not been dropped")
    }

    pub fn pool_mut(&mut self) -> &mut QueryPool {
        &mut self.queries().pool
    }

    /// Notes the queries that command buffers are to write.
    pub fn expect(&mut self, queries: impl Iterator<Item = u32>) {
        self.queries().awaited.extend(queries);
    }

    /// Each used query's ticks, once all that are expected are written, or at the limit.
    pub fn wait(&self) -> Result<Vec<[u64; 2]>> {
        let deadline = Instant::now() + WAIT_LIMIT;
        loop {
            let results = self.read_timestamps()?;
            let mut awaited = self.queries.iter().flat_map(|it| &it.awaited);
            if awaited.all(|&query| results[query as usize][1] != 0) || Instant::now() > deadline {
                return Ok(results);
            }
            std::thread::sleep(Duration::from_micros(200));
        }
    }

    /// Takes every query back, unless some may still be written.
    pub fn reused(mut self) -> Option<Self> {
        let gpu = self.gpu.clone();
        // SAFETY: the guard keeps the device alive.
        let is_free = unsafe { self.queries().is_free(&gpu.guard().ok()?.device) };
        (is_free && self.pool_mut().reuse(0).is_ok()).then_some(self)
    }
}

impl Deref for OtherPool {
    type Target = QueryPool;

    fn deref(&self) -> &QueryPool {
        &self.queries.as_ref().expect("it has not been dropped").pool
    }
}

impl Drop for OtherPool {
    fn drop(&mut self) {
        if let Some(queries) = self.queries.take().filter(|it| !it.awaited.is_empty()) {
            lock(&self.gpu.objects.parked).push(queries);
        }
    }
}
