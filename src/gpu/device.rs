//! The renderer's handles, which can be reached only through a guard.

use std::ops::Deref;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError, RwLock, RwLockReadGuard, TryLockError};
use std::time::{Duration, Instant};

use ash::vk;

use super::objects::Objects;
use crate::metrics::range_profiler::QueueHandles;
use crate::sdk::physical::is_nvidia;
use crate::sdk::requirements::Features;
use crate::timeline::{Clock, Queue};
use crate::{Error, Result};

const DEFAULT_MAX_RANGES: u32 = 16_384;

/// The builder's contract keeps these alive until the shutdown returns.
pub(crate) struct Handles {
    pub entry: ash::Entry,
    pub instance: ash::Instance,
    pub physical: vk::PhysicalDevice,
    pub device: ash::Device,
    pub queue: vk::Queue,
}

impl Handles {
    pub fn for_range_profiler(&self) -> QueueHandles {
        QueueHandles {
            instance: self.instance.handle(),
            physical: self.physical,
            device: self.device.handle(),
            queue: self.queue,
            get_instance_proc_addr: self.entry.static_fn().get_instance_proc_addr,
            get_device_proc_addr: self.instance.fp_v1_0().get_device_proc_addr,
        }
    }

    /// # Safety
    /// The caller must have the queue to itself, and the command buffers must be executable.
    pub unsafe fn submit(&self, commands: &[vk::CommandBuffer], fence: vk::Fence) -> Result<()> {
        // SAFETY: passed on to the caller.
        unsafe { self.submit_to(self.queue, commands, fence) }
    }

    /// # Safety
    /// As for [`submit`](Self::submit), with this queue of the device.
    pub(super) unsafe fn submit_to(
        &self,
        queue: vk::Queue,
        commands: &[vk::CommandBuffer],
        fence: vk::Fence,
    ) -> Result<()> {
        let submit = vk::SubmitInfo::default().command_buffers(commands);
        // SAFETY: passed on to the caller.
        unsafe { self.device.queue_submit(queue, &[submit], fence) }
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

/// What is known of the device with no further call.
pub(crate) struct Facts {
    pub properties: vk::PhysicalDeviceProperties,
    pub memory: vk::PhysicalDeviceMemoryProperties,
    pub family: u32,
    pub(super) families: Vec<vk::QueueFamilyProperties>,
    pub is_nvidia: bool,
    pub features: Features,
    pub max_ranges: u32,
    /// Its ranges come as sequences, which bring their own queries.
    pub is_intercepted: bool,
}

impl Facts {
    /// # Safety
    /// The handles must be alive.
    pub unsafe fn new(handles: &Handles, family: u32) -> Self {
        let Handles { instance, physical, .. } = handles;
        // SAFETY: passed on to the caller.
        unsafe {
            Self {
                properties: instance.get_physical_device_properties(*physical),
                memory: instance.get_physical_device_memory_properties(*physical),
                family,
                families: instance.get_physical_device_queue_family_properties(*physical),
                is_nvidia: is_nvidia(instance, *physical),
                features: Features::default(),
                max_ranges: DEFAULT_MAX_RANGES,
                is_intercepted: false,
            }
        }
    }

    #[inline]
    pub(super) fn has_lazy_timestamps(&self) -> bool {
        has_lazy_timestamps(&self.properties)
    }

    /// NVIDIA's drivers of the R570 branch cannot collect PCIe's counters.
    pub fn lacks_pcie_counters(&self) -> bool {
        self.is_nvidia && (570..575).contains(&(self.properties.driver_version >> 22))
    }

    pub fn family_properties(&self) -> vk::QueueFamilyProperties {
        self.families.get(self.family as usize).copied().unwrap_or_default()
    }

    /// The profiler's own queue.
    pub fn queue(&self) -> Queue {
        let graphics = self.family_properties().queue_flags.contains(vk::QueueFlags::GRAPHICS);
        Queue { number: 0, name: None, graphics, drains: true }
    }

    pub(super) fn clock(&self, usual_timestamp_ns: Option<u64>) -> Clock {
        Clock {
            usual_timestamp_ns,
            tick_ns: self.properties.limits.timestamp_period.into(),
            valid_bits: self.family_properties().timestamp_valid_bits,
            additive: self.is_nvidia,
        }
    }

    /// The size of the largest heap on the device.
    #[cfg(feature = "bench")]
    pub fn local_memory_bytes(&self) -> Option<u64> {
        let heaps = self.memory.memory_heaps_as_slice().iter();
        let local = heaps.filter(|heap| heap.flags.contains(vk::MemoryHeapFlags::DEVICE_LOCAL));
        local.map(|heap| heap.size).max()
    }
}

/// Lavapipe takes a timestamp only when the next one flushes it, so each gets a follower.
#[inline]
pub(super) fn has_lazy_timestamps(properties: &vk::PhysicalDeviceProperties) -> bool {
    properties.vendor_id == vk::VendorId::MESA.as_raw() as u32
}

pub(crate) struct Gpu {
    pub facts: Facts,
    pub(super) objects: Objects,
    /// The least time that a timestamp has taken.
    pub(super) timestamp_ns: Mutex<Option<u64>>,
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
        let (objects, timestamp_ns, closed, guards) = Default::default();
        Self { facts, objects, timestamp_ns, handles, closed, guards }
    }

    #[inline]
    pub fn is_open(&self) -> bool {
        crate::ENABLED && !self.closed.load(Ordering::SeqCst)
    }

    /// The handles, unless the shutdown has begun.
    pub fn guard(&self) -> Result<Guard<'_>> {
        let _held = self.guards.read().unwrap_or_else(PoisonError::into_inner);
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
    pub(super) unsafe fn recording_device(&self) -> &ash::Device {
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
