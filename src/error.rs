//! What can go wrong, and what to do about it.

use ash::vk;

use crate::capture::{Engine, ExpressionError};
use crate::metrics::{Request, UnknownName};
use crate::sdk::{Attempt, Refusal, Status, chips};
use crate::text::{Capped, List};

/// The result of a call that can fail with an [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failure. Each message names its cause and a remedy.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// NVIDIA's library could not be loaded.
    #[error(
        "NVIDIA's Nsight Perf library could not be loaded. Run `nvperf setup`, or set \
         NVPERF_LIB to the library or its folder. Tried:{}",
        List("\n  ", "\n  ", tried)
    )]
    #[non_exhaustive]
    LibraryNotFound {
        /// Each place tried, and why it failed.
        tried: Vec<Attempt>,
    },

    /// Counters were asked of a profiler that has no [`Sdk`](crate::Sdk).
    #[error(
        "counters need NVIDIA's Nsight Perf library, and the profiler has none. Run `nvperf \
         setup`; a builder also needs `Sdk::load()`"
    )]
    NoSdk,

    /// This version of the library lacks a function.
    #[error("NVIDIA's library has no {symbol}. Run `nvperf setup` for a version that has it")]
    #[non_exhaustive]
    MissingSymbol {
        /// The C function.
        symbol: &'static str,
    },

    /// The driver keeps the counters for administrators.
    #[error(
        "{call} was denied access to the GPU's counters (ERR_NVGPUCTRPERM). Allow all \
         users: on Linux put `options nvidia NVreg_RestrictProfilingToAdminUsers=0` in \
         /etc/modprobe.d and reboot, or else run as root; on Windows use the NVIDIA Control \
         Panel's Developer page"
    )]
    #[non_exhaustive]
    PermissionDenied {
        /// The C function.
        call: &'static str,
    },

    /// Something else holds the counters.
    #[error(
        "{call} found the GPU's counters busy. Close the other profiler or monitor (Nsight, \
         DCGM), let another capture finish, or in code call `release` on the other \
         `VulkanProfiler`, and try again"
    )]
    #[non_exhaustive]
    Busy {
        /// The C function.
        call: &'static str,
    },

    /// A call into NVIDIA's library failed.
    #[error("{call} failed with {status}. {}", status.remedy())]
    #[non_exhaustive]
    Sdk {
        /// The C function.
        call: &'static str,
        /// What it returned.
        status: Status,
    },

    /// A Vulkan call failed.
    #[error("{call} failed with VkResult {}. {}", result.code(), result.remedy())]
    #[non_exhaustive]
    Vulkan {
        /// The Vulkan function.
        call: &'static str,
        /// What it returned.
        result: VulkanResult,
    },

    /// An engine cannot run on this device.
    #[error("the {engine} engine cannot run here: {}", List("", "; ", reasons))]
    #[non_exhaustive]
    Unsupported {
        /// The engine.
        engine: Engine,
        /// Each reason.
        reasons: Vec<Refusal>,
    },

    /// The library has no catalogue for a chip, or the name is not that of one chip.
    #[error("{}. The library knows {}", chips::explain(chip, known), List("", ", ", known))]
    #[non_exhaustive]
    UnknownChip {
        /// The name asked for.
        chip: String,
        /// The chips that it knows.
        known: Vec<String>,
    },

    /// One name or more are not metrics of the chip.
    #[error("{}", UnknownName::explain(chip, all))]
    #[non_exhaustive]
    UnknownMetric {
        /// The first of them.
        name: String,
        /// The chip.
        chip: String,
        /// Valid names that resemble it.
        near: Vec<String>,
        /// Each of them, with what is known about it.
        all: Box<[UnknownName]>,
    },

    /// A metric exists, but this engine cannot collect it.
    #[error(
        "the {engine} engine cannot collect {name}{}{} on {chip}. Leave {} out, or try another engine",
        if more.is_empty() { "" } else { ", " },
        Capped(", ", more),
        if more.is_empty() { "it" } else { "them" }
    )]
    #[non_exhaustive]
    Unschedulable {
        /// The metric or raw counter.
        name: String,
        /// The chip.
        chip: String,
        /// The engine.
        engine: Engine,
        /// The further metrics that it cannot collect.
        more: Vec<String>,
    },

    /// A configuration was built from no metrics.
    #[error("no metric was given that this chip can collect. Add one first")]
    NoMetrics,

    /// Live mode or a single frame was asked for metrics that do not fit one pass.
    #[error(
        "live mode and a single frame have one counter frame, and these metrics take {passes}. Ask for fewer"
    )]
    #[non_exhaustive]
    TooManyPasses {
        /// How many passes they take.
        passes: usize,
    },

    /// The counters of a frame's ranges would take more memory than the limit of 2 GiB.
    #[error(
        "these counters would take {} MiB for this many ranges, and the limit is 2,048. Ask for \
         fewer metrics, or push fewer ranges",
        bytes >> 20
    )]
    #[non_exhaustive]
    TooMuchData {
        /// What they would take.
        bytes: usize,
    },

    /// Things from different chips or libraries were used together.
    #[error("{what} belongs to {found}, not {expected}. Make both with the same chip and library")]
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
    #[error("there is no sample {index}: the counter data holds {len}")]
    #[non_exhaustive]
    OutOfBounds {
        /// The index asked for.
        index: usize,
        /// How many there are.
        len: usize,
    },

    /// A frame ended with a range still open.
    #[error("the range {name:?} was pushed and never popped. Call `pop` before `end_frame`")]
    #[non_exhaustive]
    PushWithoutPop {
        /// The range.
        name: String,
    },

    /// A range was popped that was not open.
    #[error(
        "{} was popped while not open. Pop each `push` once, in its own frame",
        name.as_ref().map_or("a range of another frame".into(), |name| format!("the range {name:?}"))
    )]
    #[non_exhaustive]
    PopWithoutPush {
        /// The range, unless it was pushed in another frame.
        name: Option<String>,
    },

    /// A blocking capture got only frames in which no range ran.
    #[error("no range ran in any frame. Push a range, and submit its command buffer in the frame")]
    NoRanges,

    /// The program destroyed its device, or exited, in the middle of a capture.
    #[error("the program ended before the capture had all its frames. Let it run longer")]
    ProgramEnded,

    /// The sampler's times are not on the clock of Vulkan's timestamps.
    #[error(
        "the sampler's clock is not the clock of Vulkan's timestamps on this GPU, so its samples \
         cannot be matched to ranges. Use the native engine"
    )]
    ClockMismatch,

    /// A bounded wait ran out.
    #[error("gave up waiting for {what}. Check that the GPU is not hung, and try again")]
    #[non_exhaustive]
    Timeout {
        /// What was waited for.
        what: &'static str,
    },

    /// A thread could not be started, or ended by a panic.
    #[error("the profiler's thread failed: {cause}. Build a new profiler")]
    #[non_exhaustive]
    Thread {
        /// What happened.
        cause: String,
    },

    /// The profiler was used after `shutdown`.
    #[error("the profiler has been shut down. Build a new one")]
    ShutDown,

    /// This build has the feature `opt-in`, and not `enable`.
    #[error("profiling is compiled out of this build. Turn on nvperf's feature `enable`")]
    CompiledOut,

    /// A library that can run on several graphics APIs is not running on Vulkan.
    #[error("only Vulkan can be profiled, and {cause}")]
    NotVulkan {
        /// What it runs on instead, or why Vulkan does not start.
        cause: String,
    },

    /// A derived column has a bad definition.
    #[error(transparent)]
    Expression(ExpressionError),

    /// The device cannot be given an intercepting profiler.
    #[error(
        "the device was not made through `nvperf::intercept::entry`, has a profiler already, or \
         spans several GPUs"
    )]
    NotIntercepted,

    /// A request has more repeats than [`Request::MAX_REPEATS`].
    #[error("{repeats} repeats are more than the limit of {}. Ask for fewer", Request::MAX_REPEATS)]
    #[non_exhaustive]
    TooManyRepeats {
        /// How many it has.
        repeats: u32,
    },
}

impl Error {
    pub(crate) fn unsupported(engine: Engine, reason: Refusal) -> Self {
        Self::Unsupported { engine, reasons: vec![reason] }
    }

    /// For `map_err` on a Vulkan call.
    pub(crate) fn vulkan(call: &'static str) -> impl Fn(vk::Result) -> Self {
        move |result| Self::Vulkan { call, result: VulkanResult(result.as_raw()) }
    }

    /// Why a profiler has no worker.
    pub(crate) fn stopped() -> Self {
        if crate::ENABLED { Error::ShutDown } else { Error::CompiledOut }
    }

    pub(crate) fn panicked() -> Self {
        Self::Thread { cause: "it panicked".into() }
    }
}

/// What a `Drop` does with a failure.
pub(crate) fn log_failure<T>(result: Result<T>) {
    if let Err(error) = result {
        log::warn!("{error}");
    }
}

/// What a Vulkan call returned, whichever bindings the renderer uses. With ash,
/// `vk::Result::from_raw(result.code())` names it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[doc(alias = "VkResult")]
pub struct VulkanResult(i32);

impl VulkanResult {
    /// The number, as in `VkResult`.
    pub fn code(self) -> i32 {
        self.0
    }

    /// Whether it is `VK_ERROR_DEVICE_LOST`.
    pub(crate) fn is_device_lost(self) -> bool {
        self.0 == vk::Result::ERROR_DEVICE_LOST.as_raw()
    }

    fn remedy(self) -> &'static str {
        match vk::Result::from_raw(self.0) {
            vk::Result::ERROR_DEVICE_LOST => "The device is lost: make a new device and profiler",
            vk::Result::ERROR_OUT_OF_HOST_MEMORY | vk::Result::ERROR_OUT_OF_DEVICE_MEMORY => {
                "Memory ran out: free some, or lower `max_ranges`"
            }
            vk::Result::ERROR_EXTENSION_NOT_PRESENT => "Enable its extension on the instance",
            _ => "Run with the validation layers to find the cause",
        }
    }
}

#[test]
fn each_vulkan_failure_gets_its_own_remedy() {
    for (result, remedy) in [
        (vk::Result::ERROR_DEVICE_LOST, "The device is lost"),
        (vk::Result::ERROR_OUT_OF_HOST_MEMORY, "Memory ran out"),
        (vk::Result::ERROR_OUT_OF_DEVICE_MEMORY, "Memory ran out"),
        (vk::Result::ERROR_EXTENSION_NOT_PRESENT, "Enable its extension"),
        (vk::Result::ERROR_UNKNOWN, "validation layers"),
    ] {
        let message = Error::vulkan("vkCall")(result).to_string();
        assert!(message.contains(remedy), "{message}");
    }
}
