//! The periodic sampler's calls.

use crate::counts::Counts;
use crate::host;
use crate::image::{Image, Record, Shape, check_prefix};
use crate::outcome::{Failure, Outcome, rule};
use crate::ring::Ring;
use crate::state::{State, lock};
use crate::sys::*;

/// Far less than a real sample, so that a slow or busy machine still gets a short interval.
const SAMPLE_BYTES: usize = 16;

fn ring(state: &mut State, device: usize) -> Outcome<&mut Ring> {
    state.check_device(device)?;
    state.sampler.as_mut().ok_or(Failure::Violation("needs a session"))
}

pub(crate) unsafe fn ring_size(
    p: &mut NVPW_GPU_PeriodicSampler_CalculateRecordBufferSize_Params,
) -> Outcome {
    lock().check_device(p.deviceIndex)?;
    if !p.pConfig.is_null() {
        host::passes(p.pConfig)?;
    }
    p.recordBufferSize = p.maxNumUndecodedSamples * SAMPLE_BYTES;
    Ok(())
}

pub(crate) unsafe fn begin_session(
    p: &mut NVPW_GPU_PeriodicSampler_BeginSession_V2_Params,
) -> Outcome {
    let mut state = lock();
    state.check_device(p.deviceIndex)?;
    rule(p.maxNumUndecodedSamplingRanges == 1, "maxNumUndecodedSamplingRanges must be 1")?;
    let (trigger, interval) = match state.settings.system_clock_mhz {
        Some(mhz) => (
            NVPW_GPU_PERIODIC_SAMPLER_TRIGGER_SOURCE_GPU_SYSCLK_INTERVAL,
            p.samplingInterval * 1000 / mhz,
        ),
        None => (NVPW_GPU_PERIODIC_SAMPLER_TRIGGER_SOURCE_GPU_TIME_INTERVAL, p.samplingInterval),
    };
    rule(
        p.numTriggerSources == 1 && *p.pTriggerSources == trigger,
        "the trigger must be a supported one",
    )?;
    rule(p.samplingInterval > 0 && p.recordBufferSize > 0, "interval and buffer must be given")?;
    let keep_oldest = NVPW_GPU_PERIODIC_SAMPLER_RECORD_BUFFER_APPEND_MODE_KEEP_OLDEST;
    rule(p.recordBufferAppendMode == keep_oldest, "the fake plays keep-oldest mode only")?;
    state.check_counters_free(state.settings.sampler)?;
    let samples = p.recordBufferSize.div_ceil(SAMPLE_BYTES);
    state.sampler =
        Some(Ring::new(interval, samples.min(state.settings.most_samples.unwrap_or(samples))));
    Ok(())
}

pub(crate) fn end_session(p: &mut NVPW_GPU_PeriodicSampler_EndSession_Params) -> Outcome {
    let mut state = lock();
    ring(&mut state, p.deviceIndex)?;
    state.sampler = None;
    Ok(())
}

pub(crate) unsafe fn set_config(p: &mut NVPW_GPU_PeriodicSampler_SetConfig_Params) -> Outcome {
    let passes = host::passes(p.pConfig)?;
    rule(p.configSize > 0 && p.passIndex < passes, "the pass must be one of the config's")?;
    let mut state = lock();
    let config = state.configs.program(std::slice::from_raw_parts(p.pConfig, p.configSize))?;
    let ring = ring(&mut state, p.deviceIndex)?;
    rule(!ring.is_sampling(), "sampling must be stopped first")?;
    *ring = Ring::new(ring.interval, ring.capacity);
    (ring.pass, ring.config) = (Some((p.passIndex, passes)), config);
    Ok(())
}

pub(crate) fn start(p: &mut NVPW_GPU_PeriodicSampler_StartSampling_Params) -> Outcome {
    let mut state = lock();
    let now = state.timeline.now;
    let ring = ring(&mut state, p.deviceIndex)?;
    rule(ring.pass.is_some(), "a config must be set first")?;
    rule(!ring.is_sampling(), "sampling has already started")?;
    rule(ring.unread.is_empty(), "only one start-stop span may be undecoded")?;
    ring.start(now);
    let lead_in = 3 * ring.interval;
    state.idle(lead_in);
    Ok(())
}

pub(crate) fn stop(p: &mut NVPW_GPU_PeriodicSampler_StopSampling_Params) -> Outcome {
    ring(&mut lock(), p.deviceIndex).map(Ring::stop)
}

pub(crate) fn status(p: &mut NVPW_GPU_PeriodicSampler_GetRecordBufferStatus_V2_Params) -> Outcome {
    let mut state = lock();
    let ring = ring(&mut state, p.deviceIndex)?;
    p.totalSize = ring.capacity * SAMPLE_BYTES;
    if p.queryNumUnreadBytes != 0 {
        p.numUnreadBytes = ring.unread.len() * SAMPLE_BYTES;
    }
    if p.queryOverflow != 0 {
        p.overflow = ring.overflowed.into();
    }
    rule(p.queryReadOffset | p.queryWriteOffset == 0, "the fake plays no offsets")
}

pub(crate) unsafe fn decode(p: &mut NVPW_GPU_PeriodicSampler_DecodeCounters_V3_Params) -> Outcome {
    let (from, to) = (p.readStartpointTimestamp, p.readEndpointTimestamp);
    let by_time = from != 0 || to != 0;
    rule(by_time != (p.numBytesToRead != 0), "either bytes or times must be given")?;
    rule(!by_time || from < to, "the start must be before the end")?;
    let mut image = Image::sized(p.pCounterDataImage, p.counterDataImageSize)?;
    let mut state = lock();
    if state.settings.never_idles {
        let interval = ring(&mut state, p.deviceIndex)?.interval;
        state.idle(interval);
    }
    let (offset, shortest) =
        (state.settings.sampler_clock_offset, state.settings.shortest_interval_ns);
    let ring = ring(&mut state, p.deviceIndex)?;
    (p.numBytesConsumed, p.numSamplesMerged) = (0, 0);
    if std::mem::take(&mut ring.has_begun_a_sample) {
        image.pop();
    }
    p.decodeStopReason = loop {
        if !by_time && p.numBytesConsumed + SAMPLE_BYTES > p.numBytesToRead {
            break NVPW_GPU_PERIODIC_SAMPLER_DECODE_STOP_REASON_ALL_GIVEN_BYTES_READ;
        }
        if ring.interval < shortest {
            break NVPW_GPU_PERIODIC_SAMPLER_DECODE_STOP_REASON_EXCESSIVE_BACKPRESSURE;
        }
        let Some(sample) = ring.unread.front() else {
            break NVPW_GPU_PERIODIC_SAMPLER_DECODE_STOP_REASON_END_OF_RECORDS;
        };
        let mut record = sample.record;
        for time in [&mut record.start, &mut record.end].into_iter().filter(|time| **time != 0) {
            *time += offset;
        }
        if by_time && record.end > to {
            break NVPW_GPU_PERIODIC_SAMPLER_DECODE_STOP_REASON_END_TIMESTAMP_REACHED;
        }
        if (!by_time || record.end > from) && image.push(record, b"").is_none() {
            break NVPW_GPU_PERIODIC_SAMPLER_DECODE_STOP_REASON_COUNTER_DATA_FULL;
        }
        p.numSamplesMerged += usize::from(sample.merged);
        p.numBytesConsumed += SAMPLE_BYTES;
        ring.unread.pop_front();
        ring.unacknowledged += 1;
    };
    // As on an H100, the next sample is begun, and has no times until a later call.
    if ring.is_sampling() || !ring.unread.is_empty() {
        let begun = Record::of_pass(Counts::JUNK, 0, 2);
        ring.has_begun_a_sample = image.push(begun, b"").is_some();
    }
    state.decode_stops.push(p.decodeStopReason);
    Ok(())
}

pub(crate) fn acknowledge(
    p: &mut NVPW_GPU_PeriodicSampler_AcknowledgeRecordBuffer_Params,
) -> Outcome {
    let mut state = lock();
    let ring = ring(&mut state, p.deviceIndex)?;
    let left = ring.unacknowledged.checked_sub(p.numBytes.div_ceil(SAMPLE_BYTES));
    ring.unacknowledged = left.ok_or(Failure::Violation("only decoded bytes may be given back"))?;
    Ok(())
}

unsafe fn shape(
    options: *const NVPW_GPU_PeriodicSampler_CounterDataImageOptions,
) -> Outcome<Shape> {
    let options = &*options;
    let size = NVPW_GPU_PeriodicSampler_CounterDataImageOptions_STRUCT_SIZE;
    rule(options.structSize == size, "the options' structSize must be set")?;
    let linear = options.appendMode == NVPW_PERIODIC_SAMPLER_COUNTER_DATA_APPEND_MODE_LINEAR;
    rule(linear, "the fake plays linear images only")?;
    check_prefix(options.pCounterDataPrefix, options.counterDataPrefixSize)?;
    Ok(Shape { capacity: options.maxSamples as usize, name_size: 0 })
}

pub(crate) unsafe fn image_size(
    p: &mut NVPW_GPU_PeriodicSampler_CounterDataImage_CalculateSize_Params,
) -> Outcome {
    lock().check_device(p.deviceIndex)?;
    p.counterDataImageSize = shape(p.pOptions)?.size();
    Ok(())
}

pub(crate) unsafe fn initialize_image(
    p: &mut NVPW_GPU_PeriodicSampler_CounterDataImage_Initialize_Params,
) -> Outcome {
    lock().check_device(p.deviceIndex)?;
    shape(p.pOptions)?.initialize(p.pCounterDataImage, p.counterDataImageSize)
}
