//! The user's hold on an intercepted device.

use std::fmt;
use std::sync::{Arc, Weak};

use ash::vk;

use super::device::Device;
use super::frame_log::Entry;
use super::options::Options;
use super::registry;
use super::session::Session;
use crate::capture::Overview;
use crate::command_log::Awaited;
use crate::sync::write;
use crate::{Capture, Error, Failure, Request, Result, engine};

/// Measures a device that was made through [`entry`](super::entry). Clones share it, and any thread
/// may call it. It needs no shutdown: destroying the device ends it, and it is inert afterwards.
#[derive(Clone)]
pub struct Profiler {
    profiler: Arc<engine::Profiler>,
    /// `None` if it was inert from the start.
    session: Option<Arc<Session>>,
    device: Weak<Device>,
}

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
    /// What that waits for, if it is not being measured.
    pub awaited: Option<Awaited>,
    /// Whether the profiler has ended: by `close`, with its device, or after a fault of its own.
    pub has_ended: bool,
}

impl Profiler {
    /// Make it right after the device: a command buffer that is recorded earlier has no ranges.
    pub fn new(device: vk::Device, options: Options) -> Result<Self> {
        if !crate::ENABLED {
            return Err(Error::CompiledOut);
        }
        let device = registry::device_by_handle(device)
            .filter(|it| !it.is_group)
            .ok_or(Error::NotIntercepted)?;
        let (instance, queries) = (device.instance.clone(), device.queries.clone());
        let session = Arc::new(Session::new(options, instance, queries, device.semaphores.clone()));
        #[cfg(feature = "lines")]
        device.probes.iter().for_each(|it| _ = session.profiler.prober.set(it.counters.clone()));
        device.session.set(session.clone()).map_err(|_| Error::NotIntercepted)?;
        Ok(Self {
            profiler: session.profiler.clone(),
            session: Some(session),
            device: Arc::downgrade(&device),
        })
    }

    /// A profiler of nothing, whose every request fails with `cause`. Not a stable interface.
    #[doc(hidden)]
    pub fn inert(cause: Error) -> Self {
        Self {
            profiler: engine::Profiler::new(None, false, None, None, Some(cause)).into(),
            session: None,
            device: Weak::new(),
        }
    }

    fn session(&self) -> Option<&Arc<Session>> {
        self.session.as_ref().filter(|_| !self.profiler.is_stopping())
    }

    /// Measures some of the coming frames, once they repeat. Each request gives one result.
    pub fn request_capture(&self, request: impl Into<Request>) {
        match self.session() {
            Some(session) => session.request_capture(request.into()),
            None => self.profiler.request_capture(request.into()),
        }
    }

    /// The next finished capture, or a failure of a capture or of live mode. Never blocks.
    pub fn poll(&self) -> Option<Result<Capture, Failure>> {
        if let Some(session) = self.session().filter(|it| it.is_one_frame() || it.options.improves)
        {
            session.end_if_overdue();
            session.do_chores();
        }
        self.profiler.poll()
    }

    /// Measures every frame, as [`VulkanProfiler::start_live`](crate::VulkanProfiler::start_live) does.
    pub fn start_live(&self, request: impl Into<Request>) {
        self.profiler.start_live(request.into());
    }

    /// Leaves live mode.
    pub fn stop_live(&self) {
        self.profiler.stop_live();
    }

    /// The oldest live frame not yet taken, of the newest 64.
    pub fn poll_live(&self) -> Option<Capture> {
        self.profiler.poll_live()
    }

    /// The newest live frame as rows for an overlay.
    pub fn latest(&self) -> Option<Arc<Overview>> {
        self.profiler.latest()
    }

    /// Ends a frame after its last submit, under [`FrameEnd::Manual`](super::FrameEnd::Manual).
    pub fn end_frame(&self) {
        self.session().iter().for_each(|session| session.note(Entry::EndFrame));
    }

    /// Ends all measuring for good, and the profiler's thread, while the device goes on.
    pub fn close(&self) {
        self.session().iter().for_each(|session| session.close());
        // The modules are freed outside the lock.
        let _modules =
            self.device.upgrade().map(|it| std::mem::take(&mut write(&it.objects).pipelines));
    }

    /// How far the program has come.
    pub fn progress(&self) -> Progress {
        let has_ended = self.profiler.is_stopping();
        let Some(session) = &self.session else { return Progress { has_ended, ..<_>::default() } };
        let mut log = session.log.lock();
        let planned = session.review_plans(&mut log);
        let is_capturing = !has_ended && (self.profiler.is_capturing() || !log.plans.is_empty());
        let is_early = log.plans.is_empty() && !log.has_settled;
        let awaited = planned.or(is_early.then(|| log.frames.settling.awaited()));
        Progress {
            submits: log.working_submits,
            frames: log.frames.count,
            has_settled: log.has_settled,
            is_capturing,
            awaited: awaited.filter(|_| is_capturing && !session.is_one_frame()),
            has_ended,
        }
    }

    /// The lines of the command log since the last call. Not a stable interface.
    #[doc(hidden)]
    pub fn take_log(&self) -> Option<String> {
        self.session.as_ref()?.log.lock().text.as_mut().map(std::mem::take)
    }
}

impl fmt::Debug for Profiler {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Profiler").field(&self.progress()).finish()
    }
}
