//! The device's queues, and the profiler's fences on them.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use ash::vk;

use super::device::{Gpu, Handles};
use super::owned::Owned;
use crate::metrics::range_profiler::QueueHandles;
use crate::timeline::Clock;
use crate::{Error, Result, command_log};

#[derive(Clone)]
pub(crate) struct Queue {
    pub gpu: Arc<Gpu>,
    pub handle: vk::Queue,
    pub family: u32,
}

/// A fence that any thread can wait for, even before it is submitted.
pub(crate) struct Fence {
    handle: Owned<vk::Fence>,
    /// Vulkan lets nobody look at one while it is being submitted.
    is_submitted: AtomicBool,
}

impl Queue {
    pub fn flags(&self) -> vk::QueueFlags {
        self.gpu.facts.family(self.family).queue_flags
    }

    pub fn can_draw(&self) -> bool {
        self.flags().contains(vk::QueueFlags::GRAPHICS)
    }

    /// Whether ranges may run on a queue of the device that cannot draw, as far as was declared.
    pub fn has_compute_work(&self) -> bool {
        !self.can_draw() || self.gpu.has_compute_queue.load(Ordering::Relaxed)
    }

    /// As a log has it. The profiler's own is number 0, and has no name.
    pub fn about(&self, number: u32, name: Option<Arc<str>>) -> command_log::Queue {
        command_log::Queue { number, name, graphics: self.can_draw(), drains: true }
    }

    pub(super) fn clock(&self) -> Clock {
        let facts = &self.gpu.facts;
        Clock {
            usual_timestamp_ns: *self.gpu.timestamp_ns.lock(),
            tick_ns: facts.properties.limits.timestamp_period.into(),
            valid_bits: facts.family(self.family).timestamp_valid_bits,
            additive: facts.is_nvidia,
        }
    }

    pub fn for_range_profiler(&self) -> Result<QueueHandles> {
        let it = self.gpu.guard()?;
        Ok(QueueHandles {
            instance: it.instance.handle(),
            physical: it.physical,
            device: it.device.handle(),
            queue: self.handle,
            get_instance_proc_addr: it.entry.static_fn().get_instance_proc_addr,
            get_device_proc_addr: it.instance.fp_v1_0().get_device_proc_addr,
        })
    }

    /// # Safety
    /// The caller must have the queue to itself. The command buffers must be executable, and the
    /// fence new or reset.
    pub unsafe fn submit(
        &self,
        commands: &[vk::CommandBuffer],
        fence: Option<&Fence>,
    ) -> Result<()> {
        let handle = fence.map_or(vk::Fence::null(), |fence| *fence.handle);
        // SAFETY: passed on to the caller.
        unsafe { self.gpu.guard()?.submit(self.handle, commands, handle) }?;
        fence.iter().for_each(|fence| fence.is_submitted.store(true, Ordering::Release));
        Ok(())
    }
}

impl Fence {
    pub fn new(gpu: &Arc<Gpu>) -> Result<Self> {
        let handle = gpu.create("vkCreateFence", ash::Device::destroy_fence, create_fence)?;
        Ok(Self { handle, is_submitted: false.into() })
    }

    pub fn is_submitted(&self) -> bool {
        self.is_submitted.load(Ordering::Acquire)
    }

    /// Whether it was signalled in time. It gives up early on one that is yet to be submitted.
    pub fn wait(&self, limit: Duration) -> Result<bool> {
        if !self.is_submitted() {
            std::thread::sleep(limit.min(Duration::from_micros(100)));
            return Ok(false);
        }
        self.handle.gpu().guard()?.wait(*self.handle, limit)
    }

    /// # Safety
    /// It must not be pending, and no other thread may use it.
    pub unsafe fn reset(&self) -> Result<()> {
        if !self.is_submitted.swap(false, Ordering::Relaxed) {
            return Ok(());
        }
        // SAFETY: passed on to the caller.
        unsafe { self.handle.gpu().guard()?.device.reset_fences(&[*self.handle]) }
            .map_err(Error::vulkan("vkResetFences"))
    }
}

/// Waits for all that was submitted to a queue, or for the loss of the device.
///
/// # Safety
/// The caller must have the queue to itself.
pub(super) unsafe fn drain(handles: &Handles, queue: vk::Queue, limit: Duration) -> Result<()> {
    let fence = create_fence(&handles.device).map_err(Error::vulkan("vkCreateFence"))?;
    // SAFETY: passed on to the caller.
    match unsafe { handles.submit(queue, &[], fence) }.and_then(|()| handles.wait(fence, limit)) {
        Ok(true) => {}
        Err(Error::Vulkan { result, .. }) if result.is_device_lost() => {}
        Ok(false) => {
            let what = "the queue to drain, and leaked the profiler's objects";
            return Err(Error::Timeout { what });
        }
        Err(error) => return Err(error),
    }
    // SAFETY: nothing is left to signal it.
    unsafe { handles.device.destroy_fence(fence, None) };
    Ok(())
}

fn create_fence(device: &ash::Device) -> ash::prelude::VkResult<vk::Fence> {
    // SAFETY: the device is alive.
    unsafe { device.create_fence(&Default::default(), None) }
}
