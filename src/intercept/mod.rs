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
//! A call passes through `hooks`. Commands go to their buffer's `recorder`, which notes them and
//! writes boundaries into it. A `submit` gets those ready to run. The `session` finds the frames,
//! and in each that the engine measures, a `stream` for each queue turns what ran into ranges.

mod additions;
mod buffers;
mod chain;
mod cycle;
mod device;
mod frames;
#[doc(hidden)]
pub mod glue;
mod hash;
mod hooks;
mod measurement;
mod names;
mod options;
mod profiler;
mod recorder;
mod session;
mod stream;
mod submit;
mod unmeasured;

pub use chain::entry;
pub use options::{Detail, FrameEnd, Options};
pub use profiler::{Profiler, Progress};
