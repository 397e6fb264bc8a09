use ash::vk;

use crate::buffer::Buffer;
use crate::error::{Result, failed};
use crate::gpu::Gpu;
use crate::shader::{Program, compile_wgsl};

/// A compute pipeline with its buffers.
pub struct Kernel(Program);

impl Gpu {
    /// Builds a compute pipeline from WGSL.
    ///
    /// # Safety
    /// The shader has a compute entry point `main`, uses no resource but `buffers` (this device's,
    /// as storage bindings 0, 1, ... of group 0), and stays within their bounds.
    pub unsafe fn kernel(
        &self,
        wgsl: &str,
        buffers: &[&Buffer],
        flags: vk::PipelineCreateFlags,
    ) -> Result<Kernel> {
        // SAFETY: naga validated the module, and the rest is the caller's promise.
        unsafe { self.spirv_kernel(&compile_wgsl(wgsl)?, buffers, flags) }
    }

    /// Builds a compute pipeline from a module.
    ///
    /// # Safety
    /// It is valid, and as [`kernel`](Self::kernel) asks.
    pub unsafe fn spirv_kernel(
        &self,
        code: &[u32],
        buffers: &[&Buffer],
        flags: vk::PipelineCreateFlags,
    ) -> Result<Kernel> {
        // SAFETY: the caller's promise.
        let mut program = unsafe { Program::of_spirv(self, code, buffers) }?;
        let stage = vk::PipelineShaderStageCreateInfo::default()
            .stage(vk::ShaderStageFlags::COMPUTE)
            .module(program.module)
            .name(c"main");
        let info = vk::ComputePipelineCreateInfo::default()
            .flags(flags)
            .stage(stage)
            .layout(program.layout);
        // SAFETY: the caller promises that the shader fits the layout.
        let made = unsafe { self.device.create_compute_pipelines(<_>::default(), &[info], None) };
        program.pipeline = made.map_err(|(_, e)| failed("vkCreateComputePipelines")(e))?[0];
        Ok(Kernel(program))
    }
}

impl Kernel {
    /// The Vulkan pipeline.
    pub fn pipeline(&self) -> vk::Pipeline {
        self.0.pipeline
    }

    /// The buffers, in the order of their bindings.
    pub fn buffers(&self) -> &[Buffer] {
        &self.0.buffers
    }

    pub(crate) unsafe fn bind(&self, commands: vk::CommandBuffer) {
        // SAFETY: the caller keeps the recording contract.
        unsafe { self.0.bind(commands, vk::PipelineBindPoint::COMPUTE) }
    }

    /// Binds the pipeline and dispatches a grid of workgroups. Records no barrier.
    ///
    /// # Safety
    /// See [Recording](crate#recording).
    pub unsafe fn dispatch(&self, commands: vk::CommandBuffer, [x, y, z]: [u32; 3]) {
        // SAFETY: the caller's promise.
        unsafe {
            self.bind(commands);
            self.0.gpu.device.cmd_dispatch(commands, x, y, z);
        }
    }
}
