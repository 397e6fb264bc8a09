//! The library's scheduler, by either of its two interfaces.

use std::ffi::CString;
use std::ptr::null_mut;

use super::Origin;
use super::hints::{self, Hint};
use crate::error::log_failure;
use crate::sdk::{AlignedBytes, call};
use crate::sys::{self, Part};
use crate::{Engine, Result, Sdk};

pub(super) fn counter_requests(
    names: &[CString],
    keep_instances: bool,
    hints: &[Hint],
) -> Vec<sys::NVPW_RawCounterRequest> {
    let hint = |name: &CString| hints.iter().find(|(hinted, _)| *hinted == name.as_c_str());
    let request = |name: &CString| sys::NVPW_RawCounterRequest {
        pPriv: null_mut(),
        pRawCounterName: name.as_ptr(),
        domain: hint(name).map_or(sys::NVPW_RAW_COUNTER_DOMAIN_INVALID, |(_, domain)| *domain),
        keepInstances: keep_instances.into(),
    };
    names.iter().map(request).collect()
}

pub(super) fn metric_requests(
    names: &[CString],
    keep_instances: bool,
) -> Vec<sys::NVPA_RawMetricRequest> {
    let request = |name: &CString| sys::NVPA_RawMetricRequest {
        structSize: sys::NVPA_RawMetricRequest_STRUCT_SIZE,
        pPriv: null_mut(),
        pMetricName: name.as_ptr(),
        isolated: 1,
        keepInstances: keep_instances.into(),
    };
    names.iter().map(request).collect()
}

#[derive(Debug)]
enum Handle {
    Counters(*mut sys::NVPW_RawCounterConfig, Vec<u32>),
    Metrics(*mut sys::NVPA_RawMetricsConfig),
}

#[derive(Debug)]
pub(super) struct Scheduler {
    sdk: Sdk,
    handle: Handle,
    hints: &'static [Hint],
}

// SAFETY: the object is plain host memory, tied to no thread.
unsafe impl Send for Scheduler {}

impl Scheduler {
    pub fn new(origin: &Origin, engine: Engine) -> Result<Self> {
        let (sdk, chip) = (origin.sdk.clone(), origin.c_chip());
        let chip = chip.as_ptr();
        let (profiler, sampler) =
            (sys::NVPA_ACTIVITY_KIND_PROFILER, sys::NVPA_ACTIVITY_KIND_REALTIME_SAMPLED);
        // SAFETY: the chip is known to the library, and its name outlives the call.
        let handle = unsafe {
            match (sdk.require(Part::RawCounterConfig).is_ok(), engine == Engine::Native) {
                (true, true) => Handle::Counters(
                    call!(
                        sdk,
                        NVPW_VK_RawCounterConfig_Create_Params {
                            pChipName: chip,
                            activityKind: profiler
                        }
                    )?
                    .pRawCounterConfig,
                    Vec::new(),
                ),
                (true, false) => Handle::Counters(
                    call!(
                        sdk,
                        NVPW_Device_RawCounterConfig_Create_Params {
                            pChipName: chip,
                            activityKind: sampler
                        }
                    )?
                    .pRawCounterConfig,
                    Vec::new(),
                ),
                (false, true) => Handle::Metrics(
                    call!(
                        sdk,
                        NVPW_VK_RawMetricsConfig_Create_Params {
                            pChipName: chip,
                            activityKind: profiler
                        }
                    )?
                    .pRawMetricsConfig,
                ),
                (false, false) => Handle::Metrics(
                    call!(
                        sdk,
                        NVPW_Device_RawMetricsConfig_Create_Params {
                            pChipName: chip,
                            activityKind: sampler
                        }
                    )?
                    .pRawMetricsConfig,
                ),
            }
        };
        let hints = if engine == Engine::Sampled { hints::of(origin.chip()) } else { &[] };
        Ok(Self { sdk, handle, hints })
    }

    pub fn begin(&mut self, availability: Option<&AlignedBytes>) -> Result<()> {
        let sdk = &self.sdk;
        // SAFETY: the handle is live, the availability image is the library's own, and each array
        // has the length given.
        unsafe {
            match &mut self.handle {
                Handle::Counters(config, domains) => {
                    if let Some(image) = availability {
                        call!(
                            sdk,
                            NVPW_RawCounterConfig_SetCounterAvailability_Params {
                                pRawCounterConfig: *config,
                                pCounterAvailabilityImage: image.as_ptr(),
                            }
                        )?;
                    }
                    let list = |into, len| {
                        call!(
                            sdk,
                            NVPW_RawCounterConfig_GetAllAvailableRawCounterDomains_Params {
                                pRawCounterConfig: *config,
                                pAvailableDomains: into,
                                numAvailableDomains: len,
                            }
                        )
                    };
                    domains.resize(list(null_mut(), 0)?.numAvailableDomains, 0);
                    list(domains.as_mut_ptr(), domains.len())?;
                    call!(
                        sdk,
                        NVPW_RawCounterConfig_BeginPassGroup_Params {
                            pRawCounterConfig: *config,
                            numDomains: domains.len(),
                            pDomains: domains.as_ptr(),
                        }
                    )?;
                }
                Handle::Metrics(config) => {
                    if let Some(image) = availability {
                        call!(
                            sdk,
                            NVPW_RawMetricsConfig_SetCounterAvailability_Params {
                                pRawMetricsConfig: *config,
                                pCounterAvailabilityImage: image.as_ptr(),
                            }
                        )?;
                    }
                    call!(
                        sdk,
                        NVPW_RawMetricsConfig_BeginPassGroup_Params { pRawMetricsConfig: *config }
                    )?;
                }
            }
        }
        Ok(())
    }

    pub fn add(&mut self, names: &[CString]) -> Result<()> {
        if names.is_empty() {
            return Ok(());
        }
        // SAFETY: the handle is live with a pass group open, and the requests outlive the call.
        unsafe {
            match self.handle {
                Handle::Counters(config, _) => {
                    let requests = counter_requests(names, true, self.hints);
                    call!(
                        self.sdk,
                        NVPW_RawCounterConfig_AddRawCounters_Params {
                            pRawCounterConfig: config,
                            rawCounterRequestStructSize: sys::NVPW_RawCounterRequest_STRUCT_SIZE,
                            numRawCounterRequests: requests.len(),
                            pRawCounterRequests: requests.as_ptr(),
                        }
                    )
                    .map(drop)
                }
                Handle::Metrics(config) => {
                    let requests = metric_requests(names, true);
                    call!(
                        self.sdk,
                        NVPW_RawMetricsConfig_AddMetrics_Params {
                            pRawMetricsConfig: config,
                            pRawMetricRequests: requests.as_ptr(),
                            numMetricRequests: requests.len(),
                        }
                    )
                    .map(drop)
                }
            }
        }
    }

    pub fn generate(self) -> Result<(AlignedBytes, usize)> {
        let sdk = &self.sdk;
        // SAFETY: the handle is live with a pass group open, and `fetch` passes true sizes.
        unsafe {
            match self.handle {
                Handle::Counters(config, ref domains) => {
                    call!(
                        sdk,
                        NVPW_RawCounterConfig_EndPassGroup_Params {
                            pRawCounterConfig: config,
                            numDomains: domains.len(),
                            pDomains: domains.as_ptr(),
                        }
                    )?;
                    call!(
                        sdk,
                        NVPW_RawCounterConfig_GenerateConfigImage_Params {
                            pRawCounterConfig: config
                        }
                    )?;
                    let image = AlignedBytes::fetch(|into, len| {
                        call!(
                            sdk,
                            NVPW_RawCounterConfig_GetConfigImage_Params {
                                pRawCounterConfig: config,
                                pBuffer: into,
                                bytesAllocated: len
                            }
                        )
                        .map(|got| got.bytesCopied)
                    })?;
                    let count = call!(
                        sdk,
                        NVPW_RawCounterConfig_GetNumPasses_Params { pRawCounterConfig: config }
                    )?;
                    Ok((image, count.numPasses))
                }
                Handle::Metrics(config) => {
                    call!(
                        sdk,
                        NVPW_RawMetricsConfig_EndPassGroup_Params { pRawMetricsConfig: config }
                    )?;
                    call!(
                        sdk,
                        NVPW_RawMetricsConfig_GenerateConfigImage_Params {
                            pRawMetricsConfig: config
                        }
                    )?;
                    let image = AlignedBytes::fetch(|into, len| {
                        call!(
                            sdk,
                            NVPW_RawMetricsConfig_GetConfigImage_Params {
                                pRawMetricsConfig: config,
                                pBuffer: into,
                                bytesAllocated: len
                            }
                        )
                        .map(|got| got.bytesCopied)
                    })?;
                    let count = call!(
                        sdk,
                        NVPW_RawMetricsConfig_GetNumPasses_V2_Params { pRawMetricsConfig: config }
                    )?;
                    Ok((image, count.numPasses))
                }
            }
        }
    }
}

impl Drop for Scheduler {
    fn drop(&mut self) {
        // SAFETY: the handle is live, and is not used again.
        unsafe {
            match self.handle {
                Handle::Counters(config, _) => log_failure(call!(
                    self.sdk,
                    NVPW_RawCounterConfig_Destroy_Params { pRawCounterConfig: config }
                )),
                Handle::Metrics(config) => log_failure(call!(
                    self.sdk,
                    NVPW_RawMetricsConfig_Destroy_Params { pRawMetricsConfig: config }
                )),
            }
        }
    }
}
