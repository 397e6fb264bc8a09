//! Timing two things side by side, and calling the library with no wrapper.
#![allow(dead_code)]

use std::time::Instant;

/// Calls a C function on its bare block, and returns the block.
macro_rules! bare {
    ($sdk:expr, $block:ident { $($field:ident: $value:expr),* $(,)? }) => {{
        #[allow(clippy::needless_update)]
        let mut block = nvperf::sys::$block { $($field: $value,)* ..Default::default() };
        assert_eq!($sdk.api().call(&mut block), Some(0), stringify!($block));
        block
    }};
}

pub fn seconds(work: impl FnOnce()) -> f64 {
    let start = Instant::now();
    work();
    start.elapsed().as_secs_f64()
}

pub fn median(mut numbers: Vec<f64>) -> f64 {
    numbers.sort_by(f64::total_cmp);
    numbers[numbers.len() / 2]
}

/// The medians of two measurements, taken in turn so that drift hits both.
pub fn in_turn(
    rounds: usize,
    mut ours: impl FnMut() -> f64,
    mut baseline: impl FnMut() -> f64,
) -> (f64, f64) {
    let (ours, baseline) = (0..rounds).map(|_| (ours(), baseline())).unzip();
    (median(ours), median(baseline))
}

pub fn report(what: &str, (ours, baseline): (f64, f64), unit: &str, target: &str) {
    println!(
        "{what}: {ours:.2} {unit} against {baseline:.2} {unit}: {:.4}x (target: {target})",
        ours / baseline
    );
}

/// An evaluator and its requests, on bare calls.
pub struct BareEvaluator {
    pub sdk: nvperf::Sdk,
    pub handle: *mut nvperf::sys::NVPW_MetricsEvaluator,
    _scratch: Vec<u64>,
}

impl BareEvaluator {
    pub unsafe fn new(sdk: &nvperf::Sdk, chip: &std::ffi::CStr) -> Self {
        unsafe {
            let size = bare!(
                sdk,
                NVPW_VK_MetricsEvaluator_CalculateScratchBufferSize_Params {
                    pChipName: chip.as_ptr(),
                }
            )
            .scratchBufferSize;
            let mut scratch = vec![0_u64; size.div_ceil(8)];
            let made = bare!(
                sdk,
                NVPW_VK_MetricsEvaluator_Initialize_Params {
                    pScratchBuffer: scratch.as_mut_ptr().cast(),
                    scratchBufferSize: size,
                    pChipName: chip.as_ptr(),
                }
            );
            Self { sdk: sdk.clone(), handle: made.pMetricsEvaluator, _scratch: scratch }
        }
    }

    pub unsafe fn request(&self, name: &str) -> nvperf::sys::NVPW_MetricEvalRequest {
        let (name, mut request) = (std::ffi::CString::new(name).unwrap(), Default::default());
        unsafe {
            bare!(
                self.sdk,
                NVPW_MetricsEvaluator_ConvertMetricNameToMetricEvalRequest_Params {
                    pMetricsEvaluator: self.handle,
                    pMetricName: name.as_ptr(),
                    pMetricEvalRequest: &raw mut request,
                    metricEvalRequestStructSize: 12,
                }
            );
        }
        request
    }

    pub unsafe fn set_device(&self, image: &[u64]) {
        unsafe {
            bare!(
                self.sdk,
                NVPW_MetricsEvaluator_SetDeviceAttributes_Params {
                    pMetricsEvaluator: self.handle,
                    pCounterDataImage: image.as_ptr().cast(),
                    counterDataImageSize: size_of_val(image),
                }
            );
        }
    }

    pub unsafe fn evaluate(
        &self,
        requests: &[nvperf::sys::NVPW_MetricEvalRequest],
        image: &[u64],
        index: usize,
        into: &mut [f64],
    ) {
        unsafe {
            bare!(
                self.sdk,
                NVPW_MetricsEvaluator_EvaluateToGpuValues_Params {
                    pMetricsEvaluator: self.handle,
                    pMetricEvalRequests: requests.as_ptr(),
                    numMetricEvalRequests: requests.len(),
                    metricEvalRequestStructSize: 12,
                    metricEvalRequestStrideSize: 16,
                    pCounterDataImage: image.as_ptr().cast(),
                    counterDataImageSize: size_of_val(image),
                    rangeIndex: index,
                    isolated: 1,
                    pMetricValues: into.as_mut_ptr(),
                }
            );
        }
    }
}
