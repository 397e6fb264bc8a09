//! The host's waits for the GPU, which help to find frames, and the semaphores that the GPU waits for.

use std::ffi::c_void;

use ash::vk;

use crate::intercept::device::Device;
use crate::intercept::dispatch::{Answer, next};
use crate::intercept::frame_log::Entry;
use crate::intercept::registry;
use crate::intercept::structures::find_in_chain;

fn waited(device: &Device, result: vk::Result) -> vk::Result {
    if result == vk::Result::SUCCESS {
        device.with_session(|session| session.note(Entry::Wait));
    }
    result
}

pub(super) unsafe extern "system" fn queue_wait_idle(handle: vk::Queue) -> vk::Result {
    let Some((device, queue)) = registry::queue(handle) else { return Answer::ABSENT };
    // SAFETY: the program keeps this function's contract.
    let result = unsafe { (queue.enter(), next!(device.queue_wait_idle(handle))).1 };
    device.with_session(|session| session.do_chores());
    waited(&device, result)
}

pub(super) unsafe extern "system" fn device_wait_idle(handle: vk::Device) -> vk::Result {
    // SAFETY: the program keeps this function's contract.
    unsafe {
        let Some(device) = registry::device(handle) else { return Answer::ABSENT };
        let queues = device.queues.lock().clone();
        let in_use = Vec::from_iter(queues.iter().map(|queue| queue.enter()));
        let result = (in_use, next!(device.device_wait_idle(handle))).1;
        device.with_session(|session| session.do_chores());
        waited(&device, result)
    }
}

macro_rules! waits {
    ($($hook:ident($($argument:ident: $type:ty),*);)+) => {$(
        pub(super) unsafe extern "system" fn $hook(handle: vk::Device, $($argument: $type),*) -> vk::Result {
            // SAFETY: the program keeps this function's contract.
            unsafe {
                let Some(device) = registry::device(handle) else { return Answer::ABSENT };
                waited(&device, next!(device.$hook(handle, $($argument),*)))
            }
        }
    )+};
}

waits! {
    wait_for_fences(count: u32, fences: *const vk::Fence, all: vk::Bool32, timeout: u64);
    get_fence_status(fence: vk::Fence);
    get_query_pool_results(
        pool: vk::QueryPool, first: u32, count: u32, size: usize, data: *mut c_void,
        stride: vk::DeviceSize, flags: vk::QueryResultFlags
    );
    wait_semaphores(info: *const vk::SemaphoreWaitInfo, timeout: u64);
    // How wgpu waits when the work is already done.
    get_semaphore_counter_value(semaphore: vk::Semaphore, value: *mut u64);
}

pub(super) unsafe extern "system" fn create_semaphore(
    handle: vk::Device,
    info: *const vk::SemaphoreCreateInfo,
    allocator: *const vk::AllocationCallbacks,
    semaphore: *mut vk::Semaphore,
) -> vk::Result {
    // SAFETY: the program keeps this function's contract.
    unsafe {
        let Some(device) = registry::device(handle) else { return Answer::ABSENT };
        let result = next!(device.create_semaphore(handle, info, allocator, semaphore));
        let kind = find_in_chain::<vk::SemaphoreTypeCreateInfo>((*info).p_next);
        if result == vk::Result::SUCCESS
            && kind.is_some_and(|it| it.semaphore_type == vk::SemaphoreType::TIMELINE)
        {
            device.semaphores.add(*semaphore);
        }
        result
    }
}

pub(super) unsafe extern "system" fn destroy_semaphore(
    handle: vk::Device,
    semaphore: vk::Semaphore,
    allocator: *const vk::AllocationCallbacks,
) {
    // SAFETY: the program keeps this function's contract.
    unsafe {
        let Some(device) = registry::device(handle) else { return };
        device.semaphores.remove(semaphore);
        next!(device.destroy_semaphore(handle, semaphore, allocator))
    }
}
