//! One frame's ranges on the GPU's clock, made from its log and its timestamps.
#![forbid(unsafe_code)]

mod clock;
mod from_log;
mod nesting;
mod origin;
mod pipelines;
mod spans;
mod stamps;
mod stream;
#[cfg(test)]
mod tests;
mod track;

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

pub(crate) use clock::Clock;
use origin::COARSE_STEP_NS;
pub(crate) use spans::Spans;
pub(crate) use stamps::{FrameStamps, Stamp, Stamps, Statistics};
pub(crate) use track::Track;

use crate::Error;
use crate::capture::{
    Command, EXACT_TIME_ERROR, FrameTimes, Pipeline, Quality, RangeData, Reason, Value,
};
use crate::command_log::{Queue, Unmeasured};

#[derive(Clone, Debug)]
pub(crate) struct Node {
    pub name: String,
    pub occurrence: u32,
    pub depth: u32,
    pub parent: Option<usize>,
    /// From the end of its push to the start of its pop.
    pub span: Option<Range<u64>>,
    /// How far the span can be trusted; missing exactly if there is none.
    pub quality: Quality,
    /// Its queue, among the timeline's tracks.
    pub track: usize,
    /// 0 outside a render pass.
    pub views: u8,
    /// Both of its boundaries are gaps that part it from its neighbours.
    pub gapped: bool,
    /// Whether NVIDIA's range profiler can see it, and what that calls it in one of its passes.
    pub takes_marker: bool,
    pub marker: Option<u64>,
    pub statistics: Statistics,
    pub command: Option<Box<Command>>,
    pipelines: Vec<Arc<Pipeline>>,
    /// A frame with more timestamps would give it the `pipeline_shares`.
    pub can_be_split: bool,
    pipeline_shares: Vec<f64>,
    /// Within one of these, the order of the steps tells which range holds which.
    stream: usize,
}

/// One frame's ranges on the GPU's clock.
#[derive(Clone, Debug, Default)]
pub(crate) struct Timeline {
    pub number: u64,
    /// The whole frame in nanoseconds, with the profiler's own marks.
    pub span: Range<u64>,
    /// The part of it that the renderer had.
    pub work: Range<u64>,
    /// Depth first; siblings queue by queue, in the order that they ran.
    pub nodes: Vec<Node>,
    /// One for each queue, the profiler's own first.
    pub tracks: Vec<Track>,
    /// What one timestamp takes.
    pub timestamp_ns: u64,
    /// What the clock moves by, as far as the frame's own timestamps show; 0 if they are too few.
    pub step_ns: u64,
    /// Whether the time of timestamps is taken out of durations.
    is_net: bool,
    pub dropped: u64,
    pub unmeasured: BTreeSet<Unmeasured>,
    /// The first mistake in recording it.
    pub error: Option<Error>,
}

impl Timeline {
    /// Whether nothing of the frame's ranges reached the GPU.
    pub fn is_empty(&self) -> bool {
        self.error.is_none()
            && self.nodes.iter().all(|node| node.quality == Quality::Missing(Reason::NotSubmitted))
    }

    /// Whether ranges of other queues found no queries ready, as in the first frame that has any.
    pub fn missed_other_queues(&self) -> bool {
        self.nodes.iter().any(|node| node.quality == Quality::Missing(Reason::OtherQueue))
    }

    /// The index and span of each node of a track that has a span.
    pub fn spans(&self, track: usize) -> impl Iterator<Item = (usize, Range<u64>)> {
        let nodes = self.nodes.iter().enumerate().filter(move |(_, node)| node.track == track);
        nodes.filter_map(|(index, node)| Some((index, node.span.clone()?)))
    }

    /// The span of each node that has one, on any queue.
    pub fn all_spans(&self) -> impl Iterator<Item = Range<u64>> {
        self.nodes.iter().filter_map(|node| node.span.clone())
    }

    /// `span`, widened to hold every range: those of other queues can lie outside the frame.
    pub fn widened(&self, span: &Range<u64>) -> Range<u64> {
        let spans = self.all_spans();
        spans.fold(span.clone(), |hull, span| hull.start.min(span.start)..hull.end.max(span.end))
    }

    /// For each node, whether a range or hidden work of another queue came within `margin_ns` of it.
    /// `leaves_only` is asked for the two queues: a parent may be open while its queue waits.
    pub fn queue_overlaps(
        &self,
        margin_ns: u64,
        leaves_only: impl Fn(&Queue, &Queue) -> bool,
    ) -> Vec<bool> {
        let mut overlaps = vec![false; self.nodes.len()];
        let is_leaf = |index: usize| {
            let first_child = self.nodes.get(index + 1).filter(|next| next.parent == Some(index));
            first_child.is_none_or(|child| child.track != self.nodes[index].track)
        };
        for (other, track) in self.tracks.iter().enumerate().filter(|_| self.tracks.len() > 1) {
            let hidden = || track.hidden.iter().cloned();
            let all: Spans = self.spans(other).map(|(_, span)| span).chain(hidden()).collect();
            let leaves: Spans = self
                .spans(other)
                .filter(|(at, _)| is_leaf(*at))
                .map(|(_, span)| span)
                .chain(hidden())
                .collect();
            for (node, overlaps) in self.nodes.iter().zip(&mut overlaps) {
                if let Some(span) = node.span.as_ref().filter(|_| node.track != other) {
                    let narrow = leaves_only(&self.tracks[node.track].queue, &track.queue);
                    *overlaps |= if narrow { &leaves } else { &all }.overlap(span, margin_ns);
                }
            }
        }
        overlaps
    }

    /// A node's time without that of any boundary; 0 if it has no span.
    pub fn net_ns(&self, node: &Node) -> u64 {
        node.span.as_ref().map_or(0, |span| self.tracks[node.track].net_ns(span))
    }

    /// That time as a divisor: a shorter one than a timestamp's is not resolved.
    pub fn divisor_ns(&self, node: &Node) -> u64 {
        self.net_ns(node).max(self.timestamp_ns).max(1)
    }

    pub fn frame_times(&self) -> FrameTimes {
        let (whole, busy) = (self.widened(&self.work), Spans::from_iter(self.all_spans()));
        let elapsed_ns = self.tracks[0].net_ns(&whole);
        // The boundaries in a span are those of the queue that ran it.
        let net_ns = |span| self.tracks.iter().map(|track| track.net_ns(span)).min();
        FrameTimes {
            probed_busy_ns: None,
            number: self.number,
            gpu_start_ns: Some(whole.start),
            calibration: None,
            clock_step_ns: Some(self.step_ns).filter(|&ns| ns > 0),
            elapsed_ns,
            busy_ns: busy.iter().filter_map(net_ns).sum(),
            added_ns: self.is_net.then(|| whole.end.saturating_sub(whole.start) - elapsed_ns),
        }
    }

    /// What a capture's times count from, on the [net clock](Track::net_time) of the first track.
    pub fn frame_start(&self) -> u64 {
        self.tracks[0].net_time(self.widened(&self.work).start)
    }

    /// The nodes as a capture holds them, with no values yet.
    pub fn ranges(&self) -> Vec<RangeData> {
        let (net_time, frame_start) = (|time| self.tracks[0].net_time(time), self.frame_start());
        let range = |(node, overlapped): (&Node, bool)| {
            let quality = node.quality.worst(self.doubt_about_duration(node, overlapped));
            RangeData {
                name: node.name.clone(),
                occurrence: node.occurrence,
                depth: node.depth,
                parent: node.parent.map(|parent| parent as u32),
                queue: self.tracks[node.track].queue.name.clone(),
                command: node.command.clone(),
                pipelines: node.pipelines.clone(),
                pipeline_shares: node.pipeline_shares.clone(),
                start_ns: node.span.as_ref().map(|span| net_time(span.start) - frame_start),
                duration_ns: Value::new(self.net_ns(node) as f64, quality),
                repeats_ns: Vec::new(),
                alone_ns: None,
                values: Vec::new(),
            }
        };
        self.nodes.iter().zip(self.queue_overlaps(0, |_, _| true)).map(range).collect()
    }

    fn doubt_about_duration(&self, node: &Node, overlapped: bool) -> Quality {
        // Their own time is taken out, but they may also have kept its children from overlapping.
        let inner =
            node.span.as_ref().map_or(0, |span| self.tracks[node.track].boundaries_in(span));
        let own_ns = (inner * self.timestamp_ns) as f64;
        if node.views > 0 {
            Quality::Estimated(Reason::InRenderPass)
        } else if overlapped {
            Quality::Estimated(Reason::QueueOverlap)
        } else if self.step_ns >= COARSE_STEP_NS && self.net_ns(node) < 20 * self.step_ns {
            Quality::Estimated(Reason::CoarseTimestamps)
        } else if self.is_net && own_ns > EXACT_TIME_ERROR * self.net_ns(node) as f64 {
            Quality::Estimated(Reason::ProfilerShare)
        } else {
            Quality::Exact
        }
    }
}
