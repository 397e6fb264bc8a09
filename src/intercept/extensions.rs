//! What the profiler adds to a program's device. Nothing of it changes what the program computes.

use std::ffi::{CStr, c_char};

use ash::{ext, khr, vk};

use super::instance::Instance;
use super::structures::{array, find_in_chain};

type StatisticsFeature<'a> = vk::PhysicalDevicePipelineExecutablePropertiesFeaturesKHR<'a>;

pub(super) struct Extensions {
    /// The program's too.
    extensions: Vec<*const c_char>,
    host_reset: Option<vk::PhysicalDeviceHostQueryResetFeatures<'static>>,
    statistics: Option<StatisticsFeature<'static>>,
    /// Whether the device will have `hostQueryReset`.
    pub resets_on_host: bool,
    /// Likewise `pipelineExecutableInfo`.
    pub has_statistics: bool,
    /// The program asks for `VK_EXT_debug_marker`, and the next link does not list it.
    pub lacks_markers: bool,
}

/// Whether an instance has what the added extensions build on.
///
/// # Safety
/// The structure must be valid.
pub(super) unsafe fn are_allowed(info: &vk::InstanceCreateInfo<'_>) -> bool {
    // SAFETY: passed on to the caller.
    unsafe {
        let names = array(info.pp_enabled_extension_names, info.enabled_extension_count);
        info.p_application_info.as_ref().is_some_and(|it| it.api_version >= vk::API_VERSION_1_1)
            || has(names, khr::get_physical_device_properties2::NAME)
    }
}

/// # Safety
/// They must be C strings.
unsafe fn has(names: &[*const c_char], name: &CStr) -> bool {
    // SAFETY: passed on to the caller.
    names.iter().any(|&it| unsafe { CStr::from_ptr(it) } == name)
}

impl Extensions {
    /// # Safety
    /// As for `vkCreateDevice`.
    pub unsafe fn new(
        instance: &Instance,
        physical: vk::PhysicalDevice,
        info: &vk::DeviceCreateInfo<'_>,
    ) -> Self {
        // SAFETY: passed on to the caller.
        unsafe {
            let offered =
                instance.own.enumerate_device_extension_properties(physical).unwrap_or_default();
            let is_offered =
                |name| offered.iter().any(|it| it.extension_name_as_c_str() == Ok(name));
            let mut extensions =
                array(info.pp_enabled_extension_names, info.enabled_extension_count).to_vec();
            let lacks_markers =
                has(&extensions, ext::debug_marker::NAME) && !is_offered(ext::debug_marker::NAME);
            let mut add = |name: &'static CStr| {
                let is_offered = instance.allows_extensions && is_offered(name);
                extensions.extend((is_offered && !has(&extensions, name)).then_some(name.as_ptr()));
                is_offered
            };
            _ = add(ext::calibrated_timestamps::NAME) || add(khr::calibrated_timestamps::NAME);

            // The program's own structure cannot be changed, and ours may not stand beside it.
            let chosen = find_in_chain::<vk::PhysicalDeviceVulkan12Features<'_>>(info.p_next)
                .map(|it| it.host_query_reset)
                .or(find_in_chain::<vk::PhysicalDeviceHostQueryResetFeatures<'_>>(info.p_next)
                    .map(|it| it.host_query_reset));
            let host_reset = (chosen.is_none() && add(ext::host_query_reset::NAME)).then(|| {
                vk::PhysicalDeviceHostQueryResetFeatures::default().host_query_reset(true)
            });
            let own = find_in_chain::<StatisticsFeature<'_>>(info.p_next);
            let has_statistics = own.is_none_or(|it| it.pipeline_executable_info == vk::TRUE)
                && add(khr::pipeline_executable_properties::NAME);
            Self {
                extensions,
                host_reset,
                statistics: (has_statistics && own.is_none())
                    .then(|| StatisticsFeature::default().pipeline_executable_info(true)),
                has_statistics,
                lacks_markers,
                resets_on_host: host_reset.is_some() || chosen == Some(vk::TRUE),
            }
        }
    }

    pub fn added_to<'a>(&'a mut self, info: &vk::DeviceCreateInfo<'a>) -> vk::DeviceCreateInfo<'a> {
        let info = info.enabled_extension_names(&self.extensions);
        let info = self.host_reset.iter_mut().fold(info, vk::DeviceCreateInfo::push_next);
        self.statistics.iter_mut().fold(info, vk::DeviceCreateInfo::push_next)
    }
}
