//! The sampled engine: counters from the periodic sampler, shared out among ranges by time.
//!
//! A [`capture`] keeps the GPU idle at each boundary, so that no sample holds two ranges. [`live`]
//! frames have no such gaps, and get estimates.

mod attribution;
mod capture;
mod live;
mod pacing;
mod rate_fit;
mod sampler;
mod stream;
mod totals;

pub(super) use capture::collect;
pub(super) use live::LiveSampler;
pub(super) use sampler::Sampler;
