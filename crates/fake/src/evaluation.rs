//! Reading the fake's images.

use std::ffi::CStr;

use crate::image::Image;
use crate::state::{Outcome, State, lock, rule};
use crate::sys::*;
use crate::timeline::Counts;
use crate::{device, host};

pub(crate) type RequestKey = (usize, u8, u8, u16);

fn key(request: &NVPW_MetricEvalRequest) -> RequestKey {
    (request.metricIndex, request.metricType, request.rollupOp, request.submetric)
}

/// Launch counts are true for the scene's workloads. Of the rest, percentages follow the share of
/// busy time, and other metrics the busy time.
fn value(metric: &str, counts: Counts) -> f64 {
    match metric {
        _ if metric.contains("pct") => {
            let peak = 10 + metric.bytes().map(u32::from).sum::<u32>() % 80;
            f64::from(peak) * counts.busy / counts.elapsed
        }
        _ if metric.contains("ctas_launched") => counts.groups,
        _ if metric.contains("threads_launched_shader_cs") => counts.groups * 256.0,
        _ if metric.contains("threads_launched_shader_vs") => counts.draws * 3.0,
        _ if metric.contains("threads_launched_shader_ps") => counts.draws * 512.0 * 512.0,
        _ if metric.contains("time_duration") || metric.contains("cycles_elapsed") => {
            counts.elapsed
        }
        _ => counts.busy,
    }
}

fn check_evaluator(state: &State, evaluator: *mut NVPW_MetricsEvaluator) -> Outcome {
    rule(state.objects.contains_key(&(evaluator as usize)), "the evaluator must be alive")
}

pub(crate) unsafe fn resolve(
    p: &mut NVPW_MetricsEvaluator_ConvertMetricNameToMetricEvalRequest_Params,
) -> Outcome {
    host::pass_on(p)?;
    let name = CStr::from_ptr(p.pMetricName).to_string_lossy().into_owned();
    lock().metric_names.insert(key(&*p.pMetricEvalRequest), name);
    Ok(())
}

pub(crate) unsafe fn set_device(
    p: &mut NVPW_MetricsEvaluator_SetDeviceAttributes_Params,
) -> Outcome {
    check_evaluator(&lock(), p.pMetricsEvaluator)?;
    Image::sized(p.pCounterDataImage, p.counterDataImageSize).map(drop)
}

pub(crate) unsafe fn evaluate(p: &mut NVPW_MetricsEvaluator_EvaluateToGpuValues_Params) -> Outcome {
    let state = lock();
    check_evaluator(&state, p.pMetricsEvaluator)?;
    let sized = p.metricEvalRequestStructSize == NVPW_MetricEvalRequest_STRUCT_SIZE
        && p.metricEvalRequestStrideSize == size_of::<NVPW_MetricEvalRequest>();
    rule(sized, "the requests' size and stride must be right")?;
    let record =
        *Image::sized(p.pCounterDataImage, p.counterDataImageSize)?.record(p.rangeIndex)?;
    for at in 0..p.numMetricEvalRequests {
        let name = state.metric_names.get(&key(&*p.pMetricEvalRequests.add(at)));
        rule(name.is_some(), "requests must come from the library")?;
        let name = name.filter(|_| record.is_complete());
        p.pMetricValues.add(at).write(name.map_or(f64::NAN, |name| value(name, record.counts)));
    }
    Ok(())
}

pub(crate) unsafe fn chip(p: &mut NVPW_CounterData_GetChipName_Params) -> Outcome {
    Image::sized(p.pCounterDataImage, p.counterDataImageSize)?;
    p.pChipName = device::CHIP.as_ptr();
    Ok(())
}

pub(crate) unsafe fn range_count(p: &mut NVPW_CounterData_GetNumRanges_Params) -> Outcome {
    p.numRanges = Image::at(p.pCounterDataImage)?.records().len();
    Ok(())
}

pub(crate) unsafe fn sample_count(
    p: &mut NVPW_PeriodicSampler_CounterData_GetInfo_Params,
) -> Outcome {
    let image = Image::sized(p.pCounterDataImage, p.counterDataImageSize)?;
    p.numTotalRanges = image.shape().capacity;
    p.numPopulatedRanges = image.records().len();
    p.numCompletedRanges = image.records().iter().take_while(|r| r.is_complete()).count();
    Ok(())
}

pub(crate) unsafe fn sample_time(
    p: &mut NVPW_PeriodicSampler_CounterData_GetSampleTime_Params,
) -> Outcome {
    let record = *Image::at(p.pCounterDataImage)?.record(p.rangeIndex)?;
    (p.timestampStart, p.timestampEnd) = (record.start, record.end);
    Ok(())
}
