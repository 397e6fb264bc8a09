//! Headless Vulkan and known-count workloads.
//!
//! ```no_run
//! use nvperf_scene::{Adapter, DeviceOptions, InstanceOptions};
//!
//! let gpu = Adapter::new(&InstanceOptions::default())?.open(&DeviceOptions::default())?;
//! let work = gpu.fma(4096, 4000)?;
//! // SAFETY: the command buffer is recording, and `work` outlives the wait.
//! gpu.submit_and_wait(|commands| unsafe { work.record(commands) })?;
//! # Ok::<(), nvperf_scene::Error>(())
//! ```
//!
//! # Recording
//!
//! Every method that takes a command buffer is `unsafe`, under one contract: the command buffer
//! belongs to the same [`Gpu`] and is recording, in a state where Vulkan allows the commands, and
//! the object outlives every execution of it.

mod adapter;
mod buffer;
mod commands;
mod demo;
mod error;
mod faults;
mod frames;
mod gpu;
mod kernel;
mod picture;
mod planted;
mod raster;
mod shader;
mod target;
mod triangle;
mod validation;
mod workload;

pub use adapter::{Adapter, DeviceChoice, InstanceOptions};
pub use ash;
pub use buffer::Buffer;
pub use commands::{CommandPool, Fence};
pub use demo::Demo;
pub use error::{Error, Result};
pub use faults::{Fault, Sound};
pub use frames::Frames;
pub use gpu::{DeviceOptions, Gpu, Handles, SecondQueue};
pub use kernel::Kernel;
pub use picture::Picture;
pub use planted::Planted;
pub use shader::{compile_wgsl, compile_wgsl_with_lines};
pub use target::Rendering;
pub use triangle::Triangle;
pub use validation::Messages;
pub use workload::Workload;
