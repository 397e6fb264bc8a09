//! A recording in the making: queries, and a log for each recorder that takes some.

use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use ash::vk;

use super::markers::Markers;
use super::other_pool::OtherPool;
use super::query_pool::QueryPool;
use super::{Gpu, Instrumentation, OtherQueue, Owned};
use crate::Result;
use crate::capture::MAX_DEPTH;
use crate::sync::lock;
use crate::timeline::Log;

/// Threads take queries in blocks of up to this many, so that they seldom meet.
const LARGEST_BLOCK: u32 = 256;

/// One recorder's log, and what it needs to go on.
// Each thread has its own, so two must not share a cache line.
#[derive(Default)]
#[repr(align(128))]
pub(crate) struct Writer {
    pub log: Log,
    /// `None` for the profiler's own.
    pub queue: Option<Arc<OtherQueue>>,
    /// Queries reserved for this writer and not yet used.
    block: std::ops::Range<u32>,
    block_size: u32,
    pub(super) statistics_open: bool,
    pub(super) markers: Markers,
}

/// Boxed, because recorders point into them while more are added.
#[allow(clippy::vec_box)]
#[derive(Default)]
struct Writers {
    all: Vec<Box<RefCell<Writer>>>,
    in_use: usize,
    /// Those that a command buffer keeps for the whole recording, with its queue's number.
    kept: HashMap<(vk::CommandBuffer, Option<u32>), usize>,
}

impl Writers {
    /// The index of a blank one.
    fn add(&mut self, parent: Option<u32>, queue: Option<Arc<OtherQueue>>) -> usize {
        if self.in_use == self.all.len() {
            self.all.push(Box::default());
        }
        let writer = RefCell::get_mut(&mut self.all[self.in_use]);
        writer.log.clear();
        writer.markers.clear();
        (writer.block, writer.block_size, writer.statistics_open) = (0..0, 0, false);
        (writer.log.parent, writer.log.queue) = (parent, queue.as_ref().map(|it| it.about.clone()));
        writer.queue = queue;
        self.in_use += 1;
        self.in_use - 1
    }
}

pub(crate) struct QueryLog {
    /// Tells this recording's range ids from those of every other; never 0.
    pub serial: u32,
    pub instrumentation: Instrumentation,
    pub(super) timestamps: QueryPool,
    pub(super) statistics: Option<QueryPool>,
    /// What gaps wait for, if there are any.
    pub(super) event: Option<Owned<vk::Event>>,
    /// Without this, the ranges of other queues are listed and not measured.
    pub(super) other: Option<OtherPool>,
    /// Where pushes stop. Pops may go on, so that open ranges end.
    pub(super) push_limit: u32,
    writers: Mutex<Writers>,
}

/// The limit of pushes, and of all queries.
fn query_limits(gpu: &Gpu, instrumentation: &Instrumentation, max_ranges: u32) -> (u32, u32) {
    // Blocks can waste as many queries as they use; gaps take theirs one at a time.
    let lazy = gpu.facts.has_lazy_timestamps();
    let boundary = (instrumentation.gap_timestamps + 1).max(2) << u32::from(lazy);
    let pushes = 2 * max_ranges * boundary + 32;
    (pushes, pushes + max_ranges.min(MAX_DEPTH as u32) * boundary)
}

impl QueryLog {
    /// Its queries need [`record_reset`](Self::record_reset) before they are written.
    pub fn new(gpu: &Arc<Gpu>, instrumentation: Instrumentation, max_ranges: u32) -> Result<Self> {
        let timestamps =
            QueryPool::timestamps(gpu, query_limits(gpu, &instrumentation, max_ranges).1)?;
        let (serial, blank, statistics, event, other, push_limit, writers) = Default::default();
        let empty = Self {
            serial,
            instrumentation: blank,
            timestamps,
            statistics,
            event,
            other,
            push_limit,
            writers,
        };
        empty.reused(instrumentation, max_ranges)
    }

    /// Like [`new`](Self::new), with this one's objects and memory. The GPU must be done with it.
    pub(super) fn reused(
        mut self,
        instrumentation: Instrumentation,
        max_ranges: u32,
    ) -> Result<Self> {
        static SERIAL: AtomicU32 = AtomicU32::new(0);
        let gpu = self.gpu().clone();
        let (push_limit, len) = query_limits(&gpu, &instrumentation, max_ranges);
        self.timestamps.reuse(len)?;
        let kept = self
            .statistics
            .as_mut()
            .filter(|_| instrumentation.statistics == self.instrumentation.statistics);
        if let Some(statistics) = kept {
            statistics.reuse(0)?;
        } else {
            let new = |stages| QueryPool::statistics(&gpu, gpu.facts.max_ranges, stages);
            self.statistics = instrumentation.statistics.map(new).transpose()?;
        }
        if instrumentation.gap_timestamps > 0 && self.event.is_none() {
            self.event = Some(gpu.event()?);
        }
        let writers = self.writers.get_mut().unwrap_or_else(PoisonError::into_inner);
        writers.in_use = 0;
        writers.kept.clear();
        let serial = SERIAL.fetch_add(1, Ordering::Relaxed) % u32::MAX + 1;
        Ok(Self { serial, instrumentation, push_limit, ..self })
    }

    #[inline]
    pub fn gpu(&self) -> &Arc<Gpu> {
        self.timestamps.handle.gpu()
    }

    /// Resets the queries, and sets the event.
    ///
    /// # Safety
    /// `commands` must be recording, outside a render pass.
    pub(super) unsafe fn record_reset(&self, commands: vk::CommandBuffer) -> Result<()> {
        let mut pools = std::iter::once(&self.timestamps).chain(&self.statistics);
        let event = self.event.as_ref().filter(|_| self.instrumentation.gap_timestamps > 0);
        // SAFETY: passed on to the caller.
        unsafe {
            pools.try_for_each(|pool| pool.record_reset(commands))?;
            event.map_or(Ok(()), |event| event.record_set(commands))
        }
    }

    /// Notes that the commands of [`record_reset`](Self::record_reset) were submitted.
    pub(super) fn mark_reset(&mut self) {
        let pools = std::iter::once(&mut self.timestamps).chain(&mut self.statistics);
        pools.for_each(QueryPool::mark_reset);
    }

    /// A writer for the calling thread alone.
    pub fn writer(&self, parent: Option<u32>, queue: Option<Arc<OtherQueue>>) -> &RefCell<Writer> {
        let mut writers = lock(&self.writers);
        let index = writers.add(parent, queue);
        // SAFETY: the box stays where it is, and is not touched again while `self` is borrowed.
        unsafe { &*std::ptr::from_ref(&*writers.all[index]) }
    }

    /// The same writer for each call with this command buffer, so that its ranges nest.
    ///
    /// # Safety
    /// The caller must have the command buffer to itself while it uses the writer.
    pub unsafe fn writer_of(
        &self,
        commands: vk::CommandBuffer,
        queue: Option<Arc<OtherQueue>>,
    ) -> &RefCell<Writer> {
        let (mut writers, key) =
            (lock(&self.writers), (commands, queue.as_ref().map(|it| it.about.number)));
        let index = writers.kept.get(&key).copied().unwrap_or_else(|| writers.add(None, queue));
        writers.kept.insert(key, index);
        // SAFETY: the box stays where it is, and the caller keeps other threads from it.
        unsafe { &*std::ptr::from_ref(&*writers.all[index]) }
    }

    /// The log of each writer that was handed out.
    pub(super) fn logs(&mut self) -> impl Iterator<Item = &mut Log> {
        let writers = self.writers.get_mut().unwrap_or_else(PoisonError::into_inner);
        writers.all[..writers.in_use].iter_mut().map(|writer| &mut RefCell::get_mut(writer).log)
    }

    /// Takes `count` timestamp queries below `limit` for a writer.
    #[inline]
    pub(super) fn take_queries(&self, writer: &mut Writer, count: u32, limit: u32) -> Option<u32> {
        if writer.block.end - writer.block.start < count {
            self.refill(writer, count, limit)?;
        }
        writer.block.start += count;
        Some(writer.block.start - count)
    }

    #[cold]
    fn refill(&self, writer: &mut Writer, count: u32, limit: u32) -> Option<()> {
        writer.block_size = (2 * writer.block_size).clamp(2, LARGEST_BLOCK);
        let has_gaps = self.instrumentation.gap_timestamps > 0;
        let wanted = if has_gaps { count } else { writer.block_size.max(count) };
        let take = |size, limit| self.timestamps.take(size, limit).map(|first| first..first + size);
        writer.block = take(wanted, self.push_limit).or_else(|| take(count, limit))?;
        Some(())
    }
}
