//! Benchmark sweeps: run every combination of a program's options, time each on the GPU, and save
//! medians with confidence intervals.
//!
//! ```no_run
//! use nvperf::bench::{Error, Options};
//! # fn record(_: ash::vk::CommandBuffer, _: u32) {}
//! # fn run(profiler: &mut nvperf::VulkanProfiler) -> Result<(), Error> {
//!
//! // my-bench --bench-x --size 1000 2000 4000 --bench-n 30 --bench-o add.json
//! let options = Options::new().value("--size", 1000, "elements to add");
//! let bench = options.parse(std::env::args_os())?;
//! // SAFETY: no other thread uses the profiler's queue, and `record` records valid commands.
//! let sweep = unsafe {
//!     bench.run(profiler, &mut std::io::stderr(), |case| {
//!         let size: u32 = case.value("--size")?;
//!         case.flops(size.into());
//!         Ok(case.measure(|commands| record(commands, size))?)
//!     })
//! }?;
//! println!("{sweep}");
//! # Ok(())
//! # }
//! ```

mod bootstrap;
mod case;
mod grid;
mod options;
mod run;
mod submitter;
mod timer;

pub use bootstrap::estimate;
pub use case::Case;
pub use grid::{Bench, Parameters};
pub use options::Options;

pub use crate::capture::Sweep;
use crate::capture::{Estimate, SweepCase};
use crate::text::Printable;

/// Why a sweep did not run to its end.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// `--help` was given. This is the text to print.
    #[error("{0}")]
    Help(String),
    /// The command line is wrong.
    #[error("{}; see --help", Printable(.0))]
    Usage(String),
    /// The GPU's work could not be run or timed.
    #[error("cannot time the work: {0}")]
    Gpu(String),
    /// The results could not be saved.
    #[error(transparent)]
    File(#[from] crate::FileError),
    /// A case returned an error or panicked.
    #[error("`{}` failed: {}", Printable(command_line), Printable(&cause.to_string()))]
    #[non_exhaustive]
    CaseFailed {
        /// The case's command line.
        command_line: String,
        /// What went wrong.
        cause: Box<dyn std::error::Error + Send + Sync>,
        /// The cases before it. If there are any, the output file has them too.
        finished: Box<Sweep>,
    },
}

impl Error {
    /// The status to exit with: 0 after help, 2 for a bad command line or file, and otherwise 1.
    pub fn exit_status(&self) -> u8 {
        match self {
            Error::Help(_) => 0,
            Error::Usage(_) | Error::File(_) => 2,
            Error::CaseFailed { cause, .. } => cause.downcast_ref().map_or(1, Self::exit_status),
            Error::Gpu(_) => 1,
        }
    }
}
