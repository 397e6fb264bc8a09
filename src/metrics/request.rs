//! What a user asks a profiler to measure.

use std::time::Duration;

use super::Preset;
use crate::Engine;

/// What to measure, and how. A [`Preset`] converts into one.
///
/// ```
/// use nvperf::{Preset, Request};
///
/// let request = Request::from(Preset::Triage).metric("sm__ctas_launched.sum").repeat(5);
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub struct Request {
    pub(crate) preset: Option<Preset>,
    pub(crate) metrics: Vec<String>,
    pub(crate) engine: Option<Engine>,
    pub(crate) repeats: u32,
    pub(crate) pipeline_statistics: bool,
    pub(crate) live_interval: Duration,
}

impl Request {
    /// Durations alone, from the timing engine.
    pub fn timing() -> Self {
        Self {
            preset: None,
            metrics: Vec::new(),
            engine: None,
            repeats: 1,
            pipeline_statistics: false,
            live_interval: Duration::from_micros(100),
        }
    }

    /// These metrics, named as for [`metric`](Self::metric). One that the chip lacks is an error.
    pub fn metrics<N: Into<String>>(names: impl IntoIterator<Item = N>) -> Self {
        names.into_iter().fold(Self::timing(), Self::metric)
    }

    /// Adds a metric by NVIDIA's full name or a preset's stable name. One that the chip lacks is an error.
    pub fn metric(mut self, name: impl Into<String>) -> Self {
        let name = name.into();
        if !self.metrics.contains(&name) {
            self.metrics.push(name);
        }
        self
    }

    /// Uses this engine or fails. Otherwise the first of [`Engine::ALL`] that can run is used.
    pub fn engine(mut self, engine: Engine) -> Self {
        self.engine = Some(engine);
        self
    }

    /// Captures this many times, and gives each value's median and spread. Not for live mode.
    pub fn repeat(mut self, times: u32) -> Self {
        self.repeats = times.max(1);
        self
    }

    /// Adds Vulkan's pipeline statistics, for the ranges opened with
    /// [`Recorder::leaf`](crate::vulkan::Recorder::leaf).
    pub fn pipeline_statistics(mut self) -> Self {
        self.pipeline_statistics = true;
        self
    }

    /// Sets the time between live mode's samples: 100 us by default, from 20 us to 10 ms. A shorter
    /// one separates short ranges better, and costs the worker more.
    pub fn live_interval(mut self, interval: Duration) -> Self {
        self.live_interval = interval.clamp(Duration::from_micros(20), Duration::from_millis(10));
        self
    }

    pub(crate) fn wants_counters(&self) -> bool {
        self.preset.is_some() || !self.metrics.is_empty()
    }
}

impl From<Preset> for Request {
    fn from(preset: Preset) -> Self {
        Self { preset: Some(preset), ..Self::timing() }
    }
}

impl From<&Request> for Request {
    fn from(request: &Request) -> Self {
        request.clone()
    }
}
