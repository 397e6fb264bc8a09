//! What to enable when creating the instance and the device.

use std::ffi::{CStr, c_char};

use ash::vk;

use super::physical::{device_api_version, dotted, is_nvidia};
use super::{Sdk, c_slice, call, raw};
use crate::{Error, Result};

/// Optional Vulkan features that the profiler can use.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Features {
    /// `timelineSemaphore`, which NVIDIA's library asks for.
    pub timeline_semaphore: bool,
    /// `pipelineStatisticsQuery`, for [`Request::pipeline_statistics`](crate::Request::pipeline_statistics).
    /// Never required.
    pub pipeline_statistics_query: bool,
}

/// What to merge into a create-info.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Requirements {
    /// Extensions to enable.
    pub extensions: Vec<&'static CStr>,
    /// Device features to enable, and then to give to
    /// [`ProfilerBuilder::enabled`](crate::vulkan::ProfilerBuilder::enabled).
    pub features: Features,
}

impl Requirements {
    fn add(&mut self, name: &'static CStr) {
        if !self.extensions.contains(&name) {
            self.extensions.push(name);
        }
    }

    /// # Safety
    /// `names` must be the library's static list of C strings.
    unsafe fn new(names: &[*const c_char], is_official: u8, api_version: u32) -> Self {
        if is_official == 0 {
            log::warn!(
                "NVIDIA's library does not officially support Vulkan {}; it treats it as the newest version that it knows",
                dotted(api_version)
            );
        }
        // SAFETY: the library is never unloaded.
        let extensions = Vec::from_iter(names.iter().map(|&name| unsafe { CStr::from_ptr(name) }));
        let timeline_semaphore = extensions.contains(&ash::khr::timeline_semaphore::NAME);
        Self { extensions, features: Features { timeline_semaphore, ..Features::default() } }
    }
}

/// What the profiler needs of an instance that is created with `api_version`.
#[doc(alias = "VulkanAppendInstanceRequiredExtensions")]
pub fn instance_requirements(sdk: Option<&Sdk>, api_version: u32) -> Result<Requirements> {
    let mut needs = sdk.map_or(Ok(Requirements::default()), |sdk| of_instance(sdk, api_version))?;
    // The device's extensions build on it.
    if api_version < vk::API_VERSION_1_1 {
        needs.add(ash::khr::get_physical_device_properties2::NAME);
    }
    Ok(needs)
}

fn of_instance(sdk: &Sdk, api_version: u32) -> Result<Requirements> {
    // SAFETY: the block holds no pointer on the way in, and the library's list on the way out.
    unsafe {
        let found = call!(
            sdk,
            NVPW_VK_Profiler_GetRequiredInstanceExtensions_Params { apiVersion: api_version }
        )?;
        let names = c_slice(found.ppInstanceExtensionNames, found.numInstanceExtensionNames);
        Ok(Requirements::new(names, found.isOfficiallySupportedVersion, api_version))
    }
}

/// What the profiler needs of a device that is created from `physical`.
///
/// # Safety
/// `physical` must belong to `instance`, which must be alive and have come from `entry`.
#[doc(alias = "VulkanAppendDeviceRequiredExtensions")]
pub unsafe fn device_requirements(
    sdk: Option<&Sdk>,
    entry: &ash::Entry,
    instance: &ash::Instance,
    physical: vk::PhysicalDevice,
) -> Result<Requirements> {
    // SAFETY: the caller vouches for the handles.
    unsafe {
        let mut needs = match sdk.filter(|_| is_nvidia(instance, physical)) {
            Some(sdk) => of_device(sdk, entry, instance, physical)?,
            None => Requirements::default(),
        };
        // Only with this does Vulkan promise that the timestamps of different submits are in order.
        let offered = instance.enumerate_device_extension_properties(physical);
        let offered = offered.map_err(Error::vulkan("vkEnumerateDeviceExtensionProperties"))?;
        let calibrated =
            [ash::ext::calibrated_timestamps::NAME, ash::khr::calibrated_timestamps::NAME];
        let is_offered =
            |name: &&CStr| offered.iter().any(|it| it.extension_name_as_c_str() == Ok(*name));
        calibrated.into_iter().find(is_offered).into_iter().for_each(|name| needs.add(name));
        Ok(needs)
    }
}

unsafe fn of_device(
    sdk: &Sdk,
    entry: &ash::Entry,
    instance: &ash::Instance,
    physical: vk::PhysicalDevice,
) -> Result<Requirements> {
    // SAFETY: the caller vouches for the handles.
    unsafe {
        let api_version = device_api_version(instance, physical);
        let found = call!(
            sdk,
            NVPW_VK_Profiler_GetRequiredDeviceExtensions_Params {
                apiVersion: api_version,
                instance: raw(instance.handle()),
                physicalDevice: raw(physical),
                pfnGetInstanceProcAddr: entry.static_fn().get_instance_proc_addr as *mut _,
            }
        )?;
        let names = c_slice(found.ppDeviceExtensionNames, found.numDeviceExtensionNames);
        Ok(Requirements::new(names, found.isOfficiallySupportedVersion, api_version))
    }
}
