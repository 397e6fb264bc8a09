//! What can go wrong, and what to do about it.

pub(crate) mod constructors;
mod messages;
mod vulkan_result;

pub(crate) use messages::List;
pub use vulkan_result::VulkanResult;

use crate::capture::Engine;
use crate::sdk::{Attempt, Refusal, Status};

/// The result of a call that can fail with an [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failure. Each message names its cause and a remedy.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Error {
    /// NVIDIA's library could not be loaded.
    #[non_exhaustive]
    LibraryNotFound {
        /// Each place tried, and why it failed.
        tried: Vec<Attempt>,
    },

    /// Counters were asked of a profiler that has no [`Sdk`](crate::Sdk).
    NoSdk,

    /// This version of the library lacks a function.
    #[non_exhaustive]
    MissingSymbol {
        /// The C function.
        symbol: &'static str,
    },

    /// The driver keeps the counters for administrators.
    #[non_exhaustive]
    PermissionDenied {
        /// The C function.
        call: &'static str,
    },

    /// Something else holds the counters.
    #[non_exhaustive]
    Busy {
        /// The C function.
        call: &'static str,
    },

    /// A call into NVIDIA's library failed.
    #[non_exhaustive]
    Sdk {
        /// The C function.
        call: &'static str,
        /// What it returned.
        status: Status,
    },

    /// A Vulkan call failed.
    #[non_exhaustive]
    Vulkan {
        /// The Vulkan function.
        call: &'static str,
        /// What it returned.
        result: VulkanResult,
    },

    /// An engine cannot run on this device.
    #[non_exhaustive]
    Unsupported {
        /// The engine.
        engine: Engine,
        /// Each reason.
        reasons: Vec<Refusal>,
    },

    /// The library has no catalogue for a chip.
    #[non_exhaustive]
    UnknownChip {
        /// The name asked for.
        chip: String,
        /// The chips that it knows.
        known: Vec<String>,
    },

    /// A name is not a metric of the chip.
    #[non_exhaustive]
    UnknownMetric {
        /// The name asked for.
        name: String,
        /// The chip.
        chip: String,
        /// Valid names that resemble it.
        near: Vec<String>,
    },

    /// A metric exists, but this engine cannot collect it.
    #[non_exhaustive]
    Unschedulable {
        /// The metric or raw counter.
        name: String,
        /// The chip.
        chip: String,
        /// The engine.
        engine: Engine,
    },

    /// A configuration was built from no metrics.
    NoMetrics,

    /// Live mode was asked for metrics that do not fit one pass.
    #[non_exhaustive]
    TooManyPasses {
        /// How many passes they take.
        passes: usize,
    },

    /// The counters of a frame's ranges would take more memory than the limit of 2 GiB.
    #[non_exhaustive]
    TooMuchData {
        /// What they would take.
        bytes: usize,
    },

    /// Things from different chips or libraries were used together.
    #[non_exhaustive]
    Mismatch {
        /// What does not belong.
        what: &'static str,
        /// Where it came from.
        found: String,
        /// Where it was used.
        expected: String,
    },

    /// An index lies past the end of counter data.
    #[non_exhaustive]
    OutOfBounds {
        /// The index asked for.
        index: usize,
        /// How many there are.
        len: usize,
    },

    /// A frame ended with a range still open.
    #[non_exhaustive]
    PushWithoutPop {
        /// The range.
        name: String,
    },

    /// A range was popped that was not open.
    #[non_exhaustive]
    PopWithoutPush {
        /// The range, unless it was pushed in another frame.
        name: Option<String>,
    },

    /// A blocking capture got only frames in which no range ran.
    NoRanges,

    /// The sampler's times are not on the clock of Vulkan's timestamps.
    ClockMismatch,

    /// A bounded wait ran out.
    #[non_exhaustive]
    Timeout {
        /// What was waited for.
        what: &'static str,
    },

    /// A thread could not be started, or ended by a panic.
    #[non_exhaustive]
    Thread {
        /// What happened.
        cause: String,
    },

    /// The profiler was used after `shutdown`.
    ShutDown,
}

impl std::error::Error for Error {}
