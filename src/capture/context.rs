//! The circumstances of a capture.

use std::fmt;

/// A way of measuring ranges.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(
    feature = "json",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "snake_case")
)]
#[non_exhaustive]
pub enum Engine {
    /// NVIDIA's periodic sampler, matched to ranges by Vulkan timestamps.
    Sampled,
    /// NVIDIA's range profiler.
    Native,
    /// Vulkan timestamps alone: any device, durations only.
    Timing,
}

impl Engine {
    /// Every engine, in the order that a request tries them.
    pub const ALL: &[Engine] = &[Engine::Sampled, Engine::Native, Engine::Timing];

    /// The name in files and on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Engine::Sampled => "sampled",
            Engine::Native => "native",
            Engine::Timing => "timing",
        }
    }
}

impl fmt::Display for Engine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// Whether the GPU's clocks were free to move.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(
    feature = "json",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "snake_case")
)]
#[non_exhaustive]
pub enum ClockState {
    /// The driver chooses the clocks.
    Unlocked,
    /// Locked to the base clocks of the rated power.
    LockedToBase,
    /// Locked to the boost clocks.
    LockedToBoost,
    /// Nothing could be asked, or the driver did not say.
    #[default]
    #[cfg_attr(feature = "json", serde(other))]
    Unknown,
}

impl fmt::Display for ClockState {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            ClockState::Unknown => "unknown",
            ClockState::Unlocked => "unlocked",
            ClockState::LockedToBase => "locked to base",
            ClockState::LockedToBoost => "locked to boost",
        })
    }
}

/// The GPU and software that a capture was taken with.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "json", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Device {
    /// Vulkan's name for the device.
    pub name: String,
    /// NVIDIA's name for the chip, such as `AD102`.
    pub chip: Option<String>,
    /// The driver's version.
    pub driver: String,
    /// The version of NVIDIA's library, such as `2026.4.1`.
    pub library: Option<String>,
    /// The state of the clocks when the capture began.
    pub clocks: ClockState,
    /// How many SMs it has, where Vulkan says.
    #[cfg_attr(feature = "json", serde(skip_serializing_if = "Option::is_none"))]
    pub sm_count: Option<u32>,
}

/// An engine that could not run.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "json", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct PassedOver {
    /// The engine.
    pub engine: Engine,
    /// The cause and its remedy.
    pub reason: String,
}

/// A metric that was left out.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "json", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Skipped {
    /// The name that it was asked for by.
    pub name: String,
    /// Why it was left out.
    pub reason: String,
}

/// The GPU time of a whole frame on the profiler's queue, without the profiler's own time.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "json", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct FrameTimes {
    /// Which `begin_frame` call it was, counted from 0.
    pub number: u64,
    /// From `begin_frame` to `end_frame` on the queue, waits for the CPU and swapchain included.
    /// Ranges of other queues that lie outside that extend it.
    pub elapsed_ns: u64,
    /// The part of that time in which any queue was inside a range.
    pub busy_ns: u64,
    /// What the timestamps of its ranges added to the frame, and was taken out of every time. The
    /// frame may be longer still, where they kept work from overlapping. Measured on NVIDIA only.
    #[cfg_attr(feature = "json", serde(skip_serializing_if = "Option::is_none"))]
    pub added_ns: Option<u64>,
    /// The busy time of the later frame in which probes counted [lines](super::Capture::lines).
    #[cfg_attr(feature = "json", serde(skip_serializing_if = "Option::is_none"))]
    pub probed_busy_ns: Option<u64>,
    /// What the GPU's clock moves by, as far as the frame's timestamps show.
    #[cfg_attr(feature = "json", serde(skip_serializing_if = "Option::is_none"))]
    pub clock_step_ns: Option<u64>,
    /// What the GPU's clock read where the [starts](super::Range::start_ns) of ranges count from.
    #[cfg_attr(feature = "json", serde(skip_serializing_if = "Option::is_none"))]
    pub gpu_start_ns: Option<u64>,
    /// That clock beside the CPU's, if the device has `VK_EXT_calibrated_timestamps` enabled.
    #[cfg_attr(feature = "json", serde(skip_serializing_if = "Option::is_none"))]
    pub calibration: Option<Calibration>,
}

impl FrameTimes {
    /// [`gpu_start_ns`](Self::gpu_start_ns) on the [CPU's clock](crate::sdk::cpu_clock_ns).
    pub fn cpu_start_ns(&self) -> Option<u64> {
        let Calibration { gpu_ns, cpu_ns, .. } = self.calibration?;
        cpu_ns.checked_add(self.gpu_start_ns?)?.checked_sub(gpu_ns)
    }
}

/// One moment near a frame, on the GPU's clock and on the CPU's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "json", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Calibration {
    /// On the clock of Vulkan's timestamps.
    pub gpu_ns: u64,
    /// On the [CPU's clock](crate::sdk::cpu_clock_ns).
    pub cpu_ns: u64,
    /// The most that the two readings can lie apart.
    pub deviation_ns: u64,
}

/// How the sampled engine ran.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "json", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Sampling {
    /// The time between samples.
    pub interval_ns: u64,
    /// How much the idle gaps at range boundaries lengthened a counter frame.
    pub gaps_ns: u64,
    /// How active the SMs were in the part of the frame outside all ranges, where measured.
    pub sm_active_outside_percent: Option<f64>,
    /// How many gaps held work that no other queue or process explains.
    #[cfg_attr(feature = "json", serde(default, skip_serializing_if = "is_zero"))]
    pub busy_gaps: u64,
    /// How many further frames were measured, to take disturbed ranges again.
    #[cfg_attr(feature = "json", serde(default, skip_serializing_if = "is_zero"))]
    pub retakes: u64,
    /// How many frames the program has had since live mode began, up to this one.
    #[cfg_attr(feature = "json", serde(default, skip_serializing_if = "is_zero"))]
    pub live_frames: u64,
}

#[cfg(feature = "json")]
fn is_zero(count: &u64) -> bool {
    *count == 0
}

/// Data that did not reach the capture. All zero in a healthy one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "json", derive(serde::Serialize, serde::Deserialize), serde(default))]
#[non_exhaustive]
pub struct Losses {
    /// Ranges past the capacity or the depth limit, or dropped by NVIDIA's range profiler.
    pub dropped_ranges: u64,
    /// Bytes that did not fit the range profiler's trace buffer.
    pub dropped_trace_bytes: u64,
    /// Samples that the hardware merged because the interval was too short.
    pub merged_samples: u64,
    /// Times that the sampler's record buffer filled up.
    pub overflows: u64,
    /// Live frames lost since the previous one that was delivered.
    pub lost_frames: u64,
    /// Of all the [frames since live mode began](Sampling::live_frames), those that got no
    /// counters, or not all of them.
    #[cfg_attr(feature = "json", serde(skip_serializing_if = "is_zero"))]
    pub frames_without_counters: u64,
}

impl Losses {
    /// Whether nothing was lost.
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    pub(super) fn plus(self, other: Self) -> Self {
        Self {
            dropped_ranges: self.dropped_ranges.saturating_add(other.dropped_ranges),
            dropped_trace_bytes: self.dropped_trace_bytes.saturating_add(other.dropped_trace_bytes),
            merged_samples: self.merged_samples.saturating_add(other.merged_samples),
            overflows: self.overflows.saturating_add(other.overflows),
            lost_frames: self.lost_frames.saturating_add(other.lost_frames),
            // Each counts from the start of live mode.
            frames_without_counters: self
                .frames_without_counters
                .max(other.frames_without_counters),
        }
    }
}
