//! The part of `nvperf` that makes no Vulkan call. Depend on `nvperf`, which exports it.
//!
//! It is a crate of its own so that it builds beside ash rather than after it.

pub mod capture;
mod engine;
mod error;
mod files;
#[doc(hidden)]
pub mod internal;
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
mod sort;
mod sync;
#[doc(hidden)]
pub mod sys;

pub use capture::{Capture, Engine, Quality, Range, Reason, Value};
pub use engine::{Failure, Frame, Pass};
pub use error::{Error, Result, VulkanResult};
pub use files::FileError;
pub use metrics::{Preset, Request};
pub use sdk::Sdk;
