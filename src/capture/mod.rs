//! What a profiler measured, as plain data that needs neither Vulkan nor NVIDIA's library.
#![forbid(unsafe_code)]

mod clock_rates;
mod command;
#[cfg(feature = "json")]
mod comparison;
mod context;
pub(crate) mod derived;
mod diagnosis;
#[cfg(feature = "json")]
pub(crate) mod file;
pub(crate) mod history;
mod hot_lines;
mod lines;
pub(crate) mod matching;
pub(crate) mod median;
mod occupancy;
mod overview;
pub(crate) mod pipeline;
mod range;
#[cfg(any(feature = "json", feature = "monitor"))]
mod readings;
mod rhythm;
mod scaling;
#[cfg(feature = "json")]
mod sweep;
#[cfg(test)]
pub(crate) mod testing;
mod totals;
pub(crate) mod tree;
mod value;

pub(crate) use clock_rates::STEADY_CLOCK;
pub use clock_rates::{ClockRates, FrameClocks};
pub use command::Command;
#[cfg(feature = "json")]
pub use comparison::{
    Change, Compared, Comparison, Exemption, Explanation, Former, FrameChange, Gate, GroupChange,
    MetricChange, Outcome, RangeChange, ShaderChange,
};
pub use context::{
    Calibration, ClockState, Device, Engine, FrameTimes, Losses, PassedOver, Sampling, Skipped,
};
pub use derived::ExpressionError;
pub use diagnosis::{Cause, Diagnosis, Evidence, Limiter, Outlook, Verdict};
pub(crate) use diagnosis::{Judgement, Rules};
#[cfg(feature = "json")]
pub use file::{FormatError, LoadError};
pub(crate) use hot_lines::Ranking;
pub use hot_lines::{HotLine, LineFault};
pub use lines::{Counts, Line, ShaderLines, SourceFile};
pub use median::MedianError;
pub use occupancy::{Occupancy, OccupancyCurve, OccupancyStudy, Resource};
pub use overview::{Overview, Recent, Row};
pub use pipeline::{Constant, Pipeline, Shader, Statistic};
pub use range::Range;
pub(crate) use range::RangeData;
#[cfg(any(feature = "json", feature = "monitor"))]
pub use readings::{Readings, Sensor, Summary, Throttle, Throttling};
pub use rhythm::Rhythm;
pub(crate) use scaling::Scaling;
#[cfg(feature = "json")]
pub use sweep::Saved;
#[cfg(feature = "json")]
pub use sweep::{
    CaseChange, Estimate, Sweep, SweepCase, SweepComparison, SweepCounter, SweepFailure,
};
pub use totals::{Finding, Group, Totals};
pub(crate) use value::{BOUNDARY_ERROR_NS, EXACT_TIME_ERROR, STATISTICS};
pub use value::{Column, Quality, Reason, Tracks, Value};

/// The deepest nesting that a capture holds. Deeper ranges are dropped and counted.
pub(crate) const MAX_DEPTH: usize = 256;

/// One frame's ranges, with their durations and counter values.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Capture {
    /// The [label](crate::Request::label) of the request that it answers.
    pub label: Option<String>,
    /// Where it was measured.
    pub device: Device,
    /// The engine that measured it.
    pub engine: Engine,
    /// The engines that come earlier in the default order, and why each did not run.
    pub passed_over: Vec<PassedOver>,
    /// Metrics of the request that this chip or engine cannot give.
    pub skipped: Vec<Skipped>,
    /// The kinds of other work on the GPU that this chip or engine cannot see. A range that such
    /// work disturbed may still read as exact.
    pub unwatched: Vec<Reason>,
    /// The frame as a whole.
    pub frame: FrameTimes,
    /// Whether it is a frame at all, and how it stands among the program's others.
    pub rhythm: Rhythm,
    /// How many frames collected counters, for each repeat.
    pub passes: u32,
    /// How many more collected the counters that its findings called for, once.
    pub further_passes: u32,
    /// Whether [lines](Self::lines) were asked for, so that its pipelines had probed twins.
    pub has_twins: bool,
    /// How many captures the values are the median of.
    pub repeats: u32,
    /// How the sampled engine was set up.
    pub sampling: Option<Sampling>,
    /// How fast the GPU ran.
    pub clock_rates: ClockRates,
    /// What was lost on the way.
    pub losses: Losses,
    /// For how long the program was held so that it could be taken.
    pub held_ns: u64,
    /// The card's sensors while it was taken, if the profiler had a monitor.
    #[cfg(any(feature = "json", feature = "monitor"))]
    pub readings: Option<Readings>,
    pub(crate) columns: Vec<Column>,
    /// The metrics that its request had by name, apart from presets.
    pub(crate) named_metrics: Vec<String>,
    /// Depth first, so that a parent comes right before its descendants.
    pub(crate) ranges: Vec<RangeData>,
    pub(crate) lines: Vec<ShaderLines>,
    pub(crate) tracks: Option<Tracks>,
    pub(crate) raw_samples: Vec<String>,
    /// One for each range, or empty if none has one.
    pub(crate) theoretical: Vec<Option<Occupancy>>,
}

impl Capture {
    pub(crate) fn new(device: Device, engine: Engine) -> Self {
        Self {
            label: None,
            device,
            engine,
            passed_over: Vec::new(),
            skipped: Vec::new(),
            unwatched: Reason::OTHER_WORK.into(),
            frame: FrameTimes::default(),
            rhythm: Rhythm::default(),
            passes: 0,
            further_passes: 0,
            has_twins: false,
            repeats: 1,
            sampling: None,
            clock_rates: ClockRates::default(),
            losses: Losses::default(),
            held_ns: 0,
            columns: Vec::new(),
            named_metrics: Vec::new(),
            ranges: Vec::new(),
            lines: Vec::new(),
            tracks: None,
            raw_samples: Vec::new(),
            #[cfg(any(feature = "json", feature = "monitor"))]
            readings: None,
            theoretical: Default::default(),
        }
    }

    /// The metrics that every range has a value for, in the order of [`Range::values`].
    pub fn columns(&self) -> &[Column] {
        &self.columns
    }

    /// Every range, depth first. Siblings come queue by queue, in the order that they ran.
    pub fn ranges(&self) -> impl ExactSizeIterator<Item = Range<'_>> + Clone {
        (0..self.ranges.len()).map(|index| Range::new(self, index))
    }

    /// The ranges that have no parent.
    pub fn roots(&self) -> impl Iterator<Item = Range<'_>> {
        self.ranges().filter(|range| range.depth() == 0)
    }

    /// The range whose [`Range::path`] is `path`, such as `"frame/blur"` or `"frame/blur[1]"`.
    pub fn range(&self, path: &str) -> Option<Range<'_>> {
        self.ranges().find(|range| range.has_path(path))
    }

    /// The names of the queues beside the profiler's own that have ranges, in order of appearance.
    pub(crate) fn other_queues(&self) -> Vec<&str> {
        let mut seen = std::collections::HashSet::new();
        self.ranges().filter_map(|range| range.queue()).filter(|name| seen.insert(*name)).collect()
    }

    /// The raw samples of a live frame on the sampled engine.
    pub fn tracks(&self) -> Option<&Tracks> {
        self.tracks.as_ref()
    }

    /// What [`Request::keep_raw_samples`](crate::Request::keep_raw_samples) kept of the first
    /// repeat: for each sampled frame, its pacing, gaps, ranges and samples as tab-separated text.
    /// The format is not stable, and is no part of the capture's file.
    pub fn raw_samples(&self) -> &[String] {
        &self.raw_samples
    }

    /// Degrades every time, and every value that depends on one.
    pub(crate) fn doubt_times(&mut self, reason: Reason) {
        let is_timed =
            |it: &Column| matches!(Scaling::of(&it.source), Scaling::Rate | Scaling::Elapsed);
        let are_timed = Vec::from_iter(self.columns.iter().map(is_timed));
        for range in &mut self.ranges {
            let values = range.values.iter_mut().zip(&are_timed).filter(|(_, is_timed)| **is_timed);
            let times = [&mut range.duration_ns].into_iter().chain(&mut range.alone_ns);
            for value in times.chain(values.map(|(value, _)| value)) {
                // This doubt outweighs any other about a number.
                if let Some(number) = value.number() {
                    *value =
                        Value::new(number, Quality::Estimated(reason)).with_spread(value.spread());
                }
            }
        }
    }

    pub(crate) fn column_index(&self, metric: &str) -> Option<usize> {
        let named = self.columns.iter().position(|column| column.name == metric);
        named.or_else(|| self.columns.iter().position(|column| column.source == metric))
    }
}
