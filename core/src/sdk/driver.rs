//! The library's calls that take Vulkan handles and need no session.

use std::ffi::{CStr, c_char, c_void};

use super::{NvidiaDevice, Sdk, c_slice, call};
use crate::Result;

/// Vulkan's handles and loaders, as the library takes them.
#[derive(Clone, Copy)]
pub struct QueueHandles {
    /// The `VkInstance`.
    pub instance: *mut c_void,
    /// The `VkPhysicalDevice`.
    pub physical: *mut c_void,
    /// The `VkDevice`.
    pub device: *mut c_void,
    /// The `VkQueue`.
    pub queue: *mut c_void,
    /// `vkGetInstanceProcAddr`.
    pub get_instance_proc_addr: *mut c_void,
    /// `vkGetDeviceProcAddr`.
    pub get_device_proc_addr: *mut c_void,
}

// SAFETY: handles and function addresses are tied to no thread.
unsafe impl Send for QueueHandles {}

/// The extensions that the library asks for.
pub struct Extensions {
    /// Their names.
    pub names: Vec<&'static CStr>,
    /// Whether the library officially supports the Vulkan version that it was asked about.
    pub official: bool,
}

impl Extensions {
    /// # Safety
    /// `names` must be the library's static list of `len` C strings.
    unsafe fn new(names: *const *const c_char, len: usize, official: u8) -> Self {
        // SAFETY: the library is never unloaded.
        let names =
            unsafe { c_slice(names, len).iter().map(|&name| CStr::from_ptr(name)).collect() };
        Self { names, official: official != 0 }
    }
}

/// What counters need of an instance.
pub fn instance_extensions(sdk: &Sdk, api_version: u32) -> Result<Extensions> {
    // SAFETY: the block holds no pointer on the way in.
    unsafe {
        let found = call!(
            sdk,
            NVPW_VK_Profiler_GetRequiredInstanceExtensions_Params { apiVersion: api_version }
        )?;
        let (names, len) = (found.ppInstanceExtensionNames, found.numInstanceExtensionNames);
        Ok(Extensions::new(names, len, found.isOfficiallySupportedVersion))
    }
}

/// What counters need of a device.
///
/// # Safety
/// The handles must be alive and belong together, and the device must be NVIDIA's.
pub unsafe fn device_extensions(
    sdk: &Sdk,
    api_version: u32,
    instance: *mut c_void,
    physical: *mut c_void,
    get_instance_proc_addr: *mut c_void,
) -> Result<Extensions> {
    // SAFETY: passed on to the caller.
    unsafe {
        let found = call!(
            sdk,
            NVPW_VK_Profiler_GetRequiredDeviceExtensions_Params {
                apiVersion: api_version,
                instance,
                physicalDevice: physical,
                pfnGetInstanceProcAddr: get_instance_proc_addr,
            }
        )?;
        let (names, len) = (found.ppDeviceExtensionNames, found.numDeviceExtensionNames);
        Ok(Extensions::new(names, len, found.isOfficiallySupportedVersion))
    }
}

/// Connects the library to NVIDIA's Vulkan driver.
///
/// # Safety
/// `instance` must be alive, and the driver must never be unloaded.
pub unsafe fn load(sdk: &Sdk, instance: *mut c_void) -> Result<()> {
    // SAFETY: passed on to the caller.
    unsafe { call!(sdk, NVPW_VK_LoadDriver_Params { instance }) }.map(drop)
}

/// Finds a Vulkan device among the library's. The queue is not used.
///
/// # Safety
/// As for [`device_extensions`], after [`load`].
pub unsafe fn find_device(sdk: &Sdk, handles: QueueHandles) -> Result<NvidiaDevice> {
    // SAFETY: the caller vouches for the handles, and the index comes from the library.
    unsafe {
        let found = call!(
            sdk,
            NVPW_VK_Device_GetDeviceIndex_Params {
                instance: handles.instance,
                physicalDevice: handles.physical,
                device: handles.device,
                pfnGetInstanceProcAddr: handles.get_instance_proc_addr,
                pfnGetDeviceProcAddr: handles.get_device_proc_addr,
            }
        )?;
        NvidiaDevice::new(sdk, found.deviceIndex)
    }
}

/// Records the range profiler's marker for the start of a range.
///
/// # Safety
/// After [`load`], `commands` must be an NVIDIA device's, recording, and this thread's alone.
#[inline]
pub unsafe fn push_range(sdk: &Sdk, commands: *mut c_void, name: &CStr) -> Result<()> {
    // SAFETY: the caller vouches for the command buffer, and the name outlives the call.
    unsafe {
        call!(
            sdk,
            NVPW_VK_Profiler_CommandBuffer_PushRange_Params {
                commandBuffer: commands,
                pRangeName: name.as_ptr(),
                rangeNameLength: name.count_bytes(),
            }
        )
    }
    .map(drop)
}

/// Records the marker for the end of the innermost range.
///
/// # Safety
/// As for [`push_range`].
#[inline]
pub unsafe fn pop_range(sdk: &Sdk, commands: *mut c_void) -> Result<()> {
    // SAFETY: passed on to the caller.
    unsafe {
        call!(sdk, NVPW_VK_Profiler_CommandBuffer_PopRange_Params { commandBuffer: commands })
    }
    .map(drop)
}
