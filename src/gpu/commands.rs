//! The profiler's own command buffers, each recorded for one submit.

use std::sync::Arc;

use ash::vk;

use super::objects::Object;
use super::{Gpu, Owned};
use crate::{Error, Result};

pub(crate) struct CommandPool {
    pool: Owned<vk::CommandPool>,
    buffers: Vec<vk::CommandBuffer>,
    used: usize,
}

impl CommandPool {
    pub fn new(gpu: &Arc<Gpu>) -> Result<Self> {
        Self::of_family(gpu, gpu.facts.family)
    }

    pub(super) fn of_family(gpu: &Arc<Gpu>, family: u32) -> Result<Self> {
        let info = vk::CommandPoolCreateInfo::default().queue_family_index(family);
        // SAFETY: the device is alive.
        let create = |device: &ash::Device| unsafe { device.create_command_pool(&info, None) };
        let pool = gpu.create("vkCreateCommandPool", Object::Commands, create)?;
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
        record: impl FnOnce(vk::CommandBuffer) -> Result<T>,
    ) -> Result<(vk::CommandBuffer, T)> {
        let gpu = self.pool.gpu();
        let begin = vk::CommandBufferBeginInfo::default()
            .flags(vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT);
        // SAFETY: the borrow guards the pool, and the command buffer is in its initial state.
        unsafe {
            if self.used == self.buffers.len() {
                let info = vk::CommandBufferAllocateInfo::default()
                    .command_pool(*self.pool)
                    .command_buffer_count(2);
                let more = gpu.guard()?.device.allocate_command_buffers(&info);
                self.buffers.extend(more.map_err(Error::vulkan("vkAllocateCommandBuffers"))?);
            }
            let commands = self.buffers[self.used];
            self.used += 1;
            let begun = gpu.guard()?.device.begin_command_buffer(commands, &begin);
            begun.map_err(Error::vulkan("vkBeginCommandBuffer"))?;
            let value = record(commands)?;
            let ended = gpu.guard()?.device.end_command_buffer(commands);
            ended.map_err(Error::vulkan("vkEndCommandBuffer"))?;
            Ok((commands, value))
        }
    }
}
