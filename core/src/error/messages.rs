//! What each [`Error`] says. Written out, because a derive macro would add its own build time to
//! every dependent's.

use std::fmt;

use super::Error;

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::LibraryNotFound { tried } => write!(
                f,
                "NVIDIA's Nsight Perf library could not be loaded. Run `nvperf setup`, or set \
                 NVPERF_LIB to the library or its folder. Tried:{}",
                List("\n  ", "\n  ", tried)
            ),
            Self::NoSdk => f.write_str(
                "counters need NVIDIA's Nsight Perf library, and the profiler was built without \
                 it. Run `nvperf setup`, and give the builder `Sdk::load()`",
            ),
            Self::MissingSymbol { symbol } => write!(
                f,
                "NVIDIA's library has no {symbol}. Run `nvperf setup` for a version that has it"
            ),
            Self::PermissionDenied { call } => write!(
                f,
                "{call} was denied access to the GPU's counters (ERR_NVGPUCTRPERM). Run as \
                 administrator, or allow all users: on Linux put \
                 `options nvidia NVreg_RestrictProfilingToAdminUsers=0` in /etc/modprobe.d and \
                 reboot; on Windows use the NVIDIA Control Panel's Developer page"
            ),
            Self::Busy { call } => write!(
                f,
                "{call} found the GPU's counters busy. Close the other profiler or monitor \
                 (Nsight, DCGM), or call `release` on the other `VulkanProfiler`, and try again"
            ),
            Self::Sdk { call, status } => {
                write!(f, "{call} failed with {status}. {}", status.remedy())
            }
            Self::Vulkan { call, result } => {
                write!(f, "{call} failed with VkResult {}. {}", result.code(), result.remedy())
            }
            Self::Unsupported { engine, reasons } => {
                write!(f, "the {engine} engine cannot run here: {}", List("", "; ", reasons))
            }
            Self::UnknownChip { chip, known } => write!(
                f,
                "NVIDIA's library does not know the chip {chip:?}. Use a newer library, or one \
                 of: {}",
                List("", ", ", known)
            ),
            Self::UnknownMetric { name, chip, near } => {
                write!(f, "{chip} has no metric {name:?}. ")?;
                if !near.is_empty() {
                    write!(f, "Did you mean {}? ", List("", ", ", near))?;
                }
                write!(f, "`nvperf metrics --chip {chip}` lists them all")
            }
            Self::Unschedulable { name, chip, engine } => write!(
                f,
                "the {engine} engine cannot collect {name} on {chip}. Leave it out, or try \
                 another engine"
            ),
            Self::NoMetrics => {
                f.write_str("no metric was given that this chip can collect. Add one first")
            }
            Self::TooManyPasses { passes } => write!(
                f,
                "live mode collects one pass, and these metrics take {passes}. Ask for fewer"
            ),
            Self::TooMuchData { bytes } => write!(
                f,
                "these counters would take {} MiB for this many ranges, and the limit is 2,048. \
                 Ask for fewer metrics, or push fewer ranges",
                bytes >> 20
            ),
            Self::Mismatch { what, found, expected } => write!(
                f,
                "{what} belongs to {found}, not {expected}. Make both with the same chip and \
                 library"
            ),
            Self::OutOfBounds { index, len } => {
                write!(f, "there is no sample {index}: the counter data holds {len}")
            }
            Self::PushWithoutPop { name } => write!(
                f,
                "the range {name:?} was pushed and never popped. Call `pop` before `end_frame`"
            ),
            Self::PopWithoutPush { name } => {
                match name {
                    Some(name) => write!(f, "the range {name:?}")?,
                    None => f.write_str("a range of another frame")?,
                }
                f.write_str(" was popped while not open. Pop each `push` once, in its own frame")
            }
            Self::NoRanges => f.write_str(
                "no range ran in any frame. Push a range, and submit its command buffer in the \
                 frame",
            ),
            Self::ClockMismatch => f.write_str(
                "the sampler's clock is not the clock of Vulkan's timestamps on this GPU, so its \
                 samples cannot be matched to ranges. Use the native engine",
            ),
            Self::Timeout { what } => write!(
                f,
                "gave up waiting for {what}. Check that the GPU is not hung, and try again"
            ),
            Self::Thread { cause } => {
                write!(f, "the profiler's thread failed: {cause}. Build a new profiler")
            }
            Self::ShutDown => f.write_str("the profiler has been shut down. Build a new one"),
        }
    }
}

/// What goes before the first item, what goes between two, and the items.
pub(crate) struct List<'a, T>(pub &'a str, pub &'a str, pub &'a [T]);

impl<T: fmt::Display> fmt::Display for List<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let List(mut separator, between, items) = *self;
        for item in items {
            write!(f, "{separator}{item}")?;
            separator = between;
        }
        Ok(())
    }
}
