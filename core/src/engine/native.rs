//! The native engine: NVIDIA's range profiler, one frame for each pass and nesting level.
//!
//! The library's queue calls submit work, so they run as errands on the render thread.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use super::backend::{Mode, Purpose};
use super::frame_source::{FrameSource, Waiting};
use super::link::Link;
use super::merge::{Merged, Tolerance};
use super::timeline::Timeline;
use super::worker::Counters;
use super::{Halt, Pass};
use crate::capture::{Capture, Quality, Reason, Value};
use crate::metrics::MetricsConfig;
use crate::sdk::{AlignedBytes, Dropped, NvidiaDevice, RangeImage, RangeSession, Replay};
use crate::sync::lock;
use crate::{Error, Result};

/// Wide, because the range profiler stops the GPU at the boundaries that it measures.
const SAME_WORK: Tolerance = Tolerance { share: 0.25, piece_ns: 50_000.0 };
const DECODE_LIMIT: Duration = Duration::from_secs(5);
/// A slow renderer gets this many looks even if they take longer than the limit.
const DECODE_TRIES: u32 = 8;

pub(super) fn availability(
    frames: &FrameSource,
    device: &NvidiaDevice,
) -> Result<AlignedBytes, Halt> {
    let (handles, sdk) = (frames.backend.handles(), device.sdk.clone());
    // SAFETY: an errand has the queue.
    frames.on_queue(move |_| unsafe { handles.availability(&sdk) })
}

/// Ends the session, if one is open. It costs GPU time while it is, so it lasts for one capture.
fn end_session(frames: &FrameSource) -> Result<(), Halt> {
    if lock(&frames.link.native).is_none() {
        return Ok(());
    }
    frames.on_queue(|link| {
        // SAFETY: an errand has the queue.
        lock(&link.native).take().map_or(Ok(()), |session| unsafe { session.end() })
    })
}

/// Ends the session that a failed or cancelled capture left open.
pub(super) fn clean_up(frames: &FrameSource) {
    if let Err(Halt::Failed(error)) = end_session(frames) {
        log::warn!("{error}");
    }
}

fn with_session<T>(link: &Link, call: impl FnOnce(&mut RangeSession) -> Result<T>) -> Result<T> {
    lock(&link.native).as_mut().map_or(Err(Error::ShutDown), call)
}

/// Adds counters to the capture of a timing frame.
pub(super) fn collect(
    frames: &mut FrameSource,
    counters: &Counters,
    timed: Capture,
    timeline: &Timeline,
) -> Result<Capture, Halt> {
    let config = counters.config()?;
    let levels = nesting_levels(timeline).into_iter().max().unwrap_or(0).max(1);
    let max_ranges = (timeline.nodes.len() * 3 / 2 + 64) as u32;
    let (handles, session_config) = (frames.backend.handles(), config.clone());
    // SAFETY: an errand has the queue.
    frames.on_queue(move |link| unsafe {
        let session = RangeSession::begin(handles, &session_config, max_ranges, levels)?;
        lock(&link.native).insert(session).seek(Replay::FIRST)
    })?;

    let replays = config.passes() as u32 * u32::from(levels);
    let mode = Mode { native: Some(counters.device.sdk.clone()), ..frames.plain_mode() };
    let mut collection = Collection::new(config, max_ranges, &timed)?;
    while let Some(replay) = with_session(&frames.link, |session| Ok(session.next))? {
        let purpose =
            Purpose::Counters(Pass { number: (collection.replays + 1).min(replays), of: replays });
        let Some(frame) = frames.measure(mode.clone(), purpose, Waiting::Idly)? else { continue };
        if !frame.abandoned {
            frame.timeline.error.clone().map_or(Ok(()), Err)?;
        }
        let dropped = collection.decode(frames)?;
        // The library has spent a pass on a skipped frame, so it is sent back.
        let rewind =
            if frame.timeline.nodes.iter().all(|node| node.span.is_none()) && frame.is_skipped() {
                replay
            } else if frame.abandoned {
                // A part of the frame is in the image, and cannot be taken out.
                collection = Collection::new(config, max_ranges, &timed)?;
                Replay::FIRST
            } else {
                collection.add(replay, &frame.timeline, dropped);
                if collection.replays > replays {
                    return Err(
                        Error::Timeout { what: "the range profiler to finish its passes" }.into()
                    );
                }
                continue;
            };
        // SAFETY: an errand has the queue.
        let seek = move |session: &mut RangeSession| unsafe { session.seek(rewind) };
        frames.on_queue(move |link| with_session(link, seek))?;
    }
    end_session(frames)?;
    Ok(collection.finish(counters)?)
}

/// The level that the range profiler sees each node at, from 1. It does not see reusable ones.
fn nesting_levels(timeline: &Timeline) -> Vec<u16> {
    let mut levels: Vec<u16> = Vec::new();
    for node in &timeline.nodes {
        levels.push(
            node.parent.map_or(0, |parent| levels[parent])
                + u16::from(!node.reusable && node.span.is_some()),
        );
    }
    levels
}

/// The replays so far.
struct Collection {
    image: Arc<Mutex<RangeImage>>,
    merged: Merged,
    /// The labels on the path of each merged range.
    paths: HashMap<usize, Vec<u64>>,
    replays: u32,
}

impl Collection {
    fn new(config: &MetricsConfig, max_ranges: u32, timed: &Capture) -> Result<Self> {
        let image = Arc::new(Mutex::new(RangeImage::new(config, max_ranges)?));
        Ok(Self { image, merged: Merged::new(timed.clone()), paths: HashMap::new(), replays: 0 })
    }

    fn decode(&self, frames: &FrameSource) -> Result<Dropped, Halt> {
        let deadline = Instant::now() + DECODE_LIMIT;
        for tries in 1.. {
            let image = self.image.clone();
            match frames.on_queue(move |link| {
                // SAFETY: an errand has the queue.
                with_session(link, |session| unsafe { session.decode(&mut lock(&image)) })
            })? {
                Some(dropped) => return Ok(dropped),
                None if tries >= DECODE_TRIES && Instant::now() > deadline => break,
                None => std::thread::sleep(Duration::from_millis(1)),
            }
        }
        Err(Error::Timeout { what: "the range profiler to deliver a pass" }.into())
    }

    fn add(&mut self, replay: Replay, timeline: &Timeline, dropped: Dropped) {
        self.replays += 1;
        let indices = self.merged.absorb(timeline);
        let losses = &mut self.merged.capture.losses;
        losses.dropped_ranges = losses.dropped_ranges.max(timeline.dropped + dropped.ranges);
        losses.dropped_trace_bytes += dropped.trace_bytes;
        let other_queue = timeline.uses_other_queue();
        for ((node, index), level) in
            timeline.nodes.iter().zip(indices).zip(nesting_levels(timeline))
        {
            let seen = &mut self.merged.sightings[index];
            match &node.span {
                _ if node.reusable => seen.degrade(Quality::Missing(Reason::NotCollected)),
                None => seen.degrade(node.quality),
                // Its parent was measured with it inside, whichever level this replay is for.
                Some(_) if level != replay.level => {}
                Some(span) => {
                    seen.add(span.end - span.start, 1);
                    let lineage = std::iter::successors(Some(node), |node| {
                        Some(&timeline.nodes[node.parent?])
                    });
                    let mut path: Vec<u64> = lineage
                        .filter(|node| node.span.is_some())
                        .filter_map(|node| node.label)
                        .collect();
                    path.reverse();
                    // The library closes the innermost range, whichever one was popped.
                    let crossed = node.quality == Quality::Estimated(Reason::OverlappingWork);
                    if crossed
                        || self
                            .paths
                            .insert(index, path.clone())
                            .is_some_and(|earlier| earlier != path)
                    {
                        seen.degrade(Quality::Missing(Reason::Ambiguous));
                    } else if dropped.ranges + dropped.trace_bytes > 0 {
                        seen.degrade(Quality::Estimated(Reason::DataLost));
                    } else if other_queue {
                        seen.degrade(Quality::Estimated(Reason::OverlappingWork));
                    }
                }
            }
        }
    }

    fn finish(mut self, counters: &Counters) -> Result<Capture> {
        let Counters { evaluator, plan, .. } = counters;
        self.merged.flag_changes(plan.passes as u32, SAME_WORK);
        let mut image = lock(&self.image);
        // Ranges of different recorders can share a path; they are matched in the order they ran.
        let mut groups: HashMap<Vec<u64>, (Vec<usize>, Vec<usize>)> = HashMap::new();
        for (result, path) in image.label_paths()?.into_iter().enumerate() {
            groups.entry(path).or_default().1.push(result);
        }
        for index in 0..self.merged.sightings.len() {
            if let Some(path) = self.paths.remove(&index) {
                groups.entry(path).or_default().0.push(index);
            }
        }

        let missing = |reason| vec![Value::missing(reason); plan.columns.len()];
        let unmatched = |quality: Quality| match quality {
            Quality::Missing(reason)
            | Quality::Estimated(reason @ (Reason::DataLost | Reason::AbsentFromPass)) => {
                missing(reason)
            }
            _ => missing(Reason::Ambiguous),
        };
        let mut values: Vec<_> =
            self.merged.sightings.iter().map(|seen| unmatched(seen.quality)).collect();
        let mut numbers = vec![0.0; plan.columns.len()];
        for (ranges, results) in
            groups.into_values().filter(|(ranges, results)| ranges.len() == results.len())
        {
            for (range, result) in ranges.into_iter().zip(results) {
                evaluator.evaluate_into(&image.data, result, &mut numbers)?;
                let quality = self.merged.sightings[range].quality;
                let value =
                    |&number: &f64| match quality {
                        // The counters of a pass that missed the range come out as NaN.
                        Quality::Estimated(
                            reason @ (Reason::DataLost | Reason::AbsentFromPass),
                        ) if number.is_nan() => Value::missing(reason),
                        _ => Value::new(number, quality),
                    };
                values[range] = numbers.iter().map(value).collect();
            }
        }
        Ok(Capture { passes: self.replays, ..self.merged.finish(&plan.columns, values) })
    }
}
