//! Making and destroying Vulkan objects.

use std::ops::Deref;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use ash::prelude::VkResult;
use ash::vk;

use super::other_pool::Parked;
use super::{Gpu, Handles};
use crate::sync::lock;
use crate::{Error, Result};

#[derive(Default)]
pub(super) struct Objects {
    owned: AtomicUsize,
    /// Those that were dropped after the device was closed.
    retired: Mutex<Vec<Object>>,
    pub parked: Mutex<Vec<Parked>>,
    /// The queues beside the profiler's own that a shutdown must drain, and whether each can draw.
    pub other_queues: Mutex<Vec<(vk::Queue, bool)>>,
}

#[derive(Clone, Copy)]
pub(super) enum Object {
    Queries(vk::QueryPool),
    Commands(vk::CommandPool),
    Fence(vk::Fence),
    Event(vk::Event),
    Buffer(vk::Buffer),
    Memory(vk::DeviceMemory),
}

impl Object {
    /// # Safety
    /// It must be the device's, and the GPU must be done with it.
    pub unsafe fn destroy(self, device: &ash::Device) {
        // SAFETY: passed on to the caller.
        unsafe {
            match self {
                Object::Queries(pool) => device.destroy_query_pool(pool, None),
                Object::Commands(pool) => device.destroy_command_pool(pool, None),
                Object::Fence(fence) => device.destroy_fence(fence, None),
                Object::Event(event) => device.destroy_event(event, None),
                Object::Buffer(buffer) => device.destroy_buffer(buffer, None),
                Object::Memory(memory) => device.free_memory(memory, None),
            }
        }
    }
}

/// Destroys its object when dropped. While the device is open, the GPU must be done with it by then.
pub(crate) struct Owned<H> {
    handle: H,
    object: Object,
    gpu: Arc<Gpu>,
}

impl<H> Deref for Owned<H> {
    type Target = H;

    fn deref(&self) -> &H {
        &self.handle
    }
}

impl<H> Owned<H> {
    pub(super) fn gpu(&self) -> &Arc<Gpu> {
        &self.gpu
    }
}

impl Owned<vk::Fence> {
    /// Whether the fence was signalled in time.
    pub fn wait(&self, limit: Duration) -> Result<bool> {
        self.gpu.guard()?.wait(self.handle, limit)
    }

    /// # Safety
    /// No submit may be about to signal it.
    pub unsafe fn reset(&self) -> Result<()> {
        // SAFETY: passed on to the caller.
        unsafe { self.gpu.guard()?.device.reset_fences(&[self.handle]) }
            .map_err(Error::vulkan("vkResetFences"))
    }
}

impl Owned<vk::Event> {
    /// # Safety
    /// `commands` must be recording, outside a render pass.
    pub(super) unsafe fn record_set(&self, commands: vk::CommandBuffer) -> Result<()> {
        let all = vk::PipelineStageFlags::ALL_COMMANDS;
        // SAFETY: passed on to the caller.
        unsafe { self.gpu.guard()?.device.cmd_set_event(commands, self.handle, all) };
        Ok(())
    }
}

impl<H> Drop for Owned<H> {
    fn drop(&mut self) {
        match self.gpu.guard() {
            // SAFETY: its owner has waited for the GPU.
            Ok(handles) => unsafe { self.object.destroy(&handles.device) },
            Err(_) => lock(&self.gpu.objects.retired).push(self.object),
        }
        self.gpu.objects.owned.fetch_sub(1, Ordering::Relaxed);
    }
}

impl Gpu {
    /// Owns what the Vulkan function `call` makes.
    pub(super) fn create<H: Copy>(
        self: &Arc<Self>,
        call: &'static str,
        kind: fn(H) -> Object,
        create: impl FnOnce(&ash::Device) -> VkResult<H>,
    ) -> Result<Owned<H>> {
        let handle = create(&self.guard()?.device).map_err(Error::vulkan(call))?;
        self.objects.owned.fetch_add(1, Ordering::Relaxed);
        Ok(Owned { handle, object: kind(handle), gpu: self.clone() })
    }

    pub fn fence(self: &Arc<Self>) -> Result<Owned<vk::Fence>> {
        self.create("vkCreateFence", Object::Fence, create_fence)
    }

    pub(super) fn event(self: &Arc<Self>) -> Result<Owned<vk::Event>> {
        // SAFETY: the device is alive.
        let create = |device: &ash::Device| unsafe { device.create_event(&<_>::default(), None) };
        self.create("vkCreateEvent", Object::Event, create)
    }

    /// Destroys the objects that have no owner, once the queues have drained. If they do not in
    /// time the objects are leaked, as are those that still have one.
    ///
    /// # Safety
    /// As for [`reclaim`](Self::reclaim), and the caller must have the queues to itself.
    pub unsafe fn destroy_objects(&self, limit: Duration) -> Result<()> {
        // SAFETY: passed on to the caller.
        let handles = unsafe { self.reclaim(limit) }?;
        let mut parked = std::mem::take(&mut *lock(&self.objects.parked));
        if !parked.is_empty() || !lock(&self.objects.retired).is_empty() {
            let others = std::mem::take(&mut *lock(&self.objects.other_queues));
            // SAFETY: passed on to the caller.
            let drain = |queue| unsafe { drain(handles, queue, limit) };
            others
                .into_iter()
                .map(|(queue, _)| queue)
                .chain([handles.queue])
                .try_for_each(drain)?;
        }
        // SAFETY: the device is alive.
        parked.retain_mut(|pool| !unsafe { pool.is_free(&handles.device) });
        if let leaked @ 1.. = self.objects.owned.load(Ordering::Relaxed) {
            log::warn!(
                "leaked {leaked} Vulkan objects that command buffers may still use. To free them, \
                 end each Frame, drop each Reusable and let other queues finish before the \
                 profiler is shut down"
            );
        }
        for object in std::mem::take(&mut *lock(&self.objects.retired)) {
            // SAFETY: the queues have drained, or the device is lost.
            unsafe { object.destroy(&handles.device) };
        }
        Ok(())
    }
}

/// Waits for all that was submitted to a queue, or for the loss of the device.
///
/// # Safety
/// The caller must have the queue to itself.
unsafe fn drain(handles: &Handles, queue: vk::Queue, limit: Duration) -> Result<()> {
    let fence = create_fence(&handles.device).map_err(Error::vulkan("vkCreateFence"))?;
    // SAFETY: passed on to the caller.
    match unsafe { handles.submit_to(queue, &[], fence) }.and_then(|()| handles.wait(fence, limit))
    {
        Ok(true) => {}
        Err(Error::Vulkan { result, .. }) if result.is_device_lost() => {}
        Ok(false) => {
            let what = "the queue to drain, and leaked the profiler's objects";
            return Err(Error::Timeout { what });
        }
        Err(error) => return Err(error),
    }
    // SAFETY: nothing is left to signal it.
    unsafe { Object::Fence(fence).destroy(&handles.device) };
    Ok(())
}

fn create_fence(device: &ash::Device) -> VkResult<vk::Fence> {
    // SAFETY: the device is alive.
    unsafe { device.create_fence(&Default::default(), None) }
}
