//! What to enable when creating the instance and the device.

use std::ffi::{CStr, c_char};

use ash::vk;

use super::physical::{device_api_version, dotted, is_nvidia};
use super::{Sdk, c_slice, call, raw};
use crate::Result;

/// Optional Vulkan features that the profiler can use.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Features {
    /// `timelineSemaphore`, which the native engine needs.
    pub timeline_semaphore: bool,
    /// `pipelineStatisticsQuery`, for [`Request::pipeline_statistics`](crate::Request::pipeline_statistics).
    /// Never required.
    pub pipeline_statistics_query: bool,
}

/// What to merge into a create-info. Empty where only timing is possible.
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

/// What counters need of an instance that is created with `api_version`.
#[doc(alias = "VulkanAppendInstanceRequiredExtensions")]
pub fn instance_requirements(sdk: Option<&Sdk>, api_version: u32) -> Result<Requirements> {
    let Some(sdk) = sdk else { return Ok(Requirements::default()) };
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

/// What counters need of a device that is created from `physical`.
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
        let Some(sdk) = sdk.filter(|_| is_nvidia(instance, physical)) else {
            return Ok(Requirements::default());
        };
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
