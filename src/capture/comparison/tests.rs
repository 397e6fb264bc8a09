use super::*;
use crate::capture::testing::{capture, exact};
use crate::capture::{Engine, Sampling};

fn timed(nanoseconds: f64, spread: Option<f64>) -> Capture {
    let mut capture = capture(&[], &[("a", 0.0, &[])]);
    capture.ranges[0].duration_ns = exact(nanoseconds).with_spread(spread);
    capture
}

#[test]
fn time_is_judged_by_threshold_spread_and_jitter() {
    let cases = [
        (1e6, 1.10e6, None, Change::Slower, Some(10.0)),
        (1e6, 1.05e6, None, Change::Unchanged, Some(5.0)),
        (1e6, 0.50e6, None, Change::Faster, Some(-50.0)),
        (1e6, 1.10e6, Some(6e4), Change::WithinNoise, Some(10.0)),
        (1e6, 1.10e6, Some(4e4), Change::Slower, Some(10.0)),
        (2e3, 3e3, None, Change::WithinNoise, Some(50.0)),
        (0.0, 0.0, None, Change::Unchanged, Some(0.0)),
        (0.0, 1e6, None, Change::Slower, None),
        (f64::NAN, 1e6, None, Change::NotComparable, None),
        (1e6, f64::NAN, None, Change::NotComparable, None),
    ];
    for (old, new, spread, change, percent) in cases {
        let comparison = Comparison::new(&timed(old, spread), &timed(new, spread));
        let range = &comparison.ranges[0];
        assert_eq!((range.change, range.percent), (change, percent), "{old} to {new}");
        assert_eq!(comparison.passed(), ![Change::Slower, Change::NotComparable].contains(&change));
        assert_eq!(comparison.warnings.is_empty(), change != Change::NotComparable);
    }
    let (old, new) = (timed(1e6, None), timed(1.1e6, None));
    assert!(Comparison::with_threshold(&old, &new, 15.0).passed());
    assert!(!Comparison::with_threshold(&old, &new, f64::NAN).passed());
}

#[test]
fn ranges_are_matched_by_path_and_metrics_by_name() {
    let old = capture(
        &["x", "y"],
        &[("a", 1e6, &[1.0, 50.0]), (" b", 1.0, &[0.0; 2]), ("b", 1.0, &[0.0; 2])],
    );
    let mut new = capture(&["y"], &[("b", 1.0, &[0.0]), ("b", 1.0, &[0.0]), ("a", 2e6, &[90.0])]);
    new.engine = Engine::Native;
    let comparison = Comparison::new(&old, &new);
    assert_eq!(comparison.added, ["b[1]"]);
    assert_eq!(comparison.removed, ["a/b"]);
    assert_eq!(comparison.warnings, ["the engine differs: sampled before, native now"]);
    let text = comparison.to_string();
    assert!(text.contains("a      1.00 ms  2.00 ms  +100.0%  SLOWER"), "{text}");
    assert!(text.contains("y 50.0% -> 90.0%") && text.contains("1 of 2 ranges"), "{text}");
}

/// Ranges with no children, and then time outside them with this much SM activity.
fn frame(ranges: &[(&str, f64)], outside_ns: u64, active: Option<f64>) -> Capture {
    let rows: Vec<_> = ranges.iter().map(|&(name, time)| (name, time, &[][..])).collect();
    let mut capture = capture(&[], &rows);
    capture.frame.busy_ns = ranges.iter().map(|range| range.1 as u64).sum();
    capture.frame.elapsed_ns = capture.frame.busy_ns + outside_ns;
    capture.sampling = Some(Sampling { sm_active_outside_percent: active, ..Sampling::default() });
    capture
}

#[test]
fn a_slower_frame_fails_only_if_the_added_time_is_work() {
    let (a, b) = (("a", 1e6), ("b", 1e6));
    let old = frame(&[a], 1_000_000, Some(0.0));
    for (new, passes, warns) in [
        (frame(&[a], 3_000_000, Some(60.0)), false, false),
        (frame(&[a, b], 1_000_000, None), false, false),
        (frame(&[a], 3_000_000, Some(0.5)), true, true),
        (frame(&[a], 3_000_000, None), true, true),
        // Work that was there before has been given a range.
        (frame(&[a, b], 0, None), true, false),
    ] {
        let comparison = Comparison::new(&old, &new);
        assert_eq!(
            (comparison.passed(), !comparison.warnings.is_empty()),
            (passes, warns),
            "{comparison}"
        );
        assert!(comparison.to_string().contains("The frame went from 2.00 ms to"));
    }
}

#[test]
fn a_name_regresses_where_none_of_its_calls_does() {
    let with = |time, calls, other| {
        frame(&[vec![("kernel", time); calls], vec![other]].concat(), 10_000_000, None)
    };
    let rest = ("rest", 1e6);
    let old = with(5e3, 100, rest);
    for (new, regressed) in [
        (with(6e3, 100, rest), true),
        (with(5e3, 130, rest), true),
        (with(5.1e3, 100, rest), false),
        (with(5e3, 100, ("kernel", 1e6)), false),
    ] {
        let comparison = Comparison::new(&old, &new);
        assert_eq!(
            (comparison.regressions().count(), comparison.passed()),
            (0, !regressed),
            "{comparison}"
        );
    }
}
