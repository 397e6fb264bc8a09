//! Raw counts, as the library stores them.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};

use super::MetricsConfig;
use crate::sdk::{AlignedBytes, Version, c_string, call};
use crate::{Error, Result, Sdk};

/// Raw samples of a configuration's counters, for
/// [`MetricsEvaluator::evaluate`](super::MetricsEvaluator::evaluate).
///
/// The library trusts an image blindly, so safe code cannot make one from bytes:
///
/// ```compile_fail,E0133
/// # use nvperf::{Sdk, metrics::*};
/// fn open(sdk: &Sdk, config: &MetricsConfig) -> nvperf::Result<CounterData> {
///     CounterData::import(config, sdk.version(), b"not an image")
/// }
/// ```
#[derive(Debug)]
pub struct CounterData {
    pub(crate) config: MetricsConfig,
    pub(crate) image: AlignedBytes,
    /// How many ranges or samples may be read.
    pub(crate) len: usize,
    /// Lets an evaluator see that it has this image's device attributes already.
    pub(super) id: u64,
}

impl CounterData {
    /// # Safety
    /// The library must have initialised `image` with the prefix of `config`.
    pub(crate) unsafe fn empty(config: &MetricsConfig, image: AlignedBytes) -> Self {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        Self { config: config.clone(), image, len: 0, id: NEXT_ID.fetch_add(1, Ordering::Relaxed) }
    }

    /// Copies a periodic-sampler image that was stored earlier.
    ///
    /// # Errors
    /// [`Error::Mismatch`] if it is from another chip or library version, which would give
    /// plausible but wrong numbers.
    ///
    /// # Safety
    /// `bytes` must be a whole, unchanged image that library version `written_by` decoded samples
    /// into, made with the counter-data prefix of the same metrics as `config`.
    pub unsafe fn import(
        config: &MetricsConfig,
        written_by: Version,
        bytes: &[u8],
    ) -> Result<Self> {
        let origin = config.origin();
        let mismatch = |found| Error::Mismatch {
            what: "the counter data",
            found,
            expected: origin.to_string(),
        };
        if written_by != origin.sdk.version() {
            return Err(mismatch(format!("library {written_by}")));
        }
        // SAFETY: the caller vouches for the image; the chip's name is a C string.
        let (mut data, chip) = unsafe {
            let data = Self::empty(config, AlignedBytes::copy_of(bytes));
            let named = call!(
                origin.sdk,
                NVPW_CounterData_GetChipName_Params {
                    pCounterDataImage: data.image.as_ptr(),
                    counterDataImageSize: data.image.len(),
                }
            )?;
            (data, c_string(named.pChipName))
        };
        if chip != config.chip() {
            return Err(mismatch(chip));
        }
        data.len = data.sample_counts()?.0;
        Ok(data)
    }

    pub(crate) fn sdk(&self) -> &Sdk {
        &self.config.origin().sdk
    }

    /// How many samples of a sampler's image are begun, and how many have all their counters.
    pub(crate) fn sample_counts(&self) -> Result<(usize, usize)> {
        // SAFETY: the image is whole.
        let info = unsafe {
            call!(
                self.sdk(),
                NVPW_PeriodicSampler_CounterData_GetInfo_Params {
                    pCounterDataImage: self.image.as_ptr(),
                    counterDataImageSize: self.image.len(),
                }
            )
        }?;
        Ok((info.numPopulatedRanges, info.numCompletedRanges))
    }

    /// How many samples it holds.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether it holds no sample.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    #[inline]
    pub(super) fn check_index(&self, index: usize) -> Result<()> {
        if index < self.len { Ok(()) } else { Err(Error::OutOfBounds { index, len: self.len }) }
    }

    /// When a sample began and ended, in nanoseconds. `None` for one that lacks either time, as
    /// the first and the last may: its counts belong to no known span.
    pub fn sample_time(&self, index: usize) -> Result<Option<Range<u64>>> {
        self.check_index(index)?;
        // SAFETY: the image is whole, and the index is in bounds.
        let time = unsafe {
            call!(
                self.sdk(),
                NVPW_PeriodicSampler_CounterData_GetSampleTime_Params {
                    pCounterDataImage: self.image.as_ptr(),
                    rangeIndex: index,
                }
            )
        }?;
        Ok(Some(time.timestampStart..time.timestampEnd)
            .filter(|span| span.start != 0 && !span.is_empty()))
    }
}
