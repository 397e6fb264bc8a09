//! Starting the profiler, and giving back what it holds.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::VulkanProfiler;
use crate::sdk::{lock, log_failure};
use crate::vulkan::engine::{Engines, Worker};
use crate::vulkan::link::Link;
use crate::{Error, Result};

const WAIT_LIMIT: Duration = Duration::from_secs(10);

impl VulkanProfiler {
    pub(in crate::vulkan) fn start(engines: Engines) -> Result<Self> {
        let (engines, link) = (Arc::new(engines), Arc::new(Link::default()));
        let (its_engines, its_link) = (engines.clone(), link.clone());
        let thread = std::thread::Builder::new().name("nvperf-worker".into());
        let worker = thread.spawn(move || Worker::run(its_engines, its_link));
        let worker = worker.map_err(|error| Error::Thread { cause: error.to_string() })?;
        Ok(Self {
            engines,
            link,
            worker: Some(worker),
            next_id: 0,
            next_frame: 0,
            last_begin: None,
        })
    }

    /// Cancels captures, leaves live mode, and gives the counters back so that another tool can
    /// have them. The next capture takes them again. Blocks for about 50 ms; 10 s at most.
    ///
    /// # Safety
    /// No other thread may use the queue during the call.
    pub unsafe fn release(&mut self) -> Result<()> {
        self.worker.as_ref().ok_or(Error::ShutDown)?;
        self.link.update(|state| {
            state.requests.clear();
            (state.live, state.release) = (None, true);
        });
        let deadline = Instant::now() + WAIT_LIMIT;
        loop {
            // SAFETY: passed on to the caller.
            unsafe { self.do_chores() };
            let left = deadline.saturating_duration_since(Instant::now());
            match self.link.wait(Some(left), |state| {
                (!state.release || state.errand.is_some()).then_some(state.release)
            }) {
                Some(false) => return Ok(()),
                Some(true) => {}
                None => return Err(Error::Timeout { what: "the worker to release the counters" }),
            }
        }
    }

    /// Waits for the queue, releases everything, and makes every [`Ranges`](crate::Ranges) inert.
    /// Call it before destroying the device, unless the profiler is dropped first.
    ///
    /// # Errors
    /// [`Error::Timeout`] after 10 s of waiting; what may still be in use is then leaked.
    pub fn shutdown(&mut self) -> Result<()> {
        let Some(worker) = self.worker.take() else { return Ok(()) };
        let gpu = &self.engines.gpu;
        gpu.begin_closing();
        self.link.update(|state| {
            state.requests.clear();
            (state.live, state.stop) = (None, true);
        });
        let stopped = self.link.wait(Some(WAIT_LIMIT), |state| state.stopped.then_some(()));
        let session = lock(&self.link.native).take();
        // SAFETY: the builder's contract gives this call the queue.
        let ended = session.map_or(Ok(()), |session| unsafe { session.end() });
        stopped.ok_or(Error::Timeout {
            what: "the worker to stop, and leaked the profiler's objects",
        })?;
        let joined = worker.join().map_err(|_| Error::Thread { cause: "it panicked".into() });
        // An errand holds the link, and would keep it alive.
        let _errand = self.link.state().errand.take();
        // SAFETY: as above; the worker is gone, and recorders are inert.
        unsafe { gpu.close(WAIT_LIMIT) }.and(ended).and(joined)
    }
}

impl Drop for VulkanProfiler {
    fn drop(&mut self) {
        log_failure(self.shutdown());
    }
}
