//! What the counter frames of a capture have measured of each range so far.
#![forbid(unsafe_code)]

use super::attribution::{FIRST_RANGE, IN_GAPS, Share, Windows};
use super::frame_sampler::Samples;
use super::running::{self, Row};
use super::sums::{Sums, Total, Wanted};
use super::tally::{Take, Tally};
use super::values::{Metric, bound_activity};
use super::watcher::{Disturbance, Watcher};
use crate::Result;
use crate::capture::matching::{Shape, shapes};
use crate::capture::{Capture, Quality, RangeData, Reason, Sampling, Value};
use crate::engine::counters::Counters;
use crate::engine::merge::{absorb, prepend};
use crate::metrics::combiner::Combiner;
use crate::metrics::{L2_TRAFFIC, PassPlan, is_l2_ratio};
use crate::timeline::Timeline;

/// Enough samples of idle gaps to show the profiler's own traffic.
const IDLE_SAMPLES: usize = 64;

pub(super) struct Collection<'a> {
    counters: &'a Counters,
    /// The first counter frame's. The next three have an entry for each of its ranges.
    capture: Capture,
    shapes: Vec<Shape>,
    holds_draws: Vec<bool>,
    tallies: Vec<Tally>,
    /// The columns, then L2's traffic.
    metrics: Vec<Metric>,
    /// If a metric spans passes: the raw sum of each range, then that of the idle gaps.
    kept: Option<Combiner>,
    idle: Option<Total>,
    sampling: Sampling,
}

impl<'a> Collection<'a> {
    pub fn new(counters: &'a Counters, first: &Capture, samples: &Samples) -> Result<Self> {
        let (plan, len) = (&counters.plan, first.ranges.len());
        let columns = plan.columns.iter().map(Metric::of);
        let spans_passes = !plan.schedule.spanning.indices.is_empty();
        Ok(Self {
            counters,
            capture: Capture { unwatched: Vec::new(), ..first.clone() },
            shapes: shapes(&first.ranges),
            holds_draws: running::holds_draws(samples.timeline),
            tallies: (0..len).map(|_| Tally(vec![None; plan.passes])).collect(),
            metrics: columns.chain([Metric::new(L2_TRAFFIC, false)]).collect(),
            kept: spans_passes.then(|| Combiner::new(samples.data(), len + 1)).transpose()?,
            idle: None,
            sampling: Sampling::default(),
        })
    }

    fn idle_slot(&self) -> Option<usize> {
        self.kept.as_ref().map(|kept| kept.sums().len() - 1)
    }

    /// Takes from a frame of a pass the ranges that have no good take of it yet. Says how many
    /// another frame could improve.
    pub fn add_frame(
        &mut self,
        pass: usize,
        ranges: Vec<RangeData>,
        sums: &mut Sums,
        samples: &mut Samples,
    ) -> Result<usize> {
        let (timeline, plan) = (samples.timeline, &self.counters.plan.schedule.passes[pass]);
        let shapes = shapes(&ranges);
        let mut rows = absorb(&mut self.capture, timeline, &ranges);
        for (row, shape) in rows.iter_mut().zip(&shapes) {
            // A retake of another size is no better.
            row.take_if(|&mut row| {
                let take = self.tallies[row].0[pass].as_ref();
                take.is_some_and(|take| !take.may_improve() || *shape != self.shapes[row])
            });
        }
        let mut wanted = vec![None; FIRST_RANGE];
        wanted[IN_GAPS] = Some(Wanted { kept_at: self.idle_slot(), ..Wanted::default() });
        wanted.extend(timeline.nodes.iter().zip(&rows).map(|(node, &row)| {
            let (span, kept_at) = (row.and(node.span.clone())?, self.idle_slot().and(row));
            Some(Wanted { span: Some(span), takes_parts: !node.gapped, kept_at })
        }));
        sums.begin_frame(wanted);
        let watcher = self.read(plan, sums, samples)?;
        let mut totals = sums.end_frame(self.kept.as_mut())?;

        let (disturbances, busy_gaps) = watcher.judge(timeline, samples.interval_ns());
        let is_slow = samples.clocks.add(timeline, watcher.clocks());
        let idle = totals[IN_GAPS].take();
        for (at, (node, range)) in timeline.nodes.iter().zip(ranges).enumerate() {
            let Some(row) = rows[at] else { continue };
            let total = totals[FIRST_RANGE + at].take();
            let disturbance = Disturbance { is_slow, ..disturbances[at] };
            let mut take = Take::new(timeline, node, shapes[at], total, disturbance);
            take.evaluate(plan.whole.indices.iter().map(|&at| self.metrics[at]), idle.as_ref());
            let place = &mut self.tallies[row].0[pass];
            if place.is_none() || take.total.is_some() {
                *place = Some(take);
                if pass == 0 {
                    // Its pipeline statistics.
                    self.capture.ranges[row].values = range.values;
                }
            }
        }

        self.idle = idle.or(self.idle.take());
        let capture = &mut self.capture;
        capture.losses.merged_samples += samples.coverage.merged_samples;
        Reason::add_new(&mut capture.unwatched, watcher.blind_spots(timeline));
        self.sampling = Sampling {
            interval_ns: self.sampling.interval_ns.max(samples.interval_ns()),
            gaps_ns: (timeline.span.end - timeline.span.start)
                .saturating_sub(timeline.tracks[0].net_ns(&timeline.work)),
            sm_active_outside_percent: watcher
                .activity_outside(timeline)
                .or(self.sampling.sm_active_outside_percent),
            busy_gaps: self.sampling.busy_gaps + busy_gaps,
            ..self.sampling
        };
        let takes = self.tallies.iter().filter_map(|tally| tally.0[pass].as_ref());
        Ok(takes.filter(|take| take.is_disturbed()).count())
    }

    fn read<'p>(
        &mut self,
        plan: &'p PassPlan,
        sums: &mut Sums,
        samples: &mut Samples,
    ) -> Result<Watcher<'p>>
    where
        'a: 'p,
    {
        let timeline = samples.timeline;
        let windows = windows(timeline);
        let mut watcher = Watcher::new(&self.counters.evaluator, &plan.watch);
        let (mut idle_samples, mut of_track) = (0, Vec::new());
        samples.read(|data, batch| {
            let is_quiet = watcher.observe(data, batch)?;
            sums.add(data, batch, self.kept.as_mut(), |at, shares| {
                let sample = &batch[at].1;
                for windows in &windows {
                    windows.share(sample, &mut of_track);
                    shares.extend(of_track.iter().filter(|share| share.target >= FIRST_RANGE));
                }
                let is_idle = is_quiet[at] && timeline.tracks[0].gap_around(sample).is_some();
                if is_idle && idle_samples < IDLE_SAMPLES {
                    idle_samples += 1;
                    shares.push(Share { target: IN_GAPS, weight: 1.0 });
                }
            })
        })?;
        Ok(watcher)
    }

    /// `running` are the frames with no gaps.
    pub fn finish(mut self, running: &[Capture]) -> Result<Capture> {
        let plan = &self.counters.plan;
        self.compare_passes();
        let spanning = self.spanning_takes()?;
        let l2_ratios: Vec<_> = plan.columns.iter().map(|it| is_l2_ratio(&it.source)).collect();
        let traffic = plan.columns.iter().position(|it| it.source == L2_TRAFFIC);
        let values = self.tallies.iter().zip(&spanning).map(|(tally, spanning)| {
            let mut values = vec![Value::missing(Reason::AbsentFromPass); self.metrics.len()];
            let takes = tally.0.iter().zip(plan.schedule.passes.iter().map(|it| &it.whole));
            for (take, metrics) in takes.chain([(spanning, &plan.schedule.spanning)]) {
                let Some(take) = take else { continue };
                let changed = take.is_unlike.then_some(Quality::Estimated(Reason::WorkChanged));
                for (&at, value) in metrics.indices.iter().zip(&take.values) {
                    // That outranks a doubt about the value itself.
                    let doubt = changed.unwrap_or(Quality::Exact).worst(value.quality());
                    values[at] = Value::new(value.number().unwrap_or(f64::NAN), doubt);
                }
            }
            bound_activity(&plan.columns, &mut values);
            let has_traffic = values[traffic.unwrap_or(l2_ratios.len())].exact().is_some();
            let value = |(value, &is_l2_ratio): (Value, &bool)| match is_l2_ratio && !has_traffic {
                true => value.degraded(Quality::Estimated(Reason::ProfilerShare)),
                false => value,
            };
            values.into_iter().zip(&l2_ratios).map(value).collect()
        });
        let (values, mut capture) = (values.collect(), self.capture);
        let mut rows = Vec::new();
        let ranges = capture.ranges.iter_mut().zip(&self.tallies).zip(self.holds_draws);
        for ((range, tally), holds_draws) in ranges {
            range.alone_ns = tally.alone_ns();
            rows.push(Row { pieces: tally.0[0].as_ref().map_or(0, |it| it.pieces), holds_draws });
        }
        running::add_durations(&mut capture, &rows, running);
        Reason::add_new(&mut capture.unwatched, running.iter().flat_map(|it| it.unwatched.clone()));
        prepend(&mut capture, &plan.columns, values);
        Ok(Capture { passes: plan.passes as u32, sampling: Some(self.sampling), ..capture })
    }

    /// Marks the takes that did other work than their row, and those of the ranges around them.
    fn compare_passes(&mut self) {
        // Children come after their parents.
        for (at, range) in self.capture.ranges.iter().enumerate().rev() {
            let (before, from_here) = self.tallies.split_at_mut(at);
            from_here[0].compare(self.shapes[at]);
            let Some(parent) = range.parent else { continue };
            for (outer, inner) in before[parent as usize].0.iter_mut().zip(&from_here[0].0) {
                if let Some((outer, inner)) = outer.as_mut().zip(inner.as_ref()) {
                    outer.is_unlike |= inner.is_unlike;
                }
            }
        }
    }

    /// For each range, the take that has the metrics which span passes.
    fn spanning_takes(&mut self) -> Result<Vec<Option<Take>>> {
        let (Counters { evaluator, plan, .. }, Some(kept)) = (self.counters, &self.kept) else {
            return Ok(vec![None; self.tallies.len()]);
        };
        let (spanning, idle_slot) = (&plan.schedule.spanning, kept.sums().len() - 1);
        if let Some(idle) = &mut self.idle {
            spanning.metrics.evaluate(evaluator, kept.sums(), idle_slot, &mut idle.numbers)?;
        }
        let evaluate = |(index, tally): (usize, &Tally)| {
            let Some(mut take) = tally.of_all_passes() else { return Ok(None) };
            if let Some(total) = &mut take.total {
                spanning.metrics.evaluate(evaluator, kept.sums(), index, &mut total.numbers)?;
            }
            take.evaluate(spanning.indices.iter().map(|&at| self.metrics[at]), self.idle.as_ref());
            Ok(Some(take))
        };
        self.tallies.iter().enumerate().map(evaluate).collect()
    }
}

/// Each queue has gaps of its own.
fn windows(timeline: &Timeline) -> Vec<Windows> {
    let tracks = timeline.tracks.iter().enumerate();
    tracks
        .map(|(at, track)| Windows::new(timeline.work.clone(), &track.gaps, timeline.spans(at)))
        .collect()
}
