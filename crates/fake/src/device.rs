//! The GPU's identity, clocks and support levels.

use std::ffi::c_char;

use crate::host;
use crate::outcome::{Outcome, rule};
use crate::settings::Support;
use crate::state::{DEVICE_INDEX, lock};
use crate::sys::*;

const AVAILABILITY: &[u8] = b"every counter is available";
/// In every support level 1 refuses, and this accepts, but for virtual GPUs.
const SUPPORTED: u32 = 2;
const VIRTUAL_GPU_ALLOWED: u32 = 3;

pub(crate) unsafe fn initialize_target(p: &mut NVPW_InitializeTarget_Params) -> Outcome {
    host::pass_on(p)?;
    lock().initialized = true;
    Ok(())
}

pub(crate) fn load_driver(p: &mut NVPW_VK_LoadDriver_Params) -> Outcome {
    let mut state = lock();
    rule(state.initialized, "NVPW_InitializeTarget comes first")?;
    rule(!p.instance.is_null(), "the instance must be given")?;
    state.driver_loaded = true;
    Ok(())
}

pub(crate) fn index(p: &mut NVPW_VK_Device_GetDeviceIndex_Params) -> Outcome {
    lock().check_device(DEVICE_INDEX)?;
    let handles = [p.instance, p.physicalDevice, p.device];
    check_handles(&handles, [p.pfnGetInstanceProcAddr, p.pfnGetDeviceProcAddr])?;
    p.deviceIndex = DEVICE_INDEX;
    Ok(())
}

pub(crate) fn check_handles<T>(handles: &[*mut T], loaders: [*mut T; 2]) -> Outcome {
    let given = handles.iter().chain(&loaders).all(|pointer| !pointer.is_null());
    rule(given, "every Vulkan handle and function must be given")
}

pub(crate) fn extensions(p: &mut NVPW_VK_Profiler_GetRequiredDeviceExtensions_Params) -> Outcome {
    const NAMES: &[*const c_char] = &[c"VK_KHR_timeline_semaphore".as_ptr()];
    let whole = p.instance.is_null() == p.physicalDevice.is_null();
    rule(whole, "the instance and the physical device come together")?;
    (p.ppDeviceExtensionNames, p.numDeviceExtensionNames) = (NAMES.as_ptr(), NAMES.len());
    p.isOfficiallySupportedVersion = (ash::vk::api_version_minor(p.apiVersion) <= 3).into();
    Ok(())
}

pub(crate) fn names(p: &mut NVPW_Device_GetNames_Params) -> Outcome {
    lock().check_device(p.deviceIndex)?;
    (p.pDeviceName, p.pChipName) = (c"Fake GPU".as_ptr(), lock().settings.chip().as_ptr());
    Ok(())
}

pub(crate) fn clock_status(p: &mut NVPW_Device_GetClockStatus_Params) -> Outcome {
    let state = lock();
    state.check_device(p.deviceIndex)?;
    (p.clockStatus, p.clockLevel) = match state.settings.clock_setting {
        NVPW_DEVICE_CLOCK_SETTING_LOCK_TO_RATED_TDP => {
            (NVPW_DEVICE_CLOCK_STATUS_LOCKED, NVPW_DEVICE_CLOCK_LEVEL_RATED_TDP)
        }
        NVPW_DEVICE_CLOCK_SETTING_LOCK_TO_TURBO_BOOST => {
            (NVPW_DEVICE_CLOCK_STATUS_LOCKED, NVPW_DEVICE_CLOCK_LEVEL_TURBO_BOOST)
        }
        _ => (NVPW_DEVICE_CLOCK_STATUS_UNLOCKED, 0),
    };
    Ok(())
}

pub(crate) fn set_clocks(p: &mut NVPW_Device_SetClockSetting_Params) -> Outcome {
    let mut state = lock();
    state.check_device(p.deviceIndex)?;
    let known = NVPW_DEVICE_CLOCK_SETTING_DEFAULT..=NVPW_DEVICE_CLOCK_SETTING_LOCK_TO_TURBO_BOOST;
    rule(known.contains(&p.clockSetting), "the setting must be a known one")?;
    state.settings.clock_setting = p.clockSetting;
    Ok(())
}

fn level(refused: bool) -> u32 {
    if refused { 1 } else { SUPPORTED }
}

pub(crate) fn sampler_support(p: &mut NVPW_GPU_PeriodicSampler_IsGpuSupported_Params) -> Outcome {
    let state = lock();
    state.check_device(p.deviceIndex)?;
    let support = state.settings.sampler;
    p.isSupported = (support == Support::default()).into();
    p.gpuArchitectureSupportLevel = level(support.architecture);
    p.sliSupportLevel = level(support.sli);
    p.cmpSupportLevel = level(support.cmp);
    p.wslSupportLevel = level(support.wsl);
    p.skuSupportLevel = level(support.sku);
    p.confidentialComputeSupportLevel = level(support.confidential_compute);
    p.vGpuSupportLevel = if support.virtual_gpu {
        NVPW_VGPU_SUPPORT_LEVEL_SUPPORTED_DISALLOWED
    } else {
        VIRTUAL_GPU_ALLOWED
    };
    Ok(())
}

pub(crate) fn range_profiler_support(p: &mut NVPW_VK_Profiler_IsGpuSupported_Params) -> Outcome {
    let state = lock();
    state.check_device(p.deviceIndex)?;
    let support = state.settings.range_profiler;
    p.isSupported = (support == Support::default()).into();
    p.gpuArchitectureSupportLevel = level(support.architecture);
    p.sliSupportLevel = level(support.sli);
    p.cmpSupportLevel = level(support.cmp);
    p.wslSupportLevel = level(support.wsl);
    p.skuSupportLevel = level(support.sku);
    Ok(())
}

/// The C habit: a null array asks for the length, else the length is that of the array.
pub(crate) unsafe fn give<T: Copy>(items: &[T], array: *mut T, len: &mut usize) -> Outcome {
    if !array.is_null() {
        rule(*len >= items.len(), "the array must be long enough")?;
        array.copy_from(items.as_ptr(), items.len());
    }
    *len = items.len();
    Ok(())
}

pub(crate) unsafe fn trigger_sources(
    p: &mut NVPW_GPU_PeriodicSampler_GetSupportedTriggerSources_Params,
) -> Outcome {
    let state = lock();
    state.check_device(p.deviceIndex)?;
    let all = [1, 2, NVPW_GPU_PERIODIC_SAMPLER_TRIGGER_SOURCE_GPU_TIME_INTERVAL];
    let offered = match state.settings.system_clock_mhz {
        _ if state.settings.no_trigger => &all[..1],
        Some(_) => &all[..2],
        None => &all,
    };
    give(offered, p.pTriggerSources, &mut p.numTriggerSources)
}

pub(crate) unsafe fn sampler_availability(
    p: &mut NVPW_GPU_PeriodicSampler_GetCounterAvailability_Params,
) -> Outcome {
    let state = lock();
    state.check_device(p.deviceIndex)?;
    state.check_counters_free(state.settings.sampler)?;
    give(AVAILABILITY, p.pCounterAvailabilityImage, &mut p.counterAvailabilityImageSize)
}

pub(crate) unsafe fn range_profiler_availability(
    p: &mut NVPW_VK_Profiler_Queue_GetCounterAvailability_Params,
) -> Outcome {
    let state = lock();
    state.check_device(DEVICE_INDEX)?;
    let handles = [p.instance, p.physicalDevice, p.device, p.queue];
    check_handles(&handles, [p.pfnGetInstanceProcAddr, p.pfnGetDeviceProcAddr])?;
    state.timeline.check_queue_thread()?;
    state.check_counters_free(state.settings.range_profiler)?;
    give(AVAILABILITY, p.pCounterAvailabilityImage, &mut p.counterAvailabilityImageSize)
}

unsafe fn check_availability(image: *const u8) -> Outcome {
    let known =
        !image.is_null() && std::slice::from_raw_parts(image, AVAILABILITY.len()) == AVAILABILITY;
    rule(known, "the availability image must come from the library")
}

pub(crate) unsafe fn limit_metrics_config(
    p: &mut NVPW_RawMetricsConfig_SetCounterAvailability_Params,
) -> Outcome {
    check_availability(p.pCounterAvailabilityImage)
}

pub(crate) unsafe fn limit_counter_config(
    p: &mut NVPW_RawCounterConfig_SetCounterAvailability_Params,
) -> Outcome {
    check_availability(p.pCounterAvailabilityImage)
}
