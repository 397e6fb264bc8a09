//! Command pools, and the life of a command buffer.

use ash::vk;

use crate::intercept::command_buffer::CommandBuffer;
use crate::intercept::device::{Device, Pool};
use crate::intercept::dispatch::{Answer, next};
use crate::intercept::names::key;
use crate::intercept::registry;
use crate::intercept::structures::{Tables, array};
use crate::intercept::tracker::Action;
use crate::sync::write;

/// # Safety
/// The command buffers must be about to be freed.
unsafe fn forget(device: &Device, buffers: impl IntoIterator<Item = vk::CommandBuffer>) {
    for handle in buffers {
        write(&device.objects).names.set(key(handle), "");
        // SAFETY: passed on to the caller.
        device.contain(|| unsafe { registry::remove_buffer(handle).map(|it| it.forget()) });
    }
}

pub(super) unsafe extern "system" fn create_command_pool(
    handle: vk::Device,
    info: *const vk::CommandPoolCreateInfo,
    allocator: *const vk::AllocationCallbacks,
    pool: *mut vk::CommandPool,
) -> vk::Result {
    // SAFETY: the program keeps this function's contract.
    unsafe {
        let Some(device) = registry::device(handle) else { return Answer::ABSENT };
        let result = next!(device.create_command_pool(handle, info, allocator, pool));
        if result == vk::Result::SUCCESS {
            let is_protected = (*info).flags.contains(vk::CommandPoolCreateFlags::PROTECTED);
            let family = Some((*info).queue_family_index)
                .filter(|&it| device.queries.gpu.facts.can_profile(it) && !is_protected);
            let can_reset_each =
                (*info).flags.contains(vk::CommandPoolCreateFlags::RESET_COMMAND_BUFFER);
            device.pools.lock().insert(*pool, Pool { family, can_reset_each, ..Pool::default() });
        }
        result
    }
}

pub(super) unsafe extern "system" fn destroy_command_pool(
    handle: vk::Device,
    pool: vk::CommandPool,
    allocator: *const vk::AllocationCallbacks,
) {
    // SAFETY: the program keeps this function's contract.
    unsafe {
        let Some(device) = registry::device(handle) else { return Answer::ABSENT };
        let known = device.pools.lock().remove(&pool);
        forget(&device, known.into_iter().flat_map(|it| it.buffers));
        next!(device.destroy_command_pool(handle, pool, allocator))
    }
}

pub(super) unsafe extern "system" fn allocate_command_buffers(
    handle: vk::Device,
    info: *const vk::CommandBufferAllocateInfo,
    buffers: *mut vk::CommandBuffer,
) -> vk::Result {
    // SAFETY: the program keeps this function's contract.
    unsafe {
        let Some(device) = registry::device(handle) else { return Answer::ABSENT };
        let result = next!(device.allocate_command_buffers(handle, info, buffers));
        if result == vk::Result::SUCCESS {
            let mut pools = device.pools.lock();
            let pool = pools.entry((*info).command_pool).or_default();
            for &it in array(buffers, (*info).command_buffer_count) {
                pool.buffers.insert(it);
                registry::add_buffer(
                    it,
                    CommandBuffer::new(device.clone(), it, &*info, pool.family),
                );
            }
        }
        result
    }
}

pub(super) unsafe extern "system" fn free_command_buffers(
    handle: vk::Device,
    pool: vk::CommandPool,
    count: u32,
    buffers: *const vk::CommandBuffer,
) {
    // SAFETY: the program keeps this function's contract.
    unsafe {
        let Some(device) = registry::device(handle) else { return Answer::ABSENT };
        if let Some(pool) = device.pools.lock().get_mut(&pool) {
            array(buffers, count).iter().for_each(|buffer| _ = pool.buffers.remove(buffer));
        }
        forget(&device, array(buffers, count).iter().copied());
        next!(device.free_command_buffers(handle, pool, count, buffers))
    }
}

/// Tells the command buffer's state, if we know it, and gives its device.
///
/// # Safety
/// The command buffer must be alive.
unsafe fn tell<T>(
    commands: vk::CommandBuffer,
    tell: impl FnOnce(&CommandBuffer) -> T,
    call: impl FnOnce(&Device, Option<T>) -> vk::Result,
) -> vk::Result {
    // SAFETY: passed on to the caller.
    match unsafe { registry::buffer(commands) } {
        Some(buffer) => call(&buffer.device, buffer.device.contain(|| tell(buffer))),
        // SAFETY: as above.
        None => unsafe { registry::device(commands) }.map_or(Answer::ABSENT, |it| call(&it, None)),
    }
}

pub(super) unsafe extern "system" fn begin_command_buffer(
    commands: vk::CommandBuffer,
    info: *const vk::CommandBufferBeginInfo,
) -> vk::Result {
    // SAFETY: the program keeps this function's contract.
    unsafe {
        tell(
            commands,
            |it| it.begin(&*info),
            |device, _| next!(device.begin_command_buffer(commands, info)),
        )
    }
}

pub(super) unsafe extern "system" fn end_command_buffer(commands: vk::CommandBuffer) -> vk::Result {
    // SAFETY: the program keeps this function's contract.
    unsafe { tell(commands, |it| it.end(), |device, _| next!(device.end_command_buffer(commands))) }
}

pub(super) unsafe extern "system" fn cmd_execute_commands(
    commands: vk::CommandBuffer,
    count: u32,
    secondaries: *const vk::CommandBuffer,
) {
    // SAFETY: the program keeps this function's contract.
    unsafe {
        let given = array(secondaries, count);
        let versions = |buffer: &CommandBuffer| {
            let known: Option<Vec<_>> = given.iter().map(|&it| registry::buffer(it)).collect();
            known.is_none().then(|| buffer.tracker().drop_twins(&buffer.device));
            known.map(|known| buffer.execute(&known))
        };
        _ = tell(commands, versions, |device, lists| {
            for (version, list) in lists.flatten().unwrap_or_else(|| vec![(commands, given.into())])
            {
                next!(device.cmd_execute_commands(version, count, list.as_ptr()))
            }
            vk::Result::SUCCESS
        });
    }
}

pub(super) unsafe extern "system" fn cmd_trace_rays_khr(
    commands: vk::CommandBuffer,
    generation: *const vk::StridedDeviceAddressRegionKHR,
    miss: *const vk::StridedDeviceAddressRegionKHR,
    hit: *const vk::StridedDeviceAddressRegionKHR,
    callable: *const vk::StridedDeviceAddressRegionKHR,
    width: u32,
    height: u32,
    depth: u32,
) {
    /// In a frame's signature. The table's commands count from 0.
    const NUMBER: u64 = u64::MAX;
    // SAFETY: the program keeps this function's contract.
    unsafe {
        let given = [*generation, *miss, *hit, *callable];
        let trace = |device: &Device, commands, [a, b, c, d]: &Tables| {
            next!(device.cmd_trace_rays_khr(commands, a, b, c, d, width, height, depth))
        };
        let Some(buffer) = registry::buffer(commands) else {
            return registry::device(commands).iter().for_each(|it| trace(it, commands, &given));
        };
        let (device, tracker) = (&*buffer.device, buffer.tracker());
        if !tracker.counts(NUMBER, Action::Trace) {
            let size = Some([width, height, depth]);
            device.contain(|| tracker.work(device, "vkCmdTraceRaysKHR", Action::Trace, size));
        }
        let twins = tracker.recorder.writers.iter().filter(|_| tracker.has_twins);
        for version in twins.map(|it| it.commands).chain([commands]) {
            #[cfg(feature = "lines")]
            if tracker.trace_with_probes(device, version, &given, |it| trace(device, version, it)) {
                continue;
            }
            trace(device, version, &given);
        }
    }
}
