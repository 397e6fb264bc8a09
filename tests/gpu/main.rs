//! Known answers from an NVIDIA GPU, through the public API. `scripts/gpu-test` runs them.
#![allow(clippy::undocumented_unsafe_blocks)]

mod clocks;
#[path = "../common/mod.rs"]
mod common;
mod counts;
mod live;
mod sessions;
