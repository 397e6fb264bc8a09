//! Having a command buffer run the probed twins of its pipelines.

use ash::vk::{self, Handle};

use super::Tracker;
use crate::gpu::{OPEN_GAP, PROBES};
use crate::intercept::device::Device;
use crate::intercept::dispatch::next;
use crate::intercept::names::{Key, key};
use crate::intercept::structures::Tables;

impl Tracker {
    /// The command buffers that run probed pipelines. A stretch does, as it may be the only run.
    pub fn probed(&self, device: &Device) -> impl Iterator<Item = vk::CommandBuffer> {
        let writers =
            self.recorder.writers.iter().filter(|it| [PROBES, OPEN_GAP].contains(&it.gap));
        writers.filter(|_| device.probes.is_some()).map(|it| it.commands)
    }

    /// For a draw or a dispatch. It has the pipeline's layout and state, so all else that is bound stays.
    ///
    /// # Safety
    /// The command buffer must be recording.
    pub(super) unsafe fn bind_twin(&self, device: &Device, point: usize) {
        for commands in self.probed(device) {
            let bound = device.probes.as_ref().zip(self.bound[point]);
            if let Some(twin) = bound.and_then(|(probes, it)| probes.twin_of(it)) {
                // SAFETY: passed on to the caller. Graphics and compute are 0 and 1 in Vulkan too.
                unsafe {
                    bind(device, commands, vk::PipelineBindPoint::from_raw(point as i32), twin)
                };
            }
        }
    }

    /// Has `trace` record the rays with the probed twin and its tables, and binds the program's own
    /// pipelines again. Does nothing, and says so, if this version is to have no probes or can have none.
    ///
    /// # Safety
    /// As for `vkCmdTraceRaysKHR` in `commands`, with these tables.
    pub unsafe fn trace_with_probes(
        &self,
        device: &Device,
        commands: vk::CommandBuffer,
        tables: &Tables,
        trace: impl FnOnce(&Tables),
    ) -> bool {
        use vk::PipelineBindPoint as Point;
        // The tables are written by a dispatch.
        let is_probed = !self.is_conditional && self.probed(device).any(|it| it == commands);
        let Some((probes, own)) = device.probes.as_ref().zip(self.bound[2]).filter(|_| is_probed)
        else {
            return false;
        };
        // SAFETY: passed on to the caller.
        unsafe {
            let translated = device.contain(|| probes.translate(commands, own, tables));
            let Some((twin, tables)) = translated.flatten() else { return false };
            self.bound[1].into_iter().for_each(|it| bind(device, commands, Point::COMPUTE, it));
            bind(device, commands, Point::RAY_TRACING_KHR, key(twin));
            trace(&tables);
            bind(device, commands, Point::RAY_TRACING_KHR, own);
        }
        true
    }
}

/// A pipeline, or a compute shader object.
unsafe fn bind(
    device: &Device,
    commands: vk::CommandBuffer,
    point: vk::PipelineBindPoint,
    (kind, handle): Key,
) {
    // SAFETY: passed on to the caller.
    unsafe {
        if kind == vk::ShaderEXT::TYPE {
            let (stage, shader) = (vk::ShaderStageFlags::COMPUTE, vk::ShaderEXT::from_raw(handle));
            next!(device.cmd_bind_shaders_ext(commands, 1, &stage, &shader))
        } else {
            next!(device.cmd_bind_pipeline(commands, point, vk::Pipeline::from_raw(handle)))
        }
    }
}
