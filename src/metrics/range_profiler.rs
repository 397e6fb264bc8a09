//! NVIDIA's range profiler: a session on one queue, and its service thread.
//!
//! Every `unsafe fn` here uses the queue, so its caller must have the queue to itself.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use ash::vk;

use super::MetricsConfig;
use super::range_image::{LABEL_LENGTH, RangeImage};
use crate::error::log_failure;
use crate::sdk::{AlignedBytes, Sdk, call, raw};
use crate::{Error, Result};

const END_TIMEOUT_MS: u32 = 5000;
const JOIN_LIMIT: Duration = Duration::from_secs(2);

/// The queue that a session is for, and what it belongs to.
#[derive(Clone, Copy)]
pub(crate) struct QueueHandles {
    pub instance: vk::Instance,
    pub physical: vk::PhysicalDevice,
    pub device: vk::Device,
    pub queue: vk::Queue,
    pub get_instance_proc_addr: vk::PFN_vkGetInstanceProcAddr,
    pub get_device_proc_addr: vk::PFN_vkGetDeviceProcAddr,
}

impl QueueHandles {
    /// Which counters the range profiler can have. Only works outside a session.
    pub(crate) unsafe fn availability(self, sdk: &Sdk) -> Result<AlignedBytes> {
        // SAFETY: the caller vouches for the handles, and `fetch` passes true sizes.
        AlignedBytes::fetch(|into, len| unsafe {
            call!(
                sdk,
                NVPW_VK_Profiler_Queue_GetCounterAvailability_Params {
                    instance: raw(self.instance),
                    physicalDevice: raw(self.physical),
                    device: raw(self.device),
                    queue: raw(self.queue),
                    pfnGetInstanceProcAddr: self.get_instance_proc_addr as *mut _,
                    pfnGetDeviceProcAddr: self.get_device_proc_addr as *mut _,
                    pCounterAvailabilityImage: into,
                    counterAvailabilityImageSize: len,
                }
            )
            .map(|got| got.counterAvailabilityImageSize)
        })
    }

    /// Does the CPU's share of the session, in one call that the session's end returns from.
    fn service(self, sdk: &Sdk, ending: &AtomicBool) {
        while !ending.load(Ordering::Acquire) {
            // SAFETY: this call is made to run beside the others, and submits nothing.
            let served = unsafe {
                call!(
                    sdk,
                    NVPW_VK_Queue_ServicePendingGpuOperations_Params {
                        queue: raw(self.queue),
                        timeout: u32::MAX
                    }
                )
            };
            let Err(error) = served else { return };
            // The queue stalls without this thread, so it outlives a failure.
            log::debug!("{error}");
            std::thread::sleep(Duration::from_millis(1));
        }
    }
}

/// One replay of the frame: which counters, for the ranges of which level (from 1).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Replay {
    pub pass: usize,
    pub level: u16,
}

impl Replay {
    const FIRST: Replay = Replay { pass: 0, level: 1 };
}

/// What decoding one pass found, and dropped.
pub(crate) struct DecodedPass {
    pub ranges: u64,
    pub trace_bytes: u64,
    /// It was the last one.
    pub is_complete: bool,
}

/// The hold on a GPU's counters for one queue. It must be ended with [`end`](Self::end), as a
/// `Drop` could run on a thread that may not use the queue.
pub(crate) struct RangeSession {
    sdk: Sdk,
    handles: QueueHandles,
    /// The library reads the config until its passes are decoded.
    config: MetricsConfig,
    levels: u16,
    service: Option<JoinHandle<()>>,
    /// From now on, its thread must not enter the library.
    ending: Arc<AtomicBool>,
    /// The frame whose pass is open.
    open_pass: Option<u64>,
    /// What the next pass collects; `None` once all are submitted.
    pub next: Option<Replay>,
}

impl RangeSession {
    pub unsafe fn begin(
        handles: QueueHandles,
        config: &MetricsConfig,
        max_ranges: u32,
        levels: u16,
    ) -> Result<Self> {
        let sdk = config.origin().sdk.clone();
        // SAFETY: the caller vouches for the handles.
        unsafe {
            let trace = call!(
                sdk,
                NVPW_VK_Profiler_CalcTraceBufferSize_Params {
                    maxRangesPerPass: max_ranges as usize,
                    avgRangeNameLength: LABEL_LENGTH + 1,
                }
            )?;
            call!(
                sdk,
                NVPW_VK_Profiler_Queue_BeginSession_Params {
                    instance: raw(handles.instance),
                    physicalDevice: raw(handles.physical),
                    device: raw(handles.device),
                    queue: raw(handles.queue),
                    pfnGetInstanceProcAddr: handles.get_instance_proc_addr as *mut _,
                    pfnGetDeviceProcAddr: handles.get_device_proc_addr as *mut _,
                    // One pass is in flight at a time; the library wants two more than that.
                    numTraceBuffers: 3,
                    traceBufferSize: trace.traceBufferSize,
                    maxRangesPerPass: max_ranges as usize,
                    maxLaunchesPerPass: max_ranges as usize,
                }
            )?;
        }
        let ending = Arc::new(AtomicBool::new(false));
        let (thread_sdk, seen) = (sdk.clone(), ending.clone());
        let service =
            crate::sync::spawn("nvperf-service", move || handles.service(&thread_sdk, &seen));
        let config = config.clone();
        let session = Self {
            sdk,
            handles,
            config,
            levels,
            service: None,
            ending,
            open_pass: None,
            next: None,
        };
        match service {
            Ok(service) => Ok(Self { service: Some(service), ..session }),
            Err(error) => {
                // SAFETY: as above.
                log_failure(unsafe { session.end() });
                Err(error)
            }
        }
    }

    /// Goes to the first replay. The library allows no other for replays in the application.
    pub unsafe fn rewind(&mut self) -> Result<()> {
        let replay = Replay::FIRST;
        let image = self.config.config_image();
        // SAFETY: the session is open, outside a pass, and keeps the config alive.
        unsafe {
            call!(
                self.sdk,
                NVPW_VK_Profiler_Queue_SetConfig_Params {
                    queue: raw(self.handles.queue),
                    pConfig: image.as_ptr(),
                    configSize: image.len(),
                    minNestingLevel: 1,
                    numNestingLevels: self.levels,
                    passIndex: replay.pass,
                    targetNestingLevel: replay.level,
                }
            )
        }?;
        self.next = Some(replay);
        Ok(())
    }

    pub unsafe fn begin_pass(&mut self, frame: u64) -> Result<()> {
        // SAFETY: the session is open, with a config set.
        unsafe {
            call!(
                self.sdk,
                NVPW_VK_Profiler_Queue_BeginPass_Params { queue: raw(self.handles.queue) }
            )
        }?;
        self.open_pass = Some(frame);
        Ok(())
    }

    /// Does nothing for a frame that began before this session did.
    pub unsafe fn end_pass(&mut self, frame: u64) -> Result<()> {
        if self.open_pass == Some(frame) {
            // SAFETY: the session is open, inside a pass.
            let ended = unsafe {
                call!(
                    self.sdk,
                    NVPW_VK_Profiler_Queue_EndPass_Params { queue: raw(self.handles.queue) }
                )
            }?;
            self.open_pass = None;
            let next = Replay { pass: ended.passIndex, level: ended.targetNestingLevel };
            self.next = (ended.allPassesSubmitted == 0).then_some(next);
        }
        Ok(())
    }

    /// Moves the oldest pass into `image`. `None` if the GPU has not finished one.
    pub unsafe fn decode(&mut self, image: &mut RangeImage) -> Result<Option<DecodedPass>> {
        // SAFETY: the session is open, and both buffers were initialised for its config.
        let decoded = unsafe {
            call!(
                self.sdk,
                NVPW_VK_Profiler_Queue_DecodeCounters_Params {
                    queue: raw(self.handles.queue),
                    counterDataImageSize: image.data.image.len(),
                    pCounterDataImage: image.data.image.as_mut_ptr(),
                    counterDataScratchBufferSize: image.scratch.len(),
                    pCounterDataScratchBuffer: image.scratch.as_mut_ptr(),
                }
            )
        }?;
        let dropped = DecodedPass {
            ranges: decoded.numRangesDropped as u64,
            trace_bytes: decoded.numTraceBytesDropped as u64,
            is_complete: decoded.allPassesCollected != 0,
        };
        Ok((decoded.onePassCollected != 0).then_some(dropped))
    }

    /// Ends the session and its service thread, within a bounded time.
    pub unsafe fn end(mut self) -> Result<()> {
        // SAFETY: the session is open.
        let pass = self.open_pass.map_or(Ok(()), |frame| unsafe { self.end_pass(frame) });
        // SAFETY: the session is open, and is not used again.
        let ended = unsafe {
            call!(
                self.sdk,
                NVPW_VK_Profiler_Queue_EndSession_Params {
                    queue: raw(self.handles.queue),
                    timeout: END_TIMEOUT_MS
                }
            )
        };
        self.stop_service();
        let joined = self.service.take().map_or(Ok(()), join_service);
        let ended = ended.and_then(|ended| match ended.timeoutExpired {
            0 => Ok(()),
            _ => Err(Error::Timeout { what: "the range profiler's session to end" }),
        });
        if ended.is_err() {
            // The session may live on, and read it.
            std::mem::forget(self.config);
        }
        pass.and(ended).and(joined)
    }

    /// Keeps the service thread from making a further call. This does not use the queue.
    pub fn stop_service(&self) {
        self.ending.store(true, Ordering::Release);
    }
}

/// Leaves the thread behind if the library does not let it go.
fn join_service(thread: JoinHandle<()>) -> Result<()> {
    let deadline = Instant::now() + JOIN_LIMIT;
    while !thread.is_finished() {
        if Instant::now() > deadline {
            return Err(Error::Timeout { what: "the range profiler's service thread to end" });
        }
        std::thread::sleep(Duration::from_micros(100));
    }
    thread.join().map_err(|_| Error::panicked())
}
