//! The handle that a renderer's passes keep.

use std::fmt;
use std::sync::Arc;

use ash::vk;

use super::{Recorder, Sheet};
use crate::vulkan::Frame;
use crate::vulkan::gpu::Gpu;
use crate::vulkan::slot::FrameSlot;

/// Opens command buffers for ranges. Clone it into every pass and thread that records.
///
/// `Ranges::default()` records nothing, and neither does any clone once its profiler is shut down.
#[derive(Clone, Default)]
pub struct Ranges(pub(in crate::vulkan) Option<Arc<Gpu>>);

impl Ranges {
    /// A recorder for a command buffer that runs at most once, in this frame.
    ///
    /// # Safety
    /// - `commands` belongs to the profiler's device. Whenever the recorder pushes or pops, a
    ///   scope's drop included, it is recording, no other thread uses it, and the profiler is not
    ///   in the middle of shutting down.
    /// - Inside a render pass, only [`Recorder::in_render_pass`] with the true view count is used;
    ///   and no recorder is, where Vulkan only allows executing secondary command buffers.
    /// - It runs on the profiler's queue between this frame's `begin_frame` and `end_frame`, once
    ///   or never. See [`reusable`](Self::reusable) and [`on_other_queue`](Self::on_other_queue).
    #[inline]
    pub unsafe fn on<'a>(&'a self, frame: &'a Frame, commands: vk::CommandBuffer) -> Recorder<'a> {
        Recorder::new(self.0.as_deref(), sheet_of(frame), commands, false)
    }

    /// A recorder for a command buffer of another queue. Its ranges are listed as not measured, and
    /// the frame's counters are marked estimated, because they see the whole GPU.
    ///
    /// # Safety
    /// The first point of [`on`](Self::on).
    #[inline]
    pub unsafe fn on_other_queue<'a>(
        &'a self,
        frame: &'a Frame,
        commands: vk::CommandBuffer,
    ) -> Recorder<'a> {
        Recorder::new(self.0.as_deref(), sheet_of(frame), commands, true)
    }
}

#[inline]
fn sheet_of(frame: &Frame) -> Option<&Sheet> {
    FrameSlot::of(frame).map(|slot| &slot.sheet)
}

impl fmt::Debug for Ranges {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Ranges")
            .field("inert", &!self.0.as_ref().is_some_and(|gpu| gpu.is_open()))
            .finish()
    }
}
