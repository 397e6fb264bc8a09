//! The host's waits for the GPU, which help to find frames.

use ash::vk;

use super::Answer;
use crate::intercept::chain;
use crate::intercept::device::Device;
use crate::intercept::frames::Event;
use crate::sync::lock;

fn waited(device: &Device, result: vk::Result) -> vk::Result {
    if result == vk::Result::SUCCESS {
        device.with_session(|session| session.note(device, None, Event::Wait));
    }
    result
}

pub(super) unsafe extern "system" fn queue_wait_idle(handle: vk::Queue) -> vk::Result {
    // SAFETY: the program keeps this function's contract.
    unsafe {
        let Some(queue) = chain::queue(handle) else { return Answer::ABSENT };
        let (device, in_use) = (&*queue.device, lock(&queue.in_use));
        let result = next!(device.queue_wait_idle(handle));
        drop(in_use);
        waited(device, result)
    }
}

pub(super) unsafe extern "system" fn device_wait_idle(handle: vk::Device) -> vk::Result {
    // SAFETY: the program keeps this function's contract.
    unsafe {
        let Some(device) = chain::device(handle) else { return Answer::ABSENT };
        let queues = lock(&device.queues).clone();
        let in_use: Vec<_> = queues.iter().map(|queue| lock(&queue.in_use)).collect();
        let result = next!(device.device_wait_idle(handle));
        drop(in_use);
        waited(&device, result)
    }
}

pub(super) unsafe extern "system" fn wait_for_fences(
    handle: vk::Device,
    count: u32,
    fences: *const vk::Fence,
    all: vk::Bool32,
    timeout: u64,
) -> vk::Result {
    // SAFETY: the program keeps this function's contract.
    unsafe {
        let Some(device) = chain::device(handle) else { return Answer::ABSENT };
        waited(&device, next!(device.wait_for_fences(handle, count, fences, all, timeout)))
    }
}

pub(super) unsafe extern "system" fn get_fence_status(
    handle: vk::Device,
    fence: vk::Fence,
) -> vk::Result {
    // SAFETY: the program keeps this function's contract.
    unsafe {
        let Some(device) = chain::device(handle) else { return Answer::ABSENT };
        waited(&device, next!(device.get_fence_status(handle, fence)))
    }
}

pub(super) unsafe extern "system" fn wait_semaphores(
    handle: vk::Device,
    info: *const vk::SemaphoreWaitInfo<'_>,
    timeout: u64,
) -> vk::Result {
    // SAFETY: the program keeps this function's contract.
    unsafe {
        let Some(device) = chain::device(handle) else { return Answer::ABSENT };
        waited(&device, next!(device.wait_semaphores(handle, info, timeout)))
    }
}

/// How wgpu waits when the work is already done.
pub(super) unsafe extern "system" fn get_semaphore_counter_value(
    handle: vk::Device,
    semaphore: vk::Semaphore,
    value: *mut u64,
) -> vk::Result {
    // SAFETY: the program keeps this function's contract.
    unsafe {
        let Some(device) = chain::device(handle) else { return Answer::ABSENT };
        waited(&device, next!(device.get_semaphore_counter_value(handle, semaphore, value)))
    }
}
