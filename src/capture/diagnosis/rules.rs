//! From a range's values to a verdict. docs/diagnosis.md explains the rules.

use super::Verdict;
use super::limiter::{Limiter, MAX_METRICS_OF_A_UNIT, REQUIRED_UNITS, UNITS};
use crate::capture::{Capture, Quality, Range, Reason, Value};

/// Below this, starting and draining the work takes most of the time.
const SHORTEST_NS: f64 = 10_000.0;
/// Below this, so it may if the GPU is also nearly idle.
const SHORT_NS: f64 = 50_000.0;
const NEARLY_IDLE_PERCENT: f64 = 10.0;
const IDLE_PERCENT: f64 = 0.1;
const SATURATED_PERCENT: f64 = 60.0;
const BUSY_PERCENT: f64 = 40.0;
const LOW_OCCUPANCY_PERCENT: f64 = 35.0;
/// A cache is busy whenever the level behind it is, so that level wins within this many points.
const FARTHER_LEVEL_POINTS: f64 = 10.0;
/// The sampler's records cross PCIe too. A sample every nanosecond would load a slow link (8 GB/s)
/// by this many percent: eight times what an H200's link showed.
const SAMPLE_PCIE_PERCENT_NS: f64 = 180_000.0;
const PCIE_MARGIN_POINTS: f64 = 20.0;

/// Where a capture keeps the metrics that the rules read. Nothing here allocates.
#[derive(Clone, Copy)]
pub(crate) struct Rules {
    units: [[Option<usize>; MAX_METRICS_OF_A_UNIT]; UNITS.len()],
    pub(super) sm_active: Option<usize>,
    pub(super) occupancy: Option<usize>,
    /// PCIe load below this may be the profiler's own.
    least_pcie_percent: f64,
}

/// A unit's busiest metric.
#[derive(Clone, Copy)]
pub(crate) struct Load {
    pub limiter: Limiter,
    pub column: usize,
    pub percent: f64,
    pub quality: Quality,
}

impl Rules {
    pub fn new(capture: &Capture) -> Self {
        let find = |name: &str| capture.columns.iter().position(|column| column.name == name);
        Self {
            units: UNITS.map(|(_, names)| std::array::from_fn(|nth| find(names.get(nth)?))),
            sm_active: find("sm_active"),
            occupancy: find("occupancy"),
            least_pcie_percent: capture.sampling.map_or(0.0, |sampling| {
                SAMPLE_PCIE_PERCENT_NS / sampling.interval_ns as f64 + PCIE_MARGIN_POINTS
            }),
        }
    }

    /// Whether the capture has the metrics for a diagnosis.
    pub fn apply(&self) -> bool {
        self.required_columns().all(|column| column.is_some())
    }

    fn required_columns(&self) -> impl Iterator<Item = Option<usize>> {
        self.units[..REQUIRED_UNITS]
            .iter()
            .map(|unit| unit[0])
            .chain([self.sm_active, self.occupancy])
    }

    /// The load of each unit that has a number, in the order of [`UNITS`].
    pub fn loads(&self, values: &[Value]) -> impl Iterator<Item = Load> + Clone {
        std::iter::zip(UNITS, self.units).filter_map(move |((limiter, _), columns)| {
            busiest(columns.into_iter().flatten().filter_map(|column| {
                let value = values[column];
                Some(Load { limiter, column, percent: value.number()?, quality: value.quality() })
            }))
        })
    }

    /// The loads that are surely the range's own.
    pub(super) fn suspects(&self, values: &[Value]) -> impl Iterator<Item = Load> + Clone {
        let least = self.least_pcie_percent;
        self.loads(values)
            .filter(move |load| load.limiter != Limiter::Pcie || load.percent >= least)
    }

    /// The verdict, and the least quality among the numbers that it rests on.
    pub fn verdict(&self, range: Range<'_>) -> (Verdict, Quality) {
        let (verdict, quality) = self.own_verdict(range);
        let is_mixed = verdict.limiter().is_some_and(|limiter| self.is_mixed(range, limiter));
        (if is_mixed { Verdict::Mixed } else { verdict }, quality)
    }

    /// An average over unlike parts can point to a limit that few of them have.
    fn is_mixed(&self, range: Range<'_>, limiter: Limiter) -> bool {
        let time = |range: Range<'_>| range.duration_ns().number().unwrap_or(0.0);
        let is_unlike = |child: &Range<'_>| {
            self.own_verdict(*child).0.limiter().is_some_and(|other| other != limiter)
        };
        range.children().filter(is_unlike).map(time).sum::<f64>() >= time(range) / 2.0
    }

    fn own_verdict(&self, range: Range<'_>) -> (Verdict, Quality) {
        let (duration, values) = (range.duration_ns(), &range.data().values);
        if !self.apply() {
            return (Verdict::NoCounters, Quality::Missing(Reason::NotCollected));
        }
        // Rates are over the time alone.
        let time = range.alone_ns().unwrap_or(duration);
        let nanoseconds = time.number();
        if nanoseconds.is_some_and(|nanoseconds| nanoseconds < SHORTEST_NS) {
            return (Verdict::TooLittleWork, duration.quality());
        }
        let required = self.required_columns().flatten().map(|column| values[column].quality());
        // The profiler's share of an idle unit, or of a time, does not change which unit is busiest.
        let matters = |quality: &Quality| *quality != Quality::Estimated(Reason::ProfilerShare);
        let qualities = [time.quality()].into_iter().chain(required);
        let quality = qualities.filter(matters).fold(Quality::Exact, Quality::worst);
        let number = |column: Option<usize>| values[column?].number();
        let (
            Quality::Exact | Quality::Estimated(_),
            Some(nanoseconds),
            Some(top),
            Some(occupancy),
            Some(sm_active),
        ) = (
            quality,
            nanoseconds,
            self.limiting(values),
            number(self.occupancy),
            number(self.sm_active),
        )
        else {
            return (Verdict::NoValues, quality);
        };

        let activity = top.percent.max(sm_active);
        let by_unit = Verdict::Limited { limiter: top.limiter, percent: top.percent };
        let verdict = if top.percent >= SATURATED_PERCENT {
            by_unit
        } else if activity < IDLE_PERCENT
            || (nanoseconds < SHORT_NS && activity < NEARLY_IDLE_PERCENT)
        {
            Verdict::TooLittleWork
        } else if top.percent >= BUSY_PERCENT
            && (occupancy >= LOW_OCCUPANCY_PERCENT || !needs_warps(top.limiter))
        {
            by_unit
        } else if occupancy < LOW_OCCUPANCY_PERCENT {
            Verdict::Limited { limiter: Limiter::Occupancy, percent: occupancy }
        } else {
            Verdict::Limited { limiter: Limiter::Latency, percent: top.percent }
        };
        let names_top = verdict.limiter() == Some(top.limiter);
        (
            verdict,
            if names_top || matters(&top.quality) { quality.worst(top.quality) } else { quality },
        )
    }

    fn limiting(&self, values: &[Value]) -> Option<Load> {
        let loads = self.suspects(values);
        let top = busiest(loads.clone())?;
        let farther: &[Limiter] = match top.limiter {
            Limiter::L1Texture => &[Limiter::Dram, Limiter::L2],
            Limiter::L2 => &[Limiter::Dram],
            _ => &[],
        };
        let enough = (top.percent - FARTHER_LEVEL_POINTS).max(SATURATED_PERCENT);
        let mut behind =
            farther.iter().flat_map(|&level| loads.clone().find(|it| it.limiter == level));
        Some(behind.find(|load| load.percent >= enough).unwrap_or(top))
    }
}

/// The first of the busiest.
fn busiest(loads: impl Iterator<Item = Load>) -> Option<Load> {
    loads.reduce(|best, load| if load.percent > best.percent { load } else { best })
}

/// Whether more warps would make the unit busier.
fn needs_warps(limiter: Limiter) -> bool {
    !matches!(limiter, Limiter::Pcie | Limiter::Geometry | Limiter::Raster | Limiter::Rop)
}
