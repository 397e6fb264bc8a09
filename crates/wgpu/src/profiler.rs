//! The profiler of one wgpu device.

use std::fmt;
use std::sync::Arc;

use nvperf::ash::vk;
use nvperf::capture::Overview;
use nvperf::intercept::{self, Detail, FrameEnd, Options};
use nvperf::{Capture, Error, Failure, Request, Result, Sdk};

/// Measures one wgpu device, and keeps it and its queue alive. Clones share it, and any thread may
/// call it. Until it is asked for something it measures nothing, and has no thread.
#[derive(Clone)]
pub struct Profiler(Arc<Shared>);

struct Shared {
    inner: intercept::Profiler,
    status: Result<()>,
    _device: Box<dyn Send + Sync>,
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
        let status = inner.as_ref().map(drop).map_err(Error::clone);
        let inner = inner.unwrap_or_else(intercept::Profiler::inert);
        Self(Arc::new(Shared { inner, status, _device: Box::new(device) }))
    }

    /// Why it is inert, if it is: its device is not on Vulkan, or profiling is compiled out. Each
    /// request then gives that failure, and no other call does anything.
    pub fn status(&self) -> Result<()> {
        self.0.status.clone()
    }

    /// Ends a frame, after its last submit. Call it in every frame.
    pub fn end_frame(&self) {
        self.0.inner.end_frame();
    }

    /// Measures some of the coming frames exactly. Each request gives one result from
    /// [`poll`](Self::poll), with its [label](Request::label). Live mode pauses meanwhile.
    pub fn request_capture(&self, request: impl Into<Request>) {
        self.0.inner.request_capture(request);
    }

    /// Whether a requested capture is unfinished. The frames of one should do the same work, so
    /// pause the camera and the animation meanwhile.
    pub fn is_capturing(&self) -> bool {
        self.0.inner.progress().is_capturing
    }

    /// The next finished capture, or a failure of a capture or of live mode. Never blocks.
    pub fn poll(&self) -> Option<Result<Capture, Failure>> {
        self.0.inner.poll()
    }

    /// Measures every frame from the next one on: with [`Preset::Live`](nvperf::Preset::Live), times
    /// and estimated counters; with [`Request::timing`], times alone. With the same request again,
    /// this does nothing.
    pub fn start_live(&self, request: impl Into<Request>) {
        self.0.inner.start_live(request);
    }

    /// Leaves live mode, at the end of the frame.
    pub fn stop_live(&self) {
        self.0.inner.stop_live();
    }

    /// The oldest live frame not yet taken, of the newest 64. Never blocks.
    pub fn poll_live(&self) -> Option<Capture> {
        self.0.inner.poll_live()
    }

    /// The newest live frame as rows for an overlay.
    pub fn latest(&self) -> Option<Arc<Overview>> {
        self.0.inner.latest()
    }
}

impl Drop for Shared {
    /// The device may go on, with nobody left to end its frames.
    fn drop(&mut self) {
        self.inner.close();
    }
}

impl fmt::Debug for Profiler {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Profiler").field(&self.0.inner).finish()
    }
}
