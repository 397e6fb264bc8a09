//! Ranges from a program's own Vulkan calls: its debug labels, passes, dispatches and draws.
//!
//! ```no_run
//! use nvperf::intercept::{self, Options, Profiler};
//! use nvperf::{Preset, Sdk, ash};
//! # fn create_device(_: &ash::Entry) -> ash::Device { unimplemented!() }
//! # fn render(_: &ash::Device) {}
//! # fn run(loader: ash::Entry) -> nvperf::Result<()> {
//! let entry = intercept::entry(&loader);
//! let device = create_device(&entry);
//! let profiler = Profiler::new(device.handle(), Options::default().sdk(Sdk::load().ok()))?;
//! profiler.request_capture(Preset::Triage);
//! loop {
//!     render(&device);
//!     if let Some(capture) = profiler.poll() {
//!         println!("{}", capture?.summary());
//!     }
//! }
//! # }
//! ```
//!
//! A call passes through `hooks`, which the generated `table` lists. A command goes to its command
//! buffer's `tracker`, which has the boundaries written into that or into its twins. A `submit`
//! chooses among those `versions`, and appends to the `frame_log`. Between frames, the `session`
//! asks the engine how to mark the next, and its `planning` decides what to ask the engine for.

mod batch;
mod chain;
mod command_buffer;
mod copies;
mod describe;
mod device;
mod dispatch;
mod entry;
mod extensions;
mod frame_log;
mod hooks;
mod instance;
#[doc(hidden)]
pub mod layer;
mod names;
mod options;
mod pipelines;
mod planning;
#[cfg(feature = "lines")]
mod probes;
mod profiler;
mod queue;
mod registry;
mod semaphores;
mod session;
mod statistics;
mod structures;
mod submit;
#[rustfmt::skip]
mod table;
mod tracker;
mod versions;

#[doc(hidden)]
pub use entry::adopt;
pub use entry::entry;
#[cfg(feature = "lines")]
pub use entry::entry_with_lines;
pub use options::{Detail, Options};
pub use profiler::{Profiler, Progress};

pub use crate::command_log::{Awaited, FrameEnd};
