use std::cell::Cell;
use std::marker::PhantomData;
use std::sync::PoisonError;

use ash::vk;

use crate::error::{Result, failed};
use crate::gpu::Gpu;

/// Far beyond any workload here: reaching it means that the GPU hangs.
const WAIT_LIMIT_NS: u64 = 120_000_000_000;

/// A command pool, for one thread at a time. Dropping it frees its command buffers.
pub struct CommandPool {
    gpu: Gpu,
    handle: vk::CommandPool,
    not_sync: PhantomData<Cell<()>>,
}

impl CommandPool {
    /// A new primary command buffer, already recording. It may be submitted many times, even
    /// while it is pending.
    pub fn primary(&self) -> Result<vk::CommandBuffer> {
        let commands = self.allocate(vk::CommandBufferLevel::PRIMARY)?;
        // SAFETY: the command buffer is new.
        unsafe { self.gpu.begin(commands) }?;
        Ok(commands)
    }

    /// A new secondary command buffer for use outside render passes, already recording. It may be
    /// executed many times.
    pub fn secondary(&self) -> Result<vk::CommandBuffer> {
        self.inheriting(&Default::default(), vk::CommandBufferUsageFlags::empty())
    }

    pub(crate) fn inheriting(
        &self,
        inheritance: &vk::CommandBufferInheritanceInfo<'_>,
        flags: vk::CommandBufferUsageFlags,
    ) -> Result<vk::CommandBuffer> {
        let commands = self.allocate(vk::CommandBufferLevel::SECONDARY)?;
        let info = vk::CommandBufferBeginInfo::default()
            .flags(flags | vk::CommandBufferUsageFlags::SIMULTANEOUS_USE)
            .inheritance_info(inheritance);
        // SAFETY: the command buffer is new.
        unsafe { self.gpu.device.begin_command_buffer(commands, &info) }
            .map_err(failed("vkBeginCommandBuffer"))?;
        Ok(commands)
    }

    fn allocate(&self, level: vk::CommandBufferLevel) -> Result<vk::CommandBuffer> {
        let info = vk::CommandBufferAllocateInfo::default()
            .command_pool(self.handle)
            .level(level)
            .command_buffer_count(1);
        // SAFETY: the pool is alive, and not `Sync`.
        let buffers = unsafe { self.gpu.device.allocate_command_buffers(&info) };
        Ok(buffers.map_err(failed("vkAllocateCommandBuffers"))?[0])
    }
}

impl Drop for CommandPool {
    fn drop(&mut self) {
        // SAFETY: whoever submits promises that the pool outlives the execution.
        unsafe { self.gpu.device.destroy_command_pool(self.handle, None) }
    }
}

/// The end of one submission. Dropping it waits for that.
#[must_use = "dropping a fence waits for it"]
pub struct Fence {
    gpu: Gpu,
    handle: vk::Fence,
    submitted: bool,
}

impl Fence {
    /// The Vulkan fence.
    pub fn handle(&self) -> vk::Fence {
        self.handle
    }

    /// Blocks until the submission is done.
    pub fn wait(&self) -> Result<()> {
        // SAFETY: the fence is alive.
        unsafe { self.gpu.device.wait_for_fences(&[self.handle], true, WAIT_LIMIT_NS) }
            .map_err(failed("vkWaitForFences"))
    }
}

impl Drop for Fence {
    fn drop(&mut self) {
        if !self.submitted || self.wait().is_ok() {
            // SAFETY: no submission uses the fence.
            unsafe { self.gpu.device.destroy_fence(self.handle, None) }
        }
    }
}

impl Gpu {
    /// A command pool for the main queue.
    pub fn command_pool(&self) -> Result<CommandPool> {
        self.command_pool_for(self.family)
    }

    /// A command pool for the second queue, where there is one.
    pub fn second_command_pool(&self) -> Result<Option<CommandPool>> {
        self.second_queue.map(|second| self.command_pool_for(second.family)).transpose()
    }

    /// A command pool for a family that the device has a queue of.
    pub fn command_pool_for(&self, family: u32) -> Result<CommandPool> {
        assert!(self.families.contains(&family), "the device has no queue of family {family}");
        let info = vk::CommandPoolCreateInfo::default()
            .flags(vk::CommandPoolCreateFlags::RESET_COMMAND_BUFFER)
            .queue_family_index(family);
        // SAFETY: the device has a queue of this family.
        let handle = unsafe { self.device.create_command_pool(&info, None) }
            .map_err(failed("vkCreateCommandPool"))?;
        Ok(CommandPool { gpu: self.clone(), handle, not_sync: PhantomData })
    }

    /// Resets a primary command buffer and starts recording it.
    ///
    /// # Safety
    /// It comes from a [`CommandPool`] of this device, and is neither recording nor pending.
    pub unsafe fn begin(&self, commands: vk::CommandBuffer) -> Result<()> {
        let info = vk::CommandBufferBeginInfo::default()
            .flags(vk::CommandBufferUsageFlags::SIMULTANEOUS_USE);
        // SAFETY: the caller's promise.
        unsafe { self.device.begin_command_buffer(commands, &info) }
            .map_err(failed("vkBeginCommandBuffer"))
    }

    /// Ends recording.
    ///
    /// # Safety
    /// See [Recording](crate#recording).
    pub unsafe fn end(&self, commands: vk::CommandBuffer) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { self.device.end_command_buffer(commands) }.map_err(failed("vkEndCommandBuffer"))
    }

    /// Records a barrier between all earlier and all later work, the host's reads included.
    ///
    /// # Safety
    /// See [Recording](crate#recording).
    pub unsafe fn barrier(&self, commands: vk::CommandBuffer) {
        use vk::{AccessFlags as Access, PipelineStageFlags as Stage};
        let memory = vk::MemoryBarrier::default()
            .src_access_mask(Access::MEMORY_WRITE)
            .dst_access_mask(Access::MEMORY_READ | Access::MEMORY_WRITE | Access::HOST_READ);
        let (from, to) = (Stage::ALL_COMMANDS, Stage::ALL_COMMANDS | Stage::HOST);
        let flags = vk::DependencyFlags::empty();
        // SAFETY: the caller's promise.
        unsafe { self.device.cmd_pipeline_barrier(commands, from, to, flags, &[memory], &[], &[]) }
    }

    /// Submits ended command buffers to the main queue.
    ///
    /// # Safety
    /// As for [`submit_to`](Self::submit_to).
    pub unsafe fn submit(&self, commands: &[vk::CommandBuffer]) -> Result<Fence> {
        // SAFETY: the caller's promise.
        unsafe { self.submit_to(self.queue, commands) }
    }

    /// Submits ended command buffers to one of this device's queues.
    ///
    /// # Safety
    /// They suit the queue, and they, their pools and all that they use outlive the execution.
    /// No code outside this crate uses the queue meanwhile.
    pub unsafe fn submit_to(
        &self,
        queue: vk::Queue,
        commands: &[vk::CommandBuffer],
    ) -> Result<Fence> {
        // SAFETY: the device is alive.
        let handle = unsafe { self.device.create_fence(&Default::default(), None) }
            .map_err(failed("vkCreateFence"))?;
        let mut fence = Fence { gpu: self.clone(), handle, submitted: false };
        let submits = [vk::SubmitInfo::default().command_buffers(commands)];
        let _submitting = self.submitting.lock().unwrap_or_else(PoisonError::into_inner);
        // SAFETY: the caller's promise, and the lock.
        unsafe { self.device.queue_submit(queue, &submits, handle) }
            .map_err(failed("vkQueueSubmit"))?;
        fence.submitted = true;
        Ok(fence)
    }

    /// Records one command buffer, runs it on the main queue and waits for it.
    pub fn submit_and_wait<T>(&self, record: impl FnOnce(vk::CommandBuffer) -> T) -> Result<T> {
        let pool = self.command_pool()?;
        let commands = pool.primary()?;
        let value = record(commands);
        // SAFETY: the pool outlives the wait, and recording into it took `unsafe` for the rest.
        unsafe {
            self.end(commands)?;
            self.submit(&[commands])?.wait()?;
        }
        Ok(value)
    }
}
