//! Questions about a Vulkan instance or device.

use std::sync::Mutex;

use ash::vk;
use nvperf_core::internal::driver::{self, QueueHandles};
use nvperf_core::internal::{errors, lock};

use super::{failed, raw};
use crate::sdk::{NvidiaDevice, Refusal};
use crate::{Engine, Result, Sdk};

pub(crate) const NVIDIA: u32 = 0x10DE;

/// The newest Vulkan version that the loader supports.
#[doc(alias = "VulkanGetInstanceApiVersion")]
pub fn instance_api_version(entry: &ash::Entry) -> Result<u32> {
    // SAFETY: the call takes no handle.
    let version = unsafe { entry.try_enumerate_instance_version() };
    Ok(version.map_err(failed("vkEnumerateInstanceVersion"))?.unwrap_or(vk::API_VERSION_1_0))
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

pub(super) fn driver_version(properties: &vk::PhysicalDeviceProperties) -> String {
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

/// Connects the library to NVIDIA's Vulkan driver. [`nvidia_device`] and the profiler do this
/// themselves.
///
/// The library keeps pointers into the driver, which the loader unloads with its last instance.
/// So the first call also makes an instance that is never destroyed.
///
/// # Safety
/// `instance` must be alive, and have come from `entry`.
#[doc(alias = "VulkanLoadDriver")]
pub unsafe fn load_driver(sdk: &Sdk, entry: &ash::Entry, instance: &ash::Instance) -> Result<()> {
    static PINNED_LOADERS: Mutex<Vec<ash::Entry>> = Mutex::new(Vec::new());
    let address = |entry: &ash::Entry| entry.static_fn().get_instance_proc_addr as usize;
    let mut pinned = lock(&PINNED_LOADERS);
    // SAFETY: the caller vouches for the loader and the instance.
    unsafe {
        if !pinned.iter().any(|other| address(other) == address(entry)) {
            entry.create_instance(&Default::default(), None).map_err(failed("vkCreateInstance"))?;
            pinned.push(entry.clone());
        }
        driver::load(sdk, raw(instance.handle()))
    }
}

/// Finds a Vulkan device among the library's: its index, names, engines and clocks.
///
/// # Errors
/// [`Error::Unsupported`](crate::Error::Unsupported) for another vendor's device, which the library
/// is never shown.
///
/// # Safety
/// `device` must be alive and made from `physical` and `instance`, which came from `entry`.
#[doc(alias = "VulkanGetNvperfDeviceIndex", alias = "VulkanGetDeviceIdentifiers")]
pub unsafe fn nvidia_device(
    sdk: &Sdk,
    entry: &ash::Entry,
    instance: &ash::Instance,
    physical: vk::PhysicalDevice,
    device: &ash::Device,
) -> Result<NvidiaDevice> {
    // SAFETY: passed on to the caller.
    unsafe {
        if !is_nvidia(instance, physical) {
            return Err(errors::unsupported(Engine::Sampled, Refusal::NotNvidia));
        }
        load_driver(sdk, entry, instance)?;
        driver::find_device(sdk, device_handles(entry, instance, physical, device))
    }
}

/// A device as the library takes it, with no queue.
pub(super) fn device_handles(
    entry: &ash::Entry,
    instance: &ash::Instance,
    physical: vk::PhysicalDevice,
    device: &ash::Device,
) -> QueueHandles {
    QueueHandles {
        instance: raw(instance.handle()),
        physical: raw(physical),
        device: raw(device.handle()),
        queue: std::ptr::null_mut(),
        get_instance_proc_addr: entry.static_fn().get_instance_proc_addr as *mut _,
        get_device_proc_addr: instance.fp_v1_0().get_device_proc_addr as *mut _,
    }
}
