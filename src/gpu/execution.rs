//! One run of a command buffer, and reading its timestamps.

use std::ops::Range;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use ash::vk;

use super::boundary::{Mark, Timestamps};
use super::buffer::HostBuffer;
use super::device::Gpu;
use super::query_pool;
use super::result_buffer::{RUN_WORDS, ResultBuffer};
use crate::Result;
use crate::capture::Reason;
use crate::command_log::Log;
use crate::timeline::{Stamp, Stamps};

/// How long a frame waits for the queues that it cannot fence, once its own has finished it.
const POLL_LIMIT: Duration = Duration::from_millis(100);

/// How a run is known to have ended.
pub(crate) enum Completion {
    /// By the fences of its frame.
    Frame,
    /// By this one of them, which need not wait for the rest of the frame.
    #[cfg(feature = "intercept")]
    Fence(Arc<super::queue::Fence>),
    /// Only by its timestamps: it is on a queue that the profiler cannot use.
    Polled,
    /// By its frame, which copies what it left in this buffer. That also tells whether it ran.
    Copied(Arc<ResultBuffer>),
}

pub(crate) struct Execution {
    timestamps: Arc<Timestamps>,
    pub completion: Completion,
    /// A later run overwrites the queries, so whoever submits that reads this one first.
    pub(super) stamps: OnceLock<Stamps>,
}

/// Each query's ticks and whether it was written, for stretches of pools.
pub(super) struct Results(Vec<(vk::QueryPool, u32, Vec<u64>)>);

impl Execution {
    pub fn new(timestamps: Arc<Timestamps>, completion: Completion) -> Arc<Self> {
        Arc::new(Self { timestamps, completion, stamps: OnceLock::new() })
    }

    pub fn is_read(&self) -> bool {
        self.stamps.get().is_some()
    }

    /// # Safety
    /// The run must have ended.
    #[cfg(feature = "intercept")]
    pub unsafe fn read(&self, gpu: &Gpu) -> Result<()> {
        let _reading = gpu.reading.lock();
        // The worker may have had the lock for this very run.
        if self.is_read() {
            return Ok(());
        }
        // SAFETY: passed on to the caller.
        let results = unsafe { Results::read(gpu, [&*self.timestamps]) }?;
        self.keep(|mark| results.ticks(mark), false);
        Ok(())
    }

    fn keep(&self, ticks: impl Fn(Mark) -> Option<[u64; 2]>, ran_again: bool) {
        let unmarked = if is_polled(self) { Reason::OtherQueue } else { Reason::DataLost };
        let stamp = |&mark: &Option<Mark>| Stamp {
            ticks: mark.ok_or(unmarked).and_then(|it| ticks(it).ok_or(Reason::NotSubmitted)),
            is_gap: mark.is_some_and(|Mark { ends: [first, last], .. }| first != last),
        };
        let boundaries = self.timestamps.marks.iter().map(stamp).collect();
        _ = self.stamps.set(Stamps { boundaries, ran_again });
    }
}

pub(super) fn executions(log: &Log<Arc<Execution>>) -> impl Iterator<Item = &Execution> {
    log.runs().filter_map(|run| Some(&*run.recorded.as_ref()?.1))
}

pub(super) fn is_polled(execution: &Execution) -> bool {
    matches!(execution.completion, Completion::Polled)
}

pub(super) fn result_buffers(
    log: &Log<Arc<Execution>>,
) -> impl Iterator<Item = (&Execution, &HostBuffer)> {
    executions(log).filter_map(|execution| match &execution.completion {
        Completion::Copied(buffer) => Some((execution, &buffer.buffer)),
        _ => None,
    })
}

/// Gives each execution that ran its stamps. `copies` is the frame's copy of the result buffers.
///
/// # Safety
/// The frame's fences must have been signalled.
pub(super) unsafe fn read_runs(
    gpu: &Gpu,
    log: &Log<Arc<Execution>>,
    copies: Option<Vec<u64>>,
) -> Result<()> {
    let mut copies = copies.as_deref().unwrap_or_default();
    for (execution, buffer) in result_buffers(log) {
        let (runs, words) = copies.split_off(..buffer.len).unwrap_or(&[0; 2]).split_at(RUN_WORDS);
        let ticks = |Mark { ends, .. }| Some([written(words, ends[0])?, written(words, ends[1])?]);
        (runs[0] != 0).then(|| execution.keep(ticks, runs[1] != 0));
    }
    let is_unread =
        |it: &&Execution| !it.is_read() && !matches!(it.completion, Completion::Copied(_));
    let deadline = Instant::now() + POLL_LIMIT;
    loop {
        let reading = gpu.reading.lock();
        let unread = Vec::from_iter(executions(log).filter(is_unread));
        // SAFETY: the frame has reset their queries, or else an earlier one has.
        let results = unsafe { Results::read(gpu, unread.iter().map(|it| &*it.timestamps)) }?;
        let mut polled =
            unread.iter().filter(|it| is_polled(it)).flat_map(|it| &it.timestamps.marks);
        if polled.all(|mark| mark.is_none_or(|it| results.ticks(it).is_some()))
            || Instant::now() > deadline
        {
            unread.iter().for_each(|it| it.keep(|mark| results.ticks(mark), false));
            return Ok(());
        }
        drop(reading);
        std::thread::sleep(Duration::from_micros(200));
    }
}

impl Results {
    /// Neighbouring blocks take one call together.
    ///
    /// # Safety
    /// Their resets must have run.
    pub unsafe fn read<'a>(
        gpu: &Gpu,
        all: impl IntoIterator<Item = &'a Timestamps>,
    ) -> Result<Self> {
        let blocks = all.into_iter().flat_map(|timestamps| &timestamps.blocks);
        let mut blocks = Vec::from_iter(blocks.map(|it| (it.page.handle, it.queries.clone())));
        blocks.sort_unstable_by_key(|(pool, queries)| (*pool, queries.start));
        blocks.dedup_by(|(pool, next), (same, queries)| {
            let is_joined = pool == same && next.start <= queries.end;
            queries.end = if is_joined { queries.end.max(next.end) } else { queries.end };
            is_joined
        });
        let read = |(pool, queries): (vk::QueryPool, Range<u32>)| {
            // SAFETY: the guard keeps the device alive; the rest is passed on to the caller.
            Ok((pool, queries.start, unsafe {
                query_pool::read(&gpu.guard()?.device, pool, queries, 2)
            }?))
        };
        blocks.into_iter().map(read).collect::<Result<_>>().map(Self)
    }

    pub fn tick(&self, pool: vk::QueryPool, query: u32) -> Option<u64> {
        let earlier = self.0.partition_point(|(other, first, _)| (*other, *first) <= (pool, query));
        let (_, first, words) = self.0[..earlier].last()?;
        written(words, query - first)
    }

    pub fn ticks(&self, Mark { pool, ends: [first, last] }: Mark) -> Option<[u64; 2]> {
        Some([self.tick(pool, first)?, self.tick(pool, last)?])
    }
}

/// A query's ticks among results of two words each.
fn written(words: &[u64], query: u32) -> Option<u64> {
    let [ticks, is_written] = *words.as_chunks().0.get(query as usize)?;
    (is_written != 0).then_some(ticks)
}
