//! All that one copy of the library knows.

use std::collections::HashMap;
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

use crate::counters::{Configs, RequestKey};
use crate::governor::{FULL_MHZ, Governor};
use crate::outcome::{Failure, Outcome, rule};
use crate::pass::Session;
use crate::ring::Ring;
use crate::settings::{Fault, Settings, Support};
use crate::sys;
use crate::timeline::Timeline;

/// Not 0, which a caller might pass without having asked.
pub(crate) const DEVICE_INDEX: usize = 2;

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
    /// Why each decode of samples stopped.
    pub decode_stops: Vec<u32>,
    /// How many timestamps the GPU has written.
    pub timestamps_written: u64,
    pub(crate) initialized: bool,
    pub(crate) driver_loaded: bool,
    /// The call that made each live object, by address.
    pub(crate) objects: HashMap<usize, &'static str>,
    pub(crate) metric_names: HashMap<RequestKey, String>,
    pub(crate) configs: Configs,
    pub(crate) timeline: Timeline,
    pub(crate) governor: Governor,
    pub(crate) sampler: Option<Ring>,
    pub(crate) range_profiler: Option<Session>,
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

    /// Brings the sampler up to the present.
    pub(crate) fn sample(&mut self) {
        let sm_mhz = self.sm_mhz();
        if let Some(ring) = &mut self.sampler {
            ring.advance(self.timeline.now, self.settings.merged_intervals.max(1), sm_mhz);
        }
    }

    /// The SM clock now.
    pub(crate) fn sm_mhz(&self) -> u64 {
        if self.settings.has_governor { self.governor.sm_mhz(self.timeline.now) } else { FULL_MHZ }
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
        rule(index == DEVICE_INDEX, "the device index must come from the library")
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
