//! What a user asks a profiler to measure.

use std::collections::BTreeSet;
use std::time::Duration;

use super::presets::Entry;
use super::split::is_definition;
use super::{Needs, Preset};
use crate::capture::derived::{Derived, MAX_DERIVED, TIMES};
use crate::capture::{ExpressionError, STATISTICS};
use crate::{Engine, Error};

/// Which pipeline statistics to count.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stages {
    All,
    FragmentAndCompute,
}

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
    /// In the order of [`Preset::ALL`].
    pub(crate) presets: Vec<Preset>,
    pub(crate) metrics: Vec<String>,
    /// Stable names of further metrics, which are skipped where the chip lacks them.
    pub(crate) optional: Vec<&'static str>,
    /// The same names, so that a long list is not searched for each.
    named: BTreeSet<String>,
    derived: Vec<Result<Derived, ExpressionError>>,
    pub(crate) engine: Option<Engine>,
    pub(crate) repeats: u32,
    pub(crate) warms_clocks: bool,
    pub(crate) pipeline_statistics: Option<Stages>,
    pub(crate) raw_samples: bool,
    pub(crate) live_interval: Duration,
    /// How long that frame can take, if there is to be only one.
    pub(crate) single_frame: Option<Duration>,
    pub(crate) label: Option<String>,
    #[cfg(feature = "tracy-remote")]
    pub(crate) tracy: bool,
}

impl Request {
    /// The most that [`repeat`](Self::repeat) takes.
    pub const MAX_REPEATS: u32 = 10_000;

    /// Durations alone, from the timing engine.
    pub fn timing() -> Self {
        Self {
            presets: Vec::new(),
            metrics: Vec::new(),
            optional: Vec::new(),
            named: BTreeSet::new(),
            derived: Vec::new(),
            engine: None,
            repeats: 1,
            warms_clocks: true,
            pipeline_statistics: None,
            raw_samples: false,
            live_interval: Duration::from_micros(100),
            single_frame: None,
            label: None,
            #[cfg(feature = "tracy-remote")]
            tracy: false,
        }
    }

    /// These metrics, named as for [`metric`](Self::metric). One that the chip lacks is an error.
    pub fn metrics<N: Into<String>>(names: impl IntoIterator<Item = N>) -> Self {
        names.into_iter().fold(Self::timing(), Self::metric)
    }

    /// Adds a metric by NVIDIA's name or a preset's stable name, in any letter case. With no suffix it
    /// gets the usual one of its kind. One that the chip lacks is an error.
    ///
    /// `name = expression` adds a [derived column](crate::Capture::derive), and the metrics that it uses.
    pub fn metric(mut self, name: impl Into<String>) -> Self {
        let name = name.into();
        if is_definition(&name) {
            return self.derive(&name);
        }
        if self.named.insert(name.clone()) {
            self.metrics.push(name);
        }
        self
    }

    /// Adds a [derived column](crate::Capture::derive) such as `"gb_per_s = dram_read_bytes /
    /// duration_ns"`, and the metrics that it uses. A bad definition fails the request.
    pub fn derive(mut self, definition: &str) -> Self {
        let derived = Derived::parse(definition);
        // Past the limit the request has failed already.
        if self.derived.len() > MAX_DERIVED || self.derived.contains(&derived) {
            return self;
        }
        let is_taken =
            |name: &str| Entry::named(name).is_some() || name.contains("__") || self.computes(name);
        let derived = derived.and_then(|derived| match derived.name() {
            _ if self.derived.len() >= MAX_DERIVED => Err(derived.too_many()),
            name if is_taken(name) => Err(derived.name_taken()),
            _ => Ok(derived),
        });
        for (operand, _) in derived.iter().flat_map(Derived::operands) {
            if !self.computes(operand) {
                self = self.metric(operand);
            }
        }
        self.derived.push(derived);
        self
    }

    /// Whether a column of this name comes from elsewhere than the counters.
    fn computes(&self, name: &str) -> bool {
        let statistics = STATISTICS.iter().map(|(name, _)| *name);
        let derived = self.derived().map(Derived::name);
        TIMES.into_iter().chain(statistics).chain(derived).any(|it| it.eq_ignore_ascii_case(name))
    }

    /// Adds another preset's metrics. `shader` and `memory` sharpen the verdicts of `triage`.
    pub fn preset(mut self, preset: Preset) -> Self {
        let wanted = Preset::ALL.iter().filter(|it| **it == preset || self.presets.contains(it));
        self.presets = wanted.copied().collect();
        self
    }

    /// Uses this engine or fails. Otherwise the first of [`Engine::ALL`] that can run is used.
    pub fn engine(mut self, engine: Engine) -> Self {
        self.engine = Some(engine);
        self
    }

    /// Captures this many times, and gives each value's median and spread. Not for live mode.
    /// More than [`MAX_REPEATS`](Self::MAX_REPEATS) fail the request.
    pub fn repeat(mut self, times: u32) -> Self {
        self.repeats = times.max(1);
        self
    }

    /// Measures at whatever clock the program gets, as live mode always does.
    ///
    /// Otherwise a capture first brings the GPU's clock up, with 0.4 s of work of its own on the
    /// queue, and repeats that before any frame that comes over 1.2 s later. A GPU under a light
    /// load runs several times slower, and other units hold it back then.
    pub fn clocks_as_is(mut self) -> Self {
        self.warms_clocks = false;
        self
    }

    /// Adds Vulkan's pipeline statistics, for the ranges opened with
    /// [`Recorder::leaf`](crate::vulkan::Recorder::leaf).
    pub fn pipeline_statistics(mut self) -> Self {
        self.pipeline_statistics = Some(Stages::All);
        self
    }

    /// Like [`pipeline_statistics`](Self::pipeline_statistics), with only those of fragment and
    /// compute shaders. Vulkan allows no others around a mesh shader's draw.
    pub fn mesh_pipeline_statistics(mut self) -> Self {
        self.pipeline_statistics = Some(Stages::FragmentAndCompute);
        self
    }

    /// Keeps each of the sampled engine's samples, up to 16 MiB a frame, as
    /// [`Capture::raw_samples`](crate::Capture::raw_samples). They are for finding a fault in this crate.
    pub fn keep_raw_samples(mut self) -> Self {
        self.raw_samples = true;
        self
    }

    /// Sets the time between live mode's samples: 100 us by default, from 20 us to 10 ms. A shorter
    /// one separates short ranges better, and costs the worker more. If that keeps losing frames,
    /// the interval becomes four times as long.
    pub fn live_interval(mut self, interval: Duration) -> Self {
        self.live_interval = interval.clamp(Duration::from_micros(20), Duration::from_millis(10));
        self
    }

    /// Takes everything from one frame, so that nothing need be held still: for a scene that moves,
    /// or work that runs once. Not for live mode or the native engine.
    ///
    /// The metrics must fit one pass. Durations are then [times alone](crate::capture::Range::alone_ns),
    /// and a range that other work disturbs is not taken again. `longest` is the most time from the
    /// frame's `begin_frame` until the GPU has finished it, up to 60 s: counters past that may be
    /// missing, and a long time makes for coarse samples.
    pub fn single_frame(mut self, longest: Duration) -> Self {
        self.single_frame = Some(longest.min(Duration::from_secs(60)));
        self
    }

    /// Names the request. Its result carries the name, as [`Capture::label`](crate::Capture::label)
    /// or [`Failure::label`](crate::Failure::label), and so does each frame of live mode.
    pub fn label(mut self, label: impl Into<String>) -> Self {
        self.label = Some(label.into());
        self
    }

    /// Has live mode send each frame to a connected Tracy: its ranges as GPU zones, and its counters
    /// as plots. It needs the feature `tracy`, or `tracy-remote`.
    ///
    /// Each queue has a context. The frame's busy time and each counter become a plot, such as
    /// `GPU dram_throughput`. They are sent only while a viewer is connected.
    ///
    /// - Zones line up with the CPU's if the device has calibrated timestamps. Otherwise they lie
    ///   late, by the time that a frame takes to be read. A plot's point lies where its frame was
    ///   read.
    /// - The client listens on loopback only. For a viewer on another machine, take the feature
    ///   `tracy-remote` in place of `tracy`.
    /// - It is the program's own client, `tracy-client` 0.18.4 to 0.19 (0.18.5 has run), and needs
    ///   a C++ compiler. `cargo tree -i tracy-client-sys` must show one version, which sets the
    ///   viewer's. We turn on only its features `enable` and `only-localhost`. So it listens from
    ///   the start of the program, unless you add `manual-lifetime`.
    /// - Zones must nest, so a range that outlasts the one it begins in is cut. A name is cut to 1
    ///   KiB. Tracy itself takes 32,767 different names and 255 contexts.
    #[cfg(feature = "tracy-remote")]
    pub fn tracy(mut self) -> Self {
        self.tracy = true;
        self
    }

    /// For these metrics alone, once, on that engine and at this request's clocks.
    pub(crate) fn follow_up(&self, engine: Engine, optional: Vec<&'static str>) -> Self {
        Self { optional, warms_clocks: self.warms_clocks, ..Self::timing().engine(engine) }
    }

    pub(crate) fn is_follow_up(&self) -> bool {
        !self.optional.is_empty()
    }

    pub(crate) fn derived(&self) -> impl Iterator<Item = &Derived> {
        self.derived.iter().flatten()
    }

    /// Fails on too many repeats, and on the first bad definition.
    pub(crate) fn check(&self) -> crate::Result<()> {
        if self.repeats > Self::MAX_REPEATS {
            return Err(Error::TooManyRepeats { repeats: self.repeats });
        }
        let mut errors = self.derived.iter().filter_map(|derived| derived.as_ref().err());
        errors.next().map_or(Ok(()), |error| Err(Error::Expression(error.clone())))
    }

    pub(crate) fn needs(&self) -> Needs {
        let one_pass = self.single_frame.is_some() || self.presets == [Preset::Live];
        Needs { one_pass, ..Needs::default() }
    }

    pub(crate) fn wants_counters(&self) -> bool {
        !self.presets.is_empty() || !self.metrics.is_empty() || !self.optional.is_empty()
    }
}

impl From<Preset> for Request {
    fn from(preset: Preset) -> Self {
        Self::timing().preset(preset)
    }
}

impl From<&Request> for Request {
    fn from(request: &Request) -> Self {
        request.clone()
    }
}
