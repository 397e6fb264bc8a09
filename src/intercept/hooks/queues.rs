//! Queues: their submits, presents and labels.

use std::ffi::c_void;
use std::sync::Arc;

use ash::vk::{self, Handle};

use super::{Answer, array, find_in_chain, label};
use crate::intercept::chain;
use crate::intercept::device::Queue;
use crate::intercept::frames::Event;
use crate::intercept::recorder::Kind;
use crate::intercept::submit::Submission;
use crate::sync::lock;

/// # Safety
/// `chain` must be valid.
unsafe fn ends_a_frame(chain: *const c_void) -> bool {
    // SAFETY: passed on to the caller.
    let boundary = unsafe { find_in_chain::<vk::FrameBoundaryEXT<'_>>(chain) };
    boundary.is_some_and(|it| it.flags.contains(vk::FrameBoundaryFlagsEXT::FRAME_END))
}

/// Tells the session of what `call` submits.
///
/// # Safety
/// The caller must have the queue to itself, and `call` must submit just that.
unsafe fn submit(
    queue: &Arc<Queue>,
    mut submission: Submission,
    ends_frame: bool,
    call: impl FnOnce() -> vk::Result,
) -> vk::Result {
    let device = &*queue.device;
    if !device.is_profiled() {
        return call();
    }
    // Held across the call, so that no frame ends on another thread in the middle of it.
    let (mut session, launches) = (lock(&device.session), submission.launches());
    let has_buffers = !submission.buffers.is_empty();
    if has_buffers && queue.can_be_profiled {
        device.contain(|| session.before_submit(device, queue, launches));
    }
    let result = call();
    if result == vk::Result::SUCCESS {
        device.contain(|| {
            if has_buffers {
                submission.find_repeats();
                // SAFETY: passed on to the caller.
                unsafe { session.after_submit(device, queue, &submission.buffers, launches) };
            }
            if ends_frame {
                session.note(device, Some(queue), Event::Boundary);
            }
        });
    }
    result
}

pub(super) unsafe extern "system" fn queue_submit(
    handle: vk::Queue,
    count: u32,
    batches: *const vk::SubmitInfo<'_>,
    fence: vk::Fence,
) -> vk::Result {
    // SAFETY: the program keeps this function's contract.
    unsafe {
        let Some(queue) = chain::queue(handle) else { return Answer::ABSENT };
        let (device, _in_use) = (&*queue.device, lock(&queue.in_use));
        let (given, mut submission) = (array(batches, count), Submission::default());
        let own =
            |batch: &vk::SubmitInfo<'_>| array(batch.p_command_buffers, batch.command_buffer_count);
        given
            .iter()
            .zip(0..)
            .for_each(|(batch, at)| submission.add_batch(at, own(batch).iter().copied()));
        let ends_frame = given.iter().any(|batch| ends_a_frame(batch.p_next));
        if submission.is_unchanged() {
            return submit(&queue, submission, ends_frame, || {
                next!(device.queue_submit(handle, count, batches, fence))
            });
        }
        let lists = Vec::from_iter(
            given
                .iter()
                .zip(0..)
                .map(|(batch, at)| submission.with_preambles(at, own(batch), |it| it)),
        );
        let (mut changed, mut ahead) = (Vec::new(), Vec::new());
        for (batch, list) in given.iter().zip(&lists) {
            // That structure has an entry for each command buffer, so ours get a batch of their own.
            let is_fixed = find_in_chain::<vk::DeviceGroupSubmitInfo<'_>>(batch.p_next).is_some();
            ahead.extend(list.iter().filter(|it| is_fixed && !own(batch).contains(it)));
            changed.push(if is_fixed { *batch } else { batch.command_buffers(list) });
        }
        if !ahead.is_empty() {
            changed.insert(0, vk::SubmitInfo::default().command_buffers(&ahead));
        }
        submit(&queue, submission, ends_frame, || {
            next!(device.queue_submit(handle, changed.len() as u32, changed.as_ptr(), fence))
        })
    }
}

pub(super) unsafe extern "system" fn queue_submit2(
    handle: vk::Queue,
    count: u32,
    batches: *const vk::SubmitInfo2<'_>,
    fence: vk::Fence,
) -> vk::Result {
    // SAFETY: the program keeps this function's contract.
    unsafe {
        let Some(queue) = chain::queue(handle) else { return Answer::ABSENT };
        let (device, _in_use) = (&*queue.device, lock(&queue.in_use));
        let (given, mut submission) = (array(batches, count), Submission::default());
        let own = |at: usize| {
            array(given[at].p_command_buffer_infos, given[at].command_buffer_info_count)
        };
        (0..given.len())
            .for_each(|at| submission.add_batch(at, own(at).iter().map(|it| it.command_buffer)));
        let ends_frame = given.iter().any(|batch| ends_a_frame(batch.p_next));
        if submission.is_unchanged() {
            return submit(&queue, submission, ends_frame, || {
                next!(device.queue_submit2(handle, count, batches, fence))
            });
        }
        let entry = |buffer| vk::CommandBufferSubmitInfo::default().command_buffer(buffer);
        let lists = Vec::from_iter(
            (0..given.len()).map(|at| submission.with_preambles(at, own(at), entry)),
        );
        let changed = Vec::from_iter(
            given.iter().zip(&lists).map(|(batch, list)| batch.command_buffer_infos(list)),
        );
        submit(&queue, submission, ends_frame, || {
            next!(device.queue_submit2(handle, count, changed.as_ptr(), fence))
        })
    }
}

pub(super) unsafe extern "system" fn queue_present_khr(
    handle: vk::Queue,
    info: *const vk::PresentInfoKHR<'_>,
) -> vk::Result {
    // SAFETY: the program keeps this function's contract.
    unsafe {
        let Some(queue) = chain::queue(handle) else { return Answer::ABSENT };
        let (device, _in_use) = (&*queue.device, lock(&queue.in_use));
        let result = next!(device.queue_present_khr(handle, info));
        let events = ends_a_frame((*info).p_next)
            .then_some(Event::Boundary)
            .into_iter()
            .chain([Event::Present]);
        device.with_session(|session| {
            events.for_each(|event| session.note(device, Some(&queue), event))
        });
        result
    }
}

pub(super) unsafe extern "system" fn queue_bind_sparse(
    handle: vk::Queue,
    count: u32,
    infos: *const vk::BindSparseInfo<'_>,
    fence: vk::Fence,
) -> vk::Result {
    // SAFETY: the program keeps this function's contract.
    unsafe {
        let Some(queue) = chain::queue(handle) else { return Answer::ABSENT };
        let (device, _in_use) = (&*queue.device, lock(&queue.in_use));
        next!(device.queue_bind_sparse(handle, count, infos, fence))
    }
}

pub(super) unsafe extern "system" fn queue_begin_debug_utils_label_ext(
    handle: vk::Queue,
    info: *const vk::DebugUtilsLabelEXT<'_>,
) {
    // SAFETY: the program keeps this function's contract.
    unsafe {
        let Some(queue) = chain::queue(handle) else { return Answer::ABSENT };
        let (device, _in_use) = (&*queue.device, lock(&queue.in_use));
        device.with_session(|session| {
            session
                .stream(device, &queue)
                .map(|it| it.begin(Kind::QueueLabel, label((*info).p_label_name), None))
        });
        next!(device.queue_begin_debug_utils_label_ext(handle, info))
    }
}

pub(super) unsafe extern "system" fn queue_end_debug_utils_label_ext(handle: vk::Queue) {
    // SAFETY: the program keeps this function's contract.
    unsafe {
        let Some(queue) = chain::queue(handle) else { return Answer::ABSENT };
        let (device, _in_use) = (&*queue.device, lock(&queue.in_use));
        device.with_session(|session| session.end_queue_label(&queue));
        next!(device.queue_end_debug_utils_label_ext(handle))
    }
}

pub(super) unsafe extern "system" fn queue_insert_debug_utils_label_ext(
    handle: vk::Queue,
    info: *const vk::DebugUtilsLabelEXT<'_>,
) {
    // SAFETY: the program keeps this function's contract.
    unsafe {
        let Some(queue) = chain::queue(handle) else { return Answer::ABSENT };
        let (device, _in_use) = (&*queue.device, lock(&queue.in_use));
        next!(device.queue_insert_debug_utils_label_ext(handle, info))
    }
}

pub(super) unsafe extern "system" fn get_device_queue(
    handle: vk::Device,
    family: u32,
    index: u32,
    queue: *mut vk::Queue,
) {
    // SAFETY: the program keeps this function's contract.
    unsafe {
        let Some(device) = chain::device(handle) else { return Answer::ABSENT };
        next!(device.get_device_queue(handle, family, index, queue));
        chain::add_queue(&device, *queue, family, index);
    }
}

pub(super) unsafe extern "system" fn get_device_queue2(
    handle: vk::Device,
    info: *const vk::DeviceQueueInfo2<'_>,
    queue: *mut vk::Queue,
) {
    // SAFETY: the program keeps this function's contract.
    unsafe {
        let Some(device) = chain::device(handle) else { return Answer::ABSENT };
        next!(device.get_device_queue2(handle, info, queue));
        if !(*queue).is_null() {
            chain::add_queue(&device, *queue, (*info).queue_family_index, (*info).queue_index);
        }
    }
}

pub(super) unsafe extern "system" fn create_swapchain_khr(
    handle: vk::Device,
    info: *const vk::SwapchainCreateInfoKHR<'_>,
    allocator: *const vk::AllocationCallbacks<'_>,
    swapchain: *mut vk::SwapchainKHR,
) -> vk::Result {
    // SAFETY: the program keeps this function's contract.
    unsafe {
        let Some(device) = chain::device(handle) else { return Answer::ABSENT };
        lock(&device.session).frames.has_swapchain = true;
        next!(device.create_swapchain_khr(handle, info, allocator, swapchain))
    }
}
