//! The periodic sampler: a session, and the images that it decodes samples into.

use std::fmt;
use std::ops::Range;

use super::{CounterData, MetricsConfig};
use crate::error::log_failure;
use crate::sdk::{AlignedBytes, NvidiaDevice, Trigger, call};
use crate::{Result, sys};

/// Samples are decoded in chunks of at most this many, and this size. One takes from 10 KB to
/// most of a megabyte, depending on the config.
const CHUNK_SAMPLES: u32 = 128;
const CHUNK_BYTES: usize = 1 << 20;

impl NvidiaDevice {
    /// Which counters the sampler can have. Only works outside a session.
    pub(crate) fn sampler_availability(&self) -> Result<AlignedBytes> {
        // SAFETY: the index is valid, and `fetch` passes true sizes.
        AlignedBytes::fetch(|into, len| unsafe {
            call!(
                self.sdk,
                NVPW_GPU_PeriodicSampler_GetCounterAvailability_Params {
                    deviceIndex: self.index(),
                    pCounterAvailabilityImage: into,
                    counterAvailabilityImageSize: len,
                }
            )
            .map(|got| got.counterAvailabilityImageSize)
        })
    }

    /// How much of the record buffer a sample takes, in the config's largest pass.
    pub(crate) fn sample_bytes(&self, config: &MetricsConfig) -> Result<u64> {
        const SAMPLES: usize = 4096;
        // SAFETY: the index is valid, and the config is the library's own.
        let size = unsafe {
            call!(
                self.sdk,
                NVPW_GPU_PeriodicSampler_CalculateRecordBufferSize_Params {
                    deviceIndex: self.index(),
                    pConfig: config.config_image().as_ptr(),
                    configSize: config.config_image().len(),
                    maxNumUndecodedSamples: SAMPLES,
                }
            )
        }?;
        // The system clock can give two samples in the time of one.
        let samples = if self.trigger()? == Some(Trigger::SystemClock) { 2 } else { 1 };
        Ok(samples * size.recordBufferSize.div_ceil(SAMPLES).max(1) as u64)
    }

    /// What a sample takes once it is decoded.
    pub(crate) fn decoded_bytes(&self, config: &MetricsConfig) -> Result<u64> {
        Ok((self.image_bytes(config, CHUNK_SAMPLES)? as u64).div_ceil(CHUNK_SAMPLES.into()))
    }

    fn image_bytes(&self, config: &MetricsConfig, samples: u32) -> Result<usize> {
        let options = image_options(config, samples);
        // SAFETY: the index is valid, and the options outlive the call.
        let size = unsafe {
            call!(
                self.sdk,
                NVPW_GPU_PeriodicSampler_CounterDataImage_CalculateSize_Params {
                    deviceIndex: self.index(),
                    pOptions: &raw const options,
                }
            )
        }?;
        Ok(size.counterDataImageSize)
    }
}

/// The hold on a GPU's counters. Opening one takes about 100 ms, so it serves many captures.
pub(crate) struct SamplerSession {
    device: NvidiaDevice,
    /// The interval and the record buffer that it was opened for.
    pub asked: (u64, u64),
    /// On the system clock, the length of its latest samples.
    pub interval_ns: u64,
    /// The driver may give less than was asked for.
    pub buffer_bytes: u64,
    trigger: Trigger,
    /// The library may read the config for as long as it is set.
    config: Option<MetricsConfig>,
    sampling: bool,
    unacknowledged_bytes: usize,
}

/// How full the record buffer is.
pub(crate) struct BufferStatus {
    total_bytes: u64,
    pub unread_bytes: u64,
    pub overflowed: bool,
}

/// What one call of the decoder found.
pub(crate) struct Decoded {
    pub stop: Stop,
    pub merged_samples: u64,
}

/// Why the decoder stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stop {
    ChunkFull,
    WindowEnd,
    NoMoreRecords,
    /// Records were lost or garbled; nothing after this point can be trusted.
    Damaged,
}

impl SamplerSession {
    pub fn begin(device: &NvidiaDevice, interval_ns: u64, buffer_bytes: u64) -> Result<Self> {
        let trigger = device.trigger()?.unwrap_or(Trigger::Time);
        // A cycle is taken for a nanosecond, until samples have been measured.
        let interval =
            if trigger == Trigger::Time { interval_ns } else { interval_ns.next_power_of_two() };
        let source = trigger as u32;
        // SAFETY: the index is valid, and the trigger outlives the call.
        unsafe {
            call!(
                device.sdk,
                NVPW_GPU_PeriodicSampler_BeginSession_V2_Params {
                    deviceIndex: device.index(),
                    maxNumUndecodedSamplingRanges: 1,
                    pTriggerSources: &raw const source,
                    numTriggerSources: 1,
                    samplingInterval: interval,
                    recordBufferSize: buffer_bytes as usize,
                    recordBufferAppendMode:
                        sys::NVPW_GPU_PERIODIC_SAMPLER_RECORD_BUFFER_APPEND_MODE_KEEP_OLDEST,
                }
            )
        }?;
        let device = device.clone();
        let mut session = Self {
            device,
            asked: (interval_ns, buffer_bytes),
            interval_ns: interval,
            buffer_bytes,
            trigger,
            config: None,
            sampling: false,
            unacknowledged_bytes: 0,
        };
        session.buffer_bytes = session.status()?.total_bytes.clamp(1, buffer_bytes);
        Ok(session)
    }

    /// Notes how long the longest of some samples was.
    pub fn measured(&mut self, longest_ns: u64) {
        if self.trigger == Trigger::SystemClock && longest_ns > 0 {
            self.interval_ns = longest_ns;
        }
    }

    /// Stops, and programs one pass. Unread records and an overflow are cleared.
    pub fn configure(&mut self, config: &MetricsConfig, pass: usize) -> Result<()> {
        self.stop()?;
        let (sdk, index) = (&self.device.sdk, self.device.index());
        let _previous = self.config.replace(config.clone());
        let image = config.config_image();
        self.unacknowledged_bytes = 0;
        // SAFETY: the session is open and stopped, and it keeps the config alive.
        unsafe {
            call!(
                sdk,
                NVPW_GPU_PeriodicSampler_SetConfig_Params {
                    deviceIndex: index,
                    pConfig: image.as_ptr(),
                    configSize: image.len(),
                    passIndex: pass,
                }
            )?;
        }
        Ok(())
    }

    pub fn start(&mut self) -> Result<()> {
        // SAFETY: the session is open.
        unsafe {
            call!(
                self.device.sdk,
                NVPW_GPU_PeriodicSampler_StartSampling_Params { deviceIndex: self.device.index() }
            )
        }?;
        self.sampling = true;
        Ok(())
    }

    pub fn is_sampling(&self) -> bool {
        self.sampling
    }

    pub fn stop(&mut self) -> Result<()> {
        if self.sampling {
            // SAFETY: the session is open.
            unsafe {
                call!(
                    self.device.sdk,
                    NVPW_GPU_PeriodicSampler_StopSampling_Params {
                        deviceIndex: self.device.index()
                    }
                )
            }?;
            self.sampling = false;
        }
        Ok(())
    }

    pub fn status(&self) -> Result<BufferStatus> {
        // SAFETY: the session is open.
        let status = unsafe {
            call!(
                self.device.sdk,
                NVPW_GPU_PeriodicSampler_GetRecordBufferStatus_V2_Params {
                    deviceIndex: self.device.index(),
                    queryNumUnreadBytes: 1,
                    queryOverflow: 1,
                }
            )
        }?;
        Ok(BufferStatus {
            total_bytes: status.totalSize as u64,
            unread_bytes: status.numUnreadBytes as u64,
            overflowed: status.overflow != 0,
        })
    }

    /// Appends to `chunk` the next samples that end within `window`, and skips earlier ones.
    ///
    /// A time window yields whole samples, where a byte count would cut the last one short.
    pub fn decode(&mut self, chunk: &mut Chunk, window: Range<u64>) -> Result<Decoded> {
        let (sdk, index) = (&self.device.sdk, self.device.index());
        // SAFETY: the session is open, and `configure` set a config with the chunk's layout.
        let decoded = unsafe {
            call!(
                sdk,
                NVPW_GPU_PeriodicSampler_DecodeCounters_V3_Params {
                    deviceIndex: index,
                    pCounterDataImage: chunk.data.image.as_mut_ptr(),
                    counterDataImageSize: chunk.data.image.len(),
                    readStartpointTimestamp: window.start,
                    readEndpointTimestamp: window.end,
                }
            )
        }?;
        self.unacknowledged_bytes += decoded.numBytesConsumed;
        // Acknowledging is a system call of 0.25 ms, so it is done in bulk.
        if self.sampling && self.unacknowledged_bytes as u64 >= self.buffer_bytes / 8 {
            let bytes = std::mem::take(&mut self.unacknowledged_bytes);
            // SAFETY: the session is open, and these bytes have been decoded.
            unsafe {
                call!(
                    sdk,
                    NVPW_GPU_PeriodicSampler_AcknowledgeRecordBuffer_Params {
                        deviceIndex: index,
                        numBytes: bytes
                    }
                )
            }?;
        }
        let stop = match decoded.decodeStopReason {
            sys::NVPW_GPU_PERIODIC_SAMPLER_DECODE_STOP_REASON_COUNTER_DATA_FULL => Stop::ChunkFull,
            sys::NVPW_GPU_PERIODIC_SAMPLER_DECODE_STOP_REASON_END_TIMESTAMP_REACHED => {
                Stop::WindowEnd
            }
            sys::NVPW_GPU_PERIODIC_SAMPLER_DECODE_STOP_REASON_END_OF_RECORDS
            | sys::NVPW_GPU_PERIODIC_SAMPLER_DECODE_STOP_REASON_ALL_GIVEN_BYTES_READ => {
                Stop::NoMoreRecords
            }
            _ => Stop::Damaged,
        };
        // Samples that lack counters of the layout never count as completed.
        let (begun, completed) = chunk.data.sample_counts()?;
        chunk.data.len = begun;
        // Wherever the decoder stops, it may have begun a sample that its next call completes.
        let is_last_whole = completed == begun
            || matches!(stop, Stop::ChunkFull | Stop::WindowEnd)
                && chunk.data.sample_time(begun - 1)?.is_some();
        chunk.data.len -= usize::from(!is_last_whole);
        chunk.full = stop == Stop::ChunkFull;
        Ok(Decoded { stop, merged_samples: decoded.numSamplesMerged as u64 })
    }
}

impl fmt::Debug for SamplerSession {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SamplerSession")
            .field("trigger", &self.trigger)
            .field("asked", &self.asked)
            .field("interval_ns", &self.interval_ns)
            .field("buffer_bytes", &self.buffer_bytes)
            .finish_non_exhaustive()
    }
}

impl Drop for SamplerSession {
    fn drop(&mut self) {
        log_failure(self.stop());
        // SAFETY: the session is open, and is not used again.
        log_failure(unsafe {
            call!(
                self.device.sdk,
                NVPW_GPU_PeriodicSampler_EndSession_Params { deviceIndex: self.device.index() }
            )
        });
    }
}

/// An image that samples are decoded into, and how far it has been read.
pub(crate) struct Chunk {
    pub data: CounterData,
    pub next: usize,
    pub full: bool,
    capacity: u32,
    device_index: usize,
}

impl Chunk {
    pub fn new(device: &NvidiaDevice, config: &MetricsConfig) -> Result<Self> {
        let size = |samples| device.image_bytes(config, samples);
        let capacity =
            (CHUNK_SAMPLES / size(CHUNK_SAMPLES)?.div_ceil(CHUNK_BYTES).max(1) as u32).max(8);
        // SAFETY: `clear` initialises the image before any use.
        let data = unsafe { CounterData::empty(config, AlignedBytes::zeroed(size(capacity)?)) };
        let mut chunk = Self { data, next: 0, full: false, capacity, device_index: device.index() };
        chunk.clear()?;
        Ok(chunk)
    }

    pub fn clear(&mut self) -> Result<()> {
        (self.data.len, self.next, self.full) = (0, 0, false);
        let (options, image) =
            (image_options(&self.data.config, self.capacity), self.data.image.as_mut_ptr());
        // SAFETY: the image has the size that was calculated for these options.
        unsafe {
            call!(
                self.data.sdk(),
                NVPW_GPU_PeriodicSampler_CounterDataImage_Initialize_Params {
                    deviceIndex: self.device_index,
                    pOptions: &raw const options,
                    pCounterDataImage: image,
                    counterDataImageSize: self.data.image.len(),
                }
            )
        }
        .map(drop)
    }
}

fn image_options(
    config: &MetricsConfig,
    samples: u32,
) -> sys::NVPW_GPU_PeriodicSampler_CounterDataImageOptions {
    sys::NVPW_GPU_PeriodicSampler_CounterDataImageOptions {
        structSize: sys::NVPW_GPU_PeriodicSampler_CounterDataImageOptions_STRUCT_SIZE,
        pCounterDataPrefix: config.counter_data_prefix().as_ptr(),
        counterDataPrefixSize: config.counter_data_prefix().len(),
        maxSamples: samples,
        appendMode: sys::NVPW_PERIODIC_SAMPLER_COUNTER_DATA_APPEND_MODE_LINEAR,
    }
}
