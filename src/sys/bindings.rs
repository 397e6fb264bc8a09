pub const NVPA_STATUS_SUCCESS: u32 = 0;
pub const NVPA_STATUS_ERROR: u32 = 1;
pub const NVPA_STATUS_INTERNAL_ERROR: u32 = 2;
pub const NVPA_STATUS_NOT_INITIALIZED: u32 = 3;
pub const NVPA_STATUS_NOT_LOADED: u32 = 4;
pub const NVPA_STATUS_FUNCTION_NOT_FOUND: u32 = 5;
pub const NVPA_STATUS_NOT_SUPPORTED: u32 = 6;
pub const NVPA_STATUS_NOT_IMPLEMENTED: u32 = 7;
pub const NVPA_STATUS_INVALID_ARGUMENT: u32 = 8;
pub const NVPA_STATUS_DRIVER_NOT_LOADED: u32 = 10;
pub const NVPA_STATUS_OUT_OF_MEMORY: u32 = 11;
pub const NVPA_STATUS_UNSUPPORTED_GPU: u32 = 14;
pub const NVPA_STATUS_INSUFFICIENT_DRIVER_VERSION: u32 = 15;
pub const NVPA_STATUS_INSUFFICIENT_PRIVILEGE: u32 = 17;
pub const NVPA_STATUS_INVALID_CONTEXT_STATE: u32 = 18;
pub const NVPA_STATUS_INVALID_OBJECT_STATE: u32 = 19;
pub const NVPA_STATUS_RESOURCE_UNAVAILABLE: u32 = 20;
pub const NVPA_STATUS_INSUFFICIENT_SPACE: u32 = 22;
pub const NVPA_STATUS_VIRTUALIZED_DEVICE_NOT_SUPPORTED: u32 = 24;
pub const NVPA_STATUS_PROFILING_NOT_ALLOWED: u32 = 25;
pub const NVPW_SDK_VERSION: u64 = 2166947679577580540;
pub const NVPA_ACTIVITY_KIND_PROFILER: u32 = 1;
pub const NVPA_ACTIVITY_KIND_REALTIME_SAMPLED: u32 = 2;
pub const NVPW_METRIC_TYPE_COUNTER: u32 = 0;
pub const NVPW_METRIC_TYPE_RATIO: u32 = 1;
pub const NVPW_METRIC_TYPE_THROUGHPUT: u32 = 2;
pub const NVPW_RAW_COUNTER_DOMAIN_INVALID: u32 = 0;
pub const NVPW_RAW_COUNTER_DOMAIN_GPU_SM_B: u32 = 3;
pub const NVPW_RAW_COUNTER_DOMAIN_GPU_SM_C: u32 = 4;
pub const NVPW_DEVICE_CLOCK_STATUS_LOCKED_TO_RATED_TDP: u32 = 1;
pub const NVPW_DEVICE_CLOCK_STATUS_BOOST_ENABLED: u32 = 2;
pub const NVPW_DEVICE_CLOCK_STATUS_BOOST_DISABLED: u32 = 3;
pub const NVPW_DEVICE_CLOCK_STATUS_LOCKED: u32 = 4;
pub const NVPW_DEVICE_CLOCK_STATUS_UNLOCKED: u32 = 5;
pub const NVPW_DEVICE_CLOCK_LEVEL_RATED_TDP: u32 = 1;
pub const NVPW_DEVICE_CLOCK_LEVEL_TURBO_BOOST: u32 = 2;
pub const NVPW_DEVICE_CLOCK_SETTING_DEFAULT: u32 = 1;
pub const NVPW_DEVICE_CLOCK_SETTING_LOCK_TO_RATED_TDP: u32 = 2;
pub const NVPW_DEVICE_CLOCK_SETTING_LOCK_TO_TURBO_BOOST: u32 = 3;
pub const NVPW_GPU_ARCHITECTURE_SUPPORT_LEVEL_UNSUPPORTED: u32 = 1;
pub const NVPW_SLI_SUPPORT_LEVEL_UNSUPPORTED: u32 = 1;
pub const NVPW_VGPU_SUPPORT_LEVEL_UNSUPPORTED: u32 = 1;
pub const NVPW_VGPU_SUPPORT_LEVEL_SUPPORTED_DISALLOWED: u32 = 2;
pub const NVPW_CONF_COMPUTE_SUPPORT_LEVEL_UNSUPPORTED: u32 = 1;
pub const NVPW_CMP_SUPPORT_LEVEL_UNSUPPORTED: u32 = 1;
pub const NVPW_WSL_SUPPORT_LEVEL_UNSUPPORTED_INSUFFICIENT_DRIVER_VERSION: u32 = 1;
pub const NVPW_SKU_SUPPORT_LEVEL_UNSUPPORTED: u32 = 1;
pub const NVPW_PERIODIC_SAMPLER_COUNTER_DATA_APPEND_MODE_LINEAR: u32 = 0;
pub const NVPW_PERIODIC_SAMPLER_COUNTER_DATA_APPEND_MODE_CIRCULAR: u32 = 1;
pub const NVPW_GPU_PERIODIC_SAMPLER_TRIGGER_SOURCE_GPU_SYSCLK_INTERVAL: u32 = 2;
pub const NVPW_GPU_PERIODIC_SAMPLER_TRIGGER_SOURCE_GPU_TIME_INTERVAL: u32 = 3;
pub const NVPW_GPU_PERIODIC_SAMPLER_RECORD_BUFFER_APPEND_MODE_KEEP_OLDEST: u32 = 0;
pub const NVPW_GPU_PERIODIC_SAMPLER_DECODE_STOP_REASON_END_TIMESTAMP_REACHED: u32 = 1;
pub const NVPW_GPU_PERIODIC_SAMPLER_DECODE_STOP_REASON_ALL_GIVEN_BYTES_READ: u32 = 2;
pub const NVPW_GPU_PERIODIC_SAMPLER_DECODE_STOP_REASON_COUNTER_DATA_FULL: u32 = 3;
pub const NVPW_GPU_PERIODIC_SAMPLER_DECODE_STOP_REASON_END_OF_RECORDS: u32 = 4;
pub const NVPW_GPU_PERIODIC_SAMPLER_DECODE_STOP_REASON_UNEXPECTED_RECORD: u32 = 5;
pub const NVPW_GPU_PERIODIC_SAMPLER_DECODE_STOP_REASON_OUT_OF_ORDER_RECORD: u32 = 6;
pub const NVPW_GPU_PERIODIC_SAMPLER_DECODE_STOP_REASON_EXCESSIVE_BACKPRESSURE: u32 = 7;
pub type NVPA_Status = u32;
pub type NVPA_Bool = u8;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct NVPW_MetricsEvaluator {
    _unused: [u8; 0],
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct NVPA_RawMetricsConfig {
    _unused: [u8; 0],
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct NVPW_RawCounterConfig {
    _unused: [u8; 0],
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct NVPA_CounterDataBuilder {
    _unused: [u8; 0],
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct NVPA_CounterDataCombiner {
    _unused: [u8; 0],
}
#[repr(C)]
#[derive(Debug, Default, Copy, Clone)]
pub struct NVPW_MetricEvalRequest {
    pub metricIndex: usize,
    pub metricType: u8,
    pub rollupOp: u8,
    pub submetric: u16,
}
pub const NVPW_MetricEvalRequest_STRUCT_SIZE: usize = 12;
#[repr(C)]
#[derive(Debug, Default, Copy, Clone)]
pub struct NVPW_DimUnitFactor {
    pub dimUnit: u32,
    pub exponent: i8,
}
pub const NVPW_DimUnitFactor_STRUCT_SIZE: usize = 5;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct NVPA_RawMetricRequest {
    pub structSize: usize,
    pub pPriv: *mut ::std::os::raw::c_void,
    pub pMetricName: *const ::std::os::raw::c_char,
    pub isolated: NVPA_Bool,
    pub keepInstances: NVPA_Bool,
}
impl Default for NVPA_RawMetricRequest {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
pub const NVPA_RawMetricRequest_STRUCT_SIZE: usize = 26;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct NVPW_RawCounterRequest {
    pub pPriv: *mut ::std::os::raw::c_void,
    pub pRawCounterName: *const ::std::os::raw::c_char,
    pub domain: u32,
    pub keepInstances: NVPA_Bool,
}
impl Default for NVPW_RawCounterRequest {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
pub const NVPW_RawCounterRequest_STRUCT_SIZE: usize = 21;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct NVPW_VK_Profiler_CounterDataImageOptions {
    pub structSize: usize,
    pub pCounterDataPrefix: *const u8,
    pub counterDataPrefixSize: usize,
    pub maxNumRanges: u32,
    pub maxNumRangeTreeNodes: u32,
    pub maxRangeNameLength: u32,
}
impl Default for NVPW_VK_Profiler_CounterDataImageOptions {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
pub const NVPW_VK_Profiler_CounterDataImageOptions_STRUCT_SIZE: usize = 36;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct NVPW_GPU_PeriodicSampler_CounterDataImageOptions {
    pub structSize: usize,
    pub pCounterDataPrefix: *const u8,
    pub counterDataPrefixSize: usize,
    pub maxSamples: u32,
    pub appendMode: u32,
}
impl Default for NVPW_GPU_PeriodicSampler_CounterDataImageOptions {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
pub const NVPW_GPU_PeriodicSampler_CounterDataImageOptions_STRUCT_SIZE: usize = 32;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct NVPW_InitializeHost_Params {
    pub structSize: usize,
    pub pPriv: *mut ::std::os::raw::c_void,
}
impl Default for NVPW_InitializeHost_Params {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
pub const NVPW_InitializeHost_Params_STRUCT_SIZE: usize = 16;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct NVPW_InitializeTarget_Params {
    pub structSize: usize,
    pub pPriv: *mut ::std::os::raw::c_void,
}
impl Default for NVPW_InitializeTarget_Params {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
pub const NVPW_InitializeTarget_Params_STRUCT_SIZE: usize = 16;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct NVPW_QueryVersionNumber_Params {
    pub structSize: usize,
    pub pPriv: *mut ::std::os::raw::c_void,
    pub apiSet: u64,
    pub major: u32,
    pub minor: u32,
    pub patch: u32,
    pub relMajor: u32,
    pub relMinor: u32,
    pub relPatch: u32,
}
impl Default for NVPW_QueryVersionNumber_Params {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
pub const NVPW_QueryVersionNumber_Params_STRUCT_SIZE: usize = 48;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct NVPW_GetSupportedChipNames_Params {
    pub structSize: usize,
    pub pPriv: *mut ::std::os::raw::c_void,
    pub ppChipNames: *const *const ::std::os::raw::c_char,
    pub numChipNames: usize,
}
impl Default for NVPW_GetSupportedChipNames_Params {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
pub const NVPW_GetSupportedChipNames_Params_STRUCT_SIZE: usize = 32;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct NVPW_Device_GetNames_Params {
    pub structSize: usize,
    pub pPriv: *mut ::std::os::raw::c_void,
    pub deviceIndex: usize,
    pub pDeviceName: *const ::std::os::raw::c_char,
    pub pChipName: *const ::std::os::raw::c_char,
}
impl Default for NVPW_Device_GetNames_Params {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
pub const NVPW_Device_GetNames_Params_STRUCT_SIZE: usize = 40;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct NVPW_Device_GetClockStatus_Params {
    pub structSize: usize,
    pub pPriv: *mut ::std::os::raw::c_void,
    pub deviceIndex: usize,
    pub clockStatus: u32,
    pub clockLevel: u32,
}
impl Default for NVPW_Device_GetClockStatus_Params {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
pub const NVPW_Device_GetClockStatus_Params_STRUCT_SIZE: usize = 32;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct NVPW_Device_SetClockSetting_Params {
    pub structSize: usize,
    pub pPriv: *mut ::std::os::raw::c_void,
    pub deviceIndex: usize,
    pub clockSetting: u32,
}
impl Default for NVPW_Device_SetClockSetting_Params {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
pub const NVPW_Device_SetClockSetting_Params_STRUCT_SIZE: usize = 28;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct NVPW_VK_MetricsEvaluator_CalculateScratchBufferSize_Params {
    pub structSize: usize,
    pub pPriv: *mut ::std::os::raw::c_void,
    pub pChipName: *const ::std::os::raw::c_char,
    pub scratchBufferSize: usize,
}
impl Default for NVPW_VK_MetricsEvaluator_CalculateScratchBufferSize_Params {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
pub const NVPW_VK_MetricsEvaluator_CalculateScratchBufferSize_Params_STRUCT_SIZE: usize = 32;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct NVPW_VK_MetricsEvaluator_Initialize_Params {
    pub structSize: usize,
    pub pPriv: *mut ::std::os::raw::c_void,
    pub pScratchBuffer: *mut u8,
    pub scratchBufferSize: usize,
    pub pChipName: *const ::std::os::raw::c_char,
    pub pCounterDataImage: *const u8,
    pub counterDataImageSize: usize,
    pub pMetricsEvaluator: *mut NVPW_MetricsEvaluator,
}
impl Default for NVPW_VK_MetricsEvaluator_Initialize_Params {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
pub const NVPW_VK_MetricsEvaluator_Initialize_Params_STRUCT_SIZE: usize = 64;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct NVPW_CUDA_MetricsEvaluator_CalculateScratchBufferSize_Params {
    pub structSize: usize,
    pub pPriv: *mut ::std::os::raw::c_void,
    pub pChipName: *const ::std::os::raw::c_char,
    pub pCounterAvailabilityImage: *const u8,
    pub scratchBufferSize: usize,
}
impl Default for NVPW_CUDA_MetricsEvaluator_CalculateScratchBufferSize_Params {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
pub const NVPW_CUDA_MetricsEvaluator_CalculateScratchBufferSize_Params_STRUCT_SIZE: usize = 40;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct NVPW_CUDA_MetricsEvaluator_Initialize_Params {
    pub structSize: usize,
    pub pPriv: *mut ::std::os::raw::c_void,
    pub pScratchBuffer: *mut u8,
    pub scratchBufferSize: usize,
    pub pChipName: *const ::std::os::raw::c_char,
    pub pCounterAvailabilityImage: *const u8,
    pub pCounterDataImage: *const u8,
    pub counterDataImageSize: usize,
    pub pMetricsEvaluator: *mut NVPW_MetricsEvaluator,
}
impl Default for NVPW_CUDA_MetricsEvaluator_Initialize_Params {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
pub const NVPW_CUDA_MetricsEvaluator_Initialize_Params_STRUCT_SIZE: usize = 72;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct NVPW_Device_MetricsEvaluator_CalculateScratchBufferSize_Params {
    pub structSize: usize,
    pub pPriv: *mut ::std::os::raw::c_void,
    pub pChipName: *const ::std::os::raw::c_char,
    pub scratchBufferSize: usize,
}
impl Default for NVPW_Device_MetricsEvaluator_CalculateScratchBufferSize_Params {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
pub const NVPW_Device_MetricsEvaluator_CalculateScratchBufferSize_Params_STRUCT_SIZE: usize = 32;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct NVPW_Device_MetricsEvaluator_Initialize_Params {
    pub structSize: usize,
    pub pPriv: *mut ::std::os::raw::c_void,
    pub pScratchBuffer: *mut u8,
    pub scratchBufferSize: usize,
    pub pChipName: *const ::std::os::raw::c_char,
    pub pCounterDataImage: *const u8,
    pub counterDataImageSize: usize,
    pub pMetricsEvaluator: *mut NVPW_MetricsEvaluator,
}
impl Default for NVPW_Device_MetricsEvaluator_Initialize_Params {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
pub const NVPW_Device_MetricsEvaluator_Initialize_Params_STRUCT_SIZE: usize = 64;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct NVPW_MetricsEvaluator_Destroy_Params {
    pub structSize: usize,
    pub pPriv: *mut ::std::os::raw::c_void,
    pub pMetricsEvaluator: *mut NVPW_MetricsEvaluator,
}
impl Default for NVPW_MetricsEvaluator_Destroy_Params {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
pub const NVPW_MetricsEvaluator_Destroy_Params_STRUCT_SIZE: usize = 24;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct NVPW_MetricsEvaluator_GetMetricNames_Params {
    pub structSize: usize,
    pub pPriv: *mut ::std::os::raw::c_void,
    pub pMetricsEvaluator: *mut NVPW_MetricsEvaluator,
    pub metricType: u8,
    pub pMetricNames: *const ::std::os::raw::c_char,
    pub pMetricNameBeginIndices: *const usize,
    pub numMetrics: usize,
}
impl Default for NVPW_MetricsEvaluator_GetMetricNames_Params {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
pub const NVPW_MetricsEvaluator_GetMetricNames_Params_STRUCT_SIZE: usize = 56;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct NVPW_MetricsEvaluator_ConvertMetricNameToMetricEvalRequest_Params {
    pub structSize: usize,
    pub pPriv: *mut ::std::os::raw::c_void,
    pub pMetricsEvaluator: *mut NVPW_MetricsEvaluator,
    pub pMetricName: *const ::std::os::raw::c_char,
    pub pMetricEvalRequest: *mut NVPW_MetricEvalRequest,
    pub metricEvalRequestStructSize: usize,
}
impl Default for NVPW_MetricsEvaluator_ConvertMetricNameToMetricEvalRequest_Params {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
pub const NVPW_MetricsEvaluator_ConvertMetricNameToMetricEvalRequest_Params_STRUCT_SIZE: usize = 48;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct NVPW_MetricsEvaluator_GetCounterProperties_Params {
    pub structSize: usize,
    pub pPriv: *mut ::std::os::raw::c_void,
    pub pMetricsEvaluator: *mut NVPW_MetricsEvaluator,
    pub counterIndex: usize,
    pub pDescription: *const ::std::os::raw::c_char,
    pub hwUnit: u32,
}
impl Default for NVPW_MetricsEvaluator_GetCounterProperties_Params {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
pub const NVPW_MetricsEvaluator_GetCounterProperties_Params_STRUCT_SIZE: usize = 44;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct NVPW_MetricsEvaluator_GetRatioMetricProperties_Params {
    pub structSize: usize,
    pub pPriv: *mut ::std::os::raw::c_void,
    pub pMetricsEvaluator: *mut NVPW_MetricsEvaluator,
    pub ratioMetricIndex: usize,
    pub pDescription: *const ::std::os::raw::c_char,
    pub hwUnit: u64,
}
impl Default for NVPW_MetricsEvaluator_GetRatioMetricProperties_Params {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
pub const NVPW_MetricsEvaluator_GetRatioMetricProperties_Params_STRUCT_SIZE: usize = 48;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct NVPW_MetricsEvaluator_GetThroughputMetricProperties_Params {
    pub structSize: usize,
    pub pPriv: *mut ::std::os::raw::c_void,
    pub pMetricsEvaluator: *mut NVPW_MetricsEvaluator,
    pub throughputMetricIndex: usize,
    pub pDescription: *const ::std::os::raw::c_char,
    pub hwUnit: u32,
    pub numCounters: usize,
    pub pCounterIndices: *const usize,
    pub numSubThroughputs: usize,
    pub pSubThroughputIndices: *const usize,
}
impl Default for NVPW_MetricsEvaluator_GetThroughputMetricProperties_Params {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
pub const NVPW_MetricsEvaluator_GetThroughputMetricProperties_Params_STRUCT_SIZE: usize = 80;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct NVPW_MetricsEvaluator_GetMetricRawDependencies_Params {
    pub structSize: usize,
    pub pPriv: *mut ::std::os::raw::c_void,
    pub pMetricsEvaluator: *mut NVPW_MetricsEvaluator,
    pub pMetricEvalRequests: *const NVPW_MetricEvalRequest,
    pub numMetricEvalRequests: usize,
    pub metricEvalRequestStructSize: usize,
    pub metricEvalRequestStrideSize: usize,
    pub ppRawDependencies: *mut *const ::std::os::raw::c_char,
    pub numRawDependencies: usize,
    pub ppOptionalRawDependencies: *mut *const ::std::os::raw::c_char,
    pub numOptionalRawDependencies: usize,
}
impl Default for NVPW_MetricsEvaluator_GetMetricRawDependencies_Params {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
pub const NVPW_MetricsEvaluator_GetMetricRawDependencies_Params_STRUCT_SIZE: usize = 88;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct NVPW_MetricsEvaluator_GetMetricDimUnits_Params {
    pub structSize: usize,
    pub pPriv: *mut ::std::os::raw::c_void,
    pub pMetricsEvaluator: *mut NVPW_MetricsEvaluator,
    pub pMetricEvalRequest: *const NVPW_MetricEvalRequest,
    pub metricEvalRequestStructSize: usize,
    pub pDimUnits: *mut NVPW_DimUnitFactor,
    pub numDimUnits: usize,
    pub dimUnitFactorStructSize: usize,
}
impl Default for NVPW_MetricsEvaluator_GetMetricDimUnits_Params {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
pub const NVPW_MetricsEvaluator_GetMetricDimUnits_Params_STRUCT_SIZE: usize = 64;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct NVPW_MetricsEvaluator_DimUnitToString_Params {
    pub structSize: usize,
    pub pPriv: *mut ::std::os::raw::c_void,
    pub pMetricsEvaluator: *mut NVPW_MetricsEvaluator,
    pub dimUnit: u32,
    pub pSingularName: *const ::std::os::raw::c_char,
    pub pPluralName: *const ::std::os::raw::c_char,
}
impl Default for NVPW_MetricsEvaluator_DimUnitToString_Params {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
pub const NVPW_MetricsEvaluator_DimUnitToString_Params_STRUCT_SIZE: usize = 48;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct NVPW_MetricsEvaluator_SetDeviceAttributes_Params {
    pub structSize: usize,
    pub pPriv: *mut ::std::os::raw::c_void,
    pub pMetricsEvaluator: *mut NVPW_MetricsEvaluator,
    pub pCounterDataImage: *const u8,
    pub counterDataImageSize: usize,
}
impl Default for NVPW_MetricsEvaluator_SetDeviceAttributes_Params {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
pub const NVPW_MetricsEvaluator_SetDeviceAttributes_Params_STRUCT_SIZE: usize = 40;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct NVPW_MetricsEvaluator_EvaluateToGpuValues_Params {
    pub structSize: usize,
    pub pPriv: *mut ::std::os::raw::c_void,
    pub pMetricsEvaluator: *mut NVPW_MetricsEvaluator,
    pub pMetricEvalRequests: *const NVPW_MetricEvalRequest,
    pub numMetricEvalRequests: usize,
    pub metricEvalRequestStructSize: usize,
    pub metricEvalRequestStrideSize: usize,
    pub pCounterDataImage: *const u8,
    pub counterDataImageSize: usize,
    pub rangeIndex: usize,
    pub isolated: NVPA_Bool,
    pub pMetricValues: *mut f64,
}
impl Default for NVPW_MetricsEvaluator_EvaluateToGpuValues_Params {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
pub const NVPW_MetricsEvaluator_EvaluateToGpuValues_Params_STRUCT_SIZE: usize = 96;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct NVPW_VK_RawMetricsConfig_Create_Params {
    pub structSize: usize,
    pub pPriv: *mut ::std::os::raw::c_void,
    pub activityKind: u32,
    pub pChipName: *const ::std::os::raw::c_char,
    pub pRawMetricsConfig: *mut NVPA_RawMetricsConfig,
}
impl Default for NVPW_VK_RawMetricsConfig_Create_Params {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
pub const NVPW_VK_RawMetricsConfig_Create_Params_STRUCT_SIZE: usize = 40;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct NVPW_Device_RawMetricsConfig_Create_Params {
    pub structSize: usize,
    pub pPriv: *mut ::std::os::raw::c_void,
    pub activityKind: u32,
    pub pChipName: *const ::std::os::raw::c_char,
    pub pRawMetricsConfig: *mut NVPA_RawMetricsConfig,
}
impl Default for NVPW_Device_RawMetricsConfig_Create_Params {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
pub const NVPW_Device_RawMetricsConfig_Create_Params_STRUCT_SIZE: usize = 40;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct NVPW_RawMetricsConfig_Destroy_Params {
    pub structSize: usize,
    pub pPriv: *mut ::std::os::raw::c_void,
    pub pRawMetricsConfig: *mut NVPA_RawMetricsConfig,
}
impl Default for NVPW_RawMetricsConfig_Destroy_Params {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
pub const NVPW_RawMetricsConfig_Destroy_Params_STRUCT_SIZE: usize = 24;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct NVPW_RawMetricsConfig_SetCounterAvailability_Params {
    pub structSize: usize,
    pub pPriv: *mut ::std::os::raw::c_void,
    pub pRawMetricsConfig: *mut NVPA_RawMetricsConfig,
    pub pCounterAvailabilityImage: *const u8,
}
impl Default for NVPW_RawMetricsConfig_SetCounterAvailability_Params {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
pub const NVPW_RawMetricsConfig_SetCounterAvailability_Params_STRUCT_SIZE: usize = 32;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct NVPW_RawMetricsConfig_BeginPassGroup_Params {
    pub structSize: usize,
    pub pPriv: *mut ::std::os::raw::c_void,
    pub pRawMetricsConfig: *mut NVPA_RawMetricsConfig,
    pub maxPassCount: usize,
}
impl Default for NVPW_RawMetricsConfig_BeginPassGroup_Params {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
pub const NVPW_RawMetricsConfig_BeginPassGroup_Params_STRUCT_SIZE: usize = 32;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct NVPW_RawMetricsConfig_EndPassGroup_Params {
    pub structSize: usize,
    pub pPriv: *mut ::std::os::raw::c_void,
    pub pRawMetricsConfig: *mut NVPA_RawMetricsConfig,
}
impl Default for NVPW_RawMetricsConfig_EndPassGroup_Params {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
pub const NVPW_RawMetricsConfig_EndPassGroup_Params_STRUCT_SIZE: usize = 24;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct NVPW_RawMetricsConfig_AddMetrics_Params {
    pub structSize: usize,
    pub pPriv: *mut ::std::os::raw::c_void,
    pub pRawMetricsConfig: *mut NVPA_RawMetricsConfig,
    pub pRawMetricRequests: *const NVPA_RawMetricRequest,
    pub numMetricRequests: usize,
}
impl Default for NVPW_RawMetricsConfig_AddMetrics_Params {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
pub const NVPW_RawMetricsConfig_AddMetrics_Params_STRUCT_SIZE: usize = 40;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct NVPW_RawMetricsConfig_GenerateConfigImage_Params {
    pub structSize: usize,
    pub pPriv: *mut ::std::os::raw::c_void,
    pub pRawMetricsConfig: *mut NVPA_RawMetricsConfig,
    pub mergeAllPassGroups: NVPA_Bool,
}
impl Default for NVPW_RawMetricsConfig_GenerateConfigImage_Params {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
pub const NVPW_RawMetricsConfig_GenerateConfigImage_Params_STRUCT_SIZE: usize = 25;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct NVPW_RawMetricsConfig_GetConfigImage_Params {
    pub structSize: usize,
    pub pPriv: *mut ::std::os::raw::c_void,
    pub pRawMetricsConfig: *const NVPA_RawMetricsConfig,
    pub bytesAllocated: usize,
    pub pBuffer: *mut u8,
    pub bytesCopied: usize,
}
impl Default for NVPW_RawMetricsConfig_GetConfigImage_Params {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
pub const NVPW_RawMetricsConfig_GetConfigImage_Params_STRUCT_SIZE: usize = 48;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct NVPW_RawMetricsConfig_GetNumPasses_V2_Params {
    pub structSize: usize,
    pub pPriv: *mut ::std::os::raw::c_void,
    pub pRawMetricsConfig: *const NVPA_RawMetricsConfig,
    pub numPasses: usize,
}
impl Default for NVPW_RawMetricsConfig_GetNumPasses_V2_Params {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
pub const NVPW_RawMetricsConfig_GetNumPasses_V2_Params_STRUCT_SIZE: usize = 32;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct NVPW_VK_RawCounterConfig_Create_Params {
    pub structSize: usize,
    pub pPriv: *mut ::std::os::raw::c_void,
    pub pChipName: *const ::std::os::raw::c_char,
    pub activityKind: u32,
    pub pRawCounterConfig: *mut NVPW_RawCounterConfig,
}
impl Default for NVPW_VK_RawCounterConfig_Create_Params {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
pub const NVPW_VK_RawCounterConfig_Create_Params_STRUCT_SIZE: usize = 40;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct NVPW_Device_RawCounterConfig_Create_Params {
    pub structSize: usize,
    pub pPriv: *mut ::std::os::raw::c_void,
    pub pChipName: *const ::std::os::raw::c_char,
    pub activityKind: u32,
    pub pRawCounterConfig: *mut NVPW_RawCounterConfig,
}
impl Default for NVPW_Device_RawCounterConfig_Create_Params {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
pub const NVPW_Device_RawCounterConfig_Create_Params_STRUCT_SIZE: usize = 40;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct NVPW_RawCounterConfig_Destroy_Params {
    pub structSize: usize,
    pub pPriv: *mut ::std::os::raw::c_void,
    pub pRawCounterConfig: *mut NVPW_RawCounterConfig,
}
impl Default for NVPW_RawCounterConfig_Destroy_Params {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
pub const NVPW_RawCounterConfig_Destroy_Params_STRUCT_SIZE: usize = 24;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct NVPW_RawCounterConfig_SetCounterAvailability_Params {
    pub structSize: usize,
    pub pPriv: *mut ::std::os::raw::c_void,
    pub pRawCounterConfig: *mut NVPW_RawCounterConfig,
    pub pCounterAvailabilityImage: *const u8,
}
impl Default for NVPW_RawCounterConfig_SetCounterAvailability_Params {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
pub const NVPW_RawCounterConfig_SetCounterAvailability_Params_STRUCT_SIZE: usize = 32;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct NVPW_RawCounterConfig_GetAllAvailableRawCounterDomains_Params {
    pub structSize: usize,
    pub pPriv: *mut ::std::os::raw::c_void,
    pub pRawCounterConfig: *const NVPW_RawCounterConfig,
    pub numAvailableDomains: usize,
    pub pAvailableDomains: *mut u32,
}
impl Default for NVPW_RawCounterConfig_GetAllAvailableRawCounterDomains_Params {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
pub const NVPW_RawCounterConfig_GetAllAvailableRawCounterDomains_Params_STRUCT_SIZE: usize = 40;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct NVPW_RawCounterConfig_BeginPassGroup_Params {
    pub structSize: usize,
    pub pPriv: *mut ::std::os::raw::c_void,
    pub pRawCounterConfig: *mut NVPW_RawCounterConfig,
    pub numDomains: usize,
    pub pDomains: *const u32,
}
impl Default for NVPW_RawCounterConfig_BeginPassGroup_Params {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
pub const NVPW_RawCounterConfig_BeginPassGroup_Params_STRUCT_SIZE: usize = 40;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct NVPW_RawCounterConfig_EndPassGroup_Params {
    pub structSize: usize,
    pub pPriv: *mut ::std::os::raw::c_void,
    pub pRawCounterConfig: *mut NVPW_RawCounterConfig,
    pub numDomains: usize,
    pub pDomains: *const u32,
}
impl Default for NVPW_RawCounterConfig_EndPassGroup_Params {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
pub const NVPW_RawCounterConfig_EndPassGroup_Params_STRUCT_SIZE: usize = 40;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct NVPW_RawCounterConfig_AddRawCounters_Params {
    pub structSize: usize,
    pub pPriv: *mut ::std::os::raw::c_void,
    pub pRawCounterConfig: *mut NVPW_RawCounterConfig,
    pub rawCounterRequestStructSize: usize,
    pub numRawCounterRequests: usize,
    pub pRawCounterRequests: *const NVPW_RawCounterRequest,
}
impl Default for NVPW_RawCounterConfig_AddRawCounters_Params {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
pub const NVPW_RawCounterConfig_AddRawCounters_Params_STRUCT_SIZE: usize = 48;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct NVPW_RawCounterConfig_GenerateConfigImage_Params {
    pub structSize: usize,
    pub pPriv: *mut ::std::os::raw::c_void,
    pub pRawCounterConfig: *mut NVPW_RawCounterConfig,
}
impl Default for NVPW_RawCounterConfig_GenerateConfigImage_Params {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
pub const NVPW_RawCounterConfig_GenerateConfigImage_Params_STRUCT_SIZE: usize = 24;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct NVPW_RawCounterConfig_GetConfigImage_Params {
    pub structSize: usize,
    pub pPriv: *mut ::std::os::raw::c_void,
    pub pRawCounterConfig: *const NVPW_RawCounterConfig,
    pub bytesAllocated: usize,
    pub pBuffer: *mut u8,
    pub bytesCopied: usize,
}
impl Default for NVPW_RawCounterConfig_GetConfigImage_Params {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
pub const NVPW_RawCounterConfig_GetConfigImage_Params_STRUCT_SIZE: usize = 48;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct NVPW_RawCounterConfig_GetNumPasses_Params {
    pub structSize: usize,
    pub pPriv: *mut ::std::os::raw::c_void,
    pub pRawCounterConfig: *const NVPW_RawCounterConfig,
    pub numPasses: usize,
}
impl Default for NVPW_RawCounterConfig_GetNumPasses_Params {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
pub const NVPW_RawCounterConfig_GetNumPasses_Params_STRUCT_SIZE: usize = 32;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct NVPW_CounterDataBuilder_Create_Params {
    pub structSize: usize,
    pub pPriv: *mut ::std::os::raw::c_void,
    pub pCounterDataBuilder: *mut NVPA_CounterDataBuilder,
    pub pChipName: *const ::std::os::raw::c_char,
}
impl Default for NVPW_CounterDataBuilder_Create_Params {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
pub const NVPW_CounterDataBuilder_Create_Params_STRUCT_SIZE: usize = 32;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct NVPW_CounterDataBuilder_Destroy_Params {
    pub structSize: usize,
    pub pPriv: *mut ::std::os::raw::c_void,
    pub pCounterDataBuilder: *mut NVPA_CounterDataBuilder,
}
impl Default for NVPW_CounterDataBuilder_Destroy_Params {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
pub const NVPW_CounterDataBuilder_Destroy_Params_STRUCT_SIZE: usize = 24;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct NVPW_CounterDataBuilder_AddMetrics_Params {
    pub structSize: usize,
    pub pPriv: *mut ::std::os::raw::c_void,
    pub pCounterDataBuilder: *mut NVPA_CounterDataBuilder,
    pub pRawMetricRequests: *const NVPA_RawMetricRequest,
    pub numMetricRequests: usize,
}
impl Default for NVPW_CounterDataBuilder_AddMetrics_Params {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
pub const NVPW_CounterDataBuilder_AddMetrics_Params_STRUCT_SIZE: usize = 40;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct NVPW_CounterDataBuilder_AddRawCounters_Params {
    pub structSize: usize,
    pub pPriv: *mut ::std::os::raw::c_void,
    pub pCounterDataBuilder: *mut NVPA_CounterDataBuilder,
    pub rawCounterRequestStructSize: usize,
    pub numRawCounterRequests: usize,
    pub pRawCounterRequests: *const NVPW_RawCounterRequest,
}
impl Default for NVPW_CounterDataBuilder_AddRawCounters_Params {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
pub const NVPW_CounterDataBuilder_AddRawCounters_Params_STRUCT_SIZE: usize = 48;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct NVPW_CounterDataBuilder_GetCounterDataPrefix_Params {
    pub structSize: usize,
    pub pPriv: *mut ::std::os::raw::c_void,
    pub pCounterDataBuilder: *mut NVPA_CounterDataBuilder,
    pub bytesAllocated: usize,
    pub pBuffer: *mut u8,
    pub bytesCopied: usize,
}
impl Default for NVPW_CounterDataBuilder_GetCounterDataPrefix_Params {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
pub const NVPW_CounterDataBuilder_GetCounterDataPrefix_Params_STRUCT_SIZE: usize = 48;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct NVPW_CounterData_GetChipName_Params {
    pub structSize: usize,
    pub pPriv: *mut ::std::os::raw::c_void,
    pub pCounterDataImage: *const u8,
    pub counterDataImageSize: usize,
    pub pChipName: *const ::std::os::raw::c_char,
}
impl Default for NVPW_CounterData_GetChipName_Params {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
pub const NVPW_CounterData_GetChipName_Params_STRUCT_SIZE: usize = 40;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct NVPW_CounterData_GetNumRanges_Params {
    pub structSize: usize,
    pub pPriv: *mut ::std::os::raw::c_void,
    pub pCounterDataImage: *const u8,
    pub numRanges: usize,
}
impl Default for NVPW_CounterData_GetNumRanges_Params {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
pub const NVPW_CounterData_GetNumRanges_Params_STRUCT_SIZE: usize = 32;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct NVPW_Profiler_CounterData_GetRangeDescriptions_Params {
    pub structSize: usize,
    pub pPriv: *mut ::std::os::raw::c_void,
    pub pCounterDataImage: *const u8,
    pub rangeIndex: usize,
    pub numDescriptions: usize,
    pub ppDescriptions: *mut *const ::std::os::raw::c_char,
}
impl Default for NVPW_Profiler_CounterData_GetRangeDescriptions_Params {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
pub const NVPW_Profiler_CounterData_GetRangeDescriptions_Params_STRUCT_SIZE: usize = 48;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct NVPW_PeriodicSampler_CounterData_GetInfo_Params {
    pub structSize: usize,
    pub pPriv: *mut ::std::os::raw::c_void,
    pub pCounterDataImage: *const u8,
    pub counterDataImageSize: usize,
    pub numTotalRanges: usize,
    pub numPopulatedRanges: usize,
    pub numCompletedRanges: usize,
}
impl Default for NVPW_PeriodicSampler_CounterData_GetInfo_Params {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
pub const NVPW_PeriodicSampler_CounterData_GetInfo_Params_STRUCT_SIZE: usize = 56;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct NVPW_PeriodicSampler_CounterData_GetSampleTime_Params {
    pub structSize: usize,
    pub pPriv: *mut ::std::os::raw::c_void,
    pub pCounterDataImage: *const u8,
    pub rangeIndex: usize,
    pub timestampStart: u64,
    pub timestampEnd: u64,
}
impl Default for NVPW_PeriodicSampler_CounterData_GetSampleTime_Params {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
pub const NVPW_PeriodicSampler_CounterData_GetSampleTime_Params_STRUCT_SIZE: usize = 48;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct NVPW_CounterData_CalculateCounterDataImageCopySize_Params {
    pub structSize: usize,
    pub pPriv: *mut ::std::os::raw::c_void,
    pub pCounterDataPrefix: *const u8,
    pub counterDataPrefixSize: usize,
    pub maxNumRanges: u32,
    pub maxNumRangeTreeNodes: u32,
    pub maxRangeNameLength: u32,
    pub pCounterDataSrc: *const u8,
    pub copyDataImageCounterSize: usize,
}
impl Default for NVPW_CounterData_CalculateCounterDataImageCopySize_Params {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
pub const NVPW_CounterData_CalculateCounterDataImageCopySize_Params_STRUCT_SIZE: usize = 64;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct NVPW_CounterData_InitializeCounterDataImageCopy_Params {
    pub structSize: usize,
    pub pPriv: *mut ::std::os::raw::c_void,
    pub pCounterDataPrefix: *const u8,
    pub counterDataPrefixSize: usize,
    pub maxNumRanges: u32,
    pub maxNumRangeTreeNodes: u32,
    pub maxRangeNameLength: u32,
    pub pCounterDataSrc: *const u8,
    pub pCounterDataDst: *mut u8,
}
impl Default for NVPW_CounterData_InitializeCounterDataImageCopy_Params {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
pub const NVPW_CounterData_InitializeCounterDataImageCopy_Params_STRUCT_SIZE: usize = 64;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct NVPW_CounterDataCombiner_Create_Params {
    pub structSize: usize,
    pub pPriv: *mut ::std::os::raw::c_void,
    pub pCounterDataDst: *mut u8,
    pub pCounterDataCombiner: *mut NVPA_CounterDataCombiner,
}
impl Default for NVPW_CounterDataCombiner_Create_Params {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
pub const NVPW_CounterDataCombiner_Create_Params_STRUCT_SIZE: usize = 32;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct NVPW_CounterDataCombiner_Destroy_Params {
    pub structSize: usize,
    pub pPriv: *mut ::std::os::raw::c_void,
    pub pCounterDataCombiner: *mut NVPA_CounterDataCombiner,
}
impl Default for NVPW_CounterDataCombiner_Destroy_Params {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
pub const NVPW_CounterDataCombiner_Destroy_Params_STRUCT_SIZE: usize = 24;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct NVPW_CounterDataCombiner_CreateRange_Params {
    pub structSize: usize,
    pub pPriv: *mut ::std::os::raw::c_void,
    pub pCounterDataCombiner: *mut NVPA_CounterDataCombiner,
    pub numDescriptions: usize,
    pub ppDescriptions: *const *const ::std::os::raw::c_char,
    pub rangeIndexDst: usize,
}
impl Default for NVPW_CounterDataCombiner_CreateRange_Params {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
pub const NVPW_CounterDataCombiner_CreateRange_Params_STRUCT_SIZE: usize = 48;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct NVPW_CounterDataCombiner_SumIntoRange_Params {
    pub structSize: usize,
    pub pPriv: *mut ::std::os::raw::c_void,
    pub pCounterDataCombiner: *mut NVPA_CounterDataCombiner,
    pub rangeIndexDst: usize,
    pub pCounterDataSrc: *const u8,
    pub rangeIndexSrc: usize,
}
impl Default for NVPW_CounterDataCombiner_SumIntoRange_Params {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
pub const NVPW_CounterDataCombiner_SumIntoRange_Params_STRUCT_SIZE: usize = 48;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct NVPW_CounterDataCombiner_WeightedSumIntoRange_Params {
    pub structSize: usize,
    pub pPriv: *mut ::std::os::raw::c_void,
    pub pCounterDataCombiner: *mut NVPA_CounterDataCombiner,
    pub rangeIndexDst: usize,
    pub dstMultiplier: f64,
    pub pCounterDataSrc: *const u8,
    pub rangeIndexSrc: usize,
    pub srcMultiplier: f64,
}
impl Default for NVPW_CounterDataCombiner_WeightedSumIntoRange_Params {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
pub const NVPW_CounterDataCombiner_WeightedSumIntoRange_Params_STRUCT_SIZE: usize = 64;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct NVPW_VK_LoadDriver_Params {
    pub structSize: usize,
    pub pPriv: *mut ::std::os::raw::c_void,
    pub instance: *mut ::std::os::raw::c_void,
}
impl Default for NVPW_VK_LoadDriver_Params {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
pub const NVPW_VK_LoadDriver_Params_STRUCT_SIZE: usize = 24;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct NVPW_VK_Device_GetDeviceIndex_Params {
    pub structSize: usize,
    pub pPriv: *mut ::std::os::raw::c_void,
    pub physicalDevice: *mut ::std::os::raw::c_void,
    pub sliIndex: usize,
    pub deviceIndex: usize,
    pub instance: *mut ::std::os::raw::c_void,
    pub device: *mut ::std::os::raw::c_void,
    pub pfnGetInstanceProcAddr: *mut ::std::os::raw::c_void,
    pub pfnGetDeviceProcAddr: *mut ::std::os::raw::c_void,
}
impl Default for NVPW_VK_Device_GetDeviceIndex_Params {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
pub const NVPW_VK_Device_GetDeviceIndex_Params_STRUCT_SIZE: usize = 72;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct NVPW_VK_Profiler_GetRequiredInstanceExtensions_Params {
    pub structSize: usize,
    pub pPriv: *mut ::std::os::raw::c_void,
    pub ppInstanceExtensionNames: *const *const ::std::os::raw::c_char,
    pub numInstanceExtensionNames: usize,
    pub apiVersion: u32,
    pub isOfficiallySupportedVersion: NVPA_Bool,
}
impl Default for NVPW_VK_Profiler_GetRequiredInstanceExtensions_Params {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
pub const NVPW_VK_Profiler_GetRequiredInstanceExtensions_Params_STRUCT_SIZE: usize = 37;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct NVPW_VK_Profiler_GetRequiredDeviceExtensions_Params {
    pub structSize: usize,
    pub pPriv: *mut ::std::os::raw::c_void,
    pub ppDeviceExtensionNames: *const *const ::std::os::raw::c_char,
    pub numDeviceExtensionNames: usize,
    pub apiVersion: u32,
    pub isOfficiallySupportedVersion: NVPA_Bool,
    pub instance: *mut ::std::os::raw::c_void,
    pub physicalDevice: *mut ::std::os::raw::c_void,
    pub pfnGetInstanceProcAddr: *mut ::std::os::raw::c_void,
}
impl Default for NVPW_VK_Profiler_GetRequiredDeviceExtensions_Params {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
pub const NVPW_VK_Profiler_GetRequiredDeviceExtensions_Params_STRUCT_SIZE: usize = 64;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct NVPW_VK_Profiler_IsGpuSupported_Params {
    pub structSize: usize,
    pub pPriv: *mut ::std::os::raw::c_void,
    pub deviceIndex: usize,
    pub isSupported: NVPA_Bool,
    pub gpuArchitectureSupportLevel: u32,
    pub sliSupportLevel: u32,
    pub cmpSupportLevel: u32,
    pub wslSupportLevel: u32,
    pub skuSupportLevel: u32,
}
impl Default for NVPW_VK_Profiler_IsGpuSupported_Params {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
pub const NVPW_VK_Profiler_IsGpuSupported_Params_STRUCT_SIZE: usize = 48;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct NVPW_VK_Profiler_Queue_GetCounterAvailability_Params {
    pub structSize: usize,
    pub pPriv: *mut ::std::os::raw::c_void,
    pub instance: *mut ::std::os::raw::c_void,
    pub physicalDevice: *mut ::std::os::raw::c_void,
    pub device: *mut ::std::os::raw::c_void,
    pub queue: *mut ::std::os::raw::c_void,
    pub pfnGetInstanceProcAddr: *mut ::std::os::raw::c_void,
    pub pfnGetDeviceProcAddr: *mut ::std::os::raw::c_void,
    pub counterAvailabilityImageSize: usize,
    pub pCounterAvailabilityImage: *mut u8,
}
impl Default for NVPW_VK_Profiler_Queue_GetCounterAvailability_Params {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
pub const NVPW_VK_Profiler_Queue_GetCounterAvailability_Params_STRUCT_SIZE: usize = 80;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct NVPW_VK_Profiler_CalcTraceBufferSize_Params {
    pub structSize: usize,
    pub pPriv: *mut ::std::os::raw::c_void,
    pub maxRangesPerPass: usize,
    pub avgRangeNameLength: usize,
    pub traceBufferSize: usize,
}
impl Default for NVPW_VK_Profiler_CalcTraceBufferSize_Params {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
pub const NVPW_VK_Profiler_CalcTraceBufferSize_Params_STRUCT_SIZE: usize = 40;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct NVPW_VK_Profiler_Queue_BeginSession_Params {
    pub structSize: usize,
    pub pPriv: *mut ::std::os::raw::c_void,
    pub device: *mut ::std::os::raw::c_void,
    pub queue: *mut ::std::os::raw::c_void,
    pub numTraceBuffers: usize,
    pub traceBufferSize: usize,
    pub maxRangesPerPass: usize,
    pub maxLaunchesPerPass: usize,
    pub instance: *mut ::std::os::raw::c_void,
    pub physicalDevice: *mut ::std::os::raw::c_void,
    pub pfnGetInstanceProcAddr: *mut ::std::os::raw::c_void,
    pub pfnGetDeviceProcAddr: *mut ::std::os::raw::c_void,
}
impl Default for NVPW_VK_Profiler_Queue_BeginSession_Params {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
pub const NVPW_VK_Profiler_Queue_BeginSession_Params_STRUCT_SIZE: usize = 96;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct NVPW_VK_Profiler_Queue_EndSession_Params {
    pub structSize: usize,
    pub pPriv: *mut ::std::os::raw::c_void,
    pub queue: *mut ::std::os::raw::c_void,
    pub timeout: u32,
    pub timeoutExpired: NVPA_Bool,
}
impl Default for NVPW_VK_Profiler_Queue_EndSession_Params {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
pub const NVPW_VK_Profiler_Queue_EndSession_Params_STRUCT_SIZE: usize = 29;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct NVPW_VK_Queue_ServicePendingGpuOperations_Params {
    pub structSize: usize,
    pub pPriv: *mut ::std::os::raw::c_void,
    pub queue: *mut ::std::os::raw::c_void,
    pub numOperations: u32,
    pub timeout: u32,
    pub timeoutExpired: NVPA_Bool,
}
impl Default for NVPW_VK_Queue_ServicePendingGpuOperations_Params {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
pub const NVPW_VK_Queue_ServicePendingGpuOperations_Params_STRUCT_SIZE: usize = 33;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct NVPW_VK_Profiler_Queue_SetConfig_Params {
    pub structSize: usize,
    pub pPriv: *mut ::std::os::raw::c_void,
    pub queue: *mut ::std::os::raw::c_void,
    pub pConfig: *const u8,
    pub configSize: usize,
    pub minNestingLevel: u16,
    pub numNestingLevels: u16,
    pub passIndex: usize,
    pub targetNestingLevel: u16,
}
impl Default for NVPW_VK_Profiler_Queue_SetConfig_Params {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
pub const NVPW_VK_Profiler_Queue_SetConfig_Params_STRUCT_SIZE: usize = 58;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct NVPW_VK_Profiler_Queue_BeginPass_Params {
    pub structSize: usize,
    pub pPriv: *mut ::std::os::raw::c_void,
    pub queue: *mut ::std::os::raw::c_void,
}
impl Default for NVPW_VK_Profiler_Queue_BeginPass_Params {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
pub const NVPW_VK_Profiler_Queue_BeginPass_Params_STRUCT_SIZE: usize = 24;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct NVPW_VK_Profiler_Queue_EndPass_Params {
    pub structSize: usize,
    pub pPriv: *mut ::std::os::raw::c_void,
    pub queue: *mut ::std::os::raw::c_void,
    pub passIndex: usize,
    pub targetNestingLevel: u16,
    pub allPassesSubmitted: NVPA_Bool,
}
impl Default for NVPW_VK_Profiler_Queue_EndPass_Params {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
pub const NVPW_VK_Profiler_Queue_EndPass_Params_STRUCT_SIZE: usize = 35;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct NVPW_VK_Profiler_CommandBuffer_PushRange_Params {
    pub structSize: usize,
    pub pPriv: *mut ::std::os::raw::c_void,
    pub commandBuffer: *mut ::std::os::raw::c_void,
    pub pRangeName: *const ::std::os::raw::c_char,
    pub rangeNameLength: usize,
}
impl Default for NVPW_VK_Profiler_CommandBuffer_PushRange_Params {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
pub const NVPW_VK_Profiler_CommandBuffer_PushRange_Params_STRUCT_SIZE: usize = 40;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct NVPW_VK_Profiler_CommandBuffer_PopRange_Params {
    pub structSize: usize,
    pub pPriv: *mut ::std::os::raw::c_void,
    pub commandBuffer: *mut ::std::os::raw::c_void,
}
impl Default for NVPW_VK_Profiler_CommandBuffer_PopRange_Params {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
pub const NVPW_VK_Profiler_CommandBuffer_PopRange_Params_STRUCT_SIZE: usize = 24;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct NVPW_VK_Profiler_Queue_DecodeCounters_Params {
    pub structSize: usize,
    pub pPriv: *mut ::std::os::raw::c_void,
    pub queue: *mut ::std::os::raw::c_void,
    pub counterDataImageSize: usize,
    pub pCounterDataImage: *mut u8,
    pub counterDataScratchBufferSize: usize,
    pub pCounterDataScratchBuffer: *mut u8,
    pub numRangesDropped: usize,
    pub numTraceBytesDropped: usize,
    pub onePassCollected: NVPA_Bool,
    pub allPassesCollected: NVPA_Bool,
    pub pConfigDecoded: *const u8,
    pub passIndexDecoded: usize,
}
impl Default for NVPW_VK_Profiler_Queue_DecodeCounters_Params {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
pub const NVPW_VK_Profiler_Queue_DecodeCounters_Params_STRUCT_SIZE: usize = 96;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct NVPW_VK_Profiler_CounterDataImage_CalculateSize_Params {
    pub structSize: usize,
    pub pPriv: *mut ::std::os::raw::c_void,
    pub counterDataImageOptionsSize: usize,
    pub pOptions: *const NVPW_VK_Profiler_CounterDataImageOptions,
    pub counterDataImageSize: usize,
}
impl Default for NVPW_VK_Profiler_CounterDataImage_CalculateSize_Params {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
pub const NVPW_VK_Profiler_CounterDataImage_CalculateSize_Params_STRUCT_SIZE: usize = 40;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct NVPW_VK_Profiler_CounterDataImage_Initialize_Params {
    pub structSize: usize,
    pub pPriv: *mut ::std::os::raw::c_void,
    pub counterDataImageOptionsSize: usize,
    pub pOptions: *const NVPW_VK_Profiler_CounterDataImageOptions,
    pub counterDataImageSize: usize,
    pub pCounterDataImage: *mut u8,
}
impl Default for NVPW_VK_Profiler_CounterDataImage_Initialize_Params {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
pub const NVPW_VK_Profiler_CounterDataImage_Initialize_Params_STRUCT_SIZE: usize = 48;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct NVPW_VK_Profiler_CounterDataImage_CalculateScratchBufferSize_Params {
    pub structSize: usize,
    pub pPriv: *mut ::std::os::raw::c_void,
    pub counterDataImageSize: usize,
    pub pCounterDataImage: *mut u8,
    pub counterDataScratchBufferSize: usize,
}
impl Default for NVPW_VK_Profiler_CounterDataImage_CalculateScratchBufferSize_Params {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
pub const NVPW_VK_Profiler_CounterDataImage_CalculateScratchBufferSize_Params_STRUCT_SIZE: usize = 40;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct NVPW_VK_Profiler_CounterDataImage_InitializeScratchBuffer_Params {
    pub structSize: usize,
    pub pPriv: *mut ::std::os::raw::c_void,
    pub counterDataImageSize: usize,
    pub pCounterDataImage: *mut u8,
    pub counterDataScratchBufferSize: usize,
    pub pCounterDataScratchBuffer: *mut u8,
}
impl Default for NVPW_VK_Profiler_CounterDataImage_InitializeScratchBuffer_Params {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
pub const NVPW_VK_Profiler_CounterDataImage_InitializeScratchBuffer_Params_STRUCT_SIZE: usize = 48;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct NVPW_GPU_PeriodicSampler_IsGpuSupported_Params {
    pub structSize: usize,
    pub pPriv: *mut ::std::os::raw::c_void,
    pub deviceIndex: usize,
    pub isSupported: NVPA_Bool,
    pub gpuArchitectureSupportLevel: u32,
    pub sliSupportLevel: u32,
    pub vGpuSupportLevel: u32,
    pub confidentialComputeSupportLevel: u32,
    pub cmpSupportLevel: u32,
    pub wslSupportLevel: u32,
    pub skuSupportLevel: u32,
}
impl Default for NVPW_GPU_PeriodicSampler_IsGpuSupported_Params {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
pub const NVPW_GPU_PeriodicSampler_IsGpuSupported_Params_STRUCT_SIZE: usize = 56;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct NVPW_GPU_PeriodicSampler_GetSupportedTriggerSources_Params {
    pub structSize: usize,
    pub pPriv: *mut ::std::os::raw::c_void,
    pub deviceIndex: usize,
    pub pTriggerSources: *mut u32,
    pub numTriggerSources: usize,
}
impl Default for NVPW_GPU_PeriodicSampler_GetSupportedTriggerSources_Params {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
pub const NVPW_GPU_PeriodicSampler_GetSupportedTriggerSources_Params_STRUCT_SIZE: usize = 40;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct NVPW_GPU_PeriodicSampler_GetCounterAvailability_Params {
    pub structSize: usize,
    pub pPriv: *mut ::std::os::raw::c_void,
    pub deviceIndex: usize,
    pub counterAvailabilityImageSize: usize,
    pub pCounterAvailabilityImage: *mut u8,
}
impl Default for NVPW_GPU_PeriodicSampler_GetCounterAvailability_Params {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
pub const NVPW_GPU_PeriodicSampler_GetCounterAvailability_Params_STRUCT_SIZE: usize = 40;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct NVPW_GPU_PeriodicSampler_CalculateRecordBufferSize_Params {
    pub structSize: usize,
    pub pPriv: *mut ::std::os::raw::c_void,
    pub deviceIndex: usize,
    pub pConfig: *const u8,
    pub configSize: usize,
    pub maxNumUndecodedSamples: usize,
    pub recordBufferSize: usize,
}
impl Default for NVPW_GPU_PeriodicSampler_CalculateRecordBufferSize_Params {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
pub const NVPW_GPU_PeriodicSampler_CalculateRecordBufferSize_Params_STRUCT_SIZE: usize = 56;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct NVPW_GPU_PeriodicSampler_BeginSession_V2_Params {
    pub structSize: usize,
    pub pPriv: *mut ::std::os::raw::c_void,
    pub deviceIndex: usize,
    pub maxNumUndecodedSamplingRanges: usize,
    pub pTriggerSources: *const u32,
    pub numTriggerSources: usize,
    pub samplingInterval: u64,
    pub recordBufferSize: usize,
    pub recordBufferAppendMode: u32,
}
impl Default for NVPW_GPU_PeriodicSampler_BeginSession_V2_Params {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
pub const NVPW_GPU_PeriodicSampler_BeginSession_V2_Params_STRUCT_SIZE: usize = 68;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct NVPW_GPU_PeriodicSampler_EndSession_Params {
    pub structSize: usize,
    pub pPriv: *mut ::std::os::raw::c_void,
    pub deviceIndex: usize,
}
impl Default for NVPW_GPU_PeriodicSampler_EndSession_Params {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
pub const NVPW_GPU_PeriodicSampler_EndSession_Params_STRUCT_SIZE: usize = 24;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct NVPW_GPU_PeriodicSampler_SetConfig_Params {
    pub structSize: usize,
    pub pPriv: *mut ::std::os::raw::c_void,
    pub deviceIndex: usize,
    pub pConfig: *const u8,
    pub configSize: usize,
    pub passIndex: usize,
}
impl Default for NVPW_GPU_PeriodicSampler_SetConfig_Params {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
pub const NVPW_GPU_PeriodicSampler_SetConfig_Params_STRUCT_SIZE: usize = 48;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct NVPW_GPU_PeriodicSampler_StartSampling_Params {
    pub structSize: usize,
    pub pPriv: *mut ::std::os::raw::c_void,
    pub deviceIndex: usize,
}
impl Default for NVPW_GPU_PeriodicSampler_StartSampling_Params {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
pub const NVPW_GPU_PeriodicSampler_StartSampling_Params_STRUCT_SIZE: usize = 24;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct NVPW_GPU_PeriodicSampler_StopSampling_Params {
    pub structSize: usize,
    pub pPriv: *mut ::std::os::raw::c_void,
    pub deviceIndex: usize,
}
impl Default for NVPW_GPU_PeriodicSampler_StopSampling_Params {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
pub const NVPW_GPU_PeriodicSampler_StopSampling_Params_STRUCT_SIZE: usize = 24;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct NVPW_GPU_PeriodicSampler_GetRecordBufferStatus_V2_Params {
    pub structSize: usize,
    pub pPriv: *mut ::std::os::raw::c_void,
    pub deviceIndex: usize,
    pub queryNumUnreadBytes: NVPA_Bool,
    pub queryOverflow: NVPA_Bool,
    pub queryWriteOffset: NVPA_Bool,
    pub queryReadOffset: NVPA_Bool,
    pub totalSize: usize,
    pub numUnreadBytes: usize,
    pub overflow: NVPA_Bool,
    pub writeOffset: usize,
    pub readOffset: usize,
}
impl Default for NVPW_GPU_PeriodicSampler_GetRecordBufferStatus_V2_Params {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
pub const NVPW_GPU_PeriodicSampler_GetRecordBufferStatus_V2_Params_STRUCT_SIZE: usize = 72;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct NVPW_GPU_PeriodicSampler_DecodeCounters_V3_Params {
    pub structSize: usize,
    pub pPriv: *mut ::std::os::raw::c_void,
    pub deviceIndex: usize,
    pub pCounterDataImage: *mut u8,
    pub counterDataImageSize: usize,
    pub numBytesToRead: usize,
    pub readStartpointTimestamp: u64,
    pub readEndpointTimestamp: u64,
    pub decodeStopReason: u32,
    pub numSamplesMerged: usize,
    pub numBytesConsumed: usize,
}
impl Default for NVPW_GPU_PeriodicSampler_DecodeCounters_V3_Params {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
pub const NVPW_GPU_PeriodicSampler_DecodeCounters_V3_Params_STRUCT_SIZE: usize = 88;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct NVPW_GPU_PeriodicSampler_AcknowledgeRecordBuffer_Params {
    pub structSize: usize,
    pub pPriv: *mut ::std::os::raw::c_void,
    pub deviceIndex: usize,
    pub numBytes: usize,
}
impl Default for NVPW_GPU_PeriodicSampler_AcknowledgeRecordBuffer_Params {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
pub const NVPW_GPU_PeriodicSampler_AcknowledgeRecordBuffer_Params_STRUCT_SIZE: usize = 32;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct NVPW_GPU_PeriodicSampler_CounterDataImage_CalculateSize_Params {
    pub structSize: usize,
    pub pPriv: *mut ::std::os::raw::c_void,
    pub deviceIndex: usize,
    pub pOptions: *const NVPW_GPU_PeriodicSampler_CounterDataImageOptions,
    pub counterDataImageSize: usize,
}
impl Default for NVPW_GPU_PeriodicSampler_CounterDataImage_CalculateSize_Params {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
pub const NVPW_GPU_PeriodicSampler_CounterDataImage_CalculateSize_Params_STRUCT_SIZE: usize = 40;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct NVPW_GPU_PeriodicSampler_CounterDataImage_Initialize_Params {
    pub structSize: usize,
    pub pPriv: *mut ::std::os::raw::c_void,
    pub deviceIndex: usize,
    pub pOptions: *const NVPW_GPU_PeriodicSampler_CounterDataImageOptions,
    pub pCounterDataImage: *mut u8,
    pub counterDataImageSize: usize,
}
impl Default for NVPW_GPU_PeriodicSampler_CounterDataImage_Initialize_Params {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
pub const NVPW_GPU_PeriodicSampler_CounterDataImage_Initialize_Params_STRUCT_SIZE: usize = 48;
