//! The face of a Vulkan loader. Calls go on to the real one, and some feed the timeline.

use std::ffi::{CStr, c_char, c_void};

use ash::vk;

use crate::real::{array, real};
use crate::state::lock;
use crate::timeline::Command;
use crate::{queues, submits};

/// Larger dispatches, and later commands of a command buffer, are only simulated: lavapipe and the
/// validation layer would take minutes.
const MOST_REAL_GROUPS: u64 = 64;
const MOST_REAL_COMMANDS: usize = 1024;
/// The side of the scene's target.
const SIDE: u64 = 512;
const NVIDIA: u32 = 0x10de;

unsafe fn hook(name: *const c_char) -> vk::PFN_vkVoidFunction {
    let function = match CStr::from_ptr(name).to_bytes() {
        b"vkGetDeviceProcAddr" => device_function as *const (),
        b"vkGetPhysicalDeviceProperties" => properties as _,
        b"vkGetPhysicalDeviceProperties2" => more_properties as _,
        b"vkBindBufferMemory" => bind as _,
        b"vkMapMemory" => map as _,
        b"vkCmdCopyQueryPoolResults" => copy_results as _,
        b"vkBeginCommandBuffer" => begin as _,
        b"vkCmdDispatch" => dispatch as _,
        b"vkCmdDispatchIndirect" => dispatch_indirect as _,
        b"vkCmdTraceRaysKHR" => trace_rays as _,
        b"vkCmdDrawMeshTasksEXT" => draw_mesh as _,
        b"vkCmdExecuteGeneratedCommandsEXT" | b"vkCmdFromTheFuture" => generated as _,
        b"vkCmdDraw" => draw as _,
        b"vkCmdPipelineBarrier" => barrier as _,
        b"vkCmdWriteTimestamp" => timestamp as _,
        b"vkCmdResetQueryPool" => reset as _,
        b"vkResetQueryPool" | b"vkResetQueryPoolEXT" => reset_on_host as _,
        b"vkCmdExecuteCommands" => execute as _,
        b"vkCmdCopyBuffer" => copy as _,
        b"vkCmdSetEvent" => set_event as _,
        b"vkCmdWaitEvents" => wait_events as _,
        b"vkCmdEndRenderPass" => end_pass as _,
        b"vkCmdEndRendering" | b"vkCmdEndRendering2KHR" => end_rendering as _,
        b"vkGetPhysicalDeviceQueueFamilyProperties" => queues::families as _,
        b"vkCreateDevice" => queues::create_device as _,
        b"vkGetDeviceQueue" => queues::get as _,
        b"vkCreateCommandPool" => queues::create_command_pool as _,
        b"vkCreateBuffer" => queues::create_buffer as _,
        b"vkQueueSubmit" => submits::submit as _,
        b"vkQueueSubmit2" => submits::submit2 as _,
        b"vkCreateSwapchainKHR" => submits::create_swapchain as _,
        b"vkQueuePresentKHR" => submits::present as _,
        b"vkCreateSemaphore" => submits::create_semaphore as _,
        b"vkSignalSemaphore" => submits::signal_semaphore as _,
        b"vkSetEvent" => submits::set_event as _,
        b"vkResetEvent" => submits::reset_event as _,
        b"vkDestroyEvent" => submits::destroy_event as _,
        b"vkWaitForFences" => submits::wait_for_fences as _,
        b"vkGetFenceStatus" => submits::fence_status as _,
        b"vkQueueWaitIdle" => submits::queue_wait_idle as _,
        b"vkDeviceWaitIdle" => submits::device_wait_idle as _,
        b"vkGetQueryPoolResults" => results as _,
        b"vkDestroyQueryPool" => destroy_pool as _,
        _ => return None,
    };
    std::mem::transmute::<*const (), vk::PFN_vkVoidFunction>(function)
}

#[unsafe(export_name = "vkGetInstanceProcAddr")]
unsafe extern "system" fn instance_function(
    instance: vk::Instance,
    name: *const c_char,
) -> vk::PFN_vkVoidFunction {
    hook(name).or_else(|| real!(PFN_vkGetInstanceProcAddr)(instance, name))
}

unsafe extern "system" fn device_function(
    device: vk::Device,
    name: *const c_char,
) -> vk::PFN_vkVoidFunction {
    let real = real!(PFN_vkGetDeviceProcAddr)(device, name);
    if CStr::from_ptr(name).to_bytes().starts_with(b"vkGetCalibratedTimestamps") {
        return real.and(std::mem::transmute::<*const (), vk::PFN_vkVoidFunction>(clock as _));
    }
    hook(name).or(real)
}

unsafe extern "system" fn clock(
    _: vk::Device,
    _: u32,
    _: *const c_void,
    now: *mut u64,
    _: *mut u64,
) -> vk::Result {
    now.write(lock().timeline.now);
    vk::Result::SUCCESS
}

/// Says whether the real device should get the command too.
fn record(buffer: vk::CommandBuffer, command: Command) -> bool {
    let timeline = &mut lock().timeline;
    timeline.record(buffer, command);
    timeline.recorded[&buffer].len() <= MOST_REAL_COMMANDS
}

fn check_played(flags: vk::QueryResultFlags) {
    let played = vk::QueryResultFlags::TYPE_64 | vk::QueryResultFlags::WITH_AVAILABILITY;
    assert!(flags.contains(played), "the fake plays 64-bit results with availability only");
}

/// nvperf shows the SDK no other vendor's device.
unsafe extern "system" fn properties(
    physical: vk::PhysicalDevice,
    properties: *mut vk::PhysicalDeviceProperties,
) {
    real!(PFN_vkGetPhysicalDeviceProperties)(physical, properties);
    (*properties).vendor_id = NVIDIA;
    (*properties).driver_version = lock().settings.driver << 22;
}

unsafe extern "system" fn more_properties(
    physical: vk::PhysicalDevice,
    properties: *mut vk::PhysicalDeviceProperties2<'_>,
) {
    real!(PFN_vkGetPhysicalDeviceProperties2)(physical, properties);
    let driver = (*properties).p_next.cast::<vk::PhysicalDeviceDriverProperties<'_>>().as_mut();
    if let Some(driver) =
        driver.filter(|it| it.s_type == vk::StructureType::PHYSICAL_DEVICE_DRIVER_PROPERTIES)
    {
        driver.driver_id = if lock().settings.nvk {
            vk::DriverId::MESA_NVK
        } else {
            vk::DriverId::NVIDIA_PROPRIETARY
        };
    }
}

unsafe extern "system" fn bind(
    device: vk::Device,
    buffer: vk::Buffer,
    memory: vk::DeviceMemory,
    offset: vk::DeviceSize,
) -> vk::Result {
    lock().timeline.bindings.insert(buffer, (memory, offset));
    real!(PFN_vkBindBufferMemory)(device, buffer, memory, offset)
}

unsafe extern "system" fn map(
    device: vk::Device,
    memory: vk::DeviceMemory,
    offset: vk::DeviceSize,
    size: vk::DeviceSize,
    flags: vk::MemoryMapFlags,
    data: *mut *mut c_void,
) -> vk::Result {
    let result = real!(PFN_vkMapMemory)(device, memory, offset, size, flags, data);
    lock().timeline.mappings.insert(memory, *data as u64 - offset);
    result
}

/// The timeline writes its own timestamps into the buffer, which must be mapped.
unsafe extern "system" fn copy_results(
    buffer: vk::CommandBuffer,
    pool: vk::QueryPool,
    first: u32,
    count: u32,
    destination: vk::Buffer,
    offset: vk::DeviceSize,
    stride: vk::DeviceSize,
    flags: vk::QueryResultFlags,
) {
    check_played(flags);
    let timeline = &mut lock().timeline;
    let (memory, start) = timeline.bindings[&destination];
    let start = timeline.mappings[&memory] + start + offset;
    for at in 0..count {
        let address = (start + u64::from(at) * stride) as usize;
        timeline.record(buffer, Command::CopyTimestamp { pool, query: first + at, address });
    }
}

unsafe extern "system" fn begin(
    buffer: vk::CommandBuffer,
    info: *const vk::CommandBufferBeginInfo<'_>,
) -> vk::Result {
    lock().timeline.recorded.insert(buffer, Vec::new());
    real!(PFN_vkBeginCommandBuffer)(buffer, info)
}

unsafe extern "system" fn dispatch(buffer: vk::CommandBuffer, x: u32, y: u32, z: u32) {
    let groups = [x, y, z].into_iter().map(u64::from).product();
    if record(buffer, Command::Dispatch { groups }) && groups <= MOST_REAL_GROUPS {
        real!(PFN_vkCmdDispatch)(buffer, x, y, z);
    }
}

/// The size is read now, from memory that must be mapped.
unsafe extern "system" fn dispatch_indirect(
    buffer: vk::CommandBuffer,
    sizes: vk::Buffer,
    offset: vk::DeviceSize,
) {
    let state = lock();
    let (memory, start) = state.timeline.bindings[&sizes];
    let [x, y, z] = *((state.timeline.mappings[&memory] + start + offset) as *const [u32; 3]);
    drop(state);
    dispatch(buffer, x, y, z);
}

/// Only simulated, with a workgroup for each ray: lavapipe has no such command.
unsafe extern "system" fn trace_rays(
    buffer: vk::CommandBuffer,
    _: *const c_void,
    _: *const c_void,
    _: *const c_void,
    _: *const c_void,
    x: u32,
    y: u32,
    z: u32,
) {
    record(buffer, Command::Dispatch { groups: (x * y * z).into() });
}

/// Only simulated too, with a triangle and a row of pixels for each task.
unsafe extern "system" fn draw_mesh(buffer: vk::CommandBuffer, x: u32, y: u32, z: u32) {
    let tasks = u64::from(x * y * z);
    record(buffer, Command::Draw { vertices: 3 * tasks, pixels: SIDE * tasks });
}

/// Only simulated too, as a dispatch of 1,000 workgroups.
unsafe extern "system" fn generated(buffer: vk::CommandBuffer, _: vk::Bool32, _: *const c_void) {
    record(buffer, Command::Dispatch { groups: 1000 });
}

/// The scene's draws cover as many rows as their first instance says, or else all.
unsafe extern "system" fn draw(
    buffer: vk::CommandBuffer,
    vertices: u32,
    b: u32,
    c: u32,
    rows: u32,
) {
    let pixels = SIDE * if rows == 0 { SIDE } else { rows.into() };
    if record(buffer, Command::Draw { vertices: vertices.into(), pixels }) {
        real!(PFN_vkCmdDraw)(buffer, vertices, b, c, rows);
    }
}

unsafe extern "system" fn copy(
    buffer: vk::CommandBuffer,
    source: vk::Buffer,
    destination: vk::Buffer,
    count: u32,
    regions: *const vk::BufferCopy,
) {
    record(buffer, Command::Copy { bytes: array(regions, count).iter().map(|it| it.size).sum() });
    real!(PFN_vkCmdCopyBuffer)(buffer, source, destination, count, regions);
}

unsafe extern "system" fn end_pass(buffer: vk::CommandBuffer) {
    record(buffer, Command::EndPass);
    real!(PFN_vkCmdEndRenderPass)(buffer);
}

unsafe extern "system" fn end_rendering(buffer: vk::CommandBuffer) {
    record(buffer, Command::EndPass);
    real!(PFN_vkCmdEndRendering)(buffer);
}

unsafe extern "system" fn set_event(
    buffer: vk::CommandBuffer,
    event: vk::Event,
    stage: vk::PipelineStageFlags,
) {
    record(buffer, Command::SetEvent(event));
    real!(PFN_vkCmdSetEvent)(buffer, event, stage);
}

unsafe extern "system" fn wait_events(
    buffer: vk::CommandBuffer,
    count: u32,
    events: *const vk::Event,
    from: vk::PipelineStageFlags,
    to: vk::PipelineStageFlags,
    memory_count: u32,
    memory: *const vk::MemoryBarrier<'_>,
    buffer_count: u32,
    buffers: *const vk::BufferMemoryBarrier<'_>,
    image_count: u32,
    images: *const vk::ImageMemoryBarrier<'_>,
) {
    let is_for_host = from.contains(vk::PipelineStageFlags::HOST);
    let wait = if is_for_host { Command::WaitForHost } else { Command::WaitEvent };
    if array(events, count).iter().all(|&event| record(buffer, wait(event))) {
        let real = real!(PFN_vkCmdWaitEvents);
        real(
            buffer,
            count,
            events,
            from,
            to,
            memory_count,
            memory,
            buffer_count,
            buffers,
            image_count,
            images,
        );
    }
}

unsafe extern "system" fn barrier(
    buffer: vk::CommandBuffer,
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
    if !record(buffer, Command::Barrier) && !to.contains(vk::PipelineStageFlags::TRANSFER) {
        return;
    }
    let real = real!(PFN_vkCmdPipelineBarrier);
    real(buffer, from, to, flags, memory_count, memory, buffer_count, buffers, image_count, images);
}

unsafe extern "system" fn timestamp(
    buffer: vk::CommandBuffer,
    stage: vk::PipelineStageFlags,
    pool: vk::QueryPool,
    query: u32,
) {
    if record(buffer, Command::Timestamp(pool, query)) {
        real!(PFN_vkCmdWriteTimestamp)(buffer, stage, pool, query);
    }
}

unsafe extern "system" fn reset(
    buffer: vk::CommandBuffer,
    pool: vk::QueryPool,
    first: u32,
    count: u32,
) {
    lock().timeline.record(buffer, Command::Reset(pool, first..first + count));
    real!(PFN_vkCmdResetQueryPool)(buffer, pool, first, count);
}

unsafe extern "system" fn reset_on_host(
    device: vk::Device,
    pool: vk::QueryPool,
    first: u32,
    count: u32,
) {
    lock().timeline.reset(pool, first..first + count);
    real!(PFN_vkResetQueryPool)(device, pool, first, count);
}

unsafe extern "system" fn execute(
    buffer: vk::CommandBuffer,
    count: u32,
    secondaries: *const vk::CommandBuffer,
) {
    for secondary in array(secondaries, count) {
        let recorded = &mut lock().timeline.recorded;
        let commands = recorded.get(secondary).cloned().unwrap_or_default();
        recorded.entry(buffer).or_default().extend(commands);
    }
    real!(PFN_vkCmdExecuteCommands)(buffer, count, secondaries);
}

/// Puts the timeline's timestamps in place of the real ones.
unsafe extern "system" fn results(
    device: vk::Device,
    pool: vk::QueryPool,
    first: u32,
    count: u32,
    size: usize,
    data: *mut c_void,
    stride: vk::DeviceSize,
    flags: vk::QueryResultFlags,
) -> vk::Result {
    let real = real!(PFN_vkGetQueryPoolResults);
    let result = real(device, pool, first, count, size, data, stride, flags);
    check_played(flags);
    let (mut state, mut latest) = (lock(), 0);
    for at in 0..count {
        if let Some(&time) = state.timeline.timestamps.get(&(pool, first + at)) {
            data.byte_add(at as usize * stride as usize).cast::<[u64; 2]>().write([time, 1]);
            latest = latest.max(time);
        }
    }
    state.wait_until(latest);
    result
}

unsafe extern "system" fn destroy_pool(
    device: vk::Device,
    pool: vk::QueryPool,
    allocator: *const vk::AllocationCallbacks<'_>,
) {
    lock().timeline.timestamps.retain(|(owner, _), _| *owner != pool);
    real!(PFN_vkDestroyQueryPool)(device, pool, allocator);
}
