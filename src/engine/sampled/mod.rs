//! The sampled engine: counters from the periodic sampler, shared out among ranges by time.
//!
//! A [`capture`] keeps the GPU idle at each boundary, so that no sample holds two ranges. Its frames
//! come from the [`frame_sampler`]: one for the [`durations`], then one for each pass, and
//! [`retakes`] of ranges in which the [`watcher`] saw other work. [`sums`] adds up each range's
//! samples, and [`values`] says what they come to. A row is one execution in a counter frame, which
//! the [`tally`] of other passes and the time in the [`running`] frame join if they are alike.
//! [`live`] frames have no gaps, and get estimates.

mod attribution;
mod capture;
mod clocks;
mod collection;
mod copies;
mod durations;
mod frame_sampler;
mod live;
mod pacing;
mod rate_fit;
mod raw;
mod retakes;
mod running;
mod sampler;
mod stream;
mod sums;
mod tally;
mod values;
mod watcher;

pub(super) use capture::collect;
pub(super) use clocks::Clocks;
pub(super) use frame_sampler::FrameSampler;
pub(super) use live::{LiveSampler, MOST_SLOTS};
pub(super) use sampler::Sampler;
