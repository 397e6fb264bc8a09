//! Shaders and pipelines, and the names of objects.

use ash::vk::{self, Handle};

use super::{Answer, array, find_in_chain, text};
use crate::gpu::{MAX_NAME_BYTES, truncated};
use crate::intercept::chain;
use crate::intercept::device::Device;
use crate::intercept::names::{Stage, digest_of, key};

/// # Safety
/// The structure must be valid, or null.
unsafe fn constants<'a>(info: *const vk::SpecializationInfo<'a>) -> Vec<(u32, &'a [u8])> {
    // SAFETY: passed on to the caller.
    unsafe {
        let Some(info) = info.as_ref() else { return Vec::new() };
        let data = array(info.p_data.cast::<u8>(), info.data_size);
        let value = |it: &vk::SpecializationMapEntry| {
            Some((it.constant_id, data.get(it.offset as usize..)?.get(..it.size)?))
        };
        array(info.p_map_entries, info.map_entry_count).iter().filter_map(value).collect()
    }
}

/// # Safety
/// The structures must be those that `pipeline` was made from.
unsafe fn add_pipeline(
    device: &Device,
    pipeline: vk::Pipeline,
    kind: &str,
    stages: &[vk::PipelineShaderStageCreateInfo<'_>],
    libraries: Option<&vk::PipelineLibraryCreateInfoKHR<'_>>,
) {
    if pipeline.is_null() {
        return;
    }
    // SAFETY: passed on to the caller.
    device.contain(|| unsafe {
        let stage = |it: &vk::PipelineShaderStageCreateInfo<'_>| {
            let inline = find_in_chain::<vk::ShaderModuleCreateInfo<'_>>(it.p_next);
            let code = inline.map_or(&[][..], |it| array(it.p_code.cast(), it.code_size));
            Stage {
                module: it.module,
                code,
                entry_point: text(it.p_name),
                constants: constants(it.p_specialization_info.cast()),
            }
        };
        let libraries = libraries.map_or(&[][..], |it| array(it.p_libraries, it.library_count));
        device.names_mut().add_shader(
            key(pipeline),
            kind,
            &Vec::from_iter(stages.iter().map(stage)),
            libraries,
        );
    });
}

pub(super) unsafe extern "system" fn create_shader_module(
    handle: vk::Device,
    info: *const vk::ShaderModuleCreateInfo<'_>,
    allocator: *const vk::AllocationCallbacks<'_>,
    module: *mut vk::ShaderModule,
) -> vk::Result {
    // SAFETY: the program keeps this function's contract.
    unsafe {
        let Some(device) = chain::device(handle) else { return Answer::ABSENT };
        let result = next!(device.create_shader_module(handle, info, allocator, module));
        if result == vk::Result::SUCCESS {
            let code = digest_of(array((*info).p_code.cast(), (*info).code_size));
            device.names_mut().add_module(*module, code);
        }
        result
    }
}

pub(super) unsafe extern "system" fn create_compute_pipelines(
    handle: vk::Device,
    cache: vk::PipelineCache,
    count: u32,
    infos: *const vk::ComputePipelineCreateInfo<'_>,
    allocator: *const vk::AllocationCallbacks<'_>,
    pipelines: *mut vk::Pipeline,
) -> vk::Result {
    // SAFETY: the program keeps this function's contract.
    unsafe {
        let Some(device) = chain::device(handle) else { return Answer::ABSENT };
        let result = next!(
            device.create_compute_pipelines(handle, cache, count, infos, allocator, pipelines)
        );
        for (info, &pipeline) in array(infos, count).iter().zip(array(pipelines, count)) {
            add_pipeline(&device, pipeline, "cs", &[info.stage], None);
        }
        result
    }
}

pub(super) unsafe extern "system" fn create_graphics_pipelines(
    handle: vk::Device,
    cache: vk::PipelineCache,
    count: u32,
    infos: *const vk::GraphicsPipelineCreateInfo<'_>,
    allocator: *const vk::AllocationCallbacks<'_>,
    pipelines: *mut vk::Pipeline,
) -> vk::Result {
    // SAFETY: the program keeps this function's contract.
    unsafe {
        let Some(device) = chain::device(handle) else { return Answer::ABSENT };
        let result = next!(
            device.create_graphics_pipelines(handle, cache, count, infos, allocator, pipelines)
        );
        for (info, &pipeline) in array(infos, count).iter().zip(array(pipelines, count)) {
            // A library of the other parts may leave anything in these fields.
            use vk::GraphicsPipelineLibraryFlagsEXT as Part;
            let library =
                find_in_chain::<vk::GraphicsPipelineLibraryCreateInfoEXT<'_>>(info.p_next);
            let has_stages = library.is_none_or(|it| {
                it.flags.intersects(Part::PRE_RASTERIZATION_SHADERS | Part::FRAGMENT_SHADER)
            });
            let stages = array(info.p_stages, if has_stages { info.stage_count } else { 0 });
            add_pipeline(&device, pipeline, "gfx", stages, find_in_chain(info.p_next));
        }
        result
    }
}

pub(super) unsafe extern "system" fn create_ray_tracing_pipelines_khr(
    handle: vk::Device,
    deferred: vk::DeferredOperationKHR,
    cache: vk::PipelineCache,
    count: u32,
    infos: *const vk::RayTracingPipelineCreateInfoKHR<'_>,
    allocator: *const vk::AllocationCallbacks<'_>,
    pipelines: *mut vk::Pipeline,
) -> vk::Result {
    // SAFETY: the program keeps this function's contract.
    unsafe {
        let Some(device) = chain::device(handle) else { return Answer::ABSENT };
        let result = next!(device.create_ray_tracing_pipelines_khr(
            handle, deferred, cache, count, infos, allocator, pipelines
        ));
        // Deferred ones have no handles yet.
        let made = if result == vk::Result::OPERATION_DEFERRED_KHR { 0 } else { count };
        for (info, &pipeline) in array(infos, made).iter().zip(array(pipelines, made)) {
            add_pipeline(
                &device,
                pipeline,
                "rt",
                array(info.p_stages, info.stage_count),
                info.p_library_info.as_ref(),
            );
        }
        result
    }
}

pub(super) unsafe extern "system" fn create_shaders_ext(
    handle: vk::Device,
    count: u32,
    infos: *const vk::ShaderCreateInfoEXT<'_>,
    allocator: *const vk::AllocationCallbacks<'_>,
    shaders: *mut vk::ShaderEXT,
) -> vk::Result {
    // SAFETY: the program keeps this function's contract.
    unsafe {
        let Some(device) = chain::device(handle) else { return Answer::ABSENT };
        let result = next!(device.create_shaders_ext(handle, count, infos, allocator, shaders));
        for (info, &shader) in
            array(infos, count).iter().zip(array(shaders, count)).filter(|it| !it.1.is_null())
        {
            let (code, constants) =
                (array(info.p_code.cast(), info.code_size), constants(info.p_specialization_info));
            let stage = Stage {
                module: vk::ShaderModule::null(),
                code,
                entry_point: text(info.p_name),
                constants,
            };
            let kind = if info.stage == vk::ShaderStageFlags::COMPUTE { "cs" } else { "gfx" };
            device.names_mut().add_shader(key(shader), kind, &[stage], &[]);
        }
        result
    }
}

pub(super) unsafe extern "system" fn set_debug_utils_object_name_ext(
    handle: vk::Device,
    info: *const vk::DebugUtilsObjectNameInfoEXT<'_>,
) -> vk::Result {
    // SAFETY: the program keeps this function's contract.
    unsafe {
        let Some(device) = chain::device(handle) else { return Answer::ABSENT };
        let name = text((*info).p_object_name);
        device
            .names_mut()
            .set(((*info).object_type, (*info).object_handle), truncated(&name, MAX_NAME_BYTES));
        device
            .next
            .set_debug_utils_object_name_ext
            .map_or(vk::Result::SUCCESS, |next| next(handle, info))
    }
}

macro_rules! destroy {
    ($($hook:ident $type:ident),+) => {$(
        pub(super) unsafe extern "system" fn $hook(
            handle: vk::Device,
            object: vk::$type,
            allocator: *const vk::AllocationCallbacks<'_>,
        ) {
            let Some(device) = chain::device(handle) else { return };
            device.names_mut().forget(key(object));
            // SAFETY: the program keeps this function's contract.
            unsafe { next!(device.$hook(handle, object, allocator)) }
        }
    )+};
}

destroy!(
    destroy_shader_module ShaderModule,
    destroy_pipeline Pipeline,
    destroy_shader_ext ShaderEXT,
    destroy_render_pass RenderPass
);
