//! Summing raw samples. Evaluated ratios must never be added or averaged; raw counts can be.

use super::CounterData;
use crate::error::log_failure;
use crate::sdk::{AlignedBytes, call};
use crate::{Result, sys};

/// An image of sums, one in each slot.
pub(crate) struct Combiner {
    sums: CounterData,
    handle: *mut sys::NVPA_CounterDataCombiner,
}

impl Combiner {
    /// Makes `slots` empty sums for the device and counters of `like`.
    pub fn new(like: &CounterData, slots: usize) -> Result<Self> {
        assert!(like.config.keeps_instances(), "the library would write past the end of the sums");
        let (sdk, prefix) = (like.sdk(), like.config.counter_data_prefix());
        let max_ranges = u32::try_from(slots).unwrap_or(u32::MAX);
        // SAFETY: `like` is a whole image with this prefix. The new image has the size asked for,
        // and outlives the combiner without moving.
        unsafe {
            let size = call!(
                sdk,
                NVPW_CounterData_CalculateCounterDataImageCopySize_Params {
                    pCounterDataPrefix: prefix.as_ptr(),
                    counterDataPrefixSize: prefix.len(),
                    maxNumRanges: max_ranges,
                    pCounterDataSrc: like.image.as_ptr(),
                }
            )?;
            let mut image = AlignedBytes::for_ranges(size.copyDataImageCounterSize)?;
            call!(
                sdk,
                NVPW_CounterData_InitializeCounterDataImageCopy_Params {
                    pCounterDataPrefix: prefix.as_ptr(),
                    counterDataPrefixSize: prefix.len(),
                    maxNumRanges: max_ranges,
                    pCounterDataSrc: like.image.as_ptr(),
                    pCounterDataDst: image.as_mut_ptr(),
                }
            )?;
            let made = call!(
                sdk,
                NVPW_CounterDataCombiner_Create_Params { pCounterDataDst: image.as_mut_ptr() }
            )?;
            let handle = made.pCounterDataCombiner;
            let mut combiner = Self { sums: CounterData::empty(&like.config, image), handle };
            combiner.sums.id = like.id;
            for _ in 0..max_ranges {
                call!(
                    sdk,
                    NVPW_CounterDataCombiner_CreateRange_Params { pCounterDataCombiner: handle }
                )?;
                combiner.sums.len += 1;
            }
            Ok(combiner)
        }
    }

    pub fn sums(&self) -> &CounterData {
        &self.sums
    }

    /// Adds `weight` times entry `index` of `source` to `slot`.
    /// Each instance's count is rounded down. With `replace`, the counters of the source's pass
    /// are overwritten instead.
    pub fn add(
        &mut self,
        slot: usize,
        source: &CounterData,
        index: usize,
        weight: f64,
        replace: bool,
    ) -> Result<()> {
        self.sums.config.origin().check("the samples", source.config.origin())?;
        self.sums.check_index(slot)?;
        source.check_index(index)?;
        // SAFETY: both images are whole and keep instances, and both indices are in bounds.
        unsafe {
            if weight == 1.0 && !replace {
                call!(
                    source.sdk(),
                    NVPW_CounterDataCombiner_SumIntoRange_Params {
                        pCounterDataCombiner: self.handle,
                        rangeIndexDst: slot,
                        pCounterDataSrc: source.image.as_ptr(),
                        rangeIndexSrc: index,
                    }
                )
                .map(drop)
            } else {
                call!(
                    source.sdk(),
                    NVPW_CounterDataCombiner_WeightedSumIntoRange_Params {
                        pCounterDataCombiner: self.handle,
                        rangeIndexDst: slot,
                        dstMultiplier: if replace { 0.0 } else { 1.0 },
                        pCounterDataSrc: source.image.as_ptr(),
                        rangeIndexSrc: index,
                        srcMultiplier: weight,
                    }
                )
                .map(drop)
            }
        }
    }
}

impl Drop for Combiner {
    fn drop(&mut self) {
        // SAFETY: the handle is live, and its image is freed only after this.
        log_failure(unsafe {
            call!(
                self.sums.sdk(),
                NVPW_CounterDataCombiner_Destroy_Params { pCounterDataCombiner: self.handle }
            )
        });
    }
}
