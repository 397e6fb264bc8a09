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
pub mod vulkan;

#[cfg(feature = "json")]
#[doc(hidden)]
pub use nvperf_core::json;
#[cfg(feature = "monitor")]
#[doc(inline)]
pub use nvperf_core::monitor;
#[cfg(feature = "occupancy")]
#[doc(inline)]
pub use nvperf_core::occupancy;
#[doc(hidden)]
pub use nvperf_core::sys;
#[doc(inline)]
pub use nvperf_core::{Error, FileError, Result, VulkanResult, capture, metrics, report, sdk};

pub use capture::{Capture, Engine, Quality, Range, Reason, Value};
pub use metrics::{Preset, Request};
pub use sdk::Sdk;
pub use vulkan::{Failure, Frame, Ranges, VulkanProfiler};

pub use ash;
