//! The way of a frame, from a request to a capture.
//!
//! The program's threads alone use the queue. The [`Worker`] does all that is slow. They meet only
//! in the [`Profiler`], of which the public profilers are faces.
//!
//! 1. A face posts a request. The worker takes it as a [`job`], and [`setup`] chooses an engine from
//!    the [`capabilities`] and schedules the [`counters`].
//! 2. A [`capture`] job asks for a [`timing`] frame, then for the frames of the [`sampled`] or the
//!    [`native`] engine. A [`live`] job asks for every frame.
//! 3. For each of those, the [`frame_source`] prepares a slot and offers it as a [`lease`]. The slot
//!    says how to mark a range's boundary in that frame. Before it comes work of our own, if the
//!    [`warmth`] of the GPU's clock needs that.
//! 4. The face takes the offer as an [`OpenFrame`], fills its command log, and ends it.
//! 5. The worker waits for the GPU, and makes a timeline of the log.
//! 6. The engine adds counters to the timeline's ranges. [`merge`] follows a range through the
//!    frames of a capture.
//! 7. The profiler delivers the result.

mod capabilities;
mod capture;
mod causes;
mod counters;
mod exit;
mod failure;
mod frame_source;
mod job;
mod lease;
mod lines;
mod live;
mod merge;
mod native;
mod profiler;
mod sampled;
mod setup;
mod shares;
mod timing;
#[cfg(feature = "tracy-remote")]
mod tracy;
mod warmth;
mod worker;

pub use failure::Failure;
pub use lease::Pass;
#[cfg(feature = "intercept")]
pub(crate) use profiler::{Chores, Enough, Hold, Sink, WAIT_LIMIT};
pub(crate) use profiler::{OpenFrame, Profiler};
#[cfg(feature = "lines")]
pub(crate) use profiler::{Prober, Probing};
pub(crate) use worker::Worker;
