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
use super::dispatch::Next;
use super::names::Key;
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
const MAKING: &str = "making its probed twin";
const LINKED: &str = "it is linked from libraries";

type StageInfo<'a> = vk::PipelineShaderStageCreateInfo<'a>;

pub(super) enum Twin {
    Pipeline(Owned<vk::Pipeline>),
    /// A compute shader object, with the function that destroys it.
    Shader(Owned<(vk::ShaderEXT, vk::PFN_vkDestroyShaderEXT)>),
}

/// The handle of a [`Twin`].
pub(super) enum TwinHandle {
    Pipeline(vk::Pipeline),
    Shader(vk::ShaderEXT),
}

pub(super) struct Probes {
    pub counters: Arc<Counters>,
    twins: Mutex<HashMap<Key, Twin>>,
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

    /// Only a compute shader gets one, as the others are bound in any company.
    ///
    /// # Safety
    /// As for [`compute_twin`](Self::compute_twin). `next` must be the device's.
    pub unsafe fn shader_twin(
        &self,
        next: &Next,
        pipeline: &Pipeline,
        info: &vk::ShaderCreateInfoEXT<'_>,
    ) -> Option<Twin> {
        unsafe fn destroy(
            device: &ash::Device,
            (shader, destroy): (vk::ShaderEXT, vk::PFN_vkDestroyShaderEXT),
            _: Option<&vk::AllocationCallbacks<'_>>,
        ) {
            // SAFETY: passed on to the caller.
            unsafe { destroy(device.handle(), shader, std::ptr::null()) }
        }
        let functions = next.create_shaders_ext.zip(next.destroy_shader_ext);
        let (create, destroy_shader) =
            functions.filter(|_| info.stage == ShaderStageFlags::COMPUTE)?;
        self.build(pipeline, |shaders| {
            let code = shaders[0].probe(false)?.0;
            let info = vk::ShaderCreateInfoEXT {
                p_code: code.as_ptr().cast(),
                code_size: size_of_val(&*code),
                ..*info
            };
            let twin = self.counters.gpu.create(MAKING, destroy, |device| {
                let mut shader = vk::ShaderEXT::null();
                // SAFETY: passed on to the caller, and the code is alive.
                let result =
                    unsafe { create(device.handle(), 1, &info, std::ptr::null(), &mut shader) };
                result.result_with_success((shader, destroy_shader))
            });
            twin.map(Twin::Shader).map_err(|it| it.to_string())
        })
    }

    /// Gives `make` the pipeline's shaders, and notes why there is no twin if it fails.
    fn build(
        &self,
        pipeline: &Pipeline,
        make: impl FnOnce(&[Probed]) -> Result<Twin, String>,
    ) -> Option<Twin> {
        let (abilities, hash) = (self.counters.abilities.ok()?, &pipeline.hash);
        let add = || self.counters.note(hash, self.add(pipeline, &abilities));
        let shaders = self.counters.known(hash).unwrap_or_else(add).ok()?;
        make(&shaders).map_err(|refusal| self.counters.note(hash, Err(refusal))).ok()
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
        let gpu = &self.counters.gpu;
        self.build(pipeline, |shaders| {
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
            let twin = gpu.create(MAKING, ash::Device::destroy_pipeline, |device| {
                create(device, &infos).map(|made| made[0]).map_err(|(_, result)| result)
            });
            twin.map(Twin::Pipeline).map_err(|it| it.to_string())
        })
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
    pub fn set_twin(&self, pipeline: Key, twin: Option<Twin>) {
        let mut twins = lock(&self.twins);
        let old = match twin {
            Some(twin) => twins.insert(pipeline, twin),
            None => twins.remove(&pipeline),
        };
        drop((twins, old));
    }

    pub fn twin_of(&self, pipeline: Key) -> Option<TwinHandle> {
        lock(&self.twins).get(&pipeline).map(|twin| match twin {
            Twin::Pipeline(it) => TwinHandle::Pipeline(**it),
            Twin::Shader(it) => TwinHandle::Shader(it.0),
        })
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
