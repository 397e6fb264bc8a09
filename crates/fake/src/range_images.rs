//! The range profiler's images, in which a range is known by the names on its path.

use std::collections::HashMap;
use std::ffi::CStr;
use std::iter;

use crate::device;
use crate::image::{Image, Record, Shape, check_prefix};
use crate::outcome::{Outcome, rule};
use crate::pass::Path;
use crate::range_profiler::{check_in_place, session};
use crate::state::lock;
use crate::sys::*;

const SCRATCH: [u8; 8] = *b"scratch!";

unsafe fn shape(
    size: usize,
    options: *const NVPW_VK_Profiler_CounterDataImageOptions,
) -> Outcome<Shape> {
    let (options, expected) = (&*options, NVPW_VK_Profiler_CounterDataImageOptions_STRUCT_SIZE);
    rule(size == expected && options.structSize == expected, "the options' size must be set")?;
    check_prefix(options.pCounterDataPrefix, options.counterDataPrefixSize)?;
    rule(options.maxNumRangeTreeNodes >= options.maxNumRanges, "each range needs a tree node")?;
    rule(options.maxRangeNameLength > 0, "a name needs room for its NUL")?;
    let name_size = options.maxRangeNameLength as usize;
    Ok(Shape { capacity: options.maxNumRanges as usize, name_size })
}

pub(crate) unsafe fn size(
    p: &mut NVPW_VK_Profiler_CounterDataImage_CalculateSize_Params,
) -> Outcome {
    p.counterDataImageSize = shape(p.counterDataImageOptionsSize, p.pOptions)?.size();
    Ok(())
}

pub(crate) unsafe fn initialize(
    p: &mut NVPW_VK_Profiler_CounterDataImage_Initialize_Params,
) -> Outcome {
    let shape = shape(p.counterDataImageOptionsSize, p.pOptions)?;
    shape.initialize(p.pCounterDataImage, p.counterDataImageSize)
}

pub(crate) unsafe fn scratch_size(
    p: &mut NVPW_VK_Profiler_CounterDataImage_CalculateScratchBufferSize_Params,
) -> Outcome {
    Image::sized(p.pCounterDataImage, p.counterDataImageSize)?;
    p.counterDataScratchBufferSize = SCRATCH.len();
    Ok(())
}

pub(crate) unsafe fn initialize_scratch(
    p: &mut NVPW_VK_Profiler_CounterDataImage_InitializeScratchBuffer_Params,
) -> Outcome {
    Image::sized(p.pCounterDataImage, p.counterDataImageSize)?;
    rule(p.counterDataScratchBufferSize >= SCRATCH.len(), "the buffer must have its full size")?;
    p.pCounterDataScratchBuffer.cast::<[u8; 8]>().write(SCRATCH);
    Ok(())
}

/// Each range, by parent, name and occurrence.
type Children = HashMap<(Option<usize>, Vec<u8>, usize), usize>;

/// Finds or adds each range on a path, and gives the last. `None` if the image is full.
unsafe fn find(
    image: &mut Image,
    children: &mut Children,
    path: &Path,
    merge: bool,
) -> Option<usize> {
    let mut parent = None;
    for (name, occurrence) in path {
        let occurrence = if merge { 0 } else { *occurrence };
        let kept = name[..name.len().min(image.shape().name_size - 1)].to_vec();
        let key = (parent, kept, occurrence);
        let index = match children.get(&key) {
            Some(index) => *index,
            None => image.push(Record { parent, occurrence, ..Record::default() }, name)?,
        };
        children.insert(key, index);
        parent = Some(index);
    }
    parent
}

pub(crate) unsafe fn decode(p: &mut NVPW_VK_Profiler_Queue_DecodeCounters_Params) -> Outcome {
    let mut image = Image::sized(p.pCounterDataImage, p.counterDataImageSize)?;
    let ready = p.counterDataScratchBufferSize >= SCRATCH.len()
        && *p.pCounterDataScratchBuffer.cast::<[u8; 8]>() == SCRATCH;
    rule(ready, "the scratch buffer must be initialised")?;
    let mut state = lock();
    let limit = state.settings.range_limit.unwrap_or(usize::MAX);
    let merge = state.settings.merge_repeated_paths;
    let session = session(&mut state, p.queue)?;
    (p.onePassCollected, p.allPassesCollected) = (0, 0);
    (p.numRangesDropped, p.numTraceBytesDropped) = (0, 0);
    if !session.undecoded.front().is_some_and(|pass| pass.serviced) {
        return Ok(());
    }
    let pass = session.undecoded.pop_front().unwrap();
    check_in_place(&pass.config)?;
    (p.onePassCollected, p.allPassesCollected) = (1, pass.is_last().into());
    (p.pConfigDecoded, p.passIndexDecoded) = (pass.config.address as *const u8, pass.index);
    p.numTraceBytesDropped = pass.trace_bytes.saturating_sub(session.trace_bytes);

    let named = |(index, record): (usize, &Record)| {
        let name = CStr::from_ptr(image.name(index)).to_bytes().to_vec();
        ((record.parent, name, record.occurrence), index)
    };
    let mut children: Children = image.records().iter().enumerate().map(named).collect();
    p.numRangesDropped = pass.ranges.len();
    for (path, counts) in pass.ranges.iter().take(session.max_ranges.min(limit)) {
        let Some(index) = find(&mut image, &mut children, path, merge) else { continue };
        let collected = Record::of_pass(*counts, pass.index, pass.config.passes);
        (*image.record(index)?).add(1.0, &collected, 1.0);
        p.numRangesDropped -= 1;
    }
    Ok(())
}

pub(crate) unsafe fn descriptions(
    p: &mut NVPW_Profiler_CounterData_GetRangeDescriptions_Params,
) -> Outcome {
    let image = Image::at(p.pCounterDataImage)?;
    image.record(p.rangeIndex)?;
    let path = iter::successors(Some(p.rangeIndex), |index| image.records()[*index].parent);
    let mut names: Vec<_> = path.map(|index| image.name(index).cast_const()).collect();
    names.reverse();
    device::give(&names, p.ppDescriptions, &mut p.numDescriptions)
}
