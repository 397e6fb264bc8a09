//! Setting up a profiler on a renderer's device.

use std::ffi::CStr;
use std::sync::Arc;

use ash::vk;
use nvperf_core::internal::{Control, errors};

use super::devices::{device_name, driver_version};
use super::gpu::Gpu;
use super::{Features, VulkanProfiler, failed};
use crate::sdk::Refusal;
use crate::{Engine, Result, Sdk};

const DEFAULT_MAX_RANGES: u32 = 16_384;
const LARGEST_MAX_RANGES: u32 = 1 << 20;

/// The options of a [`VulkanProfiler`].
#[must_use]
pub struct ProfilerBuilder {
    gpu: Gpu,
    sdk: Option<Sdk>,
    debug_labels: bool,
}

impl VulkanProfiler {
    /// Starts a profiler for one queue, of the family `family`.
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
        // SAFETY: the caller vouches for the handles.
        let (families, properties) = unsafe {
            (
                instance.get_physical_device_queue_family_properties(physical),
                instance.get_physical_device_properties(physical),
            )
        };
        let gpu = Gpu {
            entry: entry.clone(),
            instance: instance.clone(),
            physical,
            device: device.clone(),
            queue,
            family,
            family_properties: families.get(family as usize).copied().unwrap_or_default(),
            tick_ns: properties.limits.timestamp_period.into(),
            lazy_timestamps: properties.vendor_id == vk::VendorId::MESA.as_raw() as u32,
            features: Features::default(),
            max_ranges: DEFAULT_MAX_RANGES,
            labels: None,
            reusables: Default::default(),
            objects: Default::default(),
        };
        ProfilerBuilder { gpu, sdk: None, debug_labels: false }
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
        self.gpu.features = features;
        self
    }

    /// Makes room for at least this many ranges in a frame: 16,384 by default, 1,048,576 at most.
    /// Ranges that do not fit are dropped and counted.
    pub fn max_ranges(mut self, max_ranges: u32) -> Self {
        self.gpu.max_ranges = max_ranges.clamp(1, LARGEST_MAX_RANGES);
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
        let mut gpu = self.gpu;
        let family = gpu.family_properties;
        if family.timestamp_valid_bits == 0
            || !family.queue_flags.intersects(vk::QueueFlags::GRAPHICS | vk::QueueFlags::COMPUTE)
        {
            return Err(errors::unsupported(Engine::Timing, Refusal::Queue));
        }
        // SAFETY: the builder's contract.
        unsafe {
            if self.debug_labels {
                let find = |name: &CStr| {
                    gpu.entry.get_instance_proc_addr(gpu.instance.handle(), name.as_ptr())
                };
                let missing = failed("vkCmdBeginDebugUtilsLabelEXT");
                find(c"vkCmdBeginDebugUtilsLabelEXT")
                    .ok_or(missing(vk::Result::ERROR_EXTENSION_NOT_PRESENT))?;
                let address = |name: &CStr| {
                    find(name).map_or(std::ptr::null(), |function| function as *const _)
                };
                gpu.labels = Some(ash::ext::debug_utils::DeviceFn::load(address));
            }
            let name = device_name(&gpu.instance, gpu.physical);
            let driver = driver_version(&gpu.instance.get_physical_device_properties(gpu.physical));
            let gpu = Arc::new(gpu);
            Ok(VulkanProfiler {
                control: Control::start(gpu.clone(), self.sdk, name, driver)?,
                gpu,
            })
        }
    }
}

impl std::fmt::Debug for ProfilerBuilder {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("ProfilerBuilder").field("sdk", &self.sdk).finish_non_exhaustive()
    }
}
