//! Questions about a Vulkan instance or physical device.

use ash::vk;

use crate::{Error, Result};

pub(crate) const NVIDIA: u32 = 0x10DE;

/// The newest Vulkan version that the loader supports.
#[doc(alias = "VulkanGetInstanceApiVersion")]
pub fn instance_api_version(entry: &ash::Entry) -> Result<u32> {
    // SAFETY: the call takes no handle.
    let version = unsafe { entry.try_enumerate_instance_version() };
    Ok(version.map_err(Error::vulkan("vkEnumerateInstanceVersion"))?.unwrap_or(vk::API_VERSION_1_0))
}

/// The newest Vulkan version that a device supports.
///
/// # Safety
/// `physical` must belong to `instance`, which must be alive.
#[doc(alias = "VulkanGetPhysicalDeviceApiVersion")]
pub unsafe fn device_api_version(instance: &ash::Instance, physical: vk::PhysicalDevice) -> u32 {
    // SAFETY: passed on to the caller.
    unsafe { instance.get_physical_device_properties(physical) }.api_version
}

/// A device's name.
///
/// # Safety
/// `physical` must belong to `instance`, which must be alive.
#[doc(alias = "VulkanGetDeviceName")]
pub unsafe fn device_name(instance: &ash::Instance, physical: vk::PhysicalDevice) -> String {
    // SAFETY: passed on to the caller.
    let properties = unsafe { instance.get_physical_device_properties(physical) };
    properties.device_name_as_c_str().unwrap_or_default().to_string_lossy().into_owned()
}

/// Whether NVIDIA made a device.
///
/// # Safety
/// `physical` must belong to `instance`, which must be alive.
#[doc(alias = "VulkanIsNvidiaDevice")]
pub unsafe fn is_nvidia(instance: &ash::Instance, physical: vk::PhysicalDevice) -> bool {
    // SAFETY: passed on to the caller.
    unsafe { instance.get_physical_device_properties(physical) }.vendor_id == NVIDIA
}

pub(crate) fn driver_version(properties: &vk::PhysicalDeviceProperties) -> String {
    let packed = properties.driver_version;
    match properties.vendor_id {
        NVIDIA => {
            format!("{}.{:02}.{:02}", packed >> 22, (packed >> 14) & 0xFF, (packed >> 6) & 0xFF)
        }
        _ => dotted(packed),
    }
}

pub(super) fn dotted(version: u32) -> String {
    format!(
        "{}.{}.{}",
        version >> 22,
        vk::api_version_minor(version),
        vk::api_version_patch(version)
    )
}
