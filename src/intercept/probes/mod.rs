//! Probed twins of a program's pipelines, which measure the lines of their shaders.
//!
//! A twin is made beside its pipeline, while the program's structures are at hand, and is destroyed
//! with it. Only probed frames bind it.

mod counters;
mod features;
mod tables;

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use ash::vk::{self, Handle, PipelineCreateFlags as Flags, ShaderStageFlags};
use rspirv::spirv::ExecutionModel;

use self::counters::{Counters, Probed};
pub(super) use self::features::{Abilities, Features};
use self::tables::{Arena, RayTwin};
use super::describe::stage_name;
use super::dispatch::Next;
use super::names::{Key, key};
use super::pipelines::{Pipeline, Stage};
use super::statistics::flags_of;
use super::structures::{Tables, array, find_in_chain};
use crate::gpu::{Gpu, Owned};
use crate::spirv::probes::Target;
use crate::sync::lock;

const STAGES: [(ShaderStageFlags, ExecutionModel); 9] = [
    (ShaderStageFlags::COMPUTE, ExecutionModel::GLCompute),
    (ShaderStageFlags::FRAGMENT, ExecutionModel::Fragment),
    (ShaderStageFlags::VERTEX, ExecutionModel::Vertex),
    (ShaderStageFlags::RAYGEN_KHR, ExecutionModel::RayGenerationKHR),
    (ShaderStageFlags::CLOSEST_HIT_KHR, ExecutionModel::ClosestHitKHR),
    (ShaderStageFlags::ANY_HIT_KHR, ExecutionModel::AnyHitKHR),
    (ShaderStageFlags::INTERSECTION_KHR, ExecutionModel::IntersectionKHR),
    (ShaderStageFlags::MISS_KHR, ExecutionModel::MissKHR),
    (ShaderStageFlags::CALLABLE_KHR, ExecutionModel::CallableKHR),
];
const MAKING: &str = "making its probed twin";
const LINKED: &str = "it is linked from libraries";

type StageInfo<'a> = vk::PipelineShaderStageCreateInfo<'a>;

pub(super) enum Twin {
    Pipeline(Owned<vk::Pipeline>),
    /// A compute shader object, with the function that destroys it.
    Shader(Owned<(vk::ShaderEXT, vk::PFN_vkDestroyShaderEXT)>),
    Rays(RayTwin),
}

pub(super) struct Probes {
    pub counters: Arc<Counters>,
    /// It is locked before the arena.
    twins: Mutex<HashMap<Key, Twin>>,
    /// From the first ray-tracing pipeline on.
    arena: Mutex<Option<Arena>>,
}

impl Probes {
    pub fn new(gpu: Arc<Gpu>, abilities: Result<Abilities, &'static str>) -> Self {
        Self {
            counters: Counters::new(gpu, abilities).into(),
            twins: Mutex::default(),
            arena: Mutex::default(),
        }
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
                return self.refuse(pipeline, LINKED);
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

    /// # Safety
    /// As for [`compute_twin`](Self::compute_twin).
    pub unsafe fn ray_twin(
        &self,
        pipeline: &Pipeline,
        info: &vk::RayTracingPipelineCreateInfoKHR<'_>,
    ) -> Option<Twin> {
        let gpu = &self.counters.gpu;
        // SAFETY: passed on to the caller.
        unsafe {
            let flags = flags_of(info.flags, info.p_next);
            let has_stack =
                info.p_dynamic_state.as_ref().is_some_and(|it| it.dynamic_state_count > 0);
            if flags.contains(Flags::LIBRARY_KHR) || self.counters.abilities.is_err() {
                return None;
            } else if !pipeline.libraries.is_empty() {
                return self.refuse(pipeline, LINKED);
            } else if has_stack {
                let reason = "it sets its own stack size, which may not hold the probes";
                return self.refuse(pipeline, reason);
            } else if flags.contains(Flags::RAY_TRACING_SHADER_GROUP_HANDLE_CAPTURE_REPLAY_KHR) {
                return self.refuse(pipeline, "its handles are for capture and replay");
            }
            if lock(&self.arena).is_none() {
                match Arena::new(gpu) {
                    Ok(arena) => _ = lock(&self.arena).get_or_insert(arena),
                    Err(error) => return self.refuse(pipeline, error),
                }
            }
            let instance = gpu.guard().ok()?.instance.clone();
            let twin = self.twin(
                pipeline,
                array(info.p_stages, info.stage_count),
                false,
                |device, stages| {
                    let info = info.stages(stages).flags(alone(info.flags));
                    ash::khr::ray_tracing_pipeline::Device::new(&instance, device)
                        .create_ray_tracing_pipelines(<_>::default(), <_>::default(), &[info], None)
                },
            );
            let Twin::Pipeline(twin) = twin? else { return None };
            Some(Twin::Rays(RayTwin::new(twin, info.group_count)))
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

    fn refuse(&self, pipeline: &Pipeline, reason: impl ToString) -> Option<Twin> {
        _ = self.counters.note(&pipeline.hash, Err(reason.to_string()));
        None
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
        make(&shaders).map_or_else(|reason| self.refuse(pipeline, reason), Some)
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
            for shader in shaders {
                let (info, size) = (&mut infos[shader.index], &mut sizes[shader.index]);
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
        let own = stages.flat_map(|&(flags, model)| {
            let all = pipeline.stages.iter().enumerate();
            all.filter(move |it| it.1.stage == flags).map(move |(index, it)| (index, it, model))
        });
        let shaders = own.map(|(index, Stage { module, entry_point, stage, .. }, model)| {
            let target = Target {
                model,
                entry_point: entry_point.clone(),
                address: 0,
                has_subgroups: abilities.subgroup_stages.contains(*stage),
                has_clock: abilities.has_clock,
                may_test_early: false,
            };
            self.counters.add((index, stage_name(*stage)), module, target)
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

    /// That of a pipeline or a shader object which draws or dispatches.
    pub fn twin_of(&self, pipeline: Key) -> Option<Key> {
        match lock(&self.twins).get(&pipeline)? {
            Twin::Pipeline(it) => Some(key(**it)),
            Twin::Shader(it) => Some(key(it.0)),
            Twin::Rays(_) => None,
        }
    }

    /// Records what makes the tables of a ray-tracing pipeline's twin, and gives that and those.
    ///
    /// # Safety
    /// As for [`Arena::translate`].
    pub unsafe fn translate(
        &self,
        commands: vk::CommandBuffer,
        pipeline: Key,
        tables: &Tables,
    ) -> Option<(vk::Pipeline, Tables)> {
        let mut twins = lock(&self.twins);
        let Twin::Rays(twin) = twins.get_mut(&pipeline)? else { return None };
        let own = vk::Pipeline::from_raw(pipeline.1);
        // SAFETY: passed on to the caller.
        let copies = unsafe { lock(&self.arena).as_mut()?.translate(commands, twin, own, tables) };
        if copies.is_none() {
            log::warn!(
                "the copies of shader binding tables have used up their 16 MiB, so some rays get no probes"
            );
        }
        Some((*twin.pipeline, copies?))
    }

    /// For the end of the device.
    pub fn release(&self) {
        drop(std::mem::take(&mut *lock(&self.twins)));
        drop(lock(&self.arena).take());
        self.counters.release();
    }
}

/// A twin is in no cache, and derives from no other pipeline of its call.
fn alone(flags: Flags) -> Flags {
    flags & !(Flags::FAIL_ON_PIPELINE_COMPILE_REQUIRED | Flags::DERIVATIVE)
}
