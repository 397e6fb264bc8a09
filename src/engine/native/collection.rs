//! Matching the range profiler's results to the ranges of the frames that it measured.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use crate::Result;
use crate::capture::{Capture, Quality, Reason, Value};
use crate::engine::counters::Counters;
use crate::engine::merge::{Merged, Tolerance};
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

/// The replays so far.
pub(super) struct Collection {
    pub image: Arc<Mutex<RangeImage>>,
    merged: Merged,
    /// The labels on the path of each merged range.
    paths: HashMap<usize, Vec<u64>>,
    pub replays: u32,
}

impl Collection {
    pub fn new(config: &MetricsConfig, max_ranges: u32, timed: &Capture) -> Result<Self> {
        let image = Arc::new(Mutex::new(RangeImage::new(config, max_ranges)?));
        Ok(Self { image, merged: Merged::new(timed.clone()), paths: HashMap::new(), replays: 0 })
    }

    pub fn add(&mut self, replay: Replay, timeline: &Timeline, dropped: DecodedPass) {
        self.replays += 1;
        let indices = self.merged.absorb(timeline);
        let losses = &mut self.merged.capture.losses;
        losses.dropped_ranges = losses.dropped_ranges.max(timeline.dropped + dropped.ranges);
        losses.dropped_trace_bytes += dropped.trace_bytes;
        let overlaps = timeline.queue_overlaps(0, |_, _| false);
        let unmeasured_queue = timeline.missed_other_queues();
        for (((node, index), level), overlapped) in
            timeline.nodes.iter().zip(indices).zip(nesting_levels(timeline)).zip(overlaps)
        {
            let seen = &mut self.merged.stats[index];
            match &node.span {
                _ if node.track > 0 => seen.degrade(Quality::Missing(Reason::OtherQueue)),
                _ if node.marker.is_none() => seen.degrade(Quality::Missing(Reason::NotCollected)),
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

    pub fn finish(mut self, counters: &Counters) -> Result<Capture> {
        let Counters { evaluator, plan, .. } = counters;
        self.merged.flag_changes(plan.passes as u32, SAME_WORK);
        let mut image = lock(&self.image);
        // Ranges of different recorders can share a path; they are matched in the order they ran.
        let mut groups: HashMap<Vec<u64>, (Vec<usize>, Vec<usize>)> = HashMap::new();
        for (result, path) in image.label_paths()?.into_iter().enumerate() {
            groups.entry(path).or_default().1.push(result);
        }
        for index in 0..self.merged.stats.len() {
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
            self.merged.stats.iter().map(|seen| unmatched(seen.quality)).collect();
        let mut numbers = vec![0.0; plan.columns.len()];
        for (ranges, results) in
            groups.into_values().filter(|(ranges, results)| ranges.len() == results.len())
        {
            for (range, result) in ranges.into_iter().zip(results) {
                evaluator.evaluate_into(&image.data, result, &mut numbers)?;
                let quality = self.merged.stats[range].quality;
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
