//! The layout of counter data.

use std::ffi::CString;

use super::raw_config::CounterSet;
use super::scheduler::{counter_requests, metric_requests};
use super::{Origin, RawCounter};
use crate::error::log_failure;
use crate::sdk::{AlignedBytes, call};
use crate::sys::{self, Part};
use crate::{Error, Result, Sdk};

/// Builds the prefix of a counter-data image: which raw counters it has room for.
///
/// Most programs want [`MetricsConfigBuilder`](super::MetricsConfigBuilder) instead.
#[derive(Debug)]
pub struct CounterDataBuilder {
    origin: Origin,
    counters: CounterSet,
    /// Holds `counters`. A failed batch discards it, since the library keeps part of one.
    layout: Option<Layout>,
}

impl CounterDataBuilder {
    /// Starts an empty layout.
    pub fn new(sdk: &Sdk, chip: &str) -> Result<Self> {
        let origin = Origin::new(sdk, chip)?;
        Ok(Self { layout: Some(Layout::new(&origin)?), origin, counters: CounterSet::default() })
    }

    fn take_layout(&mut self) -> Result<Layout> {
        self.layout
            .take()
            .map_or_else(|| Layout::new(&self.origin)?.with(&self.counters.names, true), Ok)
    }

    /// Makes room for all of the counters, or none of them.
    pub fn add_counters(&mut self, counters: &[RawCounter]) -> Result<()> {
        let fresh = self.counters.fresh(&self.origin, counters)?;
        self.layout = Some(self.take_layout()?.with(&fresh, true)?);
        self.counters.extend(fresh);
        Ok(())
    }

    /// The prefix for the counters so far.
    #[doc(alias = "GetCounterDataPrefix")]
    pub fn prefix(&mut self) -> Result<Vec<u8>> {
        if self.counters.names.is_empty() {
            return Err(Error::NoMetrics);
        }
        let layout = self.take_layout()?;
        Ok(self.layout.insert(layout).prefix()?.as_bytes().to_vec())
    }
}

/// The prefix for some counters: with a count for each unit of the chip, or only their total.
pub(super) fn prefix_for(
    origin: &Origin,
    names: &[CString],
    keep_instances: bool,
) -> Result<AlignedBytes> {
    Layout::new(origin)?.with(names, keep_instances)?.prefix()
}

#[derive(Debug)]
struct Layout {
    sdk: Sdk,
    handle: *mut sys::NVPA_CounterDataBuilder,
}

// SAFETY: the object is plain host memory, tied to no thread.
unsafe impl Send for Layout {}

impl Layout {
    fn new(origin: &Origin) -> Result<Self> {
        let (sdk, chip) = (origin.sdk.clone(), origin.c_chip());
        // SAFETY: the chip is known to the library, and its name outlives the call.
        let made = unsafe {
            call!(sdk, NVPW_CounterDataBuilder_Create_Params { pChipName: chip.as_ptr() })
        }?;
        Ok(Self { sdk, handle: made.pCounterDataBuilder })
    }

    fn prefix(&self) -> Result<AlignedBytes> {
        // SAFETY: the handle is live, and `fetch` passes true sizes.
        AlignedBytes::fetch(|into, len| unsafe {
            call!(
                self.sdk,
                NVPW_CounterDataBuilder_GetCounterDataPrefix_Params {
                    pCounterDataBuilder: self.handle,
                    pBuffer: into,
                    bytesAllocated: len,
                }
            )
            .map(|got| got.bytesCopied)
        })
    }

    fn with(self, names: &[CString], keep_instances: bool) -> Result<Self> {
        if names.is_empty() {
            return Ok(self);
        }
        // SAFETY: the handle is live, and the requests outlive the call.
        unsafe {
            if self.sdk.require(Part::RawCounterConfig).is_ok() {
                let requests = counter_requests(names, keep_instances, &[]);
                call!(
                    self.sdk,
                    NVPW_CounterDataBuilder_AddRawCounters_Params {
                        pCounterDataBuilder: self.handle,
                        rawCounterRequestStructSize: sys::NVPW_RawCounterRequest_STRUCT_SIZE,
                        numRawCounterRequests: requests.len(),
                        pRawCounterRequests: requests.as_ptr(),
                    }
                )?;
            } else {
                let requests = metric_requests(names, keep_instances);
                call!(
                    self.sdk,
                    NVPW_CounterDataBuilder_AddMetrics_Params {
                        pCounterDataBuilder: self.handle,
                        pRawMetricRequests: requests.as_ptr(),
                        numMetricRequests: requests.len(),
                    }
                )?;
            }
        }
        Ok(self)
    }
}

impl Drop for Layout {
    fn drop(&mut self) {
        // SAFETY: the handle is live, and is not used again.
        log_failure(unsafe {
            call!(
                self.sdk,
                NVPW_CounterDataBuilder_Destroy_Params { pCounterDataBuilder: self.handle }
            )
        });
    }
}
