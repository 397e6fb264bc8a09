//! Probed twins of a program's pipelines, which measure the lines of their shaders.
//!
//! A twin is made beside its pipeline, while the program's structures are at hand, and is destroyed
//! with it. Only probed frames bind it.

mod counters;
mod features;

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use ash::vk::{self, PipelineCreateFlags as Flags, ShaderStageFlags};

use self::counters::{Counters, Probed};
pub(super) use self::features::{Abilities, Features};
use super::pipelines::{Pipeline, Stage};
use super::statistics::flags_of;
use super::structures::{array, find_in_chain};
use crate::gpu::{Gpu, Owned};
use crate::spirv::probes::{self, Target};
use crate::sync::lock;

const STAGES: [(ShaderStageFlags, probes::Stage, &str); 3] = [
    (ShaderStageFlags::COMPUTE, probes::Stage::Compute, "compute"),
    (ShaderStageFlags::FRAGMENT, probes::Stage::Fragment, "fragment"),
    (ShaderStageFlags::VERTEX, probes::Stage::Vertex, "vertex"),
];
const LINKED: &str = "it is linked from libraries";

type StageInfo<'a> = vk::PipelineShaderStageCreateInfo<'a>;
pub(super) type Twin = Owned<vk::Pipeline>;

pub(super) struct Probes {
    pub counters: Arc<Counters>,
    twins: Mutex<HashMap<vk::Pipeline, Twin>>,
}

impl Probes {
    pub fn new(gpu: Arc<Gpu>, abilities: Result<Abilities, &'static str>) -> Self {
        Self { counters: Counters::new(gpu, abilities).into(), twins: Mutex::default() }
    }

    /// # Safety
    /// The structure must be valid, and be what `pipeline` describes.
    pub unsafe fn compute_twin(
        &self,
        pipeline: &Pipeline,
        info: &vk::ComputePipelineCreateInfo<'_>,
    ) -> Option<Twin> {
        // SAFETY: passed on to the caller.
        unsafe {
            self.twin(pipeline, &[info.stage], false, |device, stages| {
                let info = info.stage(stages[0]).flags(alone(info.flags));
                device.create_compute_pipelines(vk::PipelineCache::null(), &[info], None)
            })
        }
    }

    /// # Safety
    /// As for [`compute_twin`](Self::compute_twin).
    pub unsafe fn graphics_twin(
        &self,
        pipeline: &Pipeline,
        info: &vk::GraphicsPipelineCreateInfo<'_>,
    ) -> Option<Twin> {
        // SAFETY: passed on to the caller. A whole pipeline's states are valid where Vulkan reads them.
        unsafe {
            if flags_of(info.flags, info.p_next).contains(Flags::LIBRARY_KHR) {
                return None;
            } else if !pipeline.libraries.is_empty() {
                return self.counters.note(&pipeline.hash, Err(LINKED.into())).ok().and(None);
            }
            let dynamic = info
                .p_dynamic_state
                .as_ref()
                .map_or(&[][..], |it| array(it.p_dynamic_states, it.dynamic_state_count));
            let rasterizes = dynamic.contains(&vk::DynamicState::RASTERIZER_DISCARD_ENABLE)
                || info
                    .p_rasterization_state
                    .as_ref()
                    .is_some_and(|it| it.rasterizer_discard_enable == vk::FALSE);
            let may_test_early = rasterizes
                && !dynamic.contains(&vk::DynamicState::ALPHA_TO_COVERAGE_ENABLE_EXT)
                && info
                    .p_multisample_state
                    .as_ref()
                    .is_some_and(|it| it.alpha_to_coverage_enable == vk::FALSE);
            self.twin(
                pipeline,
                array(info.p_stages, info.stage_count),
                may_test_early,
                |device, stages| {
                    let info = info.stages(stages).flags(alone(info.flags));
                    device.create_graphics_pipelines(vk::PipelineCache::null(), &[info], None)
                },
            )
        }
    }

    unsafe fn twin(
        &self,
        pipeline: &Pipeline,
        infos: &[StageInfo<'_>],
        may_test_early: bool,
        create: impl FnOnce(
            &ash::Device,
            &[StageInfo<'_>],
        ) -> Result<Vec<vk::Pipeline>, (Vec<vk::Pipeline>, vk::Result)>,
    ) -> Option<Twin> {
        let (Counters { gpu, abilities, .. }, hash) = (&*self.counters, &pipeline.hash);
        let abilities = abilities.ok()?;
        let add = || self.counters.note(hash, self.add(pipeline, &abilities));
        let shaders = self.counters.known(hash).unwrap_or_else(add).ok()?;
        let build = || -> Result<Twin, String> {
            let (mut modules, mut infos) = (Vec::new(), infos.to_vec());
            // The rest of a stage's chain is about its own module.
            let mut sizes =
                vec![vk::PipelineShaderStageRequiredSubgroupSizeCreateInfo::default(); infos.len()];
            for (info, size) in infos.iter_mut().zip(&mut sizes) {
                let name = STAGES.iter().find(|it| it.0 == info.stage).map(|it| it.2);
                let Some(shader) = shaders.iter().find(|it| Some(it.stage) == name) else {
                    continue;
                };
                let code = shader.probe(may_test_early)?.0;
                // SAFETY: the device is alive, and the chain is valid.
                unsafe {
                    let module = gpu.create(
                        "vkCreateShaderModule",
                        ash::Device::destroy_shader_module,
                        |device| {
                            device.create_shader_module(
                                &vk::ShaderModuleCreateInfo::default().code(&code),
                                None,
                            )
                        },
                    );
                    modules.push(module.map_err(|it| it.to_string())?);
                    let given = find_in_chain::<
                        vk::PipelineShaderStageRequiredSubgroupSizeCreateInfo<'_>,
                    >(info.p_next);
                    size.required_subgroup_size = given.map_or(0, |it| it.required_subgroup_size);
                    info.p_next =
                        given.map_or(std::ptr::null(), |_| std::ptr::from_ref(size).cast());
                }
                info.module = *modules[modules.len() - 1];
            }
            let twin =
                gpu.create("making its probed twin", ash::Device::destroy_pipeline, |device| {
                    create(device, &infos).map(|made| made[0]).map_err(|(_, result)| result)
                });
            twin.map_err(|it| it.to_string())
        };
        build().map_err(|refusal| self.counters.note(hash, Err(refusal))).ok()
    }

    /// In the order of [`STAGES`].
    fn add(&self, pipeline: &Pipeline, abilities: &Abilities) -> Result<Vec<Probed>, String> {
        let stages = STAGES.iter().filter(|it| abilities.stages.contains(it.0));
        let shaders = stages.filter_map(|&(flags, stage, name)| {
            let Stage { module, entry_point, .. } =
                pipeline.stages.iter().find(|it| it.stage == flags)?;
            let target = Target {
                stage,
                entry_point: entry_point.clone(),
                address: 0,
                has_subgroups: abilities.subgroup_stages.contains(flags),
                has_clock: abilities.has_clock,
                may_test_early: false,
            };
            Some(self.counters.add(name, module, target))
        });
        let shaders = shaders.collect::<Result<Vec<_>, _>>()?;
        Some(shaders)
            .filter(|it| !it.is_empty())
            .ok_or_else(|| "none of its stages can have probes".into())
    }

    /// With `None`, destroys the twin that the pipeline had.
    pub fn set_twin(&self, pipeline: vk::Pipeline, twin: Option<Twin>) {
        let mut twins = lock(&self.twins);
        let old = match twin {
            Some(twin) => twins.insert(pipeline, twin),
            None => twins.remove(&pipeline),
        };
        drop((twins, old));
    }

    pub fn twin_of(&self, pipeline: vk::Pipeline) -> Option<vk::Pipeline> {
        lock(&self.twins).get(&pipeline).map(|twin| **twin)
    }

    /// For the end of the device.
    pub fn release(&self) {
        drop(std::mem::take(&mut *lock(&self.twins)));
        self.counters.release();
    }
}

/// A twin is in no cache, and derives from no other pipeline of its call.
fn alone(flags: Flags) -> Flags {
    flags & !(Flags::FAIL_ON_PIPELINE_COMPILE_REQUIRED | Flags::DERIVATIVE)
}

/// Lets the host read what the probes of a command buffer have added.
///
/// # Safety
/// `commands` must be recording, outside a render pass.
pub(super) unsafe fn host_barrier(device: &ash::Device, commands: vk::CommandBuffer) {
    use vk::{AccessFlags as Access, PipelineStageFlags as Stage};
    let memory = vk::MemoryBarrier::default()
        .src_access_mask(Access::SHADER_WRITE)
        .dst_access_mask(Access::HOST_READ);
    // SAFETY: passed on to the caller.
    unsafe {
        device.cmd_pipeline_barrier(
            commands,
            Stage::ALL_COMMANDS,
            Stage::HOST,
            <_>::default(),
            &[memory],
            &[],
            &[],
        )
    };
}
