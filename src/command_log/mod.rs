//! What a program did, as plain data: the engine's only input.
//!
//! Each command buffer that is recorded for measuring gives one [`Record`]. Submits, presents and
//! the host's waits are the [`Entry`]s of a [`Log`]. Where frames end, whether two are alike,
//! and which to measure, follows from those entries alone.
#![forbid(unsafe_code)]
// The library's ranges use only a part of it.
#![cfg_attr(not(feature = "intercept"), expect(dead_code, unused_imports))]

mod cycle;
mod digest;
mod entry;
mod frames;
mod pipeline_set;
mod presents;
mod record;
mod schedule;
mod settling;
#[cfg(test)]
mod tests;
mod text;
mod unmeasured;

pub(crate) use digest::Digest;
pub(crate) use entry::{Entry, Log, Outcome, Queue, Run, Submit};
pub use frames::FrameEnd;
pub(crate) use frames::FrameFinder;
pub(crate) use record::{
    Described, Kind, MAX_NAME_BYTES, PushId, Record, Step, Summary, Use, truncated,
};
pub use schedule::Awaited;
pub(crate) use schedule::Schedule;
pub(crate) use text::Line;
pub(crate) use unmeasured::Unmeasured;
