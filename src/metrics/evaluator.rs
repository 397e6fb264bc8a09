//! Parsing metric names, and turning raw counts into their values.

use std::cell::Cell;
use std::ffi::{CStr, CString};
use std::fmt;
use std::ptr::{null, null_mut};

use super::lookup::Lookup;
use super::{CounterData, MetricKind, Origin};
use crate::capture::{Quality, Value};
use crate::error::log_failure;
use crate::sdk::{AlignedBytes, call};
use crate::{Error, Result, Sdk, sys};

pub(super) const REQUEST_SIZE: usize = sys::NVPW_MetricEvalRequest_STRUCT_SIZE;
const REQUEST_STRIDE: usize = size_of::<sys::NVPW_MetricEvalRequest>();

/// A full metric name, validated for one chip and library.
#[derive(Clone, Debug)]
#[doc(alias = "NVPW_MetricEvalRequest")]
pub struct MetricRequest {
    pub(super) origin: Origin,
    pub(super) raw: sys::NVPW_MetricEvalRequest,
    name: String,
}

impl MetricRequest {
    /// The name that it was parsed from.
    pub fn name(&self) -> &str {
        &self.name
    }
}

/// A hardware counter that some metric of one chip is computed from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RawCounter {
    pub(super) origin: Origin,
    pub(super) name: CString,
}

impl RawCounter {
    /// The library's name for it, which is often a hash.
    pub fn name(&self) -> &CStr {
        &self.name
    }
}

/// One chip's metrics: their catalogue, and the formulas from raw counters to values.
///
/// It can move to another thread, but not be shared: make one for each thread.
///
/// ```compile_fail,E0277
/// fn share(evaluator: &nvperf::metrics::MetricsEvaluator) {
///     std::thread::scope(|threads| drop(threads.spawn(|| evaluator.catalogue())));
/// }
/// ```
pub struct MetricsEvaluator {
    pub(super) origin: Origin,
    pub(super) handle: *mut sys::NVPW_MetricsEvaluator,
    /// The evaluator lives in here.
    _scratch: AlignedBytes,
    /// The counter data whose device attributes were set last.
    attributes_of: Cell<Option<u64>>,
}

// SAFETY: the library ties an evaluator to no thread; it only must not be used by two at once.
unsafe impl Send for MetricsEvaluator {}

impl MetricsEvaluator {
    /// Makes the evaluator for one of [`Sdk::chips`], in any letter case. [`Sdk::find_chip`] gives
    /// the chip of a card.
    #[doc(alias = "VulkanCreateMetricsEvaluator")]
    pub fn new(sdk: &Sdk, chip: &str) -> Result<Self> {
        let origin = Origin::new(sdk, chip)?;
        let chip = origin.c_chip();
        // SAFETY: the chip is known, and the scratch buffer has the size asked for and outlives
        // the evaluator without moving.
        unsafe {
            let size = call!(
                sdk,
                NVPW_VK_MetricsEvaluator_CalculateScratchBufferSize_Params {
                    pChipName: chip.as_ptr()
                }
            )?;
            let mut scratch = AlignedBytes::zeroed(size.scratchBufferSize);
            let made = call!(
                sdk,
                NVPW_VK_MetricsEvaluator_Initialize_Params {
                    pScratchBuffer: scratch.as_mut_ptr(),
                    scratchBufferSize: scratch.len(),
                    pChipName: chip.as_ptr(),
                }
            )?;
            let handle = made.pMetricsEvaluator;
            Ok(Self { origin, handle, _scratch: scratch, attributes_of: Cell::new(None) })
        }
    }

    /// The base names of the same chip's metrics for CUDA.
    pub(super) fn cuda_names(&self) -> Result<Vec<(String, MetricKind)>> {
        let (origin, chip) = (self.origin.clone(), self.origin.c_chip());
        // SAFETY: as in `new`.
        unsafe {
            let size = call!(
                origin.sdk,
                NVPW_CUDA_MetricsEvaluator_CalculateScratchBufferSize_Params {
                    pChipName: chip.as_ptr()
                }
            )?;
            let mut scratch = AlignedBytes::zeroed(size.scratchBufferSize);
            let made = call!(
                origin.sdk,
                NVPW_CUDA_MetricsEvaluator_Initialize_Params {
                    pScratchBuffer: scratch.as_mut_ptr(),
                    scratchBufferSize: scratch.len(),
                    pChipName: chip.as_ptr(),
                }
            )?;
            let handle = made.pMetricsEvaluator;
            Self { origin, handle, _scratch: scratch, attributes_of: Cell::new(None) }.base_names()
        }
    }

    /// The chip's name.
    pub fn chip(&self) -> &str {
        self.origin.chip()
    }

    /// Parses a full name, such as `dram__bytes_read.sum.per_second`.
    ///
    /// # Errors
    /// [`Error::UnknownMetric`] suggests names that resemble it.
    #[doc(alias = "ToMetricEvalRequest")]
    pub fn request(&self, name: &str) -> Result<MetricRequest> {
        self.parse(name)?.map_or_else(|| Err(Lookup::new(self)?.unknown(&[name])), Ok)
    }

    pub(super) fn parse(&self, name: &str) -> Result<Option<MetricRequest>> {
        let Ok(c_name) = CString::new(name) else { return Ok(None) };
        let mut raw = sys::NVPW_MetricEvalRequest::default();
        // SAFETY: the name and the request outlive the call.
        let parsed = unsafe {
            call!(
                self.origin.sdk,
                NVPW_MetricsEvaluator_ConvertMetricNameToMetricEvalRequest_Params {
                    pMetricsEvaluator: self.handle,
                    pMetricName: c_name.as_ptr(),
                    pMetricEvalRequest: &raw mut raw,
                    metricEvalRequestStructSize: REQUEST_SIZE,
                }
            )
        };
        match parsed {
            Ok(_) => {
                Ok(Some(MetricRequest { origin: self.origin.clone(), raw, name: name.into() }))
            }
            Err(Error::Sdk { status, .. })
                if status.code() == sys::NVPA_STATUS_INVALID_ARGUMENT =>
            {
                Ok(None)
            }
            Err(error) => Err(error),
        }
    }

    /// The raw counters that these metrics are computed from.
    #[doc(alias = "NVPW_MetricsEvaluator_GetMetricRawDependencies")]
    pub fn raw_counters(&self, requests: &[MetricRequest]) -> Result<Vec<RawCounter>> {
        requests.iter().try_for_each(|request| self.origin.check("the metric", &request.origin))?;
        if requests.is_empty() {
            return Ok(Vec::new());
        }
        let raw: Vec<_> = requests.iter().map(|request| request.raw).collect();
        // SAFETY: the requests are this chip's, and `names` is null or has room for `len`.
        let ask = |names, len| unsafe {
            call!(
                self.origin.sdk,
                NVPW_MetricsEvaluator_GetMetricRawDependencies_Params {
                    pMetricsEvaluator: self.handle,
                    pMetricEvalRequests: raw.as_ptr(),
                    numMetricEvalRequests: raw.len(),
                    metricEvalRequestStructSize: REQUEST_SIZE,
                    metricEvalRequestStrideSize: REQUEST_STRIDE,
                    ppRawDependencies: names,
                    numRawDependencies: len,
                }
            )
            .map(|found| found.numRawDependencies)
        };
        let mut names = vec![null(); ask(null_mut(), 0)?];
        if !names.is_empty() {
            let len = ask(names.as_mut_ptr(), names.len())?;
            names.truncate(len);
        }
        // SAFETY: the library filled the array with C strings.
        let name = |name| unsafe { CStr::from_ptr(name) }.to_owned();
        Ok(names
            .into_iter()
            .map(|c| RawCounter { origin: self.origin.clone(), name: name(c) })
            .collect())
    }

    /// The value of each of the data's [metrics](super::MetricsConfig::metrics) in one sample. One
    /// whose counters belong to another pass is missing.
    #[doc(alias = "NVPW_MetricsEvaluator_EvaluateToGpuValues")]
    pub fn evaluate(&self, data: &CounterData, index: usize) -> Result<Vec<Value>> {
        let mut numbers = vec![0.0; data.config.metrics().len()];
        self.evaluate_into(data, index, &mut numbers)?;
        Ok(numbers.into_iter().map(|number| Value::new(number, Quality::Exact)).collect())
    }

    /// Fills `numbers` with the config's first metrics; NaN where there is no value.
    pub(crate) fn evaluate_into(
        &self,
        data: &CounterData,
        index: usize,
        numbers: &mut [f64],
    ) -> Result<()> {
        self.evaluate_raw(data, index, data.config.raw_requests(), numbers)
    }

    /// `requests` must be for the data's chip and library.
    pub(super) fn evaluate_raw(
        &self,
        data: &CounterData,
        index: usize,
        requests: &[sys::NVPW_MetricEvalRequest],
        numbers: &mut [f64],
    ) -> Result<()> {
        self.origin.check("the counter data", data.config.origin())?;
        data.check_index(index)?;
        let requests = &requests[..numbers.len()];
        let (sdk, image) = (&self.origin.sdk, &data.image);
        // SAFETY: a `CounterData` is a whole image of this chip and library, the index is in
        // bounds, and there is one number for each request.
        unsafe {
            if self.attributes_of.get() != Some(data.id) {
                call!(
                    sdk,
                    NVPW_MetricsEvaluator_SetDeviceAttributes_Params {
                        pMetricsEvaluator: self.handle,
                        pCounterDataImage: image.as_ptr(),
                        counterDataImageSize: image.len(),
                    }
                )?;
                self.attributes_of.set(Some(data.id));
            }
            call!(
                sdk,
                NVPW_MetricsEvaluator_EvaluateToGpuValues_Params {
                    pMetricsEvaluator: self.handle,
                    pMetricEvalRequests: requests.as_ptr(),
                    numMetricEvalRequests: requests.len(),
                    metricEvalRequestStructSize: REQUEST_SIZE,
                    metricEvalRequestStrideSize: REQUEST_STRIDE,
                    pCounterDataImage: image.as_ptr(),
                    counterDataImageSize: image.len(),
                    rangeIndex: index,
                    isolated: 1,
                    pMetricValues: numbers.as_mut_ptr(),
                }
            )
            .map(drop)
        }
    }
}

impl Drop for MetricsEvaluator {
    fn drop(&mut self) {
        // SAFETY: the handle is live, and the scratch buffer is freed only after this.
        log_failure(unsafe {
            call!(
                self.origin.sdk,
                NVPW_MetricsEvaluator_Destroy_Params { pMetricsEvaluator: self.handle }
            )
        });
    }
}

impl fmt::Debug for MetricsEvaluator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "MetricsEvaluator({})", self.origin)
    }
}
