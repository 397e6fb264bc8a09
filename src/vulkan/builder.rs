//! Setting up a profiler on a renderer's device.

use std::sync::Arc;

use ash::vk;

use super::device::Device;
use super::labels::DebugLabels;
use super::profiler::VulkanProfiler;
use crate::engine::{Profiler, Worker};
use crate::gpu::{Facts, Gpu, Handles, QueryAllocator, Queue};
use crate::sdk::Refusal;
use crate::sdk::requirements::Features;
use crate::{Engine, Error, Result, Sdk};

const LARGEST_MAX_RANGES: u32 = 1 << 20;

/// The options of a [`VulkanProfiler`].
#[must_use]
pub struct ProfilerBuilder {
    handles: Handles,
    facts: Facts,
    queue: vk::Queue,
    family: u32,
    sdk: Option<Sdk>,
    debug_labels: bool,
}

impl VulkanProfiler {
    /// Starts a profiler on the queue that frames run on, of the family `family`.
    /// [`add_queue`](Self::add_queue) adds others.
    ///
    /// # Safety
    /// - The handles belong together, and stay alive until the profiler is dropped or
    ///   [`shutdown`](Self::shutdown) returns.
    /// - No other thread uses the queue during that drop or call.
    /// - The builder is told only of features and extensions that are enabled.
    pub unsafe fn builder(
        entry: &ash::Entry,
        instance: &ash::Instance,
        physical: vk::PhysicalDevice,
        device: &ash::Device,
        queue: vk::Queue,
        family: u32,
    ) -> ProfilerBuilder {
        let (entry, instance, device) = (entry.clone(), instance.clone(), device.clone());
        let handles = Handles { entry, instance, physical, device };
        // SAFETY: the caller vouches for the handles.
        let facts = unsafe { Facts::new(&handles) };
        ProfilerBuilder { handles, facts, queue, family, sdk: None, debug_labels: false }
    }

    /// Like [`builder`](Self::builder), for a renderer that uses another ash, or none. Make each
    /// handle with [`Handle::from_raw`](ash::vk::Handle::from_raw).
    ///
    /// # Safety
    /// As for [`builder`](Self::builder), and the loader stays loaded as long.
    pub unsafe fn builder_from_raw(
        get_instance_proc_addr: vk::PFN_vkGetInstanceProcAddr,
        instance: vk::Instance,
        physical: vk::PhysicalDevice,
        device: vk::Device,
        queue: vk::Queue,
        family: u32,
    ) -> ProfilerBuilder {
        // SAFETY: passed on to the caller.
        unsafe {
            let entry = ash::Entry::from_static_fn(ash::StaticFn { get_instance_proc_addr });
            let instance = ash::Instance::load(entry.static_fn(), instance);
            let device = ash::Device::load(instance.fp_v1_0(), device);
            Self::builder(&entry, &instance, physical, &device, queue, family)
        }
    }
}

impl ProfilerBuilder {
    /// Gives NVIDIA's library. Without it, only the timing engine runs.
    pub fn sdk(mut self, sdk: impl Into<Option<Sdk>>) -> Self {
        self.sdk = sdk.into();
        self
    }

    /// Says which optional features the device was created with.
    pub fn enabled(mut self, features: Features) -> Self {
        self.facts.features = features;
        self
    }

    /// Makes room for at least this many ranges in a frame: 16,384 by default, 1,048,576 at most.
    /// Ranges that do not fit are dropped and counted.
    pub fn max_ranges(mut self, max_ranges: u32) -> Self {
        self.facts.max_ranges = max_ranges.clamp(1, LARGEST_MAX_RANGES);
        self
    }

    /// Also makes every range a `VK_EXT_debug_utils` label, in every frame, for RenderDoc and
    /// Nsight. The instance must have that extension enabled.
    pub fn debug_labels(mut self, on: bool) -> Self {
        self.debug_labels = on;
        self
    }

    /// Builds the profiler. This starts its worker thread, and leaves the counters alone.
    pub fn build(self) -> Result<VulkanProfiler> {
        if !self.facts.can_profile(self.family) {
            return Err(Error::unsupported(Engine::Timing, Refusal::Queue));
        }
        // SAFETY: the builder's contract.
        let (labels, queries) = unsafe {
            let labels = self.debug_labels.then(|| DebugLabels::load(&self.handles)).transpose()?;
            (labels, QueryAllocator::new(Gpu::new(self.handles, self.facts)))
        };
        let queue = Queue { gpu: queries.gpu.clone(), handle: self.queue, family: self.family };
        let profiler = Arc::<Profiler>::default();
        let worker = Worker::start(&profiler, &queries, queue.clone(), self.sdk, || ())?;
        let device = Arc::new(Device::new(queries, queue, labels));
        Ok(VulkanProfiler { profiler, worker, device, frames: 0 })
    }
}

impl std::fmt::Debug for ProfilerBuilder {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("ProfilerBuilder").field("sdk", &self.sdk).finish_non_exhaustive()
    }
}
