//! The renderer's device, and the Vulkan objects that the profiler makes on it.

use std::collections::HashMap;
use std::ops::Deref;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use ash::vk;
use nvperf_core::internal::{errors, lock};

use super::record::Recording;
use super::{Features, failed};
use crate::{Error, Result};

/// The builder's contract keeps these handles alive until [`Gpu::destroy_objects`].
pub(super) struct Gpu {
    pub entry: ash::Entry,
    pub instance: ash::Instance,
    pub physical: vk::PhysicalDevice,
    pub device: ash::Device,
    pub queue: vk::Queue,
    pub family: u32,
    pub family_properties: vk::QueueFamilyProperties,
    pub tick_ns: f64,
    /// Lavapipe takes a timestamp only when the next one flushes it, so each gets a follower.
    pub lazy_timestamps: bool,
    pub features: Features,
    pub max_ranges: u32,
    pub labels: Option<ash::ext::debug_utils::DeviceFn>,
    pub reusables: Mutex<Vec<Weak<Recording>>>,
    pub objects: Objects,
}

/// Every live object, so that a shutdown can destroy those that a `Frame` or `Reusable` still owns.
#[derive(Default)]
pub(super) struct Objects {
    live: Mutex<HashMap<u64, Object>>,
    next_key: AtomicU64,
    closing: AtomicBool,
}

#[derive(Clone, Copy)]
enum Object {
    Queries(vk::QueryPool),
    Commands(vk::CommandPool),
    Fence(vk::Fence),
    Buffer(vk::Buffer),
    Memory(vk::DeviceMemory),
}

/// Destroys its object when dropped, so it may only be dropped once the GPU is done with it.
pub(super) struct Owned<H> {
    handle: H,
    key: u64,
    gpu: Arc<Gpu>,
}

impl<H> Deref for Owned<H> {
    type Target = H;

    fn deref(&self) -> &H {
        &self.handle
    }
}

impl<H> Owned<H> {
    pub fn device(&self) -> &ash::Device {
        &self.gpu.device
    }
}

impl Owned<vk::Fence> {
    /// Whether the fence was signalled in time.
    pub fn wait(&self, limit: Duration) -> Result<bool> {
        self.gpu.wait(self.handle, limit)
    }
}

impl<H> Drop for Owned<H> {
    fn drop(&mut self) {
        let mut live = lock(&self.gpu.objects.live);
        if self.gpu.is_open()
            && let Some(object) = live.remove(&self.key)
        {
            self.gpu.destroy(object);
        }
    }
}

/// A buffer that the GPU copies to and from, and the host reads.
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
    /// # Safety
    /// The GPU must be done with the buffer, and the device not closed.
    pub unsafe fn words(&self) -> &[u64] {
        // SAFETY: the mapping holds `len` words.
        unsafe { std::slice::from_raw_parts(self.words, self.len) }
    }
}

impl Gpu {
    #[inline]
    pub fn is_open(&self) -> bool {
        !self.objects.closing.load(Ordering::Relaxed)
    }

    fn own<H: Copy>(self: &Arc<Self>, handle: H, kind: fn(H) -> Object) -> Owned<H> {
        let key = self.objects.next_key.fetch_add(1, Ordering::Relaxed);
        lock(&self.objects.live).insert(key, kind(handle));
        Owned { handle, key, gpu: self.clone() }
    }

    fn destroy(&self, object: Object) {
        // SAFETY: the object is this device's, no longer listed, and the GPU is done with it.
        unsafe {
            match object {
                Object::Queries(pool) => self.device.destroy_query_pool(pool, None),
                Object::Commands(pool) => self.device.destroy_command_pool(pool, None),
                Object::Fence(fence) => self.device.destroy_fence(fence, None),
                Object::Buffer(buffer) => self.device.destroy_buffer(buffer, None),
                Object::Memory(memory) => self.device.free_memory(memory, None),
            }
        }
    }

    pub fn query_pool(
        self: &Arc<Self>,
        info: vk::QueryPoolCreateInfo,
    ) -> Result<Owned<vk::QueryPool>> {
        // SAFETY: the device is alive.
        let pool = unsafe { self.device.create_query_pool(&info, None) };
        Ok(self.own(pool.map_err(failed("vkCreateQueryPool"))?, Object::Queries))
    }

    pub fn command_pool(self: &Arc<Self>) -> Result<Owned<vk::CommandPool>> {
        let info = vk::CommandPoolCreateInfo::default().queue_family_index(self.family);
        // SAFETY: the device is alive.
        let pool = unsafe { self.device.create_command_pool(&info, None) };
        Ok(self.own(pool.map_err(failed("vkCreateCommandPool"))?, Object::Commands))
    }

    pub fn fence(self: &Arc<Self>) -> Result<Owned<vk::Fence>> {
        Ok(self.own(self.raw_fence()?, Object::Fence))
    }

    fn raw_fence(&self) -> Result<vk::Fence> {
        // SAFETY: the device is alive.
        unsafe { self.device.create_fence(&Default::default(), None) }
            .map_err(failed("vkCreateFence"))
    }

    /// Makes a buffer of `len` zeroed 64-bit words.
    pub fn host_buffer(self: &Arc<Self>, len: usize) -> Result<HostBuffer> {
        let usage = vk::BufferUsageFlags::TRANSFER_SRC | vk::BufferUsageFlags::TRANSFER_DST;
        let info = vk::BufferCreateInfo::default().size(8 * len as u64).usage(usage);
        let wanted = vk::MemoryPropertyFlags::HOST_VISIBLE | vk::MemoryPropertyFlags::HOST_COHERENT;
        // SAFETY: the device is alive, and the mapping covers the buffer.
        unsafe {
            let buffer =
                self.device.create_buffer(&info, None).map_err(failed("vkCreateBuffer"))?;
            let buffer = self.own(buffer, Object::Buffer);
            let needs = self.device.get_buffer_memory_requirements(*buffer);
            let types =
                self.instance.get_physical_device_memory_properties(self.physical).memory_types;
            // Vulkan guarantees such a type for every buffer.
            let fits = |&index: &u32| {
                needs.memory_type_bits >> index & 1 != 0
                    && types[index as usize].property_flags.contains(wanted)
            };
            let info = vk::MemoryAllocateInfo::default()
                .allocation_size(needs.size)
                .memory_type_index((0..types.len() as u32).find(fits).unwrap_or(0));
            let memory =
                self.device.allocate_memory(&info, None).map_err(failed("vkAllocateMemory"))?;
            let memory = self.own(memory, Object::Memory);
            self.device
                .bind_buffer_memory(*buffer, *memory, 0)
                .map_err(failed("vkBindBufferMemory"))?;
            let mapped =
                self.device.map_memory(*memory, 0, vk::WHOLE_SIZE, vk::MemoryMapFlags::empty());
            let words = mapped.map_err(failed("vkMapMemory"))?.cast::<u64>();
            words.write_bytes(0, len);
            Ok(HostBuffer { buffer, _memory: memory, words, len })
        }
    }

    fn wait(&self, fence: vk::Fence, limit: Duration) -> Result<bool> {
        // SAFETY: the fence is this device's.
        match unsafe { self.device.wait_for_fences(&[fence], true, limit.as_nanos() as u64) } {
            Ok(()) => Ok(true),
            Err(vk::Result::TIMEOUT) => Ok(false),
            Err(result) => Err(failed("vkWaitForFences")(result)),
        }
    }

    /// # Safety
    /// The caller must have the queue to itself, and the command buffers must be executable.
    pub unsafe fn submit(&self, commands: &[vk::CommandBuffer], fence: vk::Fence) -> Result<()> {
        let submit = vk::SubmitInfo::default().command_buffers(commands);
        // SAFETY: passed on to the caller.
        unsafe { self.device.queue_submit(self.queue, &[submit], fence) }
            .map_err(failed("vkQueueSubmit"))
    }

    /// Makes recording inert, and keeps drops from destroying objects.
    pub fn freeze_objects(&self) {
        let _no_drop_is_halfway = lock(&self.objects.live);
        self.objects.closing.store(true, Ordering::Relaxed);
    }

    /// Destroys every object once the queue has drained, or leaks them if it does not in time.
    ///
    /// # Safety
    /// The caller must have the queue to itself, and no other thread may use the objects.
    pub unsafe fn destroy_objects(&self, limit: Duration) -> Result<()> {
        let objects = std::mem::take(&mut *lock(&self.objects.live));
        if objects.is_empty() {
            return Ok(());
        }
        let fence = self.raw_fence()?;
        // SAFETY: passed on to the caller.
        match unsafe { self.submit(&[], fence) }.and_then(|()| self.wait(fence, limit)) {
            Ok(true) => {}
            Err(Error::Vulkan { result, .. }) if result.is_device_lost() => {}
            Ok(false) => {
                return Err(errors::timeout(
                    "the queue to drain, and leaked the profiler's objects",
                ));
            }
            Err(error) => return Err(error),
        }
        objects.into_values().chain([Object::Fence(fence)]).for_each(|object| self.destroy(object));
        Ok(())
    }
}
