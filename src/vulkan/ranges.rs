//! The handle that a renderer's passes keep.

use std::fmt;
use std::sync::Arc;

use ash::vk;

use super::feeder::Feeder;
use super::frame::Frame;
use super::recorder::Recorder;
use crate::timeline::Queue;

/// Opens command buffers for ranges. Clone it into every pass and thread that records.
///
/// `Ranges::default()` records nothing, and neither does any clone once its profiler is shut down.
#[derive(Clone, Default)]
pub struct Ranges(pub(super) Option<Arc<Feeder>>);

impl Ranges {
    /// A recorder for a command buffer that runs at most once, in this frame.
    ///
    /// # Safety
    /// - `commands` belongs to the profiler's device. Whenever the recorder pushes or pops, a
    ///   scope's drop included, it is recording and no other thread uses it.
    /// - Inside a render pass, only [`Recorder::in_render_pass`] with the true view count is used;
    ///   and no recorder is, where Vulkan only allows executing secondary command buffers.
    /// - It runs on the profiler's queue between this frame's `begin_frame` and `end_frame`, once
    ///   or never. See [`reusable`](Self::reusable) and [`on_other_queue`](Self::on_other_queue).
    #[inline]
    pub unsafe fn on<'a>(&'a self, frame: &'a Frame, commands: vk::CommandBuffer) -> Recorder<'a> {
        Recorder::new(self.0.as_deref(), frame.queries(), commands, None)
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
        Recorder::new(self.0.as_deref(), frame.queries(), commands, Some(Queue::Other))
    }
}

impl fmt::Debug for Ranges {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Ranges")
            .field("inert", &!self.0.as_ref().is_some_and(|feeder| feeder.gpu.is_open()))
            .finish()
    }
}
