//! The way of a frame, from a request to a capture.
//!
//! Two threads take part. The render thread holds a [`Handle`], and alone uses the queue. The
//! [`worker`] does all that is slow. They meet only in the [`mailbox`].
//!
//! 1. The handle posts a request. The worker takes it as a [`job`], and [`setup`] chooses an engine
//!    from the [`capabilities`] and schedules the [`counters`].
//! 2. A [`capture`] job asks for a [`timing`] frame, then for the frames of the [`sampled`] or the
//!    [`native`] engine. A [`live`] job asks for every frame.
//! 3. For each of those, [`frames`] prepares a slot and offers it as a [`lease`]. The slot says how
//!    to mark a range's boundary in that frame: its instrumentation.
//! 4. `begin_frame` takes the offer, and gives an [`OpenFrame`] to whatever feeds the ranges. That
//!    records them, and hands in its recordings with the queue that each ran on.
//! 5. `end_frame` gives the lease back. The worker waits for the GPU, and reads a timeline.
//! 6. The engine adds counters to the timeline's ranges. [`passes`] follows a range through the
//!    frames of a capture.
//! 7. The result goes into the mailbox, where the handle polls it.
//!
//! Step 4 is all that a feeder needs to know. `vulkan` is one, and `intercept` the other.

mod capabilities;
mod capture;
mod counters;
mod exit;
mod failure;
mod frames;
mod handle;
mod job;
mod lease;
mod live;
mod mailbox;
mod native;
mod open_frame;
mod passes;
mod sampled;
mod setup;
mod timing;
#[cfg(feature = "tracy-remote")]
mod tracy;
mod worker;

#[cfg(feature = "intercept")]
pub(crate) use exit::BEFORE_STOP;
pub use failure::Failure;
pub(crate) use handle::Handle;
pub use lease::Pass;
pub(crate) use open_frame::OpenFrame;
