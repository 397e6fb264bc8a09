use ash::vk;

use crate::commands::{CommandPool, Fence};
use crate::error::Result;
use crate::gpu::Gpu;

/// A ring of frames in flight, with one command buffer each. Dropping it waits for them all.
pub struct Frames {
    slots: Vec<(vk::CommandBuffer, Option<Fence>)>,
    next: usize,
    gpu: Gpu,
    // After `slots`, whose fences wait when they drop.
    _pool: CommandPool,
}

impl Gpu {
    /// A ring of `in_flight` frames (at least one) on the main queue.
    pub fn frames(&self, in_flight: usize) -> Result<Frames> {
        let pool = self.command_pool()?;
        let mut slots = Vec::new();
        for _ in 0..in_flight.max(1) {
            let commands = pool.primary()?;
            // SAFETY: it has just begun.
            unsafe { self.end(commands) }?;
            slots.push((commands, None));
        }
        Ok(Frames { slots, next: 0, gpu: self.clone(), _pool: pool })
    }
}

impl Frames {
    /// Waits for the oldest frame, records the next one in its place and submits it.
    ///
    /// # Safety
    /// What `record` uses outlives the execution: call [`wait`](Self::wait), or drop `self` first.
    pub unsafe fn submit<T>(&mut self, record: impl FnOnce(vk::CommandBuffer) -> T) -> Result<T> {
        let (commands, fence) = &mut self.slots[self.next];
        fence.take().map_or(Ok(()), |fence| fence.wait())?;
        // SAFETY: the command buffer's last submission is done; the caller promises the rest.
        let value = unsafe {
            self.gpu.begin(*commands)?;
            let value = record(*commands);
            self.gpu.end(*commands)?;
            *fence = Some(self.gpu.submit(&[*commands])?);
            value
        };
        self.next = (self.next + 1) % self.slots.len();
        Ok(value)
    }

    /// Waits for every frame in flight.
    pub fn wait(&self) -> Result<()> {
        self.slots.iter().filter_map(|(_, fence)| fence.as_ref()).try_for_each(Fence::wait)
    }
}
