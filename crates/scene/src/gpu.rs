use std::collections::BTreeMap;
use std::ffi::CStr;
use std::ops::Deref;
use std::sync::{Arc, Mutex};

use ash::{khr, vk};

use crate::adapter::{Adapter, name_pointers};
use crate::error::{Error, Result, failed};

/// How to create the device. By default: no extension, and no optional feature but doubles.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct DeviceOptions {
    extensions: Vec<&'static CStr>,
    timeline_semaphore: bool,
    pipeline_statistics: bool,
    pub(crate) multiview: bool,
    pub(crate) dynamic_rendering: bool,
    pipeline_executable_properties: bool,
    module_identifiers: bool,
    async_queues: bool,
    synchronization2: bool,
}

impl DeviceOptions {
    /// Adds device extensions.
    pub fn extensions(mut self, names: impl IntoIterator<Item = &'static CStr>) -> Self {
        self.extensions.extend(names);
        self
    }

    /// Enables timeline semaphores, with their extension before Vulkan 1.2.
    pub fn timeline_semaphore(self, timeline_semaphore: bool) -> Self {
        Self { timeline_semaphore, ..self }
    }

    /// Enables pipeline-statistics queries.
    pub fn pipeline_statistics(self, pipeline_statistics: bool) -> Self {
        Self { pipeline_statistics, ..self }
    }

    /// Enables multiview. Needs Vulkan 1.1.
    pub fn multiview(self, multiview: bool) -> Self {
        Self { multiview, ..self }
    }

    /// Enables dynamic rendering. Needs Vulkan 1.3.
    pub fn dynamic_rendering(self, dynamic_rendering: bool) -> Self {
        Self { dynamic_rendering, ..self }
    }

    /// Enables `vkQueueSubmit2` and its kin. Needs Vulkan 1.3.
    pub fn synchronization2(self, synchronization2: bool) -> Self {
        Self { synchronization2, ..self }
    }

    /// Also opens a queue that only computes and one that only copies, where the device has them.
    pub fn async_queues(self, async_queues: bool) -> Self {
        Self { async_queues, ..self }
    }

    /// Enables `VK_KHR_pipeline_executable_properties` and its feature.
    pub fn pipeline_executable_properties(self, pipeline_executable_properties: bool) -> Self {
        Self { pipeline_executable_properties, ..self }
    }

    /// Enables `VK_EXT_shader_module_identifier` and the features that it needs. Needs Vulkan 1.3.
    pub fn module_identifiers(self, module_identifiers: bool) -> Self {
        Self { module_identifiers, ..self }
    }
}

/// A queue beside the main one.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct SecondQueue {
    /// The queue.
    pub queue: vk::Queue,
    /// Its family.
    pub family: u32,
}

/// A headless Vulkan device. Clones share it, and the last one destroys it.
///
/// It dereferences to [`Handles`] and on to [`Adapter`]: `gpu.device`, `gpu.queue`, `gpu.instance`.
#[derive(Clone)]
pub struct Gpu(Arc<Handles>);

/// The device-level handles of a [`Gpu`].
pub struct Handles {
    /// The device.
    pub device: ash::Device,
    /// The first queue of [`Adapter::family`].
    pub queue: vk::Queue,
    /// Another queue that can compute, where the device has one; in the main family if that has two.
    pub second_queue: Option<SecondQueue>,
    /// A queue that cannot draw; see [`DeviceOptions::async_queues`].
    pub compute_queue: Option<SecondQueue>,
    /// A queue that can only copy.
    pub transfer_queue: Option<SecondQueue>,
    /// The families of all these queues.
    pub(crate) families: Vec<u32>,
    pub(crate) options: DeviceOptions,
    /// Held while this crate submits, so that its safe methods may run on any thread.
    pub(crate) submitting: Mutex<()>,
    adapter: Adapter,
}

impl Adapter {
    /// Whether the device has this extension.
    pub fn has_extension(&self, name: &CStr) -> bool {
        // SAFETY: the physical device belongs to the instance.
        let all = unsafe { self.instance.enumerate_device_extension_properties(self.physical) };
        all.is_ok_and(|all| all.iter().any(|e| e.extension_name_as_c_str() == Ok(name)))
    }

    /// Creates the device.
    pub fn open(self, options: &DeviceOptions) -> Result<Gpu> {
        let second = self.find_second_queue();
        let only =
            |wanted| self.find_family(wanted).filter(|_| options.async_queues).map(|at| (at, 0));
        let (compute, transfer) = (only(vk::QueueFlags::COMPUTE), only(vk::QueueFlags::empty()));
        let all = [Some((self.family, 0)), second, compute, transfer];
        let last_queues: BTreeMap<u32, u32> = all.into_iter().flatten().collect();
        let queues = last_queues.iter().map(|(&family, &last)| {
            vk::DeviceQueueCreateInfo::default()
                .queue_family_index(family)
                .queue_priorities(&[1.0, 1.0][..=last as usize])
        });
        let device = self.create_device(options, &queues.collect::<Vec<_>>())?;
        // SAFETY: the device was created with these queues.
        let queue_at = |family, index| unsafe { device.get_device_queue(family, index) };
        let other = |(family, index)| SecondQueue { queue: queue_at(family, index), family };
        Ok(Gpu(Arc::new(Handles {
            queue: queue_at(self.family, 0),
            second_queue: second.map(other),
            compute_queue: compute.map(other),
            transfer_queue: transfer.map(other),
            families: last_queues.into_keys().collect(),
            device,
            options: options.clone(),
            submitting: Mutex::default(),
            adapter: self,
        })))
    }

    /// The first family that copies, and of drawing and computing can do just what is `wanted`.
    fn find_family(&self, wanted: vk::QueueFlags) -> Option<u32> {
        use vk::QueueFlags as Can;
        let suits = |flags: Can| {
            flags & (Can::GRAPHICS | Can::COMPUTE) == wanted && flags.contains(Can::TRANSFER)
        };
        self.families(self.physical).iter().position(|it| suits(it.queue_flags)).map(|at| at as u32)
    }

    /// Its family, and its index there.
    fn find_second_queue(&self) -> Option<(u32, u32)> {
        let families = self.families(self.physical);
        if families[self.family as usize].queue_count > 1 {
            return Some((self.family, 1));
        }
        (0..)
            .zip(families)
            .find(|(at, f)| *at != self.family && f.queue_flags.contains(vk::QueueFlags::COMPUTE))
            .map(|(family, _)| (family, 0))
    }

    fn create_device(
        &self,
        options: &DeviceOptions,
        queues: &[vk::DeviceQueueCreateInfo<'_>],
    ) -> Result<ash::Device> {
        let mut extensions = options.extensions.clone();
        // SAFETY: the physical device belongs to the instance.
        let offered = unsafe { self.instance.get_physical_device_features(self.physical) };
        let core = vk::PhysicalDeviceFeatures::default()
            .shader_float64(offered.shader_float64 != 0)
            .pipeline_statistics_query(options.pipeline_statistics);
        let mut timeline =
            vk::PhysicalDeviceTimelineSemaphoreFeatures::default().timeline_semaphore(true);
        let mut multiview = vk::PhysicalDeviceMultiviewFeatures::default().multiview(true);
        let mut dynamic =
            vk::PhysicalDeviceDynamicRenderingFeatures::default().dynamic_rendering(true);
        let mut submits =
            vk::PhysicalDeviceSynchronization2Features::default().synchronization2(true);
        let mut executables = vk::PhysicalDevicePipelineExecutablePropertiesFeaturesKHR::default()
            .pipeline_executable_info(true);
        let mut identifiers = vk::PhysicalDeviceShaderModuleIdentifierFeaturesEXT::default()
            .shader_module_identifier(true);
        let mut cache_control = vk::PhysicalDevicePipelineCreationCacheControlFeatures::default()
            .pipeline_creation_cache_control(true);
        let mut info =
            vk::DeviceCreateInfo::default().queue_create_infos(queues).enabled_features(&core);
        if options.timeline_semaphore {
            info = info.push_next(&mut timeline);
            if self.api_version < vk::API_VERSION_1_2 {
                extensions.push(khr::timeline_semaphore::NAME);
            }
        }
        if options.multiview {
            self.require(vk::API_VERSION_1_1, "multiview before Vulkan 1.1")?;
            info = info.push_next(&mut multiview);
        }
        if options.dynamic_rendering {
            self.require(vk::API_VERSION_1_3, "dynamic rendering before Vulkan 1.3")?;
            info = info.push_next(&mut dynamic);
        }
        if options.synchronization2 {
            self.require(vk::API_VERSION_1_3, "synchronization2 before Vulkan 1.3")?;
            info = info.push_next(&mut submits);
        }
        if options.module_identifiers {
            info = info.push_next(&mut identifiers).push_next(&mut cache_control);
            extensions.push(ash::ext::shader_module_identifier::NAME);
        }
        if options.pipeline_executable_properties {
            info = info.push_next(&mut executables);
            extensions.push(khr::pipeline_executable_properties::NAME);
        }
        if let Some(absent) = extensions.iter().find(|name| !self.has_extension(name)) {
            return Err(Error::Unsupported(absent.to_string_lossy().into_owned()));
        }
        let extensions = name_pointers(extensions);
        let info = info.enabled_extension_names(&extensions);
        // SAFETY: everything that `info` points to is alive.
        unsafe { self.instance.create_device(self.physical, &info, None) }
            .map_err(failed("vkCreateDevice"))
    }

    fn require(&self, version: u32, what: &str) -> Result<()> {
        if self.api_version < version { Err(Error::Unsupported(what.into())) } else { Ok(()) }
    }
}

impl Deref for Gpu {
    type Target = Handles;

    fn deref(&self) -> &Handles {
        &self.0
    }
}

impl Deref for Handles {
    type Target = Adapter;

    fn deref(&self) -> &Adapter {
        &self.adapter
    }
}

impl Drop for Handles {
    fn drop(&mut self) {
        // SAFETY: every object of this crate holds a `Gpu`, so none is left.
        unsafe {
            // A lost device is destroyed all the same.
            let _ = self.device.device_wait_idle();
            self.device.destroy_device(None);
        }
    }
}
