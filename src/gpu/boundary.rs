//! What a push or a pop records.

use ash::vk;

use super::{QueryLog, Writer};
use crate::Sdk;
use crate::timeline::{Event, Mark, NONE, Queue};

const MAX_NAME_BYTES: usize = 1 << 16;

/// How to mark a boundary. The default is one timestamp.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Instrumentation {
    /// How many more timestamps make an idle gap that outlasts a sampling interval.
    pub gap_timestamps: u32,
    /// The library whose range markers to record.
    pub native: Option<Sdk>,
    /// Whether leaves get pipeline statistics.
    pub statistics: bool,
}

/// Where a boundary goes. Every `unsafe fn` that takes one needs a command buffer of this device
/// that is recording, that no other thread uses, and that is in a render pass as `views` says.
#[derive(Clone, Copy)]
pub(crate) struct Target {
    pub commands: vk::CommandBuffer,
    /// 0 outside a render pass.
    pub views: u32,
}

/// One Vulkan command of a boundary.
#[derive(Clone, Copy)]
pub(super) enum Step {
    Drain,
    Timestamp(u32),
}

impl Step {
    /// A gap drains the GPU, keeps it idle by writing its timestamps one after another, and holds
    /// back what follows until they are done.
    #[inline(always)]
    pub fn of(mark: Mark) -> impl Iterator<Item = Step> {
        let drain = mark.is_gap().then_some(Step::Drain);
        drain.into_iter().chain((mark.first..=mark.last).map(Step::Timestamp)).chain(drain)
    }

    /// # Safety
    /// `commands` must be recording: for a drain outside a render pass, and for a timestamp with
    /// its query reset and not yet written.
    #[inline(always)]
    pub unsafe fn record(
        self,
        device: &ash::Device,
        commands: vk::CommandBuffer,
        pool: vk::QueryPool,
    ) {
        use vk::PipelineStageFlags as Stage;
        // SAFETY: passed on to the caller.
        unsafe {
            match self {
                Step::Drain => {
                    let all = Stage::ALL_COMMANDS;
                    device.cmd_pipeline_barrier(commands, all, all, <_>::default(), &[], &[], &[])
                }
                Step::Timestamp(query) => {
                    device.cmd_write_timestamp(commands, Stage::BOTTOM_OF_PIPE, pool, query)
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
        let Some(mark) = (unsafe { self.mark(writer, target, self.push_limit) }) else {
            writer.log.dropped += 1;
            return NONE;
        };
        let log = &mut writer.log;
        log.names.push_str(truncated(name, MAX_NAME_BYTES));
        let (name_end, in_render_pass) = (log.names.len() as u32, target.views > 0);
        log.events.push(Event::Push { mark, name_end, in_render_pass });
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
            let mark = self.mark(writer, target, self.timestamps.len).unwrap_or(Mark::NONE);
            writer.log.events.push(Event::Pop { id, mark });
        }
    }

    #[inline]
    fn native(&self, writer: &Writer) -> Option<&Sdk> {
        self.instrumentation.native.as_ref().filter(|_| writer.log.queue != Some(Queue::Other))
    }

    #[inline(always)]
    unsafe fn mark(&self, writer: &mut Writer, target: Target, limit: u32) -> Option<Mark> {
        let gap = if target.views == 0 { self.instrumentation.gap_timestamps } else { 0 };
        let (width, lazy) = (target.views.max(1), self.gpu().facts.has_lazy_timestamps());
        let first = self.take_queries(writer, (width << u32::from(lazy)) + gap, limit)?;
        let mark = Mark { first, last: first + gap };
        // SAFETY: the caller vouches for the target; the queries are reset, and were taken for this.
        let record = |step: Step| unsafe {
            step.record(self.gpu().recording_device(), target.commands, *self.timestamps.handle)
        };
        match gap {
            // Another queue could run before the reset does.
            _ if writer.log.queue == Some(Queue::Other) => {}
            0 if lazy => [first, first + width].map(Step::Timestamp).into_iter().for_each(record),
            0 => record(Step::Timestamp(first)),
            _ => Step::of(mark).for_each(record),
        }
        Some(mark)
    }

    /// Begins the pipeline statistics of the range pushed last, if it is to get any.
    ///
    /// # Safety
    /// Vulkan must allow the query here, and at its [end](Self::end_statistics).
    pub unsafe fn begin_statistics(&self, writer: &mut Writer, target: Target) -> Option<u32> {
        let pool = self.statistics.as_ref().filter(|_| self.instrumentation.statistics)?;
        if writer.statistics_open || writer.log.queue == Some(Queue::Other) {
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
