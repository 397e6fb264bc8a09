//! A command buffer's begin and end, and its commands that do no work of their own.

use ash::vk;

use super::{Answer, array, find_in_chain, label, record};
use crate::intercept::buffers::Buffer;
use crate::intercept::names::key;
use crate::intercept::recorder::{Action, Kind, Place, Summary};

pub(super) unsafe extern "system" fn begin_command_buffer(
    commands: vk::CommandBuffer,
    info: *const vk::CommandBufferBeginInfo<'_>,
) -> vk::Result {
    // SAFETY: the program keeps this function's contract.
    unsafe {
        let Some(buffer) = Buffer::of(commands) else { return Answer::ABSENT };
        let (device, state, usage) = (&*buffer.device, buffer.state(), (*info).flags);
        device.contain(|| {
            let last = state.recorded.take().inspect(|last| device.forget(last));
            let continues = buffer.is_secondary
                && usage.contains(vk::CommandBufferUsageFlags::RENDER_PASS_CONTINUE);
            // Otherwise the pointer may be anything.
            let inheritance = continues.then(|| (*info).p_inheritance_info.as_ref()).flatten();
            let views = inheritance.map_or(0, |it| inherited_views(buffer, it));
            let (summary, place) =
                (Summary { usage, ..Summary::default() }, Place { views, is_closed: false });
            state.recorder = device.recorder(
                commands,
                buffer,
                summary,
                place,
                last.is_some_and(|it| it.was_reused()),
            );
        });
        next!(device.begin_command_buffer(commands, info))
    }
}

unsafe fn inherited_views(
    buffer: &Buffer,
    inheritance: &vk::CommandBufferInheritanceInfo<'_>,
) -> u32 {
    let of_pass = buffer.device.names().render_passes.get(&inheritance.render_pass).cloned();
    let views = of_pass.and_then(|views| views.get(inheritance.subpass as usize).copied());
    // SAFETY: passed on to the caller.
    let dynamic = unsafe {
        find_in_chain::<vk::CommandBufferInheritanceRenderingInfo<'_>>(inheritance.p_next)
    };
    views.or(dynamic.map(|it| it.view_mask.count_ones())).unwrap_or(1).max(1)
}

pub(super) unsafe extern "system" fn end_command_buffer(commands: vk::CommandBuffer) -> vk::Result {
    // SAFETY: the program keeps this function's contract.
    unsafe {
        let Some(buffer) = Buffer::of(commands) else { return Answer::ABSENT };
        let (device, state) = (&*buffer.device, buffer.state());
        state.recorded = device.contain(|| std::mem::take(&mut state.recorder).finish().into());
        next!(device.end_command_buffer(commands))
    }
}

pub(super) unsafe extern "system" fn cmd_bind_pipeline(
    commands: vk::CommandBuffer,
    point: vk::PipelineBindPoint,
    pipeline: vk::Pipeline,
) {
    // SAFETY: the program keeps this function's contract.
    unsafe {
        let Some((device, recorder)) = record(commands) else { return };
        recorder.bind(point, key(pipeline));
        next!(device.cmd_bind_pipeline(commands, point, pipeline))
    }
}

pub(super) unsafe extern "system" fn cmd_bind_shaders_ext(
    commands: vk::CommandBuffer,
    count: u32,
    stages: *const vk::ShaderStageFlags,
    shaders: *const vk::ShaderEXT,
) {
    // SAFETY: the program keeps this function's contract.
    unsafe {
        let Some((device, recorder)) = record(commands) else { return };
        for (&stage, &shader) in array(stages, count).iter().zip(array(shaders, count)) {
            match stage {
                vk::ShaderStageFlags::COMPUTE => {
                    recorder.bind(vk::PipelineBindPoint::COMPUTE, key(shader))
                }
                vk::ShaderStageFlags::FRAGMENT => {
                    recorder.bind(vk::PipelineBindPoint::GRAPHICS, key(shader))
                }
                _ => {}
            }
        }
        next!(device.cmd_bind_shaders_ext(commands, count, stages, shaders))
    }
}

pub(super) unsafe extern "system" fn cmd_execute_commands(
    commands: vk::CommandBuffer,
    count: u32,
    secondaries: *const vk::CommandBuffer,
) {
    // SAFETY: the program keeps this function's contract.
    unsafe {
        let Some((device, recorder)) = record(commands) else { return };
        device.contain(|| {
            let recorded =
                array(secondaries, count).iter().filter_map(|&it| Buffer::of(it)?.recorded());
            recorder.execute(&recorded.collect::<Vec<_>>());
        });
        next!(device.cmd_execute_commands(commands, count, secondaries))
    }
}

/// A change of an image's layout can be work, and is no part of the range before it.
pub(super) unsafe extern "system" fn cmd_pipeline_barrier(
    commands: vk::CommandBuffer,
    from: vk::PipelineStageFlags,
    to: vk::PipelineStageFlags,
    flags: vk::DependencyFlags,
    memory_count: u32,
    memory: *const vk::MemoryBarrier<'_>,
    buffer_count: u32,
    buffers: *const vk::BufferMemoryBarrier<'_>,
    image_count: u32,
    images: *const vk::ImageMemoryBarrier<'_>,
) {
    // SAFETY: the program keeps this function's contract.
    unsafe {
        let Some((device, recorder)) = record(commands) else { return };
        if array(images, image_count).iter().any(|it| it.old_layout != it.new_layout) {
            recorder.act(device, Action::Minor, "vkCmdPipelineBarrier", None);
        }
        next!(device.cmd_pipeline_barrier(
            commands,
            from,
            to,
            flags,
            memory_count,
            memory,
            buffer_count,
            buffers,
            image_count,
            images
        ))
    }
}

pub(super) unsafe extern "system" fn cmd_pipeline_barrier2(
    commands: vk::CommandBuffer,
    info: *const vk::DependencyInfo<'_>,
) {
    // SAFETY: the program keeps this function's contract.
    unsafe {
        let Some((device, recorder)) = record(commands) else { return };
        let images = array((*info).p_image_memory_barriers, (*info).image_memory_barrier_count);
        if images.iter().any(|it| it.old_layout != it.new_layout) {
            recorder.act(device, Action::Minor, "vkCmdPipelineBarrier", None);
        }
        next!(device.cmd_pipeline_barrier2(commands, info))
    }
}

pub(super) unsafe extern "system" fn cmd_begin_debug_utils_label_ext(
    commands: vk::CommandBuffer,
    info: *const vk::DebugUtilsLabelEXT<'_>,
) {
    // SAFETY: the program keeps this function's contract.
    unsafe {
        let Some((device, recorder)) = record(commands) else { return };
        if recorder.is_marking() {
            recorder.begin(Kind::Label, label((*info).p_label_name), None);
        }
        next!(device.cmd_begin_debug_utils_label_ext(commands, info))
    }
}

pub(super) unsafe extern "system" fn cmd_end_debug_utils_label_ext(commands: vk::CommandBuffer) {
    // SAFETY: the program keeps this function's contract.
    unsafe {
        let Some((device, recorder)) = record(commands) else { return };
        recorder.end(Kind::Label);
        next!(device.cmd_end_debug_utils_label_ext(commands))
    }
}

/// Only for a device whose labels we play.
pub(super) unsafe extern "system" fn cmd_insert_debug_utils_label_ext(
    commands: vk::CommandBuffer,
    info: *const vk::DebugUtilsLabelEXT<'_>,
) {
    // SAFETY: the program keeps this function's contract.
    unsafe {
        let Some((device, _)) = record(commands) else { return };
        next!(device.cmd_insert_debug_utils_label_ext(commands, info))
    }
}

pub(super) unsafe extern "system" fn cmd_debug_marker_begin_ext(
    commands: vk::CommandBuffer,
    info: *const vk::DebugMarkerMarkerInfoEXT<'_>,
) {
    // SAFETY: the program keeps this function's contract.
    unsafe {
        let Some((device, recorder)) = record(commands) else { return };
        if recorder.is_marking() {
            recorder.begin(Kind::Label, label((*info).p_marker_name), None);
        }
        next!(device.cmd_debug_marker_begin_ext(commands, info))
    }
}

pub(super) unsafe extern "system" fn cmd_debug_marker_end_ext(commands: vk::CommandBuffer) {
    // SAFETY: the program keeps this function's contract.
    unsafe {
        let Some((device, recorder)) = record(commands) else { return };
        recorder.end(Kind::Label);
        next!(device.cmd_debug_marker_end_ext(commands))
    }
}
