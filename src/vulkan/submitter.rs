//! One command buffer at a time on the profiler's queue, for benchmarks.

use std::sync::Arc;
use std::time::Duration;

use ash::vk;

use super::commands::CommandPool;
use super::failed;
use super::gpu::{Gpu, Owned};
use crate::Result;

pub(crate) struct Submitter {
    pool: CommandPool,
    fence: Owned<vk::Fence>,
    gpu: Arc<Gpu>,
}

impl Submitter {
    pub(super) fn new(gpu: &Arc<Gpu>) -> Result<Self> {
        Ok(Self { pool: CommandPool::new(gpu)?, fence: gpu.fence()?, gpu: gpu.clone() })
    }

    /// The device's properties, and the size of its largest local heap.
    pub fn properties(&self) -> (vk::PhysicalDeviceProperties, Option<u64>) {
        let Gpu { instance, physical, .. } = &*self.gpu;
        // SAFETY: the builder's contract keeps the handles alive.
        let (properties, memory) = unsafe {
            (
                instance.get_physical_device_properties(*physical),
                instance.get_physical_device_memory_properties(*physical),
            )
        };
        let is_local =
            |heap: &&vk::MemoryHeap| heap.flags.contains(vk::MemoryHeapFlags::DEVICE_LOCAL);
        (
            properties,
            memory.memory_heaps_as_slice().iter().filter(is_local).map(|heap| heap.size).max(),
        )
    }

    /// Records after a barrier against all earlier work, submits and waits.
    ///
    /// # Safety
    /// The caller must have the queue to itself, and `record` must record valid commands.
    pub unsafe fn run(&mut self, record: impl FnOnce(vk::CommandBuffer)) -> Result<()> {
        let device = &self.gpu.device;
        let all = vk::PipelineStageFlags::ALL_COMMANDS;
        let memory = vk::MemoryBarrier::default()
            .src_access_mask(vk::AccessFlags::MEMORY_WRITE)
            .dst_access_mask(vk::AccessFlags::MEMORY_READ | vk::AccessFlags::MEMORY_WRITE);
        // SAFETY: the previous run has been waited for; the rest is passed on to the caller.
        unsafe {
            device.reset_fences(&[*self.fence]).map_err(failed("vkResetFences"))?;
            self.pool.reset()?;
            let (commands, ()) = self.pool.record(|commands| {
                device.cmd_pipeline_barrier(
                    commands,
                    all,
                    all,
                    <_>::default(),
                    &[memory],
                    &[],
                    &[],
                );
                record(commands);
            })?;
            self.gpu.submit(&[commands], *self.fence)?;
        }
        // Giving up would let the caller free what the GPU still uses. A hang ends as a lost device.
        while !self.fence.wait(Duration::from_secs(60))? {}
        Ok(())
    }
}
