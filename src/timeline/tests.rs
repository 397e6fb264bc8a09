//! Timelines from hand-made logs.

use super::*;

const NANOSECONDS: Clock =
    Clock { tick_ns: 1.0, valid_bits: 64, additive: false, usual_timestamp_ns: None };

fn at(query: u32) -> Mark {
    Mark { first: query, last: query }
}

fn push(mark: Mark, name_end: u32) -> Event {
    Event::Push { mark, name_end, views: 0 }
}

fn pop(id: u32, mark: Mark) -> Event {
    Event::Pop { id, mark, in_render_pass: false }
}

/// Queries 0 and 1 are the frame's start and end. Each name is one letter.
fn timeline(clock: Clock, ticks: &[u64], logs: &[(&str, &[Event])]) -> Timeline {
    let timestamps: Vec<_> = ticks.iter().map(|&ticks| [ticks, 1]).collect();
    let log = |&(names, events): &(&str, &[Event])| Log {
        events: events.into(),
        names: names.into(),
        ..Log::default()
    };
    let logs: Vec<_> = logs.iter().map(log).collect();
    let run = Readback { logs: &logs, timestamps: timestamps.clone(), ..Readback::default() };
    let marks = FrameMarks { start: at(0), empty: None, end: at(1) };
    Timeline::new(clock, &Queue::default(), marks, timestamps, &[run])
}

fn one_range(clock: Clock, ticks: [u64; 4]) -> Value {
    let timeline = timeline(clock, &ticks, &[("a", &[push(at(2), 1), pop(2, at(3))])]);
    timeline.ranges()[0].duration_ns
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
    let first = [push(at(2), 1), push(at(4), 2), pop(4, at(5))];
    let timeline =
        timeline(NANOSECONDS, &[0, 99, 10, 20, 30, 40], &[("ab", &first), ("", &[pop(2, at(3))])]);
    assert_eq!(
        timeline.nodes.iter().map(|node| (node.name.as_str(), node.depth)).collect::<Vec<_>>(),
        [("a", 0), ("b", 0)]
    );
    assert_eq!((timeline.frame_times().busy_ns, timeline.frame_times().elapsed_ns), (20, 99));
}

#[test]
fn ranges_past_the_depth_limit_are_dropped_and_counted() {
    let pushes = (0..300).map(|level| push(at(2 + level), level + 1));
    let events: Vec<_> =
        pushes.chain((0..300).map(|level| pop(301 - level, at(302 + level)))).collect();
    let ticks: Vec<u64> = [0, 1000].into_iter().chain(1..=600).collect();
    let timeline = timeline(NANOSECONDS, &ticks, &[(&"a".repeat(300), &events)]);
    assert_eq!((timeline.nodes.len(), timeline.dropped), (crate::capture::MAX_DEPTH, 44));
}

#[test]
fn gaps_are_left_out_of_durations() {
    let gap = |first| Mark { first, last: first + 1 };
    let events = [push(gap(2), 1), push(gap(4), 2), pop(4, gap(6)), pop(2, gap(8))];
    let timeline =
        timeline(NANOSECONDS, &[0, 999, 10, 60, 70, 120, 420, 470, 500, 550], &[("ab", &events)]);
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
    let ticks = [0, 600, 1200, 900_000, 900_600, 1_000_000, 901_000, 901_600, 912_200, 912_800];
    let timestamps = ticks.map(|ticks| [ticks, 1]).to_vec();
    let events = vec![push(at(6), 1), push(at(7), 2), pop(7, at(8)), pop(6, at(9))];
    let logs = [Log { events, names: "ab".into(), ..Log::default() }];
    let run = Readback { logs: &logs, timestamps: timestamps.clone(), ..Readback::default() };
    let marks = FrameMarks { start: Mark { first: 0, last: 4 }, empty: None, end: at(5) };
    let clock = Clock { additive: true, usual_timestamp_ns: Some(600), ..NANOSECONDS };
    let timeline = Timeline::new(clock, &Queue::default(), marks, timestamps, &[run]);
    let durations: Vec<_> = timeline.ranges().iter().map(|range| range.duration_ns).collect();
    let flagged = Quality::Estimated(Reason::ProfilerShare);
    assert_eq!(durations, [Value::new(10_000.0, flagged), Value::new(10_000.0, Quality::Exact)]);
    assert_eq!(timeline.frame_times().added_ns, Some(2400));
}
