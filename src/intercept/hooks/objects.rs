//! Shaders, pipelines and render passes, and the names of objects.

use std::ffi::{c_char, c_void};
use std::sync::Arc;

use ash::vk::{self, Handle};

use crate::command_log::{MAX_NAME_BYTES, truncated};
use crate::intercept::device::Device;
use crate::intercept::dispatch::{Answer, next};
use crate::intercept::frame_log::Entry;
use crate::intercept::names::{KEPT, Key, key};
use crate::intercept::pipelines::{Module, Pipeline, Stage};
#[cfg(feature = "lines")]
use crate::intercept::probes::{Probes, Twin};
use crate::intercept::registry;
use crate::intercept::statistics::{self, Asking, CreateInfo};
use crate::intercept::structures::{array, find_in_chain, text};
use crate::sync::{lock, read, write};

/// Runs a call that makes shaders or pipelines. Frames meanwhile are not yet settled.
fn compile<T>(device: &Device, call: impl FnOnce() -> T) -> T {
    let note = |is_done| device.with_session(|session| session.note(Entry::Compile { is_done }));
    (note(false), call(), note(true)).1
}

fn new_module(device: &Device, code: &[u8], is_spirv: bool) -> Arc<Module> {
    let kept_bytes = read(&device.objects).pipelines.kept_bytes.clone();
    Module::new(code, is_spirv, &kept_bytes).into()
}

/// # Safety
/// The structure must be valid, or null.
unsafe fn constants(info: *const vk::SpecializationInfo) -> Vec<(u32, Vec<u8>)> {
    // SAFETY: passed on to the caller.
    unsafe {
        let Some(info) = info.as_ref() else { return Vec::new() };
        let data = array(info.p_data.cast::<u8>(), info.data_size);
        let value = |it: &vk::SpecializationMapEntry| {
            Some((it.constant_id, data.get(it.offset as usize..)?.get(..it.size)?.into()))
        };
        array(info.p_map_entries, info.map_entry_count).iter().filter_map(value).collect()
    }
}

/// That of a stage which has its code inline, or only an identifier for it.
///
/// # Safety
/// The chain must be valid.
unsafe fn module_in(device: &Device, chain: *const c_void) -> Arc<Module> {
    // SAFETY: passed on to the caller.
    unsafe {
        let inline = find_in_chain::<vk::ShaderModuleCreateInfo>(chain);
        let code = inline.map(|it| array(it.p_code.cast(), it.code_size));
        let identifier =
            find_in_chain::<vk::PipelineShaderStageModuleIdentifierCreateInfoEXT>(chain);
        let identifier = identifier.map(|it| array(it.p_identifier, it.identifier_size));
        let module = new_module(device, code.or(identifier).unwrap_or_default(), code.is_some());
        let name = find_in_chain::<vk::DebugUtilsObjectNameInfoEXT>(chain)
            .map(|it| text(it.p_object_name));
        *lock(&module.name) =
            name.filter(|it| !it.is_empty()).map(|it| truncated(&it, MAX_NAME_BYTES).into());
        module
    }
}

/// A structure whose pipeline may get a probed twin.
trait Twinned {
    #[cfg(feature = "lines")]
    unsafe fn twin(&self, _: &Probes, _: &Pipeline) -> Option<Twin>;
}

impl Twinned for vk::ComputePipelineCreateInfo<'_> {
    #[cfg(feature = "lines")]
    unsafe fn twin(&self, probes: &Probes, pipeline: &Pipeline) -> Option<Twin> {
        // SAFETY: passed on to the caller.
        unsafe { probes.compute_twin(pipeline, self) }
    }
}

impl Twinned for vk::GraphicsPipelineCreateInfo<'_> {
    #[cfg(feature = "lines")]
    unsafe fn twin(&self, probes: &Probes, pipeline: &Pipeline) -> Option<Twin> {
        // SAFETY: passed on to the caller.
        unsafe { probes.graphics_twin(pipeline, self) }
    }
}

impl Twinned for vk::RayTracingPipelineCreateInfoKHR<'_> {
    #[cfg(feature = "lines")]
    unsafe fn twin(&self, probes: &Probes, pipeline: &Pipeline) -> Option<Twin> {
        // SAFETY: passed on to the caller.
        unsafe { probes.ray_twin(pipeline, self) }
    }
}

/// A pipeline's own stages, and its libraries.
type Parts<'a> =
    (&'a [vk::PipelineShaderStageCreateInfo<'a>], Option<&'a vk::PipelineLibraryCreateInfoKHR<'a>>);

/// Makes pipelines with `call`, and notes each under the hash prefix `kind`.
///
/// # Safety
/// The structures must be valid, and `call` must write a handle for each to `pipelines`.
unsafe fn create_pipelines<'a, T: CreateInfo + Twinned>(
    device: &Device,
    kind: &str,
    (infos, pipelines): (&'a [T], *const vk::Pipeline),
    call: impl FnOnce(*const T) -> vk::Result,
    parts: impl Fn(&'a T) -> Parts<'a>,
) -> vk::Result {
    // SAFETY: passed on to the caller.
    unsafe {
        let stage = |it: &vk::PipelineShaderStageCreateInfo| {
            let known = read(&device.objects).pipelines.modules.get(&key(it.module)).cloned();
            Stage {
                module: known.unwrap_or_else(|| module_in(device, it.p_next)),
                stage: it.stage,
                entry_point: text(it.p_name).into(),
                constants: constants(it.p_specialization_info),
            }
        };
        let describe = |info| {
            let (stages, libraries) = parts(info);
            let libraries = libraries.map_or(&[][..], |it| array(it.p_libraries, it.library_count));
            let libraries = read(&device.objects).pipelines.libraries(libraries);
            Pipeline::new(kind, stages.iter().map(stage).collect(), libraries)
        };
        if device.is_done() {
            return call(infos.as_ptr());
        }
        let described = Vec::from_iter(infos.iter().map(|info| device.contain(|| describe(info))));
        let reader = device.statistics.as_ref();
        let asking = Vec::from_iter(infos.iter().map(|&it| Asking::new(it, reader.is_some())));
        let copies = Vec::from_iter(asking.iter().map(|it| it.info));
        // First, so that a structure for feedback ends with that of the program's own.
        #[cfg(feature = "lines")]
        let twins = Vec::from_iter(infos.iter().zip(&described).map(|(info, pipeline)| {
            let (probes, pipeline) = device.probes.as_ref().zip(pipeline.as_ref())?;
            compile(device, || device.contain(|| info.twin(probes, pipeline)))?
        }));
        let (result, handles) =
            (compile(device, || call(copies.as_ptr())), array(pipelines, infos.len()));
        #[cfg(feature = "lines")]
        for (&handle, twin) in handles.iter().zip(twins).filter(|it| !it.0.is_null()) {
            if let Some(probes) = &device.probes {
                probes.set_twin(key(handle), twin);
            }
        }
        for ((&handle, asking), pipeline) in handles.iter().zip(&asking).zip(described) {
            let Some(mut pipeline) = pipeline.filter(|_| !handle.is_null()) else { continue };
            if let Some(reader) = reader.filter(|_| asking.has_statistics) {
                pipeline.executables =
                    statistics::read(reader, handle, device.queries.gpu.facts.is_nvidia);
            }
            write(&device.objects).pipelines.all.insert(key(handle), pipeline.into());
        }
        result
    }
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
        if result == vk::Result::SUCCESS && !device.is_done() {
            let code = new_module(&device, array((*info).p_code.cast(), (*info).code_size), true);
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
        let call = |infos| {
            next!(
                device.create_compute_pipelines(handle, cache, count, infos, allocator, pipelines)
            )
        };
        create_pipelines(&device, "cs", (array(infos, count), pipelines), call, |info| {
            (std::slice::from_ref(&info.stage), None)
        })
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
        let call = |infos| {
            next!(
                device.create_graphics_pipelines(handle, cache, count, infos, allocator, pipelines)
            )
        };
        create_pipelines(&device, "gfx", (array(infos, count), pipelines), call, |info| {
            // A library of the other parts may leave anything in these fields.
            use vk::GraphicsPipelineLibraryFlagsEXT as Part;
            let library = find_in_chain::<vk::GraphicsPipelineLibraryCreateInfoEXT>(info.p_next);
            let has_stages = library.is_none_or(|it| {
                it.flags.intersects(Part::PRE_RASTERIZATION_SHADERS | Part::FRAGMENT_SHADER)
            });
            let stages = array(info.p_stages, if has_stages { info.stage_count } else { 0 });
            (stages, find_in_chain(info.p_next))
        })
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
        // A deferred call gives no handles yet, and any driver may decline to defer.
        let is_deferred = !deferred.is_null();
        if is_deferred && device.is_done() {
            return next!(device.create_ray_tracing_pipelines_khr(
                handle, deferred, cache, count, infos, allocator, pipelines
            ));
        }
        let call = |infos| {
            next!(device.create_ray_tracing_pipelines_khr(
                handle,
                <_>::default(),
                cache,
                count,
                infos,
                allocator,
                pipelines
            ))
        };
        match create_pipelines(&device, "rt", (array(infos, count), pipelines), call, |info| {
            (array(info.p_stages, info.stage_count), info.p_library_info.as_ref())
        }) {
            vk::Result::SUCCESS if is_deferred => vk::Result::OPERATION_NOT_DEFERRED_KHR,
            result => result,
        }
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
        for (info, &shader) in array(infos, count)
            .iter()
            .zip(array(shaders, count))
            .filter(|it| !it.1.is_null() && !device.is_done())
        {
            let (code, constants) =
                (array(info.p_code.cast(), info.code_size), constants(info.p_specialization_info));
            let stage = Stage {
                module: new_module(&device, code, info.code_type == vk::ShaderCodeTypeEXT::SPIRV),
                stage: info.stage,
                entry_point: text(info.p_name).into(),
                constants,
            };
            let kind = if info.stage == vk::ShaderStageFlags::COMPUTE { "cs" } else { "gfx" };
            let pipeline = Pipeline::new(kind, vec![stage], Vec::new());
            #[cfg(feature = "lines")]
            if let Some(probes) = &device.probes {
                let twin = || probes.shader_twin(&device.next, &pipeline, info);
                probes.set_twin(key(shader), compile(&device, || device.contain(twin)).flatten());
            }
            write(&device.objects).pipelines.all.insert(key(shader), pipeline.into());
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

/// # Safety
/// The name must be a C string, or null.
unsafe fn set_name(device: &Device, object: Key, name: *const c_char) {
    // SAFETY: passed on to the caller.
    let name = unsafe { text(name) };
    let name = truncated(&name, MAX_NAME_BYTES);
    if KEPT.contains(&object.0) {
        write(&device.objects).names.set(object, name);
    } else {
        read(&device.objects).pipelines.set_name(object, name);
    }
}

pub(super) unsafe extern "system" fn debug_marker_set_object_name_ext(
    handle: vk::Device,
    info: *const vk::DebugMarkerObjectNameInfoEXT,
) -> vk::Result {
    // SAFETY: the program keeps this function's contract.
    unsafe {
        let Some(device) = registry::device(handle) else { return Answer::ABSENT };
        // The two kinds of type agree on those of Vulkan 1.0.
        let kind = vk::ObjectType::from_raw((*info).object_type.as_raw());
        set_name(&device, (kind, (*info).object), (*info).p_object_name);
        device
            .next
            .debug_marker_set_object_name_ext
            .map_or(vk::Result::SUCCESS, |next| next(handle, info))
    }
}

pub(super) unsafe extern "system" fn debug_marker_set_object_tag_ext(
    handle: vk::Device,
    info: *const vk::DebugMarkerObjectTagInfoEXT,
) -> vk::Result {
    // SAFETY: the program keeps this function's contract.
    unsafe {
        let Some(device) = registry::device(handle) else { return Answer::ABSENT };
        device
            .next
            .debug_marker_set_object_tag_ext
            .map_or(vk::Result::SUCCESS, |next| next(handle, info))
    }
}

pub(super) unsafe extern "system" fn set_debug_utils_object_name_ext(
    handle: vk::Device,
    info: *const vk::DebugUtilsObjectNameInfoEXT,
) -> vk::Result {
    // SAFETY: the program keeps this function's contract.
    unsafe {
        let Some(device) = registry::device(handle) else { return Answer::ABSENT };
        set_name(&device, ((*info).object_type, (*info).object_handle), (*info).p_object_name);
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
                device.forget(key(object));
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
