//! The user's hold on an intercepted device.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use ash::vk;

use super::chain;
use super::device::{Device, Marking};
use super::frames::Event;
use super::options::Options;
use crate::capture::Overview;
use crate::sync::{lock, try_lock};
use crate::{Capture, Error, Failure, Request, Result};

/// Measures a device that was made through [`entry`](super::entry). Clones share it, and any thread
/// may call it. It needs no shutdown: destroying the device ends it, and it is inert afterwards.
#[derive(Clone)]
pub struct Profiler(Arc<Device>);

/// How far a program has come.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "json", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Progress {
    /// Its submits that draw or dispatch.
    pub submits: u64,
    /// The frames that were found.
    pub frames: u64,
    /// Whether they repeat, so that measuring can begin.
    pub has_settled: bool,
    /// Whether a requested capture is unfinished.
    pub is_capturing: bool,
    /// Whether the profiler has ended: by `close`, with its device, or after a fault of its own.
    pub has_ended: bool,
}

impl Profiler {
    /// Make it right after the device: a command buffer that is recorded earlier has no ranges.
    pub fn new(device: vk::Device, options: Options) -> Result<Self> {
        if !crate::ENABLED {
            return Err(Error::CompiledOut);
        }
        let device =
            chain::device(device).filter(|it| !it.is_group).ok_or(Error::NotIntercepted)?;
        let mut session = lock(&device.session);
        let Options { detail, frame_end, is_live, .. } = options;
        device
            .marking
            .set(Marking { detail, frame_end, is_live })
            .map_err(|_| Error::NotIntercepted)?;
        (session.options, session.frames.end) = (options, frame_end);
        drop(session);
        Ok(Self(device))
    }

    /// Measures some of the coming frames, once they repeat. Each request gives one result.
    pub fn request_capture(&self, request: impl Into<Request>) {
        self.0.with_session(|session| session.requests.push_back(request.into()));
    }

    /// The next finished capture, or a failure of a capture or of live mode. Never blocks.
    pub fn poll(&self) -> Option<Result<Capture, Failure>> {
        let mut session = try_lock(&self.0.session)?;
        if self.0.is_profiled() {
            session.end_overdue(&self.0, None);
        }
        session.collect();
        session.results.pop_front()
    }

    /// Measures every frame, as [`VulkanProfiler::start_live`](crate::VulkanProfiler::start_live) does.
    pub fn start_live(&self, request: impl Into<Request>) {
        self.0.with_session(|session| session.live = Some(request.into()));
    }

    /// Leaves live mode, at the end of the frame.
    pub fn stop_live(&self) {
        self.0.with_session(|session| session.live = None);
    }

    /// The oldest live frame not yet taken, of the newest 64.
    pub fn poll_live(&self) -> Option<Capture> {
        let session = try_lock(&self.0.session)?;
        let mut frame = session.handle()?.poll_live()?;
        session.list_unmeasured(&mut frame);
        Some(frame)
    }

    /// The newest live frame as rows for an overlay.
    pub fn latest(&self) -> Option<Arc<Overview>> {
        lock(&self.0.session).handle()?.latest()
    }

    /// Ends a frame after its last submit, under [`FrameEnd::Manual`](super::FrameEnd::Manual).
    pub fn end_frame(&self) {
        self.0.with_session(|session| session.note(&self.0, None, Event::Manual));
    }

    /// Ends all measuring for good, and gives the counters back, while the device goes on.
    pub fn close(&self) {
        self.0.with_session(|session| session.close(&self.0));
        self.0.has_retired.store(true, Ordering::Relaxed);
    }

    /// How far the program has come. This waits while the program is being held.
    pub fn progress(&self) -> Progress {
        let session = lock(&self.0.session);
        Progress {
            submits: session.working_submits,
            frames: session.frames.count,
            has_settled: session.frames.have_settled,
            is_capturing: session.is_capturing(),
            has_ended: self.0.has_retired.load(Ordering::Relaxed),
        }
    }
}

impl fmt::Debug for Profiler {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Profiler").field(&self.0.own.handle()).finish()
    }
}
