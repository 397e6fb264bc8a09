//! NVIDIA's own range markers.

use std::ffi::CStr;

use ash::vk;

use crate::sdk::driver::load_driver;
use crate::sdk::physical::is_nvidia;
use crate::{Result, Sdk};

/// Records the range profiler's markers, and nothing on another vendor's GPU.
///
/// This is for programs that run a range-profiler session by other means.
/// [`VulkanProfiler`](super::VulkanProfiler) takes its ranges from [`Ranges`](super::Ranges).
#[derive(Clone, Debug, Default)]
#[doc(alias = "VulkanRangeCommands")]
pub struct RangeCommands(Option<Sdk>);

impl RangeCommands {
    /// Makes the commands for one device, and loads the driver if it is NVIDIA's.
    ///
    /// # Safety
    /// `physical` must belong to `instance`, which must be alive and have come from `entry`.
    pub unsafe fn new(
        sdk: Option<&Sdk>,
        entry: &ash::Entry,
        instance: &ash::Instance,
        physical: vk::PhysicalDevice,
    ) -> Result<Self> {
        // SAFETY: passed on to the caller.
        unsafe {
            let sdk = sdk.filter(|_| is_nvidia(instance, physical));
            sdk.map(|sdk| load_driver(sdk, entry, instance)).transpose()?;
            Ok(Self(sdk.cloned()))
        }
    }

    /// Whether [`push`](Self::push) and [`pop`](Self::pop) record anything.
    pub fn is_active(&self) -> bool {
        self.0.is_some()
    }

    /// Records the start of a range.
    ///
    /// # Safety
    /// `commands` must belong to the device, be recording, and not be in use on another thread.
    #[doc(alias = "VulkanPushRange")]
    #[inline]
    pub unsafe fn push(&self, commands: vk::CommandBuffer, name: &CStr) -> Result<()> {
        let Some(sdk) = &self.0 else { return Ok(()) };
        // SAFETY: passed on to the caller.
        unsafe { sdk.push_range(commands, name) }
    }

    /// Records the end of the innermost range.
    ///
    /// # Safety
    /// As for [`push`](Self::push).
    #[doc(alias = "VulkanPopRange")]
    #[inline]
    pub unsafe fn pop(&self, commands: vk::CommandBuffer) -> Result<()> {
        let Some(sdk) = &self.0 else { return Ok(()) };
        // SAFETY: passed on to the caller.
        unsafe { sdk.pop_range(commands) }
    }
}
