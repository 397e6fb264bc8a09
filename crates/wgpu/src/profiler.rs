//! The profiler of one wgpu device.

use std::collections::VecDeque;
use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use nvperf::ash::vk;
use nvperf::capture::Overview;
use nvperf::intercept::{self, Detail, FrameEnd, Options};
use nvperf::{Capture, Error, Failure, Request, Result, Sdk};

/// Measures one wgpu device, and keeps it and its queue alive. Clones share it, and any thread may
/// call it. Until it is asked for something it measures nothing, and has no thread.
#[derive(Clone)]
pub struct Profiler(Arc<Shared>);

struct Shared {
    /// Or why it is inert.
    inner: Result<intercept::Profiler>,
    refused: Mutex<Refused>,
    _device: Box<dyn Send + Sync>,
}

/// The requests of an inert profiler.
#[derive(Default)]
struct Refused {
    failures: VecDeque<Failure>,
    /// A program may ask for live mode in every frame, and is told once.
    is_live: bool,
}

impl Profiler {
    pub(crate) fn new(
        handle: Result<vk::Device>,
        detail: Detail,
        device: impl Send + Sync + 'static,
    ) -> Self {
        let inner = handle.and_then(|handle| {
            let sdk = Sdk::load().inspect_err(|error| log::info!("durations only: {error}")).ok();
            let options = Options::default().sdk(sdk).detail(detail).frame_end(FrameEnd::Manual);
            intercept::Profiler::new(handle, options)
        });
        Self(Arc::new(Shared { inner, refused: Mutex::default(), _device: Box::new(device) }))
    }

    fn inner(&self) -> Option<&intercept::Profiler> {
        self.0.inner.as_ref().ok().filter(|_| nvperf::ENABLED)
    }

    fn refused(&self) -> MutexGuard<'_, Refused> {
        self.0.refused.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn refuse(&self, request: &Request) {
        self.refused().failures.extend(self.status().err().map(|it| Failure::of(request, it)));
    }

    /// Why it is inert, if it is: its device is not on Vulkan, or profiling is compiled out. Each
    /// request then gives that failure, and no other call does anything.
    pub fn status(&self) -> Result<()> {
        self.0.inner.as_ref().map(drop).map_err(Error::clone)
    }

    /// Ends a frame, after its last submit. Call it in every frame.
    pub fn end_frame(&self) {
        self.inner().into_iter().for_each(intercept::Profiler::end_frame);
    }

    /// Measures some of the coming frames exactly. Each request gives one result from
    /// [`poll`](Self::poll), with its [label](Request::label). Live mode pauses meanwhile.
    pub fn request_capture(&self, request: impl Into<Request>) {
        match self.inner() {
            Some(inner) => inner.request_capture(request),
            None => self.refuse(&request.into()),
        }
    }

    /// Whether a requested capture is unfinished. The frames of one should do the same work, so
    /// pause the camera and the animation meanwhile.
    pub fn is_capturing(&self) -> bool {
        self.inner().is_some_and(|inner| inner.progress().is_capturing)
    }

    /// The next finished capture, or a failure of a capture or of live mode. Never blocks.
    pub fn poll(&self) -> Option<Result<Capture, Failure>> {
        match self.inner() {
            Some(inner) => inner.poll(),
            None => self.refused().failures.pop_front().map(Err),
        }
    }

    /// Measures every frame from the next one on: with [`Preset::Live`](nvperf::Preset::Live), times
    /// and estimated counters; with [`Request::timing`], times alone. With the same request again,
    /// this does nothing.
    pub fn start_live(&self, request: impl Into<Request>) {
        if let Some(inner) = self.inner() {
            inner.start_live(request);
        } else if !std::mem::replace(&mut self.refused().is_live, true) {
            self.refuse(&request.into());
        }
    }

    /// Leaves live mode, at the end of the frame.
    pub fn stop_live(&self) {
        self.inner().into_iter().for_each(intercept::Profiler::stop_live);
        self.refused().is_live = false;
    }

    /// The oldest live frame not yet taken, of the newest 64. Never blocks.
    pub fn poll_live(&self) -> Option<Capture> {
        self.inner()?.poll_live()
    }

    /// The newest live frame as rows for an overlay.
    pub fn latest(&self) -> Option<Arc<Overview>> {
        self.inner()?.latest()
    }
}

impl Drop for Shared {
    /// The device may go on, with nobody left to end its frames.
    fn drop(&mut self) {
        self.inner.iter().for_each(intercept::Profiler::close);
    }
}

impl fmt::Debug for Profiler {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Profiler").field(&self.0.inner).finish()
    }
}
