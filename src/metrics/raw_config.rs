//! Scheduling raw counters into passes.

use std::collections::HashSet;
use std::ffi::CString;

use super::scheduler::Scheduler;
use super::{Origin, RawCounter};
use crate::sdk::AlignedBytes;
use crate::{Engine, Error, Result, Sdk};

/// Distinct counter names, in the order that they were added.
#[derive(Debug, Default)]
pub(super) struct CounterSet {
    pub names: Vec<CString>,
    known: HashSet<CString>,
}

impl CounterSet {
    /// Those of `counters` that are not in the set yet.
    pub fn fresh(&self, origin: &Origin, counters: &[RawCounter]) -> Result<Vec<CString>> {
        counters.iter().try_for_each(|counter| origin.check("the counter", &counter.origin))?;
        let names = counters.iter().map(|counter| &counter.name);
        Ok(names.filter(|name| !self.known.contains(*name)).cloned().collect())
    }

    pub fn extend(&mut self, names: Vec<CString>) {
        self.names.extend(names.into_iter().filter(|name| self.known.insert(name.clone())));
    }
}

/// A schedule of raw counters into passes, for one chip and engine.
///
/// It uses the library's `RawCounterConfig` where there is one. Most programs want
/// [`MetricsConfigBuilder`](super::MetricsConfigBuilder) instead.
#[derive(Debug)]
#[doc(alias = "NVPW_RawCounterConfig", alias = "VulkanCreateRawMetricsConfig")]
pub struct RawMetricsConfig {
    origin: Origin,
    engine: Engine,
    availability: Option<AlignedBytes>,
    pub(super) counters: CounterSet,
    /// Holds `counters` in an open pass group. Generating an image uses it up, since counters
    /// added to a second group would take extra passes.
    open: Option<Scheduler>,
}

impl RawMetricsConfig {
    /// Starts an empty schedule. The timing engine has no counters, and is refused.
    pub fn new(sdk: &Sdk, chip: &str, engine: Engine) -> Result<Self> {
        Self::for_device(Origin::new(sdk, chip)?, engine, None)
    }

    pub(super) fn for_device(
        origin: Origin,
        engine: Engine,
        availability: Option<AlignedBytes>,
    ) -> Result<Self> {
        let mut config =
            Self { origin, engine, availability, counters: CounterSet::default(), open: None };
        if engine == Engine::Timing {
            return Err(config.unschedulable("any counter".into()));
        }
        config.open = Some(config.take_scheduler()?);
        Ok(config)
    }

    pub(super) fn unschedulable(&self, name: String) -> Error {
        let (chip, engine) = (self.origin.chip().into(), self.engine);
        Error::Unschedulable { name, chip, engine, more: Vec::new() }
    }

    /// An empty schedule for the same device and engine.
    pub(super) fn sibling(&self) -> Result<Self> {
        Self::for_device(self.origin.clone(), self.engine, self.availability.clone())
    }

    fn take_scheduler(&mut self) -> Result<Scheduler> {
        if let Some(scheduler) = self.open.take() {
            return Ok(scheduler);
        }
        let mut scheduler = Scheduler::new(&self.origin, self.engine)?;
        scheduler.begin(self.availability.as_ref())?;
        scheduler.add(&self.counters.names)?;
        Ok(scheduler)
    }

    /// Schedules all of the counters, or none of them.
    pub fn add_counters(&mut self, counters: &[RawCounter]) -> Result<()> {
        let fresh = self.counters.fresh(&self.origin, counters)?;
        let scheduler = self.take_scheduler()?;
        self.open.insert(scheduler).add(&fresh).map_err(|error| self.as_refusal(error))?;
        self.counters.extend(fresh);
        Ok(())
    }

    pub(super) fn as_refusal(&self, error: Error) -> Error {
        match error {
            Error::Sdk { status, .. } if status.is_refusal() => {
                self.unschedulable("one of these raw counters".into())
            }
            error => error,
        }
    }

    /// Compiles the schedule into its config image, and counts its passes for one nesting level.
    /// More counters can be added afterwards.
    pub fn generate(&mut self) -> Result<(Vec<u8>, usize)> {
        let (image, passes) = self.generate_aligned()?;
        Ok((image.as_bytes().to_vec(), passes))
    }

    pub(super) fn generate_aligned(&mut self) -> Result<(AlignedBytes, usize)> {
        if self.counters.names.is_empty() {
            return Err(Error::NoMetrics);
        }
        self.take_scheduler()?.generate()
    }
}
