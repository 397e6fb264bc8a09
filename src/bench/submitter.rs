//! One command buffer at a time on the profiler's queue, for benchmarks.

use std::time::Duration;

use ash::vk;

use crate::Result;
use crate::gpu::{CommandPool, Fence, Queue, full_barrier};

pub(super) struct Submitter {
    pool: CommandPool,
    fence: Fence,
    queue: Queue,
}

impl Submitter {
    pub fn new(queue: &Queue) -> Result<Self> {
        Ok(Self {
            pool: CommandPool::new(queue)?,
            fence: Fence::new(&queue.gpu)?,
            queue: queue.clone(),
        })
    }

    /// Records after a barrier against all earlier work, submits and waits.
    ///
    /// # Safety
    /// The caller must have the queue to itself, and `record` must record valid commands.
    pub unsafe fn run(&mut self, record: impl FnOnce(vk::CommandBuffer)) -> Result<()> {
        // SAFETY: the previous run has been waited for; the rest is passed on to the caller.
        unsafe {
            self.fence.reset()?;
            self.pool.reset()?;
            let (commands, ()) = self.pool.record(|device, commands| {
                full_barrier(device, commands);
                record(commands);
            })?;
            self.queue.submit(&[commands], Some(&self.fence))?;
        }
        // Giving up would let the caller free what the GPU still uses. A hang ends as a lost device.
        while !self.fence.wait(Duration::from_secs(60))? {}
        Ok(())
    }
}
