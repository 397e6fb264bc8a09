//! Push a range in a Vulkan renderer, get NVIDIA hardware counters back.
//!
//! | to | see |
//! |---|---|
//! | profile a renderer | [`VulkanProfiler`], [`Ranges`] |
//! | choose what to measure | [`Preset`], [`Request`] |
//! | read the result | [`Capture`], [`Range`], [`Value`] |
//! | load NVIDIA's library | [`Sdk`] |
//! | list and schedule metrics without a GPU | [`metrics`] |
//!
//! NVIDIA's library is loaded at run time. Without it, or on another vendor's GPU, ranges still get
//! their durations.
//!
//! | feature | adds |
//! |---|---|
//! | `json` | capture and sweep files, and their comparison |
//! | `report` | CSV, trace and HTML views |
//! | `bench` | benchmark sweeps |
//! | `monitor` | temperature, clock and power readings |
//! | `occupancy` | theoretical occupancy |
//! | `bindgen` | bindings generated at build time; needs libclang |

#[cfg(feature = "bench")]
pub mod bench;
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
pub mod vulkan;

pub use capture::{Capture, Engine, Quality, Range, Reason, Value};
pub use engine::{Failure, Frame, Pass};
pub use error::{Error, Result, VulkanResult};
pub use files::FileError;
pub use metrics::{Preset, Request};
pub use sdk::Sdk;
pub use vulkan::{Ranges, VulkanProfiler};

pub use ash;
