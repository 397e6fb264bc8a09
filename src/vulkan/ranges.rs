//! The handle that a renderer's passes keep.

use std::fmt;
use std::sync::Arc;

use ash::vk;

use super::device::{Device, UNKNOWN_QUEUE};
use super::frame::Frame;
use super::recorder::Recorder;

/// Opens command buffers for ranges. Clone it into every pass and thread that records.
///
/// `Ranges::default()` records nothing, and neither does any clone once its profiler is shut down.
#[derive(Clone, Default)]
pub struct Ranges {
    pub(super) device: Option<Arc<Device>>,
    /// Which of the device's other queues it is for; `None` for the profiler's own.
    pub(super) queue: Option<usize>,
}

impl Ranges {
    /// A recorder for a command buffer that runs at most once, in this frame.
    ///
    /// # Safety
    /// - `commands` belongs to the profiler's device. Whenever the recorder pushes or pops, a
    ///   scope's drop included, it is recording and no other thread uses it.
    /// - With multiview, only [`Recorder::in_render_pass`] with the true view count is used; and no
    ///   recorder is, where Vulkan only allows executing secondary command buffers, or between a
    ///   suspended render pass and its resumption.
    /// - It is submitted between this frame's `begin_frame` and `end_frame`, once or never, to the
    ///   queue that these `Ranges` are for. See [`reusable`](Self::reusable) and
    ///   [`add_queue`](crate::VulkanProfiler::add_queue).
    #[inline]
    pub unsafe fn on<'a>(&'a self, frame: &'a Frame, commands: vk::CommandBuffer) -> Recorder<'a> {
        Recorder::new(self.device.as_deref(), frame.recorders(), commands, self.queue)
    }

    /// A recorder for a command buffer of a queue that the profiler was not told of. All such ranges
    /// share the track `other`, and are taken for compute work.
    /// [`add_queue`](crate::VulkanProfiler::add_queue) names a queue, and measures draws on it too.
    ///
    /// # Safety
    /// The first two points of [`on`](Self::on). It runs at most once, and may do so after the frame.
    #[inline]
    pub unsafe fn on_other_queue<'a>(
        &'a self,
        frame: &'a Frame,
        commands: vk::CommandBuffer,
    ) -> Recorder<'a> {
        Recorder::new(self.device.as_deref(), frame.recorders(), commands, Some(UNKNOWN_QUEUE))
    }
}

impl fmt::Debug for Ranges {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Ranges")
            .field("inert", &!self.device.as_ref().is_some_and(|device| device.queue.gpu.is_open()))
            .finish()
    }
}
