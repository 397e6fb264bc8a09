//! Points in the GPU's work at which a window opens or closes.

use ash::vk;

use super::Error;

/// A fence, or a value of a timeline semaphore, that the monitor's thread watches.
#[derive(Debug)]
pub struct GpuEvent {
    device: vk::Device,
    kind: Kind,
}

#[derive(Debug)]
enum Kind {
    Fence(vk::PFN_vkGetFenceStatus, vk::Fence),
    Timeline(vk::PFN_vkGetSemaphoreCounterValue, vk::Semaphore, u64),
}

impl GpuEvent {
    /// The signalling of a fence.
    ///
    /// # Safety
    /// `fence` belongs to `device`, and the submission that signals it has been made. Until the
    /// [`Window`](super::Window) that takes this event is finished or dropped, both stay alive and
    /// the fence is not reset.
    pub unsafe fn fence(device: &ash::Device, fence: vk::Fence) -> Self {
        Self {
            device: device.handle(),
            kind: Kind::Fence(device.fp_v1_0().get_fence_status, fence),
        }
    }

    /// A timeline semaphore reaching `value`. The work need not be submitted yet.
    ///
    /// # Safety
    /// `semaphore` is a timeline semaphore of `device`, which belongs to `instance`. They stay
    /// alive until the [`Window`](super::Window) that takes this event is finished or dropped.
    pub unsafe fn timeline(
        instance: &ash::Instance,
        device: &ash::Device,
        semaphore: vk::Semaphore,
        value: u64,
    ) -> Result<Self, Error> {
        let device = device.handle();
        let function = [c"vkGetSemaphoreCounterValueKHR", c"vkGetSemaphoreCounterValue"]
            .into_iter()
            // SAFETY: the device is live and the names end in a NUL.
            .find_map(|name| unsafe { instance.get_device_proc_addr(device, name.as_ptr()) })
            .ok_or(Error::NoTimelineSemaphores)?;
        // SAFETY: Vulkan gives both names this signature.
        let read = unsafe {
            std::mem::transmute::<unsafe extern "system" fn(), vk::PFN_vkGetSemaphoreCounterValue>(
                function,
            )
        };
        Ok(Self { device, kind: Kind::Timeline(read, semaphore, value) })
    }

    pub(super) fn is_signalled(&self) -> Result<bool, Error> {
        let signalled = match self.kind {
            // SAFETY: the constructor's contract keeps the handles alive as long as `self` is used.
            Kind::Fence(status, fence) => match unsafe { status(self.device, fence) } {
                vk::Result::NOT_READY => Ok(false),
                result => result.result_with_success(true),
            },
            Kind::Timeline(read, semaphore, value) => {
                let mut reached = 0;
                // SAFETY: as above.
                let result = unsafe { read(self.device, semaphore, &mut reached) };
                result.result_with_success(reached >= value)
            }
        };
        signalled.map_err(Error::Vulkan)
    }
}
