//! Counters for live frames, from a sampler that runs all the time.
//!
//! Counts and rates add up over time, and come straight from the evaluated samples. For a
//! throughput that is the maximum of several parts, that can read higher than an exact capture. If
//! the request has a ratio, a minimum or a maximum, raw samples are summed as well, which takes
//! about three times as long in the library.
//!
//! On GH100, more than four counters in one SM domain write extra records whatever the interval,
//! and decode about four times slower. The `live` preset stays within that.
//!
//! With `triage`, decoding takes 1.6 times as long as sampling, so a busy GPU overflows the record
//! buffer.

use std::time::Duration;

use super::attribution::{FIRST_RANGE, Windows};
use super::pacing::Pacing;
use super::rate_fit::RateFit;
use super::sampler::Sampler;
use super::stream::SampleStream;
use super::sums::{Sums, Wanted};
use super::values::{Extent, Metric};
use super::watcher::Watcher;
use super::{clocks, durations};
use crate::capture::matching::PathKey;
use crate::capture::{Capture, Quality, Reason, Sampling, Tracks, Value};
use crate::engine::counters::Counters;
use crate::engine::merge::prepend;
use crate::metrics::PassPlan;
use crate::metrics::sampler::SamplerSession;
use crate::timeline::Timeline;
use crate::{Error, Result};

/// For 1.5 s of samples. The first frame is read only after those that were in flight before it.
const BUFFER_BYTES: u64 = 192 << 20;
/// How many frames can wait to be read. After a restart, none of those has samples.
pub(in crate::engine) const MOST_SLOTS: usize = 128;

pub(in crate::engine) struct LiveSampler<'a> {
    counters: &'a Counters,
    pass: &'a PassPlan,
    session: &'a mut SamplerSession,
    stream: SampleStream,
    /// Sums of raw samples, if a column is a ratio or the like. Amounts need only evaluated samples.
    sums: Option<Sums<'a>>,
    fit: RateFit,
    /// In a row, with no sample at all.
    unsampled_frames: usize,
    pub count: FrameCount,
}

/// The frames since live mode began, and those of them that lack samples.
#[derive(Clone, Copy, Default)]
pub(in crate::engine) struct FrameCount {
    all: u64,
    unsampled: u64,
}

impl<'a> LiveSampler<'a> {
    pub fn start(
        sampler: &'a mut Sampler,
        counters: &'a Counters,
        interval: Duration,
        count: FrameCount,
    ) -> Result<Self> {
        let pass = counters.only_pass()?;
        let pacing = Pacing { interval_ns: interval.as_nanos() as u64, buffer_bytes: BUFFER_BYTES };
        let session = sampler.session(&counters.device, pacing)?;
        let fit = RateFit::new(&counters.plan.columns);
        let summed = !fit.shares_every_column();
        let config = if summed { pass.config.clone() } else { pass.config.without_instances()? };
        let mut stream = SampleStream::new(&counters.device, &config)?;
        let sums =
            summed.then(|| Sums::new(&counters.evaluator, pass, stream.data())).transpose()?;
        stream.restart(session)?;
        Ok(Self { counters, pass, session, stream, sums, fit, unsampled_frames: 0, count })
    }

    /// Keeps the record buffer from filling while the renderer is paused.
    pub fn make_room(&mut self) -> Result<()> {
        if self.session.status()?.unread_bytes > self.session.buffer_bytes / 2 {
            self.stream.restart(self.session)?;
        }
        Ok(())
    }

    /// `unmeasured_frames` have gone by since the start, and were not given to this.
    pub fn add_counters(
        &mut self,
        capture: &mut Capture,
        timeline: &Timeline,
        keys: &[PathKey],
        unmeasured_frames: u64,
    ) -> Result<()> {
        let Counters { evaluator, plan, .. } = self.counters;
        // Only from the first range to the last: the frame's own marks, and the ranges of other
        // queues, may overlap the next frame.
        let hull = timeline.spans(0).map(|(_, span)| span);
        let hull = hull.reduce(|hull, span| hull.start.min(span.start)..hull.end.max(span.end));
        let hull = hull.unwrap_or(timeline.work.clone());
        let spans = (0..timeline.tracks.len()).flat_map(|track| timeline.spans(track));
        let windows = Windows::new(hull.clone(), &[], spans);
        if let Some(sums) = &mut self.sums {
            let wanted = timeline.nodes.iter().map(|node| {
                Some(Wanted { span: Some(node.span.clone()?), takes_parts: true, kept_at: None })
            });
            sums.begin_frame(std::iter::repeat_n(None, FIRST_RANGE).chain(wanted).collect());
        }
        self.fit.begin_frame(keys);

        let mut watcher = Watcher::new(evaluator, &self.pass.watch);
        let (mut tracks, mut numbers) = (Tracks::default(), Vec::new());
        let frame_start = timeline.frame_start();
        let since_start = |time| timeline.tracks[0].net_time(time).saturating_sub(frame_start);
        let coverage = self.stream.read(self.session, &hull, |data, batch| {
            watcher.observe(data, batch)?;
            if let Some(sums) = &mut self.sums {
                sums.add(data, batch, None, |at, shares| windows.share(&batch[at].1, shares))?;
            }
            batch.iter().try_for_each(|(index, span)| {
                self.pass.whole.metrics.evaluate(evaluator, data, *index, &mut numbers)?;
                let numbers = &numbers[..plan.columns.len()];
                self.fit.add_sample(&windows, span, numbers);
                tracks.times_ns.push((since_start(span.start), since_start(span.end)));
                tracks.numbers.extend(
                    numbers.iter().map(|number| Some(*number).filter(|number| number.is_finite())),
                );
                Ok(())
            })
        })?;
        capture.losses.merged_samples = coverage.merged_samples;

        self.unsampled_frames =
            if coverage.span.is_empty() { self.unsampled_frames + 1 } else { 0 };
        self.count.all += 1;
        if !coverage.covers(&hull) {
            self.count.unsampled += 1;
            capture.losses.overflows = self.session.status()?.overflowed.into();
            if coverage.damaged || capture.losses.overflows > 0 {
                self.stream.restart(self.session)?;
                self.unsampled_frames = 0;
            } else if self.unsampled_frames > MOST_SLOTS {
                return Err(Error::ClockMismatch);
            }
        }

        let totals = self.sums.as_mut().map(|sums| sums.end_frame(None)).transpose()?;
        let disturbances = watcher.judge(timeline, 0).0;
        durations::flag(capture, disturbances.iter().map(|it| it.of_time()));
        capture.clock_rates.frames.extend(clocks::of_frame(timeline, watcher.clocks()));
        capture.unwatched = watcher.blind_spots(timeline);
        let metrics: Vec<_> = plan.columns.iter().map(Metric::of).collect();
        let values = timeline.nodes.iter().enumerate().map(|(index, node)| {
            let doubt = if node.views > 0 { Reason::InRenderPass } else { Reason::SharedSamples };
            let sampled = match node.span.as_ref().is_some_and(|span| coverage.covers(span)) {
                true => Quality::Estimated(disturbances[index].of_time().unwrap_or(doubt)),
                false if node.track > 0 => Quality::Missing(Reason::OtherQueue),
                false => Quality::Missing(Reason::DataLost),
            };
            let (quality, net_ns) = (node.quality.worst(sampled), timeline.divisor_ns(node));
            let Some(totals) = &totals else { return self.fit.values(index, net_ns, quality) };
            let Some(total) = &totals[FIRST_RANGE + index] else {
                let quality = quality.worst(Quality::Missing(Reason::NotCollected));
                return vec![Value::new(f64::NAN, quality); metrics.len()];
            };
            let extent = Extent::new(total, net_ns as f64, timeline.timestamp_ns, Quality::Exact);
            let value = |(metric, &number): (&Metric, _)| metric.value(number, &extent, quality);
            let mut values: Vec<_> = metrics.iter().zip(&total.numbers).map(value).collect();
            self.fit.correct(index, net_ns, &mut values);
            values
        });
        let values = values.collect();
        self.fit.end_frame();
        // Tracks have a number for every column, and pipeline statistics have none.
        let statistics = capture.columns.len();
        if statistics > 0 {
            let rows = tracks.numbers.chunks(plan.columns.len());
            tracks.numbers = rows
                .flat_map(|row| row.iter().copied().chain(std::iter::repeat_n(None, statistics)))
                .collect();
        }
        prepend(capture, &plan.columns, values);
        capture.losses.frames_without_counters = self.count.unsampled + unmeasured_frames;
        capture.sampling = Some(Sampling {
            interval_ns: self.session.interval_ns,
            live_frames: self.count.all + unmeasured_frames,
            ..Sampling::default()
        });
        (capture.passes, capture.tracks) = (1, Some(tracks));
        Ok(())
    }
}
