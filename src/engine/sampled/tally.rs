//! One range in one counter frame, and in all passes.
//!
//! Each pass holds whole metrics where the chip allows, so a ratio comes from one frame. The raw
//! counters of the others are summed over the passes, and evaluated once. Such a value is exact
//! only if the range's instructions, where they fit, were the same to 1% in every pass, and its
//! time too; to 3% for a rate. Values of another pass join a row only if the range had the same
//! commands and sizes there, and the same instructions to 1%; where instructions do not fit, the
//! same time to 3%. Otherwise they are estimated, and so are its ancestors'.
#![forbid(unsafe_code)]

use super::retakes::may_pass;
use super::running::PAUSE_NS;
use super::sums::Total;
use super::values::{Extent, Metric};
use super::watcher::Disturbance;
use crate::capture::matching::Shape;
use crate::capture::{BOUNDARY_ERROR_NS, EXACT_TIME_ERROR, Quality, Reason, Value};
use crate::engine::merge::Tolerance;
use crate::timeline::{Node, Timeline};

const SAME_INSTRUCTIONS: f64 = 0.01;
/// Where instructions show the work to be the same, and where only the time can.
const SAME_WORK: Tolerance = Tolerance { share: 0.1, piece_ns: 3000.0, pause_ns: PAUSE_NS };
const SAME_TIME: Tolerance = Tolerance { share: 0.03, piece_ns: 750.0, pause_ns: 0.0 };
/// For a count whose counters come from several frames.
const SAME_TO_ONE_PERCENT: Tolerance = Tolerance { share: 0.01, piece_ns: 64.0, pause_ns: 0.0 };

/// One range in one counter frame.
#[derive(Clone)]
pub(super) struct Take {
    pub total: Option<Total>,
    shape: Shape,
    disturbance: Disturbance,
    /// That of its counts.
    quality: Quality,
    /// Its time alone.
    time: Value,
    divisor_ns: f64,
    /// How far that may be off.
    error_ns: f64,
    pub pieces: u64,
    timestamp_ns: u64,
    step_ns: u64,
    /// For each number of its total.
    pub values: Vec<Value>,
    /// Set if it cannot be shown to be like the range's other takes.
    pub is_unlike: bool,
    /// Of several passes whose times agree well enough for a rate, but not for a count.
    has_rough_counts: bool,
}

impl Take {
    pub fn new(
        timeline: &Timeline,
        node: &Node,
        shape: Shape,
        total: Option<Total>,
        disturbance: Disturbance,
    ) -> Self {
        let unparted = match node.views {
            _ if node.gapped => Quality::Exact,
            0 => Quality::Estimated(Reason::SharedSamples),
            _ => Quality::Estimated(Reason::InRenderPass),
        };
        let doubt =
            |it: Option<Reason>| node.quality.worst(it.map_or(unparted, Quality::Estimated));
        let sampled = match (&total, &node.span) {
            (Some(total), _) if total.shared => Quality::Estimated(Reason::SharedSamples),
            (Some(_), _) => Quality::Exact,
            (None, Some(span)) if span.is_empty() => Quality::Missing(Reason::NotCollected),
            (None, _) => Quality::Missing(Reason::DataLost),
        };
        let pieces = node.span.as_ref().map_or(0, |span| timeline.tracks[node.track].pieces(span));
        Self {
            total,
            shape,
            disturbance,
            quality: doubt(disturbance.work).worst(sampled),
            time: Value::new(timeline.net_ns(node) as f64, doubt(disturbance.of_time())),
            divisor_ns: timeline.divisor_ns(node) as f64,
            error_ns: pieces as f64 * (BOUNDARY_ERROR_NS + timeline.step_ns as f64),
            pieces,
            timestamp_ns: timeline.timestamp_ns,
            step_ns: timeline.step_ns,
            values: Vec::new(),
            is_unlike: false,
            has_rough_counts: false,
        }
    }

    /// Whether it is worth another frame.
    pub fn is_disturbed(&self) -> bool {
        may_pass(self.disturbance.of_time())
    }

    /// Whether a later frame's take may be better.
    pub fn may_improve(&self) -> bool {
        self.total.as_ref().is_none_or(|total| total.shared) || self.is_disturbed()
    }

    /// Gives it a value for each number of its total. `idle` has the same numbers for idle gaps.
    pub fn evaluate(&mut self, metrics: impl Iterator<Item = Metric>, idle: Option<&Total>) {
        let Some(total) = &self.total else {
            self.values = metrics.map(|_| Value::new(f64::NAN, self.quality)).collect();
            return;
        };
        let is_long = self.error_ns <= EXACT_TIME_ERROR * self.divisor_ns;
        let length = if is_long { Quality::Exact } else { Quality::Estimated(Reason::ShortRange) };
        let rate_quality = self.time.quality().worst(length);
        let extent = Extent::new(total, self.divisor_ns, self.timestamp_ns, rate_quality);
        let value = |(at, (metric, &number)): (usize, (Metric, &f64))| {
            let number = metric.without_gaps(number, &extent, idle.map(|idle| idle.numbers[at]));
            let own_share =
                metric.own_share(number, &extent, idle.map(|idle| (idle.numbers[at], idle)));
            let mut value = metric.value(number, &extent, self.quality);
            if self.has_rough_counts && !metric.is_rate() {
                value = value.degraded(Quality::Estimated(Reason::WorkChanged));
            }
            value.degraded(metric.beside_copy(value, self.disturbance.copy_share).worst(own_share))
        };
        self.values = metrics.zip(&total.numbers).enumerate().map(value).collect();
        self.total.iter_mut().for_each(|total| total.numbers = Vec::new());
    }

    fn instructions(&self) -> Option<f64> {
        self.total.as_ref()?.instructions.filter(|&count| count > 0.0)
    }

    fn has_time_of(&self, other: &Take, tolerance: Tolerance) -> bool {
        let times = self.time.number().zip(other.time.number());
        let tolerance =
            Tolerance { piece_ns: tolerance.piece_ns + self.step_ns as f64, ..tolerance };
        times.is_some_and(|(own, others)| tolerance.allows(own, others, self.pieces))
    }

    /// Whether both did the same work. Other work hides that, and marks the values itself.
    fn is_like(&self, other: &Take) -> bool {
        let is_hidden = |it: &Take| it.disturbance.work.is_some();
        let is_slowed = self.disturbance.of_time().or(other.disturbance.of_time()).is_some();
        self.shape == other.shape
            && match self.instructions().zip(other.instructions()) {
                _ if is_hidden(self) || is_hidden(other) => true,
                Some((own, others)) => {
                    (own - others).abs() <= SAME_INSTRUCTIONS * own.max(others)
                        && (is_slowed || self.has_time_of(other, SAME_WORK))
                }
                None => self.has_time_of(other, SAME_TIME),
            }
    }
}

/// One range's best take of each pass.
pub(super) struct Tally(pub Vec<Option<Take>>);

impl Tally {
    fn takes(&self) -> impl Iterator<Item = &Take> + Clone {
        self.0.iter().flatten()
    }

    /// Marks the takes that are unlike the row's own: the first that no other work is in.
    pub fn compare(&mut self, shape: Shape) {
        let own = self.takes().filter(|it| it.shape == shape);
        let Some(own) = own.min_by_key(|it| it.disturbance.work.is_some()).cloned() else { return };
        for take in self.0.iter_mut().flatten() {
            take.is_unlike |= !take.is_like(&own) && take.time.number().is_some();
        }
    }

    /// The least of its best times, since a pause or other work can only add to one.
    pub fn alone_ns(&self) -> Option<Value> {
        let takes = self.takes().filter(|it| it.time.number().is_some());
        let rank = |it: &&Take| {
            (it.is_unlike, it.time.exact().is_none(), it.time.number().map(|ns| ns as u64))
        };
        let take = takes.min_by_key(rank)?;
        let inner_ns = take.error_ns * (1.0 - 1.0 / take.pieces.max(1) as f64);
        Some(take.time.degraded(match take.is_unlike {
            true => Quality::Estimated(Reason::WorkChanged),
            false if inner_ns <= EXACT_TIME_ERROR * take.divisor_ns => Quality::Exact,
            false => Quality::Estimated(Reason::ProfilerShare),
        }))
    }

    /// The take that stands for all passes together, with no numbers yet; `None` if one is absent.
    pub fn of_all_passes(&self) -> Option<Take> {
        let first = self.0.first()?.as_ref().filter(|_| self.0.iter().all(Option::is_some))?;
        let totals = || self.takes().filter_map(|take| take.total.as_ref());
        let mut quality = self.takes().map(|it| it.quality).fold(Quality::Exact, Quality::worst);
        if self.takes().any(|it| it.is_unlike || !it.has_time_of(first, SAME_TIME)) {
            quality = quality.worst(Quality::Estimated(Reason::WorkChanged));
        }
        let sampled_ns = || totals().map(|total| total.sampled_ns);
        let total = (totals().count() == self.0.len()).then(|| Total {
            samples: mean(totals().map(|total| total.samples)).unwrap_or_default(),
            sampled_ns: mean(sampled_ns()).unwrap_or_default(),
            ..Total::default()
        });
        // A count and the cycles that it is divided by may come from passes a sample apart.
        let apart_ns = sampled_ns().reduce(f64::max).zip(sampled_ns().reduce(f64::min));
        let copy_share = self.takes().map(|it| it.disturbance.copy_share).fold(0.0, f64::max);
        Some(Take {
            total,
            quality,
            has_rough_counts: self.takes().any(|it| !it.has_time_of(first, SAME_TO_ONE_PERCENT)),
            time: self.takes().fold(first.time, |time, it| time.degraded(it.time.quality())),
            disturbance: Disturbance { copy_share, ..first.disturbance },
            divisor_ns: mean(self.takes().map(|take| take.divisor_ns))?,
            error_ns: first.error_ns + apart_ns.map_or(0.0, |(most, least)| most - least),
            ..first.clone()
        })
    }
}

fn mean(numbers: impl Iterator<Item = f64>) -> Option<f64> {
    let (sum, count) = numbers.fold((0.0, 0.0), |(sum, count), number| (sum + number, count + 1.0));
    (count > 0.0).then(|| sum / count)
}
