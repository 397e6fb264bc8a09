//! Counters for live frames, from a sampler that runs all the time.

use std::time::Duration;

use super::attribution::Windows;
use super::pacing::{BUFFER_BYTES, Pacing};
use super::rate_fit::RateFit;
use super::sampler::Sampler;
use super::stream::SampleStream;
use super::totals::{Measured, Totals};
use crate::capture::matching::PathKey;
use crate::capture::{Capture, Quality, Reason, Sampling, Tracks};
use crate::engine::counters::Counters;
use crate::engine::passes::prepend;
use crate::metrics::sampler::SamplerSession;
use crate::timeline::Timeline;
use crate::{Error, Result};

/// More than can have been in flight when the sampler restarted.
const MOST_UNSAMPLED_FRAMES: usize = 64;

pub(in crate::engine) struct LiveSampler<'a> {
    counters: &'a Counters,
    session: &'a mut SamplerSession,
    stream: SampleStream,
    /// Sums of raw samples, if a column is a ratio or the like. Amounts need only evaluated samples.
    totals: Option<Totals>,
    fit: RateFit,
    unsampled_frames: usize,
}

impl<'a> LiveSampler<'a> {
    pub fn start(
        sampler: &'a mut Sampler,
        counters: &'a Counters,
        interval: Duration,
    ) -> Result<Self> {
        let config = counters.config()?;
        if config.passes() > 1 {
            return Err(Error::TooManyPasses { passes: config.passes() });
        }
        let interval_ns = interval.as_nanos() as u64;
        let session = sampler.session(
            &counters.device,
            Pacing { interval_ns, buffer_bytes: BUFFER_BYTES },
            |open, wanted| open == wanted,
        )?;
        let fit = RateFit::new(&counters.plan.columns);
        let summed = !fit.shares_every_column();
        let config = if summed { config.clone() } else { config.without_instances()? };
        let mut stream = SampleStream::new(&counters.device, &config)?;
        let totals = summed.then(|| Totals::new(stream.data(), 0)).transpose()?;
        stream.restart(session)?;
        Ok(Self { counters, session, stream, totals, fit, unsampled_frames: 0 })
    }

    /// Keeps the record buffer from filling while the renderer is paused.
    pub fn make_room(&mut self) -> Result<()> {
        if self.session.status()?.unread_bytes > self.session.buffer_bytes / 2 {
            self.stream.restart(self.session)?;
        }
        Ok(())
    }

    pub fn add_counters(
        &mut self,
        capture: &mut Capture,
        timeline: &Timeline,
        keys: &[PathKey],
    ) -> Result<()> {
        let Counters { evaluator, plan, .. } = self.counters;
        if let Some(totals) = &mut self.totals {
            if totals.capacity() < timeline.nodes.len() {
                *totals = Totals::new(self.stream.data(), timeline.nodes.len() * 5 / 4)?;
            }
            totals.clear(|_| true);
        }
        self.fit.begin_frame(keys);
        let spans = || {
            timeline
                .nodes
                .iter()
                .enumerate()
                .filter_map(|(index, node)| Some((index, node.span.clone()?)))
        };
        // Only from the first range to the last: the frame's own marks may overlap the next frame.
        let hull = spans()
            .map(|(_, span)| span)
            .reduce(|hull, span| hull.start.min(span.start)..hull.end.max(span.end));
        let hull = hull.unwrap_or(timeline.work.clone());
        let windows = Windows::new(hull.clone(), &[], spans());

        let (mut tracks, mut numbers) = (Tracks::default(), vec![0.0; plan.columns.len()]);
        let since_start = |time: u64| time.saturating_sub(timeline.work.start);
        let coverage = self.stream.read(self.session, &hull, |data, batch| {
            self.totals.as_mut().map_or(Ok(()), |totals| totals.add(data, batch, &windows))?;
            batch.iter().try_for_each(|(index, span)| {
                evaluator.evaluate_into(data, *index, &mut numbers)?;
                self.fit.add_sample(&windows, span, &numbers);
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
        if !coverage.covers(&hull) {
            capture.losses.overflows = self.session.status()?.overflowed.into();
            if coverage.damaged || capture.losses.overflows > 0 {
                self.stream.restart(self.session)?;
                self.unsampled_frames = 0;
            } else if self.unsampled_frames > MOST_UNSAMPLED_FRAMES {
                return Err(Error::ClockMismatch);
            }
        }

        let values = timeline.nodes.iter().enumerate().map(|(index, node)| {
            let span = node.span.clone().unwrap_or_default();
            let sampled = if coverage.covers(&span) {
                Quality::Estimated(Reason::SharedSamples)
            } else {
                Quality::Missing(Reason::DataLost)
            };
            let measured = Measured {
                total_ns: span.end - span.start,
                quality: node.quality.worst(sampled),
                rate_quality: Quality::Exact,
            };
            let Some(totals) = &self.totals else {
                return Ok(self.fit.values(index, measured));
            };
            let mut values = totals.values(evaluator, plan, index, measured)?;
            self.fit.correct(index, measured.total_ns, &mut values);
            Ok(values)
        });
        let values = values.collect::<Result<_>>()?;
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
        capture.sampling =
            Some(Sampling { interval_ns: self.session.interval_ns, ..Sampling::default() });
        (capture.passes, capture.tracks) = (1, Some(tracks));
        Ok(())
    }
}
