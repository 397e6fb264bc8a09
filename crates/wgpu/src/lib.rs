//! Hardware counters and a diagnosis for each labelled pass and debug group of a wgpu renderer.
//!
//! ```no_run
//! # #[cfg(feature = "wgpu-31")]
//! # async fn run(render: fn(&wgpu::Device, &wgpu::Queue)) -> Result<(), Box<dyn std::error::Error>> {
//! let descriptor = wgpu::InstanceDescriptor::new_without_display_handle_from_env();
//! let (instance, hook) = nvperf_wgpu::instance(descriptor)?;
//! let adapter = instance.request_adapter(&Default::default()).await?;
//! let (device, queue, profiler) = hook.request_device(&adapter, &Default::default())?;
//!
//! profiler.request_capture(nvperf_wgpu::Preset::Triage);
//! loop {
//!     render(&device, &queue);
//!     profiler.end_frame();
//!     if let Some(capture) = profiler.poll() {
//!         println!("{}", capture?);
//!     }
//! }
//! # }
//! ```
//!
//! The crate's root is for wgpu 31. The feature `wgpu-30` adds the same for wgpu 30, as `v30`.
//! The features `lines`, `puffin`, `report`, `tracy`, `tracy-remote`, `opt-in` and `enable` are those of [`nvperf`].
#![cfg(any(feature = "wgpu-30", feature = "wgpu-31"))]
// Each version of wgpu gets its own copy of the code that names wgpu's types.
#![allow(clippy::duplicate_mod)]

mod profiler;
#[cfg(feature = "wgpu-30")]
pub mod v30;
#[cfg(feature = "wgpu-31")]
mod v31;

pub use nvperf;
pub use nvperf::intercept::Detail;
pub use nvperf::{Capture, Error, Failure, Preset, Request};
pub use profiler::Profiler;
#[cfg(feature = "wgpu-31")]
pub use v31::{Hook, instance};
