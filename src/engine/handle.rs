//! The render thread's hold on the worker. `VulkanProfiler` documents the calls that it passes on.

use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use super::capabilities::Capabilities;
use super::failure::Failure;
use super::job::Goal;
use super::mailbox::{Mailbox, Progress};
use super::open_frame::{self, OpenFrame};
use super::{exit, worker};
use crate::capture::{Capture, Overview};
use crate::error::log_failure;
use crate::gpu::{Gpu, Recording};
use crate::{Engine, Error, Request, Result, Sdk};

const WAIT_LIMIT: Duration = Duration::from_secs(10);
/// Longer than the worker waits for any one thing.
const SERVE_LIMIT: Duration = Duration::from_secs(120);
/// How long a blocking capture waits for the worker after a measured frame, before it renders an
/// unmeasured one.
const WORKER_PAUSE: Duration = Duration::from_millis(2);

pub(crate) struct Handle {
    capabilities: Arc<Capabilities>,
    mailbox: Arc<Mailbox>,
    /// `None` after a shutdown.
    worker: Option<JoinHandle<()>>,
    next_frame: u64,
}

impl Handle {
    /// Starts the worker.
    ///
    /// # Safety
    /// No other thread may use the queue during [`shutdown`](Self::shutdown) or the drop.
    pub unsafe fn start(gpu: Arc<Gpu>, sdk: Option<Sdk>) -> Result<Self> {
        let (capabilities, mailbox) = (Arc::new(Capabilities::new(gpu, sdk)?), Arc::default());
        if !crate::ENABLED {
            let handle = Self { capabilities, mailbox, worker: None, next_frame: 0 };
            handle.close();
            return Ok(handle);
        }
        let shared = (capabilities.clone(), Arc::clone(&mailbox));
        let thread = std::thread::Builder::new().name("nvperf-worker".into());
        let worker = thread.spawn(move || worker::run(shared.0, shared.1));
        let worker = worker.map_err(|error| Error::Thread { cause: error.to_string() })?;
        exit::stop_at_exit(&capabilities.gpu, &mailbox);
        Ok(Self { capabilities, mailbox, worker: Some(worker), next_frame: 0 })
    }

    pub fn gpu(&self) -> &Arc<Gpu> {
        &self.capabilities.gpu
    }

    fn check_running(&self) -> Result<()> {
        if self.gpu().is_open() { Ok(()) } else { Err(Error::stopped()) }
    }

    pub fn engine_status(&self, engine: Engine) -> Result<()> {
        self.check_running()?;
        self.capabilities.status(engine)
    }

    /// The device as a capture would describe it now.
    #[cfg(feature = "bench")]
    pub fn device(&self) -> Result<crate::capture::Device> {
        self.check_running()?;
        Ok(self.capabilities.blank().device)
    }

    #[cfg(feature = "monitor")]
    pub fn swap_monitor(
        &self,
        monitor: Option<crate::monitor::Monitor>,
    ) -> Option<crate::monitor::Monitor> {
        self.mailbox.swap_monitor(monitor)
    }

    pub fn request_capture(&self, request: Request) {
        self.mailbox.post_request(request, Goal::Measure, false);
    }

    /// Queues a capture whose result comes from [`Pending::wait`].
    pub fn request_pending(&self, request: Request) -> Pending {
        self.post(request, Goal::Measure, false)
    }

    /// Puts a capture before all others. Drive it with [`serve`](Self::serve).
    pub fn request_urgent(&self, request: Request) -> Pending {
        self.post(request, Goal::Measure, true)
    }

    fn post(&self, request: Request, goal: Goal, urgent: bool) -> Pending {
        let id = self.mailbox.post_request(request, goal, urgent);
        Pending { id, mailbox: self.mailbox.clone() }
    }

    /// Does the worker's chores until an urgent request has its result; `None` if it needs a frame.
    ///
    /// # Safety
    /// No other thread may use the queue during the call.
    pub unsafe fn serve(&self, pending: &Pending) -> Option<Result<Capture, Failure>> {
        exit::watch_this_thread();
        loop {
            match self.mailbox.wait_for_progress(pending.id, SERVE_LIMIT) {
                Some(Progress::Done(result)) => return Some(*result),
                // SAFETY: passed on to the caller.
                Some(Progress::Chores) => unsafe { self.do_chores() },
                Some(Progress::Frame) => return None,
                None => return Some(Err(Error::Timeout { what: "the worker" }.into())),
            }
        }
    }

    /// # Safety
    /// No other thread may use the queue during the call.
    pub unsafe fn prepare(&self, request: Request) -> Result<()> {
        // SAFETY: passed on to the caller.
        let result = unsafe { self.serve(&self.post(request, Goal::Prepare, true)) };
        Ok(result.transpose().map(drop)?)
    }

    pub fn is_capturing(&self) -> bool {
        self.mailbox.is_capturing()
    }

    pub fn cancel(&self) {
        self.mailbox.cancel_captures();
    }

    pub fn poll(&self) -> Option<Result<Capture, Failure>> {
        self.mailbox.take_result()
    }

    pub fn start_live(&self, request: Request) {
        self.mailbox.start_live(request);
    }

    pub fn stop_live(&self) {
        self.mailbox.stop_live();
    }

    pub fn poll_live(&self) -> Option<Capture> {
        self.mailbox.take_live_frame()
    }

    pub fn latest(&self) -> Option<Arc<Overview>> {
        self.mailbox.overview()
    }

    /// Starts a frame. If it is measured, `repeatable` is asked for the recordings that may run in
    /// it and have run before.
    ///
    /// # Safety
    /// No other thread may use the queue during the call.
    pub unsafe fn begin_frame(
        &mut self,
        repeatable: impl FnOnce() -> Vec<Arc<Recording>>,
    ) -> OpenFrame {
        if !self.gpu().is_open() {
            return OpenFrame::default();
        }
        exit::watch_this_thread();
        self.next_frame += 1;
        // SAFETY: passed on to the caller.
        unsafe {
            self.do_chores();
            OpenFrame::begin(&self.mailbox, self.next_frame - 1, repeatable)
        }
    }

    /// Ends a frame, after its last submit.
    ///
    /// # Safety
    /// No other thread may use the queue during the call.
    pub unsafe fn end_frame(&mut self, frame: OpenFrame) {
        if self.gpu().is_open() {
            // SAFETY: passed on to the caller.
            unsafe { frame.end(&self.mailbox) };
        }
    }

    /// Does the worker's chores. Then gives the gap, in timestamps, that the next frame is to be
    /// recorded with, if the worker is ready to measure it.
    ///
    /// # Safety
    /// No other thread may use the queue during the call.
    #[cfg(feature = "intercept")]
    pub unsafe fn next_gap(&self) -> Option<u32> {
        exit::watch_this_thread();
        // SAFETY: passed on to the caller.
        self.gpu().is_open().then(|| unsafe { self.do_chores() })?;
        self.mailbox.offered_gap()
    }

    /// Closes dropped frames, and runs the worker's task.
    unsafe fn do_chores(&self) {
        let (abandoned, task) = self.mailbox.take_chores();
        for lease in abandoned {
            // SAFETY: passed on to the caller.
            unsafe { open_frame::close(&self.mailbox, lease) };
        }
        if let Some(task) = task {
            task(&mut self.mailbox.range_session());
            self.mailbox.task_done();
        }
    }

    /// Ends every job, and waits until the worker has given the counters back.
    ///
    /// # Safety
    /// No other thread may use the queue during the call.
    pub unsafe fn release(&mut self) -> Result<()> {
        self.check_running()?;
        self.end_jobs();
        self.mailbox.ask_to_release();
        let deadline = Instant::now() + WAIT_LIMIT;
        loop {
            // SAFETY: passed on to the caller.
            unsafe { self.do_chores() };
            let left = deadline.saturating_duration_since(Instant::now());
            let what = "the worker to release the counters";
            if self.mailbox.wait_for_release(left).ok_or(Error::Timeout { what })? {
                return Ok(());
            }
        }
    }

    fn end_jobs(&self) {
        self.mailbox.stop_live();
        self.mailbox.cancel_captures();
    }

    /// The first half of a shutdown. What a feeder drops after it is destroyed by the second.
    pub fn close(&self) {
        self.end_jobs();
        self.gpu().close();
        self.mailbox.stop();
    }

    /// Stops the worker, and destroys the objects that nothing holds any more.
    pub fn shutdown(&mut self) -> Result<()> {
        let Some(worker) = self.worker.take() else { return Ok(()) };
        self.close();
        let stopped = self.mailbox.wait_until_stopped(WAIT_LIMIT);
        let session = self.mailbox.range_session().take();
        // SAFETY: the contract of `start` gives this call the queue.
        let ended = session.map_or(Ok(()), |session| unsafe { session.end() });
        if !stopped {
            let what = "the worker to stop, and leaked the profiler's objects";
            return Err(Error::Timeout { what });
        }
        let joined = worker.join().map_err(|_| Error::panicked());
        self.mailbox.clear();
        // SAFETY: as above, and the device is closed.
        unsafe { self.gpu().destroy_objects(WAIT_LIMIT) }.and(ended).and(joined)
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        log_failure(self.shutdown());
    }
}

/// A capture whose caller renders until the result is there. Dropping it withdraws the request, so
/// that no result is left behind after a panic in the renderer.
pub(crate) struct Pending {
    mailbox: Arc<Mailbox>,
    id: u64,
}

impl Pending {
    /// The result, or `None` when it is time to render another frame.
    pub fn wait(&self, after_measured_frame: bool) -> Option<Result<Capture, Failure>> {
        let pause = if after_measured_frame { WORKER_PAUSE } else { WORKER_PAUSE / 20 };
        match self.mailbox.wait_for_progress(self.id, pause)? {
            Progress::Done(result) => Some(*result),
            Progress::Chores | Progress::Frame => None,
        }
    }
}

impl Drop for Pending {
    fn drop(&mut self) {
        self.mailbox.withdraw_request(self.id);
    }
}
