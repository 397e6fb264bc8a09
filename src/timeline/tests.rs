//! Timelines from hand-made logs.

use super::*;

const NANOSECONDS: Clock = Clock { tick_ns: 1.0, valid_bits: 64 };

fn at(query: u32) -> Mark {
    Mark { first: query, last: query }
}

fn push(mark: Mark, name_end: u32) -> Event {
    Event::Push { mark, name_end, in_render_pass: false }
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
    Timeline::new(clock, FrameMarks { start: at(0), empty: None, end: at(1) }, &timestamps, &[run])
}

fn one_range(clock: Clock, ticks: [u64; 4]) -> Value {
    let timeline =
        timeline(clock, &ticks, &[("a", &[push(at(2), 1), Event::Pop { id: 2, mark: at(3) }])]);
    timeline.range_data(&timeline.nodes[0]).duration_ns
}

#[test]
fn timestamps_that_wrap_give_the_true_duration() {
    let clock = Clock { tick_ns: 10.0, valid_bits: 36 };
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
    let first = [push(at(2), 1), push(at(4), 2), Event::Pop { id: 4, mark: at(5) }];
    let timeline = timeline(
        NANOSECONDS,
        &[0, 99, 10, 20, 30, 40],
        &[("ab", &first), ("", &[Event::Pop { id: 2, mark: at(3) }])],
    );
    assert_eq!(
        timeline.nodes.iter().map(|node| (node.name.as_str(), node.depth)).collect::<Vec<_>>(),
        [("a", 0), ("b", 0)]
    );
    assert_eq!((timeline.frame_times().busy_ns, timeline.frame_times().elapsed_ns), (20, 99));
}

#[test]
fn ranges_past_the_depth_limit_are_dropped_and_counted() {
    let pushes = (0..300).map(|level| push(at(2 + level), level + 1));
    let events: Vec<_> = pushes
        .chain((0..300).map(|level| Event::Pop { id: 301 - level, mark: at(302 + level) }))
        .collect();
    let ticks: Vec<u64> = [0, 1000].into_iter().chain(1..=600).collect();
    let timeline = timeline(NANOSECONDS, &ticks, &[(&"a".repeat(300), &events)]);
    assert_eq!((timeline.nodes.len(), timeline.dropped), (crate::capture::MAX_DEPTH, 44));
}

#[test]
fn gaps_are_left_out_of_durations() {
    let gap = |first| Mark { first, last: first + 1 };
    let events = [
        push(gap(2), 1),
        push(gap(4), 2),
        Event::Pop { id: 4, mark: gap(6) },
        Event::Pop { id: 2, mark: gap(8) },
    ];
    let timeline =
        timeline(NANOSECONDS, &[0, 999, 10, 60, 70, 120, 420, 470, 500, 550], &[("ab", &events)]);
    let durations: Vec<_> = timeline
        .nodes
        .iter()
        .map(|node| timeline.without_gaps(node.span.as_ref().unwrap()))
        .collect();
    assert_eq!(durations, [(340, 3), (300, 1)]);
}
