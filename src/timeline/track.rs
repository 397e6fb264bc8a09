//! One queue's time, and the part of it that the profiler's boundaries took.

use std::ops::Range;

use crate::command_log::Queue;

/// A boundary on the GPU's clock.
#[derive(Clone, Debug)]
pub(super) struct Boundary {
    /// From its first timestamp to its last; empty unless it is a gap.
    pub span: Range<u64>,
    /// How long the queue is still busy with it after that.
    pub tail_ns: u64,
    pub is_gap: bool,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Track {
    pub queue: Queue,
    /// In order of time.
    pub gaps: Vec<Range<u64>>,
    /// When work with no boundaries may have run.
    pub(super) hidden: Vec<Range<u64>>,
    /// The time that each boundary took, and the sum of those before it.
    taken: Vec<(Range<u64>, u64)>,
}

impl Track {
    pub(super) fn new(queue: Queue, mut boundaries: Vec<Boundary>) -> Self {
        boundaries.sort_unstable_by_key(|it| (it.span.start, it.span.end));
        // A pop and a push can share one.
        boundaries.dedup_by(|one, other| one.span == other.span);
        let gaps = boundaries.iter().filter(|it| it.is_gap).map(|it| it.span.clone()).collect();
        let next_starts = boundaries.iter().skip(1).map(|it| it.span.start).chain([u64::MAX]);
        let mut before = 0;
        let taken = boundaries.iter().zip(next_starts).map(|(it, next_start)| {
            let span = it.span.start..it.span.end.saturating_add(it.tail_ns).min(next_start);
            before += span.end - span.start;
            (span.clone(), before - (span.end - span.start))
        });
        Self { queue, gaps, hidden: Vec::new(), taken: taken.collect() }
    }

    pub fn boundaries(&self) -> u64 {
        self.taken.len() as u64
    }

    /// What a clock would read that stands still during boundaries.
    pub fn net_time(&self, time: u64) -> u64 {
        let earlier = &self.taken[..self.taken.partition_point(|(span, _)| span.start < time)];
        time - earlier.last().map_or(0, |(span, before)| before + span.end.min(time) - span.start)
    }

    /// What a span would have lasted without boundaries.
    pub fn net_ns(&self, span: &Range<u64>) -> u64 {
        self.net_time(span.end).saturating_sub(self.net_time(span.start))
    }

    /// How many pieces the gaps cut a span into.
    pub fn pieces(&self, span: &Range<u64>) -> u64 {
        let first = self.gaps.partition_point(|gap| gap.start < span.start);
        self.gaps.partition_point(|gap| gap.end <= span.end).saturating_sub(first) as u64 + 1
    }

    /// The gap that holds the whole of a span.
    pub fn gap_around(&self, span: &Range<u64>) -> Option<&Range<u64>> {
        let earlier = &self.gaps[..self.gaps.partition_point(|gap| gap.start <= span.start)];
        earlier.last().filter(|gap| span.end <= gap.end)
    }

    /// Whether a boundary comes nearer to a span than `margin_ns`.
    pub fn has_boundary_near(&self, span: &Range<u64>, margin_ns: u64) -> bool {
        let first = self.taken.partition_point(|(taken, _)| taken.end + margin_ns < span.start);
        self.taken.get(first).is_some_and(|(taken, _)| taken.start <= span.end + margin_ns)
    }

    /// How many boundaries begin strictly inside a span.
    pub(super) fn boundaries_in(&self, span: &Range<u64>) -> u64 {
        let first = self.taken.partition_point(|(taken, _)| taken.start <= span.start);
        self.taken.partition_point(|(taken, _)| taken.start < span.end).saturating_sub(first) as u64
    }
}
