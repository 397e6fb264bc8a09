//! The sampled engine: counters from the periodic sampler, shared out among ranges by time.
//!
//! A [`capture`] keeps the GPU idle at each boundary, so that no sample holds two ranges. Its frames
//! come from the [`frame_sampler`]: one for the [`durations`], then one for each pass, and
//! [`retakes`] of ranges in which the [`watcher`] saw other work. [`sums`] adds up each range's
//! samples, and [`values`] says what they come to. [`live`] frames have no gaps, and get estimates.

mod attribution;
mod capture;
mod collection;
mod copies;
mod durations;
mod frame_sampler;
mod live;
mod pacing;
mod rate_fit;
mod raw;
mod retakes;
mod sampler;
mod stream;
mod sums;
mod tally;
mod values;
mod watcher;

pub(super) use capture::{collect, collect_once};
pub(super) use frame_sampler::FrameSampler;
pub(super) use live::LiveSampler;
pub(super) use sampler::Sampler;
