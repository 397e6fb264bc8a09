//! Push a range in a Vulkan renderer, get NVIDIA hardware counters back.

pub mod capture;
pub mod report;

pub use capture::{Capture, Engine, Quality, Range, Reason, Value};
