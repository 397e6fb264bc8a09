//! One measured frame's own Vulkan objects, submits and log.

use std::sync::Arc;
use std::time::Duration;

use ash::vk;

use super::allocator::{QueryAllocator, Supply};
use super::barrier::transfer_barrier;
use super::boundary::{Mark, Timestamps, Writer};
use super::buffer::HostBuffer;
use super::commands::CommandPool;
use super::execution::{Execution, Results, executions, is_polled, read_runs, result_buffers};
use super::frame_spec::{FrameQueries, SlotSpec};
use super::owned::Event;
use super::query_pool::Page;
use super::queue::{Fence, Queue};
use super::result_buffer::ResultBuffer;
use crate::capture::Reason;
use crate::command_log::Log;
use crate::sync::{Lock, rank};
use crate::timeline::{FrameStamps, Stamp, Timeline};
use crate::{Error, Result};

/// The frame's own gaps hold whole samples, which show whether anything else is running.
const QUIET_GAP_FACTOR: u32 = 3;

/// It goes from the worker to the render thread and back, so only one of them has it at a time.
pub(crate) struct Slot {
    queries: Arc<QueryAllocator>,
    queue: Queue,
    commands: Lock<CommandPool, { rank::COMMANDS }>,
    event: Event,
    lead_in: Arc<Fence>,
    end: Fence,
    spare_fences: Vec<Arc<Fence>>,
    /// The frame's copy of each [`ResultBuffer`], one after another.
    copies: Option<HostBuffer>,
    pub frame: SlotFrame,
}

/// What a slot holds until the GPU is done with a frame.
#[derive(Default)]
pub(crate) struct SlotFrame {
    pub spec: SlotSpec,
    pub log: Log<Arc<Execution>>,
    pub queries: Option<FrameQueries>,
    has_begun: bool,
    prologue: vk::CommandBuffer,
    /// One for each submit of its fill.
    fill: Vec<vk::CommandBuffer>,
    epilogue: vk::CommandBuffer,
    own: Timestamps,
    /// Those behind its runs.
    fences: Vec<Arc<Fence>>,
    /// The pages that it resets, and the buffers that it clears.
    pages: Vec<Arc<Page>>,
    cleared: Vec<Arc<ResultBuffer>>,
    /// The first thing that failed on the render thread.
    error: Lock<Option<Error>>,
}

/// What begins a frame on the profiler's queue.
pub(crate) struct Opening {
    /// It goes before the prologue, in a submit of its own.
    pub lead_in: Option<Arc<Fence>>,
    pub prologue: vk::CommandBuffer,
}

impl Slot {
    pub fn new(queries: &Arc<QueryAllocator>, queue: &Queue) -> Result<Self> {
        Ok(Self {
            commands: Lock::new(CommandPool::new(queue)?),
            event: queue.gpu.event()?,
            lead_in: Fence::new(&queue.gpu)?.into(),
            end: Fence::new(&queue.gpu)?,
            spare_fences: Vec::new(),
            queries: queries.clone(),
            queue: queue.clone(),
            copies: None,
            frame: SlotFrame::default(),
        })
    }

    /// Waits for the GPU to be done with the slot; false if it is not in time.
    pub fn wait(&self, limit: Duration) -> Result<bool> {
        let end = self.frame.has_begun.then_some(&self.end);
        let mut fences = end.into_iter().chain(self.frame.fences.iter().map(|it| &**it));
        fences.try_fold(true, |is_done, fence| Ok(is_done && fence.wait(limit)?))
    }

    /// Likewise for the GPU to reach its lead-in, if that is signalled.
    pub fn wait_for_lead_in(&self, limit: Duration) -> Result<bool> {
        self.lead_in.wait(limit)
    }

    /// Lets go of all that the frame held.
    ///
    /// # Safety
    /// The GPU must be done with the slot.
    pub unsafe fn clear(&mut self) -> Result<()> {
        let fences = std::mem::take(&mut self.frame).fences;
        // A thread that still looks at one keeps it.
        for fence in fences.into_iter().filter(|fence| Arc::strong_count(fence) == 1) {
            // SAFETY: passed on to the caller.
            unsafe { fence.reset() }?;
            self.spare_fences.push(fence);
        }
        Ok(())
    }

    /// Records the commands that reset the queries, and those that mark the frame's ends. A lead-in
    /// has thousands, so the worker does this. Gives the fence before the lead-in.
    ///
    /// # Safety
    /// The GPU must be done with the slot.
    pub unsafe fn prepare(&mut self, spec: SlotSpec) -> Result<Arc<Fence>> {
        // SAFETY: passed on to the caller.
        unsafe {
            self.clear()?;
            self.end.reset()?;
            self.lead_in.reset()?;
            self.commands.get_mut().reset()?;
        }
        let (gpu, frame, pool) = (&self.queue.gpu, &mut self.frame, self.commands.get_mut());
        let gap = spec.instrumentation.gap_timestamps;
        let end = QUIET_GAP_FACTOR * gap;
        let start = spec.lead_in_timestamps + end;
        let event = (start > 0 && !spec.live).then(|| self.event.clone());
        if !gpu.facts.is_intercepted {
            let queries = FrameQueries::new(&self.queries, &self.queue, &spec, event.clone())?;
            frame.pages.extend(frame.queries.insert(queries).pages().cloned());
        }
        let page = self.queries.page(start + gap + end + 4, <_>::default())?;
        frame.pages.push(page.clone());
        let supply = Supply::Page { push_limit: page.len, page };
        let mut own = Writer::new(gpu, vk::CommandBuffer::null(), supply, 0, event.clone());
        // SAFETY: the command buffers are recording, and the queries are reset before their marks.
        unsafe {
            (frame.prologue, ()) = pool.record(|device, commands| {
                frame.pages.iter().for_each(|page| page.record_reset(device, commands));
                event.iter().for_each(|event| event.record_set(device, commands));
                own.mark_gap(commands, start);
                (gap > 0).then(|| own.mark_gap(commands, gap));
            })?;
            for fill in spec.fill.iter().flat_map(|it| std::iter::repeat_n(it, it.submits as usize))
            {
                frame.fill.push(pool.record(|device, commands| fill.record(device, commands))?.0);
            }
            (frame.epilogue, ()) = pool.record(|_, commands| own.mark_gap(commands, end))?;
        }
        (frame.spec, frame.own) = (spec, own.timestamps);
        Ok(self.lead_in.clone())
    }

    /// What the caller must submit next, unless the frame has begun.
    pub fn opening(&mut self) -> Option<Opening> {
        (!std::mem::replace(&mut self.frame.has_begun, true)).then(|| {
            self.frame.pages.iter().for_each(|page| _ = page.mark_reset());
            let lead_in = self.frame.spec.signals_lead_in.then(|| self.lead_in.clone());
            Opening { lead_in, prologue: self.frame.prologue }
        })
    }

    /// Begins the frame on the queue, and forgets the earlier runs of the command buffers that
    /// leave their results in `buffers`.
    ///
    /// # Safety
    /// The caller must have the queue to itself, and the slot must be prepared.
    pub unsafe fn open(&mut self, buffers: Vec<Arc<ResultBuffer>>) -> Result<()> {
        let Some(opening) = self.opening() else { return Ok(()) };
        self.frame.cleared = buffers;
        // SAFETY: passed on to the caller.
        unsafe {
            let clear = |device: &ash::Device, commands| {
                transfer_barrier(device, commands);
                self.frame.cleared.iter().for_each(|it| it.record_clear(device, commands));
            };
            (!self.frame.cleared.is_empty()).then(|| self.submit(clear)).transpose()?;
            opening.submit(&self.queue)
        }
    }

    /// A fence that the caller must submit behind a run.
    #[cfg(feature = "intercept")]
    pub fn fence(&mut self) -> Result<Arc<Fence>> {
        let new = || Fence::new(&self.queue.gpu).map(Arc::new);
        let fence = self.spare_fences.pop().map_or_else(new, Ok)?;
        self.frame.fences.push(fence.clone());
        Ok(fence)
    }

    /// Records one of the slot's own command buffers, and submits it.
    ///
    /// # Safety
    /// The caller must have the queue to itself, and the frame must not have ended.
    pub unsafe fn submit<T>(
        &self,
        record: impl FnOnce(&ash::Device, vk::CommandBuffer) -> T,
    ) -> Result<T> {
        let (commands, value) = self.commands.lock().record(record)?;
        // SAFETY: passed on to the caller.
        unsafe { self.queue.submit(&[commands], None) }.map(|()| value)
    }

    /// Marks the end of the frame, behind everything that was submitted in it. One that has not
    /// begun runs blank.
    ///
    /// # Safety
    /// The caller must have the queue to itself, and the slot must be prepared.
    pub unsafe fn end(&mut self) -> Result<()> {
        // SAFETY: passed on to the caller.
        unsafe { self.open(Vec::new()) }?;
        let frame = &mut self.frame;
        let wants_other = frame.spec.expects_other_queues || executions(&frame.log).any(is_polled);
        let wants_other = wants_other && frame.queries.is_some();
        let other = if wants_other { self.queries.page_to_clean()? } else { None };
        let words = result_buffers(&frame.log).map(|(_, buffer)| buffer.len).sum();
        if words > self.copies.as_ref().map_or(0, |copies| copies.len) {
            self.copies = Some(HostBuffer::new(&self.queue.gpu, words)?);
        }
        let (mut all, copies) = (vec![frame.epilogue], self.copies.as_ref().filter(|_| words > 0));
        // SAFETY: the caller has the queue, and `copies` has room for every copy.
        unsafe {
            let more = |device: &ash::Device, commands| {
                other.iter().for_each(|page| page.record_reset(device, commands));
                let Some(copies) = copies else { return };
                transfer_barrier(device, commands);
                let mut dst_offset = 0;
                for (_, buffer) in result_buffers(&frame.log) {
                    let copy =
                        vk::BufferCopy { src_offset: 0, dst_offset, size: 8 * buffer.len as u64 };
                    device.cmd_copy_buffer(commands, *buffer.buffer, *copies.buffer, &[copy]);
                    dst_offset += copy.size;
                }
                transfer_barrier(device, commands);
            };
            if other.is_some() || copies.is_some() {
                all.push(self.commands.get_mut().record(more)?.0);
            }
            frame.fill.iter().try_for_each(|&commands| self.queue.submit(&[commands], None))?;
            self.queue.submit(&all, Some(&self.end))?;
        }
        frame.pages.extend(other.inspect(|page| _ = page.mark_reset()));
        Ok(())
    }

    /// The frame's ranges.
    ///
    /// # Safety
    /// The frame must have ended, and the GPU must be done with it.
    pub unsafe fn read(&self) -> Result<Timeline> {
        let (gpu, frame) = (&self.queue.gpu, &self.frame);
        // SAFETY: passed on to the caller.
        let (own, statistics) = unsafe {
            read_runs(gpu, &frame.log, self.copies.as_ref().map(|it| it.read()).transpose()?)?;
            let statistics = frame.queries.as_ref().and_then(|it| it.statistics.as_ref());
            (Results::read(gpu, [&frame.own])?, statistics.map(|page| page.read_statistics(gpu)))
        };
        let marks = Vec::from_iter(frame.own.marks.iter().flatten().copied());
        let (Mark { pool, ends: [first, last] }, rest) = (marks[0], &marks[1..]);
        let stamp =
            |&mark| Stamp { ticks: own.ticks(mark).ok_or(Reason::NotSubmitted), is_gap: true };
        let stamps = FrameStamps {
            start: (first..=last).filter_map(|query| own.tick(pool, query)).collect(),
            empty: rest.iter().rev().nth(1).map(stamp),
            end: stamp(&rest[rest.len() - 1]),
            statistics: statistics.transpose()?.unwrap_or_default(),
        };
        let (clock, queue) = (self.queue.clock(), self.queue.about(0, None));
        let timeline = Timeline::new(clock, &queue, &stamps, &frame.log, |it| it.stamps.get());
        let measured_ns = Some(timeline.timestamp_ns).filter(|&ns| ns > 0);
        *gpu.timestamp_ns.lock() = clock.usual_timestamp_ns.into_iter().chain(measured_ns).min();
        Ok(timeline)
    }

    /// Notes a failure on the render thread, for the worker to find.
    pub fn note<T>(&self, result: Result<T>) -> Option<T> {
        result.map_err(|error| _ = self.frame.error.lock().get_or_insert(error)).ok()
    }

    /// The first failure that was noted.
    pub fn error(&self) -> Result<()> {
        self.frame.error.lock().clone().map_or(Ok(()), Err)
    }
}

impl Opening {
    /// # Safety
    /// The caller must have its slot's queue to itself.
    pub unsafe fn submit(&self, queue: &Queue) -> Result<()> {
        // SAFETY: passed on to the caller.
        unsafe {
            self.lead_in.iter().try_for_each(|fence| queue.submit(&[], Some(fence)))?;
            queue.submit(&[self.prologue], None)
        }
    }
}
