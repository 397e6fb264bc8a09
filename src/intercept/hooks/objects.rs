//! Shaders, pipelines and render passes, and the names of objects.

use ash::vk::{self, Handle};

use crate::command_log::{Digest, MAX_NAME_BYTES, truncated};
use crate::intercept::device::Device;
use crate::intercept::dispatch::{Answer, next};
use crate::intercept::frame_log::Entry;
use crate::intercept::names::{KEPT, Key, key};
use crate::intercept::pipelines::Stage;
use crate::intercept::registry;
use crate::intercept::structures::{array, find_in_chain, text};
use crate::sync::{read, write};

/// Runs a call that makes shaders or pipelines. Frames meanwhile are not yet settled.
fn compile<T>(device: &Device, call: impl FnOnce() -> T) -> T {
    let note = |is_done| device.with_session(|session| session.note(Entry::Compile { is_done }));
    (note(false), call(), note(true)).1
}

fn add(device: &Device, object: Key, kind: &str, stages: &[Stage], libraries: &[vk::Pipeline]) {
    let objects = read(&device.objects);
    let pipeline = objects.pipelines.describe(&objects.names, kind, stages, libraries);
    drop(objects);
    write(&device.objects).pipelines.all.insert(object, pipeline);
}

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
    stages: &[vk::PipelineShaderStageCreateInfo],
    libraries: Option<&vk::PipelineLibraryCreateInfoKHR>,
) {
    if pipeline.is_null() {
        return;
    }
    // SAFETY: passed on to the caller.
    device.contain(|| unsafe {
        let stage = |it: &vk::PipelineShaderStageCreateInfo| {
            let inline = find_in_chain::<vk::ShaderModuleCreateInfo>(it.p_next);
            let code = inline.map_or(&[][..], |it| array(it.p_code.cast(), it.code_size));
            Stage {
                module: it.module,
                code,
                entry_point: text(it.p_name),
                constants: constants(it.p_specialization_info.cast()),
            }
        };
        let libraries = libraries.map_or(&[][..], |it| array(it.p_libraries, it.library_count));
        add(device, key(pipeline), kind, &Vec::from_iter(stages.iter().map(stage)), libraries);
    });
}

pub(super) unsafe extern "system" fn create_shader_module(
    handle: vk::Device,
    info: *const vk::ShaderModuleCreateInfo,
    allocator: *const vk::AllocationCallbacks,
    module: *mut vk::ShaderModule,
) -> vk::Result {
    // SAFETY: the program keeps this function's contract.
    unsafe {
        let Some(device) = registry::device(handle) else { return Answer::ABSENT };
        let result = compile(&device, || {
            next!(device.create_shader_module(handle, info, allocator, module))
        });
        if result == vk::Result::SUCCESS {
            let code = Digest::of(array((*info).p_code.cast(), (*info).code_size));
            write(&device.objects).pipelines.modules.insert(key(*module), code);
        }
        result
    }
}

pub(super) unsafe extern "system" fn create_compute_pipelines(
    handle: vk::Device,
    cache: vk::PipelineCache,
    count: u32,
    infos: *const vk::ComputePipelineCreateInfo,
    allocator: *const vk::AllocationCallbacks,
    pipelines: *mut vk::Pipeline,
) -> vk::Result {
    // SAFETY: the program keeps this function's contract.
    unsafe {
        let Some(device) = registry::device(handle) else { return Answer::ABSENT };
        let result = compile(&device, || {
            next!(
                device.create_compute_pipelines(handle, cache, count, infos, allocator, pipelines)
            )
        });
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
    infos: *const vk::GraphicsPipelineCreateInfo,
    allocator: *const vk::AllocationCallbacks,
    pipelines: *mut vk::Pipeline,
) -> vk::Result {
    // SAFETY: the program keeps this function's contract.
    unsafe {
        let Some(device) = registry::device(handle) else { return Answer::ABSENT };
        let result = compile(&device, || {
            next!(
                device.create_graphics_pipelines(handle, cache, count, infos, allocator, pipelines)
            )
        });
        for (info, &pipeline) in array(infos, count).iter().zip(array(pipelines, count)) {
            // A library of the other parts may leave anything in these fields.
            use vk::GraphicsPipelineLibraryFlagsEXT as Part;
            let library = find_in_chain::<vk::GraphicsPipelineLibraryCreateInfoEXT>(info.p_next);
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
    infos: *const vk::RayTracingPipelineCreateInfoKHR,
    allocator: *const vk::AllocationCallbacks,
    pipelines: *mut vk::Pipeline,
) -> vk::Result {
    // SAFETY: the program keeps this function's contract.
    unsafe {
        let Some(device) = registry::device(handle) else { return Answer::ABSENT };
        let result = compile(&device, || {
            next!(device.create_ray_tracing_pipelines_khr(
                handle, deferred, cache, count, infos, allocator, pipelines
            ))
        });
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
    infos: *const vk::ShaderCreateInfoEXT,
    allocator: *const vk::AllocationCallbacks,
    shaders: *mut vk::ShaderEXT,
) -> vk::Result {
    // SAFETY: the program keeps this function's contract.
    unsafe {
        let Some(device) = registry::device(handle) else { return Answer::ABSENT };
        let result = compile(&device, || {
            next!(device.create_shaders_ext(handle, count, infos, allocator, shaders))
        });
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
            add(&device, key(shader), kind, &[stage], &[]);
        }
        result
    }
}

fn note_views(device: &Device, pass: vk::RenderPass, masks: impl Iterator<Item = u32>) {
    let views = masks.map(|mask| mask.count_ones().max(1)).collect();
    write(&device.objects).render_passes.insert(key(pass), views);
}

pub(super) unsafe extern "system" fn create_render_pass(
    handle: vk::Device,
    info: *const vk::RenderPassCreateInfo,
    allocator: *const vk::AllocationCallbacks,
    pass: *mut vk::RenderPass,
) -> vk::Result {
    // SAFETY: the program keeps this function's contract.
    unsafe {
        let Some(device) = registry::device(handle) else { return Answer::ABSENT };
        let result = next!(device.create_render_pass(handle, info, allocator, pass));
        let multiview = find_in_chain::<vk::RenderPassMultiviewCreateInfo>((*info).p_next);
        if let Some(it) = multiview.filter(|_| result == vk::Result::SUCCESS) {
            note_views(&device, *pass, array(it.p_view_masks, it.subpass_count).iter().copied());
        }
        result
    }
}

pub(super) unsafe extern "system" fn create_render_pass2(
    handle: vk::Device,
    info: *const vk::RenderPassCreateInfo2,
    allocator: *const vk::AllocationCallbacks,
    pass: *mut vk::RenderPass,
) -> vk::Result {
    // SAFETY: the program keeps this function's contract.
    unsafe {
        let Some(device) = registry::device(handle) else { return Answer::ABSENT };
        let result = next!(device.create_render_pass2(handle, info, allocator, pass));
        if result == vk::Result::SUCCESS {
            note_views(
                &device,
                *pass,
                array((*info).p_subpasses, (*info).subpass_count).iter().map(|it| it.view_mask),
            );
        }
        result
    }
}

pub(super) unsafe extern "system" fn set_debug_utils_object_name_ext(
    handle: vk::Device,
    info: *const vk::DebugUtilsObjectNameInfoEXT,
) -> vk::Result {
    // SAFETY: the program keeps this function's contract.
    unsafe {
        let Some(device) = registry::device(handle) else { return Answer::ABSENT };
        if KEPT.contains(&(*info).object_type) {
            let (object, name) =
                (((*info).object_type, (*info).object_handle), text((*info).p_object_name));
            write(&device.objects).names.set(object, truncated(&name, MAX_NAME_BYTES));
        }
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
            allocator: *const vk::AllocationCallbacks,
        ) {
            // SAFETY: the program keeps this function's contract.
            unsafe {
                let Some(device) = registry::device(handle) else { return };
                write(&device.objects).forget(key(object));
                next!(device.$hook(handle, object, allocator))
            }
        }
    )+};
}

destroy!(
    destroy_shader_module ShaderModule,
    destroy_pipeline Pipeline,
    destroy_shader_ext ShaderEXT,
    destroy_render_pass RenderPass
);
