//! Live mode: every frame, one pass, no gaps.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use super::attribution::Windows;
use super::backend::Purpose;
use super::merge::prepend;
use super::pacing::{BUFFER_BYTES, Pacing};
use super::rolling::{Rolling, path_keys};
use super::sharpening::Sharpener;
use super::stream::SampleStream;
use super::timeline::Timeline;
use super::totals::{Measured, Totals};
use super::worker::Counters;
use super::{Halt, Worker, timing};
use crate::capture::{Capture, Quality, Reason, Sampling, Tracks};
use crate::sdk::SamplerSession;
use crate::{Error, Request, Result};

/// Frames in flight, and those that pile up while the worker is held up.
const SLOTS: usize = 16;
const QUEUED_FRAMES: usize = 64;
const IDLE_CHECK: Duration = Duration::from_millis(50);
/// More than can have been in flight when the sampler restarted.
const MOST_UNSAMPLED_FRAMES: usize = 4 * SLOTS;

/// Runs until it is interrupted or fails.
pub(super) fn run(worker: &mut Worker, request: &Request) -> Result<Infallible, Halt> {
    let (blank, counters) = worker.set_up(request, true)?;
    let mut sampled = match &counters {
        Some(counters) => {
            Some(LiveSampler::start(&mut worker.sampler, counters, request.live_interval)?)
        }
        None => None,
    };
    let frames = &mut worker.frames;
    let mode = timing::mode(frames, request);
    for _ in 0..SLOTS {
        frames.offer(mode.clone(), Purpose::Live)?;
    }
    frames.link.update(|state| state.live_running = true);
    let mut rolling = Rolling::default();
    let mut last_error = None;
    loop {
        let Some(frame) = frames.next_frame(Some(IDLE_CHECK))? else {
            let no_frame_is_open = frames.link.state().offers.len() == SLOTS;
            sampled
                .as_mut()
                .filter(|_| no_frame_is_open)
                .map(LiveSampler::make_room)
                .transpose()?;
            continue;
        };
        frames.offer(mode.clone(), Purpose::Live)?;
        if frame.is_skipped() {
            continue;
        }
        let mut capture = timing::capture(blank.clone(), &frame.timeline, request, frames);
        let keys = path_keys(&capture);
        if let Some(sampled) = &mut sampled {
            sampled.add_counters(&mut capture, &frame.timeline, &keys)?;
        }
        let overview = Arc::new(rolling.add(&capture, &keys));
        // A mistake that is made in every frame is reported once.
        let error = frame
            .timeline
            .error
            .filter(|error| last_error.replace(error.clone()).as_ref() != Some(error));

        let mut state = frames.link.state();
        if !frames.job.is_wanted(&state) {
            return Err(Halt::Interrupted);
        }
        if state.results.len() < QUEUED_FRAMES {
            state.results.extend(error.map(|error| (0, Err(error.into()))));
        }
        let oldest =
            (state.live_frames.len() == QUEUED_FRAMES).then(|| state.live_frames.pop_front());
        state.lost_frames += u64::from(oldest.is_some());
        state.live_frames.push_back(capture);
        let _previous = state.overview.replace(overview);
        // The old ones are freed outside the lock.
        drop(state);
    }
}

struct LiveSampler<'a> {
    counters: &'a Counters,
    session: &'a mut SamplerSession,
    stream: SampleStream,
    /// Sums of raw samples, if a column is a ratio or the like. Amounts need only evaluated samples.
    totals: Option<Totals>,
    sharpener: Sharpener,
    unsampled_frames: usize,
}

impl<'a> LiveSampler<'a> {
    fn start(
        sampler: &'a mut super::sampled::Sampler,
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
        let sharpener = Sharpener::new(&counters.plan.columns);
        let summed = !sharpener.shares_every_column();
        let config = if summed { config.clone() } else { config.without_instances()? };
        let mut stream = SampleStream::new(&counters.device, &config)?;
        let totals = summed.then(|| Totals::new(stream.data(), 0)).transpose()?;
        stream.restart(session)?;
        Ok(Self { counters, session, stream, totals, sharpener, unsampled_frames: 0 })
    }

    /// Keeps the record buffer from filling while the renderer is paused.
    fn make_room(&mut self) -> Result<()> {
        if self.session.status()?.unread_bytes > self.session.buffer_bytes / 2 {
            self.stream.restart(self.session)?;
        }
        Ok(())
    }

    fn add_counters(
        &mut self,
        capture: &mut Capture,
        timeline: &Timeline,
        keys: &[u64],
    ) -> Result<()> {
        let Counters { evaluator, plan, .. } = self.counters;
        if let Some(totals) = &mut self.totals {
            if totals.capacity() < timeline.nodes.len() {
                *totals = Totals::new(self.stream.data(), timeline.nodes.len() * 5 / 4)?;
            }
            totals.clear(|_| true);
        }
        self.sharpener.begin_frame(keys);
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
                self.sharpener.add_sample(&windows, span, &numbers);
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
                return Ok(self.sharpener.values(index, measured));
            };
            let mut values = totals.values(evaluator, plan, index, measured)?;
            self.sharpener.correct(index, measured.total_ns, &mut values);
            Ok(values)
        });
        let values = values.collect::<Result<_>>()?;
        self.sharpener.end_frame();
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
