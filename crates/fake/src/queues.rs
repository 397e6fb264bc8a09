//! The queues of an NVIDIA GPU, played on the one queue that lavapipe has.

use ash::vk::{self, Handle, QueueFlags as Can};

use crate::real::real;

/// The flags and the queue count of each family.
const FAMILIES: [(u32, u32); 3] = [
    (Can::GRAPHICS.as_raw() | Can::COMPUTE.as_raw() | Can::TRANSFER.as_raw(), 2),
    (Can::TRANSFER.as_raw(), 1),
    (Can::COMPUTE.as_raw() | Can::TRANSFER.as_raw(), 1),
];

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
