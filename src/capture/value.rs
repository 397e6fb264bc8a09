//! Measured numbers, and how far to trust them.

use std::fmt;

/// The most that an exact time or rate is off by.
pub(crate) const EXACT_TIME_ERROR: f64 = 0.05;

/// How well the time between two boundaries is known.
pub(crate) const BOUNDARY_ERROR_NS: f64 = 1500.0;

/// Why a value is estimated or missing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(
    feature = "json",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "snake_case")
)]
#[non_exhaustive]
pub enum Reason {
    /// The range lies inside a render pass, where draws overlap unless a gap parts them.
    InRenderPass,
    /// A sample at the range's edge also covers a neighbour's work.
    SharedSamples,
    /// The range is short beside the sampling interval, so a rate was scaled to its duration.
    ShortRange,
    /// Other work ran on the GPU at the same time.
    OverlappingWork,
    /// The range's size or work differed between the frames that the value comes from.
    WorkChanged,
    /// The range did not run in every frame of the capture.
    AbsentFromPass,
    /// The range's command buffer was recorded but did not run in the frame.
    NotSubmitted,
    /// The range ran more than once in the frame; this is its last run.
    RanAgain,
    /// The range ran on another queue, where this was not measured.
    OtherQueue,
    /// The range was pushed and popped a different number of times.
    Unbalanced,
    /// A buffer was full, or the hardware dropped data.
    DataLost,
    /// The GPU's timestamps ran backwards.
    BadTimestamps,
    /// The metric has no value here, such as a hit rate over no accesses.
    Undefined,
    /// The range profiler's results could not be told from those of a range of the same name.
    Ambiguous,
    /// The engine does not collect this metric for this kind of range.
    NotCollected,
    /// The GPU switched to another process, or to another graphics queue.
    ContextSwitch = 16,
    /// A compute queue ran beside it.
    AsyncCompute,
    /// A copy engine ran beside it, as for a transfer queue.
    CopyEngine,
    /// A graphics queue ran beside this range of a compute queue.
    GraphicsWork,
    /// A range of another queue overlapped it.
    QueueOverlap,
    /// The SMs were at work in a gap beside or inside it, where they should have been idle.
    WorkInGap,
    /// The profiler's own timestamps and samples may be more than 1% of this traffic, or 5% of this
    /// time or load.
    ProfilerShare,
    /// It is a percentage above 100.
    Impossible,
    /// It is short beside the steps of 1 us or more in which this GPU's clock moves.
    CoarseTimestamps,
    /// The program has a Vulkan command that this version does not know, whose work may be in it.
    UnknownCommand,
    /// The GPU's clock was low, or moved during the capture.
    LowClock,
    /// The shaders had probes in them, which measure their lines and slow them down.
    Probed,
    /// The capture file gives a reason that this version does not know.
    #[cfg_attr(feature = "json", serde(other))]
    Unknown = 15,
}

impl Reason {
    /// The kinds of other work that a capture looks out for.
    pub(crate) const OTHER_WORK: [Reason; 3] =
        [Reason::ContextSwitch, Reason::AsyncCompute, Reason::CopyEngine];

    /// Whether other work may have lengthened a time, by any amount.
    pub(crate) fn is_disturbance(self) -> bool {
        Self::OTHER_WORK.contains(&self) || matches!(self, Reason::GraphicsWork | Reason::WorkInGap)
    }

    /// Appends those of `more` that the list lacks.
    pub(crate) fn add_new(reasons: &mut Vec<Reason>, more: impl IntoIterator<Item = Reason>) {
        for reason in more {
            if !reasons.contains(&reason) {
                reasons.push(reason);
            }
        }
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Reason::InRenderPass => "inside a render pass",
            Reason::SharedSamples => "samples shared with a neighbour",
            Reason::ShortRange => "short beside the sampling interval",
            Reason::OverlappingWork => "other work overlapped it",
            Reason::WorkChanged => "its work changed between frames",
            Reason::AbsentFromPass => "absent from a frame of the capture",
            Reason::NotSubmitted => "recorded but not submitted",
            Reason::RanAgain => "ran more than once; the last run is shown",
            Reason::OtherQueue => "not measured on its queue",
            Reason::Unbalanced => "push and pop do not match",
            Reason::DataLost => "data was lost",
            Reason::BadTimestamps => "timestamps ran backwards",
            Reason::Undefined => "undefined for this work",
            Reason::Ambiguous => "not told apart from a range of the same name",
            Reason::NotCollected => "not collected for this kind of range",
            Reason::ContextSwitch => "another process or graphics queue ran",
            Reason::AsyncCompute => "a compute queue ran beside it",
            Reason::CopyEngine => "a copy engine ran beside it",
            Reason::GraphicsWork => "a graphics queue ran beside it",
            Reason::QueueOverlap => "a range of another queue overlapped it",
            Reason::WorkInGap => "work ran in a gap next to it",
            Reason::ProfilerShare => "the profiler's own share may be in it",
            Reason::Impossible => "above 100%",
            Reason::CoarseTimestamps => "short beside the steps of the GPU's clock",
            Reason::UnknownCommand => "an unknown Vulkan command may be in it",
            Reason::LowClock => "the GPU's clock was low, or moved",
            Reason::Probed => "of a run with probes in its shaders",
            Reason::Unknown => "for a reason that this version does not know",
        })
    }
}

/// How far a value can be trusted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Quality {
    /// The hardware's count for this range and nothing else.
    Exact,
    /// A number that may be off.
    Estimated(Reason),
    /// No number.
    Missing(Reason),
}

impl Quality {
    /// The less trustworthy of the two; `self` on a tie.
    pub(crate) fn worst(self, other: Quality) -> Quality {
        match (self, other) {
            (Quality::Missing(_), _) | (_, Quality::Exact) => self,
            (Quality::Estimated(_), Quality::Estimated(_)) => self,
            _ => other,
        }
    }
}

impl fmt::Display for Quality {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Quality::Exact => f.write_str("exact"),
            Quality::Estimated(reason) => write!(f, "estimated ({reason})"),
            Quality::Missing(reason) => write!(f, "missing ({reason})"),
        }
    }
}

/// A finite number with its quality, or the reason why there is none.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Value {
    number: f64,
    spread: Option<f64>,
    quality: Quality,
}

impl Value {
    /// A NaN or an infinity becomes a missing value.
    pub(crate) fn new(number: f64, quality: Quality) -> Self {
        match quality {
            Quality::Missing(reason) => Self::missing(reason),
            _ if !number.is_finite() => Self::missing(Reason::Undefined),
            _ => Self { number, spread: None, quality },
        }
    }

    pub(crate) fn missing(reason: Reason) -> Self {
        Self { number: 0.0, spread: None, quality: Quality::Missing(reason) }
    }

    /// The same number, trusted no more than `quality`.
    pub(crate) fn degraded(self, quality: Quality) -> Self {
        Self::new(self.number, self.quality.worst(quality)).with_spread(self.spread)
    }

    pub(crate) fn with_spread(self, spread: Option<f64>) -> Self {
        Self { spread: self.number().and(spread).filter(|spread| spread.is_finite()), ..self }
    }

    /// The number, unless it is missing.
    pub fn number(&self) -> Option<f64> {
        (!matches!(self.quality, Quality::Missing(_))).then_some(self.number)
    }

    /// The number, if it is exact.
    pub fn exact(&self) -> Option<f64> {
        (self.quality == Quality::Exact).then_some(self.number)
    }

    pub(crate) fn is_disturbed(&self) -> bool {
        matches!(self.quality, Quality::Estimated(reason) if reason.is_disturbance())
    }

    /// How far the number can be trusted.
    pub fn quality(&self) -> Quality {
        self.quality
    }

    /// How much the number varied over the repeats of a capture, in its own unit.
    pub fn spread(&self) -> Option<f64> {
        self.spread
    }
}

/// A metric of a capture.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "json", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Column {
    /// The name that it was asked for by: a preset's stable name, or NVIDIA's own.
    pub name: String,
    /// NVIDIA's name for it on this chip; for a [derived](super::Capture::derive) column, `= `
    /// and its expression.
    pub source: String,
    /// The unit, such as `bytes`, `bytes/second` or `percent`. Empty for a plain ratio.
    pub unit: String,
    /// What it counts.
    pub description: String,
}

/// Name and unit of each pipeline statistic, in the order that Vulkan writes them.
pub(crate) const STATISTICS: [(&str, &str); 6] = [
    ("input_vertices", "vertices"),
    ("input_primitives", "primitives"),
    ("vertex_invocations", "threads"),
    ("clipped_primitives", "primitives"),
    ("fragment_invocations", "threads"),
    ("compute_invocations", "threads"),
];

/// The sampler's own samples across one frame.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tracks {
    /// Start and end of each sample, from the start of the frame.
    pub(crate) times_ns: Vec<(u64, u64)>,
    /// For each sample in turn, one number for each column.
    pub(crate) numbers: Vec<Option<f64>>,
}

impl Tracks {
    /// Each sample's span in nanoseconds from the start of the frame, and its number for each of
    /// the capture's columns.
    pub fn samples(&self) -> impl Iterator<Item = (std::ops::Range<u64>, &[Option<f64>])> {
        let width = self.numbers.len().checked_div(self.times_ns.len()).unwrap_or(0).max(1);
        self.times_ns.iter().map(|&(start, end)| start..end).zip(self.numbers.chunks(width))
    }
}
