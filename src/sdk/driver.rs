//! Connecting the library to NVIDIA's Vulkan driver, and its calls that need no session.

use std::ffi::{CStr, c_void};

use ash::vk;

use super::physical::is_nvidia;
use super::{NvidiaDevice, Refusal, Sdk, call};
use crate::{Engine, Error, Result};

/// A dispatchable handle, as the library takes it.
pub(crate) fn raw(handle: impl vk::Handle) -> *mut c_void {
    handle.as_raw() as usize as *mut _
}

/// Connects the library to NVIDIA's Vulkan driver. [`nvidia_device`] and the profiler do this
/// themselves.
///
/// The library keeps pointers into the driver, which the loader would unload with its last
/// instance. So from here on the driver stays loaded.
///
/// # Safety
/// `instance` must be alive, and have come from `entry`.
#[doc(alias = "VulkanLoadDriver")]
pub unsafe fn load_driver(sdk: &Sdk, entry: &ash::Entry, instance: &ash::Instance) -> Result<()> {
    // The program may have loaded the loader under a name of its own.
    let _kept = std::mem::ManuallyDrop::new(entry.clone());
    keep_driver_loaded();
    // SAFETY: the caller vouches for the instance, and the driver is never unloaded.
    unsafe { call!(sdk, NVPW_VK_LoadDriver_Params { instance: raw(instance.handle()) }) }.map(drop)
}

/// Pins the loader and the driver, under each name that they are loaded by. It loads nothing.
fn keep_driver_loaded() {
    #[cfg(target_os = "linux")]
    for name in ["libvulkan.so.1", "libGLX_nvidia.so.0", "libEGL_nvidia.so.0"] {
        use libloading::os::unix::{Library, RTLD_LAZY};
        const RTLD_NOLOAD: i32 = 0x4;
        const RTLD_NODELETE: i32 = 0x1000;
        // SAFETY: this only finds a library that is loaded already, so it runs no code.
        drop(unsafe { Library::open(Some(name), RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE) });
    }
    #[cfg(windows)]
    for name in ["vulkan-1.dll", "nvoglv64.dll"] {
        std::mem::forget(libloading::os::windows::Library::open_already_loaded(name));
    }
}

/// Finds a Vulkan device among the library's: its index, names, engines and clocks.
///
/// # Errors
/// [`Error::Unsupported`] for another vendor's device, which the library is never shown.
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
            return Err(Error::unsupported(Engine::Sampled, Refusal::NotNvidia));
        }
        load_driver(sdk, entry, instance)?;
        NvidiaDevice::find(sdk, entry, instance, physical, device)
    }
}

impl Sdk {
    /// Records the range profiler's marker for the start of a range.
    ///
    /// # Safety
    /// After [`load_driver`], `commands` must be an NVIDIA device's, recording, and this thread's.
    #[inline]
    pub(crate) unsafe fn push_range(&self, commands: vk::CommandBuffer, name: &CStr) -> Result<()> {
        // SAFETY: the caller vouches for the command buffer, and the name outlives the call.
        unsafe {
            call!(
                self,
                NVPW_VK_Profiler_CommandBuffer_PushRange_Params {
                    commandBuffer: raw(commands),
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
    /// As for [`push_range`](Self::push_range).
    #[inline]
    pub(crate) unsafe fn pop_range(&self, commands: vk::CommandBuffer) -> Result<()> {
        let commands = raw(commands);
        // SAFETY: passed on to the caller.
        unsafe {
            call!(self, NVPW_VK_Profiler_CommandBuffer_PopRange_Params { commandBuffer: commands })
        }
        .map(drop)
    }
}
