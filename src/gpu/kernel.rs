//! A compute pipeline of the profiler's own.

use std::sync::Arc;

use ash::{Device, vk};

use super::device::Gpu;
use super::owned::Owned;
use crate::Result;

/// It has no descriptor and no push constant.
pub(crate) struct OwnKernel {
    pub pipeline: Owned<vk::Pipeline>,
    _layout: Owned<vk::PipelineLayout>,
}

impl OwnKernel {
    /// # Safety
    /// The module must be valid on this device, with an entry point `main`. A `constant` is that of
    /// its 64-bit specialization constant 0.
    pub unsafe fn new(
        gpu: &Arc<Gpu>,
        code: &[u32],
        constant: Option<u64>,
        flags: vk::PipelineCreateFlags,
    ) -> Result<Self> {
        let data = constant.unwrap_or(0).to_ne_bytes();
        let entries = Vec::from_iter(
            constant.map(|_| vk::SpecializationMapEntry::default().size(data.len())),
        );
        let constants = vk::SpecializationInfo::default().map_entries(&entries).data(&data);
        // SAFETY: passed on to the caller. The objects that each call refers to are alive.
        unsafe {
            let module =
                gpu.create("vkCreateShaderModule", Device::destroy_shader_module, |it| {
                    it.create_shader_module(&vk::ShaderModuleCreateInfo::default().code(code), None)
                })?;
            let layout =
                gpu.create("vkCreatePipelineLayout", Device::destroy_pipeline_layout, |it| {
                    it.create_pipeline_layout(&<_>::default(), None)
                })?;
            let stage = vk::PipelineShaderStageCreateInfo::default().module(*module).name(c"main");
            let stage = stage.stage(vk::ShaderStageFlags::COMPUTE).specialization_info(&constants);
            let info =
                vk::ComputePipelineCreateInfo::default().flags(flags).stage(stage).layout(*layout);
            let pipeline =
                gpu.create("vkCreateComputePipelines", Device::destroy_pipeline, |it| {
                    let made =
                        it.create_compute_pipelines(vk::PipelineCache::null(), &[info], None);
                    made.map(|pipelines| pipelines[0]).map_err(|(_, result)| result)
                })?;
            Ok(Self { pipeline, _layout: layout })
        }
    }
}
