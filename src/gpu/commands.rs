//! The profiler's own command buffers.

use ash::vk::{self, Handle};

use super::device::Gpu;
use super::owned::Owned;
use super::queue::Queue;
use crate::{Error, Result};

/// Each of its command buffers is recorded for one submit.
pub(crate) struct CommandPool {
    pool: Owned<vk::CommandPool>,
    buffers: Vec<vk::CommandBuffer>,
    used: usize,
}

impl CommandPool {
    pub fn new(Queue { gpu, family, .. }: &Queue) -> Result<Self> {
        let info = vk::CommandPoolCreateInfo::default().queue_family_index(*family);
        // SAFETY: the device is alive.
        let create = |device: &ash::Device| unsafe { device.create_command_pool(&info, None) };
        let pool = gpu.create("vkCreateCommandPool", ash::Device::destroy_command_pool, create)?;
        Ok(Self { pool, buffers: Vec::new(), used: 0 })
    }

    /// Makes every command buffer available again.
    ///
    /// # Safety
    /// None of its command buffers may be pending.
    pub unsafe fn reset(&mut self) -> Result<()> {
        // SAFETY: passed on to the caller.
        unsafe { self.pool.gpu().guard()?.device.reset_command_pool(*self.pool, <_>::default()) }
            .map_err(Error::vulkan("vkResetCommandPool"))?;
        self.used = 0;
        Ok(())
    }

    /// Records the next unused command buffer.
    pub fn record<T>(
        &mut self,
        record: impl FnOnce(&ash::Device, vk::CommandBuffer) -> T,
    ) -> Result<(vk::CommandBuffer, T)> {
        let gpu = self.pool.gpu();
        let device = &gpu.guard()?.device;
        let begin = vk::CommandBufferBeginInfo::default()
            .flags(vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT);
        // SAFETY: the borrow guards the pool, and the command buffer is in its initial state.
        unsafe {
            if self.used == self.buffers.len() {
                let level = vk::CommandBufferLevel::PRIMARY;
                self.buffers.push(allocate_command_buffer(gpu, *self.pool, level)?);
            }
            let commands = self.buffers[self.used];
            self.used += 1;
            let begun = device.begin_command_buffer(commands, &begin);
            begun.map_err(Error::vulkan("vkBeginCommandBuffer"))?;
            let value = record(device, commands);
            device.end_command_buffer(commands).map_err(Error::vulkan("vkEndCommandBuffer"))?;
            Ok((commands, value))
        }
    }
}

/// # Safety
/// The device must be alive, and the caller must have this pool of it to itself.
pub(crate) unsafe fn allocate_command_buffer(
    gpu: &Gpu,
    pool: vk::CommandPool,
    level: vk::CommandBufferLevel,
) -> Result<vk::CommandBuffer> {
    let info = vk::CommandBufferAllocateInfo::default().command_pool(pool).level(level);
    // SAFETY: passed on to the caller. Dispatchable handles begin with a pointer.
    unsafe {
        let device = gpu.recording_device();
        let made = device.allocate_command_buffers(&info.command_buffer_count(1));
        let commands = made.map_err(Error::vulkan("vkAllocateCommandBuffers"))?[0];
        // The loader would give it the device's dispatch table, which the layers below look for.
        if gpu.facts.is_intercepted {
            *(commands.as_raw() as *mut usize) = *(device.handle().as_raw() as *const usize);
        }
        Ok(commands)
    }
}
