//! What the counter frames of a capture have measured of each range so far.
#![forbid(unsafe_code)]

use super::attribution::{FIRST_RANGE, IN_GAPS, Share, Windows};
use super::frame_sampler::Samples;
use super::retakes::may_pass;
use super::sums::{Sums, Total, Wanted};
use super::tally::{Take, Tally};
use super::values::Metric;
use super::watcher::Watcher;
use crate::Result;
use crate::capture::{Capture, Quality, Reason, Sampling, Value};
use crate::engine::counters::Counters;
use crate::engine::merge::{Merged, Tolerance};
use crate::metrics::combiner::Combiner;
use crate::metrics::{CounterData, L2_TRAFFIC, PassPlan, is_l2_ratio};
use crate::timeline::Timeline;

/// A quiet H100 pauses for about 10 us in one range of a thousand.
const SAME_WORK: Tolerance = Tolerance { share: 0.1, piece_ns: 3000.0, pause_ns: 30_000.0 };
const SAME_TIME: Tolerance = Tolerance { share: 0.1, piece_ns: 1500.0, pause_ns: 0.0 };
/// For a value whose counters come from several frames.
const SAME_TO_ONE_PERCENT: Tolerance = Tolerance { share: 0.01, piece_ns: 64.0, pause_ns: 0.0 };
/// Enough samples of idle gaps to show the profiler's own traffic.
const IDLE_SAMPLES: usize = 64;

pub(super) struct Collection<'a> {
    counters: &'a Counters,
    merged: Merged,
    /// The columns, then L2's traffic.
    metrics: Vec<Metric>,
    /// Each range's best take of the pass in progress.
    takes: Vec<Option<Take>>,
    /// Each range in the passes before it.
    tallies: Vec<Tally>,
    /// If a metric spans passes: the raw sum of each timed range, then that of the idle gaps.
    kept: Option<Combiner>,
    idle: Option<Total>,
    pub sampling: Sampling,
}

impl<'a> Collection<'a> {
    pub fn new(counters: &'a Counters, timed: Capture, like: &CounterData) -> Result<Self> {
        let columns = counters.plan.columns.iter().map(Metric::of);
        let spans_passes = !counters.plan.schedule.spanning.indices.is_empty();
        Ok(Self {
            counters,
            kept: spans_passes.then(|| Combiner::new(like, timed.ranges.len() + 1)).transpose()?,
            merged: Merged::new(timed),
            metrics: columns.chain([Metric::new(L2_TRAFFIC, false)]).collect(),
            takes: Vec::new(),
            tallies: Vec::new(),
            idle: None,
            sampling: Sampling::default(),
        })
    }

    pub fn capture_mut(&mut self) -> &mut Capture {
        &mut self.merged.capture
    }

    /// How many ranges another frame of this pass could improve.
    pub fn disturbed(&self) -> usize {
        self.takes.iter().flatten().filter(|take| may_pass(take.disturbance)).count()
    }

    fn idle_slot(&self) -> Option<usize> {
        self.kept.as_ref().map(|kept| kept.sums().len() - 1)
    }

    /// Takes from a frame the ranges that have no good take yet. Says what disturbed each node.
    pub fn add_frame(
        &mut self,
        plan: &PassPlan,
        sums: &mut Sums,
        samples: &mut Samples,
    ) -> Result<Vec<Option<Reason>>> {
        let timeline = samples.timeline;
        let indices = self.merged.absorb(timeline);
        self.takes.resize_with(self.merged.stats.len(), || None);
        let is_wanted: Vec<bool> = indices
            .iter()
            .map(|&at| self.takes[at].as_ref().is_none_or(Take::may_improve))
            .collect();
        let mut wanted = vec![None; FIRST_RANGE];
        wanted[IN_GAPS] = Some(Wanted { kept_at: self.idle_slot(), ..Wanted::default() });
        wanted.extend(timeline.nodes.iter().enumerate().map(|(at, node)| {
            let kept_at = self.idle_slot().filter(|&end| indices[at] < end).map(|_| indices[at]);
            let span = Some(node.span.clone().filter(|_| is_wanted[at])?);
            Some(Wanted { span, takes_parts: !node.gapped, kept_at })
        }));
        sums.begin_frame(wanted);
        let watcher = self.read(plan, sums, samples)?;
        let mut totals = sums.end_frame(self.kept.as_mut())?;

        let (disturbances, busy_gaps) = watcher.judge(timeline, samples.interval_ns());
        let idle = totals[IN_GAPS].take();
        for (at, node) in timeline.nodes.iter().enumerate().filter(|(at, _)| is_wanted[*at]) {
            let mut take =
                Take::new(timeline, node, totals[FIRST_RANGE + at].take(), disturbances[at]);
            take.evaluate(plan.whole.indices.iter().map(|&at| self.metrics[at]), idle.as_ref());
            let place = &mut self.takes[indices[at]];
            if place.is_none() || take.has_counts() {
                *place = Some(take);
            }
        }

        self.idle = idle.or(self.idle.take());
        let capture = &mut self.merged.capture;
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
        Ok(disturbances)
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

    pub fn end_pass(&mut self, plan: &PassPlan) {
        let width = self.metrics.len();
        self.tallies.resize_with(self.merged.stats.len(), || Tally::new(width));
        let ranges = self.takes.iter_mut().zip(&mut self.tallies).zip(&mut self.merged.stats);
        for ((take, tally), stats) in ranges {
            if let Some(take) = take.take() {
                tally.add(take, &plan.whole.indices, stats);
            }
        }
    }

    pub fn finish(mut self, overflows: u64) -> Result<Capture> {
        let plan = &self.counters.plan;
        self.merged.flag_changes(plan.passes as u32, SAME_WORK);
        self.add_spanning_values()?;
        self.add_times_alone();
        let l2_ratios: Vec<_> = plan.columns.iter().map(|it| is_l2_ratio(&it.source)).collect();
        let traffic = plan.columns.iter().position(|it| it.source == L2_TRAFFIC);
        let values = self.tallies.iter().zip(&self.merged.stats).map(|(tally, stats)| {
            let has_traffic = tally.values[traffic.unwrap_or(l2_ratios.len())].exact().is_some();
            let value = |(value, &is_l2_ratio): (&Value, &bool)| {
                let value = match value.number() {
                    Some(number) => Value::new(number, stats.quality.worst(value.quality())),
                    None if stats.count == 0 => Value::new(f64::NAN, stats.quality),
                    None => *value,
                };
                match is_l2_ratio && !has_traffic {
                    true => value.degraded(Quality::Estimated(Reason::ProfilerShare)),
                    false => value,
                }
            };
            tally.values.iter().zip(&l2_ratios).map(value).collect()
        });
        let values = values.collect();
        self.merged.capture.losses.overflows += overflows;
        let (passes, sampling) = (plan.passes as u32, Some(self.sampling));
        Ok(Capture { passes, sampling, ..self.merged.finish(&plan.columns, values) })
    }

    fn add_spanning_values(&mut self) -> Result<()> {
        let (Counters { evaluator, plan, .. }, Some(kept)) = (self.counters, &self.kept) else {
            return Ok(());
        };
        let (spanning, idle_slot) = (&plan.schedule.spanning, kept.sums().len() - 1);
        if let Some(idle) = &mut self.idle {
            spanning.metrics.evaluate(evaluator, kept.sums(), idle_slot, &mut idle.numbers)?;
        }
        let ranges = self.tallies.iter_mut().zip(&self.merged.stats).take(idle_slot);
        for (index, (tally, stats)) in ranges.enumerate() {
            let is_steady = stats.is_steady(SAME_TO_ONE_PERCENT);
            let Some(mut take) =
                tally.of_all_passes(plan.passes, is_steady, self.sampling.interval_ns)
            else {
                continue;
            };
            if let Some(total) = &mut take.total {
                spanning.metrics.evaluate(evaluator, kept.sums(), index, &mut total.numbers)?;
            }
            take.evaluate(spanning.indices.iter().map(|&at| self.metrics[at]), self.idle.as_ref());
            tally.store(&take, &spanning.indices);
        }
        Ok(())
    }

    fn add_times_alone(&mut self) {
        let Merged { capture, stats, .. } = &mut self.merged;
        // Children come after their parents.
        for (index, range) in capture.ranges.iter_mut().enumerate().rev() {
            let (has_draws, alone) =
                (self.tallies[index].has_draws, self.tallies[index].alone_ns());
            if let Some(parent) = range.parent {
                self.tallies[parent as usize].has_draws |= has_draws;
            }
            range.alone_ns = alone.map(|alone| alone.degraded(stats[index].quality));
            let changed = Quality::Estimated(Reason::WorkChanged);
            match (range.duration_ns.number(), alone) {
                (None, Some(alone)) => {
                    range.duration_ns = Value::new(alone.number().unwrap_or(f64::NAN), changed)
                }
                // Draws are expected to take longer alone.
                (Some(timed_ns), Some(alone)) if !has_draws => {
                    let differs = |alone_ns| !stats[index].agree(timed_ns, alone_ns, SAME_TIME);
                    if alone.exact().is_some_and(differs) {
                        // Now and then the GPU pauses for some microseconds, in either frame.
                        let is_undisturbed = range.duration_ns.exact().is_some();
                        range.alone_ns = range
                            .alone_ns
                            .map(|it| if is_undisturbed { it.degraded(changed) } else { it });
                        range.duration_ns = range.duration_ns.degraded(changed);
                    }
                }
                _ => {}
            }
        }
    }
}

/// Each queue has gaps of its own.
fn windows(timeline: &Timeline) -> Vec<Windows> {
    let tracks = timeline.tracks.iter().enumerate();
    tracks
        .map(|(at, track)| Windows::new(timeline.work.clone(), &track.gaps, timeline.spans(at)))
        .collect()
}
