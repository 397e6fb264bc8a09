use std::time::Duration;

use ash::vk;

use crate::buffer::Buffer;
use crate::error::{Error, Result};
use crate::gpu::Gpu;
use crate::kernel::Kernel;
use crate::raster::Raster;
use crate::target::Target;

/// Work with a [`Fault`](crate::Fault), or its twin, which computes the same without it.
pub struct Planted {
    gpu: Gpu,
    work: Work,
}

pub(crate) enum Work {
    /// Dispatches of equal parts of the workgroups, with a barrier after each.
    Dispatches { kernel: Kernel, groups: u32, parts: u32 },
    /// Two halves of a dispatch, with a wait for the CPU between them if it is not zero.
    Halves { kernel: Kernel, groups: u32, wait: Duration },
    /// The start of one buffer to another.
    Copy { from: Buffer, to: Buffer, bytes: u64 },
    /// A render pass of one draw.
    Draw { raster: Raster, target: Target, triangles: u32 },
}

impl Work {
    pub fn on(self, gpu: &Gpu) -> Result<Planted> {
        match self {
            Work::Dispatches { groups, .. }
                if groups > gpu.properties.limits.max_compute_work_group_count[0] =>
            {
                Err(Error::Unsupported(format!("a row of {groups} workgroups")))
            }
            work => Ok(Planted { gpu: gpu.clone(), work }),
        }
    }
}

impl Planted {
    /// Submits the work and waits for it. `before` records ahead of its first command and `after`
    /// behind its last, which may be in another command buffer.
    pub fn run<T>(
        &self,
        before: impl FnOnce(vk::CommandBuffer) -> T,
        after: impl FnOnce(vk::CommandBuffer, T),
    ) -> Result<()> {
        let gpu = &self.gpu;
        // SAFETY: each command buffer is recording outside a pass, and is waited for.
        unsafe {
            match &self.work {
                Work::Halves { kernel, groups, wait } if !wait.is_zero() => {
                    let value = gpu.submit_and_wait(|commands| {
                        let value = before(commands);
                        self.dispatch(commands, kernel, 0..groups / 2);
                        value
                    })?;
                    std::thread::sleep(*wait);
                    gpu.submit_and_wait(|commands| {
                        self.dispatch(commands, kernel, groups / 2..*groups);
                        after(commands, value);
                    })
                }
                _ => gpu.submit_and_wait(|commands| {
                    let value = before(commands);
                    self.record(commands);
                    after(commands, value);
                }),
            }
        }
    }

    /// What the last run computed; of a copy, the first word; of a draw, its first target.
    pub fn results(&self) -> Result<Vec<u32>> {
        match &self.work {
            Work::Dispatches { kernel, .. } | Work::Halves { kernel, .. } => {
                kernel.buffers()[0].read()
            }
            Work::Copy { to, .. } => Ok(to.read()?[..1].into()),
            Work::Draw { target, .. } => Ok(target
                .read()?
                .rgba
                .as_chunks()
                .0
                .iter()
                .copied()
                .map(u32::from_ne_bytes)
                .collect()),
        }
    }

    unsafe fn record(&self, commands: vk::CommandBuffer) {
        // SAFETY: the caller keeps the recording contract, and a copy fits both buffers.
        unsafe {
            match &self.work {
                Work::Dispatches { kernel, groups, parts } => {
                    let each = groups / parts;
                    (0..*parts)
                        .for_each(|at| self.dispatch(commands, kernel, at * each..(at + 1) * each));
                }
                Work::Halves { kernel, groups, .. } => self.dispatch(commands, kernel, 0..*groups),
                Work::Copy { from, to, bytes } => {
                    let region = [vk::BufferCopy::default().size(*bytes)];
                    self.gpu.device.cmd_copy_buffer(commands, from.handle(), to.handle(), &region);
                    self.gpu.barrier(commands);
                }
                Work::Draw { raster, target, triangles } => {
                    target.begin(commands, vk::SubpassContents::INLINE);
                    raster.draw(commands, *triangles);
                    target.end(commands);
                    self.gpu.barrier(commands);
                }
            }
        }
    }

    unsafe fn dispatch(
        &self,
        commands: vk::CommandBuffer,
        kernel: &Kernel,
        groups: std::ops::Range<u32>,
    ) {
        // SAFETY: the caller keeps the recording contract, and the pipeline allows a base.
        unsafe {
            kernel.bind(commands);
            self.gpu.device.cmd_dispatch_base(
                commands,
                groups.start,
                0,
                0,
                groups.len() as u32,
                1,
                1,
            );
            self.gpu.barrier(commands);
        }
    }
}
