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
//! | `intercept` | ranges from a program's own Vulkan calls and debug labels |
//! | `lines` | the lines of their shaders that cost the time |
//! | `tracy` | live frames in Tracy, whose client listens on loopback |
//! | `tracy-remote` | the same, on every address unless `tracy` is on too |
//! | `puffin` | captures as puffin's scopes |
//! | `opt-in`, `enable` | with only the first, profiling is compiled out and every call is inert |
//! | `bindgen` | bindings generated at build time; needs libclang |

mod error;
mod sync;

// Each of these imports only those above it, and the two modules before this line.
#[doc(hidden)]
pub mod sys;

mod text;

mod files;

pub mod capture;

pub mod sdk;

pub mod metrics;

#[cfg(feature = "monitor")]
pub mod monitor;

#[cfg(feature = "occupancy")]
pub mod occupancy;

#[cfg(feature = "intercept")]
mod spirv;

mod command_log;

mod timeline;

mod gpu;

mod engine;

pub mod vulkan;

#[cfg(feature = "intercept")]
pub mod intercept;

pub mod report;

#[cfg(feature = "bench")]
pub mod bench;

pub use capture::{Capture, Engine, Quality, Range, Reason, Value};
pub use engine::Failure;
pub use error::{Error, Result, VulkanResult};
pub use files::FileError;
#[cfg(feature = "json")]
#[doc(hidden)]
pub use files::json;
#[doc(hidden)]
pub use files::{Audience, remove_unfinished_files, write_file};
pub use metrics::{Preset, Request};
pub use sdk::Sdk;
#[doc(hidden)]
pub use sync::spawn;
pub use vulkan::{Frame, FrameHandle, Ranges, VulkanProfiler};

pub use ash;

/// Whether profiling is compiled in: always, unless the feature `opt-in` is on and `enable` is not.
pub const ENABLED: bool = cfg!(any(not(feature = "opt-in"), feature = "enable"));
