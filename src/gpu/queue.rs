//! The device's other queues.

use std::sync::Arc;

use ash::vk;

use super::commands::CommandPool;
use super::{Gpu, Owned};
use crate::sdk::Refusal;
use crate::sync::lock;
use crate::timeline::Queue;
use crate::{Engine, Error, Result};

/// A queue that ranges can be recorded for, beside the profiler's own.
pub(crate) struct OtherQueue {
    pub(super) about: Queue,
    /// Set on this queue, for its gaps to wait for. An event cannot serve two queues.
    pub(super) event: Option<Owned<vk::Event>>,
    pub(super) has_timestamps: bool,
    /// Holds the command buffer that sets the event.
    _commands: Option<CommandPool>,
}

impl OtherQueue {
    /// Stands for any queue of the device, so it is used only as all of them allow.
    pub fn unknown(gpu: &Gpu) -> Self {
        let about = Queue { number: u32::MAX, name: Some("other".into()), ..Queue::default() };
        let has_timestamps = gpu.facts.families.iter().all(|it| it.timestamp_valid_bits > 0);
        Self { about, event: None, has_timestamps, _commands: None }
    }

    /// It must be kept until the device is closed.
    ///
    /// # Safety
    /// `queue` must be the device's and of `family`. No other thread may use it during this call,
    /// or during the shutdown.
    pub unsafe fn new(gpu: &Arc<Gpu>, name: &str, queue: vk::Queue, family: u32) -> Result<Self> {
        let properties = gpu.facts.families.get(family as usize).filter(|it| can_be_profiled(it));
        let flags =
            properties.ok_or(Error::unsupported(Engine::Timing, Refusal::Queue))?.queue_flags;
        let graphics = flags.contains(vk::QueueFlags::GRAPHICS);
        let (event, mut pool) = (gpu.event()?, CommandPool::of_family(gpu, family)?);
        // SAFETY: the command buffer is recording, and the caller has the queue.
        let number = unsafe {
            let (commands, ()) = pool.record(|commands| event.record_set(commands))?;
            let handles = gpu.guard()?;
            handles.submit_to(queue, &[commands], vk::Fence::null())?;
            let mut queues = lock(&gpu.objects.other_queues);
            queues.push((queue, graphics));
            queues.len() as u32
        };
        let about = Queue { number, name: Some(name.into()), graphics, drains: true };
        Ok(Self { about, event: Some(event), has_timestamps: true, _commands: Some(pool) })
    }
}

impl Gpu {
    /// Whether ranges may run on a queue that cannot draw, as far as was declared.
    pub fn has_compute_queues(&self) -> bool {
        !self.facts.queue().graphics || lock(&self.objects.other_queues).iter().any(|it| !it.1)
    }
}

/// Whether a family has timestamps, and can wait for events.
pub(crate) fn can_be_profiled(family: &vk::QueueFamilyProperties) -> bool {
    family.timestamp_valid_bits > 0
        && family.queue_flags.intersects(vk::QueueFlags::GRAPHICS | vk::QueueFlags::COMPUTE)
}
