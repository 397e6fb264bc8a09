//! From what a range's samples sum to, to its values.
//!
//! A range's samples also span the idle edges of its gaps. Per-second and percent-of-peak values
//! are scaled from the samples' time to its time alone. They are estimated where that is not known
//! to 5%: below 30 us for a leaf, and below 20 intervals for a metric that spans passes. A load
//! above 105% is estimated, and one under that reads 100% at most.
//!
//! Timestamps and the sampler's records cause traffic in L2, DRAM and PCIe. It is measured in the
//! idle gaps of each counter frame, and is too uneven to subtract. Traffic of which it can be over
//! 1% is estimated, and so is a load of which it can be over 5%, and a ratio of L2 whose traffic
//! is. For `l2_bytes` that takes in ranges of up to some tens of MB. Only `gpu_active` has the
//! gaps' share subtracted; where that leaves less than the SMs' activity, it reads as that, and is
//! estimated.
#![forbid(unsafe_code)]

use super::sums::Total;
use crate::capture::{Column, EXACT_TIME_ERROR, Quality, Reason, Scaling, Value};

/// The most of an exact count of traffic that may be something else's.
const EXACT_TRAFFIC_ERROR: f64 = 0.01;
/// A rate is scaled to a time that is not known exactly, so a full unit can read a little more.
const FULL_PERCENT: f64 = 100.0 * (1.0 + EXACT_TIME_ERROR);
/// Each sample causes as much traffic as this share of a timestamp, at most.
const SAMPLE_IN_TIMESTAMPS: f64 = 0.1;
/// The traffic of one boundary can be this many times that of the mean one.
const NOISE: f64 = 2.0;
/// How far a steady share may be off.
const UNEVENNESS: f64 = 0.05;

/// When the profiler's timestamps and samples count toward a metric.
#[derive(Clone, Copy)]
enum OwnShare {
    Never,
    AtBoundaries,
    /// As the records that the sampler writes to the host do.
    Always,
    /// The GPU is active while it writes a gap's timestamps, so evenly that it can be subtracted.
    Steady,
}

#[derive(Clone, Copy)]
pub(super) struct Metric {
    scaling: Scaling,
    is_percent: bool,
    own_share: OwnShare,
}

/// How a range and its samples lie in time. Over several passes, these are the means.
#[derive(Clone, Copy)]
pub(super) struct Extent {
    /// Its own time, without boundaries.
    net_ns: f64,
    sampled_ns: f64,
    samples: f64,
    timestamp_ns: f64,
    /// How well its time is known.
    rate_quality: Quality,
}

impl Extent {
    pub fn new(total: &Total, net_ns: f64, timestamp_ns: u64, rate_quality: Quality) -> Self {
        let Total { sampled_ns, samples, .. } = *total;
        Self { net_ns, sampled_ns, samples, timestamp_ns: timestamp_ns as f64, rate_quality }
    }
}

impl Metric {
    pub fn new(source: &str, is_percent: bool) -> Self {
        let unit = source.split('.').find_map(|part| Some(part.split_once("__")?.0));
        let scaling = Scaling::of(source);
        let own_share = match unit.unwrap_or_default() {
            _ if matches!(scaling, Scaling::Elapsed | Scaling::Fixed) => OwnShare::Never,
            "gr" if is_percent
                && scaling == Scaling::Rate
                && source.contains("gr__cycles_active.") =>
            {
                OwnShare::Steady
            }
            "sm" | "smsp" | "tpc" | "l1tex" => OwnShare::Never,
            "pcie" | "dram" | "dramc" | "fbpa" | "mcc" => OwnShare::Always,
            _ => OwnShare::AtBoundaries,
        };
        Self { scaling, is_percent, own_share }
    }

    pub fn of(column: &Column) -> Self {
        Self::new(&column.source, column.unit == "percent")
    }

    /// `number` without what the gaps add to it, where that is known. `in_gaps` is the metric there.
    pub fn without_gaps(self, number: f64, extent: &Extent, in_gaps: Option<f64>) -> f64 {
        let own_share = (extent.net_ns / extent.sampled_ns).min(1.0);
        match self.own_share {
            OwnShare::Steady => (number - in_gaps.unwrap_or(100.0) * (1.0 - own_share))
                .clamp(0.0, 100.0 * own_share),
            _ => number,
        }
    }

    /// The range's value, where `number` is the metric over its samples.
    pub fn value(self, number: f64, extent: &Extent, quality: Quality) -> Value {
        // The samples span more than the range: its gaps' edges and waits, all of it idle.
        let dilution = extent.sampled_ns / extent.net_ns;
        let timed = quality.worst(extent.rate_quality);
        match self.scaling {
            Scaling::Rate if self.is_percent && number <= 100.0 => {
                let percent = number * dilution;
                let impossible = Quality::Estimated(Reason::Impossible);
                let quality = if percent > FULL_PERCENT { timed.worst(impossible) } else { timed };
                Value::new(percent.min(100.0), quality)
            }
            Scaling::Rate => Value::new(number * dilution, timed),
            Scaling::Elapsed => Value::new(number / dilution, timed),
            Scaling::Count | Scaling::Fixed => Value::new(number, quality),
        }
    }

    pub fn is_rate(self) -> bool {
        self.scaling == Scaling::Rate
    }

    fn is_load(self) -> bool {
        self.is_percent && self.is_rate()
    }

    /// Whether `value` holds beside a copy that ran for this share of the range's time.
    pub fn beside_copy(self, value: Value, share: f64) -> Quality {
        let holds = match self.own_share {
            OwnShare::Never => true,
            // At the most, the copy had the unit to itself.
            _ if self.is_load() => {
                100.0 * share <= EXACT_TIME_ERROR * value.number().unwrap_or(0.0)
            }
            _ => share == 0.0,
        };
        if holds { Quality::Exact } else { Quality::Estimated(Reason::CopyEngine) }
    }

    /// Whether the profiler's own share of `number` is small enough. `idle` is the metric over
    /// samples that hold nothing but timestamps, and their total.
    ///
    /// That share is too noisy to subtract: an empty range reads 0.1 to 1 MB of L2 traffic.
    pub fn own_share(self, number: f64, extent: &Extent, idle: Option<(f64, &Total)>) -> Quality {
        let exposed_ns = match self.own_share {
            OwnShare::Never => return Quality::Exact,
            OwnShare::Always => extent.sampled_ns,
            OwnShare::Steady => UNEVENNESS * (extent.sampled_ns - extent.net_ns),
            OwnShare::AtBoundaries => {
                let edges_ns = (extent.sampled_ns - extent.net_ns).max(extent.timestamp_ns);
                NOISE * edges_ns + extent.samples * SAMPLE_IN_TIMESTAMPS * extent.timestamp_ns
            }
        };
        let amount =
            |number: f64, ns| if self.scaling == Scaling::Rate { number * ns } else { number };
        let own = idle.map(|(number, total)| {
            amount(number, total.sampled_ns) / total.sampled_ns * exposed_ns
        });
        let bound = if self.is_load() { EXACT_TIME_ERROR } else { EXACT_TRAFFIC_ERROR };
        if number == 0.0 || own.is_some_and(|own| own <= bound * amount(number, extent.sampled_ns))
        {
            Quality::Exact
        } else {
            Quality::Estimated(Reason::ProfilerShare)
        }
    }
}

/// Keeps the GPU's activity from reading under that of its SMs or its dispatches. Beside other
/// queues, a range's gaps can be less active than those that are subtracted for them.
pub(super) fn bound_activity(columns: &[Column], values: &mut [Value]) {
    let find = |counter: &str| {
        let source = format!("{counter}.avg.pct_of_peak_sustained_elapsed");
        columns.iter().position(|it| it.source.ends_with(&source))
    };
    let parts = ["sm__cycles_active", "gr__compute_cycles_active"].into_iter().filter_map(find);
    let least = parts.filter_map(|at| values[at].number()).fold(0.0, f64::max);
    let Some(whole) = find("gr__cycles_active").map(|at| &mut values[at]) else { return };
    if whole.number().is_some_and(|it| it < least * (1.0 - EXACT_TIME_ERROR)) {
        *whole =
            Value::new(least, whole.quality().worst(Quality::Estimated(Reason::ProfilerShare)));
    }
}

#[test]
fn a_gpu_is_no_less_active_than_its_sms() {
    let columns = ["gr", "sm"].map(|unit| Column {
        source: format!("{unit}__cycles_active.avg.pct_of_peak_sustained_elapsed"),
        name: unit.into(),
        unit: "percent".into(),
        description: String::new(),
    });
    let bounded = |percent| {
        let mut values = [percent, 86.0].map(|it| Value::new(it, Quality::Exact));
        (bound_activity(&columns, &mut values), values[0]).1
    };
    assert_eq!(bounded(60.0), Value::new(86.0, Quality::Estimated(Reason::ProfilerShare)));
    assert_eq!(bounded(99.0).exact(), Some(99.0));
}

#[test]
fn the_gaps_do_not_count_as_the_gpus_activity() {
    let metric = Metric::new("gr__cycles_active.avg.pct_of_peak_sustained_elapsed", true);
    // 1 ms of work and 4 ms of waiting, among 15 ms of gaps.
    let total = Total { sampled_ns: 20e6, samples: 200.0, ..Total::default() };
    let extent = Extent::new(&total, 5e6, 650, Quality::Exact);
    let number = metric.without_gaps(72.5, &extent, Some(90.0));
    assert_eq!(metric.value(number, &extent, Quality::Exact).exact(), Some(20.0));
}
