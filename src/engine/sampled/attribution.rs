//! Which ranges a sample belongs to. Pure arithmetic on times.
//!
//! Range boundaries and gaps cut time into pieces. A gap is idle, so a sample's counts come from
//! the other pieces that it overlaps, and are shared out among those by overlap. A sample that
//! overlaps only one piece goes to it whole: that is what makes a capture exact.
//!
//! In a counter frame each boundary waits for an event that is already set, writes timestamps for
//! longer than one interval, and waits again. NVIDIA's driver drains the pipeline at such a wait,
//! and Vulkan allows it inside a render pass. No sample then holds work from both sides, so the
//! sum of a range's raw samples is its exact count. All nesting levels come from the same frame.
//! `capture.sampling` says how much the gaps lengthened it.
//!
//! Vulkan does not promise the drain, so `nvperf selftest` checks it. If a capture sees SM
//! activity in a gap with no other cause, it warns, and flags the ranges at that gap and at every
//! gap too short to prove itself idle. `on_other_queue` knows no queue to set an event on: its
//! gaps are timestamps alone, which part dispatches but not draws.
#![forbid(unsafe_code)]

use std::ops::Range;

/// A part of a sample, for the sum in slot `target`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Share {
    pub target: usize,
    pub weight: f64,
}

/// The sum of the work inside the frame but outside every range.
pub(super) const OUTSIDE: usize = 0;
/// The sum of the samples that lie wholly inside gaps.
pub(super) const IN_GAPS: usize = 1;
/// Range `n` has the sum `FIRST_RANGE + n`.
pub(super) const FIRST_RANGE: usize = 2;

struct Piece {
    /// It starts where the previous piece ends.
    end: u64,
    is_gap: bool,
    /// A part of [`Windows::targets`].
    targets: Range<usize>,
}

/// One frame, cut into pieces.
pub(super) struct Windows {
    pieces: Vec<Piece>,
    targets: Vec<usize>,
}

impl Windows {
    /// `ranges` gives each range's index and span. They may nest and overlap.
    pub fn new(
        frame: Range<u64>,
        gaps: &[Range<u64>],
        ranges: impl Iterator<Item = (usize, Range<u64>)>,
    ) -> Self {
        let spans = ranges.map(|(index, span)| (FIRST_RANGE + index, span));
        let spans =
            spans.chain(gaps.iter().map(|gap| (IN_GAPS, gap.clone()))).chain([(OUTSIDE, frame)]);
        let mut edges: Vec<_> = spans
            .filter(|(_, span)| !span.is_empty())
            .flat_map(|(target, span)| [(span.start, true, target), (span.end, false, target)])
            .collect();
        edges.sort_by_key(|&(time, opens, _)| (time, opens));

        let mut windows = Self { pieces: Vec::new(), targets: Vec::new() };
        let (mut open, mut open_gaps, mut in_frame, mut reached) = (Vec::new(), 0_i32, false, 0);
        for (time, opens, target) in edges.into_iter().chain([(u64::MAX, false, OUTSIDE)]) {
            if time > reached {
                let first = windows.targets.len();
                match open.is_empty() {
                    _ if open_gaps > 0 => {}
                    true => windows.targets.extend(in_frame.then_some(OUTSIDE)),
                    false => windows.targets.extend(&open),
                }
                windows.pieces.push(Piece {
                    end: time,
                    is_gap: open_gaps > 0,
                    targets: first..windows.targets.len(),
                });
                reached = time;
            }
            match target {
                OUTSIDE => in_frame = opens,
                IN_GAPS => open_gaps += if opens { 1 } else { -1 },
                _ if opens => open.push(target),
                _ => open.retain(|&other| other != target),
            }
        }
        windows
    }

    /// The time that a sample spends in each piece that is no gap, and that piece's targets,
    /// innermost last. Outside the frame there are none.
    pub fn overlaps(&self, sample: &Range<u64>) -> impl Iterator<Item = (u64, &[usize])> {
        let first = self.pieces.partition_point(|piece| piece.end <= sample.start);
        let (mut reached, end) = (sample.start, sample.end);
        let overlapping = self.pieces[first..].iter().map_while(move |piece| {
            let start = std::mem::replace(&mut reached, piece.end);
            (start < end).then(|| (piece.end.min(end) - start, piece))
        });
        overlapping
            .filter(|(_, piece)| !piece.is_gap)
            .map(|(overlap, piece)| (overlap, &self.targets[piece.targets.clone()]))
    }

    /// Replaces `shares` with those of a sample.
    pub fn share(&self, sample: &Range<u64>, shares: &mut Vec<Share>) {
        shares.clear();
        let mut busy_ns = 0;
        for (overlap, targets) in self.overlaps(sample) {
            busy_ns += overlap;
            for &target in targets {
                match shares.iter_mut().find(|share| share.target == target) {
                    Some(share) => share.weight += overlap as f64,
                    None => shares.push(Share { target, weight: overlap as f64 }),
                }
            }
        }
        if busy_ns == 0 {
            shares.push(Share { target: IN_GAPS, weight: 1.0 });
        } else {
            shares.iter_mut().for_each(|share| share.weight /= busy_ns as f64);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shares(windows: &Windows, sample: Range<u64>) -> Vec<(usize, f64)> {
        let mut shares = Vec::new();
        windows.share(&sample, &mut shares);
        shares.iter().map(|share| (share.target, share.weight)).collect()
    }

    const PARENT: usize = FIRST_RANGE;
    const CHILD: usize = FIRST_RANGE + 1;

    #[test]
    fn a_sample_beside_a_gap_goes_whole_to_the_work_that_it_touches() {
        let gaps = [100..120, 200..220, 300..320, 400..420];
        let windows = Windows::new(50..500, &gaps, [(0, 120..400), (1, 220..300)].into_iter());
        assert_eq!(shares(&windows, 111..121), [(PARENT, 1.0)]);
        assert_eq!(shares(&windows, 215..225), [(PARENT, 1.0), (CHILD, 1.0)]);
        assert_eq!(shares(&windows, 299..309), [(PARENT, 1.0), (CHILD, 1.0)]);
        assert_eq!(shares(&windows, 305..315), [(IN_GAPS, 1.0)]);
        assert_eq!(shares(&windows, 415..425), [(OUTSIDE, 1.0)]);
        assert_eq!(shares(&windows, 600..610), []);
    }

    #[test]
    fn without_a_gap_a_sample_is_shared_by_overlap() {
        let windows = Windows::new(0..500, &[], [(0, 100..400), (1, 200..300)].into_iter());
        assert_eq!(shares(&windows, 190..230), [(PARENT, 1.0), (CHILD, 0.75)]);
        assert_eq!(shares(&windows, 390..430), [(PARENT, 0.25), (OUTSIDE, 0.75)]);
    }

    #[test]
    fn a_sample_longer_than_a_gap_is_shared_across_it() {
        let windows =
            Windows::new(0..300, &[100..110, 290..300], [(0, 0..100), (1, 110..290)].into_iter());
        assert_eq!(shares(&windows, 90..140), [(PARENT, 0.25), (CHILD, 0.75)]);
    }
}
