//! Every C function that the crate calls, with the part of the crate that needs it.

use super::*;

macro_rules! calls {
    ($($part:ident { $($block:ident: $size:ident,)* })*) => {
        #[allow(clippy::enum_variant_names)]
        enum Index { $($($block,)*)* }

        /// The name and part of each function, in the order of [`Block::INDEX`].
        pub(crate) const FUNCTIONS: &[(&str, Part)] = &[$($(($block::FUNCTION, Part::$part),)*)*];

        $($(impl Block for $block {
            const FUNCTION: &'static str = function_name(stringify!($block));
            const INDEX: usize = Index::$block as usize;
            const SIZE: usize = $size;
        })*)*
    };
}

const fn function_name(block: &'static str) -> &'static str {
    block.split_at(block.len() - "_Params".len()).0
}

calls! {
    Core {
        NVPW_InitializeHost_Params: NVPW_InitializeHost_Params_STRUCT_SIZE,
        NVPW_InitializeTarget_Params: NVPW_InitializeTarget_Params_STRUCT_SIZE,
        NVPW_QueryVersionNumber_Params: NVPW_QueryVersionNumber_Params_STRUCT_SIZE,
        NVPW_GetSupportedChipNames_Params: NVPW_GetSupportedChipNames_Params_STRUCT_SIZE,
        NVPW_Device_GetNames_Params: NVPW_Device_GetNames_Params_STRUCT_SIZE,
        NVPW_VK_MetricsEvaluator_CalculateScratchBufferSize_Params:
            NVPW_VK_MetricsEvaluator_CalculateScratchBufferSize_Params_STRUCT_SIZE,
        NVPW_VK_MetricsEvaluator_Initialize_Params:
            NVPW_VK_MetricsEvaluator_Initialize_Params_STRUCT_SIZE,
        NVPW_MetricsEvaluator_Destroy_Params:
            NVPW_MetricsEvaluator_Destroy_Params_STRUCT_SIZE,
        NVPW_MetricsEvaluator_GetMetricNames_Params:
            NVPW_MetricsEvaluator_GetMetricNames_Params_STRUCT_SIZE,
        NVPW_MetricsEvaluator_ConvertMetricNameToMetricEvalRequest_Params:
            NVPW_MetricsEvaluator_ConvertMetricNameToMetricEvalRequest_Params_STRUCT_SIZE,
        NVPW_MetricsEvaluator_GetCounterProperties_Params:
            NVPW_MetricsEvaluator_GetCounterProperties_Params_STRUCT_SIZE,
        NVPW_MetricsEvaluator_GetRatioMetricProperties_Params:
            NVPW_MetricsEvaluator_GetRatioMetricProperties_Params_STRUCT_SIZE,
        NVPW_MetricsEvaluator_GetThroughputMetricProperties_Params:
            NVPW_MetricsEvaluator_GetThroughputMetricProperties_Params_STRUCT_SIZE,
        NVPW_MetricsEvaluator_GetMetricRawDependencies_Params:
            NVPW_MetricsEvaluator_GetMetricRawDependencies_Params_STRUCT_SIZE,
        NVPW_MetricsEvaluator_GetMetricDimUnits_Params:
            NVPW_MetricsEvaluator_GetMetricDimUnits_Params_STRUCT_SIZE,
        NVPW_MetricsEvaluator_DimUnitToString_Params:
            NVPW_MetricsEvaluator_DimUnitToString_Params_STRUCT_SIZE,
        NVPW_MetricsEvaluator_SetDeviceAttributes_Params:
            NVPW_MetricsEvaluator_SetDeviceAttributes_Params_STRUCT_SIZE,
        NVPW_MetricsEvaluator_EvaluateToGpuValues_Params:
            NVPW_MetricsEvaluator_EvaluateToGpuValues_Params_STRUCT_SIZE,
        NVPW_CounterDataBuilder_Create_Params:
            NVPW_CounterDataBuilder_Create_Params_STRUCT_SIZE,
        NVPW_CounterDataBuilder_Destroy_Params:
            NVPW_CounterDataBuilder_Destroy_Params_STRUCT_SIZE,
        NVPW_CounterDataBuilder_GetCounterDataPrefix_Params:
            NVPW_CounterDataBuilder_GetCounterDataPrefix_Params_STRUCT_SIZE,
        NVPW_CounterData_GetChipName_Params:
            NVPW_CounterData_GetChipName_Params_STRUCT_SIZE,
        NVPW_CounterData_GetNumRanges_Params:
            NVPW_CounterData_GetNumRanges_Params_STRUCT_SIZE,
        NVPW_VK_LoadDriver_Params: NVPW_VK_LoadDriver_Params_STRUCT_SIZE,
        NVPW_VK_Device_GetDeviceIndex_Params:
            NVPW_VK_Device_GetDeviceIndex_Params_STRUCT_SIZE,
        NVPW_VK_Profiler_GetRequiredInstanceExtensions_Params:
            NVPW_VK_Profiler_GetRequiredInstanceExtensions_Params_STRUCT_SIZE,
        NVPW_VK_Profiler_GetRequiredDeviceExtensions_Params:
            NVPW_VK_Profiler_GetRequiredDeviceExtensions_Params_STRUCT_SIZE,
    }
    Uncalled {
        NVPW_Device_MetricsEvaluator_CalculateScratchBufferSize_Params:
            NVPW_Device_MetricsEvaluator_CalculateScratchBufferSize_Params_STRUCT_SIZE,
        NVPW_Device_MetricsEvaluator_Initialize_Params:
            NVPW_Device_MetricsEvaluator_Initialize_Params_STRUCT_SIZE,
    }
    Cuda {
        NVPW_CUDA_MetricsEvaluator_CalculateScratchBufferSize_Params:
            NVPW_CUDA_MetricsEvaluator_CalculateScratchBufferSize_Params_STRUCT_SIZE,
        NVPW_CUDA_MetricsEvaluator_Initialize_Params:
            NVPW_CUDA_MetricsEvaluator_Initialize_Params_STRUCT_SIZE,
    }
    Clocks {
        NVPW_Device_GetClockStatus_Params: NVPW_Device_GetClockStatus_Params_STRUCT_SIZE,
        NVPW_Device_SetClockSetting_Params: NVPW_Device_SetClockSetting_Params_STRUCT_SIZE,
    }
    RawMetricsConfig {
        NVPW_VK_RawMetricsConfig_Create_Params:
            NVPW_VK_RawMetricsConfig_Create_Params_STRUCT_SIZE,
        NVPW_Device_RawMetricsConfig_Create_Params:
            NVPW_Device_RawMetricsConfig_Create_Params_STRUCT_SIZE,
        NVPW_RawMetricsConfig_Destroy_Params:
            NVPW_RawMetricsConfig_Destroy_Params_STRUCT_SIZE,
        NVPW_RawMetricsConfig_SetCounterAvailability_Params:
            NVPW_RawMetricsConfig_SetCounterAvailability_Params_STRUCT_SIZE,
        NVPW_RawMetricsConfig_BeginPassGroup_Params:
            NVPW_RawMetricsConfig_BeginPassGroup_Params_STRUCT_SIZE,
        NVPW_RawMetricsConfig_EndPassGroup_Params:
            NVPW_RawMetricsConfig_EndPassGroup_Params_STRUCT_SIZE,
        NVPW_RawMetricsConfig_AddMetrics_Params:
            NVPW_RawMetricsConfig_AddMetrics_Params_STRUCT_SIZE,
        NVPW_RawMetricsConfig_GenerateConfigImage_Params:
            NVPW_RawMetricsConfig_GenerateConfigImage_Params_STRUCT_SIZE,
        NVPW_RawMetricsConfig_GetConfigImage_Params:
            NVPW_RawMetricsConfig_GetConfigImage_Params_STRUCT_SIZE,
        NVPW_RawMetricsConfig_GetNumPasses_V2_Params:
            NVPW_RawMetricsConfig_GetNumPasses_V2_Params_STRUCT_SIZE,
        NVPW_CounterDataBuilder_AddMetrics_Params:
            NVPW_CounterDataBuilder_AddMetrics_Params_STRUCT_SIZE,
    }
    RawCounterConfig {
        NVPW_VK_RawCounterConfig_Create_Params:
            NVPW_VK_RawCounterConfig_Create_Params_STRUCT_SIZE,
        NVPW_Device_RawCounterConfig_Create_Params:
            NVPW_Device_RawCounterConfig_Create_Params_STRUCT_SIZE,
        NVPW_RawCounterConfig_Destroy_Params:
            NVPW_RawCounterConfig_Destroy_Params_STRUCT_SIZE,
        NVPW_RawCounterConfig_SetCounterAvailability_Params:
            NVPW_RawCounterConfig_SetCounterAvailability_Params_STRUCT_SIZE,
        NVPW_RawCounterConfig_GetAllAvailableRawCounterDomains_Params:
            NVPW_RawCounterConfig_GetAllAvailableRawCounterDomains_Params_STRUCT_SIZE,
        NVPW_RawCounterConfig_BeginPassGroup_Params:
            NVPW_RawCounterConfig_BeginPassGroup_Params_STRUCT_SIZE,
        NVPW_RawCounterConfig_EndPassGroup_Params:
            NVPW_RawCounterConfig_EndPassGroup_Params_STRUCT_SIZE,
        NVPW_RawCounterConfig_AddRawCounters_Params:
            NVPW_RawCounterConfig_AddRawCounters_Params_STRUCT_SIZE,
        NVPW_RawCounterConfig_GenerateConfigImage_Params:
            NVPW_RawCounterConfig_GenerateConfigImage_Params_STRUCT_SIZE,
        NVPW_RawCounterConfig_GetConfigImage_Params:
            NVPW_RawCounterConfig_GetConfigImage_Params_STRUCT_SIZE,
        NVPW_RawCounterConfig_GetNumPasses_Params:
            NVPW_RawCounterConfig_GetNumPasses_Params_STRUCT_SIZE,
        NVPW_CounterDataBuilder_AddRawCounters_Params:
            NVPW_CounterDataBuilder_AddRawCounters_Params_STRUCT_SIZE,
    }
    Native {
        NVPW_Profiler_CounterData_GetRangeDescriptions_Params:
            NVPW_Profiler_CounterData_GetRangeDescriptions_Params_STRUCT_SIZE,
        NVPW_VK_Profiler_IsGpuSupported_Params:
            NVPW_VK_Profiler_IsGpuSupported_Params_STRUCT_SIZE,
        NVPW_VK_Profiler_Queue_GetCounterAvailability_Params:
            NVPW_VK_Profiler_Queue_GetCounterAvailability_Params_STRUCT_SIZE,
        NVPW_VK_Profiler_CalcTraceBufferSize_Params:
            NVPW_VK_Profiler_CalcTraceBufferSize_Params_STRUCT_SIZE,
        NVPW_VK_Profiler_Queue_BeginSession_Params:
            NVPW_VK_Profiler_Queue_BeginSession_Params_STRUCT_SIZE,
        NVPW_VK_Profiler_Queue_EndSession_Params:
            NVPW_VK_Profiler_Queue_EndSession_Params_STRUCT_SIZE,
        NVPW_VK_Queue_ServicePendingGpuOperations_Params:
            NVPW_VK_Queue_ServicePendingGpuOperations_Params_STRUCT_SIZE,
        NVPW_VK_Profiler_Queue_SetConfig_Params:
            NVPW_VK_Profiler_Queue_SetConfig_Params_STRUCT_SIZE,
        NVPW_VK_Profiler_Queue_BeginPass_Params:
            NVPW_VK_Profiler_Queue_BeginPass_Params_STRUCT_SIZE,
        NVPW_VK_Profiler_Queue_EndPass_Params:
            NVPW_VK_Profiler_Queue_EndPass_Params_STRUCT_SIZE,
        NVPW_VK_Profiler_CommandBuffer_PushRange_Params:
            NVPW_VK_Profiler_CommandBuffer_PushRange_Params_STRUCT_SIZE,
        NVPW_VK_Profiler_CommandBuffer_PopRange_Params:
            NVPW_VK_Profiler_CommandBuffer_PopRange_Params_STRUCT_SIZE,
        NVPW_VK_Profiler_Queue_DecodeCounters_Params:
            NVPW_VK_Profiler_Queue_DecodeCounters_Params_STRUCT_SIZE,
        NVPW_VK_Profiler_CounterDataImage_CalculateSize_Params:
            NVPW_VK_Profiler_CounterDataImage_CalculateSize_Params_STRUCT_SIZE,
        NVPW_VK_Profiler_CounterDataImage_Initialize_Params:
            NVPW_VK_Profiler_CounterDataImage_Initialize_Params_STRUCT_SIZE,
        NVPW_VK_Profiler_CounterDataImage_CalculateScratchBufferSize_Params:
            NVPW_VK_Profiler_CounterDataImage_CalculateScratchBufferSize_Params_STRUCT_SIZE,
        NVPW_VK_Profiler_CounterDataImage_InitializeScratchBuffer_Params:
            NVPW_VK_Profiler_CounterDataImage_InitializeScratchBuffer_Params_STRUCT_SIZE,
    }
    Sampled {
        NVPW_PeriodicSampler_CounterData_GetInfo_Params:
            NVPW_PeriodicSampler_CounterData_GetInfo_Params_STRUCT_SIZE,
        NVPW_PeriodicSampler_CounterData_GetSampleTime_Params:
            NVPW_PeriodicSampler_CounterData_GetSampleTime_Params_STRUCT_SIZE,
        NVPW_CounterData_CalculateCounterDataImageCopySize_Params:
            NVPW_CounterData_CalculateCounterDataImageCopySize_Params_STRUCT_SIZE,
        NVPW_CounterData_InitializeCounterDataImageCopy_Params:
            NVPW_CounterData_InitializeCounterDataImageCopy_Params_STRUCT_SIZE,
        NVPW_CounterDataCombiner_Create_Params:
            NVPW_CounterDataCombiner_Create_Params_STRUCT_SIZE,
        NVPW_CounterDataCombiner_Destroy_Params:
            NVPW_CounterDataCombiner_Destroy_Params_STRUCT_SIZE,
        NVPW_CounterDataCombiner_CreateRange_Params:
            NVPW_CounterDataCombiner_CreateRange_Params_STRUCT_SIZE,
        NVPW_CounterDataCombiner_SumIntoRange_Params:
            NVPW_CounterDataCombiner_SumIntoRange_Params_STRUCT_SIZE,
        NVPW_CounterDataCombiner_WeightedSumIntoRange_Params:
            NVPW_CounterDataCombiner_WeightedSumIntoRange_Params_STRUCT_SIZE,
        NVPW_GPU_PeriodicSampler_IsGpuSupported_Params:
            NVPW_GPU_PeriodicSampler_IsGpuSupported_Params_STRUCT_SIZE,
        NVPW_GPU_PeriodicSampler_GetSupportedTriggerSources_Params:
            NVPW_GPU_PeriodicSampler_GetSupportedTriggerSources_Params_STRUCT_SIZE,
        NVPW_GPU_PeriodicSampler_GetCounterAvailability_Params:
            NVPW_GPU_PeriodicSampler_GetCounterAvailability_Params_STRUCT_SIZE,
        NVPW_GPU_PeriodicSampler_CalculateRecordBufferSize_Params:
            NVPW_GPU_PeriodicSampler_CalculateRecordBufferSize_Params_STRUCT_SIZE,
        NVPW_GPU_PeriodicSampler_BeginSession_V2_Params:
            NVPW_GPU_PeriodicSampler_BeginSession_V2_Params_STRUCT_SIZE,
        NVPW_GPU_PeriodicSampler_EndSession_Params:
            NVPW_GPU_PeriodicSampler_EndSession_Params_STRUCT_SIZE,
        NVPW_GPU_PeriodicSampler_SetConfig_Params:
            NVPW_GPU_PeriodicSampler_SetConfig_Params_STRUCT_SIZE,
        NVPW_GPU_PeriodicSampler_StartSampling_Params:
            NVPW_GPU_PeriodicSampler_StartSampling_Params_STRUCT_SIZE,
        NVPW_GPU_PeriodicSampler_StopSampling_Params:
            NVPW_GPU_PeriodicSampler_StopSampling_Params_STRUCT_SIZE,
        NVPW_GPU_PeriodicSampler_GetRecordBufferStatus_V2_Params:
            NVPW_GPU_PeriodicSampler_GetRecordBufferStatus_V2_Params_STRUCT_SIZE,
        NVPW_GPU_PeriodicSampler_DecodeCounters_V3_Params:
            NVPW_GPU_PeriodicSampler_DecodeCounters_V3_Params_STRUCT_SIZE,
        NVPW_GPU_PeriodicSampler_AcknowledgeRecordBuffer_Params:
            NVPW_GPU_PeriodicSampler_AcknowledgeRecordBuffer_Params_STRUCT_SIZE,
        NVPW_GPU_PeriodicSampler_CounterDataImage_CalculateSize_Params:
            NVPW_GPU_PeriodicSampler_CounterDataImage_CalculateSize_Params_STRUCT_SIZE,
        NVPW_GPU_PeriodicSampler_CounterDataImage_Initialize_Params:
            NVPW_GPU_PeriodicSampler_CounterDataImage_Initialize_Params_STRUCT_SIZE,
    }
}
