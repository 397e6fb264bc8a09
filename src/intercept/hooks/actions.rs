//! The commands that make the GPU work.

use std::ffi::c_void;

use ash::vk;

use super::record;
use crate::intercept::recorder::Action::{Dispatch, Draw, Minor, Other, Trace};

/// Each has its parameters after the command buffer, what it does, and its size if it states one.
macro_rules! actions {
    ($($hook:ident $name:literal ($($argument:ident: $type:ty),*) $action:expr $(, $size:expr)?;)+) => {$(
        pub(super) unsafe extern "system" fn $hook(commands: vk::CommandBuffer, $($argument: $type),*) {
            // SAFETY: the program keeps the command's contract.
            unsafe {
                let Some((device, recorder)) = record(commands) else { return };
                recorder.act(device, $action, $name, None$(.or(Some($size)))?);
                next!(device.$hook(commands, $($argument),*));
            }
        }
    )+};
}

actions! {
    cmd_draw "vkCmdDraw" (a: u32, b: u32, c: u32, d: u32) Draw, [a, b, 1];
    cmd_draw_indexed "vkCmdDrawIndexed" (a: u32, b: u32, c: u32, d: i32, e: u32) Draw, [a, b, 1];
    cmd_draw_indirect "vkCmdDrawIndirect" (a: vk::Buffer, b: vk::DeviceSize, c: u32, d: u32) Draw;
    cmd_draw_indexed_indirect "vkCmdDrawIndexedIndirect" (a: vk::Buffer, b: vk::DeviceSize, c: u32, d: u32) Draw;
    cmd_draw_indirect_count "vkCmdDrawIndirectCount" (a: vk::Buffer, b: vk::DeviceSize, c: vk::Buffer, d: vk::DeviceSize, e: u32, f: u32) Draw;
    cmd_draw_indexed_indirect_count "vkCmdDrawIndexedIndirectCount" (a: vk::Buffer, b: vk::DeviceSize, c: vk::Buffer, d: vk::DeviceSize, e: u32, f: u32) Draw;
    cmd_draw_indirect_byte_count_ext "vkCmdDrawIndirectByteCountEXT" (a: u32, b: u32, c: vk::Buffer, d: vk::DeviceSize, e: u32, f: u32) Draw;
    cmd_draw_multi_ext "vkCmdDrawMultiEXT" (a: u32, b: *const vk::MultiDrawInfoEXT, c: u32, d: u32, e: u32) Draw;
    cmd_draw_multi_indexed_ext "vkCmdDrawMultiIndexedEXT" (a: u32, b: *const vk::MultiDrawIndexedInfoEXT, c: u32, d: u32, e: u32, f: *const i32) Draw;
    cmd_draw_mesh_tasks_ext "vkCmdDrawMeshTasksEXT" (a: u32, b: u32, c: u32) Draw, [a, b, c];
    cmd_draw_mesh_tasks_indirect_ext "vkCmdDrawMeshTasksIndirectEXT" (a: vk::Buffer, b: vk::DeviceSize, c: u32, d: u32) Draw;
    cmd_draw_mesh_tasks_indirect_count_ext "vkCmdDrawMeshTasksIndirectCountEXT" (a: vk::Buffer, b: vk::DeviceSize, c: vk::Buffer, d: vk::DeviceSize, e: u32, f: u32) Draw;
    cmd_draw_mesh_tasks_nv "vkCmdDrawMeshTasksNV" (a: u32, b: u32) Draw, [a, 1, 1];
    cmd_draw_mesh_tasks_indirect_nv "vkCmdDrawMeshTasksIndirectNV" (a: vk::Buffer, b: vk::DeviceSize, c: u32, d: u32) Draw;
    cmd_draw_mesh_tasks_indirect_count_nv "vkCmdDrawMeshTasksIndirectCountNV" (a: vk::Buffer, b: vk::DeviceSize, c: vk::Buffer, d: vk::DeviceSize, e: u32, f: u32) Draw;
    cmd_dispatch "vkCmdDispatch" (a: u32, b: u32, c: u32) Dispatch, [a, b, c];
    cmd_dispatch_base "vkCmdDispatchBase" (a: u32, b: u32, c: u32, d: u32, e: u32, f: u32) Dispatch, [d, e, f];
    cmd_dispatch_indirect "vkCmdDispatchIndirect" (a: vk::Buffer, b: vk::DeviceSize) Dispatch;
    cmd_trace_rays_khr "vkCmdTraceRaysKHR" (a: *const vk::StridedDeviceAddressRegionKHR, b: *const vk::StridedDeviceAddressRegionKHR, c: *const vk::StridedDeviceAddressRegionKHR, d: *const vk::StridedDeviceAddressRegionKHR, e: u32, f: u32, g: u32) Trace, [e, f, g];
    cmd_trace_rays_indirect_khr "vkCmdTraceRaysIndirectKHR" (a: *const vk::StridedDeviceAddressRegionKHR, b: *const vk::StridedDeviceAddressRegionKHR, c: *const vk::StridedDeviceAddressRegionKHR, d: *const vk::StridedDeviceAddressRegionKHR, e: vk::DeviceAddress) Trace;
    cmd_trace_rays_indirect2_khr "vkCmdTraceRaysIndirect2KHR" (a: vk::DeviceAddress) Trace;
    cmd_trace_rays_nv "vkCmdTraceRaysNV" (a: vk::Buffer, b: vk::DeviceSize, c: vk::Buffer, d: vk::DeviceSize, e: vk::DeviceSize, f: vk::Buffer, g: vk::DeviceSize, h: vk::DeviceSize, i: vk::Buffer, j: vk::DeviceSize, k: vk::DeviceSize, l: u32, m: u32, n: u32) Trace, [l, m, n];
    cmd_copy_buffer "vkCmdCopyBuffer" (a: vk::Buffer, b: vk::Buffer, c: u32, d: *const vk::BufferCopy) Other("copy buffer");
    cmd_copy_buffer2 "vkCmdCopyBuffer2" (a: *const vk::CopyBufferInfo2) Other("copy buffer");
    cmd_copy_image "vkCmdCopyImage" (a: vk::Image, b: vk::ImageLayout, c: vk::Image, d: vk::ImageLayout, e: u32, f: *const vk::ImageCopy) Other("copy image");
    cmd_copy_image2 "vkCmdCopyImage2" (a: *const vk::CopyImageInfo2) Other("copy image");
    cmd_copy_buffer_to_image "vkCmdCopyBufferToImage" (a: vk::Buffer, b: vk::Image, c: vk::ImageLayout, d: u32, e: *const vk::BufferImageCopy) Other("copy buffer to image");
    cmd_copy_buffer_to_image2 "vkCmdCopyBufferToImage2" (a: *const vk::CopyBufferToImageInfo2) Other("copy buffer to image");
    cmd_copy_image_to_buffer "vkCmdCopyImageToBuffer" (a: vk::Image, b: vk::ImageLayout, c: vk::Buffer, d: u32, e: *const vk::BufferImageCopy) Other("copy image to buffer");
    cmd_copy_image_to_buffer2 "vkCmdCopyImageToBuffer2" (a: *const vk::CopyImageToBufferInfo2) Other("copy image to buffer");
    cmd_blit_image "vkCmdBlitImage" (a: vk::Image, b: vk::ImageLayout, c: vk::Image, d: vk::ImageLayout, e: u32, f: *const vk::ImageBlit, g: vk::Filter) Other("blit image");
    cmd_blit_image2 "vkCmdBlitImage2" (a: *const vk::BlitImageInfo2) Other("blit image");
    cmd_resolve_image "vkCmdResolveImage" (a: vk::Image, b: vk::ImageLayout, c: vk::Image, d: vk::ImageLayout, e: u32, f: *const vk::ImageResolve) Other("resolve image");
    cmd_resolve_image2 "vkCmdResolveImage2" (a: *const vk::ResolveImageInfo2) Other("resolve image");
    cmd_update_buffer "vkCmdUpdateBuffer" (a: vk::Buffer, b: vk::DeviceSize, c: vk::DeviceSize, d: *const c_void) Other("update buffer");
    cmd_fill_buffer "vkCmdFillBuffer" (a: vk::Buffer, b: vk::DeviceSize, c: vk::DeviceSize, d: u32) Other("fill buffer");
    cmd_clear_color_image "vkCmdClearColorImage" (a: vk::Image, b: vk::ImageLayout, c: *const vk::ClearColorValue, d: u32, e: *const vk::ImageSubresourceRange) Other("clear image");
    cmd_clear_depth_stencil_image "vkCmdClearDepthStencilImage" (a: vk::Image, b: vk::ImageLayout, c: *const vk::ClearDepthStencilValue, d: u32, e: *const vk::ImageSubresourceRange) Other("clear image");
    cmd_clear_attachments "vkCmdClearAttachments" (a: u32, b: *const vk::ClearAttachment, c: u32, d: *const vk::ClearRect) Other("clear attachments");
    cmd_build_acceleration_structures_khr "vkCmdBuildAccelerationStructuresKHR" (a: u32, b: *const vk::AccelerationStructureBuildGeometryInfoKHR, c: *const *const vk::AccelerationStructureBuildRangeInfoKHR) Other("build acceleration structures");
    cmd_build_acceleration_structures_indirect_khr "vkCmdBuildAccelerationStructuresIndirectKHR" (a: u32, b: *const vk::AccelerationStructureBuildGeometryInfoKHR, c: *const vk::DeviceAddress, d: *const u32, e: *const *const u32) Other("build acceleration structures");
    cmd_build_acceleration_structure_nv "vkCmdBuildAccelerationStructureNV" (a: *const vk::AccelerationStructureInfoNV, b: vk::Buffer, c: vk::DeviceSize, d: vk::Bool32, e: vk::AccelerationStructureNV, f: vk::AccelerationStructureNV, g: vk::Buffer, h: vk::DeviceSize) Other("build acceleration structures");
    cmd_copy_acceleration_structure_khr "vkCmdCopyAccelerationStructureKHR" (a: *const vk::CopyAccelerationStructureInfoKHR) Other("copy acceleration structure");
    cmd_copy_acceleration_structure_nv "vkCmdCopyAccelerationStructureNV" (a: vk::AccelerationStructureNV, b: vk::AccelerationStructureNV, c: vk::CopyAccelerationStructureModeKHR) Other("copy acceleration structure");
    cmd_copy_acceleration_structure_to_memory_khr "vkCmdCopyAccelerationStructureToMemoryKHR" (a: *const vk::CopyAccelerationStructureToMemoryInfoKHR) Other("copy acceleration structure");
    cmd_copy_memory_to_acceleration_structure_khr "vkCmdCopyMemoryToAccelerationStructureKHR" (a: *const vk::CopyMemoryToAccelerationStructureInfoKHR) Other("copy acceleration structure");
    cmd_build_micromaps_ext "vkCmdBuildMicromapsEXT" (a: u32, b: *const vk::MicromapBuildInfoEXT) Other("build micromaps");
    cmd_execute_generated_commands_nv "vkCmdExecuteGeneratedCommandsNV" (a: vk::Bool32, b: *const vk::GeneratedCommandsInfoNV) Other("generated commands");
    cmd_preprocess_generated_commands_nv "vkCmdPreprocessGeneratedCommandsNV" (a: *const vk::GeneratedCommandsInfoNV) Other("preprocess commands");
    cmd_cu_launch_kernel_nvx "vkCmdCuLaunchKernelNVX" (a: *const vk::CuLaunchInfoNVX) Other("CUDA kernel");
    cmd_cuda_launch_kernel_nv "vkCmdCudaLaunchKernelNV" (a: *const vk::CudaLaunchInfoNV) Other("CUDA kernel");
    cmd_decompress_memory_nv "vkCmdDecompressMemoryNV" (a: u32, b: *const vk::DecompressMemoryRegionNV) Other("decompress memory");
    cmd_copy_memory_indirect_nv "vkCmdCopyMemoryIndirectNV" (a: vk::DeviceAddress, b: u32, c: u32) Other("copy buffer");
    cmd_copy_query_pool_results "vkCmdCopyQueryPoolResults" (a: vk::QueryPool, b: u32, c: u32, d: vk::Buffer, e: vk::DeviceSize, f: vk::DeviceSize, g: vk::QueryResultFlags) Minor;
    cmd_write_acceleration_structures_properties_khr "vkCmdWriteAccelerationStructuresPropertiesKHR" (a: u32, b: *const vk::AccelerationStructureKHR, c: vk::QueryType, d: vk::QueryPool, e: u32) Minor;
}
