//! The calls that give the played queues work, signal it, or wait for it.

use std::collections::HashSet;
use std::ffi::c_void;
use std::sync::{LazyLock, Mutex};
use std::time::Duration;

use ash::vk::{self, Handle, TaggedStructure};

use crate::real::{array, real};
use crate::scheduler::{self, Batch, Values, update, wait_while};
use crate::state::lock;
use crate::timeline::Queue;

/// A call on a queue, during which Vulkan allows no other. Validation sees only the real queue.
struct Call(vk::Queue);

static IN_CALLS: LazyLock<Mutex<HashSet<vk::Queue>>> = LazyLock::new(Mutex::default);

impl Call {
    fn on(queue: vk::Queue) -> Self {
        if !IN_CALLS.lock().unwrap().insert(queue) {
            lock().violations.push("two threads use a queue at once".into());
        }
        Self(queue)
    }
}

impl Drop for Call {
    fn drop(&mut self) {
        IN_CALLS.lock().unwrap().remove(&self.0);
    }
}

unsafe fn find<'a, T: TaggedStructure>(chain: *const c_void) -> Option<&'a T> {
    let first = chain.cast::<vk::BaseInStructure>().as_ref();
    let mut all = std::iter::successors(first, |it| it.p_next.as_ref());
    all.find(|it| it.s_type == T::STRUCTURE_TYPE).map(|it| &*std::ptr::from_ref(it).cast())
}

fn with_values(semaphores: &[vk::Semaphore], values: &[u64]) -> Values {
    semaphores.iter().copied().zip(values.iter().copied().chain(std::iter::repeat(0))).collect()
}

unsafe fn enqueue(queue: vk::Queue, mut batches: Vec<Batch>, fence: vk::Fence) -> vk::Result {
    let _call = Call::on(queue);
    if Queue::of(queue).0 == Queue::Main {
        lock().timeline.queue_thread = Some(std::thread::current().id());
    }
    let last = Batch { fence, ..batches.pop().unwrap_or_default() };
    let batches = batches.into_iter().chain([last]).map(|batch| Batch { queue, ..batch });
    update(|scheduler| scheduler.waiting.extend(batches));
    vk::Result::SUCCESS
}

pub(crate) unsafe extern "system" fn submit(
    queue: vk::Queue,
    count: u32,
    submits: *const vk::SubmitInfo<'_>,
    fence: vk::Fence,
) -> vk::Result {
    let batch = |it: &vk::SubmitInfo| {
        let values =
            find::<vk::TimelineSemaphoreSubmitInfo>(it.p_next).copied().unwrap_or_default();
        Batch {
            waits: with_values(
                array(it.p_wait_semaphores, it.wait_semaphore_count),
                array(values.p_wait_semaphore_values, values.wait_semaphore_value_count),
            ),
            buffers: array(it.p_command_buffers, it.command_buffer_count).into(),
            signals: with_values(
                array(it.p_signal_semaphores, it.signal_semaphore_count),
                array(values.p_signal_semaphore_values, values.signal_semaphore_value_count),
            ),
            ..Batch::default()
        }
    };
    enqueue(queue, array(submits, count).iter().map(batch).collect(), fence)
}

pub(crate) unsafe extern "system" fn submit2(
    queue: vk::Queue,
    count: u32,
    submits: *const vk::SubmitInfo2<'_>,
    fence: vk::Fence,
) -> vk::Result {
    let values = |infos: &[vk::SemaphoreSubmitInfo]| {
        infos.iter().map(|it| (it.semaphore, it.value)).collect()
    };
    let batch = |it: &vk::SubmitInfo2| {
        let buffers = array(it.p_command_buffer_infos, it.command_buffer_info_count);
        Batch {
            waits: values(array(it.p_wait_semaphore_infos, it.wait_semaphore_info_count)),
            buffers: buffers.iter().map(|it| it.command_buffer).collect(),
            signals: values(array(it.p_signal_semaphore_infos, it.signal_semaphore_info_count)),
            ..Batch::default()
        }
    };
    enqueue(queue, array(submits, count).iter().map(batch).collect(), fence)
}

/// Only simulated: it has no images.
pub(crate) unsafe extern "system" fn create_swapchain(
    _: vk::Device,
    _: *const c_void,
    _: *const c_void,
    swapchain: *mut vk::SwapchainKHR,
) -> vk::Result {
    *swapchain = vk::SwapchainKHR::from_raw(1);
    vk::Result::SUCCESS
}

/// It blocks until its queue has got this far, as a present to a full swapchain does.
pub(crate) unsafe extern "system" fn present(
    queue: vk::Queue,
    info: *const vk::PresentInfoKHR<'_>,
) -> vk::Result {
    let waits = with_values(array((*info).p_wait_semaphores, (*info).wait_semaphore_count), &[]);
    _ = enqueue(queue, vec![Batch { waits, ..Batch::default() }], vk::Fence::null());
    queue_wait_idle(queue)
}

pub(crate) unsafe extern "system" fn create_semaphore(
    device: vk::Device,
    info: *const vk::SemaphoreCreateInfo<'_>,
    allocator: *const vk::AllocationCallbacks<'_>,
    semaphore: *mut vk::Semaphore,
) -> vk::Result {
    let result = real!(PFN_vkCreateSemaphore)(device, info, allocator, semaphore);
    let kind = find::<vk::SemaphoreTypeCreateInfo>((*info).p_next);
    let timeline = kind.filter(|it| it.semaphore_type == vk::SemaphoreType::TIMELINE);
    let timelines = &mut scheduler::lock().timelines;
    timelines.remove(&*semaphore);
    timelines.extend(timeline.map(|it| (*semaphore, it.initial_value)));
    result
}

pub(crate) unsafe extern "system" fn signal_semaphore(
    device: vk::Device,
    info: *const vk::SemaphoreSignalInfo<'_>,
) -> vk::Result {
    update(|scheduler| {
        scheduler.timelines.insert((*info).semaphore, (*info).value);
        real!(PFN_vkSignalSemaphore)(device, info)
    })
}

pub(crate) unsafe extern "system" fn set_event(device: vk::Device, event: vk::Event) -> vk::Result {
    update(|scheduler| {
        scheduler.events.insert(event);
        real!(PFN_vkSetEvent)(device, event)
    })
}

pub(crate) unsafe extern "system" fn reset_event(
    device: vk::Device,
    event: vk::Event,
) -> vk::Result {
    scheduler::lock().events.remove(&event);
    real!(PFN_vkResetEvent)(device, event)
}

pub(crate) unsafe extern "system" fn destroy_event(
    device: vk::Device,
    event: vk::Event,
    allocator: *const vk::AllocationCallbacks<'_>,
) {
    scheduler::lock().events.remove(&event);
    real!(PFN_vkDestroyEvent)(device, event, allocator)
}

/// What is submitted after a wait runs after what was waited for.
pub(crate) unsafe extern "system" fn wait_for_fences(
    device: vk::Device,
    count: u32,
    fences: *const vk::Fence,
    all: vk::Bool32,
    limit: u64,
) -> vk::Result {
    assert!(count == 1 || all == vk::TRUE, "the fake plays waits for all fences only");
    let is_waiting = |all: &[Batch]| all.iter().any(|it| array(fences, count).contains(&it.fence));
    if wait_while(Duration::from_nanos(limit), is_waiting).is_none() {
        return vk::Result::TIMEOUT;
    }
    for fence in array(fences, count) {
        let mut state = lock();
        if let Some(done) = state.timeline.fences.remove(fence) {
            state.wait_until(done);
        }
    }
    real!(PFN_vkWaitForFences)(device, count, fences, all, limit)
}

pub(crate) unsafe extern "system" fn fence_status(
    device: vk::Device,
    fence: vk::Fence,
) -> vk::Result {
    match wait_for_fences(device, 1, &fence, vk::TRUE, 0) {
        vk::Result::TIMEOUT => vk::Result::NOT_READY,
        result => result,
    }
}

pub(crate) unsafe extern "system" fn queue_wait_idle(queue: vk::Queue) -> vk::Result {
    let _call = Call::on(queue);
    let _real_queue = wait_while(Duration::MAX, |all| all.iter().any(|it| it.queue == queue));
    real!(PFN_vkQueueWaitIdle)(Queue::of(queue).1)
}

pub(crate) unsafe extern "system" fn device_wait_idle(device: vk::Device) -> vk::Result {
    let _real_queue = wait_while(Duration::MAX, |all| !all.is_empty());
    real!(PFN_vkDeviceWaitIdle)(device)
}
