//! The image that the range profiler decodes into.

use std::ptr::{null, null_mut};

use super::{CounterData, MetricsConfig};
use crate::sdk::{AlignedBytes, c_string, call};
use crate::{Result, sys};

/// Ranges are named by a 64-bit label, in hexadecimal.
pub(crate) const LABEL_LENGTH: usize = 16;

/// The counter data of one collection, and the decoder's memory.
pub(crate) struct RangeImage {
    pub data: CounterData,
    pub(super) scratch: AlignedBytes,
}

impl RangeImage {
    pub fn new(config: &MetricsConfig, max_ranges: u32) -> Result<Self> {
        let (sdk, prefix) = (&config.origin().sdk, config.counter_data_prefix());
        let options = sys::NVPW_VK_Profiler_CounterDataImageOptions {
            structSize: sys::NVPW_VK_Profiler_CounterDataImageOptions_STRUCT_SIZE,
            pCounterDataPrefix: prefix.as_ptr(),
            counterDataPrefixSize: prefix.len(),
            maxNumRanges: max_ranges,
            maxNumRangeTreeNodes: 2 * max_ranges,
            maxRangeNameLength: LABEL_LENGTH as u32 + 1,
        };
        // SAFETY: the options outlive the calls, and each buffer has the size calculated for it.
        unsafe {
            let size = call!(
                sdk,
                NVPW_VK_Profiler_CounterDataImage_CalculateSize_Params {
                    counterDataImageOptionsSize: options.structSize,
                    pOptions: &raw const options,
                }
            )?;
            let mut image = AlignedBytes::for_ranges(size.counterDataImageSize)?;
            call!(
                sdk,
                NVPW_VK_Profiler_CounterDataImage_Initialize_Params {
                    counterDataImageOptionsSize: options.structSize,
                    pOptions: &raw const options,
                    counterDataImageSize: image.len(),
                    pCounterDataImage: image.as_mut_ptr(),
                }
            )?;
            let size = call!(
                sdk,
                NVPW_VK_Profiler_CounterDataImage_CalculateScratchBufferSize_Params {
                    counterDataImageSize: image.len(),
                    pCounterDataImage: image.as_mut_ptr(),
                }
            )?;
            let mut scratch = AlignedBytes::zeroed(size.counterDataScratchBufferSize);
            call!(
                sdk,
                NVPW_VK_Profiler_CounterDataImage_InitializeScratchBuffer_Params {
                    counterDataImageSize: image.len(),
                    pCounterDataImage: image.as_mut_ptr(),
                    counterDataScratchBufferSize: scratch.len(),
                    pCounterDataScratchBuffer: scratch.as_mut_ptr(),
                }
            )?;
            Ok(Self { data: CounterData::empty(config, image), scratch })
        }
    }

    /// The labels on the path of each collected range, from the root down.
    pub fn label_paths(&mut self) -> Result<Vec<Vec<u64>>> {
        let (sdk, image) = (self.data.sdk().clone(), self.data.image.as_ptr());
        // SAFETY: the image is whole.
        self.data.len = unsafe {
            call!(sdk, NVPW_CounterData_GetNumRanges_Params { pCounterDataImage: image })
        }?
        .numRanges;
        // SAFETY: the index is in bounds, and the array has the length given and gets C strings.
        let path = |index| unsafe {
            let ask = |into, len| {
                call!(
                    sdk,
                    NVPW_Profiler_CounterData_GetRangeDescriptions_Params {
                        pCounterDataImage: image,
                        rangeIndex: index,
                        ppDescriptions: into,
                        numDescriptions: len,
                    }
                )
            };
            let mut names = vec![null(); ask(null_mut(), 0)?.numDescriptions];
            ask(names.as_mut_ptr(), names.len())?;
            Ok(names
                .into_iter()
                .map(|name| u64::from_str_radix(&c_string(name), 16).unwrap_or(0))
                .collect())
        };
        (0..self.data.len).map(path).collect()
    }
}
