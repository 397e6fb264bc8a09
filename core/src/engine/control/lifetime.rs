//! Starting the profiler, and giving back what it holds.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::Control;
use crate::capture::Device;
use crate::engine::backend::Backend;
use crate::engine::link::Link;
use crate::engine::{Engines, Worker};
use crate::sdk::log_failure;
use crate::sync::lock;
use crate::{Error, Result, Sdk};

const WAIT_LIMIT: Duration = Duration::from_secs(10);

impl Control {
    /// Starts the worker, for a device with this name and driver version.
    ///
    /// # Safety
    /// The backend's handles stay alive until [`shutdown`](Self::shutdown) returns or this is
    /// dropped, and no other thread uses the queue during that.
    pub unsafe fn start(
        backend: Arc<dyn Backend>,
        sdk: Option<Sdk>,
        name: String,
        driver: String,
    ) -> Result<Self> {
        let library = sdk.as_ref().map(|sdk| sdk.version().to_string());
        let device = Device { name, driver, library, ..Device::default() };
        let engines = Engines { backend, sdk, device, nvidia: Default::default() };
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

    /// Ends every job, and waits until the worker has given the counters back.
    ///
    /// # Safety
    /// No other thread may use the queue during the call.
    pub unsafe fn release(&mut self) -> Result<()> {
        self.check_running()?;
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

    /// Stops the worker, and closes the backend.
    pub fn shutdown(&mut self) -> Result<()> {
        let Some(worker) = self.worker.take() else { return Ok(()) };
        let backend = &self.engines.backend;
        backend.begin_closing();
        self.link.update(|state| {
            state.requests.clear();
            (state.live, state.stop) = (None, true);
        });
        let stopped = self.link.wait(Some(WAIT_LIMIT), |state| state.stopped.then_some(()));
        let session = lock(&self.link.native).take();
        // SAFETY: the contract of `start` gives this call the queue.
        let ended = session.map_or(Ok(()), |session| unsafe { session.end() });
        stopped.ok_or(Error::Timeout {
            what: "the worker to stop, and leaked the profiler's objects",
        })?;
        let joined = worker.join().map_err(|_| Error::Thread { cause: "it panicked".into() });
        // An errand holds the link, and would keep it alive.
        let _errand = self.link.state().errand.take();
        // SAFETY: as above; the worker is gone, and recorders are inert.
        unsafe { backend.close(WAIT_LIMIT) }.and(ended).and(joined)
    }
}

impl Drop for Control {
    fn drop(&mut self) {
        log_failure(self.shutdown());
    }
}
