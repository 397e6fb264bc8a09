//! What to enable when creating the instance and the device.

use std::ffi::CStr;

use ash::vk;
use nvperf_core::internal::driver::{self, Extensions};

use super::devices::{device_api_version, dotted, is_nvidia};
use super::raw;
use crate::{Result, Sdk};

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
    /// [`ProfilerBuilder::enabled`](super::ProfilerBuilder::enabled).
    pub features: Features,
}

impl Requirements {
    fn new(Extensions { names: extensions, official }: Extensions, api_version: u32) -> Self {
        if !official {
            log::warn!(
                "NVIDIA's library does not officially support Vulkan {}; it treats it as the newest version that it knows",
                dotted(api_version)
            );
        }
        let timeline_semaphore = extensions.contains(&ash::khr::timeline_semaphore::NAME);
        Self { extensions, features: Features { timeline_semaphore, ..Features::default() } }
    }
}

/// What counters need of an instance that is created with `api_version`.
#[doc(alias = "VulkanAppendInstanceRequiredExtensions")]
pub fn instance_requirements(sdk: Option<&Sdk>, api_version: u32) -> Result<Requirements> {
    let Some(sdk) = sdk else { return Ok(Requirements::default()) };
    Ok(Requirements::new(driver::instance_extensions(sdk, api_version)?, api_version))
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
        let (instance, loader) = (instance.handle(), entry.static_fn().get_instance_proc_addr);
        let extensions = driver::device_extensions(
            sdk,
            api_version,
            raw(instance),
            raw(physical),
            loader as *mut _,
        )?;
        Ok(Requirements::new(extensions, api_version))
    }
}
