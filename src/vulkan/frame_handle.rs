//! A hold on a frame for code that cannot borrow it.

use std::fmt;

use ash::vk;

use super::frame::{Frame, Lent};
use super::ranges::Ranges;
use super::recorder::{RangeId, Recorder};
use crate::sync::read;

/// Records ranges into one frame, from a render graph's callbacks or from jobs: it is owned, cheap
/// to clone, `Send` and `'static`. Made by [`Ranges::for_frame`].
///
/// It does not keep its frame open. Once that has ended, it measures nothing.
///
/// ```no_run
/// # use nvperf::{Frame, Ranges, ash::vk};
/// # fn add_pass(_: impl FnOnce(vk::CommandBuffer) + Send + 'static) {}
/// # fn build(ranges: &Ranges, frame: &Frame) {
/// let handle = ranges.for_frame(frame);
/// add_pass(move |commands| {
///     let _shadows = unsafe { handle.scope(commands, "shadows") };
///     // Record the pass.
/// });
/// # }
/// ```
#[derive(Clone, Default)]
pub struct FrameHandle {
    ranges: Ranges,
    /// Set if the frame is measured.
    recorders: Option<Lent>,
    views: Option<u32>,
}

impl Ranges {
    /// An owned handle that records these `Ranges` into `frame`.
    #[inline]
    pub fn for_frame(&self, frame: &Frame) -> FrameHandle {
        let recorders = frame.lend();
        // An idle one holds nothing, so that threads share no count of references.
        let has_labels = self.device.as_ref().is_some_and(|device| device.labels.is_some());
        let ranges =
            if recorders.is_some() || has_labels { self.clone() } else { Ranges::default() };
        FrameHandle { ranges, recorders, views: None }
    }
}

impl FrameHandle {
    /// Whether its frame is measured, and has not ended.
    pub fn is_measured(&self) -> bool {
        self.recorders.as_ref().is_some_and(|recorders| read(recorders).is_some())
    }

    /// The handle to use inside a render pass, as for [`Recorder::in_render_pass`].
    #[must_use]
    pub fn in_render_pass(&self, views: u32) -> Self {
        Self { views: Some(views), ..self.clone() }
    }

    /// Opens a range that lasts until the scope is dropped.
    ///
    /// # Safety
    /// As for [`push`](Self::push), now and when the scope is dropped.
    #[inline]
    pub unsafe fn scope(&self, commands: vk::CommandBuffer, name: &str) -> OwnedScope {
        // SAFETY: passed on to the caller.
        OwnedScope { id: unsafe { self.push(commands, name) }, handle: self.clone(), commands }
    }

    /// Opens a range. Pop it in this frame, on this command buffer or a later one.
    ///
    /// # Safety
    /// As for [`Ranges::on`]. A command buffer that gets its ranges only after the frame has ended
    /// may be submitted at any time.
    #[inline]
    pub unsafe fn push(&self, commands: vk::CommandBuffer, name: &str) -> RangeId {
        // SAFETY: passed on to the caller.
        unsafe { self.record(commands, |recorder| recorder.push(name)) }.unwrap_or(RangeId::IDLE)
    }

    /// Closes a range.
    ///
    /// # Safety
    /// As for [`push`](Self::push).
    #[inline]
    pub unsafe fn pop(&self, commands: vk::CommandBuffer, range: RangeId) {
        // SAFETY: passed on to the caller.
        unsafe { self.record(commands, |recorder| recorder.pop(range)) };
    }

    #[inline]
    unsafe fn record<T>(
        &self,
        commands: vk::CommandBuffer,
        call: impl FnOnce(Recorder<'_>) -> T,
    ) -> Option<T> {
        let device = self.ranges.device.as_deref().filter(|_| crate::ENABLED)?;
        // Held for one push or pop, which is all that the frame's end can have to wait for.
        let lent = self.recorders.as_deref().map(read);
        let recorders = lent.as_ref().and_then(|lent| lent.as_deref());
        // SAFETY: the caller has the command buffer to itself.
        let recorder =
            unsafe { Recorder::with(Some(device), recorders, commands, self.ranges.queue, true) };
        Some(call(self.views.map_or(recorder, |views| recorder.in_render_pass(views))))
    }
}

impl fmt::Debug for FrameHandle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("FrameHandle")
            .field("measuring", &self.is_measured())
            .finish_non_exhaustive()
    }
}

/// A [`FrameHandle`]'s range, which is popped when this is dropped.
#[derive(Debug)]
#[must_use = "the range ends when the scope is dropped; bind it with `let _scope = ...`"]
pub struct OwnedScope {
    handle: FrameHandle,
    commands: vk::CommandBuffer,
    id: RangeId,
}

impl Drop for OwnedScope {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: the contract of `scope`.
        unsafe { self.handle.pop(self.commands, self.id) }
    }
}
