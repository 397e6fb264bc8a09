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

/// Whether a device is NVIDIA's, on NVIDIA's own driver rather than Mesa's NVK.
///
/// # Safety
/// `physical` must belong to `instance`, which must be alive.
#[doc(alias = "VulkanIsNvidiaDevice")]
pub unsafe fn is_nvidia(instance: &ash::Instance, physical: vk::PhysicalDevice) -> bool {
    // SAFETY: passed on to the caller.
    unsafe {
        instance.get_physical_device_properties(physical).vendor_id == NVIDIA
            && foreign_driver(instance, physical).is_none()
    }
}

/// What another maker's driver for an NVIDIA GPU says of its version.
unsafe fn foreign_driver(instance: &ash::Instance, physical: vk::PhysicalDevice) -> Option<String> {
    let mut driver = vk::PhysicalDeviceDriverProperties::default();
    // SAFETY: passed on to the caller; Vulkan 1.2 has these properties.
    unsafe {
        if device_api_version(instance, physical) >= vk::API_VERSION_1_2 {
            let mut properties = vk::PhysicalDeviceProperties2::default().push_next(&mut driver);
            instance.get_physical_device_properties2(physical, &mut properties);
        }
    }
    let is_foreign =
        ![vk::DriverId::default(), vk::DriverId::NVIDIA_PROPRIETARY].contains(&driver.driver_id);
    is_foreign.then(|| driver.driver_info_as_c_str().unwrap_or_default().to_string_lossy().into())
}

/// # Safety
/// `physical` must belong to `instance`, which must be alive.
pub(crate) unsafe fn driver_version(
    instance: &ash::Instance,
    physical: vk::PhysicalDevice,
) -> String {
    // SAFETY: passed on to the caller.
    let properties = unsafe { instance.get_physical_device_properties(physical) };
    let packed = properties.driver_version;
    if properties.vendor_id != NVIDIA {
        return dotted(packed);
    }
    // SAFETY: passed on to the caller.
    unsafe { foreign_driver(instance, physical) }.unwrap_or_else(|| {
        format!("{}.{:02}.{:02}", packed >> 22, (packed >> 14) & 0xFF, (packed >> 6) & 0xFF)
    })
}

/// # Safety
/// `physical` must belong to `instance`, which must be alive.
pub(crate) unsafe fn sm_count(
    instance: &ash::Instance,
    physical: vk::PhysicalDevice,
) -> Option<u32> {
    let mut sms = vk::PhysicalDeviceShaderSMBuiltinsPropertiesNV::default();
    // SAFETY: passed on to the caller; the extension defines these properties.
    unsafe {
        let extensions = instance.enumerate_device_extension_properties(physical).ok()?;
        let name = Ok(vk::NV_SHADER_SM_BUILTINS_NAME);
        extensions.iter().find(|extension| extension.extension_name_as_c_str() == name)?;
        let mut properties = vk::PhysicalDeviceProperties2::default().push_next(&mut sms);
        instance.get_physical_device_properties2(physical, &mut properties);
    }
    Some(sms.shader_sm_count).filter(|&count| count > 0)
}

pub(super) fn dotted(version: u32) -> String {
    format!(
        "{}.{}.{}",
        version >> 22,
        vk::api_version_minor(version),
        vk::api_version_patch(version)
    )
}
