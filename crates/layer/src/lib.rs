//! The Vulkan layer behind `nvperf run`, on [`nvperf::intercept`].
//!
//! `loader` speaks the Vulkan loader's protocol, and `process` gives each device a profiler, whose
//! results make an `answer`. The layer and the `nvperf` program meet in a private folder, whose format is no stable interface.

mod answer;
#[doc(hidden)]
pub mod folder;
mod loader;
mod offers;
mod process;
