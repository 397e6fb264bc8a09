//! Push a range in a Vulkan renderer, get NVIDIA hardware counters back.

#[cfg(feature = "bench")]
pub mod bench;
pub mod capture;
mod error;
mod files;
#[cfg(feature = "json")]
#[doc(hidden)]
pub mod json;
pub mod metrics;
#[cfg(feature = "monitor")]
pub mod monitor;
#[cfg(feature = "occupancy")]
pub mod occupancy;
pub mod report;
pub mod sdk;
#[doc(hidden)]
pub mod sys;
pub mod vulkan;

pub use capture::{Capture, Engine, Quality, Range, Reason, Value};
pub use error::{Error, Result};
pub use files::FileError;
pub use metrics::{Preset, Request};
pub use sdk::Sdk;
pub use vulkan::{Failure, Frame, Ranges, VulkanProfiler};

pub use ash;
