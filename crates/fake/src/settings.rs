//! What a test can change about the GPU.

use std::ffi::CStr;

/// What an engine's `IsGpuSupported` answers. Each flag is a reason to refuse.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct Support {
    pub architecture: bool,
    pub sli: bool,
    pub cmp: bool,
    pub wsl: bool,
    pub sku: bool,
    pub virtual_gpu: bool,
    pub confidential_compute: bool,
    pub unexplained: bool,
}

/// How the GPU behaves. By default, both engines work and nothing goes wrong.
#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// Why the sampler is refused.
    pub sampler: Support,
    /// Why the range profiler is refused.
    pub range_profiler: Support,
    /// The major version of NVIDIA's driver.
    pub driver: u32,
    /// The driver is Mesa's NVK.
    pub nvk: bool,
    /// The chip that it claims to be, if not GH100.
    pub chip: Option<&'static CStr>,
    /// The sampler cannot be paced by time, only by a system clock of this many MHz.
    pub system_clock_mhz: Option<u64>,
    /// It can be paced by neither.
    pub no_trigger: bool,
    /// The record buffer holds at most this many samples, whatever is asked for.
    pub most_samples: Option<usize>,
    /// Below this interval, decoding stops for back-pressure.
    pub shortest_interval_ns: u64,
    /// If more than 1, timestamps move in steps of this.
    pub timestamp_step_ns: u64,
    /// Another process holds the counters.
    pub held_elsewhere: bool,
    /// Only administrators may use the counters.
    pub restricted: bool,
    /// If more than 1, the sampler merges this many intervals into each sample.
    pub merged_intervals: u64,
    /// Added to the sampler's times, so that they differ from Vulkan's.
    pub sampler_clock_offset: u64,
    /// The range profiler's passes never finish.
    pub stalled: bool,
    /// Ranges with the same path add up in one result. The headers leave open whether they do.
    pub merge_repeated_paths: bool,
    /// The range profiler keeps at most this many ranges of a pass.
    pub range_limit: Option<usize>,
    /// The `NVPW_Device_ClockSetting` in force; 0 until one is set.
    pub clock_setting: u32,
    /// Another process takes the GPU now and then.
    pub other_process: Option<Bursts>,
    /// Submits follow each other with no pause. An interval passes at each decode.
    pub never_idles: bool,
    /// The SM clock falls under a light load, as an H100's does, and is low at first.
    pub has_governor: bool,
    /// No load raises it.
    pub stays_at_idle_clock: bool,
    /// Draws go on through a wait for an event, as Vulkan allows.
    pub event_wait_does_not_drain: bool,
    /// The compute queue's work counts as synchronous, as in a program with no graphics queue.
    pub compute_queue_is_synchronous: bool,
}

impl Settings {
    /// A Turing card, which has no time trigger.
    pub fn turing() -> Self {
        Self { chip: Some(c"TU104"), system_clock_mhz: Some(750), ..Self::default() }
    }

    /// An Ada card with a small record buffer and a coarse clock, under a compositor.
    pub fn ada() -> Self {
        Self {
            chip: Some(c"AD102"),
            most_samples: Some(2_000_000),
            timestamp_step_ns: 1024,
            other_process: Some(Bursts { period_ns: 16_666_667, length_ns: 200_000 }),
            ..Self::default()
        }
    }

    pub(crate) fn chip(&self) -> &'static CStr {
        self.chip.unwrap_or(c"GH100")
    }
}

/// Work that comes at a steady pace.
#[derive(Clone, Copy, Debug)]
pub struct Bursts {
    /// From the start of one to that of the next.
    pub period_ns: u64,
    /// How long each takes.
    pub length_ns: u64,
}

/// Calls that fail on purpose. A call that releases something still does so; others do nothing.
#[derive(Clone, Debug)]
pub struct Fault {
    /// The function, or `None` for any.
    pub function: Option<&'static str>,
    /// Matching calls that succeed first.
    pub skip: usize,
    /// Matching calls that then fail.
    pub times: usize,
    /// What they return.
    pub status: u32,
}
