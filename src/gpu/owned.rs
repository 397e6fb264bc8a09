//! Making and destroying Vulkan objects.

use std::ops::Deref;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use ash::prelude::VkResult;
use ash::vk;

use super::device::{Destroy, Gpu};
use crate::{Error, Result};

type Destructor<H> = unsafe fn(&ash::Device, H, Option<&vk::AllocationCallbacks<'_>>);

/// Destroys its object when dropped. While the device is open, the GPU must be done with it by then.
pub(crate) struct Owned<H> {
    handle: H,
    destroy: Option<Destroy>,
    gpu: Arc<Gpu>,
}

/// What gaps wait for. It is set on one queue, and cannot serve another.
pub(crate) type Event = Arc<Owned<vk::Event>>;

impl<H> Deref for Owned<H> {
    type Target = H;

    fn deref(&self) -> &H {
        &self.handle
    }
}

impl<H> Owned<H> {
    pub fn gpu(&self) -> &Arc<Gpu> {
        &self.gpu
    }
}

impl Owned<vk::Event> {
    /// # Safety
    /// `commands` must be this device's, and recording outside a render pass.
    pub unsafe fn record_set(&self, device: &ash::Device, commands: vk::CommandBuffer) {
        let all = vk::PipelineStageFlags::ALL_COMMANDS;
        // SAFETY: passed on to the caller.
        unsafe { device.cmd_set_event(commands, self.handle, all) };
    }
}

impl<H> Drop for Owned<H> {
    fn drop(&mut self) {
        match (self.gpu.guard(), self.destroy.take()) {
            (Ok(handles), Some(destroy)) => destroy(&handles.device),
            (_, destroy) => self.gpu.retired.lock().extend(destroy),
        }
        self.gpu.owned.fetch_sub(1, Ordering::Relaxed);
    }
}

impl Gpu {
    /// Owns what the Vulkan function `call` makes.
    pub(crate) fn create<H: Copy + Send + Sync + 'static>(
        self: &Arc<Self>,
        call: &'static str,
        destructor: Destructor<H>,
        create: impl FnOnce(&ash::Device) -> VkResult<H>,
    ) -> Result<Owned<H>> {
        let handle = create(&self.guard()?.device).map_err(Error::vulkan(call))?;
        self.owned.fetch_add(1, Ordering::Relaxed);
        // SAFETY: it is called once, with this device, when the GPU is done with the object.
        let destroy = move |device: &ash::Device| unsafe { destructor(device, handle, None) };
        Ok(Owned { handle, destroy: Some(Box::new(destroy)), gpu: self.clone() })
    }

    pub fn event(self: &Arc<Self>) -> Result<Event> {
        // SAFETY: the device is alive.
        let create = |device: &ash::Device| unsafe { device.create_event(&<_>::default(), None) };
        self.create("vkCreateEvent", ash::Device::destroy_event, create).map(Arc::new)
    }
}
