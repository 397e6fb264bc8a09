//! The calls that build configs.

use std::ffi::CStr;
use std::slice;

use crate::counters::Counters;
use crate::host;
use crate::outcome::Outcome;
use crate::state::lock;
use crate::sys::*;

pub(crate) unsafe fn add(p: &mut NVPW_RawCounterConfig_AddRawCounters_Params) -> Outcome {
    host::pass_on(p)?;
    let requests = slice::from_raw_parts(p.pRawCounterRequests, p.numRawCounterRequests);
    let names = requests.iter().map(|request| CStr::from_ptr(request.pRawCounterName).to_owned());
    lock().configs.building.entry(p.pRawCounterConfig as usize).or_default().extend(names);
    Ok(())
}

pub(crate) unsafe fn image(p: &mut NVPW_RawCounterConfig_GetConfigImage_Params) -> Outcome {
    host::pass_on(p)?;
    if !p.pBuffer.is_null() {
        let configs = &mut lock().configs;
        let counters = configs.building[&(p.pRawCounterConfig as usize)].clone();
        let image = slice::from_raw_parts(p.pBuffer, p.bytesCopied).to_vec();
        configs.of_image.entry(image).or_default().extend(counters);
    }
    Ok(())
}

pub(crate) unsafe fn destroy(p: &mut NVPW_RawCounterConfig_Destroy_Params) -> Outcome {
    lock().configs.building.remove(&(p.pRawCounterConfig as usize));
    host::destroy(p, |p| p.pRawCounterConfig as usize)
}

/// The raw counters that a metric is computed from.
pub(crate) unsafe fn dependencies(
    evaluator: *mut NVPW_MetricsEvaluator,
    request: *const NVPW_MetricEvalRequest,
) -> Counters {
    const MOST: usize = 1024;
    let mut names = [std::ptr::null(); MOST];
    let mut block = NVPW_MetricsEvaluator_GetMetricRawDependencies_Params {
        structSize: NVPW_MetricsEvaluator_GetMetricRawDependencies_Params_STRUCT_SIZE,
        pMetricsEvaluator: evaluator,
        pMetricEvalRequests: request,
        numMetricEvalRequests: 1,
        metricEvalRequestStructSize: NVPW_MetricEvalRequest_STRUCT_SIZE,
        metricEvalRequestStrideSize: size_of::<NVPW_MetricEvalRequest>(),
        ppRawDependencies: names.as_mut_ptr(),
        numRawDependencies: MOST,
        ..Default::default()
    };
    let found = host::pass_on(&mut block).map_or(0, |()| block.numRawDependencies);
    names[..found].iter().map(|&name| CStr::from_ptr(name).to_owned()).collect()
}
