//! The renderer's side of the profiler.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use ash::vk;

use super::device::Device;
use super::frame::Frame;
use super::labels::{DebugLabels, Labelled};
use super::ranges::Ranges;
use super::recorder::{RangeId, Recorder};
use crate::capture::{Capture, Overview};
use crate::engine::{Failure, Profiler, Worker};
use crate::error::log_failure;
#[cfg(feature = "monitor")]
use crate::monitor::Monitor;
use crate::{Engine, Error, Request, Result};

/// Measures the ranges of a Vulkan device.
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
    pub(super) profiler: Arc<Profiler>,
    pub(crate) worker: Worker,
    pub(super) device: Arc<Device>,
    pub(super) frames: u64,
}

impl VulkanProfiler {
    #[cfg(feature = "bench")]
    pub(crate) fn queue(&self) -> &crate::gpu::Queue {
        &self.device.queue
    }

    /// A handle for recording ranges.
    pub fn ranges(&self) -> Ranges {
        Ranges { device: Some(self.device.clone()), queue: None }
    }

    /// A handle for recording the ranges of another graphics or compute queue of the device. They
    /// get a track called `name`, on the same timeline.
    ///
    /// # Safety
    /// `queue` is the device's, of the family `family`, and is not the profiler's own. No other
    /// thread uses it during this call, [`shutdown`](Self::shutdown) or the profiler's drop.
    pub unsafe fn add_queue(
        &mut self,
        name: &str,
        queue: vk::Queue,
        family: u32,
    ) -> Result<Ranges> {
        // SAFETY: passed on to the caller.
        let queue = unsafe { self.device.add_queue(name, queue, family) }?;
        Ok(Ranges { queue: Some(queue), ..self.ranges() })
    }

    /// Starts a frame, before any of its ranges is recorded. A measured frame submits a small
    /// command buffer of the profiler's own; an idle one makes no Vulkan call. During a capture
    /// this also submits the work that [keeps the clock up](Request::clocks_as_is).
    ///
    /// The next frame may begin before this one has ended.
    ///
    /// # Safety
    /// No other thread may use the queue during the call.
    pub unsafe fn begin_frame(&mut self) -> Frame {
        if self.profiler.is_stopping() {
            return Frame::default();
        }
        self.frames += 1;
        // SAFETY: passed on to the caller.
        unsafe {
            self.profiler.take_chores().run(&self.profiler);
            let mut open = self.profiler.begin_frame(self.frames - 1);
            open.open(|| self.device.reusables.result_buffers());
            Frame::new(open, &self.device)
        }
    }

    /// Ends a frame, after its last submit.
    ///
    /// # Safety
    /// No other thread may use the queue during the call.
    pub unsafe fn end_frame(&mut self, mut frame: Frame) {
        // SAFETY: passed on to the caller.
        unsafe {
            frame.finish().close_on(&self.profiler);
            log_failure(self.device.reusables.free_retired(&self.device.queue));
        }
    }

    /// Opens a range on the queue itself, around whole submits whose command buffers you cannot
    /// record into. In a measured frame this is a submit of its own.
    ///
    /// # Safety
    /// No other thread may use the queue during the call.
    pub unsafe fn queue_push(&self, frame: &Frame, name: &str) -> RangeId {
        // SAFETY: passed on to the caller.
        unsafe {
            let label = self.label_queue(|labels, queue| labels.begin(queue, name)).flatten();
            let mut range = self.on_queue(frame, |it| it.push(name)).unwrap_or(RangeId::IDLE);
            range.label = label;
            range
        }
    }

    /// Closes a range on the queue.
    ///
    /// # Safety
    /// As for [`queue_push`](Self::queue_push).
    pub unsafe fn queue_pop(&self, frame: &Frame, range: RangeId) {
        // SAFETY: passed on to the caller.
        unsafe {
            self.on_queue(frame, |recorder| recorder.pop(range));
            self.label_queue(|labels, queue| labels.end(queue, range.label));
        }
    }

    fn label_queue<T>(&self, call: impl FnOnce(&DebugLabels, Labelled) -> T) -> Option<T> {
        let labels = self.device.labels.as_ref()?;
        let _alive = self.device.queue.gpu.guard().ok()?;
        Some(call(labels, Labelled::Queue(self.device.queue.handle)))
    }

    /// Submits what `record` records, if this profiler measures the frame.
    unsafe fn on_queue<T>(&self, frame: &Frame, record: impl FnOnce(Recorder) -> T) -> Option<T> {
        let recorders =
            frame.recorders().filter(|it| Arc::ptr_eq(&it.gpu, &self.device.queue.gpu))?;
        let record = |_: &ash::Device, commands| {
            record(
                Recorder::new(Some(&self.device), Some(recorders), commands, None).without_labels(),
            )
        };
        let slot = frame.slot()?;
        // SAFETY: passed on to the caller.
        slot.note(unsafe { slot.submit(record) })
    }

    /// Whether an engine can run here, or why not. The first call may take a while to load the
    /// driver. Permission to read the counters is only checked by a capture.
    pub fn engine_status(&self, engine: Engine) -> Result<()> {
        self.worker.engine_status(engine)
    }

    /// Gives each later capture the [readings](Capture::readings) of the time that it took; live
    /// frames get none. Returns the monitor that it had.
    #[cfg(feature = "monitor")]
    pub fn set_monitor(&mut self, monitor: impl Into<Option<Monitor>>) -> Option<Monitor> {
        self.profiler.swap_monitor(monitor.into())
    }

    /// Measures some of the coming frames. Requests run in order, and each that is not cancelled
    /// gives one result from [`poll`](Self::poll). Live mode pauses meanwhile.
    pub fn request_capture(&mut self, request: impl Into<Request>) {
        self.profiler.request_capture(request.into());
    }

    /// Whether a requested capture is still unfinished.
    pub fn is_capturing(&self) -> bool {
        self.profiler.is_capturing()
    }

    /// Drops every unfinished capture; they give no result.
    pub fn cancel(&mut self) {
        self.profiler.cancel();
    }

    /// The next finished capture, or a failure of a capture or of live mode. Never blocks.
    pub fn poll(&mut self) -> Option<Result<Capture, Failure>> {
        self.profiler.poll()
    }

    /// Takes a capture now, for a test or a tool: calls `render` frame after frame until the result
    /// is there. `render` records and submits the same work each time. Not every frame is measured;
    /// the others keep the GPU's caches as they are in a running program.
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
        let pending = self.profiler.request_pending(request.into(), false);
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

    /// Takes a capture of work that runs only once: calls `render` exactly once, even if the capture
    /// fails. It goes before any capture that is under way.
    ///
    /// The request is taken as a [single frame](Request::single_frame), of up to 100 ms unless it
    /// gives a time of its own.
    ///
    /// # Safety
    /// As for [`capture`](Self::capture).
    pub unsafe fn capture_once(
        &mut self,
        request: impl Into<Request>,
        render: impl FnOnce(&Frame),
    ) -> Result<Capture, Failure> {
        let request = request.into().repeat(1);
        let longest = request.single_frame.unwrap_or(Duration::from_millis(100));
        let pending = self.profiler.request_pending(request.single_frame(longest), true);
        // SAFETY: passed on to the caller.
        unsafe {
            // The worker takes its offer back now and then, to empty the record buffer.
            let (frame, failure) = loop {
                if let Some(failure) = pending.serve() {
                    break (Frame::default(), Some(failure));
                }
                match self.begin_frame() {
                    frame if frame.is_measured() => break (frame, None),
                    frame => self.end_frame(frame),
                }
            };
            render(&frame);
            self.end_frame(frame);
            failure.or_else(|| pending.serve()).unwrap_or(Err(Error::NoRanges.into()))
        }
    }

    /// Does now all that is slow in a first capture of this request: loads the driver, schedules the
    /// counters and takes hold of them. Blocks for about 0.3 s, and for a single frame 0.4 s more. Call it while loading, since
    /// NVIDIA's driver holds up other Vulkan calls meanwhile.
    ///
    /// A capture that is under way starts over afterwards.
    ///
    /// # Safety
    /// No other thread may use the queue during the call.
    pub unsafe fn prepare(&mut self, request: impl Into<Request>) -> Result<()> {
        // SAFETY: passed on to the caller.
        unsafe { self.profiler.prepare(request.into()) }
    }

    /// Measures every frame from now on, with no replay and no gaps, so counters are estimates.
    /// The metrics must fit one pass, as [`Preset::Live`](crate::Preset::Live) does.
    ///
    /// A failure arrives through [`poll`](Self::poll). Unless the request names its engine, live
    /// mode then goes on with durations alone.
    ///
    /// While live mode is on with the same request, this does nothing, so a program can call it in
    /// every frame. To start over, call [`stop_live`](Self::stop_live) first.
    pub fn start_live(&mut self, request: impl Into<Request>) {
        self.profiler.start_live(request.into());
    }

    /// Leaves live mode. Frames that have arrived can still be polled.
    pub fn stop_live(&mut self) {
        self.profiler.stop_live();
    }

    /// The oldest live frame not yet taken. Never blocks.
    ///
    /// The newest 64 are kept; [`Losses::lost_frames`](crate::capture::Losses::lost_frames) says
    /// how many went missing since the previous call.
    pub fn poll_live(&mut self) -> Option<Capture> {
        self.profiler.poll_live()
    }

    /// The newest live frame as rows for an overlay, with rolling statistics. Never blocks.
    pub fn latest(&self) -> Option<Arc<Overview>> {
        self.profiler.latest()
    }

    /// Cancels captures, leaves live mode, and gives the counters back so that another tool can
    /// have them. The next capture takes them again. Blocks for about 50 ms; 10 s at most.
    ///
    /// # Safety
    /// No other thread may use the queue during the call.
    pub unsafe fn release(&mut self) -> Result<()> {
        // SAFETY: passed on to the caller.
        unsafe { self.profiler.release() }
    }

    /// Waits for the queue, releases everything, and makes every [`Ranges`] inert.
    /// Call it before destroying the device, unless the profiler is dropped first.
    ///
    /// The command buffers of a measured [`Frame`] that is still open, or of a
    /// [`Reusable`](super::Reusable) that is still held, can run after this. Their queries are
    /// leaked for that, with a warning in the log.
    ///
    /// # Errors
    /// [`Error::Timeout`] after 10 s of waiting; what may still be in use is
    /// then leaked.
    pub fn shutdown(&mut self) -> Result<()> {
        self.profiler.stop();
        self.device.queue.gpu.close();
        let queues = self.device.clear();
        // SAFETY: the builder's contract, and that of `add_queue`.
        unsafe { self.worker.shutdown(&queues) }
    }
}

impl Drop for VulkanProfiler {
    fn drop(&mut self) {
        log_failure(self.shutdown());
    }
}

impl fmt::Debug for VulkanProfiler {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("VulkanProfiler")
            .field("capturing", &self.is_capturing())
            .finish_non_exhaustive()
    }
}
