//! The SDK's entry points: logging, faults and the checks that all calls share.

use std::ffi::c_void;

use crate::outcome::{Failure, Outcome, rule};
use crate::state::{self};
use crate::sys::{self, Block};
use crate::{combiner, configs, device, evaluation, host, range_images, range_profiler, sampler};

fn run(function: &'static str, body: impl FnOnce() -> Outcome) -> u32 {
    state::count_this_thread();
    let fault = state::lock().enter(function);
    let releases = function.ends_with("_Destroy") || function.ends_with("_EndSession");
    if let (Some(status), false) = (fault, releases) {
        return status;
    }
    match body() {
        Ok(()) => fault.unwrap_or(sys::NVPA_STATUS_SUCCESS),
        Err(Failure::Status(status)) => status,
        Err(Failure::Violation(text)) => {
            state::lock().violations.push(format!("{function}: {text}"));
            sys::NVPA_STATUS_INVALID_ARGUMENT
        }
    }
}

unsafe fn play<B: Block>(
    function: &'static str,
    block: *mut c_void,
    handler: unsafe fn(&mut B) -> Outcome,
) -> u32 {
    assert_eq!(function, B::FUNCTION);
    run(function, || {
        let [size, private] = *block.cast::<[usize; 2]>();
        rule(size == B::SIZE, "structSize must be the end of the last field")?;
        rule(private == 0, "pPriv must be null")?;
        handler(&mut *block.cast())
    })
}

macro_rules! played {
    ($($function:ident => $handler:expr,)*) => {$(
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $function(block: *mut c_void) -> u32 {
            play(stringify!($function), block, $handler)
        }
    )*};
}

macro_rules! passed_on {
    ($($function:ident)*) => {$(
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $function(block: *mut c_void) -> u32 {
            run(stringify!($function), || host::call(stringify!($function), block))
        }
    )*};
}

/// Passes on calls that make or free the object in the given field.
macro_rules! counted {
    ($($function:ident => $action:ident($block:ident.$field:ident),)*) => {
        played! {$($function => |p: &mut sys::$block| host::$action(p, |p| p.$field as usize),)*}
    };
}

passed_on! {
    NVPW_InitializeHost
    NVPW_QueryVersionNumber
    NVPW_GetSupportedChipNames
    NVPW_VK_MetricsEvaluator_CalculateScratchBufferSize
    NVPW_Device_MetricsEvaluator_CalculateScratchBufferSize
    NVPW_MetricsEvaluator_GetMetricNames
    NVPW_MetricsEvaluator_GetCounterProperties
    NVPW_MetricsEvaluator_GetRatioMetricProperties
    NVPW_MetricsEvaluator_GetThroughputMetricProperties
    NVPW_MetricsEvaluator_GetMetricRawDependencies
    NVPW_MetricsEvaluator_GetMetricDimUnits
    NVPW_MetricsEvaluator_DimUnitToString
    NVPW_RawMetricsConfig_BeginPassGroup
    NVPW_RawMetricsConfig_EndPassGroup
    NVPW_RawMetricsConfig_AddMetrics
    NVPW_RawMetricsConfig_GenerateConfigImage
    NVPW_RawMetricsConfig_GetConfigImage
    NVPW_RawMetricsConfig_GetNumPasses_V2
    NVPW_RawCounterConfig_GetAllAvailableRawCounterDomains
    NVPW_RawCounterConfig_BeginPassGroup
    NVPW_RawCounterConfig_EndPassGroup
    NVPW_RawCounterConfig_GenerateConfigImage
    NVPW_RawCounterConfig_GetNumPasses
    NVPW_CounterDataBuilder_AddMetrics
    NVPW_CounterDataBuilder_AddRawCounters
    NVPW_CounterDataBuilder_GetCounterDataPrefix
    NVPW_VK_Profiler_GetRequiredInstanceExtensions
}

counted! {
    NVPW_VK_MetricsEvaluator_Initialize =>
        create(NVPW_VK_MetricsEvaluator_Initialize_Params.pMetricsEvaluator),
    NVPW_Device_MetricsEvaluator_Initialize =>
        create(NVPW_Device_MetricsEvaluator_Initialize_Params.pMetricsEvaluator),
    NVPW_MetricsEvaluator_Destroy =>
        destroy(NVPW_MetricsEvaluator_Destroy_Params.pMetricsEvaluator),
    NVPW_VK_RawMetricsConfig_Create =>
        create(NVPW_VK_RawMetricsConfig_Create_Params.pRawMetricsConfig),
    NVPW_Device_RawMetricsConfig_Create =>
        create(NVPW_Device_RawMetricsConfig_Create_Params.pRawMetricsConfig),
    NVPW_RawMetricsConfig_Destroy =>
        destroy(NVPW_RawMetricsConfig_Destroy_Params.pRawMetricsConfig),
    NVPW_VK_RawCounterConfig_Create =>
        create(NVPW_VK_RawCounterConfig_Create_Params.pRawCounterConfig),
    NVPW_Device_RawCounterConfig_Create =>
        create(NVPW_Device_RawCounterConfig_Create_Params.pRawCounterConfig),
    NVPW_CounterDataBuilder_Create =>
        create(NVPW_CounterDataBuilder_Create_Params.pCounterDataBuilder),
    NVPW_CounterDataBuilder_Destroy =>
        destroy(NVPW_CounterDataBuilder_Destroy_Params.pCounterDataBuilder),
}

played! {
    NVPW_InitializeTarget => device::initialize_target,
    NVPW_VK_LoadDriver => device::load_driver,
    NVPW_VK_Device_GetDeviceIndex => device::index,
    NVPW_VK_Profiler_GetRequiredDeviceExtensions => device::extensions,
    NVPW_Device_GetNames => device::names,
    NVPW_Device_GetClockStatus => device::clock_status,
    NVPW_Device_SetClockSetting => device::set_clocks,
    NVPW_GPU_PeriodicSampler_IsGpuSupported => device::sampler_support,
    NVPW_GPU_PeriodicSampler_GetSupportedTriggerSources => device::trigger_sources,
    NVPW_GPU_PeriodicSampler_GetCounterAvailability => device::sampler_availability,
    NVPW_VK_Profiler_IsGpuSupported => device::range_profiler_support,
    NVPW_VK_Profiler_Queue_GetCounterAvailability => device::range_profiler_availability,
    NVPW_RawMetricsConfig_SetCounterAvailability => device::limit_metrics_config,
    NVPW_RawCounterConfig_SetCounterAvailability => device::limit_counter_config,

    NVPW_RawCounterConfig_AddRawCounters => configs::add,
    NVPW_RawCounterConfig_GetConfigImage => configs::image,
    NVPW_RawCounterConfig_Destroy => configs::destroy,

    NVPW_MetricsEvaluator_ConvertMetricNameToMetricEvalRequest => evaluation::resolve,
    NVPW_MetricsEvaluator_SetDeviceAttributes => evaluation::set_device,
    NVPW_MetricsEvaluator_EvaluateToGpuValues => evaluation::evaluate,
    NVPW_CounterData_GetChipName => evaluation::chip,
    NVPW_CounterData_GetNumRanges => evaluation::range_count,
    NVPW_PeriodicSampler_CounterData_GetInfo => evaluation::sample_count,
    NVPW_PeriodicSampler_CounterData_GetSampleTime => evaluation::sample_time,

    NVPW_CounterData_CalculateCounterDataImageCopySize => combiner::copy_size,
    NVPW_CounterData_InitializeCounterDataImageCopy => combiner::initialize_copy,
    NVPW_CounterDataCombiner_Create => combiner::create,
    NVPW_CounterDataCombiner_Destroy => combiner::destroy,
    NVPW_CounterDataCombiner_CreateRange => combiner::create_range,
    NVPW_CounterDataCombiner_SumIntoRange => combiner::sum,
    NVPW_CounterDataCombiner_WeightedSumIntoRange => combiner::weighted_sum,

    NVPW_GPU_PeriodicSampler_CalculateRecordBufferSize => sampler::ring_size,
    NVPW_GPU_PeriodicSampler_BeginSession_V2 => sampler::begin_session,
    NVPW_GPU_PeriodicSampler_EndSession => sampler::end_session,
    NVPW_GPU_PeriodicSampler_SetConfig => sampler::set_config,
    NVPW_GPU_PeriodicSampler_StartSampling => sampler::start,
    NVPW_GPU_PeriodicSampler_StopSampling => sampler::stop,
    NVPW_GPU_PeriodicSampler_GetRecordBufferStatus_V2 => sampler::status,
    NVPW_GPU_PeriodicSampler_DecodeCounters_V3 => sampler::decode,
    NVPW_GPU_PeriodicSampler_AcknowledgeRecordBuffer => sampler::acknowledge,
    NVPW_GPU_PeriodicSampler_CounterDataImage_CalculateSize => sampler::image_size,
    NVPW_GPU_PeriodicSampler_CounterDataImage_Initialize => sampler::initialize_image,

    NVPW_VK_Profiler_CalcTraceBufferSize => range_profiler::trace_size,
    NVPW_VK_Profiler_Queue_BeginSession => range_profiler::begin_session,
    NVPW_VK_Profiler_Queue_EndSession => range_profiler::end_session,
    NVPW_VK_Queue_ServicePendingGpuOperations => range_profiler::service,
    NVPW_VK_Profiler_Queue_SetConfig => range_profiler::set_config,
    NVPW_VK_Profiler_Queue_BeginPass => range_profiler::begin_pass,
    NVPW_VK_Profiler_Queue_EndPass => range_profiler::end_pass,
    NVPW_VK_Profiler_CommandBuffer_PushRange => range_profiler::push,
    NVPW_VK_Profiler_CommandBuffer_PopRange => range_profiler::pop,
    NVPW_VK_Profiler_Queue_DecodeCounters => range_images::decode,
    NVPW_VK_Profiler_CounterDataImage_CalculateSize => range_images::size,
    NVPW_VK_Profiler_CounterDataImage_Initialize => range_images::initialize,
    NVPW_VK_Profiler_CounterDataImage_CalculateScratchBufferSize => range_images::scratch_size,
    NVPW_VK_Profiler_CounterDataImage_InitializeScratchBuffer => range_images::initialize_scratch,
    NVPW_Profiler_CounterData_GetRangeDescriptions => range_images::descriptions,
}
