use std::sync::Arc;

use ash::vk;

use crate::error::{Error, Result, failed};
use crate::gpu::Gpu;

/// A storage buffer. Clones share it.
#[derive(Clone)]
pub struct Buffer(Arc<Allocation>);

struct Allocation {
    gpu: Gpu,
    handle: vk::Buffer,
    memory: vk::DeviceMemory,
    bytes: u64,
}

impl Gpu {
    /// A device-local storage buffer with every 32-bit word set to `word`.
    pub fn buffer(&self, bytes: u64, word: u32) -> Result<Buffer> {
        let limit = u64::from(self.properties.limits.max_storage_buffer_range);
        if bytes == 0 || !bytes.is_multiple_of(4) || bytes > limit {
            return Err(Error::Unsupported(format!(
                "a buffer of {bytes} bytes (sizes are multiples of 4, from 4 to {limit})"
            )));
        }
        let Buffer(buffer) = self.create_buffer(bytes, vk::MemoryPropertyFlags::DEVICE_LOCAL)?;
        // SAFETY: the buffer outlives the wait.
        self.submit_and_wait(|commands| unsafe {
            self.device.cmd_fill_buffer(commands, buffer.handle, 0, bytes, word);
            self.barrier(commands);
        })?;
        Ok(Buffer(buffer))
    }

    /// A buffer in the host's memory, with undefined contents.
    pub fn host_buffer(&self, bytes: std::num::NonZeroU64) -> Result<Buffer> {
        use vk::MemoryPropertyFlags as Memory;
        self.create_buffer(bytes.get(), Memory::HOST_VISIBLE | Memory::HOST_COHERENT)
    }

    fn create_buffer(&self, bytes: u64, flags: vk::MemoryPropertyFlags) -> Result<Buffer> {
        use vk::BufferUsageFlags as Usage;
        let mut info = vk::BufferCreateInfo::default()
            .size(bytes)
            .usage(Usage::STORAGE_BUFFER | Usage::TRANSFER_SRC | Usage::TRANSFER_DST);
        if self.families.len() > 1 {
            info =
                info.sharing_mode(vk::SharingMode::CONCURRENT).queue_family_indices(&self.families);
        }
        // SAFETY: the handles are this device's, and `Allocation` frees them on every path.
        unsafe {
            let handle =
                self.device.create_buffer(&info, None).map_err(failed("vkCreateBuffer"))?;
            let mut made = Allocation { gpu: self.clone(), handle, memory: <_>::default(), bytes };
            made.memory =
                self.allocate(self.device.get_buffer_memory_requirements(handle), flags)?;
            self.device
                .bind_buffer_memory(handle, made.memory, 0)
                .map_err(failed("vkBindBufferMemory"))?;
            Ok(Buffer(Arc::new(made)))
        }
    }

    pub(crate) fn allocate(
        &self,
        needs: vk::MemoryRequirements,
        flags: vk::MemoryPropertyFlags,
    ) -> Result<vk::DeviceMemory> {
        // SAFETY: the physical device belongs to the instance.
        let memory = unsafe { self.instance.get_physical_device_memory_properties(self.physical) };
        let (index, _) = (0..)
            .zip(memory.memory_types_as_slice())
            .find(|(at, t)| {
                needs.memory_type_bits >> at & 1 == 1 && t.property_flags.contains(flags)
            })
            .ok_or_else(|| Error::Unsupported(format!("{flags:?} memory")))?;
        let info =
            vk::MemoryAllocateInfo::default().allocation_size(needs.size).memory_type_index(index);
        // SAFETY: the memory type exists.
        unsafe { self.device.allocate_memory(&info, None) }.map_err(failed("vkAllocateMemory"))
    }

    /// Runs `copy` into a host buffer of `bytes`, after all earlier work, and returns the contents.
    pub(crate) fn download(
        &self,
        bytes: u64,
        copy: impl FnOnce(vk::CommandBuffer, vk::Buffer),
    ) -> Result<Vec<u8>> {
        use vk::MemoryPropertyFlags as Memory;
        let Buffer(host) =
            self.create_buffer(bytes, Memory::HOST_VISIBLE | Memory::HOST_COHERENT)?;
        // SAFETY: the buffer outlives the wait, after which its coherent memory holds `bytes`.
        unsafe {
            self.submit_and_wait(|commands| {
                self.barrier(commands);
                copy(commands, host.handle);
                self.barrier(commands);
            })?;
            let mapped = self.device.map_memory(host.memory, 0, bytes, <_>::default());
            let mapped = mapped.map_err(failed("vkMapMemory"))?.cast::<u8>();
            Ok(std::slice::from_raw_parts(mapped, bytes as usize).to_vec())
        }
    }
}

impl Buffer {
    /// The Vulkan buffer.
    pub fn handle(&self) -> vk::Buffer {
        self.0.handle
    }

    /// The contents, once all that was submitted to the main queue is done.
    pub fn read(&self) -> Result<Vec<u32>> {
        let Allocation { gpu, handle, bytes, .. } = &*self.0;
        let region = [vk::BufferCopy::default().size(*bytes)];
        // SAFETY: both buffers have this size, and outlive the wait.
        let contents = gpu.download(*bytes, |commands, host| unsafe {
            gpu.device.cmd_copy_buffer(commands, *handle, host, &region);
        })?;
        Ok(contents.as_chunks().0.iter().copied().map(u32::from_ne_bytes).collect())
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        // SAFETY: whoever records promises that the buffer outlives the execution.
        unsafe {
            self.gpu.device.destroy_buffer(self.handle, None);
            self.gpu.device.free_memory(self.memory, None);
        }
    }
}
