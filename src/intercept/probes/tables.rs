//! Shader binding tables for the twin of a ray-tracing pipeline.
//!
//! The program's tables hold its own pipeline's handles, and only the GPU can read them. So before
//! each probed trace a dispatch of ours copies them, and swaps the handles.

use std::collections::HashMap;
use std::sync::Arc;

use ash::vk;

use crate::Result;
use crate::gpu::{Gpu, HostBuffer, OwnKernel, Owned, full_barrier};
use crate::intercept::structures::Tables;

const SHADER: &[u8] = include_bytes!("tables.spv");
/// No device aligns a table to more. Every device allows a dispatch 65,535 as its base.
const BLOCK_BYTES: u64 = 256;
const BLOCKS: u64 = 65_535;
const HANDLE_BYTES: usize = 32;

/// A device's copies of tables, and what writes them. No block is used twice.
pub(super) struct Arena {
    kernel: OwnKernel,
    buffer: HostBuffer,
    address: u64,
    taken: u64,
}

pub(in crate::intercept) struct RayTwin {
    pub pipeline: Owned<vk::Pipeline>,
    groups: u32,
    /// The address of the two pipelines' handles.
    handles: Option<u64>,
    /// For the program's tables, the block of their job and the copies.
    jobs: HashMap<[[u64; 3]; 4], (u32, Tables)>,
}

impl RayTwin {
    pub fn new(pipeline: Owned<vk::Pipeline>, groups: u32) -> Self {
        Self { pipeline, groups, handles: None, jobs: HashMap::new() }
    }
}

impl Arena {
    pub fn new(gpu: &Arc<Gpu>) -> Result<Self> {
        let (words, usage) =
            (BLOCKS * BLOCK_BYTES / 8, vk::BufferUsageFlags::SHADER_BINDING_TABLE_KHR);
        let (buffer, address) = HostBuffer::with_address(gpu, words as usize, usage)?;
        let first = address.next_multiple_of(BLOCK_BYTES);
        let code = crate::spirv::words(SHADER);
        // SAFETY: the module is valid with the features that probes need, and has this one constant.
        let kernel = unsafe {
            OwnKernel::new(gpu, &code, Some(first), vk::PipelineCreateFlags::DISPATCH_BASE)
        }?;
        Ok(Self { kernel, buffer, address, taken: first - address })
    }

    /// The address of so many bytes, which begin with these words.
    fn take(&mut self, bytes: u64, words: &[u64]) -> Option<u64> {
        let end = self.taken.checked_add(bytes.checked_next_multiple_of(BLOCK_BYTES)?)?;
        let start =
            std::mem::replace(&mut self.taken, Some(end).filter(|&it| it <= BLOCKS * BLOCK_BYTES)?);
        self.buffer.write(start as usize / 8, words);
        Some(self.address + start)
    }

    /// # Safety
    /// `own` must be alive, and be the twin's pipeline.
    unsafe fn add_handles(&mut self, twin: &RayTwin, own: vk::Pipeline) -> Option<u64> {
        let handles = twin.pipeline.gpu().guard().ok()?;
        let rays = ash::khr::ray_tracing_pipeline::Device::new(&handles.instance, &handles.device);
        let size = HANDLE_BYTES * twin.groups as usize;
        let read = |it| {
            // SAFETY: passed on to the caller. Both have so many groups.
            unsafe { rays.get_ray_tracing_shader_group_handles(it, 0, twin.groups, size) }.ok()
        };
        let bytes = [read(own)?, read(*twin.pipeline)?].concat();
        let words = Vec::from_iter(bytes.as_chunks().0.iter().map(|it| u64::from_ne_bytes(*it)));
        self.take(bytes.len() as u64, &words)
    }

    unsafe fn add_job(
        &mut self,
        twin: &mut RayTwin,
        own: vk::Pipeline,
        tables: &Tables,
    ) -> Option<(u32, Tables)> {
        // SAFETY: passed on to the caller.
        twin.handles = twin.handles.or_else(|| unsafe { self.add_handles(twin, own) });
        let (mut copies, mut job) = (*tables, Vec::new());
        for table in &mut copies {
            let (from, size) =
                (table.device_address, if table.device_address == 0 { 0 } else { table.size });
            if size > 0 {
                table.device_address = self.take(size, &[])?;
            }
            job.extend([from, table.device_address, table.stride, size]);
        }
        job.extend([twin.handles?, twin.groups.into()]);
        let offset = self.take(size_of_val(&*job) as u64, &job)?
            - self.address.next_multiple_of(BLOCK_BYTES);
        Some(((offset / BLOCK_BYTES) as u32, copies))
    }

    /// Records the copy, which unbinds the program's compute pipeline. `None` if there is no room.
    ///
    /// # Safety
    /// As for `vkCmdTraceRaysKHR` in `commands` with these tables and `own`, whose twin this is.
    pub unsafe fn translate(
        &mut self,
        commands: vk::CommandBuffer,
        twin: &mut RayTwin,
        own: vk::Pipeline,
        tables: &Tables,
    ) -> Option<Tables> {
        let key = tables.map(|it| [it.device_address, it.stride, it.size]);
        // SAFETY: passed on to the caller.
        unsafe {
            let (job, copies) =
                twin.jobs.get(&key).copied().or_else(|| self.add_job(twin, own, tables))?;
            twin.jobs.insert(key, (job, copies));
            let device = twin.pipeline.gpu().recording_device();
            full_barrier(device, commands);
            device.cmd_bind_pipeline(
                commands,
                vk::PipelineBindPoint::COMPUTE,
                *self.kernel.pipeline,
            );
            device.cmd_dispatch_base(commands, job, 0, 0, 1, tables.len() as u32, 1);
            full_barrier(device, commands);
            Some(copies)
        }
    }
}
