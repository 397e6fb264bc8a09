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
const SERVICE_TIMEOUT_MS: u32 = 100;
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

    /// Does the CPU's share of the session until it ends, or until told to stop.
    fn service(self, sdk: &Sdk, progress: &Progress) {
        while !progress.ended.load(Ordering::Acquire) {
            // SAFETY: this call is made to run beside the others, and submits nothing.
            let served = unsafe {
                call!(
                    sdk,
                    NVPW_VK_Queue_ServicePendingGpuOperations_Params {
                        queue: raw(self.queue),
                        timeout: SERVICE_TIMEOUT_MS
                    }
                )
            };
            match served {
                Ok(served) if served.timeoutExpired != 0 => continue,
                // The library is tearing the session down, and must not be asked about it again.
                Ok(_) if progress.ending.load(Ordering::Acquire) => return,
                Ok(_) => {}
                Err(error) => log::debug!("{error}"),
            }
            // The queue stalls without this thread, so it outlives a failure.
            std::thread::sleep(Duration::from_millis(1));
        }
    }
}

/// How far the end of a session has come, for its service thread.
#[derive(Default)]
struct Progress {
    ending: AtomicBool,
    ended: AtomicBool,
}

/// One replay of the frame: which counters, for the ranges of which level (from 1).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Replay {
    pub pass: usize,
    pub level: u16,
}

impl Replay {
    pub const FIRST: Replay = Replay { pass: 0, level: 1 };
}

/// What decoding one pass dropped.
pub(crate) struct Dropped {
    pub ranges: u64,
    pub trace_bytes: u64,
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
    progress: Arc<Progress>,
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
        let progress = Arc::new(Progress::default());
        let (thread_sdk, seen) = (sdk.clone(), progress.clone());
        let thread = std::thread::Builder::new().name("nvperf-service".into());
        let service = thread.spawn(move || handles.service(&thread_sdk, &seen));
        let config = config.clone();
        let session = Self {
            sdk,
            handles,
            config,
            levels,
            service: None,
            progress,
            open_pass: None,
            next: None,
        };
        match service {
            Ok(service) => Ok(Self { service: Some(service), ..session }),
            Err(error) => {
                // SAFETY: as above.
                log_failure(unsafe { session.end() });
                Err(Error::Thread { cause: error.to_string() })
            }
        }
    }

    /// Makes `replay` the next one to be collected.
    pub unsafe fn seek(&mut self, replay: Replay) -> Result<()> {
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
    pub unsafe fn decode(&mut self, image: &mut RangeImage) -> Result<Option<Dropped>> {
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
        let dropped = Dropped {
            ranges: decoded.numRangesDropped as u64,
            trace_bytes: decoded.numTraceBytesDropped as u64,
        };
        Ok((decoded.onePassCollected != 0).then_some(dropped))
    }

    /// Ends the session and its service thread, within a bounded time.
    pub unsafe fn end(mut self) -> Result<()> {
        // SAFETY: the session is open.
        let pass = self.open_pass.map_or(Ok(()), |frame| unsafe { self.end_pass(frame) });
        self.progress.ending.store(true, Ordering::Release);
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
        let joined = self.stop_service();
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

    /// Ends the service thread alone. This does not use the queue.
    pub fn stop_service(&mut self) -> Result<()> {
        self.progress.ended.store(true, Ordering::Release);
        self.service.take().map_or(Ok(()), join_service)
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
