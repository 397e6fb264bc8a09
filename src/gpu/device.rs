//! The renderer's handles, which can be reached only through a guard.

use std::ops::Deref;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{RwLock, RwLockReadGuard, TryLockError};
use std::time::{Duration, Instant};

use ash::vk;

use crate::sdk::physical::is_nvidia;
use crate::sdk::requirements::Features;
use crate::sync::{Lock, read};
use crate::{Error, Result};

const DEFAULT_MAX_RANGES: u32 = 16_384;

/// The builder's contract keeps these alive until the shutdown returns.
pub(crate) struct Handles {
    pub entry: ash::Entry,
    pub instance: ash::Instance,
    pub physical: vk::PhysicalDevice,
    pub device: ash::Device,
}

impl Handles {
    /// # Safety
    /// The caller must have this queue of the device to itself, and the command buffers must be
    /// executable.
    pub(super) unsafe fn submit(
        &self,
        queue: vk::Queue,
        commands: &[vk::CommandBuffer],
        fence: vk::Fence,
    ) -> Result<()> {
        let batch = [vk::SubmitInfo::default().command_buffers(commands)];
        // SAFETY: passed on to the caller.
        unsafe { self.device.queue_submit(queue, &batch[..commands.len().min(1)], fence) }
            .map_err(Error::vulkan("vkQueueSubmit"))
    }

    /// Whether a fence of this device was signalled in time.
    pub(super) fn wait(&self, fence: vk::Fence, limit: Duration) -> Result<bool> {
        // SAFETY: the device is alive, and the fence is its own.
        match unsafe { self.device.wait_for_fences(&[fence], true, limit.as_nanos() as u64) } {
            Ok(()) => Ok(true),
            Err(vk::Result::TIMEOUT) => Ok(false),
            Err(result) => Err(Error::vulkan("vkWaitForFences")(result)),
        }
    }
}

/// Destroys one object. The GPU must be done with it.
pub(super) type Destroy = Box<dyn FnOnce(&ash::Device) + Send + Sync>;

/// What is known of the device with no further call.
pub(crate) struct Facts {
    pub properties: vk::PhysicalDeviceProperties,
    pub memory: vk::PhysicalDeviceMemoryProperties,
    pub families: Vec<vk::QueueFamilyProperties>,
    pub is_nvidia: bool,
    pub features: Features,
    pub max_ranges: u32,
    /// Its command buffers belong to no frame, and the loader does not see the profiler's own.
    pub is_intercepted: bool,
    /// Set if the device has `hostQueryReset`.
    #[cfg_attr(not(feature = "intercept"), expect(dead_code))]
    pub host_reset: Option<vk::PFN_vkResetQueryPool>,
}

impl Facts {
    /// # Safety
    /// The handles must be alive.
    pub unsafe fn new(handles: &Handles) -> Self {
        let Handles { instance, physical, .. } = handles;
        // SAFETY: passed on to the caller.
        unsafe {
            Self {
                properties: instance.get_physical_device_properties(*physical),
                memory: instance.get_physical_device_memory_properties(*physical),
                families: instance.get_physical_device_queue_family_properties(*physical),
                is_nvidia: is_nvidia(instance, *physical),
                features: Features::default(),
                max_ranges: DEFAULT_MAX_RANGES,
                is_intercepted: false,
                host_reset: None,
            }
        }
    }

    /// Lavapipe takes a timestamp only when the next one flushes it, so each gets a follower.
    pub(super) fn has_lazy_timestamps(&self) -> bool {
        self.properties.vendor_id == vk::VendorId::MESA.as_raw() as u32
    }

    /// Lavapipe gives the results of queries only once its queue is idle.
    #[cfg(feature = "intercept")]
    pub fn drains_to_read_queries(&self) -> bool {
        self.has_lazy_timestamps()
    }

    /// Whether its clock may follow its load. A GPU that the CPU plays has none.
    pub fn has_clocks(&self) -> bool {
        self.is_nvidia || self.properties.device_type != vk::PhysicalDeviceType::CPU
    }

    /// NVIDIA's drivers of the R570 branch cannot collect PCIe's counters.
    pub fn lacks_pcie_counters(&self) -> bool {
        self.is_nvidia && (570..575).contains(&(self.properties.driver_version >> 22))
    }

    pub fn family(&self, family: u32) -> vk::QueueFamilyProperties {
        self.families.get(family as usize).copied().unwrap_or_default()
    }

    /// Whether a family has timestamps, and can wait for events.
    pub fn can_profile(&self, family: u32) -> bool {
        let vk::QueueFamilyProperties { timestamp_valid_bits, queue_flags, .. } =
            self.family(family);
        timestamp_valid_bits > 0
            && queue_flags.intersects(vk::QueueFlags::GRAPHICS | vk::QueueFlags::COMPUTE)
    }

    /// The size of the largest heap on the device.
    #[cfg(feature = "bench")]
    pub fn local_memory_bytes(&self) -> Option<u64> {
        let heaps = self.memory.memory_heaps_as_slice().iter();
        let local = heaps.filter(|heap| heap.flags.contains(vk::MemoryHeapFlags::DEVICE_LOCAL));
        local.map(|heap| heap.size).max()
    }
}

pub(crate) struct Gpu {
    pub facts: Facts,
    /// A queue that cannot draw was added to the profiler.
    pub has_compute_queue: AtomicBool,
    /// How many objects have an owner, and those that lost theirs after the device was closed.
    pub(super) owned: AtomicUsize,
    pub(super) retired: Lock<Vec<Destroy>>,
    /// The least time that a timestamp has taken.
    pub(super) timestamp_ns: Lock<Option<u64>>,
    /// A run is read before the next overwrites its queries, never during that: lavapipe can hang.
    pub(super) reading: Lock<()>,
    handles: Handles,
    closed: AtomicBool,
    /// Each guard reads it.
    guards: RwLock<()>,
}

/// Keeps a shutdown from returning. Take one for each call, so that a thread that was held up past
/// the shutdown's patience makes no further one.
pub(crate) struct Guard<'a> {
    handles: &'a Handles,
    _held: RwLockReadGuard<'a, ()>,
}

impl Deref for Guard<'_> {
    type Target = Handles;

    fn deref(&self) -> &Handles {
        self.handles
    }
}

impl Gpu {
    /// # Safety
    /// The handles must stay alive until [`close`](Self::close) and [`reclaim`](Self::reclaim).
    pub unsafe fn new(handles: Handles, facts: Facts) -> Self {
        let (has_compute_queue, owned, retired, timestamp_ns, reading, closed, guards) =
            Default::default();
        Self {
            facts,
            has_compute_queue,
            owned,
            retired,
            timestamp_ns,
            reading,
            handles,
            closed,
            guards,
        }
    }

    #[inline]
    pub fn is_open(&self) -> bool {
        crate::ENABLED && !self.closed.load(Ordering::SeqCst)
    }

    /// The handles, unless the shutdown has begun.
    pub fn guard(&self) -> Result<Guard<'_>> {
        let _held = read(&self.guards);
        if !self.closed.load(Ordering::SeqCst) {
            Ok(Guard { handles: &self.handles, _held })
        } else {
            Err(Error::ShutDown)
        }
    }

    /// The device, even after a shutdown.
    ///
    /// # Safety
    /// Only to record into a command buffer that the renderer vouches for: its device is alive.
    #[inline]
    pub unsafe fn recording_device(&self) -> &ash::Device {
        &self.handles.device
    }

    /// Whether both are open, on one device.
    pub fn shares_device_with(&self, other: &Gpu) -> bool {
        self.is_open()
            && other.is_open()
            && self.handles.device.handle() == other.handles.device.handle()
    }

    /// Gives out no more guards. Objects that are dropped from now on are kept for the shutdown.
    pub fn close(&self) {
        self.closed.store(true, Ordering::SeqCst);
    }

    /// The handles for the shutdown itself, once the last guard is gone.
    ///
    /// # Safety
    /// It must be closed, and the shutdown must not have returned.
    pub(super) unsafe fn reclaim(&self, limit: Duration) -> Result<&Handles> {
        let deadline = Instant::now() + limit;
        while let Err(TryLockError::WouldBlock) = self.guards.try_write() {
            if Instant::now() > deadline {
                let what = "another thread's Vulkan call, and leaked the profiler's objects";
                return Err(Error::Timeout { what });
            }
            std::thread::sleep(Duration::from_micros(100));
        }
        Ok(&self.handles)
    }
}
