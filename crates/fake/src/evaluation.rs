//! Reading the fake's images.

use std::ffi::CStr;

use crate::counters::RequestKey;
use crate::counts::{Count, Counts};
use crate::image::Image;
use crate::outcome::{Outcome, rule};
use crate::state::{State, lock};
use crate::sys::*;
use crate::{configs, host};

fn key(request: &NVPW_MetricEvalRequest) -> RequestKey {
    (request.metricIndex, request.metricType, request.rollupOp, request.submetric)
}

/// Launch counts are true for the scene's workloads, and the witnesses for the work that they watch.
/// Timestamps add to L2's traffic, and sampling to PCIe's. Of the rest, percentages follow the share
/// of busy time, and other metrics the busy time.
fn value(metric: &str, counts: Counts) -> f64 {
    let has = |parts: &[&str]| parts.iter().any(|part| metric.contains(part));
    match metric {
        _ if has(&["srcnode_hub"]) => {
            (2.0 * (counts[Count::Copying] + counts[Count::OwnCopying])
                + 3000.0 * counts[Count::Timestamps])
                / counts[Count::Elapsed]
        }
        _ if has(&["pct"]) => {
            let peak = 10 + metric.bytes().map(u32::from).sum::<u32>() % 80;
            f64::from(peak) * counts[Count::Busy] / counts[Count::Elapsed]
        }
        _ if has(&["ctas_launched"]) => counts[Count::Groups],
        _ if has(&["threads_launched_shader_cs"]) => counts[Count::Groups] * 256.0,
        _ if has(&["threads_launched_shader_vs"]) => counts[Count::Vertices],
        _ if has(&["threads_launched_shader_ps"]) => counts[Count::Pixels],
        "sm__cycles_elapsed.avg.per_second" => {
            1e6 * counts[Count::Millicycles] / counts[Count::Elapsed]
        }
        "dram__cycles_elapsed.avg.per_second" => 1e6 * crate::governor::MEMORY_MHZ as f64,
        _ if has(&["time_duration", "cycles_elapsed"]) => counts[Count::Elapsed],
        _ if has(&["ctxsw"]) => counts[Count::Switching],
        _ if has(&["queue_async"]) => counts[Count::AsyncCompute],
        _ if has(&["queue_sync"]) => counts[Count::SyncCompute],
        _ if has(&["warps_active_shader"]) => counts[Count::Drawing],
        // As on an H100, where a transfer queue uses another engine.
        _ if has(&["asyncce0"]) => 0.0,
        _ if has(&["asyncce"]) => counts[Count::Copying],
        _ if has(&["any_syncce"]) => counts[Count::OwnCopying],
        _ if has(&["inst_executed"]) && !has(&["thread"]) => {
            100.0 * counts[Count::Groups] + counts[Count::Pixels]
        }
        _ if has(&["lts__t_"]) => {
            1000.0 * (counts[Count::Busy] + counts[Count::Copying])
                + 20_000.0 * counts[Count::Timestamps]
        }
        _ if has(&["pcie__write_bytes"]) => 2.0 * counts[Count::Elapsed],
        _ => counts[Count::Busy],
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
    let counters = configs::dependencies(p.pMetricsEvaluator, p.pMetricEvalRequest);
    let (mut state, key) = (lock(), key(&*p.pMetricEvalRequest));
    state.metric_names.insert(key, name);
    state.configs.of_metric.insert(key, counters);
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
        let key = key(&*p.pMetricEvalRequests.add(at));
        let name = state.metric_names.get(&key);
        rule(name.is_some(), "requests must come from the library")?;
        let name = name.filter(|_| record.is_complete() && state.configs.hold(record.configs, key));
        p.pMetricValues.add(at).write(name.map_or(f64::NAN, |name| value(name, record.counts)));
    }
    Ok(())
}

pub(crate) unsafe fn chip(p: &mut NVPW_CounterData_GetChipName_Params) -> Outcome {
    Image::sized(p.pCounterDataImage, p.counterDataImageSize)?;
    p.pChipName = lock().settings.chip().as_ptr();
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
