//! Summing samples into ranges. A combiner's handle is the address of its image.

use crate::image::{Image, Record, Shape, check_prefix};
use crate::outcome::{Failure, Outcome, rule};
use crate::state::lock;
use crate::sys::*;

pub(crate) unsafe fn copy_size(
    p: &mut NVPW_CounterData_CalculateCounterDataImageCopySize_Params,
) -> Outcome {
    check_prefix(p.pCounterDataPrefix, p.counterDataPrefixSize)?;
    Image::at(p.pCounterDataSrc)?;
    p.copyDataImageCounterSize = Shape { capacity: p.maxNumRanges as usize, name_size: 0 }.size();
    Ok(())
}

pub(crate) unsafe fn initialize_copy(
    p: &mut NVPW_CounterData_InitializeCounterDataImageCopy_Params,
) -> Outcome {
    check_prefix(p.pCounterDataPrefix, p.counterDataPrefixSize)?;
    Image::at(p.pCounterDataSrc)?;
    let shape = Shape { capacity: p.maxNumRanges as usize, name_size: 0 };
    shape.initialize(p.pCounterDataDst, shape.size())
}

pub(crate) unsafe fn create(p: &mut NVPW_CounterDataCombiner_Create_Params) -> Outcome {
    Image::at(p.pCounterDataDst)?;
    p.pCounterDataCombiner = p.pCounterDataDst.cast();
    let other =
        lock().objects.insert(p.pCounterDataDst as usize, "NVPW_CounterDataCombiner_Create");
    rule(other.is_none(), "an image must outlive its combiner")
}

unsafe fn image_of(combiner: *mut NVPA_CounterDataCombiner) -> Outcome<Image> {
    rule(lock().objects.contains_key(&(combiner as usize)), "the combiner must be alive")?;
    Image::at(combiner.cast())
}

pub(crate) unsafe fn destroy(p: &mut NVPW_CounterDataCombiner_Destroy_Params) -> Outcome {
    let image = image_of(p.pCounterDataCombiner);
    lock().objects.remove(&(p.pCounterDataCombiner as usize));
    image.map(drop)
}

pub(crate) unsafe fn create_range(p: &mut NVPW_CounterDataCombiner_CreateRange_Params) -> Outcome {
    p.rangeIndexDst = image_of(p.pCounterDataCombiner)?
        .push(Record::default(), b"")
        .ok_or(Failure::Violation("the image must have room for the range"))?;
    Ok(())
}

pub(crate) unsafe fn sum(p: &mut NVPW_CounterDataCombiner_SumIntoRange_Params) -> Outcome {
    let source = *Image::at(p.pCounterDataSrc)?.record(p.rangeIndexSrc)?;
    (*image_of(p.pCounterDataCombiner)?.record(p.rangeIndexDst)?).add(1.0, &source, 1.0);
    Ok(())
}

pub(crate) unsafe fn weighted_sum(
    p: &mut NVPW_CounterDataCombiner_WeightedSumIntoRange_Params,
) -> Outcome {
    let weights = [p.dstMultiplier, p.srcMultiplier];
    rule(
        weights.iter().all(|w| w.is_finite() && *w >= 0.0),
        "weights must be finite and positive",
    )?;
    let source = *Image::at(p.pCounterDataSrc)?.record(p.rangeIndexSrc)?;
    let sum = image_of(p.pCounterDataCombiner)?.record(p.rangeIndexDst)?;
    (*sum).add(p.dstMultiplier, &source, p.srcMultiplier);
    Ok(())
}
