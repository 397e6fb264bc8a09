//! A capture's ranges on the tracks of a timeline, in each of which they nest.

use std::cmp::Reverse;
use std::collections::HashMap;

use crate::capture::{Capture, Quality, Range, Reason};

/// Ranges that still overlap share the last one.
const MAX_LANES: usize = 64;

pub(super) struct Layout<'a> {
    /// Each with its track's number; by start, and the outer one first.
    pub slices: Vec<(usize, Slice<'a>)>,
    /// Each one's number and name.
    pub tracks: Vec<(usize, String)>,
}

impl<'a> Layout<'a> {
    pub fn new(capture: &'a Capture) -> Self {
        let queues: Vec<_> =
            [None].into_iter().chain(capture.other_queues().into_iter().map(Some)).collect();
        let numbers: HashMap<_, _> = queues.iter().copied().zip(0..).collect();
        let mut lanes = vec![Lanes::default(); queues.len()];
        let track = |queue: usize, lane: usize| queue * MAX_LANES + lane + 1;
        let place = |slice: Slice<'a>| {
            let queue = numbers[&slice.range.queue()];
            (track(queue, lanes[queue].place(slice)), slice)
        };
        let (slices, mut tracks) = (slices(capture).into_iter().map(place).collect(), Vec::new());
        for (queue, (name, lanes)) in queues.iter().zip(&lanes).enumerate() {
            let on = name.map(|name| format!(" on {name}")).unwrap_or_default();
            tracks.extend((0..lanes.open.len()).map(|lane| {
                let kind = if lane == 0 { "ranges" } else { "overlapping ranges" };
                (track(queue, lane), format!("{kind}{on}"))
            }));
        }
        Self { slices, tracks }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Slice<'a> {
    pub range: Range<'a>,
    pub start: u64,
    pub end: u64,
    /// One that skips some repeats may have taken turns with a sibling, in the same place.
    skips: bool,
}

impl Slice<'_> {
    /// Whether a later one may be drawn inside it.
    fn holds(&self, inner: &Self) -> bool {
        let took_turns = (self.skips || inner.skips) && inner.range.depth() <= self.range.depth();
        inner.end <= self.end && !took_turns
    }
}

/// The ranges that ran, by start, and the outer one first.
fn slices(capture: &Capture) -> Vec<Slice<'_>> {
    let mut slices = Vec::new();
    // Medians need not add up, so each is trimmed to the room that its parent has left.
    let mut rooms = vec![(0, u64::MAX, None)];
    for range in capture.ranges() {
        rooms.truncate(range.depth() + 1);
        if rooms[range.depth()].2 != range.queue() {
            rooms[range.depth()] = (0, u64::MAX, range.queue());
        }
        let (from, to, queue) = rooms[range.depth()];
        let Some((mut start, duration)) = range.start_ns().zip(range.duration_ns().number()) else {
            rooms.push((from, to, queue));
            continue;
        };
        let mut end = start.saturating_add(duration as u64);
        let skips = range.duration_ns().quality() == Quality::Estimated(Reason::AbsentFromPass);
        if capture.repeats > 1 && !skips {
            (start, end) = (start.clamp(from, to), end.clamp(from, to));
            rooms[range.depth()].0 = end;
        }
        rooms.push((start, end, queue));
        slices.push(Slice { range, start, end, skips });
    }
    slices.sort_by_key(|slice| (slice.start, Reverse(slice.end)));
    slices
}

/// Viewers drop a slice that overlaps another of its track without nesting in it.
#[derive(Clone, Default)]
struct Lanes<'a> {
    open: Vec<Vec<Slice<'a>>>,
}

impl<'a> Lanes<'a> {
    fn place(&mut self, slice: Slice<'a>) -> usize {
        let free = self.open.iter_mut().position(|open| {
            while open.pop_if(|last| last.end <= slice.start).is_some() {}
            open.last().is_none_or(|outer| outer.holds(&slice))
        });
        let lane = free.unwrap_or_else(|| {
            self.open.resize((self.open.len() + 1).min(MAX_LANES), Vec::new());
            self.open.len() - 1
        });
        self.open[lane].push(slice);
        lane
    }
}
