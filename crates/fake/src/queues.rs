//! The queues of an NVIDIA GPU, played on the one queue that lavapipe has.

use ash::vk::{self, Handle, QueueFlags as Can};

use crate::loader::{array, real};
use crate::state::lock;

/// The flags and the queue count of each family.
const FAMILIES: [(u32, u32); 3] = [
    (Can::GRAPHICS.as_raw() | Can::COMPUTE.as_raw() | Can::TRANSFER.as_raw(), 2),
    (Can::TRANSFER.as_raw(), 1),
    (Can::COMPUTE.as_raw() | Can::TRANSFER.as_raw(), 1),
];

/// Its handle is the real queue's, plus its number.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Queue {
    Main,
    SecondGraphics,
    Transfer,
    Compute,
}

impl Queue {
    /// The played queue, and the real one.
    pub fn of(handle: vk::Queue) -> (Self, vk::Queue) {
        let all = [Queue::Main, Queue::SecondGraphics, Queue::Transfer, Queue::Compute];
        (all[handle.as_raw() as usize % 4], vk::Queue::from_raw(handle.as_raw() / 4 * 4))
    }
}

pub(crate) unsafe extern "system" fn families(
    physical: vk::PhysicalDevice,
    count: *mut u32,
    families: *mut vk::QueueFamilyProperties,
) {
    *count = FAMILIES.len() as u32;
    if families.is_null() {
        return;
    }
    let mut first = vk::QueueFamilyProperties::default();
    real!(PFN_vkGetPhysicalDeviceQueueFamilyProperties)(physical, &mut 1, &mut first);
    for (at, (flags, queue_count)) in FAMILIES.into_iter().enumerate() {
        let queue_flags = Can::from_raw(flags);
        families.add(at).write(vk::QueueFamilyProperties { queue_flags, queue_count, ..first });
    }
}

pub(crate) unsafe extern "system" fn create_device(
    physical: vk::PhysicalDevice,
    info: *const vk::DeviceCreateInfo<'_>,
    allocator: *const vk::AllocationCallbacks<'_>,
    device: *mut vk::Device,
) -> vk::Result {
    let queues = [vk::DeviceQueueCreateInfo::default().queue_priorities(&[1.0])];
    real!(PFN_vkCreateDevice)(physical, &(*info).queue_create_infos(&queues), allocator, device)
}

pub(crate) unsafe extern "system" fn get(
    device: vk::Device,
    family: u32,
    index: u32,
    queue: *mut vk::Queue,
) {
    real!(PFN_vkGetDeviceQueue)(device, 0, 0, queue);
    let number = if family == 0 { index } else { family + 1 };
    *queue = vk::Queue::from_raw((*queue).as_raw() + u64::from(number));
}

pub(crate) unsafe extern "system" fn create_command_pool(
    device: vk::Device,
    info: *const vk::CommandPoolCreateInfo<'_>,
    allocator: *const vk::AllocationCallbacks<'_>,
    pool: *mut vk::CommandPool,
) -> vk::Result {
    real!(PFN_vkCreateCommandPool)(device, &(*info).queue_family_index(0), allocator, pool)
}

pub(crate) unsafe extern "system" fn create_buffer(
    device: vk::Device,
    info: *const vk::BufferCreateInfo<'_>,
    allocator: *const vk::AllocationCallbacks<'_>,
    buffer: *mut vk::Buffer,
) -> vk::Result {
    let info = (*info).sharing_mode(vk::SharingMode::EXCLUSIVE);
    real!(PFN_vkCreateBuffer)(device, &info, allocator, buffer)
}

pub(crate) unsafe extern "system" fn submit(
    queue: vk::Queue,
    count: u32,
    submits: *const vk::SubmitInfo<'_>,
    fence: vk::Fence,
) -> vk::Result {
    let batches = array(submits, count).iter();
    let batches = batches.map(|it| array(it.p_command_buffers, it.command_buffer_count).to_vec());
    real!(PFN_vkQueueSubmit)(play(queue, batches, fence), count, submits, fence)
}

pub(crate) unsafe extern "system" fn submit2(
    queue: vk::Queue,
    count: u32,
    submits: *const vk::SubmitInfo2<'_>,
    fence: vk::Fence,
) -> vk::Result {
    let batches = array(submits, count).iter().map(|batch| {
        let infos = array(batch.p_command_buffer_infos, batch.command_buffer_info_count);
        infos.iter().map(|info| info.command_buffer).collect()
    });
    real!(PFN_vkQueueSubmit2)(play(queue, batches, fence), count, submits, fence)
}

/// Gives the real queue.
unsafe fn play(
    queue: vk::Queue,
    batches: impl Iterator<Item = Vec<vk::CommandBuffer>>,
    fence: vk::Fence,
) -> vk::Queue {
    let (played, queue) = Queue::of(queue);
    lock().timeline.fences.remove(&fence);
    for buffers in batches {
        // The timeline writes at once, ahead of earlier submissions that may still read there.
        if lock().timeline.copies_timestamps(&buffers) {
            let _ = real!(PFN_vkQueueWaitIdle)(queue);
        }
        let mut state = lock();
        let done = state.submit(played, &buffers);
        state.timeline.fences.insert(fence, done);
    }
    queue
}

/// What is submitted after a wait runs after what was waited for.
pub(crate) unsafe extern "system" fn wait_for_fences(
    device: vk::Device,
    count: u32,
    fences: *const vk::Fence,
    all: vk::Bool32,
    limit: u64,
) -> vk::Result {
    for fence in array(fences, count) {
        let mut state = lock();
        if let Some(done) = state.timeline.fences.remove(fence) {
            state.wait_until(done);
        }
    }
    real!(PFN_vkWaitForFences)(device, count, fences, all, limit)
}
