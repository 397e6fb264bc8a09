//! A buffer that the GPU copies to and from, and the host reads.

use std::sync::Arc;

use ash::vk;

use super::device::Gpu;
use super::owned::Owned;
use crate::{Error, Result};

pub(super) struct HostBuffer {
    pub buffer: Owned<vk::Buffer>,
    _memory: Owned<vk::DeviceMemory>,
    words: *const u64,
    pub len: usize,
}

// SAFETY: the mapping is tied to no thread, and the host only reads it.
unsafe impl Send for HostBuffer {}
// SAFETY: as above.
unsafe impl Sync for HostBuffer {}

impl HostBuffer {
    /// Makes a buffer of `len` zeroed 64-bit words.
    pub fn new(gpu: &Arc<Gpu>, len: usize) -> Result<Self> {
        let usage = vk::BufferUsageFlags::TRANSFER_SRC | vk::BufferUsageFlags::TRANSFER_DST;
        let info = vk::BufferCreateInfo::default().size(8 * len as u64).usage(usage);
        let wanted = vk::MemoryPropertyFlags::HOST_VISIBLE | vk::MemoryPropertyFlags::HOST_COHERENT;
        // SAFETY: the guards keep the device alive, and the mapping covers the buffer.
        unsafe {
            let buffer = gpu.create("vkCreateBuffer", ash::Device::destroy_buffer, |device| {
                device.create_buffer(&info, None)
            })?;
            let needs = gpu.guard()?.device.get_buffer_memory_requirements(*buffer);
            let types = gpu.facts.memory.memory_types_as_slice();
            // Vulkan guarantees such a type for every buffer.
            let fits = |&index: &u32| {
                needs.memory_type_bits >> index & 1 != 0
                    && types[index as usize].property_flags.contains(wanted)
            };
            let info = vk::MemoryAllocateInfo::default()
                .allocation_size(needs.size)
                .memory_type_index((0..types.len() as u32).find(fits).unwrap_or(0));
            let memory = gpu.create("vkAllocateMemory", ash::Device::free_memory, |device| {
                device.allocate_memory(&info, None)
            })?;
            let bound = gpu.guard()?.device.bind_buffer_memory(*buffer, *memory, 0);
            bound.map_err(Error::vulkan("vkBindBufferMemory"))?;
            let guard = gpu.guard()?;
            let mapped = guard.device.map_memory(*memory, 0, vk::WHOLE_SIZE, <_>::default());
            let words = mapped.map_err(Error::vulkan("vkMapMemory"))?.cast::<u64>();
            words.write_bytes(0, len);
            Ok(Self { buffer, _memory: memory, words, len })
        }
    }

    /// # Safety
    /// The GPU must be done with the buffer.
    pub unsafe fn read(&self) -> Result<Vec<u64>> {
        let _mapped = self.buffer.gpu().guard()?;
        // SAFETY: the mapping holds `len` words.
        Ok(unsafe { std::slice::from_raw_parts(self.words, self.len) }.to_vec())
    }
}

/// Orders everything before it ahead of the transfers and host reads after it.
///
/// # Safety
/// `commands` must be recording, outside a render pass.
pub(super) unsafe fn transfer_barrier(device: &ash::Device, commands: vk::CommandBuffer) {
    use vk::{AccessFlags as Access, PipelineStageFlags as Stage};
    let memory = vk::MemoryBarrier::default()
        .src_access_mask(Access::TRANSFER_WRITE)
        .dst_access_mask(Access::TRANSFER_READ | Access::TRANSFER_WRITE | Access::HOST_READ);
    let (from, to) = (Stage::ALL_COMMANDS, Stage::TRANSFER | Stage::HOST);
    // SAFETY: passed on to the caller.
    unsafe { device.cmd_pipeline_barrier(commands, from, to, <_>::default(), &[memory], &[], &[]) };
}
