//! One range in one counter frame, and in all passes.
#![forbid(unsafe_code)]

use super::retakes::may_pass;
use super::sums::Total;
use super::values::{Extent, Metric};
use crate::capture::{Quality, Reason, Value};
use crate::engine::merge::PassStats;
use crate::timeline::{Node, Timeline};

/// How well the length of a piece between two gaps is known.
const PIECE_ERROR_NS: f64 = 1500.0;
const EXACT_RATE_ERROR: f64 = 0.05;
const SAME_INSTRUCTIONS: f64 = 0.01;

/// One range in one counter frame.
#[derive(Clone)]
pub(super) struct Take {
    pub total: Option<Total>,
    pub disturbance: Option<Reason>,
    quality: Quality,
    /// That of its time alone.
    time: Value,
    divisor_ns: f64,
    /// How far that may be off.
    error_ns: f64,
    pieces: u64,
    timestamp_ns: u64,
    in_render_pass: bool,
    values: Vec<Value>,
}

impl Take {
    pub fn new(
        timeline: &Timeline,
        node: &Node,
        total: Option<Total>,
        disturbance: Option<Reason>,
    ) -> Self {
        let unparted = match node.views {
            _ if node.gapped => Quality::Exact,
            0 => Quality::Estimated(Reason::SharedSamples),
            _ => Quality::Estimated(Reason::InRenderPass),
        };
        let timed = node.quality.worst(disturbance.map_or(unparted, Quality::Estimated));
        let sampled = match (&total, &node.span) {
            (Some(total), _) if total.shared => Quality::Estimated(Reason::SharedSamples),
            (Some(_), _) => Quality::Exact,
            (None, Some(span)) if span.is_empty() => Quality::Missing(Reason::NotCollected),
            (None, _) => Quality::Missing(Reason::DataLost),
        };
        let pieces = node.span.as_ref().map_or(0, |span| timeline.tracks[node.track].pieces(span));
        Self {
            total,
            disturbance,
            quality: timed.worst(sampled),
            time: Value::new(timeline.net_ns(node) as f64, timed),
            divisor_ns: timeline.divisor_ns(node) as f64,
            error_ns: pieces as f64 * (PIECE_ERROR_NS + timeline.step_ns as f64),
            pieces,
            timestamp_ns: timeline.timestamp_ns,
            in_render_pass: node.views > 0,
            values: Vec::new(),
        }
    }

    pub fn has_counts(&self) -> bool {
        self.total.is_some()
    }

    /// Whether a later frame's take is to be preferred.
    pub fn may_improve(&self) -> bool {
        self.total.as_ref().is_none_or(|total| total.shared) || may_pass(self.disturbance)
    }

    /// Gives it a value for each number of its total. `idle` has the same numbers for idle gaps.
    pub fn evaluate(&mut self, metrics: impl Iterator<Item = Metric>, idle: Option<&Total>) {
        let Some(total) = &self.total else {
            self.values = metrics.map(|_| Value::new(f64::NAN, self.quality)).collect();
            return;
        };
        let is_long = self.error_ns <= EXACT_RATE_ERROR * self.divisor_ns;
        let rate_quality =
            if is_long { Quality::Exact } else { Quality::Estimated(Reason::ShortRange) };
        let extent = Extent::new(total, self.divisor_ns, self.timestamp_ns, rate_quality);
        let value = |(at, (metric, &number)): (usize, (Metric, &f64))| {
            let number = metric.without_gaps(number, &extent, idle.map(|idle| idle.numbers[at]));
            let own_share =
                metric.own_share(number, &extent, idle.map(|idle| (idle.numbers[at], idle)));
            metric.value(number, &extent, self.quality).degraded(own_share)
        };
        self.values = metrics.zip(&total.numbers).enumerate().map(value).collect();
    }
}

/// One range in the passes so far.
pub(super) struct Tally {
    /// For each metric of the plan.
    pub values: Vec<Value>,
    /// It is, or holds, a range inside a render pass.
    pub has_draws: bool,
    /// Without their numbers and values.
    takes: Vec<Take>,
}

impl Tally {
    pub fn new(metrics: usize) -> Self {
        let values = vec![Value::missing(Reason::AbsentFromPass); metrics];
        Self { values, has_draws: false, takes: Vec::new() }
    }

    /// `indices` says which metric each of the take's values is.
    pub fn store(&mut self, take: &Take, indices: &[usize]) {
        indices.iter().zip(&take.values).for_each(|(&at, value)| self.values[at] = *value);
    }

    pub fn add(&mut self, mut take: Take, indices: &[usize], stats: &mut PassStats) {
        self.store(&take, indices);
        self.has_draws |= take.in_render_pass;
        match (take.time.number(), take.disturbance) {
            (Some(time_ns), None) => stats.add(time_ns as u64, take.pieces),
            // Other work lengthened it, which says nothing of its own.
            (Some(_), Some(_)) => stats.count += 1,
            (None, _) => stats.degrade(take.quality),
        }
        take.values = Vec::new();
        take.total.iter_mut().for_each(|total| total.numbers = Vec::new());
        self.takes.push(take);
    }

    /// The least of its exact times, since a pause can only add to one; or else the mean of all.
    pub fn alone_ns(&self) -> Option<Value> {
        let times = || self.takes.iter().map(|take| take.time);
        let exact = times().filter_map(|time| time.exact()).reduce(f64::min);
        let estimate = || {
            let quality = times().find(|time| time.number().is_some())?.quality();
            Some(Value::new(mean(times().filter_map(|time| time.number()))?.round(), quality))
        };
        exact.map(|time_ns| Value::new(time_ns.round(), Quality::Exact)).or_else(estimate)
    }

    /// The take that stands for all passes together, with no numbers yet; `None` if one is absent.
    pub fn of_all_passes(&self, passes: usize, is_steady: bool, interval_ns: u64) -> Option<Take> {
        let first = self.takes.first().filter(|_| self.takes.len() == passes)?;
        let totals = || self.takes.iter().filter_map(|take| take.total.as_ref());
        let instructions = || totals().filter_map(|total| total.instructions);
        let (least, most) =
            (instructions().fold(f64::MAX, f64::min), instructions().fold(0.0, f64::max));
        let mut quality =
            self.takes.iter().map(|take| take.quality).fold(Quality::Exact, Quality::worst);
        if !is_steady || most - least > SAME_INSTRUCTIONS * most {
            quality = quality.worst(Quality::Estimated(Reason::WorkChanged));
        }
        let total = (totals().count() == passes).then(|| Total {
            samples: mean(totals().map(|total| total.samples)).unwrap_or_default(),
            sampled_ns: mean(totals().map(|total| total.sampled_ns)).unwrap_or_default(),
            ..Total::default()
        });
        Some(Take {
            total,
            quality,
            divisor_ns: mean(self.takes.iter().map(|take| take.divisor_ns))?,
            // A count and the cycles that it is divided by may come from passes a sample apart.
            error_ns: first.error_ns + interval_ns as f64,
            ..first.clone()
        })
    }
}

fn mean(numbers: impl Iterator<Item = f64>) -> Option<f64> {
    let (sum, count) = numbers.fold((0.0, 0.0), |(sum, count), number| (sum + number, count + 1.0));
    (count > 0.0).then(|| sum / count)
}
