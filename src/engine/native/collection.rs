//! Matching the range profiler's results to the ranges of the frames that it measured.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use crate::Result;
use crate::capture::{Capture, Quality, Reason, Value};
use crate::engine::counters::Counters;
use crate::engine::merge::{Tolerance, absorb, prepend};
use crate::metrics::MetricsConfig;
use crate::metrics::range_image::RangeImage;
use crate::metrics::range_profiler::{DecodedPass, Replay};
use crate::sync::lock;
use crate::timeline::Timeline;

/// Wide, because the range profiler stops the GPU at the boundaries that it measures.
const SAME_WORK: Tolerance = Tolerance { share: 0.25, piece_ns: 50_000.0, pause_ns: 0.0 };

/// The level that the range profiler sees each node at, from 1. It sees only those with its markers.
pub(super) fn nesting_levels(timeline: &Timeline) -> Vec<u16> {
    let mut levels: Vec<u16> = Vec::new();
    for node in &timeline.nodes {
        levels.push(
            node.parent.map_or(0, |parent| levels[parent])
                + u16::from(node.takes_marker && node.span.is_some()),
        );
    }
    levels
}

/// One range in the replays that measured it.
#[derive(Clone)]
struct Seen {
    durations_ns: Vec<f64>,
    quality: Quality,
}

impl Seen {
    fn degrade(&mut self, quality: Quality) {
        self.quality = self.quality.worst(quality);
    }
}

/// The replays so far.
pub(super) struct Collection {
    pub image: Arc<Mutex<RangeImage>>,
    /// The timing frame's.
    capture: Capture,
    seen: Vec<Seen>,
    /// The labels on the path of each of its ranges.
    paths: HashMap<usize, Vec<u64>>,
    pub replays: u32,
}

impl Collection {
    pub fn new(config: &MetricsConfig, max_ranges: u32, timed: &Capture) -> Result<Self> {
        let image = Arc::new(Mutex::new(RangeImage::new(config, max_ranges)?));
        let seen = Seen { durations_ns: Vec::new(), quality: Quality::Exact };
        let (capture, seen) = (timed.clone(), vec![seen; timed.ranges.len()]);
        Ok(Self { image, capture, seen, paths: HashMap::new(), replays: 0 })
    }

    pub fn add(&mut self, replay: Replay, timeline: &Timeline, dropped: DecodedPass) {
        self.replays += 1;
        let indices = absorb(&mut self.capture, timeline, &timeline.ranges());
        let losses = &mut self.capture.losses;
        losses.dropped_ranges = losses.dropped_ranges.max(timeline.dropped + dropped.ranges);
        losses.dropped_trace_bytes += dropped.trace_bytes;
        let overlaps = timeline.queue_overlaps(0, |_, _| false);
        let unmeasured_queue = timeline.missed_other_queues();
        for (((node, index), level), overlapped) in
            timeline.nodes.iter().zip(indices).zip(nesting_levels(timeline)).zip(overlaps)
        {
            let Some(index) = index else { continue };
            let seen = &mut self.seen[index];
            match &node.span {
                _ if node.track > 0 => seen.degrade(Quality::Missing(Reason::OtherQueue)),
                _ if node.marker.is_none() => seen.degrade(Quality::Missing(Reason::NotCollected)),
                None => seen.degrade(node.quality),
                // Its parent was measured with it inside, whichever level this replay is for.
                Some(_) if level != replay.level => {}
                Some(span) => {
                    seen.durations_ns.push((span.end - span.start) as f64);
                    let lineage = std::iter::successors(Some(node), |node| {
                        Some(&timeline.nodes[node.parent?])
                    });
                    let mut path: Vec<u64> = lineage
                        .filter(|node| node.span.is_some())
                        .filter_map(|node| node.marker)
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
                    } else if overlapped {
                        seen.degrade(Quality::Estimated(Reason::QueueOverlap));
                    } else if unmeasured_queue {
                        seen.degrade(Quality::Estimated(Reason::OverlappingWork));
                    }
                }
            }
        }
    }

    /// Flags the ranges that were not the same in all `passes`, and their ancestors.
    fn flag_changes(&mut self, passes: usize) {
        // Children come after their parents.
        for (index, range) in self.capture.ranges.iter().enumerate().rev() {
            let seen = &mut self.seen[index];
            let durations = || seen.durations_ns.iter().copied();
            match durations().reduce(f64::min).zip(durations().reduce(f64::max)) {
                None => seen.degrade(Quality::Missing(Reason::AbsentFromPass)),
                _ if seen.durations_ns.len() < passes => {
                    seen.quality = Quality::Estimated(Reason::AbsentFromPass)
                }
                Some((least, most)) if SAME_WORK.allows(least, most, 1) => {}
                _ => seen.degrade(Quality::Estimated(Reason::WorkChanged)),
            }
            if let (
                Quality::Estimated(Reason::AbsentFromPass | Reason::WorkChanged),
                Some(parent),
            ) = (seen.quality, range.parent)
            {
                self.seen[parent as usize].degrade(Quality::Estimated(Reason::WorkChanged));
            }
        }
    }

    pub fn finish(mut self, counters: &Counters) -> Result<Capture> {
        let Counters { evaluator, plan, .. } = counters;
        self.flag_changes(plan.passes);
        let mut image = lock(&self.image);
        // Ranges of different recorders can share a path; they are matched in the order they ran.
        let mut groups: HashMap<Vec<u64>, (Vec<usize>, Vec<usize>)> = HashMap::new();
        for (result, path) in image.label_paths()?.into_iter().enumerate() {
            groups.entry(path).or_default().1.push(result);
        }
        for index in 0..self.seen.len() {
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
        let mut values: Vec<_> = self.seen.iter().map(|seen| unmatched(seen.quality)).collect();
        let mut numbers = vec![0.0; plan.columns.len()];
        for (ranges, results) in
            groups.into_values().filter(|(ranges, results)| ranges.len() == results.len())
        {
            for (range, result) in ranges.into_iter().zip(results) {
                evaluator.evaluate_into(&image.data, result, &mut numbers)?;
                let quality = self.seen[range].quality;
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
        prepend(&mut self.capture, &plan.columns, values);
        Ok(Capture { passes: self.replays, ..self.capture })
    }
}
