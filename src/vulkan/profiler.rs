//! The renderer's side of the profiler.

use std::fmt;
use std::sync::Arc;

use ash::vk;
use nvperf_core::internal::{Control, Slot};

use super::gpu::Gpu;
use super::slot::FrameSlot;
use super::{Failure, Frame, RangeId, Ranges, Recorder};
use crate::capture::{Capture, Overview};
#[cfg(feature = "monitor")]
use crate::monitor::Monitor;
use crate::{Engine, Request, Result};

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
    pub(super) control: Control,
    pub(super) gpu: Arc<Gpu>,
}

impl VulkanProfiler {
    /// A handle for recording ranges.
    pub fn ranges(&self) -> Ranges {
        Ranges(Some(self.gpu.clone()))
    }

    /// Starts a frame, before any of its ranges is recorded. A measured frame submits a small
    /// command buffer of the profiler's own; an idle one makes no Vulkan call.
    ///
    /// The next frame may begin before this one has ended.
    ///
    /// # Safety
    /// No other thread may use the queue during the call.
    pub unsafe fn begin_frame(&mut self) -> Frame {
        // SAFETY: passed on to the caller.
        unsafe { self.control.begin_frame() }
    }

    /// Ends a frame, after its last submit.
    ///
    /// # Safety
    /// No other thread may use the queue during the call.
    pub unsafe fn end_frame(&mut self, frame: Frame) {
        // SAFETY: passed on to the caller.
        unsafe { self.control.end_frame(frame) }
    }

    /// Opens a range on the queue itself, around whole submits whose command buffers you cannot
    /// record into. In a measured frame this is a submit.
    ///
    /// # Safety
    /// No other thread may use the queue during the call, and `frame` must be this profiler's.
    pub unsafe fn queue_push(&self, frame: &Frame, name: &str) -> RangeId {
        if !self.control.is_running() {
            return RangeId::IDLE;
        }
        // SAFETY: passed on to the caller.
        unsafe {
            self.gpu.begin_label(None, name);
            on_queue(frame, |recorder| recorder.push(name)).unwrap_or(RangeId::IDLE)
        }
    }

    /// Closes a range on the queue.
    ///
    /// # Safety
    /// As for [`queue_push`](Self::queue_push).
    pub unsafe fn queue_pop(&self, frame: &Frame, range: RangeId) {
        if self.control.is_running() {
            // SAFETY: passed on to the caller.
            unsafe {
                on_queue(frame, |recorder| recorder.pop(range));
                self.gpu.end_label(None);
            }
        }
    }

    /// Whether an engine can run here, or why not. The first call may take a while to load the
    /// driver. Permission to read the counters is only checked by a capture.
    pub fn engine_status(&self, engine: Engine) -> Result<()> {
        self.control.engine_status(engine)
    }

    /// Gives each later capture the [readings](Capture::readings) of the time that it took; live
    /// frames get none. Returns the monitor that it had.
    #[cfg(feature = "monitor")]
    pub fn set_monitor(&mut self, monitor: impl Into<Option<Monitor>>) -> Option<Monitor> {
        self.control.set_monitor(monitor.into())
    }

    /// A way to run work on the queue, and what the device is.
    #[cfg(feature = "bench")]
    pub(crate) fn submitter(&self) -> Result<(super::Submitter, crate::capture::Device)> {
        let device = self.control.device()?;
        Ok((super::Submitter::new(&self.gpu)?, device))
    }

    /// Measures some of the coming frames. Each request gives one result, in order, from
    /// [`poll`](Self::poll). Live mode pauses meanwhile.
    pub fn request_capture(&mut self, request: impl Into<Request>) {
        self.control.request_capture(request.into());
    }

    /// Whether a requested capture is still unfinished.
    pub fn is_capturing(&self) -> bool {
        self.control.is_capturing()
    }

    /// Drops every unfinished capture; they give no result.
    pub fn cancel(&mut self) {
        self.control.cancel();
    }

    /// The next finished capture, or a failure of a capture or of live mode. Never blocks.
    pub fn poll(&mut self) -> Option<Result<Capture, Failure>> {
        self.control.poll()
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
        let pending = self.control.request_pending(request.into());
        let mut measured = true;
        loop {
            if let Some(result) = pending.wait(measured) {
                return result;
            }
            // SAFETY: passed on to the caller.
            unsafe {
                let frame = self.begin_frame();
                measured = frame.is_measured();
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
        self.control.start_live(request.into());
    }

    /// Leaves live mode. Frames that have arrived can still be polled.
    pub fn stop_live(&mut self) {
        self.control.stop_live();
    }

    /// The oldest live frame not yet taken. Never blocks.
    ///
    /// The newest 64 are kept; [`Losses::lost_frames`](crate::capture::Losses::lost_frames) says
    /// how many went missing since the previous call.
    pub fn poll_live(&mut self) -> Option<Capture> {
        self.control.poll_live()
    }

    /// The newest live frame as rows for an overlay, with rolling statistics. Never blocks.
    pub fn latest(&self) -> Option<Arc<Overview>> {
        self.control.latest()
    }

    /// Cancels captures, leaves live mode, and gives the counters back so that another tool can
    /// have them. The next capture takes them again. Blocks for about 50 ms; 10 s at most.
    ///
    /// # Safety
    /// No other thread may use the queue during the call.
    pub unsafe fn release(&mut self) -> Result<()> {
        // SAFETY: passed on to the caller.
        unsafe { self.control.release() }
    }

    /// Waits for the queue, releases everything, and makes every [`Ranges`] inert.
    /// Call it before destroying the device, unless the profiler is dropped first.
    ///
    /// # Errors
    /// [`Error::Timeout`](crate::Error::Timeout) after 10 s of waiting; what may still be in use is
    /// then leaked.
    pub fn shutdown(&mut self) -> Result<()> {
        self.control.shutdown()
    }
}

unsafe fn on_queue<T>(frame: &Frame, record: impl FnOnce(Recorder) -> T) -> Option<T> {
    let slot = FrameSlot::of(frame)?;
    // SAFETY: passed on to the caller.
    let submitted = unsafe {
        slot.submit(vk::Fence::null(), |commands| {
            record(Recorder::unlabelled(&slot.sheet, commands))
        })
    };
    submitted.map_err(|error| slot.fail(error)).ok()
}

impl fmt::Debug for VulkanProfiler {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("VulkanProfiler")
            .field("capturing", &self.is_capturing())
            .finish_non_exhaustive()
    }
}
