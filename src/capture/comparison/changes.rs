//! The rows of a comparison.

use serde::Serialize;

use crate::capture::{Limiter, Value};

/// How a range's time compares.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Change {
    /// Longer by more than the threshold and the noise.
    Slower,
    /// Shorter by more than the threshold and the noise.
    Faster,
    /// Within the threshold.
    Unchanged,
    /// Past the threshold, but within the noise, or the jitter of its calls.
    WithinNoise,
    /// One of the two times is missing.
    NotComparable,
}

/// A range that both captures have.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct RangeChange {
    /// Its [`path`](crate::Range::path); past 2,048 bytes, `…` and the end of it.
    pub path: String,
    /// The judgement of its time.
    pub change: Change,
    /// Its old time.
    pub old_ns: Value,
    /// Its new time.
    pub new_ns: Value,
    /// How much longer it takes. `None` if a time is missing, or grew from zero.
    pub percent: Option<f64>,
    /// The 99% interval of that.
    pub interval_percent: Option<[f64; 2]>,
    /// Whether it fails the comparison.
    pub regressed: bool,
    /// Why it cannot.
    pub exemption: Option<Exemption>,
    /// It is a name that matters, and a regression of the threshold's size might not have shown.
    pub is_untold: bool,
    /// What it was in the old capture, if its name or its shader has changed.
    pub former: Option<Former>,
    /// What limited it before.
    pub old_limiter: Option<Limiter>,
    /// What limits it now.
    pub new_limiter: Option<Limiter>,
    /// If it is slower or faster: the counters of its limiters, and then the metrics that moved with
    /// it, the largest move first.
    pub metrics: Vec<MetricChange>,
    /// If it is slower or faster, what else tells why.
    pub explanation: Option<Explanation>,
    /// It grew by more than the jitter of its calls.
    #[serde(skip)]
    pub(crate) is_past_jitter: bool,
}

impl RangeChange {
    pub(super) fn new(path: String, old_ns: Value, new_ns: Value, former: Option<Former>) -> Self {
        let (percent, interval_percent, regressed, exemption, is_untold) = Default::default();
        let (old_limiter, new_limiter, metrics, explanation) = Default::default();
        Self {
            path,
            change: Change::NotComparable,
            old_ns,
            new_ns,
            percent,
            interval_percent,
            regressed,
            exemption,
            is_untold,
            former,
            old_limiter,
            new_limiter,
            metrics,
            explanation,
            is_past_jitter: false,
        }
    }

    pub(crate) fn has_moved(&self) -> bool {
        matches!(self.change, Change::Slower | Change::Faster)
    }

    pub(crate) fn growth_ns(&self) -> f64 {
        self.new_ns.number().zip(self.old_ns.number()).map_or(0.0, |(new, old)| new - old)
    }
}

/// Why a range cannot fail a comparison.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Exemption {
    /// The [`Gate`](super::Gate) leaves it out.
    Ignored,
    /// It may be a copy over PCIe, whose time varies by half between runs, and it has not grown.
    Pcie,
}

/// What a changed range was before.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Former {
    /// Its old name, which may be the same.
    pub name: String,
    /// It ran other shaders.
    pub shader_changed: bool,
}

/// Why a range is slower or faster.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Explanation {
    /// Its old verdict with the cause, if that capture has the counters.
    pub old_verdict: Option<String>,
    /// Its new one.
    pub new_verdict: Option<String>,
    /// The numbers that the new one rests on. It may be empty.
    pub reason: String,
    /// What to try now. It may be empty.
    pub advice: &'static str,
    /// What has changed in its size, and in its shaders' registers, memory and sizes.
    pub shaders: Vec<ShaderChange>,
}

/// A fact of a command or a shader that differs.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct ShaderChange {
    /// Such as `size` or `fragment: Register Count`.
    pub name: String,
    /// As text.
    pub old: String,
    /// As text.
    pub new: String,
}

/// The [totals](crate::Capture::by_name) of a name that both captures have.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct GroupChange {
    /// How many calls it had.
    pub old_calls: usize,
    /// How many it has now.
    pub new_calls: usize,
    /// Its total time and what moved with it. The path is the name.
    pub total: RangeChange,
    /// Whether it fails the comparison: it is slower, and not just for calls that were renamed.
    pub regressed: bool,
}

/// The whole frame.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct FrameChange {
    /// The judgement of its elapsed time, which includes waits, less that of the ranges left out.
    pub change: Change,
    /// Its old elapsed time.
    pub old_ns: u64,
    /// Its new elapsed time.
    pub new_ns: u64,
    /// How much longer it takes. `None` if it grew from zero.
    pub percent: Option<f64>,
    /// Its old time in the ranges that may fail.
    pub old_work_ns: f64,
    /// Its new time in them.
    pub new_work_ns: f64,
    /// The growth of that, and for pushed ranges of the SMs' activity outside them.
    pub added_work_ns: f64,
    /// Whether it fails the comparison: its added work is past the threshold.
    pub regressed: bool,
}

/// A metric of both captures. Neither direction is a failure.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct MetricChange {
    /// The [`Column::name`](crate::capture::Column::name).
    pub name: String,
    /// The [`Column::unit`](crate::capture::Column::unit).
    pub unit: String,
    /// The old number.
    pub old: f64,
    /// The new number.
    pub new: f64,
}
