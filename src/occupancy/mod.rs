//! Theoretical occupancy: how many warps of a shader fit on a multiprocessor, and what keeps more
//! from fitting.
//!
//! ```
//! use nvperf::occupancy::{Resource, Shader};
//!
//! let shader = Shader::new(256).registers(96).shared_bytes(4096);
//! let occupancy = shader.occupancy("8.9".parse()?)?;
//! assert_eq!(occupancy.workgroups(), 2);
//! assert_eq!(occupancy.limited_by(), [Resource::Registers]);
//! # Ok::<(), nvperf::occupancy::Error>(())
//! ```
//!
//! A shader has 1 to 1,024 threads and at most 255 registers; one whose workgroup does not fit on
//! an SM gets 0%.
//!
//! With w warps in a workgroup, the workgroups on an SM are the least of:
//!
//! | limit | workgroups |
//! |---|---|
//! | `blocks` | the SM's cap: 16, 24 or 32 |
//! | `warps` | the SM's warps / w |
//! | `registers` | 4 x (16,384 / a warp's registers, rounded up to 256) / w |
//! | `shared_memory` | the SM's shared memory / (the workgroup's + 1 KiB from 8.0 on, rounded up to 128 bytes, or 256 before 8.0) |
//!
//! The model gives all of an SM's configurable memory to shared memory and assumes one barrier. A
//! driver that keeps more for the L1 cache lowers the shared-memory limit. On an H100, Vulkan's
//! workgroups get 48 KiB of an SM together, on any queue, and the driver takes none of it.
//! Captures and `Shader::from_pipeline` use that on capability 9.0. Other chips have not been
//! measured, and get CUDA's limit.
//!
//! `Capture::set_theoretical_occupancy` puts it beside a range's achieved occupancy. If both are
//! low, the named resource holds the shader back. If the achieved one is far lower, the dispatch
//! is too small, or a few workgroups outlast the rest.
//!
//! In a capture file, a range's `theoretical_occupancy` holds `max_warps`, `warps_per_workgroup`
//! and `limits`: pairs of a resource and the warps that it allows.
#![deny(unsafe_code)]

pub mod amd;
mod capability;
mod nvidia;
#[allow(unsafe_code)]
mod pipeline;

use std::path::PathBuf;

use ash::vk;

pub use crate::capture::Resource;
use crate::capture::{Occupancy, OccupancyCurve, OccupancyStudy};
use crate::files::shown;
pub use capability::ComputeCapability;
pub use nvidia::Shader;

/// Why an occupancy could not be read or computed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The file could not be read as text.
    #[error(transparent)]
    File(#[from] crate::FileError),
    /// The file's content is wrong.
    #[error(
        "{}{}: {}{problem}",
        shown(path),
        line.map(|line| format!(", line {line}")).unwrap_or_default(),
        field.map(|field| format!("\"{field}\" ")).unwrap_or_default()
    )]
    #[non_exhaustive]
    Format {
        /// The file.
        path: PathBuf,
        /// The line at fault, counted from 1.
        line: Option<usize>,
        /// The column or key at fault.
        field: Option<&'static str>,
        /// What is wrong.
        problem: String,
    },
    /// The file has no dispatch of that index.
    #[error(
        "{}: index {index} is out of range: the file holds {count} dispatches, counted from 0",
        shown(path)
    )]
    #[non_exhaustive]
    IndexOutOfRange {
        /// The file.
        path: PathBuf,
        /// The index asked for.
        index: usize,
        /// How many dispatches there are.
        count: usize,
    },
    /// A dispatch of an AMD file cannot be recomputed.
    #[error("{0}")]
    NotComputable(String),
    /// The limits of this compute capability or chip are not known.
    #[error("{}", capability::explain(.0))]
    UnknownCapability(String),
    /// No NVIDIA GPU takes this shader.
    #[error("{value} {what} is outside the hardware's range of {min} to {max}")]
    #[non_exhaustive]
    OutOfRange {
        /// The input at fault.
        what: &'static str,
        /// Its value.
        value: u32,
        /// The least allowed.
        min: u32,
        /// The most allowed.
        max: u32,
    },
    /// The driver does not report a statistic of the pipeline.
    #[error(
        "the driver gave no {0:?} for the pipeline; this needs NVIDIA's driver, the extension \
         VK_KHR_pipeline_executable_properties with its feature pipelineExecutableInfo, and a \
         pipeline created with CAPTURE_STATISTICS_KHR"
    )]
    NoStatistic(&'static str),
    /// A Vulkan call failed.
    #[error("vkGetPipelineExecutableStatisticsKHR failed: {0}")]
    Vulkan(vk::Result),
}

/// The occupancy at each of `amounts` and at `used`.
fn curve(
    input: &'static str,
    used: u32,
    amounts: impl Iterator<Item = u32>,
    occupancy_at: impl Fn(u32) -> Occupancy,
) -> OccupancyCurve {
    let amounts: std::collections::BTreeSet<u32> = amounts.chain([used]).collect();
    let points = amounts.into_iter().map(|at| (at, occupancy_at(at).percent())).collect();
    OccupancyCurve { input, used, points }
}

/// `first..=last` in steps of `granule`, or of a multiple that keeps a chart to about 512 points.
fn steps(first: u32, last: u32, granule: u32) -> impl Iterator<Item = u32> {
    let step = (last / 512).next_multiple_of(granule).max(granule);
    (first..=last).step_by(step as usize)
}
