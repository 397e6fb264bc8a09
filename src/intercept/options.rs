//! What to intercept, and where frames end.

use std::fmt;
use std::sync::Arc;

use crate::command_log::FrameEnd;
use crate::engine::{Enough, Sink};
use crate::{Capture, Failure, Sdk};

/// What becomes a range.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(feature = "json", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Detail {
    /// Debug labels; in a frame that has none, command buffers.
    Labels,
    /// Labels, render passes, dispatches, ray traces and copies.
    #[default]
    Passes,
    /// Those, and each draw.
    Draws,
}

/// The options of a [`Profiler`](super::Profiler).
#[derive(Clone, Default)]
#[must_use]
pub struct Options {
    pub(super) sdk: Option<Sdk>,
    pub(super) detail: Detail,
    pub(super) frame_end: FrameEnd,
    pub(super) skipped_frames: u64,
    pub(super) holds: bool,
    pub(super) is_live: bool,
    pub(super) improves: bool,
    pub(super) has_stretches: bool,
    pub(super) keeps_log: bool,
    pub(super) sink: Option<Sink>,
    pub(super) is_enough: Option<Enough>,
    pub(super) wants_causes: Option<Enough>,
}

impl Options {
    /// Gives NVIDIA's library. Without it, only the timing engine runs.
    pub fn sdk(self, sdk: impl Into<Option<Sdk>>) -> Self {
        Self { sdk: sdk.into(), ..self }
    }

    /// Says what becomes a range.
    pub fn detail(self, detail: Detail) -> Self {
        Self { detail, ..self }
    }

    /// Says where a frame ends.
    pub fn frame_end(self, frame_end: FrameEnd) -> Self {
        Self { frame_end, ..self }
    }

    /// Measures none of the first frames.
    pub fn skip_frames(self, skipped_frames: u64) -> Self {
        Self { skipped_frames, ..self }
    }

    /// Holds the program between frames while the profiler gets ready, up to 10 s each time, so that
    /// even a program that soon exits gives a capture. It is never held while its work waits for a
    /// semaphore that it has yet to signal.
    pub fn hold(self, holds: bool) -> Self {
        Self { holds, ..self }
    }

    /// Records no twins with gaps for reused command buffers. That saves time and memory, and the
    /// counters of their ranges are then estimates, as those of live frames are anyway. Only ranges
    /// of one command then have their pipelines.
    pub fn for_live_mode(self, is_live: bool) -> Self {
        Self { is_live, ..self }
    }

    /// Has a request give results until it has the best, each of which replaces the one before it:
    /// a first frame, and a settled one. With `has_stretches` they begin with a stretch and its
    /// sequels. Not a stable interface.
    #[doc(hidden)]
    pub fn keep_improving(self, has_stretches: bool) -> Self {
        Self { improves: true, has_stretches, ..self }
    }

    /// Ends a capture's repeats once `is_enough` says so of their median. Not a stable interface.
    #[doc(hidden)]
    pub fn repeat_until(
        self,
        is_enough: impl Fn(&Capture) -> bool + Send + Sync + 'static,
    ) -> Self {
        Self { is_enough: Some(Arc::new(is_enough)), ..self }
    }

    /// Has a capture go on, if `is_wanted` says so of it, to take those counters of
    /// [`Preset::Causes`](crate::Preset::Causes) that its findings call for. Not a stable interface.
    #[doc(hidden)]
    pub fn find_causes(self, is_wanted: impl Fn(&Capture) -> bool + Send + Sync + 'static) -> Self {
        Self { wants_causes: Some(Arc::new(is_wanted)), ..self }
    }

    /// Keeps the command log as text, for `take_log`. Not a stable interface.
    #[doc(hidden)]
    pub fn keep_log(self, keeps_log: bool) -> Self {
        Self { keeps_log, ..self }
    }

    /// Gives each result to `sink` instead of [`poll`](super::Profiler::poll), as soon as it is
    /// there: on the profiler's thread, which the end of the device or the process waits for.
    /// It must call neither Vulkan nor the profiler.
    pub fn on_result(
        self,
        sink: impl Fn(Result<Capture, Failure>) + Send + Sync + 'static,
    ) -> Self {
        Self { sink: Some(Arc::new(sink)), ..self }
    }
}

impl fmt::Debug for Options {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Options")
            .field("detail", &self.detail)
            .field("frame_end", &self.frame_end)
            .finish_non_exhaustive()
    }
}
