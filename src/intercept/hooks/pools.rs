//! Command pools, which say what family of queues a command buffer is for.

use ash::vk;

use super::{Answer, array};
use crate::intercept::buffers::Buffer;
use crate::intercept::chain;
use crate::intercept::device::{Device, Pool};
use crate::intercept::names::key;
use crate::sync::lock;

/// # Safety
/// The command buffers must be about to be freed.
unsafe fn forget(device: &Device, buffers: &[vk::CommandBuffer]) {
    let mut names = device.names_mut();
    buffers.iter().for_each(|&buffer| names.forget(key(buffer)));
    drop(names);
    // SAFETY: passed on to the caller.
    unsafe {
        let contents =
            buffers.iter().filter_map(|&buffer| Buffer::of(buffer)?.state().recorded.take());
        contents.for_each(|recorded| device.forget(&recorded));
        Buffer::unregister(buffers.iter().copied());
    }
}

pub(super) unsafe extern "system" fn create_command_pool(
    handle: vk::Device,
    info: *const vk::CommandPoolCreateInfo<'_>,
    allocator: *const vk::AllocationCallbacks<'_>,
    pool: *mut vk::CommandPool,
) -> vk::Result {
    // SAFETY: the program keeps this function's contract.
    unsafe {
        let Some(device) = chain::device(handle) else { return Answer::ABSENT };
        let result = next!(device.create_command_pool(handle, info, allocator, pool));
        if result == vk::Result::SUCCESS {
            let is_protected = (*info).flags.contains(vk::CommandPoolCreateFlags::PROTECTED);
            let family = Some((*info).queue_family_index)
                .filter(|&it| device.can_profile(it) && !is_protected);
            lock(&device.pools).insert(*pool, Pool { family, buffers: Default::default() });
        }
        result
    }
}

pub(super) unsafe extern "system" fn destroy_command_pool(
    handle: vk::Device,
    pool: vk::CommandPool,
    allocator: *const vk::AllocationCallbacks<'_>,
) {
    // SAFETY: the program keeps this function's contract.
    unsafe {
        let Some(device) = chain::device(handle) else { return Answer::ABSENT };
        let known = lock(&device.pools).remove(&pool);
        forget(&device, &Vec::from_iter(known.into_iter().flat_map(|it| it.buffers.into_keys())));
        next!(device.destroy_command_pool(handle, pool, allocator))
    }
}

pub(super) unsafe extern "system" fn allocate_command_buffers(
    handle: vk::Device,
    info: *const vk::CommandBufferAllocateInfo<'_>,
    buffers: *mut vk::CommandBuffer,
) -> vk::Result {
    // SAFETY: the program keeps this function's contract.
    unsafe {
        let Some(device) = chain::device(handle) else { return Answer::ABSENT };
        let result = next!(device.allocate_command_buffers(handle, info, buffers));
        if result == vk::Result::SUCCESS {
            let mut pools = lock(&device.pools);
            let pool = pools.entry((*info).command_pool).or_default();
            for &buffer in array(buffers, (*info).command_buffer_count) {
                pool.buffers.insert(buffer, ());
                Buffer::register(
                    buffer,
                    device.clone(),
                    pool.family,
                    (*info).level == vk::CommandBufferLevel::SECONDARY,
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
        let Some(device) = chain::device(handle) else { return Answer::ABSENT };
        if let Some(pool) = lock(&device.pools).get_mut(&pool) {
            array(buffers, count).iter().for_each(|buffer| _ = pool.buffers.remove(buffer));
        }
        forget(&device, array(buffers, count));
        next!(device.free_command_buffers(handle, pool, count, buffers))
    }
}
