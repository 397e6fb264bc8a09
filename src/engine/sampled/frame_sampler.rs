//! Getting a frame with its samples, and pacing the sampler so that none are lost.

use std::time::Duration;

use super::clocks::Clocks;
use super::pacing::Workload;
use super::raw::RawFrame;
use super::retakes::Retakes;
use super::sampler::{Sampler, pacing_of};
use super::stream::{Batch, Coverage, SampleStream};
use crate::engine::counters::Counters;
use crate::engine::frame_source::{Finished, FrameSource, Waiting};
use crate::engine::job::{JobEnd, unless_ended};
use crate::engine::lease::Pass;
use crate::engine::profiler::Activity;
use crate::engine::timing::CALIBRATION_TIMESTAMPS;
use crate::gpu::{Instrumentation, SlotSpec};
use crate::metrics::sampler::SamplerSession;
use crate::metrics::{CounterData, PassPlan, Stages};
use crate::timeline::{Timeline, Track};
use crate::{Error, Result};

/// Lost samples or short gaps repeat a frame with new pacing. The last try is kept, flagged.
const TRIES: u32 = 3;
/// A frame in which the renderer paused is repeated as it was, this many times in a capture.
const STALLS: u32 = 2;
/// A single frame's record buffer has room for the gaps of this many ranges.
const SINGLE_FRAME_RANGES: u64 = 2048;

/// What to sample in a frame.
#[derive(Clone, Copy)]
pub(super) struct Shot<'a> {
    pub plan: &'a PassPlan,
    /// A counter pass has gaps. Otherwise the frame runs as it would with no profiler.
    pub pass: Option<Pass>,
    pub statistics: Option<Stages>,
}

pub(in crate::engine) struct FrameSampler<'a> {
    pub frames: &'a mut FrameSource,
    sampler: &'a mut Sampler,
    pub(super) counters: &'a Counters,
    workload: Workload,
    stalls_left: u32,
    pub is_last_repeat: bool,
    pub(super) retakes: Retakes,
    pub clocks: Clocks,
    /// Since they were last taken out.
    pub(super) overflows: u64,
    /// The text of each frame, if the samples are to be kept.
    pub(super) raw: Option<Vec<String>>,
}

/// The samples of a frame that has ended.
pub(super) struct Samples<'a> {
    stream: &'a mut SampleStream,
    session: &'a mut SamplerSession,
    raw: Option<RawFrame<'a>>,
    pub timeline: &'a Timeline,
    pub frames: &'a FrameSource,
    pub coverage: Coverage,
    pub clocks: &'a mut Clocks,
}

impl Samples<'_> {
    pub fn interval_ns(&self) -> u64 {
        self.session.interval_ns
    }

    /// An image with their layout.
    pub fn data(&self) -> &CounterData {
        self.stream.data()
    }

    /// Gives them to `take`, in order.
    pub fn read(&mut self, mut take: impl FnMut(&CounterData, &Batch) -> Result<()>) -> Result<()> {
        let span = self.timeline.widened(&self.timeline.span);
        self.coverage = self.stream.read(self.session, &span, |data, batch| {
            // An exit waits for the worker.
            self.frames.profiler.status()?;
            self.raw.iter_mut().try_for_each(|raw| raw.add(data, batch))?;
            take(data, batch)
        })?;
        Ok(())
    }
}

impl<'a> FrameSampler<'a> {
    /// For frames like `first`.
    pub fn new(
        frames: &'a mut FrameSource,
        sampler: &'a mut Sampler,
        counters: &'a Counters,
        first: &Finished,
    ) -> Result<Self> {
        let timeline = &first.timeline;
        // Its only gaps are those of reusable command buffers, which cannot be made longer.
        let gaps = timeline.tracks.iter().flat_map(|track| &track.gaps);
        let of_twins = first.fixed_gap.map(|gap| u64::from(gap) * timeline.timestamp_ns);
        let workload = Workload {
            frame_ns: frame_ns(timeline),
            idle_ns: frame_ns(timeline).saturating_sub(timeline.frame_times().busy_ns),
            latency_ns: first.latency.as_nanos() as u64,
            period_ns: frames.profiler.frame_period().as_nanos() as u64,
            ranges: timeline.nodes.len() as u64,
            boundaries: timeline.tracks.iter().map(Track::boundaries).sum(),
            views: views(timeline),
            fixed_gap_ns: gaps.map(|gap| gap.end - gap.start).chain(of_twins).min(),
            starts_early: timeline.tracks.len() > 1,
            ..base_workload(sampler, counters, timeline)?
        };
        Ok(Self {
            frames,
            sampler,
            counters,
            workload,
            stalls_left: STALLS,
            is_last_repeat: false,
            retakes: Retakes::default(),
            clocks: Clocks::default(),
            overflows: 0,
            raw: None,
        })
    }

    /// For a frame of which nothing is known. It leaves nothing slow to do before that frame.
    pub fn for_single_frame(
        frames: &'a mut FrameSource,
        sampler: &'a mut Sampler,
        counters: &'a Counters,
        longest: Duration,
    ) -> Result<Self, JobEnd> {
        // A timestamp takes longer at a low clock, and the gaps would then come out too short.
        frames.warm_up()?;
        let calibration =
            SlotSpec { lead_in_timestamps: CALIBRATION_TIMESTAMPS, ..frames.plain_spec() };
        let blank = frames.run_blank(calibration)?;
        let ranges = SINGLE_FRAME_RANGES.min(frames.queue.gpu.facts.max_ranges.into());
        let workload = Workload {
            frame_ns: longest.as_nanos() as u64,
            latency_ns: longest.as_nanos() as u64,
            ranges,
            boundaries: 2 * ranges,
            views: ranges,
            is_single: true,
            starts_early: true,
            ..base_workload(sampler, counters, &blank)?
        };
        let session = sampler.session_for(&counters.device, &workload)?;
        let shot = Shot {
            plan: counters.only_pass()?,
            pass: Some(Pass { number: 1, of: 1 }),
            statistics: None,
        };
        frames.run_blank(spec(frames, &workload, session, shot))?;
        Ok(Self {
            frames,
            sampler,
            counters,
            workload,
            stalls_left: 0,
            is_last_repeat: false,
            retakes: Retakes::default(),
            clocks: Clocks::default(),
            overflows: 0,
            raw: None,
        })
    }

    /// Samples the next frame that has ranges, and gives what `read` makes of it.
    pub(super) fn take<T>(
        &mut self,
        stream: &mut SampleStream,
        shot: Shot,
        mut read: impl FnMut(&mut Samples) -> Result<T>,
    ) -> Result<T, JobEnd> {
        let mut tries_left = if self.workload.is_single { 0 } else { TRIES - 1 };
        let is_last = self.is_last_repeat && shot.pass.is_some_and(|it| it.number == it.of);
        let mut flawed = None;
        loop {
            let Self { frames, sampler, counters, workload, clocks, .. } = self;
            frames.profiler.set_activity(Activity::Working);
            let Some(()) = unless_ended(frames.profiler.expect_frames(frames.job))? else { break };
            let session = sampler.session_for(&counters.device, workload)?;
            let spec = spec(frames, workload, session, shot);
            let frame = sample(frames, session, stream, workload, &spec, shot);
            let Some(frame) = unless_ended(frame)? else { break };
            let timeline = &frame.timeline;
            if !workload.is_single {
                timeline.error.clone().map_or(Ok(()), Err)?;
            }
            let (frame_ns, latency_ns) = (frame_ns(timeline), frame.latency.as_nanos() as u64);
            let gaps = timeline.tracks[0].gaps.iter().filter(|_| shot.pass.is_some());
            let shortest_gap_ns = gaps.map(|gap| gap.end - gap.start).min().unwrap_or(u64::MAX);
            let was_cramped =
                timeline.dropped > 0 && spec.max_ranges < frames.queue.gpu.facts.max_ranges;

            if self.stalls_left > 0 && workload.is_stall(frame_ns) {
                self.overflows += u64::from(session.status()?.overflowed);
                self.stalls_left -= 1;
                continue;
            } else if tries_left > 0 && shortest_gap_ns <= session.interval_ns {
                let timestamp_ns = shortest_gap_ns / u64::from(spec.instrumentation.gap_timestamps);
                workload.timestamp_ns = timestamp_ns;
                sampler.fastest_timestamp_ns = Some(timestamp_ns);
            } else if tries_left > 0 && was_cramped {
                workload.ranges = timeline.nodes.len() as u64 + timeline.dropped;
                workload.boundaries = 2 * workload.ranges;
                workload.views = (views(timeline) + timeline.dropped).max(2 * workload.views);
            } else {
                frames.profiler.set_activity(Activity::Decoding { is_last });
                let coverage = Coverage::default();
                let raw = self.raw.as_ref().map(|_| {
                    let pacing = format!("{session:?}\n{workload:?}");
                    RawFrame::new(&counters.evaluator, shot.plan, timeline, &pacing)
                });
                let mut samples =
                    Samples { stream, session, raw, timeline, frames, coverage, clocks };
                let result = read(&mut samples)?;
                let coverage = samples.coverage;
                if let Some((kept, raw)) = self.raw.as_mut().zip(samples.raw) {
                    kept.push(raw.text);
                }
                clocks.take_drop().then(|| frames.warmth.cool());
                let is_too_fast = coverage.damaged || coverage.merged_samples > 0;
                // The system clock may have slowed down since the last frame.
                let had_short_gaps = shortest_gap_ns <= session.interval_ns;
                if tries_left > 0 && (is_too_fast || had_short_gaps) {
                    let least_ns = u64::from(is_too_fast) * 2 * session.asked.0;
                    workload.least_interval_ns = workload.least_interval_ns.max(least_ns);
                    (tries_left, flawed) = (tries_left - 1, Some(result));
                    continue;
                } else if coverage.covers(&timeline.widened(&timeline.work)) {
                    if shot.pass.is_none() {
                        workload.correct(frame_ns, latency_ns);
                    }
                    return Ok(result);
                }
                let overflowed = session.status()?.overflowed;
                self.overflows += u64::from(overflowed);
                if tries_left == 0 && coverage.span.is_empty() && !overflowed && !coverage.damaged {
                    return Err(Error::ClockMismatch.into());
                } else if tries_left == 0 {
                    return Ok(result);
                }
                workload.grow(frame_ns, latency_ns, timeline.tracks.len() > 1);
                flawed = Some(result);
            }
            tries_left -= 1;
        }
        Ok(flawed.ok_or(Error::ProgramEnded)?)
    }
}

/// The GPU time of a frame, on all queues.
fn frame_ns(timeline: &Timeline) -> u64 {
    timeline.tracks[0].net_ns(&timeline.widened(&timeline.work))
}

fn views(timeline: &Timeline) -> u64 {
    timeline.nodes.iter().map(|node| u64::from(node.views.max(1))).sum()
}

/// What does not depend on the renderer's work.
fn base_workload(sampler: &Sampler, counters: &Counters, timeline: &Timeline) -> Result<Workload> {
    let passes = &counters.plan.schedule.passes;
    let mut sample_bytes = 1;
    for pass in passes {
        sample_bytes = counters.device.sample_bytes(&pass.config)?.max(sample_bytes);
    }
    Ok(Workload {
        timestamp_ns: timeline.timestamp_ns.min(sampler.fastest_timestamp_ns.unwrap_or(u64::MAX)),
        step_ns: timeline.step_ns,
        sample_bytes,
        decoded_bytes: counters
            .device
            .decoded_bytes(&passes.first().ok_or(Error::NoMetrics)?.config)?,
        caution: 1,
        ..Workload::default()
    })
}

fn spec(
    frames: &FrameSource,
    workload: &Workload,
    session: &SamplerSession,
    shot: Shot,
) -> SlotSpec {
    let (pacing, plain) = (pacing_of(session), frames.plain_spec());
    let (gap_timestamps, max_ranges) = match shot.pass {
        Some(_) => (
            workload.gap_timestamps(pacing),
            workload.max_ranges(pacing).min(plain.max_ranges.into()) as u32,
        ),
        None => (0, plain.max_ranges),
    };
    let lead_in_timestamps = workload.lead_in_timestamps(pacing);
    SlotSpec {
        instrumentation: Instrumentation {
            gap_timestamps,
            statistics: shot.statistics,
            ..Instrumentation::default()
        },
        max_ranges,
        lead_in_timestamps: lead_in_timestamps.max(CALIBRATION_TIMESTAMPS),
        signals_lead_in: lead_in_timestamps > 0,
        ..plain
    }
}

/// Runs the sampler through the next frame that has ranges.
fn sample(
    frames: &mut FrameSource,
    session: &mut SamplerSession,
    stream: &mut SampleStream,
    workload: &Workload,
    spec: &SlotSpec,
    shot: Shot,
) -> Result<Finished, JobEnd> {
    let pacing = pacing_of(session);
    let frame = loop {
        // This empties the record buffer, so a slow renderer cannot overflow it.
        stream.configure(session, shot.plan)?;
        frames.warm_up()?;
        let mut start = || session.start();
        let waiting = match workload.patience(pacing) {
            Some(patience) => start().map(|()| Waiting::AtMost(patience))?,
            None => Waiting::ToStart(&mut start),
        };
        match frames.measure(spec.clone(), shot.pass, waiting)? {
            Some(frame) if !frame.is_skipped() => break frame,
            _ => {}
        }
    };
    // The sample that holds the end of the frame must be over too.
    std::thread::sleep(Duration::from_nanos(2 * pacing.interval_ns));
    session.stop()?;
    Ok(frame)
}
