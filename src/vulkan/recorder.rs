//! Pushing and popping ranges on one command buffer.

use std::cell::RefCell;
use std::fmt;
use std::sync::Arc;

use ash::vk;

use super::feeder::Feeder;
use super::labels::{Label, Labelled};
use crate::Error;
use crate::gpu::{OtherQueue, QueryLog, Target, Writer};
use crate::sync::lock;
use crate::timeline::NONE;

/// A view mask has 32 bits.
const MAX_VIEWS: u32 = 32;

/// An open range. It can go to another thread, to be popped or to be a parent there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[must_use = "a range must be popped"]
pub struct RangeId {
    /// The serial of its query log, or 0 if it is not measured.
    serial: u32,
    id: u32,
    pub(super) label: Label,
}

impl RangeId {
    pub(super) const IDLE: RangeId = RangeId { serial: 0, id: NONE, label: None };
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
    feeder: Option<&'a Feeder>,
    /// Set if its ranges are measured.
    log: Option<(&'a QueryLog, &'a RefCell<Writer>)>,
    target: Target,
    labels: bool,
}

impl<'a> Recorder<'a> {
    #[inline]
    pub(super) fn new(
        feeder: Option<&'a Feeder>,
        queries: Option<&'a QueryLog>,
        commands: vk::CommandBuffer,
        queue: Option<usize>,
    ) -> Self {
        Self::with_writer(feeder, queries, commands, queue, |queries, queue| {
            queries.writer(None, queue)
        })
    }

    /// `writer` chooses the log that it writes to.
    #[inline]
    pub(super) fn with_writer(
        feeder: Option<&'a Feeder>,
        queries: Option<&'a QueryLog>,
        commands: vk::CommandBuffer,
        queue: Option<usize>,
        writer: impl FnOnce(&'a QueryLog, Option<Arc<OtherQueue>>) -> &'a RefCell<Writer>,
    ) -> Self {
        let feeder = feeder.filter(|_| crate::ENABLED);
        // Another profiler's queries are of use only while they are known to be on this device.
        let usable = |(Feeder { gpu, .. }, queries): &(&Feeder, &QueryLog)| {
            Arc::ptr_eq(gpu, queries.gpu()) || gpu.shares_device_with(queries.gpu())
        };
        let log = feeder.zip(queries).filter(usable).and_then(|(feeder, queries)| {
            let queue = match queue {
                Some(queue) => Some(lock(&feeder.queues).get(queue)?.clone()),
                None => None,
            };
            Some((queries, writer(queries, queue)))
        });
        let labels = feeder.is_some_and(|feeder| feeder.labels.is_some());
        let feeder = feeder.filter(|_| labels || log.is_some());
        Self { feeder, log, target: Target { commands, views: 0 }, labels }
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
        Self { target: Target { views: views.clamp(1, MAX_VIEWS), ..self.target }, ..*self }
    }

    /// A recorder whose ranges are children of `parent`. Without it, a command buffer's outermost
    /// ranges go under whichever range is open when they run.
    #[inline]
    #[must_use]
    pub fn under(&self, parent: RangeId) -> Self {
        let log = self.log.map(|(queries, writer)| {
            let parent = (parent.serial == queries.serial).then_some(parent.id);
            (queries, queries.writer(parent, writer.borrow().queue.clone()))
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
        if let Some((queries, writer)) = self.log.filter(|_| scope.id.id != NONE) {
            // SAFETY: the contract of `on`, and the caller vouches for where the query ends.
            scope.statistics =
                unsafe { queries.begin_statistics(&mut writer.borrow_mut(), self.target) };
        }
        scope
    }

    /// Opens a range. Pop it in this frame, on this command buffer or a later one.
    ///
    /// Any name will do; only its first 64 KiB are kept.
    #[inline]
    pub fn push(&self, name: &str) -> RangeId {
        self.feeder
            .filter(|_| crate::ENABLED)
            .map_or(RangeId::IDLE, |feeder| self.record_push(feeder, name))
    }

    /// Closes a range.
    #[inline]
    pub fn pop(&self, range: RangeId) {
        if let Some(feeder) = self.feeder.filter(|_| crate::ENABLED) {
            self.record_pop(feeder, range);
        }
    }

    fn record_push(&self, feeder: &Feeder, name: &str) -> RangeId {
        let mut range = RangeId::IDLE;
        if !feeder.gpu.is_open() {
            return range;
        }
        if let Some(labels) = feeder.labels.as_ref().filter(|_| self.labels) {
            // SAFETY: the contract of `on`.
            range.label = unsafe { labels.begin(Labelled::Commands(self.target.commands), name) };
        }
        if let Some((queries, writer)) = self.log {
            range.serial = queries.serial;
            // SAFETY: the contract of `on`.
            range.id = unsafe { queries.push(&mut writer.borrow_mut(), self.target, name) };
        }
        range
    }

    /// Ends what the push began even after a shutdown, which leaves the queries to their owner.
    fn record_pop(&self, feeder: &Feeder, range: RangeId) {
        if let Some((queries, writer)) = self.log {
            let writer = &mut *writer.borrow_mut();
            if range.serial == queries.serial {
                // SAFETY: the contract of `on`.
                unsafe { queries.pop(writer, self.target, range.id) };
            } else {
                writer.log.error = Some(Error::PopWithoutPush { name: None });
            }
        }
        if let Some(labels) = feeder.labels.as_ref().filter(|_| self.labels) {
            // SAFETY: the contract of `on`.
            unsafe { labels.end(Labelled::Commands(self.target.commands), range.label) };
        }
    }

    #[cold]
    fn end_statistics(&self, query: u32) {
        if let Some((queries, writer)) = self.log {
            // SAFETY: the contract of `leaf`.
            unsafe { queries.end_statistics(&mut writer.borrow_mut(), self.target, query) };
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
