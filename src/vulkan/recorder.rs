//! Pushing and popping ranges on one command buffer.

use std::cell::RefCell;
use std::fmt;
use std::sync::Arc;

use ash::vk;

use super::device::Device;
use super::labels::{Label, Labelled};
use super::recorders::{Pusher, Recorders};
use crate::Error;
use crate::command_log::PushId;

/// A view mask has 32 bits.
const MAX_VIEWS: u32 = 32;

/// An open range. It can go to another thread, to be popped or to be a parent there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[must_use = "a range must be popped"]
pub struct RangeId {
    /// The serial of its frame's recorders, or 0 if it is not measured.
    serial: u32,
    /// `None` too if there was no room for it.
    id: Option<PushId>,
    pub(super) label: Label,
}

impl RangeId {
    pub(super) const IDLE: RangeId = RangeId { serial: 0, id: None, label: None };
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
///
/// And it stays on its thread. Make another there, from the same frame:
///
/// ```compile_fail,E0277
/// fn elsewhere(recorder: nvperf::vulkan::Recorder) {
///     std::thread::scope(|threads| drop(threads.spawn(move || recorder.push("elsewhere"))));
/// }
/// ```
#[derive(Clone, Copy)]
pub struct Recorder<'a> {
    /// Set if there is anything to record.
    device: Option<&'a Device>,
    /// Set if its ranges are measured.
    log: Option<(&'a Recorders, &'a RefCell<Pusher>)>,
    commands: vk::CommandBuffer,
    /// 0 outside a render pass.
    views: u32,
    labels: bool,
}

impl<'a> Recorder<'a> {
    #[inline]
    pub(super) fn new(
        device: Option<&'a Device>,
        recorders: Option<&'a Recorders>,
        commands: vk::CommandBuffer,
        queue: Option<usize>,
    ) -> Self {
        // SAFETY: its pusher is not kept.
        unsafe { Self::with(device, recorders, commands, queue, false) }
    }

    /// # Safety
    /// As for [`Recorders::pusher`].
    #[inline]
    pub(super) unsafe fn with(
        device: Option<&'a Device>,
        recorders: Option<&'a Recorders>,
        commands: vk::CommandBuffer,
        queue: Option<usize>,
        is_kept: bool,
    ) -> Self {
        let device = device.filter(|_| crate::ENABLED);
        // Another profiler's queries are of use only while they are known to be on this device.
        let usable = |(device, Recorders { gpu, .. }): &(&Device, &Recorders)| {
            Arc::ptr_eq(gpu, &device.queue.gpu) || gpu.shares_device_with(&device.queue.gpu)
        };
        let log = device.zip(recorders).filter(usable).and_then(|(device, recorders)| {
            let queue = match queue {
                Some(queue) => Some(device.other_queues.lock().get(queue)?.clone()),
                None => None,
            };
            // SAFETY: passed on to the caller.
            Some((recorders, unsafe { recorders.pusher(commands, queue, is_kept) }))
        });
        let labels = device.is_some_and(|device| device.labels.is_some());
        let device = device.filter(|_| labels || log.is_some());
        Self { device, log, commands, views: 0, labels }
    }

    /// For the profiler's own command buffers, where labels go on the queue instead.
    pub(super) fn without_labels(self) -> Self {
        Self { labels: false, ..self }
    }

    /// The recorder to use while the command buffer is inside a render pass or dynamic rendering.
    /// `views` is 1, or with multiview the number of bits in the subpass's view mask.
    ///
    /// Draws overlap, so the durations of its ranges are marked estimated. In a capture, their
    /// counters and their [time alone](crate::capture::Range::alone_ns) are exact. Only multiview
    /// must be declared; elsewhere, leaving this out loses no more than that mark.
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
        let log = self.log.map(|(recorders, pusher)| {
            // SAFETY: it is not kept.
            let child =
                unsafe { recorders.pusher(self.commands, pusher.borrow().queue.clone(), false) };
            child.borrow_mut().recorder.record.parent =
                parent.id.filter(|_| parent.serial == recorders.serial);
            (recorders, child)
        });
        Self { log, ..*self }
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
    /// pipeline-statistics query be active, as one from another recorder's leaf would be. A mesh
    /// shader may draw in it only if no request asks for more than
    /// [`mesh_pipeline_statistics`](crate::Request::mesh_pipeline_statistics).
    pub unsafe fn leaf(&self, name: &str) -> Scope<'a> {
        let mut scope = self.scope(name);
        if let Some((recorders, pusher)) = self.log.filter(|_| scope.id.id.is_some()) {
            // SAFETY: the contract of `on`, and the caller vouches for where the query ends.
            scope.statistics = unsafe { recorders.begin_statistics(&mut pusher.borrow_mut()) };
        }
        scope
    }

    /// Opens a range. Pop it in this frame, on this command buffer or a later one.
    ///
    /// Any name will do; only its first 64 KiB are kept.
    #[inline]
    pub fn push(&self, name: &str) -> RangeId {
        self.device
            .filter(|_| crate::ENABLED)
            .map_or(RangeId::IDLE, |device| self.record_push(device, name))
    }

    /// Closes a range.
    #[inline]
    pub fn pop(&self, range: RangeId) {
        if let Some(device) = self.device.filter(|_| crate::ENABLED) {
            self.record_pop(device, range);
        }
    }

    fn record_push(&self, device: &Device, name: &str) -> RangeId {
        let mut range = RangeId::IDLE;
        if !device.queue.gpu.is_open() {
            return range;
        }
        if let Some(labels) = device.labels.as_ref().filter(|_| self.labels) {
            // SAFETY: the contract of `on`.
            range.label = unsafe { labels.begin(Labelled::Commands(self.commands), name) };
        }
        if let Some((recorders, pusher)) = self.log {
            range.serial = recorders.serial;
            // SAFETY: the contract of `on`.
            range.id = unsafe { recorders.push(&mut pusher.borrow_mut(), self.views, name) };
        }
        range
    }

    /// Ends what the push began even after a shutdown, which leaves the queries to their owner.
    fn record_pop(&self, device: &Device, range: RangeId) {
        if let Some((recorders, pusher)) = self.log {
            let pusher = &mut *pusher.borrow_mut();
            if range.serial != recorders.serial {
                pusher.recorder.record.error = Some(Error::PopWithoutPush { name: None });
            } else if let Some(id) = range.id {
                // SAFETY: the contract of `on`.
                unsafe { recorders.pop(pusher, self.views, id) };
            }
        }
        if let Some(labels) = device.labels.as_ref().filter(|_| self.labels) {
            // SAFETY: the contract of `on`.
            unsafe { labels.end(Labelled::Commands(self.commands), range.label) };
        }
    }

    #[cold]
    fn end_statistics(&self, query: u32) {
        if let Some((recorders, pusher)) = self.log {
            // SAFETY: the contract of `leaf`.
            unsafe { recorders.end_statistics(&mut pusher.borrow_mut(), query) };
        }
    }
}

impl fmt::Debug for Recorder<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Recorder").field("measuring", &self.log.is_some()).finish_non_exhaustive()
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
