//! What no real GPU does on request, played by the fake library: failures, refusals and losses.
#![allow(clippy::undocumented_unsafe_blocks)]

mod clocks;
#[path = "../common/mod.rs"]
mod common;
mod faults;
mod interruptions;
mod lifetimes;
mod losses;
mod model;
mod refusals;
mod rules;
mod stage;
mod warm_up;
