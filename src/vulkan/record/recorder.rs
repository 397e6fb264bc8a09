//! Pushing and popping ranges on one command buffer.

use std::cell::UnsafeCell;
use std::fmt;

use ash::vk;
use nvperf_core::internal::{Event, Mark, NONE, driver, errors};

use super::labels::{hexadecimal, truncated};
use super::{Log, Sheet};
use crate::Sdk;
use crate::vulkan::gpu::Gpu;
use crate::vulkan::raw;

const MAX_NAME_BYTES: usize = 1 << 16;
/// A view mask has 32 bits.
const MAX_VIEWS: u32 = 32;

/// An open range. It can go to another thread, to be popped or to be a parent there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[must_use = "a range must be popped"]
pub struct RangeId {
    /// The serial of its sheet, or 0 if it is not measured.
    sheet: u32,
    id: u32,
}

impl RangeId {
    pub(in crate::vulkan) const IDLE: RangeId = RangeId { sheet: 0, id: NONE };
}

/// Records ranges into one command buffer; made by [`Ranges::on`](super::Ranges::on).
///
/// In a frame that is not measured, its methods return after one branch.
/// It cannot outlive its frame:
///
/// ```compile_fail,E0505
/// # use nvperf::{VulkanProfiler, ash::vk};
/// unsafe fn late(profiler: &mut VulkanProfiler, commands: vk::CommandBuffer) {
///     let (ranges, frame) = (profiler.ranges(), profiler.begin_frame());
///     let recorder = ranges.on(&frame, commands);
///     profiler.end_frame(frame);
///     recorder.push("too late");
/// }
/// ```
#[derive(Clone, Copy)]
pub struct Recorder<'a> {
    /// Set if there is anything to record.
    gpu: Option<&'a Gpu>,
    /// Set if the frame is measured. The cell keeps the recorder on its thread.
    page: Option<(&'a Sheet, &'a UnsafeCell<Log>)>,
    commands: vk::CommandBuffer,
    /// 0 outside a render pass.
    views: u32,
    labels: bool,
}

impl<'a> Recorder<'a> {
    #[inline]
    pub(super) fn new(
        gpu: Option<&'a Gpu>,
        sheet: Option<&'a Sheet>,
        commands: vk::CommandBuffer,
        other_queue: bool,
    ) -> Self {
        let page = gpu.and(sheet).map(|sheet| (sheet, sheet.open_log(None, other_queue)));
        let labels = gpu.is_some_and(|gpu| gpu.labels.is_some());
        Self { gpu: gpu.filter(|_| labels || page.is_some()), page, commands, views: 0, labels }
    }

    /// For the profiler's own command buffers, where labels go on the queue instead.
    pub(in crate::vulkan) fn unlabelled(sheet: &'a Sheet, commands: vk::CommandBuffer) -> Self {
        Self { labels: false, ..Self::new(Some(&sheet.gpu), Some(sheet), commands, false) }
    }

    /// The recorder to use while the command buffer is inside a render pass or dynamic rendering.
    /// `views` is 1, or with multiview the number of bits in the subpass's view mask.
    ///
    /// Its ranges get no barriers and no gaps, so the sampled engine marks them estimated.
    #[inline]
    #[must_use]
    pub fn in_render_pass(&self, views: u32) -> Self {
        Self { views: views.clamp(1, MAX_VIEWS), ..*self }
    }

    /// A recorder whose ranges are children of `parent`. Without it, a command buffer's outermost
    /// ranges go under whichever range is open when they run.
    #[inline]
    #[must_use]
    pub fn under(&self, parent: RangeId) -> Self {
        let page = self.page.map(|(sheet, log)| {
            // SAFETY: the log is only used on this thread, and not by a caller of this.
            let other_queue = unsafe { &*log.get() }.other_queue;
            (
                sheet,
                sheet.open_log((parent.sheet == sheet.serial).then_some(parent.id), other_queue),
            )
        });
        Self { page, ..*self }
    }

    /// Opens a range that lasts until the scope is dropped.
    #[inline]
    pub fn scope(&self, name: &str) -> Scope<'a> {
        Scope { recorder: *self, id: self.push(name), statistics: None }
    }

    /// Like [`scope`](Self::scope), and the range gets pipeline statistics if the request asks for
    /// them. A leaf within a leaf gets none.
    ///
    /// # Safety
    /// The scope must be dropped in the subpass where it began, or else begin and end outside a
    /// render pass. Within it, no secondary command buffer may be executed and no other
    /// pipeline-statistics query be active, as one from another recorder's leaf would be.
    pub unsafe fn leaf(&self, name: &str) -> Scope<'a> {
        let mut scope = self.scope(name);
        let Some((sheet, log)) =
            self.page.filter(|(sheet, _)| sheet.mode.statistics && sheet.gpu.is_open())
        else {
            return scope;
        };
        // SAFETY: the log is only used on this thread, and not by a caller of this.
        let log = unsafe { &mut *log.get() };
        let count = self.views.max(1);
        if let Some(pool) = &sheet.statistics
            && !(log.statistics_open || log.other_queue || scope.id.id == NONE)
            && let Some(first) = pool.take(count, pool.len)
        {
            log.statistics_open = true;
            log.events.push(Event::Statistics { first, count });
            // SAFETY: the query is reset and unused; the caller vouches for where it ends.
            unsafe {
                sheet.gpu.device.cmd_begin_query(
                    self.commands,
                    *pool.handle,
                    first,
                    vk::QueryControlFlags::empty(),
                )
            };
            scope.statistics = Some(first);
        }
        scope
    }

    /// Opens a range. Pop it in this frame, on this command buffer or a later one.
    ///
    /// Any name will do; only its first 64 KiB are kept.
    #[inline]
    pub fn push(&self, name: &str) -> RangeId {
        self.gpu.map_or(RangeId::IDLE, |gpu| self.record_push(gpu, name))
    }

    /// Closes a range.
    #[inline]
    pub fn pop(&self, range: RangeId) {
        if let Some(gpu) = self.gpu {
            self.record_pop(gpu, range);
        }
    }

    fn record_push(&self, gpu: &Gpu, name: &str) -> RangeId {
        if !gpu.is_open() {
            return RangeId::IDLE;
        }
        if self.labels {
            // SAFETY: the contract of `on`.
            unsafe { gpu.begin_label(Some(self.commands), name) };
        }
        let Some((sheet, log)) = self.page else { return RangeId::IDLE };
        // SAFETY: the log is only used on this thread, and not by a caller of this.
        let log = unsafe { &mut *log.get() };
        let Some(mark) = self.mark(sheet, log, sheet.push_limit) else {
            log.dropped += 1;
            return RangeId { sheet: sheet.serial, id: NONE };
        };
        log.names.push_str(truncated(name, MAX_NAME_BYTES));
        log.events.push(Event::Push {
            mark,
            name_end: log.names.len() as u32,
            in_render_pass: self.views > 0,
        });
        if let Some(sdk) = &sheet.mode.native
            && !log.other_queue
        {
            self.push_native(sdk, log, mark.first, name);
        }
        RangeId { sheet: sheet.serial, id: mark.first }
    }

    fn record_pop(&self, gpu: &Gpu, range: RangeId) {
        if !gpu.is_open() {
            return;
        }
        if let Some((sheet, log)) = self.page {
            // SAFETY: the log is only used on this thread, and not by a caller of this.
            let log = unsafe { &mut *log.get() };
            if range.sheet != sheet.serial {
                log.error = Some(errors::foreign_pop());
            } else if range.id != NONE {
                if let Some(sdk) = &sheet.mode.native
                    && !log.other_queue
                {
                    self.pop_native(sdk, log, range.id);
                }
                let mark = self.mark(sheet, log, sheet.timestamps.len);
                log.events.push(Event::Pop {
                    id: range.id,
                    mark: mark.unwrap_or(Mark { first: NONE, last: NONE }),
                });
            }
        }
        if self.labels {
            // SAFETY: the contract of `on`.
            unsafe { gpu.end_label(Some(self.commands)) };
        }
    }

    /// Records a boundary.
    #[inline(always)]
    fn mark(&self, sheet: &Sheet, log: &mut Log, limit: u32) -> Option<Mark> {
        let gap = if self.views == 0 { sheet.mode.gap_timestamps } else { 0 };
        let (width, lazy) = (self.views.max(1), sheet.gpu.lazy_timestamps);
        let first = sheet.take_queries(log, (width << u32::from(lazy)) + gap, limit)?;
        let mark = Mark { first, last: first + gap };
        // SAFETY: the contract of `on`; the queries are reset, and were taken for this alone.
        unsafe {
            match gap {
                // Another queue could run before the reset does.
                _ if log.other_queue => {}
                0 if lazy => [first, first + width]
                    .into_iter()
                    .for_each(|query| sheet.record_timestamp(self.commands, query)),
                0 => sheet.record_timestamp(self.commands, first),
                _ => sheet.record_gap(self.commands, mark),
            }
        }
        Some(mark)
    }

    #[inline(never)]
    fn push_native(&self, sdk: &Sdk, log: &mut Log, id: u32, name: &str) {
        let label = log.native.push(id, name);
        log.events.push(Event::Label(label));
        // SAFETY: the contract of `on`.
        if let Err(error) = unsafe {
            driver::push_range(sdk, raw(self.commands), hexadecimal(label, &mut Default::default()))
        } {
            log.error = Some(error);
        }
    }

    #[inline(never)]
    fn pop_native(&self, sdk: &Sdk, log: &mut Log, id: u32) {
        log.native.pop(id);
        // SAFETY: the contract of `on`.
        if let Err(error) = unsafe { driver::pop_range(sdk, raw(self.commands)) } {
            log.error = Some(error);
        }
    }

    #[cold]
    fn end_statistics(&self, query: u32) {
        if let Some((sheet, log)) = self.page
            && let Some(pool) = &sheet.statistics
            && sheet.gpu.is_open()
        {
            // SAFETY: the contract of `leaf`; the log is only used on this thread.
            unsafe {
                sheet.gpu.device.cmd_end_query(self.commands, *pool.handle, query);
                (*log.get()).statistics_open = false;
            }
        }
    }
}

impl fmt::Debug for Recorder<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Recorder").field("measuring", &self.page.is_some()).finish_non_exhaustive()
    }
}

/// A range that is popped when this is dropped.
#[derive(Debug)]
#[must_use = "the range ends when the scope is dropped; bind it with `let _scope = ...`"]
pub struct Scope<'a> {
    recorder: Recorder<'a>,
    id: RangeId,
    statistics: Option<u32>,
}

impl Scope<'_> {
    /// The range's id, for [`Recorder::under`].
    pub fn id(&self) -> RangeId {
        self.id
    }
}

impl Drop for Scope<'_> {
    #[inline]
    fn drop(&mut self) {
        if let Some(query) = self.statistics {
            self.recorder.end_statistics(query);
        }
        self.recorder.pop(self.id);
    }
}
