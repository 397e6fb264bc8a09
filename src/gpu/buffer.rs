//! A buffer that the GPU writes to, and the host reads.

use std::sync::Arc;

use ash::vk;

use super::device::Gpu;
use super::owned::Owned;
use crate::{Error, Result};

pub(crate) struct HostBuffer {
    pub buffer: Owned<vk::Buffer>,
    _memory: Owned<vk::DeviceMemory>,
    words: *mut u64,
    pub len: usize,
}

// SAFETY: the mapping is tied to no thread, and its words are plain numbers.
unsafe impl Send for HostBuffer {}
// SAFETY: as above.
unsafe impl Sync for HostBuffer {}

impl HostBuffer {
    /// Makes a buffer of `len` zeroed 64-bit words.
    pub fn new(gpu: &Arc<Gpu>, len: usize) -> Result<Self> {
        Self::make(
            gpu,
            len,
            vk::BufferUsageFlags::TRANSFER_SRC | vk::BufferUsageFlags::TRANSFER_DST,
        )
    }

    fn make(gpu: &Arc<Gpu>, len: usize, usage: vk::BufferUsageFlags) -> Result<Self> {
        let is_for_shaders = usage.contains(vk::BufferUsageFlags::SHADER_DEVICE_ADDRESS);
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
            // Atomics over PCIe are slow.
            let is_far = |&index: &u32| {
                is_for_shaders
                    && !types[index as usize]
                        .property_flags
                        .contains(vk::MemoryPropertyFlags::DEVICE_LOCAL)
            };
            let mut addressed = vk::MemoryAllocateFlagsInfo::default()
                .flags(vk::MemoryAllocateFlags::DEVICE_ADDRESS);
            let info =
                vk::MemoryAllocateInfo::default().allocation_size(needs.size).memory_type_index(
                    (0..types.len() as u32).filter(fits).min_by_key(is_far).unwrap_or(0),
                );
            let info = if is_for_shaders { info.push_next(&mut addressed) } else { info };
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

/// For words that shaders add to. The host may meet them there, so it reads and writes whole words.
#[cfg(feature = "lines")]
impl HostBuffer {
    /// Gives its address too. The device must have `VK_KHR_buffer_device_address` and its feature.
    pub fn with_address(
        gpu: &Arc<Gpu>,
        len: usize,
        usage: vk::BufferUsageFlags,
    ) -> Result<(Self, u64)> {
        let (made, handles) = (
            Self::make(gpu, len, usage | vk::BufferUsageFlags::SHADER_DEVICE_ADDRESS)?,
            gpu.guard()?,
        );
        let addresses =
            ash::khr::buffer_device_address::Device::new(&handles.instance, &handles.device);
        let info = vk::BufferDeviceAddressInfo::default().buffer(*made.buffer);
        // SAFETY: the guard keeps the device alive, and the buffer was made for this.
        Ok((made, unsafe { addresses.get_buffer_device_address(&info) }))
    }

    /// Does nothing once the device has ended.
    pub fn write(&self, first: usize, words: &[u64]) {
        let Ok(_mapped) = self.buffer.gpu().guard() else { return };
        // SAFETY: the mapping holds `len` words.
        (first..self.len)
            .zip(words)
            .for_each(|(at, &word)| unsafe { self.words.add(at).write_volatile(word) });
    }

    pub fn read_part(&self, words: std::ops::Range<usize>) -> Option<Vec<u64>> {
        let _mapped = self.buffer.gpu().guard().ok().filter(|_| words.end <= self.len)?;
        // SAFETY: as above.
        Some(words.map(|at| unsafe { self.words.add(at).read_volatile() }).collect())
    }
}
