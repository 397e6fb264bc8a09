//! A GPU as NVIDIA's library sees it, and which engines it allows.

use std::fmt;

use ash::vk;

use super::{Sdk, c_string, call, raw};
use crate::sys::{self, Part};
use crate::{Engine, Error, Result};

/// Why an engine cannot run on a device.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Refusal {
    /// The device is not an NVIDIA GPU on NVIDIA's driver.
    NotNvidia,
    /// The engine does not support the chip's architecture.
    Architecture,
    /// The GPU is in an SLI group.
    Sli,
    /// The GPU is a crypto-mining (CMP) card.
    Cmp,
    /// The driver is too old for profiling under WSL.
    Wsl,
    /// The engine does not support this product.
    Sku,
    /// The GPU is virtual, and its host does not allow profiling.
    VirtualGpu,
    /// The GPU is in confidential-compute mode.
    ConfidentialCompute,
    /// The sampler can be paced neither by time nor by a clock on this chip.
    NoTimeTrigger,
    /// The queue family has no timestamps, or does neither graphics nor compute.
    Queue,
    /// The engine has no live mode.
    NotLive,
    /// The library gave no reason.
    Unexplained,
    /// The engine needs several frames, and the request is for a single one.
    NotSingleFrame,
    /// The engine needs markers, which intercepted commands do not get.
    NotIntercepted,
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Refusal::NotNvidia => "counters need an NVIDIA GPU on NVIDIA's driver (use timing)",
            Refusal::Architecture => {
                "NVIDIA does not offer it on this architecture (use another engine)"
            }
            Refusal::Sli => "the GPU is in an SLI group (turn SLI off)",
            Refusal::Cmp => "crypto-mining (CMP) cards cannot be profiled (use timing)",
            Refusal::Wsl => "the driver is too old for WSL (update the Windows driver)",
            Refusal::Sku => "NVIDIA does not offer it on this product (use another engine)",
            Refusal::VirtualGpu => {
                "profiling is off for this virtual GPU (ask the host's administrator)"
            }
            Refusal::ConfidentialCompute => {
                "the GPU is in confidential-compute mode (use its devtools mode)"
            }
            Refusal::NoTimeTrigger => {
                "this chip's sampler has no periodic trigger (use the native engine)"
            }
            Refusal::Queue => {
                "the queue has no timestamps (use a graphics or compute queue that has)"
            }
            Refusal::NotLive => "it has no live mode (use the sampled or the timing engine)",
            Refusal::NotSingleFrame => "it replays the frame (use the sampled engine)",
            Refusal::NotIntercepted => {
                "it cannot measure intercepted commands (use the sampled engine)"
            }
            Refusal::Unexplained => "NVIDIA's library gives no reason (use another engine)",
        })
    }
}

/// What starts each sample.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub(crate) enum Trigger {
    Time = sys::NVPW_GPU_PERIODIC_SAMPLER_TRIGGER_SOURCE_GPU_TIME_INTERVAL,
    /// Cycles of a clock that runs at 0.3 to 2 GHz. Turing and GA100 have only this.
    SystemClock = sys::NVPW_GPU_PERIODIC_SAMPLER_TRIGGER_SOURCE_GPU_SYSCLK_INTERVAL,
}

/// An NVIDIA GPU. [`vulkan::nvidia_device`](crate::vulkan::nvidia_device)
/// finds a Vulkan device's.
#[derive(Clone, Debug)]
#[doc(alias = "DeviceIdentifiers")]
pub struct NvidiaDevice {
    pub(crate) sdk: Sdk,
    index: usize,
    name: String,
    chip: String,
}

impl NvidiaDevice {
    /// # Safety
    /// The handles must be alive and belong together, and NVIDIA's driver must be loaded.
    pub(crate) unsafe fn find(
        sdk: &Sdk,
        entry: &ash::Entry,
        instance: &ash::Instance,
        physical: vk::PhysicalDevice,
        device: &ash::Device,
    ) -> Result<Self> {
        // SAFETY: the caller vouches for the handles; the index is the library's, and the names
        // are C strings.
        unsafe {
            let found = call!(
                sdk,
                NVPW_VK_Device_GetDeviceIndex_Params {
                    instance: raw(instance.handle()),
                    physicalDevice: raw(physical),
                    device: raw(device.handle()),
                    pfnGetInstanceProcAddr: entry.static_fn().get_instance_proc_addr as *mut _,
                    pfnGetDeviceProcAddr: instance.fp_v1_0().get_device_proc_addr as *mut _,
                }
            )?;
            let index = found.deviceIndex;
            let names = call!(sdk, NVPW_Device_GetNames_Params { deviceIndex: index })?;
            let (name, chip) = (c_string(names.pDeviceName), c_string(names.pChipName));
            Ok(Self { sdk: sdk.clone(), index, name, chip })
        }
    }

    /// The library's index for the device.
    pub fn index(&self) -> usize {
        self.index
    }

    /// The product's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The chip's name, such as `AD102`.
    pub fn chip(&self) -> &str {
        &self.chip
    }

    /// Whether an engine can run on this GPU. Permission is only checked when a capture starts.
    ///
    /// # Errors
    /// [`Error::Unsupported`] holds each reason for a refusal.
    #[doc(alias = "IsGpuSupported")]
    pub fn supports(&self, engine: Engine) -> Result<()> {
        let refusals = match engine {
            Engine::Sampled => self.sampler_refusals()?,
            Engine::Native => self.range_profiler_refusals()?,
            Engine::Timing => None,
        };
        let Some(mut reasons) = refusals else { return Ok(()) };
        if reasons.is_empty() {
            reasons.push(Refusal::Unexplained);
        }
        Err(Error::Unsupported { engine, reasons })
    }

    fn range_profiler_refusals(&self) -> Result<Option<Vec<Refusal>>> {
        self.sdk.require(Part::Native)?;
        // SAFETY: the index is valid.
        let found = unsafe {
            call!(self.sdk, NVPW_VK_Profiler_IsGpuSupported_Params { deviceIndex: self.index })
        }?;
        let levels = [
            found.gpuArchitectureSupportLevel,
            found.sliSupportLevel,
            found.cmpSupportLevel,
            found.wslSupportLevel,
            found.skuSupportLevel,
        ];
        Ok((found.isSupported == 0).then(|| shared_refusals(levels)))
    }

    fn sampler_refusals(&self) -> Result<Option<Vec<Refusal>>> {
        self.sdk.require(Part::Sampled)?;
        // SAFETY: the index is valid.
        let found = unsafe {
            call!(
                self.sdk,
                NVPW_GPU_PeriodicSampler_IsGpuSupported_Params { deviceIndex: self.index }
            )
        }?;
        if found.isSupported != 0 {
            return Ok(self.trigger()?.is_none().then(|| vec![Refusal::NoTimeTrigger]));
        }
        let mut reasons = shared_refusals([
            found.gpuArchitectureSupportLevel,
            found.sliSupportLevel,
            found.cmpSupportLevel,
            found.wslSupportLevel,
            found.skuSupportLevel,
        ]);
        if let sys::NVPW_VGPU_SUPPORT_LEVEL_UNSUPPORTED
        | sys::NVPW_VGPU_SUPPORT_LEVEL_SUPPORTED_DISALLOWED = found.vGpuSupportLevel
        {
            reasons.push(Refusal::VirtualGpu);
        }
        if found.confidentialComputeSupportLevel == sys::NVPW_CONF_COMPUTE_SUPPORT_LEVEL_UNSUPPORTED
        {
            reasons.push(Refusal::ConfidentialCompute);
        }
        Ok(Some(reasons))
    }

    /// What paces the sampler.
    pub(crate) fn trigger(&self) -> Result<Option<Trigger>> {
        let mut sources = [0; 32];
        // SAFETY: the index is valid, and the array has the length given.
        unsafe {
            call!(
                self.sdk,
                NVPW_GPU_PeriodicSampler_GetSupportedTriggerSources_Params {
                    deviceIndex: self.index,
                    pTriggerSources: sources.as_mut_ptr(),
                    numTriggerSources: sources.len(),
                }
            )
        }?;
        let is_forced = std::env::var_os("NVPERF_SYSTEM_CLOCK").is_some();
        let mut liked = [Trigger::Time, Trigger::SystemClock].into_iter().skip(is_forced.into());
        Ok(liked.find(|&trigger| sources.contains(&(trigger as u32))))
    }
}

/// The levels are those of architecture, SLI, CMP, WSL and SKU.
fn shared_refusals(levels: [u32; 5]) -> Vec<Refusal> {
    let refusing = [
        (sys::NVPW_GPU_ARCHITECTURE_SUPPORT_LEVEL_UNSUPPORTED, Refusal::Architecture),
        (sys::NVPW_SLI_SUPPORT_LEVEL_UNSUPPORTED, Refusal::Sli),
        (sys::NVPW_CMP_SUPPORT_LEVEL_UNSUPPORTED, Refusal::Cmp),
        (sys::NVPW_WSL_SUPPORT_LEVEL_UNSUPPORTED_INSUFFICIENT_DRIVER_VERSION, Refusal::Wsl),
        (sys::NVPW_SKU_SUPPORT_LEVEL_UNSUPPORTED, Refusal::Sku),
    ];
    let pairs = levels.into_iter().zip(refusing);
    pairs.filter_map(|(level, (refused, reason))| (level == refused).then_some(reason)).collect()
}
