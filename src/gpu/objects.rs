//! Making and destroying Vulkan objects.

use std::ops::Deref;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use ash::prelude::VkResult;
use ash::vk;

use super::Gpu;
use crate::sync::lock;
use crate::{Error, Result};

#[derive(Default)]
pub(super) struct Objects {
    owned: AtomicUsize,
    /// Those that were dropped after the device was closed.
    retired: Mutex<Vec<Object>>,
}

#[derive(Clone, Copy)]
pub(super) enum Object {
    Queries(vk::QueryPool),
    Commands(vk::CommandPool),
    Fence(vk::Fence),
    Buffer(vk::Buffer),
    Memory(vk::DeviceMemory),
}

impl Object {
    /// # Safety
    /// It must be the device's, and the GPU must be done with it.
    unsafe fn destroy(self, device: &ash::Device) {
        // SAFETY: passed on to the caller.
        unsafe {
            match self {
                Object::Queries(pool) => device.destroy_query_pool(pool, None),
                Object::Commands(pool) => device.destroy_command_pool(pool, None),
                Object::Fence(fence) => device.destroy_fence(fence, None),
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

    /// Destroys the objects that have no owner, once the queue has drained. If it does not in
    /// time they are leaked, as are those that still have one.
    ///
    /// # Safety
    /// As for [`reclaim`](Self::reclaim), and the caller must have the queue to itself.
    pub unsafe fn destroy_objects(&self, limit: Duration) -> Result<()> {
        // SAFETY: passed on to the caller.
        let handles = unsafe { self.reclaim(limit) }?;
        if let leaked @ 1.. = self.objects.owned.load(Ordering::Relaxed) {
            log::warn!(
                "leaked {leaked} Vulkan objects that command buffers may still use. To free them, \
                 end each Frame and drop each Reusable before the profiler is shut down"
            );
        }
        let objects = std::mem::take(&mut *lock(&self.objects.retired));
        if objects.is_empty() {
            return Ok(());
        }
        let fence = create_fence(&handles.device).map_err(Error::vulkan("vkCreateFence"))?;
        // SAFETY: passed on to the caller.
        match unsafe { handles.submit(&[], fence) }.and_then(|()| handles.wait(fence, limit)) {
            Ok(true) => {}
            Err(Error::Vulkan { result, .. }) if result.is_device_lost() => {}
            Ok(false) => {
                let what = "the queue to drain, and leaked the profiler's objects";
                return Err(Error::Timeout { what });
            }
            Err(error) => return Err(error),
        }
        for object in objects.into_iter().chain([Object::Fence(fence)]) {
            // SAFETY: the queue has drained, or the device is lost.
            unsafe { object.destroy(&handles.device) };
        }
        Ok(())
    }
}

fn create_fence(device: &ash::Device) -> VkResult<vk::Fence> {
    // SAFETY: the device is alive.
    unsafe { device.create_fence(&Default::default(), None) }
}
