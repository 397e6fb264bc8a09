//! The counter frames of a capture: one for each pass, with an idle gap at each range boundary.

use std::time::Duration;

use super::attribution::{IN_GAPS, OUTSIDE, Windows};
use super::pacing::{Pacing, Workload};
use super::sampler::{Sampler, pacing_of};
use super::stream::{Coverage, SampleStream};
use super::totals::{Measured, Totals};
use crate::capture::{Capture, Quality, Reason, Sampling, Value};
use crate::engine::counters::Counters;
use crate::engine::frames::{Finished, FrameSource, Waiting};
use crate::engine::job::JobEnd;
use crate::engine::lease::Pass;
use crate::engine::passes::{Merged, Tolerance};
use crate::gpu::{Instrumentation, SlotSpec};
use crate::metrics::sampler::SamplerSession;
use crate::timeline::Timeline;
use crate::{Error, Result};

/// Lost samples or short gaps start the passes over with new pacing. The last try is kept, flagged.
const TRIES: u32 = 3;
const SAME_WORK: Tolerance = Tolerance { share: 0.1, piece_ns: 3000.0 };
/// How well the length of a piece between two gaps is known.
const PIECE_ERROR_NS: f64 = 1500.0;
const EXACT_RATE_ERROR: f64 = 0.05;
/// SMs that are this active during gaps are running someone else's work.
const OTHER_WORK_PERCENT: f64 = 1.0;

/// Adds counters to the capture of a timing frame.
pub(in crate::engine) fn collect(
    frames: &mut FrameSource,
    sampler: &mut Sampler,
    counters: &Counters,
    mut timed: Capture,
    frame: &Finished,
) -> Result<Capture, JobEnd> {
    let config = counters.config()?;
    let mut stream = SampleStream::new(&counters.device, config)?;
    let mut workload = Workload {
        frame_ns: timed.frame.elapsed_ns,
        latency_ns: frame.latency.as_nanos() as u64,
        period_ns: frames.mailbox.frame_period().as_nanos() as u64,
        ranges: frame.timeline.nodes.len() as u64,
        timestamp_ns: frame
            .timeline
            .timestamp_ns
            .min(sampler.fastest_timestamp_ns.unwrap_or(u64::MAX)),
        sample_bytes: counters.device.sample_bytes(config)?,
        decoded_bytes: stream.decoded_bytes(),
        caution: 1,
    };
    let mut tries_left = TRIES;
    loop {
        tries_left -= 1;
        let session = sampler.session(&counters.device, workload.pacing(), Pacing::serves)?;
        let mut passes = Passes {
            counters,
            session,
            stream: &mut stream,
            merged: Merged::new(timed.clone()),
            totals: None,
            gaps_ns: 0,
        };
        match passes.run(frames, &workload, tries_left == 0)? {
            None => return Ok(passes.finish()?),
            Some(RetryReason::ShortGaps { timestamp_ns }) => {
                workload.timestamp_ns = timestamp_ns;
                sampler.fastest_timestamp_ns = Some(timestamp_ns);
            }
            Some(RetryReason::MoreRanges(ranges)) => workload.ranges = ranges,
            Some(RetryReason::LostSamples { latency, frame_ns }) => {
                timed.losses.overflows = passes.merged.capture.losses.overflows;
                workload.latency_ns = workload.latency_ns.max(latency.as_nanos() as u64);
                workload.frame_ns = workload.frame_ns.max(frame_ns);
                workload.caution *= 2;
            }
        }
    }
}

/// Why the passes should start over.
enum RetryReason {
    ShortGaps { timestamp_ns: u64 },
    MoreRanges(u64),
    LostSamples { latency: Duration, frame_ns: u64 },
}

/// One try at all the passes of a capture.
struct Passes<'a> {
    counters: &'a Counters,
    session: &'a mut SamplerSession,
    stream: &'a mut SampleStream,
    merged: Merged,
    /// Made in the first pass, when the ranges are known.
    totals: Option<Totals>,
    gaps_ns: u64,
}

impl Passes<'_> {
    fn run(
        &mut self,
        frames: &mut FrameSource,
        workload: &Workload,
        last_try: bool,
    ) -> Result<Option<RetryReason>, JobEnd> {
        let (pacing, passes) = (pacing_of(self.session), self.counters.plan.passes);
        let max_ranges = workload.max_ranges().min(frames.gpu.facts.max_ranges.into()) as u32;
        let gap_timestamps = workload.gap_timestamps(pacing);
        let spec = SlotSpec {
            instrumentation: Instrumentation { gap_timestamps, ..Instrumentation::default() },
            max_ranges,
            lead_in_timestamps: workload.lead_in_timestamps(),
            signals_lead_in: workload.lead_in_timestamps() > 0,
        };
        for pass in 0..passes {
            let shown = Some(Pass { number: pass as u32 + 1, of: passes as u32 });
            let frame = loop {
                // This empties the record buffer, so a slow renderer cannot overflow it.
                self.stream.configure(self.session, pass)?;
                let mut start = || self.session.start();
                let waiting = match workload.patience(pacing) {
                    Some(patience) => start().map(|()| Waiting::AtMost(patience))?,
                    None => Waiting::ToStart(&mut start),
                };
                match frames.measure(spec.clone(), shown, waiting)? {
                    Some(frame) if !frame.is_skipped() => break frame,
                    _ => {}
                }
            };
            // The sample that holds the end of the frame must be over too.
            std::thread::sleep(Duration::from_nanos(2 * pacing.interval_ns));
            self.session.stop()?;
            let timeline = &frame.timeline;
            timeline.error.clone().map_or(Ok(()), Err)?;

            let shortest_gap_ns =
                timeline.gaps.iter().map(|gap| gap.end - gap.start).min().unwrap_or(0);
            if !last_try && shortest_gap_ns <= pacing.interval_ns {
                return Ok(Some(RetryReason::ShortGaps {
                    timestamp_ns: shortest_gap_ns / u64::from(gap_timestamps),
                }));
            } else if !last_try && timeline.dropped > 0 && max_ranges < frames.gpu.facts.max_ranges
            {
                return Ok(Some(RetryReason::MoreRanges(
                    timeline.nodes.len() as u64 + timeline.dropped,
                )));
            }
            let coverage = self.add_pass(pass, timeline)?;
            if !coverage.covers(&timeline.work) {
                let overflowed = self.session.status()?.overflowed;
                self.merged.capture.losses.overflows += u64::from(overflowed);
                if !last_try {
                    return Ok(Some(RetryReason::LostSamples {
                        latency: frame.latency,
                        frame_ns: timeline.without_gaps(&timeline.work).0,
                    }));
                } else if coverage.span.is_empty() && !overflowed && !coverage.damaged {
                    return Err(Error::ClockMismatch.into());
                }
            }
        }
        Ok(None)
    }

    fn add_pass(&mut self, pass: usize, timeline: &Timeline) -> Result<Coverage> {
        let indices = self.merged.absorb(timeline);
        let nodes = || indices.iter().copied().zip(&timeline.nodes);
        let totals = match &mut self.totals {
            Some(totals) => totals,
            none => {
                let mut takes_parts = vec![false; self.merged.stats.len()];
                nodes().for_each(|(index, node)| takes_parts[index] = !node.gapped);
                let totals = none.insert(Totals::new(self.stream.data(), takes_parts.len())?);
                totals.clear(|range| takes_parts[range]);
                totals
            }
        };
        totals.begin_pass(pass);
        let spans = nodes().filter_map(|(index, node)| Some((index, node.span.clone()?)));
        let windows = Windows::new(timeline.work.clone(), &timeline.gaps, spans);
        let coverage = self
            .stream
            .read(self.session, &timeline.span, |data, batch| totals.add(data, batch, &windows))?;

        self.merged.capture.losses.merged_samples += coverage.merged_samples;
        self.gaps_ns = (timeline.span.end - timeline.span.start)
            .saturating_sub(timeline.without_gaps(&timeline.work).0);
        let other_queue = timeline.uses_other_queue();
        for (index, node) in nodes() {
            let seen = &mut self.merged.stats[index];
            seen.degrade(node.quality);
            let Some(span) = &node.span else { continue };
            let (duration_ns, pieces) = timeline.without_gaps(span);
            seen.add(duration_ns, pieces);
            if !coverage.covers(span) {
                seen.degrade(Quality::Missing(Reason::DataLost));
            } else if index >= totals.capacity() {
                seen.degrade(Quality::Missing(Reason::AbsentFromPass));
            } else if other_queue {
                seen.degrade(Quality::Estimated(Reason::OverlappingWork));
            } else if !node.gapped {
                seen.degrade(Quality::Estimated(Reason::SharedSamples));
            }
        }
        Ok(coverage)
    }

    fn finish(mut self) -> Result<Capture> {
        let (Counters { evaluator, plan, .. }, interval_ns) =
            (self.counters, self.session.interval_ns);
        let totals = self.totals.ok_or(Error::NoMetrics)?;
        let activity = |slot| {
            let numbers = totals.evaluate(evaluator, slot)?;
            Ok::<_, Error>(
                numbers
                    .zip(plan.activity)
                    .map(|(numbers, at)| numbers[at])
                    .filter(|percent| percent.is_finite()),
            )
        };
        let other_work = activity(IN_GAPS)?.is_some_and(|percent| percent > OTHER_WORK_PERCENT);
        self.merged.flag_changes(plan.passes as u32, SAME_WORK);

        // A count and the cycles that it is divided by may come from passes a sample apart.
        let pass_error_ns = if plan.passes > 1 { interval_ns as f64 } else { 0.0 };
        let mut values = Vec::new();
        for (index, (range, seen)) in
            self.merged.capture.ranges.iter_mut().zip(&mut self.merged.stats).enumerate()
        {
            if other_work {
                seen.degrade(Quality::Estimated(Reason::OverlappingWork));
            }
            // The duration should be that of the work that was counted.
            match range.duration_ns.number() {
                Some(timed_ns)
                    if seen.count == 0 || seen.agree(timed_ns, seen.mean_ns(), SAME_WORK) => {}
                None if seen.count == 0 => {}
                _ => {
                    range.duration_ns =
                        Value::new(seen.mean_ns().round(), Quality::Estimated(Reason::WorkChanged))
                }
            }
            let is_long = seen.pieces as f64 * PIECE_ERROR_NS + pass_error_ns
                <= EXACT_RATE_ERROR * seen.mean_ns();
            let rate_quality =
                if is_long { Quality::Exact } else { Quality::Estimated(Reason::ShortRange) };
            values.push(totals.values(
                evaluator,
                plan,
                index,
                Measured { total_ns: seen.total_ns, quality: seen.quality, rate_quality },
            )?);
        }
        let sampling = Sampling {
            interval_ns,
            gaps_ns: self.gaps_ns,
            sm_active_outside_percent: activity(OUTSIDE)?,
        };
        Ok(Capture {
            passes: plan.passes as u32,
            sampling: Some(sampling),
            ..self.merged.finish(&plan.columns, values)
        })
    }
}
