//! All that one copy of the library knows.

use std::collections::HashMap;
use std::ffi::CStr;
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

use crate::configs::Configs;
use crate::evaluation::RequestKey;
use crate::ring::Ring;
use crate::timeline::Timeline;
use crate::{range_profiler, sys};

static STATE: LazyLock<Mutex<State>> = LazyLock::new(Mutex::default);

#[unsafe(no_mangle)]
extern "C" fn nvperf_fake_state() -> &'static Mutex<State> {
    &STATE
}

pub(crate) fn lock() -> MutexGuard<'static, State> {
    STATE.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Stands for a thread that has called the SDK, until it ends.
struct Caller;

impl Drop for Caller {
    fn drop(&mut self) {
        lock().callers -= 1;
    }
}

pub(crate) fn count_this_thread() {
    thread_local! {
        static CALLER: Caller = {
            lock().callers += 1;
            Caller
        };
    }
    CALLER.with(|_| ());
}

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

/// The state of one copy of the library.
#[derive(Default)]
pub struct State {
    /// How the GPU behaves.
    pub settings: Settings,
    /// The calls still to fail.
    pub fault: Option<Fault>,
    /// Every SDK call so far.
    pub calls: Vec<&'static str>,
    /// The calls that were made to fail.
    pub failed: Vec<&'static str>,
    /// The rules that callers broke.
    pub violations: Vec<String>,
    pub(crate) initialized: bool,
    pub(crate) driver_loaded: bool,
    /// The call that made each live object, by address.
    pub(crate) objects: HashMap<usize, &'static str>,
    pub(crate) metric_names: HashMap<RequestKey, String>,
    pub(crate) configs: Configs,
    pub(crate) timeline: Timeline,
    pub(crate) sampler: Option<Ring>,
    pub(crate) range_profiler: Option<range_profiler::Session>,
    callers: usize,
    pub(crate) service_threads: usize,
    /// A service call has returned because its session ended, and no other has begun.
    pub(crate) service_saw_the_end: bool,
}

impl State {
    /// Lets simulated time pass with the GPU idle.
    pub fn idle(&mut self, nanoseconds: u64) {
        self.timeline.now += nanoseconds;
        self.sample();
    }

    /// Makes the sampler's record buffer overflow now.
    pub fn overflow(&mut self) {
        self.sampler.as_mut().expect("a sampler session is open").overflowed = true;
    }

    /// How often a function was called.
    pub fn count(&self, function: &str) -> usize {
        self.calls.iter().filter(|call| **call == function).count()
    }

    /// The objects, sessions and calling threads that have not ended, but for the test's thread.
    pub fn live_objects(&self) -> Vec<&'static str> {
        let mut live: Vec<_> = self.objects.values().copied().collect();
        live.extend(self.sampler.as_ref().map(|_| "sampler session"));
        live.extend(self.range_profiler.as_ref().map(|_| "range profiler session"));
        live.extend(std::iter::repeat_n("thread", self.callers.saturating_sub(1)));
        live
    }

    /// Logs a call, and gives the status that it is to fail with.
    pub(crate) fn enter(&mut self, function: &'static str) -> Option<u32> {
        self.calls.push(function);
        let fault = self.fault.as_mut().filter(|f| f.function.is_none_or(|f| f == function))?;
        if fault.skip > 0 {
            fault.skip -= 1;
            return None;
        }
        fault.times = fault.times.checked_sub(1)?;
        self.failed.push(function);
        Some(fault.status)
    }

    pub(crate) fn check_device(&self, index: usize) -> Outcome {
        rule(self.driver_loaded, "the driver must be loaded first")?;
        rule(index == crate::device::INDEX, "the device index must come from the library")
    }

    /// Whether a session could take the counters now.
    pub(crate) fn check_counters_free(&self, support: Support) -> Outcome {
        let status = if support != Support::default() {
            sys::NVPA_STATUS_UNSUPPORTED_GPU
        } else if self.settings.restricted {
            sys::NVPA_STATUS_INSUFFICIENT_PRIVILEGE
        } else if self.settings.held_elsewhere {
            sys::NVPA_STATUS_RESOURCE_UNAVAILABLE
        } else if self.sampler.is_some() || self.range_profiler.is_some() {
            sys::NVPA_STATUS_INVALID_CONTEXT_STATE
        } else {
            return Ok(());
        };
        Err(Failure::Status(status))
    }
}

pub(crate) enum Failure {
    /// What the real library may answer a correct caller.
    Status(u32),
    /// The caller broke this rule.
    Violation(&'static str),
}

pub(crate) type Outcome<T = ()> = Result<T, Failure>;

pub(crate) fn rule(kept: bool, text: &'static str) -> Outcome {
    if kept { Ok(()) } else { Err(Failure::Violation(text)) }
}

pub(crate) fn check_aligned(bytes: *const u8) -> Outcome {
    rule(!bytes.is_null() && bytes.cast::<u64>().is_aligned(), "buffers must be 8-byte aligned")
}
