//! Finding copies on chips with no counter for their copy engines, from L2's traffic with the hub.
//!
//! Timestamps cause more of that than a copy does, so only samples clear of every boundary can
//! tell. A copy is taken to last until enough of them in a row are without it.
#![forbid(unsafe_code)]

use std::ops::Range;

use crate::timeline::{Node, Spans, Timeline, Track};

/// On an H100 a dispatch reads 0.02% of the hub's peak, and an upload 1 to 2%.
const COPYING_PERCENT: f64 = 0.5;
/// A shorter burst may be the renderer's own timestamp, or the end of a submit.
const SHORTEST_COPY_NS: u64 = 20_000;
/// Timestamps hold a copy up now and then, for less than this.
const LONGEST_PAUSE_NS: u64 = 30_000;

/// When copies may have run; `None` if no sample can tell. `traffic` is each sample's, in percent.
pub(super) fn find(timeline: &Timeline, traffic: &[(Range<u64>, f64)]) -> Option<Vec<Range<u64>>> {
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
    let own = own_copies(timeline);
    for (sample, percent) in telling {
        if *percent > COPYING_PERCENT {
            if copying_ns == 0 {
                start = start_around(&own, sample).unwrap_or(start);
            }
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

/// The spans of the frame's own intercepted copy commands, by their start.
fn own_copies(timeline: &Timeline) -> Vec<Range<u64>> {
    let is_copy =
        |node: &&Node| node.command.as_ref().is_some_and(|it| it.name.starts_with("vkCmdCopy"));
    let mut spans: Vec<_> =
        timeline.nodes.iter().filter(is_copy).filter_map(|node| node.span.clone()).collect();
    spans.sort_by_key(|span| span.start);
    spans
}

/// Traffic that sets in during an own copy began with it, and spared the range before.
fn start_around(own: &[Range<u64>], sample: &Range<u64>) -> Option<u64> {
    let copy = own[..own.partition_point(|copy| copy.start <= sample.start)].last()?;
    (sample.end <= copy.end).then_some(copy.start)
}

#[cfg(test)]
mod tests {
    use super::start_around;

    #[test]
    fn only_traffic_inside_an_own_copy_takes_its_start() {
        let starts = [0..5, 12..18, 18..24, 40..50].map(|it| start_around(&[10..20, 30..50], &it));
        assert_eq!(starts, [None, Some(10), None, Some(30)]);
    }
}
