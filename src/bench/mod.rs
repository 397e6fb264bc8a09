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
//!
//! `measure` records and submits the work once a run, between two GPU timestamps, and waits for
//! it: first the warm-up runs, then the timed ones. Counters come from further runs, so collecting
//! them does not change the times. Where the device has no counters, the sweep says why in a note
//! and goes on. If the profiler has a monitor, each case carries the readings of its timed runs.
//!
//! # The command line
//!
//! | option | meaning |
//! |---|---|
//! | `--bench-x` | Marks the next option as the X axis. Needed once any option has several values. |
//! | `--bench-n N` | Timed runs of each case; 1 by default. |
//! | `--bench-warmup N` | Untimed runs before them; 3 by default. |
//! | `--bench-seed N` | Seeds the intervals; 0 by default. |
//! | `--bench-o FILE` | The output; `a.json` by default, with a warning. Without `--bench-x`, a file is written only if this is given. |
//! | `--bench-std` | Shows what each case logs, and its result, in place of the progress. |
//! | `--bench-no-rawdata` | Leaves `raw_legend` and `raw_data` out of the file. |
//!
//! An option's values run up to the next option. Negative numbers are values; write any other
//! value that starts with a dash as `--option=-value`. X changes fastest, then the other options
//! from left to right: `-m 1 2 --bench-x -k a b -l f g` runs (m, k, l) = 1af 1bf 2af 2bf 1ag 1bg
//! 2ag 2bg. A sweep has at most 100,000 cases of 100,000 runs.
//!
//! The first case that fails or panics ends the sweep. The file keeps the finished cases and names
//! the failure. It is also saved as the sweep goes, so an interrupted one keeps all but the last
//! moments.
//!
//! # The interval
//!
//! Each result is the median of the runs, with a 95% percentile-bootstrap interval: 2,000 seeded
//! resamples, each as large as the number of runs. Use 30 runs or more; one run has no interval.
//! It describes the noise within one process, not the drift between two.
//!
//! # The file
//!
//! The numbers of the original keys, and the samples, are JSON strings, as rocSPARSE's scripts
//! expect. Its `plot`, `compare`, `ptsdata` and `regression` scripts (commit 1c69e401) run on
//! these files. `regression` divides by both rates, so each case must give `flops` and `bytes`; it
//! also fails a time that falls, so prefer `nvperf diff`.
//!
//! | key | value |
//! |---|---|
//! | `date`, `nvperf version`, `cmdline` | local time, this crate's version, the whole command |
//! | `config gpu` | the original's seven facts (`unknown` where not known), `name` and `driver` |
//! | `xargs`, `yargs` | the X values, or `default` with no `--bench-x`; a title such as `loops=100` for each series |
//! | `results` | one for each case, at index series x len(`xargs`) + x |
//! | `results[].timing` | `time` (ms), `flops` (GFlop/s) and `bandwidth` (GB/s), each `[median, low, high]`; a rate that the case does not give is `0`. `raw_legend` and `raw_data` list the case's options. |
//! | `results[].samples` | each run's time in ms |
//! | `results[].counters` | `{name, unit, value, quality}` for each counter |
//! | `results[].readings` | the monitor's readings, or `null` |
//! | `notes`, `failure`, `cases left` | present when counters were left out, a case failed, or cases did not run |
//!
//! A file may have 1 GiB and 10,000 counters. An unfinished sweep is cut to the smallest grid that
//! holds its cases, because the scripts index the whole grid. Cases that fill up its last series
//! have `"unfinished": true` and `nan` for every number.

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
