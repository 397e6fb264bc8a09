//! The Vulkan functions that are intercepted. Each passes its call on, with the program's arguments.
//!
//! All are `unsafe` under Vulkan's own contract for the function of that name.

/// Calls the next link's function, if it has one.
macro_rules! next {
    ($device:ident.$function:ident($($argument:expr),* $(,)?)) => {
        match $device.next.$function {
            Some(next) => next($($argument),*),
            None => $crate::intercept::hooks::Answer::ABSENT,
        }
    };
}

mod actions;
mod commands;
mod passes;
mod pools;
mod queues;
mod shaders;
mod waits;

use std::borrow::Cow;
use std::ffi::{CStr, CString, c_char, c_void};
use std::mem::transmute;

use ash::vk::{self, TaggedStructure};

use super::buffers::Buffer;
use super::chain::erased;
use super::device::Device;
use super::recorder::{Name, Recorder};
use crate::gpu::{MAX_NAME_BYTES, truncated};

/// Each hook, the type of its pointer, and the suffixes of its other names.
macro_rules! table {
    ($($module:ident::$hook:ident $pointer:ident $($suffix:literal)*;)+) => {
        /// The next link's functions.
        pub(super) struct Next {
            pub look_up: vk::PFN_vkGetDeviceProcAddr,
            /// Labels and names end with us.
            pub plays_labels: bool,
            $(pub $hook: Option<vk::$pointer>,)+
        }

        impl Next {
            /// # Safety
            /// `look_up` must find the functions of `device`.
            pub unsafe fn load(look_up: vk::PFN_vkGetDeviceProcAddr, device: vk::Device, plays_labels: bool) -> Self {
                let find = |pointer: &str, suffixes: &[&str]| suffixes.iter().find_map(|suffix| {
                    (!plays_labels || !is_of_labels(pointer)).then_some(())?;
                    let name = CString::new([&pointer["PFN_".len()..], suffix].concat()).ok()?;
                    // SAFETY: passed on to the caller.
                    unsafe { look_up(device, name.as_ptr()) }
                });
                Self {
                    look_up,
                    plays_labels,
                    // SAFETY: a function has the type that its name stands for.
                    $($hook: unsafe {
                        transmute::<vk::PFN_vkVoidFunction, Option<vk::$pointer>>(
                            find(stringify!($pointer), &["", $($suffix),*]),
                        )
                    },)+
                }
            }
        }

        pub(super) fn find(name: &CStr) -> vk::PFN_vkVoidFunction {
            let name = name.to_str().ok()?;
            $(if name.strip_prefix(&stringify!($pointer)["PFN_".len()..])
                .is_some_and(|suffix| ["", $($suffix),*].contains(&suffix))
            {
                let hook: vk::$pointer = $module::$hook;
                // SAFETY: it has that name's type.
                return unsafe { erased(hook as _) };
            })+
            None
        }
    };
}

table! {
    actions::cmd_draw PFN_vkCmdDraw;
    actions::cmd_draw_indexed PFN_vkCmdDrawIndexed;
    actions::cmd_draw_indirect PFN_vkCmdDrawIndirect;
    actions::cmd_draw_indexed_indirect PFN_vkCmdDrawIndexedIndirect;
    actions::cmd_draw_indirect_count PFN_vkCmdDrawIndirectCount "KHR" "AMD";
    actions::cmd_draw_indexed_indirect_count PFN_vkCmdDrawIndexedIndirectCount "KHR" "AMD";
    actions::cmd_draw_indirect_byte_count_ext PFN_vkCmdDrawIndirectByteCountEXT;
    actions::cmd_draw_multi_ext PFN_vkCmdDrawMultiEXT;
    actions::cmd_draw_multi_indexed_ext PFN_vkCmdDrawMultiIndexedEXT;
    actions::cmd_draw_mesh_tasks_ext PFN_vkCmdDrawMeshTasksEXT;
    actions::cmd_draw_mesh_tasks_indirect_ext PFN_vkCmdDrawMeshTasksIndirectEXT;
    actions::cmd_draw_mesh_tasks_indirect_count_ext PFN_vkCmdDrawMeshTasksIndirectCountEXT;
    actions::cmd_draw_mesh_tasks_nv PFN_vkCmdDrawMeshTasksNV;
    actions::cmd_draw_mesh_tasks_indirect_nv PFN_vkCmdDrawMeshTasksIndirectNV;
    actions::cmd_draw_mesh_tasks_indirect_count_nv PFN_vkCmdDrawMeshTasksIndirectCountNV;
    actions::cmd_dispatch PFN_vkCmdDispatch;
    actions::cmd_dispatch_base PFN_vkCmdDispatchBase "KHR";
    actions::cmd_dispatch_indirect PFN_vkCmdDispatchIndirect;
    actions::cmd_trace_rays_khr PFN_vkCmdTraceRaysKHR;
    actions::cmd_trace_rays_indirect_khr PFN_vkCmdTraceRaysIndirectKHR;
    actions::cmd_trace_rays_indirect2_khr PFN_vkCmdTraceRaysIndirect2KHR;
    actions::cmd_trace_rays_nv PFN_vkCmdTraceRaysNV;
    actions::cmd_copy_buffer PFN_vkCmdCopyBuffer;
    actions::cmd_copy_buffer2 PFN_vkCmdCopyBuffer2 "KHR";
    actions::cmd_copy_image PFN_vkCmdCopyImage;
    actions::cmd_copy_image2 PFN_vkCmdCopyImage2 "KHR";
    actions::cmd_copy_buffer_to_image PFN_vkCmdCopyBufferToImage;
    actions::cmd_copy_buffer_to_image2 PFN_vkCmdCopyBufferToImage2 "KHR";
    actions::cmd_copy_image_to_buffer PFN_vkCmdCopyImageToBuffer;
    actions::cmd_copy_image_to_buffer2 PFN_vkCmdCopyImageToBuffer2 "KHR";
    actions::cmd_blit_image PFN_vkCmdBlitImage;
    actions::cmd_blit_image2 PFN_vkCmdBlitImage2 "KHR";
    actions::cmd_resolve_image PFN_vkCmdResolveImage;
    actions::cmd_resolve_image2 PFN_vkCmdResolveImage2 "KHR";
    actions::cmd_update_buffer PFN_vkCmdUpdateBuffer;
    actions::cmd_fill_buffer PFN_vkCmdFillBuffer;
    actions::cmd_clear_color_image PFN_vkCmdClearColorImage;
    actions::cmd_clear_depth_stencil_image PFN_vkCmdClearDepthStencilImage;
    actions::cmd_clear_attachments PFN_vkCmdClearAttachments;
    actions::cmd_build_acceleration_structures_khr PFN_vkCmdBuildAccelerationStructuresKHR;
    actions::cmd_build_acceleration_structures_indirect_khr PFN_vkCmdBuildAccelerationStructuresIndirectKHR;
    actions::cmd_build_acceleration_structure_nv PFN_vkCmdBuildAccelerationStructureNV;
    actions::cmd_copy_acceleration_structure_khr PFN_vkCmdCopyAccelerationStructureKHR;
    actions::cmd_copy_acceleration_structure_nv PFN_vkCmdCopyAccelerationStructureNV;
    actions::cmd_copy_acceleration_structure_to_memory_khr PFN_vkCmdCopyAccelerationStructureToMemoryKHR;
    actions::cmd_copy_memory_to_acceleration_structure_khr PFN_vkCmdCopyMemoryToAccelerationStructureKHR;
    actions::cmd_build_micromaps_ext PFN_vkCmdBuildMicromapsEXT;
    actions::cmd_execute_generated_commands_nv PFN_vkCmdExecuteGeneratedCommandsNV;
    actions::cmd_preprocess_generated_commands_nv PFN_vkCmdPreprocessGeneratedCommandsNV;
    actions::cmd_cu_launch_kernel_nvx PFN_vkCmdCuLaunchKernelNVX;
    actions::cmd_cuda_launch_kernel_nv PFN_vkCmdCudaLaunchKernelNV;
    actions::cmd_decompress_memory_nv PFN_vkCmdDecompressMemoryNV;
    actions::cmd_copy_memory_indirect_nv PFN_vkCmdCopyMemoryIndirectNV;
    actions::cmd_copy_query_pool_results PFN_vkCmdCopyQueryPoolResults;
    actions::cmd_write_acceleration_structures_properties_khr PFN_vkCmdWriteAccelerationStructuresPropertiesKHR;
    commands::begin_command_buffer PFN_vkBeginCommandBuffer;
    commands::end_command_buffer PFN_vkEndCommandBuffer;
    commands::cmd_bind_pipeline PFN_vkCmdBindPipeline;
    commands::cmd_bind_shaders_ext PFN_vkCmdBindShadersEXT;
    commands::cmd_execute_commands PFN_vkCmdExecuteCommands;
    commands::cmd_pipeline_barrier PFN_vkCmdPipelineBarrier;
    commands::cmd_pipeline_barrier2 PFN_vkCmdPipelineBarrier2 "KHR";
    commands::cmd_begin_debug_utils_label_ext PFN_vkCmdBeginDebugUtilsLabelEXT;
    commands::cmd_insert_debug_utils_label_ext PFN_vkCmdInsertDebugUtilsLabelEXT;
    commands::cmd_end_debug_utils_label_ext PFN_vkCmdEndDebugUtilsLabelEXT;
    commands::cmd_debug_marker_begin_ext PFN_vkCmdDebugMarkerBeginEXT;
    commands::cmd_debug_marker_end_ext PFN_vkCmdDebugMarkerEndEXT;
    passes::create_render_pass PFN_vkCreateRenderPass;
    passes::create_render_pass2 PFN_vkCreateRenderPass2 "KHR";
    passes::cmd_begin_render_pass PFN_vkCmdBeginRenderPass;
    passes::cmd_begin_render_pass2 PFN_vkCmdBeginRenderPass2 "KHR";
    passes::cmd_next_subpass PFN_vkCmdNextSubpass;
    passes::cmd_next_subpass2 PFN_vkCmdNextSubpass2 "KHR";
    passes::cmd_end_render_pass PFN_vkCmdEndRenderPass;
    passes::cmd_end_render_pass2 PFN_vkCmdEndRenderPass2 "KHR";
    passes::cmd_begin_rendering PFN_vkCmdBeginRendering "KHR";
    passes::cmd_end_rendering PFN_vkCmdEndRendering "KHR";
    pools::create_command_pool PFN_vkCreateCommandPool;
    pools::destroy_command_pool PFN_vkDestroyCommandPool;
    pools::allocate_command_buffers PFN_vkAllocateCommandBuffers;
    pools::free_command_buffers PFN_vkFreeCommandBuffers;
    shaders::create_shader_module PFN_vkCreateShaderModule;
    shaders::create_compute_pipelines PFN_vkCreateComputePipelines;
    shaders::create_graphics_pipelines PFN_vkCreateGraphicsPipelines;
    shaders::create_ray_tracing_pipelines_khr PFN_vkCreateRayTracingPipelinesKHR;
    shaders::create_shaders_ext PFN_vkCreateShadersEXT;
    shaders::destroy_shader_module PFN_vkDestroyShaderModule;
    shaders::destroy_pipeline PFN_vkDestroyPipeline;
    shaders::destroy_shader_ext PFN_vkDestroyShaderEXT;
    shaders::destroy_render_pass PFN_vkDestroyRenderPass;
    shaders::set_debug_utils_object_name_ext PFN_vkSetDebugUtilsObjectNameEXT;
    queues::get_device_queue PFN_vkGetDeviceQueue;
    queues::get_device_queue2 PFN_vkGetDeviceQueue2;
    queues::queue_submit PFN_vkQueueSubmit;
    queues::queue_submit2 PFN_vkQueueSubmit2 "KHR";
    queues::queue_bind_sparse PFN_vkQueueBindSparse;
    queues::queue_present_khr PFN_vkQueuePresentKHR;
    queues::create_swapchain_khr PFN_vkCreateSwapchainKHR;
    queues::queue_begin_debug_utils_label_ext PFN_vkQueueBeginDebugUtilsLabelEXT;
    queues::queue_end_debug_utils_label_ext PFN_vkQueueEndDebugUtilsLabelEXT;
    queues::queue_insert_debug_utils_label_ext PFN_vkQueueInsertDebugUtilsLabelEXT;
    waits::queue_wait_idle PFN_vkQueueWaitIdle;
    waits::device_wait_idle PFN_vkDeviceWaitIdle;
    waits::wait_for_fences PFN_vkWaitForFences;
    waits::get_fence_status PFN_vkGetFenceStatus;
    waits::get_semaphore_counter_value PFN_vkGetSemaphoreCounterValue "KHR";
    waits::wait_semaphores PFN_vkWaitSemaphores "KHR";
}

pub(super) fn is_of_labels(function: &str) -> bool {
    function.contains("DebugUtils")
}

/// What a function returns if the device or the next link lacks it.
trait Answer {
    const ABSENT: Self;
}

impl Answer for () {
    const ABSENT: Self = ();
}

impl Answer for vk::Result {
    const ABSENT: Self = vk::Result::ERROR_EXTENSION_NOT_PRESENT;
}

/// # Safety
/// The caller must be in a command of that buffer.
#[inline]
unsafe fn record<'a>(commands: vk::CommandBuffer) -> Option<(&'a Device, &'a mut Recorder)> {
    // SAFETY: passed on to the caller.
    unsafe { Buffer::of(commands).map(|buffer| (&*buffer.device, &mut buffer.state().recorder)) }
}

/// # Safety
/// `items` must point to `count` of them, unless that is 0.
pub(super) unsafe fn array<'a, T>(items: *const T, count: impl TryInto<usize>) -> &'a [T] {
    match count.try_into() {
        // SAFETY: passed on to the caller.
        Ok(count @ 1..) if !items.is_null() => unsafe { std::slice::from_raw_parts(items, count) },
        _ => &[],
    }
}

/// # Safety
/// `first` must begin a valid chain of structures, or be null.
pub(super) unsafe fn find_in_chain<'a, T: TaggedStructure>(first: *const c_void) -> Option<&'a T> {
    // SAFETY: passed on to the caller; a structure has the type that its tag says.
    unsafe {
        let first = first.cast::<vk::BaseInStructure<'_>>().as_ref();
        let mut chain = std::iter::successors(first, |link| link.p_next.as_ref());
        std::ptr::from_ref(chain.find(|link| link.s_type == T::STRUCTURE_TYPE)?)
            .cast::<T>()
            .as_ref()
    }
}

/// # Safety
/// It must be a C string, or null.
unsafe fn text<'a>(text: *const c_char) -> Cow<'a, str> {
    // SAFETY: passed on to the caller.
    if text.is_null() { "".into() } else { unsafe { CStr::from_ptr(text) }.to_string_lossy() }
}

/// # Safety
/// As for [`text`].
unsafe fn label(name: *const c_char) -> Option<Name> {
    // SAFETY: passed on to the caller.
    let name = unsafe { text(name) };
    (!name.is_empty()).then(|| Name::Given(truncated(&name, MAX_NAME_BYTES).into()))
}
