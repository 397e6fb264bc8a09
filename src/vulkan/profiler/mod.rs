//! The renderer's side of the profiler.

mod frames;
mod lifetime;

use std::fmt;
use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use super::engine::Engines;
use super::link::{Link, State};
use super::{Frame, Ranges};
use crate::capture::{Capture, Overview};
#[cfg(feature = "monitor")]
use crate::monitor::Monitor;
use crate::{Engine, Error, Request, Result};

/// A blocking capture gives up after this many frames in a row with no range.
const MAX_EMPTY_FRAMES: u32 = 16;
/// How long it waits for the worker after a measured frame, before it renders an unmeasured one.
const WORKER_TURN: Duration = Duration::from_millis(2);

/// Why a capture failed, and the durations that it had by then.
#[derive(Clone, PartialEq)]
#[non_exhaustive]
pub struct Failure {
    /// The cause.
    pub error: Error,
    /// The frame's ranges and durations, unless the failure came before them.
    pub timings: Option<Box<Capture>>,
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.error.fmt(f)
    }
}

impl std::error::Error for Failure {}

// What `unwrap` and a failing `main` show: the remedy, and not a whole capture.
impl fmt::Debug for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Failure({})", self.error)
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self { error, timings: None }
    }
}

impl From<Failure> for Error {
    fn from(failure: Failure) -> Self {
        failure.error
    }
}

/// Measures the ranges of one Vulkan queue.
///
/// ```no_run
/// # use nvperf::{Preset, VulkanProfiler, ash::vk};
/// # fn render(mut profiler: VulkanProfiler, commands: vk::CommandBuffer) -> nvperf::Result<()> {
/// let ranges = profiler.ranges();
/// profiler.request_capture(Preset::Triage);
/// loop {
///     let frame = unsafe { profiler.begin_frame() };
///     let recorder = unsafe { ranges.on(&frame, commands) };
///     {
///         let _shadows = recorder.scope("shadows");
///         // Record the pass.
///     }
///     // Submit.
///     unsafe { profiler.end_frame(frame) };
///     if let Some(result) = profiler.poll() {
///         println!("{}", result?);
///     }
/// }
/// # }
/// ```
///
/// Only its `unsafe` methods, [`shutdown`](Self::shutdown) and its drop use the queue, on the
/// caller's thread. A worker thread does the slow work, and never submits.
pub struct VulkanProfiler {
    engines: Arc<Engines>,
    link: Arc<Link>,
    /// `None` after a shutdown.
    worker: Option<JoinHandle<()>>,
    next_id: u64,
    next_frame: u64,
    last_begin: Option<Instant>,
}

impl VulkanProfiler {
    /// A handle for recording ranges.
    pub fn ranges(&self) -> Ranges {
        Ranges(Some(self.engines.gpu.clone()))
    }

    /// Whether an engine can run here, or why not. The first call may take a while to load the
    /// driver. Permission to read the counters is only checked by a capture.
    pub fn engine_status(&self, engine: Engine) -> Result<()> {
        self.worker.as_ref().ok_or(Error::ShutDown)?;
        self.engines.status(engine)
    }

    /// Gives each later capture the [readings](Capture::readings) of the time that it took; live
    /// frames get none. Returns the monitor that it had.
    #[cfg(feature = "monitor")]
    pub fn set_monitor(&mut self, monitor: impl Into<Option<Monitor>>) -> Option<Monitor> {
        std::mem::replace(&mut self.link.state().monitor, monitor.into())
    }

    /// A way to run work on the queue, and what the device is.
    #[cfg(feature = "bench")]
    pub(crate) fn submitter(&self) -> Result<(super::Submitter, crate::capture::Device)> {
        self.worker.as_ref().ok_or(Error::ShutDown)?;
        Ok((super::Submitter::new(&self.engines.gpu)?, self.engines.blank().device))
    }

    fn take_id(&mut self) -> u64 {
        self.next_id += 1;
        self.next_id
    }

    /// Measures some of the coming frames. Each request gives one result, in order, from
    /// [`poll`](Self::poll). Live mode pauses meanwhile.
    pub fn request_capture(&mut self, request: impl Into<Request>) {
        let (id, request) = (self.take_id(), request.into());
        self.link.update(|state| match self.worker {
            Some(_) => state.requests.push_back((id, request)),
            None => state.results.push_back((id, Err(Error::ShutDown.into()))),
        });
    }

    /// Whether a requested capture is still unfinished.
    pub fn is_capturing(&self) -> bool {
        !self.link.state().requests.is_empty()
    }

    /// Drops every unfinished capture; they give no result.
    pub fn cancel(&mut self) {
        self.link.update(|state| state.requests.clear());
    }

    /// The next finished capture, or a failure of a capture or of live mode. Never blocks.
    pub fn poll(&mut self) -> Option<Result<Capture, Failure>> {
        self.link.state().results.pop_front().map(|(_, result)| result)
    }

    /// Takes a capture now, for a test or a tool: calls `render` frame after frame until the result
    /// is there. `render` records and submits the same work each time. Not every frame is measured;
    /// the others keep the GPU's clocks and caches as they are in a running program.
    ///
    /// # Safety
    /// No other thread may use the queue, except inside `render`.
    pub unsafe fn capture(
        &mut self,
        request: impl Into<Request>,
        mut render: impl FnMut(&Frame),
    ) -> Result<Capture, Failure> {
        // SAFETY: passed on to the caller.
        unsafe { self.capture_with(request, |_, frame| render(frame)) }
    }

    /// Like [`capture`](Self::capture), and `render` gets the profiler for
    /// [`queue_push`](Self::queue_push).
    ///
    /// # Safety
    /// As for [`capture`](Self::capture).
    pub unsafe fn capture_with(
        &mut self,
        request: impl Into<Request>,
        mut render: impl FnMut(&Self, &Frame),
    ) -> Result<Capture, Failure> {
        self.request_capture(request);
        let id = self.next_id;
        // Also after a panic in `render`, nothing will ask for this result.
        let _forget = Forget(self.link.clone(), id);
        let mut pause = WORKER_TURN;
        loop {
            let finished = self.link.wait(Some(pause), |state| {
                if let Some(at) = state.results.iter().position(|(of, _)| *of == id) {
                    return Some(state.results.remove(at).map(|(_, result)| result));
                }
                if state.empty_frames >= MAX_EMPTY_FRAMES {
                    return Some(Some(Err(Error::NoRanges.into())));
                }
                state.needs_a_frame().then_some(None)
            });
            if let Some(result) = finished.flatten() {
                return result;
            }
            // SAFETY: passed on to the caller.
            unsafe {
                let frame = self.begin_frame();
                pause = if frame.is_measured() { WORKER_TURN } else { WORKER_TURN / 20 };
                render(self, &frame);
                self.end_frame(frame);
            }
        }
    }

    /// Measures every frame from now on, with no replay and no gaps, so counters are estimates.
    /// The metrics must fit one pass, as [`Preset::Live`](crate::Preset::Live) does.
    ///
    /// A failure arrives through [`poll`](Self::poll). Unless the request names its engine, live
    /// mode then goes on with durations alone.
    pub fn start_live(&mut self, request: impl Into<Request>) {
        let (id, request) = (self.take_id(), request.into());
        self.link.update(|state| match self.worker {
            Some(_) => (state.live, state.overview) = (Some((id, request)), None),
            None => state.results.push_back((id, Err(Error::ShutDown.into()))),
        });
    }

    /// Leaves live mode. Frames that have arrived can still be polled.
    pub fn stop_live(&mut self) {
        self.link.update(|state| state.live = None);
    }

    /// The oldest live frame not yet taken. Never blocks.
    ///
    /// The newest 64 are kept; [`Losses::lost_frames`](crate::capture::Losses::lost_frames) says
    /// how many went missing since the previous call.
    pub fn poll_live(&mut self) -> Option<Capture> {
        let mut state = self.link.state();
        let mut frame = state.live_frames.pop_front()?;
        frame.losses.lost_frames = std::mem::take(&mut state.lost_frames);
        Some(frame)
    }

    /// The newest live frame as rows for an overlay, with rolling statistics. Never blocks.
    pub fn latest(&self) -> Option<Arc<Overview>> {
        self.link.state().overview.clone()
    }
}

impl State {
    fn needs_a_frame(&self) -> bool {
        !self.offers.is_empty() || self.errand.is_some() || !self.abandoned.is_empty()
    }
}

/// Withdraws a request when dropped.
struct Forget(Arc<Link>, u64);

impl Drop for Forget {
    fn drop(&mut self) {
        self.0.update(|state| {
            state.requests.retain(|(id, _)| *id != self.1);
            state.results.retain(|(id, _)| *id != self.1);
            state.empty_frames = 0;
        });
    }
}

impl fmt::Debug for VulkanProfiler {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("VulkanProfiler")
            .field("capturing", &self.is_capturing())
            .finish_non_exhaustive()
    }
}
