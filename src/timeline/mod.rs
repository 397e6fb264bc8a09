//! One frame's ranges on the GPU's clock, made from recordings and their timestamps.
#![forbid(unsafe_code)]

mod build;
mod clock;
mod events;
mod nesting;
#[cfg(test)]
mod tests;

use std::ops::Range;

pub(crate) use build::{FrameMarks, Readback};
pub(crate) use clock::Clock;
pub(crate) use events::{Event, Log, Mark, NONE, Queue, STATISTICS};

use crate::Error;
use crate::capture::{FrameTimes, Quality, RangeData, Reason, Value};

/// A count for each of [`STATISTICS`].
pub(crate) type Statistics = [Option<u64>; STATISTICS.len()];

#[derive(Clone, Debug)]
pub(crate) struct Node {
    pub name: String,
    pub occurrence: u32,
    pub depth: u32,
    pub parent: Option<usize>,
    /// From the end of its push to the start of its pop.
    pub span: Option<Range<u64>>,
    /// That of its duration; missing exactly if there is no span.
    pub quality: Quality,
    pub in_render_pass: bool,
    /// Both of its boundaries are gaps.
    pub gapped: bool,
    /// It was recorded under the frame's instrumentation.
    pub instrumented: bool,
    /// What NVIDIA's range profiler calls it.
    pub label: Option<u64>,
    pub statistics: Statistics,
    /// Which recorder pushed it.
    log: usize,
}

/// One frame's ranges on the GPU's clock.
#[derive(Clone, Debug, Default)]
pub(crate) struct Timeline {
    pub number: u64,
    /// The whole frame in nanoseconds, with the profiler's own marks.
    pub span: Range<u64>,
    /// The part of it that the renderer had.
    pub work: Range<u64>,
    /// Depth first, siblings in the order that they ran.
    pub nodes: Vec<Node>,
    /// In order of time.
    pub gaps: Vec<Range<u64>>,
    /// The idle time before the start of each gap, summed.
    idle_before: Vec<u64>,
    /// What one timestamp takes.
    pub timestamp_ns: u64,
    /// What the barriers between two gaps take beyond that.
    barriers_ns: u64,
    pub dropped: u64,
    /// The first mistake in recording it.
    pub error: Option<Error>,
}

impl Timeline {
    /// Whether nothing of the frame's ranges reached the GPU.
    pub fn is_empty(&self) -> bool {
        self.error.is_none()
            && self.nodes.iter().all(|node| node.quality == Quality::Missing(Reason::NotSubmitted))
    }

    pub fn uses_other_queue(&self) -> bool {
        self.nodes.iter().any(|node| node.quality == Quality::Missing(Reason::OtherQueue))
    }

    /// What a span would have lasted without gaps, and how many pieces the gaps cut it into.
    pub fn without_gaps(&self, span: &Range<u64>) -> (u64, u64) {
        let first = self.gaps.partition_point(|gap| gap.start < span.start);
        let last = self.gaps.partition_point(|gap| gap.end <= span.end).max(first);
        let pieces = (last - first) as u64 + 1;
        let length = span.end.saturating_sub(span.start);
        let added = self.idle_before[last] - self.idle_before[first] + pieces * self.barriers_ns;
        (length.saturating_sub(added).max(self.timestamp_ns.min(length)), pieces)
    }

    pub fn frame_times(&self) -> FrameTimes {
        let mut spans: Vec<_> = self.nodes.iter().filter_map(|node| node.span.clone()).collect();
        spans.sort_unstable_by_key(|span| span.start);
        let (mut busy_ns, mut reached) = (0, 0);
        for span in spans {
            busy_ns += span.end.saturating_sub(span.start.max(reached));
            reached = reached.max(span.end);
        }
        FrameTimes {
            number: self.number,
            elapsed_ns: self.work.end.saturating_sub(self.work.start),
            busy_ns,
        }
    }

    /// The nodes as a capture holds them, with no values yet.
    pub fn ranges(&self) -> Vec<RangeData> {
        self.nodes.iter().map(|node| self.range_data(node)).collect()
    }

    fn range_data(&self, node: &Node) -> RangeData {
        let start_ns =
            node.span.as_ref().map(|span| self.without_gaps(&(self.work.start..span.start)).0);
        let duration = node.span.as_ref().map_or(0, |span| self.without_gaps(span).0);
        RangeData {
            name: node.name.clone(),
            occurrence: node.occurrence,
            depth: node.depth,
            parent: node.parent.map(|parent| parent as u32),
            start_ns,
            duration_ns: Value::new(duration as f64, node.quality),
            values: Vec::new(),
        }
    }
}
