//! The profiler's own command buffers, each recorded for one submit.

use std::sync::Arc;

use ash::vk;

use super::failed;
use super::gpu::{Gpu, Owned};
use crate::Result;

pub(super) struct CommandPool {
    pool: Owned<vk::CommandPool>,
    buffers: Vec<vk::CommandBuffer>,
    used: usize,
}

impl CommandPool {
    pub fn new(gpu: &Arc<Gpu>) -> Result<Self> {
        Ok(Self { pool: gpu.command_pool()?, buffers: Vec::new(), used: 0 })
    }

    /// Makes every command buffer available again.
    ///
    /// # Safety
    /// None of its command buffers may be pending.
    pub unsafe fn reset(&mut self) -> Result<()> {
        let device = self.pool.device();
        // SAFETY: passed on to the caller.
        unsafe { device.reset_command_pool(*self.pool, vk::CommandPoolResetFlags::empty()) }
            .map_err(failed("vkResetCommandPool"))?;
        self.used = 0;
        Ok(())
    }

    /// Records the next unused command buffer.
    pub fn record<T>(
        &mut self,
        record: impl FnOnce(vk::CommandBuffer) -> T,
    ) -> Result<(vk::CommandBuffer, T)> {
        let device = self.pool.device();
        let begin = vk::CommandBufferBeginInfo::default()
            .flags(vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT);
        // SAFETY: the borrow guards the pool, and the command buffer is in its initial state.
        unsafe {
            if self.used == self.buffers.len() {
                let info = vk::CommandBufferAllocateInfo::default()
                    .command_pool(*self.pool)
                    .command_buffer_count(2);
                let more = device.allocate_command_buffers(&info);
                self.buffers.extend(more.map_err(failed("vkAllocateCommandBuffers"))?);
            }
            let commands = self.buffers[self.used];
            self.used += 1;
            device
                .begin_command_buffer(commands, &begin)
                .map_err(failed("vkBeginCommandBuffer"))?;
            let value = record(commands);
            device.end_command_buffer(commands).map_err(failed("vkEndCommandBuffer"))?;
            Ok((commands, value))
        }
    }
}
