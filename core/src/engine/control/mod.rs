//! The render thread's side of the link: requests, results, frames and the worker's lifetime.

mod frames;
mod lifetime;
mod pending;

use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::Instant;

pub use pending::Pending;

use super::link::Link;
use super::{Engines, Failure};
use crate::capture::{Capture, Device, Overview};
#[cfg(feature = "monitor")]
use crate::monitor::Monitor;
use crate::{Engine, Error, Request, Result};

/// All of a profiler that makes no Vulkan call. `nvperf::VulkanProfiler` documents the methods that
/// it passes on.
pub struct Control {
    engines: Arc<Engines>,
    link: Arc<Link>,
    /// `None` after a shutdown.
    worker: Option<JoinHandle<()>>,
    next_id: u64,
    next_frame: u64,
    last_begin: Option<Instant>,
}

impl Control {
    /// False after a shutdown.
    #[inline]
    pub fn is_running(&self) -> bool {
        self.worker.is_some()
    }

    fn check_running(&self) -> Result<()> {
        if self.is_running() { Ok(()) } else { Err(Error::ShutDown) }
    }

    /// Whether an engine can run, or why not.
    pub fn engine_status(&self, engine: Engine) -> Result<()> {
        self.check_running()?;
        self.engines.status(engine)
    }

    /// The device as a capture would describe it now.
    pub fn device(&self) -> Result<Device> {
        self.check_running()?;
        Ok(self.engines.blank().device)
    }

    /// Swaps the monitor of later captures.
    #[cfg(feature = "monitor")]
    pub fn set_monitor(&mut self, monitor: Option<Monitor>) -> Option<Monitor> {
        std::mem::replace(&mut self.link.state().monitor, monitor)
    }

    fn take_id(&mut self) -> u64 {
        self.next_id += 1;
        self.next_id
    }

    /// Queues a capture.
    pub fn request_capture(&mut self, request: Request) {
        let id = self.take_id();
        self.link.update(|state| match self.worker {
            Some(_) => state.requests.push_back((id, request)),
            None => state.results.push_back((id, Err(Error::ShutDown.into()))),
        });
    }

    /// Whether a requested capture is still unfinished.
    pub fn is_capturing(&self) -> bool {
        !self.link.state().requests.is_empty()
    }

    /// Drops every unfinished capture.
    pub fn cancel(&mut self) {
        self.link.update(|state| state.requests.clear());
    }

    /// The next result.
    pub fn poll(&mut self) -> Option<Result<Capture, Failure>> {
        self.link.state().results.pop_front().map(|(_, result)| result)
    }

    /// Enters live mode, or starts it over.
    pub fn start_live(&mut self, request: Request) {
        let id = self.take_id();
        self.link.update(|state| match self.worker {
            Some(_) => (state.live, state.overview) = (Some((id, request)), None),
            None => state.results.push_back((id, Err(Error::ShutDown.into()))),
        });
    }

    /// Leaves live mode.
    pub fn stop_live(&mut self) {
        self.link.update(|state| state.live = None);
    }

    /// The oldest live frame not yet taken.
    pub fn poll_live(&mut self) -> Option<Capture> {
        let mut state = self.link.state();
        let mut frame = state.live_frames.pop_front()?;
        frame.losses.lost_frames = std::mem::take(&mut state.lost_frames);
        Some(frame)
    }

    /// The newest live frame's rows.
    pub fn latest(&self) -> Option<Arc<Overview>> {
        self.link.state().overview.clone()
    }
}
