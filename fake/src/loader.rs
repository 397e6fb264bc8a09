//! The face of a Vulkan loader. Every call goes on to the real one; some also feed the timeline.

use std::ffi::{CStr, c_char, c_void};
use std::slice;
use std::sync::LazyLock;

use ash::vk;
use libloading::Library;

use crate::state::lock;
use crate::timeline::Command;

static REAL: LazyLock<Library> = LazyLock::new(|| {
    let name = if cfg!(windows) { "vulkan-1.dll" } else { "libvulkan.so.1" };
    // SAFETY: this is the system's Vulkan loader.
    unsafe { Library::new(name) }.expect("the Vulkan loader is installed")
});

/// The real loader's function, by the name of its pointer type.
macro_rules! real {
    ($pointer:ident) => {
        *REAL.get::<vk::$pointer>(&stringify!($pointer).as_bytes()["PFN_".len()..]).unwrap()
    };
}

unsafe fn hook(name: *const c_char) -> vk::PFN_vkVoidFunction {
    let function = match CStr::from_ptr(name).to_bytes() {
        b"vkGetDeviceProcAddr" => device_function as *const (),
        b"vkBeginCommandBuffer" => begin as _,
        b"vkCmdDispatch" => dispatch as _,
        b"vkCmdDraw" => draw as _,
        b"vkCmdPipelineBarrier" => barrier as _,
        b"vkCmdWriteTimestamp" => timestamp as _,
        b"vkCmdExecuteCommands" => execute as _,
        b"vkQueueSubmit" => submit as _,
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
    hook(name).or_else(|| real!(PFN_vkGetDeviceProcAddr)(device, name))
}

unsafe fn array<'a, T>(items: *const T, len: u32) -> &'a [T] {
    if len == 0 { &[] } else { slice::from_raw_parts(items, len as usize) }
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
    lock().timeline.record(buffer, Command::Dispatch { groups });
    real!(PFN_vkCmdDispatch)(buffer, x, y, z);
}

unsafe extern "system" fn draw(buffer: vk::CommandBuffer, a: u32, b: u32, c: u32, d: u32) {
    lock().timeline.record(buffer, Command::Draw);
    real!(PFN_vkCmdDraw)(buffer, a, b, c, d);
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
    lock().timeline.record(buffer, Command::Barrier);
    let real = real!(PFN_vkCmdPipelineBarrier);
    real(buffer, from, to, flags, memory_count, memory, buffer_count, buffers, image_count, images);
}

unsafe extern "system" fn timestamp(
    buffer: vk::CommandBuffer,
    stage: vk::PipelineStageFlags,
    pool: vk::QueryPool,
    query: u32,
) {
    lock().timeline.record(buffer, Command::Timestamp(pool, query));
    real!(PFN_vkCmdWriteTimestamp)(buffer, stage, pool, query);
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

unsafe extern "system" fn submit(
    queue: vk::Queue,
    count: u32,
    submits: *const vk::SubmitInfo<'_>,
    fence: vk::Fence,
) -> vk::Result {
    for submit in array(submits, count) {
        lock().submit(array(submit.p_command_buffers, submit.command_buffer_count));
    }
    real!(PFN_vkQueueSubmit)(queue, count, submits, fence)
}

/// The real device says when a timestamp is available, and the timeline what it is.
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
    assert!(flags.contains(vk::QueryResultFlags::TYPE_64), "the fake plays 64-bit results only");
    let state = lock();
    for at in 0..count {
        if let Some(time) = state.timeline.timestamps.get(&(pool, first + at)) {
            data.byte_add(at as usize * stride as usize).cast::<u64>().write(*time);
        }
    }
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
