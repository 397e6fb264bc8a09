//! Finding copies on chips with no counter for their copy engines, from L2's traffic with the hub.
//!
//! Timestamps cause more of that than a copy does, so only samples clear of every boundary can
//! tell. A copy is taken to last until enough of them in a row are without it.
#![forbid(unsafe_code)]

use std::ops::Range;

use crate::timeline::{Spans, Timeline, Track};

/// On an H100 a dispatch reads 0.02% of the hub's peak, and an upload 1 to 2%.
const COPYING_PERCENT: f64 = 0.5;
/// A shorter burst may be the renderer's own timestamp, or the end of a submit.
const SHORTEST_COPY_NS: u64 = 20_000;
/// Timestamps hold a copy up now and then, for less than this.
const LONGEST_PAUSE_NS: u64 = 30_000;

/// When copies may have run; `None` if no sample can tell. `traffic` is each sample's, in percent.
/// One that `is_own` has a copy of the frame's own in it, which hides any other.
pub(super) fn find(
    timeline: &Timeline,
    traffic: &[(Range<u64>, f64)],
    is_own: impl Fn(&Range<u64>) -> bool,
) -> Option<Vec<Range<u64>>> {
    if traffic.is_empty() {
        return None;
    }
    // Between ranges there may be resets of queries.
    let ranges: Spans = timeline.all_spans().collect();
    let can_tell = |sample: &Range<u64>| {
        let is_near = |track: &Track| track.has_boundary_near(sample, timeline.timestamp_ns);
        ranges.overlap(sample, 0) && !timeline.tracks.iter().any(is_near)
    };
    let mut telling = traffic.iter().filter(|(sample, _)| can_tell(sample)).peekable();
    telling.peek()?;
    // The time that such samples have shown a copy for, and then none, since `start`.
    let (mut copies, mut start, mut copying_ns, mut quiet_ns) = (Vec::new(), 0, 0, 0);
    let mut quiet_since = 0;
    for (sample, percent) in telling.filter(|(sample, _)| !is_own(sample)) {
        if *percent > COPYING_PERCENT {
            (copying_ns, quiet_ns) = (copying_ns + sample.end - sample.start, 0);
            continue;
        }
        quiet_since = if quiet_ns == 0 { sample.start } else { quiet_since };
        quiet_ns += sample.end - sample.start;
        if quiet_ns >= LONGEST_PAUSE_NS {
            copies.extend((copying_ns >= SHORTEST_COPY_NS).then_some(start..sample.end));
            (start, copying_ns, quiet_ns) = (quiet_since, 0, 0);
        }
    }
    copies.extend((copying_ns >= SHORTEST_COPY_NS).then_some(start..u64::MAX));
    Some(copies)
}
