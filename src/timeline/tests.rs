//! Timelines from made-up logs.

use std::sync::Arc;

use super::*;
use crate::command_log::{Entry, Kind, Log, PushId, Record, Run, Step};

const NANOSECONDS: Clock =
    Clock { tick_ns: 1.0, valid_bits: 64, additive: false, usual_timestamp_ns: None };

#[derive(Clone, Copy)]
enum Call {
    /// With the range's number, and the first and the last tick of its boundary.
    Push(u32, u64, u64),
    Pop(u32, u64, u64),
}

fn push(number: u32, at: u64) -> Call {
    Call::Push(number, at, at)
}

fn pop(number: u32, at: u64) -> Call {
    Call::Pop(number, at, at)
}

fn stamp(first: u64, last: u64) -> Stamp {
    Stamp { ticks: Ok([first, last]), is_gap: first != last }
}

/// Each list of calls is one recorder's. A range is named by its number.
fn timeline(clock: Clock, start: &[u64], end: u64, recorders: &[&[Call]]) -> Timeline {
    let run = |calls: &&[Call]| {
        let (mut record, mut boundaries) = (Record::default(), Vec::new());
        for &call in *calls {
            let (Call::Push(number, first, last) | Call::Pop(number, first, last)) = call;
            let kind = Kind::Pushed(PushId { recorder: 0, number });
            match call {
                Call::Push(..) => record.begin(kind, &number.to_string(), None),
                Call::Pop(..) => record.steps.push(Step::End(kind)),
            }
            record.steps.push(Step::Boundary { views: 0, precedes_work: true });
            boundaries.push(stamp(first, last));
        }
        let recorded = Some((Arc::new(record), Stamps { boundaries, ran_again: false }));
        Entry::Unordered(Run { queue: None, recorded, is_hidden: false, name: None })
    };
    let log = Log { entries: recorders.iter().map(run).collect(), ..Log::default() };
    let (start, end) = (start.to_vec(), stamp(end, end));
    let own = FrameStamps { start, empty: None, end, statistics: Vec::new() };
    Timeline::new(clock, &Queue::default(), &own, &log, |stamps| Some(stamps))
}

fn one_range(clock: Clock, [start, end, begin, until]: [u64; 4]) -> Value {
    timeline(clock, &[start], end, &[&[push(0, begin), pop(0, until)]]).ranges()[0].duration_ns
}

#[test]
fn timestamps_that_wrap_give_the_true_duration() {
    let clock = Clock { tick_ns: 10.0, valid_bits: 36, ..NANOSECONDS };
    assert_eq!(one_range(clock, [(1 << 36) - 50, 100, (1 << 36) - 20, 30]).exact(), Some(500.0));
    assert_eq!(one_range(NANOSECONDS, [u64::MAX - 9, 100, u64::MAX - 4, 7]).exact(), Some(12.0));
}

#[test]
fn timestamps_that_run_backwards_give_no_duration() {
    for ticks in [[100, 900, 500, 400], [100, 900, 50, 400], [100, 0, 500, 0]] {
        assert_eq!(
            one_range(NANOSECONDS, ticks).quality(),
            Quality::Missing(Reason::BadTimestamps)
        );
    }
}

#[test]
fn nanoseconds_since_1970_lose_nothing() {
    let epoch = 1_798_198_074_465_965_728;
    assert_eq!(
        one_range(NANOSECONDS, [epoch, epoch + 900, epoch + 1, epoch + 34]).exact(),
        Some(33.0)
    );
}

#[test]
fn a_range_popped_through_another_recorder_does_not_adopt_later_ones() {
    let first = [push(0, 10), push(1, 30), pop(1, 40)];
    let timeline = timeline(NANOSECONDS, &[0], 99, &[&[pop(0, 20)], &first]);
    assert_eq!(
        timeline.nodes.iter().map(|node| (node.name.as_str(), node.depth)).collect::<Vec<_>>(),
        [("0", 0), ("1", 0)]
    );
    assert_eq!((timeline.frame_times().busy_ns, timeline.frame_times().elapsed_ns), (20, 99));
}

#[test]
fn ranges_past_the_depth_limit_are_dropped_and_counted() {
    let pushes = (0..300).map(|level| push(level, u64::from(1 + level)));
    let pops = (0..300).map(|level| pop(299 - level, u64::from(301 + level)));
    let timeline = timeline(NANOSECONDS, &[0], 1000, &[&Vec::from_iter(pushes.chain(pops))]);
    assert_eq!((timeline.nodes.len(), timeline.dropped), (crate::capture::MAX_DEPTH, 44));
}

#[test]
fn gaps_are_left_out_of_durations() {
    use Call::{Pop, Push};
    let calls = [Push(0, 10, 60), Push(1, 70, 120), Pop(1, 420, 470), Pop(0, 500, 550)];
    let timeline = timeline(NANOSECONDS, &[0], 999, &[&calls]);
    let durations: Vec<_> = timeline
        .nodes
        .iter()
        .map(|node| (timeline.net_ns(node), timeline.tracks[0].pieces(node.span.as_ref().unwrap())))
        .collect();
    assert_eq!(durations, [(340, 3), (300, 1)]);
}

#[test]
fn the_time_of_timestamps_is_taken_out_and_a_parent_of_many_is_flagged() {
    // Another process ran in the lead-in, so an earlier frame must say what a timestamp takes.
    let start = [0, 600, 1200, 900_000, 900_600];
    let calls = [push(0, 901_000), push(1, 901_600), pop(1, 912_200), pop(0, 912_800)];
    let clock = Clock { additive: true, usual_timestamp_ns: Some(600), ..NANOSECONDS };
    let timeline = timeline(clock, &start, 1_000_000, &[&calls]);
    let durations: Vec<_> = timeline.ranges().iter().map(|range| range.duration_ns).collect();
    let flagged = Quality::Estimated(Reason::ProfilerShare);
    assert_eq!(durations, [Value::new(10_000.0, flagged), Value::new(10_000.0, Quality::Exact)]);
    assert_eq!(timeline.frame_times().added_ns, Some(2400));
}
