//! What a push or a pop records.

use ash::vk;

use super::query_pool::QueryPool;
use super::{QueryLog, Writer};
use crate::Sdk;
use crate::metrics::Stages;
use crate::timeline::{Event, FIRST_OTHER_QUERY, Mark, NONE};

pub(crate) const MAX_NAME_BYTES: usize = 1 << 16;

/// How to mark a boundary. The default is one timestamp.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Instrumentation {
    /// How many more timestamps make an idle gap that outlasts a sampling interval.
    pub gap_timestamps: u32,
    /// The library whose range markers to record.
    pub native: Option<Sdk>,
    /// The pipeline statistics that leaves get.
    pub statistics: Option<Stages>,
}

/// Where a boundary goes. Every `unsafe fn` that takes one needs a command buffer of this device
/// that is recording, that no other thread uses, and that has no more views than `views` says.
#[derive(Clone, Copy)]
pub(crate) struct Target {
    pub commands: vk::CommandBuffer,
    /// 0 outside a render pass.
    pub views: u32,
}

impl Target {
    /// How many queries a boundary takes. With multiview, a timestamp takes one for each view.
    #[inline(always)]
    pub(super) fn queries(self, gap: u32, is_lazy: bool) -> u32 {
        self.views.max(1) * (gap + 1 + u32::from(is_lazy))
    }

    /// Records a boundary, whose queries must be reset before it runs.
    #[inline(always)]
    pub(super) unsafe fn mark(
        self,
        device: &ash::Device,
        tools: Tools,
        first: u32,
        gap: u32,
        is_lazy: bool,
    ) -> Mark {
        let width = self.views.max(1);
        let mark = Mark { first, last: first + gap * width };
        // SAFETY: passed on to the caller.
        let record = |step: Step| unsafe { step.record(device, self.commands, tools) };
        match gap {
            0 if is_lazy => {
                [first, first + width].map(Step::Timestamp).into_iter().for_each(record)
            }
            0 => record(Step::Timestamp(first)),
            _ => Step::of(mark, width).for_each(record),
        }
        mark
    }
}

/// One Vulkan command of a boundary.
#[derive(Clone, Copy)]
pub(super) enum Step {
    Drain,
    Timestamp(u32),
}

/// What the steps of a boundary refer to.
#[derive(Clone, Copy)]
pub(super) struct Tools {
    pub pool: vk::QueryPool,
    /// An event that the queue has set; without one, gaps do not drain.
    pub event: Option<vk::Event>,
}

impl Step {
    /// A gap drains the GPU, keeps it idle by writing its timestamps one after another, and holds
    /// back what follows until they are done. Each timestamp takes `width` queries.
    #[inline(always)]
    pub fn of(mark: Mark, width: u32) -> impl Iterator<Item = Step> {
        let drain = mark.is_gap().then_some(Step::Drain);
        let timestamps = (mark.first..mark.last + 1).step_by(width as usize).map(Step::Timestamp);
        drain.into_iter().chain(timestamps).chain(drain)
    }

    /// # Safety
    /// `commands` must be recording, and a timestamp's query reset and not yet written.
    #[inline(always)]
    pub unsafe fn record(self, device: &ash::Device, commands: vk::CommandBuffer, tools: Tools) {
        use vk::PipelineStageFlags as Stage;
        // SAFETY: passed on to the caller.
        unsafe {
            match (self, tools.event) {
                // Unlike a barrier, this is allowed inside a render pass. Vulkan does not promise
                // that it drains; NVIDIA's driver does, and `nvperf selftest` checks it.
                (Step::Drain, Some(event)) => {
                    let all = Stage::ALL_COMMANDS;
                    device.cmd_wait_events(commands, &[event], all, all, &[], &[], &[])
                }
                (Step::Drain, None) => {}
                (Step::Timestamp(query), _) => {
                    device.cmd_write_timestamp(commands, Stage::BOTTOM_OF_PIPE, tools.pool, query)
                }
            }
        }
    }
}

#[inline]
pub(crate) fn truncated(name: &str, max_bytes: usize) -> &str {
    if name.len() <= max_bytes {
        return name;
    }
    (0..=max_bytes).rev().find_map(|end| name.get(..end)).unwrap_or_default()
}

impl QueryLog {
    /// Opens a range and gives its id, which is [`NONE`] if there is no room for it.
    #[inline]
    pub unsafe fn push(&self, writer: &mut Writer, target: Target, name: &str) -> u32 {
        // SAFETY: passed on to the caller.
        let Some(mark) = (unsafe { self.mark(writer, target, false) }) else {
            writer.log.dropped += 1;
            return NONE;
        };
        let log = &mut writer.log;
        log.names.push_str(truncated(name, MAX_NAME_BYTES));
        let (name_end, views) = (log.names.len() as u32, target.views as u8);
        log.events.push(Event::Push { mark, name_end, views });
        if let Some(sdk) = self.native(writer) {
            // SAFETY: passed on to the caller.
            unsafe { writer.markers.push(sdk, target.commands, &mut writer.log, mark.first, name) };
        }
        mark.first
    }

    /// Closes a range that [`push`](Self::push) opened.
    #[inline]
    pub unsafe fn pop(&self, writer: &mut Writer, target: Target, id: u32) {
        if id == NONE {
            return;
        }
        // SAFETY: passed on to the caller.
        unsafe {
            if let Some(sdk) = self.native(writer) {
                writer.markers.pop(sdk, target.commands, &mut writer.log, id);
            }
            let mark = self.mark(writer, target, true).unwrap_or(Mark::NONE);
            writer.log.events.push(Event::Pop { id, mark, in_render_pass: target.views > 0 });
        }
    }

    #[inline]
    fn native(&self, writer: &Writer) -> Option<&Sdk> {
        self.instrumentation.native.as_ref().filter(|_| writer.queue.is_none())
    }

    #[inline(always)]
    unsafe fn mark(&self, writer: &mut Writer, target: Target, is_pop: bool) -> Option<Mark> {
        if writer.queue.is_some() {
            // SAFETY: passed on to the caller.
            return unsafe { self.mark_other_queue(writer, target, is_pop) };
        }
        let (gap, event) = (self.instrumentation.gap_timestamps, self.event.as_deref().copied());
        let first = self.take_queries(writer, self.queries_of(target, gap), self.limit(is_pop))?;
        let tools = Tools { pool: *self.timestamps.handle, event };
        // SAFETY: the caller vouches for the target; the queries are reset, and were taken for this.
        Some(unsafe { self.record_mark(target, tools, first, gap) })
    }

    #[cold]
    unsafe fn mark_other_queue(
        &self,
        writer: &mut Writer,
        target: Target,
        is_pop: bool,
    ) -> Option<Mark> {
        let queue = writer.queue.as_ref()?;
        let event = queue.event.as_deref().copied();
        // With no wait, what follows a gap can start before its last timestamps.
        let gap = self.instrumentation.gap_timestamps << u32::from(event.is_none());
        let pool = self.other.as_deref().filter(|_| queue.has_timestamps);
        let take = |pool: &QueryPool| {
            pool.take(
                self.queries_of(target, gap),
                if is_pop { pool.len } else { pool.len / 8 * 7 },
            )
        };
        let Some((pool, first)) = pool.and_then(|pool| Some((*pool.handle, take(pool)?))) else {
            // It still needs an id, so it takes a query that it leaves unwritten.
            let first = self.take_queries(writer, 1, self.limit(is_pop))?;
            return Some(Mark { first, last: first });
        };
        // SAFETY: as in `mark`.
        let mark = unsafe { self.record_mark(target, Tools { pool, event }, first, gap) };
        Some(Mark { first: FIRST_OTHER_QUERY + mark.first, last: FIRST_OTHER_QUERY + mark.last })
    }

    #[inline(always)]
    fn limit(&self, is_pop: bool) -> u32 {
        if is_pop { self.timestamps.len } else { self.push_limit }
    }

    #[inline(always)]
    fn queries_of(&self, target: Target, gap: u32) -> u32 {
        target.queries(gap, self.gpu().facts.has_lazy_timestamps())
    }

    #[inline(always)]
    unsafe fn record_mark(&self, target: Target, tools: Tools, first: u32, gap: u32) -> Mark {
        let (gpu, is_lazy) = (self.gpu(), self.gpu().facts.has_lazy_timestamps());
        // SAFETY: passed on to the caller.
        unsafe { target.mark(gpu.recording_device(), tools, first, gap, is_lazy) }
    }

    /// Begins the pipeline statistics of the range pushed last, if it is to get any.
    ///
    /// # Safety
    /// Vulkan must allow the query here, and at its [end](Self::end_statistics).
    pub unsafe fn begin_statistics(&self, writer: &mut Writer, target: Target) -> Option<u32> {
        let pool =
            self.statistics.as_ref().filter(|_| self.instrumentation.statistics.is_some())?;
        if writer.statistics_open || writer.queue.is_some() {
            return None;
        }
        let count = target.views.max(1);
        let first = pool.take(count, pool.len)?;
        writer.statistics_open = true;
        writer.log.events.push(Event::Statistics { first, count });
        // SAFETY: the query is reset and unused; the rest is passed on to the caller.
        unsafe {
            let device = self.gpu().recording_device();
            device.cmd_begin_query(target.commands, *pool.handle, first, <_>::default());
        }
        Some(first)
    }

    pub unsafe fn end_statistics(&self, writer: &mut Writer, target: Target, query: u32) {
        writer.statistics_open = false;
        if let Some(pool) = &self.statistics {
            // SAFETY: passed on to the caller.
            unsafe {
                self.gpu().recording_device().cmd_end_query(target.commands, *pool.handle, query)
            };
        }
    }
}
