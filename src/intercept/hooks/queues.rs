//! Queues: their submits, presents and labels.

use std::sync::Arc;

use ash::vk::{self, Handle};

use crate::command_log::{Kind, Record, Run, Step};
use crate::gpu::{Completion, Execution};
use crate::intercept::batch::ends_a_frame;
use crate::intercept::device::Device;
use crate::intercept::dispatch::{Answer, next};
use crate::intercept::frame_log::Entry;
use crate::intercept::queue::Queue;
use crate::intercept::registry::{self, QUEUES};
use crate::intercept::structures::{array, text};
use crate::intercept::submit::{about, submit};
use crate::sync::write;

macro_rules! submits {
    ($($hook:ident $batch:ident),+) => {$(
        pub(super) unsafe extern "system" fn $hook(
            handle: vk::Queue,
            count: u32,
            batches: *const vk::$batch,
            fence: vk::Fence,
        ) -> vk::Result {
            let Some((device, queue)) = registry::queue(handle) else { return Answer::ABSENT };
            // SAFETY: the program keeps this function's contract.
            unsafe {
                submit(&device, &queue, array(batches, count), |batches| {
                    next!(device.$hook(handle, batches.len() as u32, batches.as_ptr(), fence))
                })
            }
        }
    )+};
}
submits!(queue_submit SubmitInfo, queue_submit2 SubmitInfo2);

pub(super) unsafe extern "system" fn queue_present_khr(
    handle: vk::Queue,
    info: *const vk::PresentInfoKHR,
) -> vk::Result {
    let Some((device, queue)) = registry::queue(handle) else { return Answer::ABSENT };
    // SAFETY: the program keeps this function's contract.
    unsafe {
        // First, since the present may block while other threads go on to the next frame.
        device.with_session(|session| {
            ends_a_frame((*info).p_next).then(|| session.note(Entry::FrameBoundary));
            let swapchains = array((*info).p_swapchains, (*info).swapchain_count);
            swapchains.iter().for_each(|it| session.note(Entry::Present(it.as_raw())));
        });
        let result = (queue.enter(), next!(device.queue_present_khr(handle, info))).1;
        device.with_session(|session| session.do_chores());
        result
    }
}

/// A queue's label is a run with one step.
fn label(device: &Device, queue: &Arc<Queue>, step: impl FnOnce(&mut Record)) {
    device.with_session(|session| {
        let log = &mut *session.log.lock();
        if log.slot().is_some() && queue.can_be_profiled {
            let mut record = Record::default();
            step(&mut record);
            let recorded = Some((record.into(), Execution::new(Arc::default(), Completion::Frame)));
            log.append(Entry::Run(Run {
                queue: about(device, session, queue),
                recorded,
                is_hidden: false,
                name: None,
            }));
        }
    });
}

pub(super) unsafe extern "system" fn queue_begin_debug_utils_label_ext(
    handle: vk::Queue,
    info: *const vk::DebugUtilsLabelEXT,
) {
    let Some((device, queue)) = registry::queue(handle) else { return };
    device.with_session(|session| {
        session.note(Entry::Label(1));
        session.begin_frame(&queue, None)
    });
    // SAFETY: the program keeps this function's contract.
    unsafe {
        label(&device, &queue, |it| it.begin(Kind::QueueLabel, &text((*info).p_label_name), None));
        let _in_use = queue.enter();
        next!(device.queue_begin_debug_utils_label_ext(handle, info))
    }
}

pub(super) unsafe extern "system" fn queue_end_debug_utils_label_ext(handle: vk::Queue) {
    let Some((device, queue)) = registry::queue(handle) else { return };
    label(&device, &queue, |it| it.steps.push(Step::End(Kind::QueueLabel)));
    device.with_session(|session| session.note(Entry::Label(-1)));
    let _in_use = queue.enter();
    // SAFETY: the program keeps this function's contract.
    unsafe { next!(device.queue_end_debug_utils_label_ext(handle)) }
}

fn add_queue(device: Arc<Device>, handle: vk::Queue, family: u32, index: u32) {
    if !handle.is_null() {
        let new = || (device.clone(), device.add_queue(handle, family, index));
        write(&QUEUES).entry(handle).or_insert_with(new);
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
        let Some(device) = registry::device(handle) else { return Answer::ABSENT };
        next!(device.get_device_queue(handle, family, index, queue));
        add_queue(device, *queue, family, index);
    }
}

pub(super) unsafe extern "system" fn get_device_queue2(
    handle: vk::Device,
    info: *const vk::DeviceQueueInfo2,
    queue: *mut vk::Queue,
) {
    // SAFETY: the program keeps this function's contract.
    unsafe {
        let Some(device) = registry::device(handle) else { return Answer::ABSENT };
        next!(device.get_device_queue2(handle, info, queue));
        add_queue(device, *queue, (*info).queue_family_index, (*info).queue_index);
    }
}
