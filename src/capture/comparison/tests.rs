use super::*;
use crate::capture::testing::{capture, exact};
use crate::capture::{Command, FrameClocks, Quality, Reason, Sampling};
use Outcome::{CannotTell, Passed, Slower};

fn timed(nanoseconds: f64, spread: Option<f64>) -> Capture {
    let mut capture = capture(&[], &[("a", 0.0, &[])]);
    capture.ranges[0].duration_ns = exact(nanoseconds).with_spread(spread);
    capture.repeats = if spread.is_some() { 5 } else { 1 };
    capture
}

#[test]
fn it_passes_only_if_a_regression_would_have_shown() {
    let cases = [
        (1e6, 1.10e6, None, Change::Slower, Slower),
        (1e6, 1.06e6, None, Change::Slower, Slower),
        (1e6, 1.05e6, None, Change::Unchanged, Passed),
        (1e6, 0.50e6, None, Change::Faster, Passed),
        (1e6, 1.10e6, Some(1e4), Change::Slower, Slower),
        (1e6, 1.10e6, Some(6e4), Change::WithinNoise, CannotTell),
        (1e6, 1.00e6, Some(6e4), Change::Unchanged, CannotTell),
        (1e6, 0.80e6, Some(6e4), Change::WithinNoise, Passed),
        (1e6, 1.50e6, Some(6e4), Change::Slower, Slower),
        (2e3, 3e3, None, Change::WithinNoise, CannotTell),
        (0.0, 0.0, None, Change::Unchanged, Passed),
        (0.0, 1e6, None, Change::Slower, Slower),
        (f64::NAN, 1e6, None, Change::NotComparable, CannotTell),
        (1e6, f64::NAN, None, Change::NotComparable, CannotTell),
    ];
    for (old, new, spread, change, outcome) in cases {
        let comparison = Comparison::new(&timed(old, spread), &timed(new, spread));
        assert_eq!(
            (comparison.ranges[0].change, comparison.outcome),
            (change, outcome),
            "{comparison}"
        );
        assert_eq!(comparison.causes.is_empty(), outcome != CannotTell);
    }
    let (old, new) = (timed(1e6, None), timed(1.1e6, None));
    assert!(Comparison::with_threshold(&old, &new, 15.0).passed());
    assert!(!Comparison::with_threshold(&old, &new, f64::NAN).passed());
}

#[test]
fn a_software_renderer_tells_only_more_than_its_drift() {
    for (new, threshold, outcome) in [
        (1e6, 5.0, CannotTell),
        (1.8e6, 5.0, CannotTell),
        (3e6, 5.0, Slower),
        (1.8e6, 300.0, Passed),
    ] {
        let mut captures = [timed(1e6, Some(1e3)), timed(new, Some(1e3))];
        captures.iter_mut().for_each(|it| it.device.name = "llvmpipe (LLVM 15)".into());
        let comparison = Comparison::with_threshold(&captures[0], &captures[1], threshold);
        assert_eq!(comparison.outcome, outcome, "{comparison}");
        assert_eq!(comparison.to_string().contains("software"), outcome == CannotTell);
    }
}

#[test]
fn what_twins_may_explain_is_no_regression() {
    for (new, has_twins, outcome) in [
        (1.08e6, false, CannotTell),
        (1.08e6, true, Slower),
        (1.3e6, false, Slower),
        (0.5e6, false, Passed),
    ] {
        let old = Capture { has_twins: true, ..timed(1e6, Some(1e3)) };
        let comparison = Comparison::new(&old, &Capture { has_twins, ..timed(new, Some(1e3)) });
        assert_eq!(comparison.outcome, outcome, "{comparison}");
        assert_eq!(comparison.causes.concat().contains("with lines"), outcome == CannotTell);
    }
}

#[test]
fn each_cause_says_which_capture_to_take_again() {
    let (once, steady, noisy) = (timed(1e6, None), timed(1e6, Some(1e3)), timed(1e6, Some(6e4)));
    let mut disturbed = once.clone();
    disturbed.ranges[0].duration_ns = Value::new(1e6, Quality::Estimated(Reason::ContextSwitch));
    for (old, new, cause, wants_repeats) in [
        (&steady, &noisy, "varies between the repeats of the new capture", true),
        (&noisy, &steady, "varies between the repeats of the baseline", false),
        (&once, &noisy, "the baseline has no repeats", true),
        (&disturbed, &steady, "lengthened the time in the baseline", false),
    ] {
        let comparison = Comparison::new(old, new);
        assert!(comparison.causes[0].contains(cause), "{comparison}");
        assert_eq!(comparison.wants_repeats(), wants_repeats, "{cause}");
    }
    // Other work can only have lengthened the new time.
    assert!(Comparison::new(&once, &disturbed).passed());
}

#[test]
fn unlike_clocks_never_pass_and_fail_only_what_they_cannot_explain() {
    let at = |sm_mhz, nanoseconds| {
        let mut capture = timed(nanoseconds, None);
        capture.clock_rates.frames.push(FrameClocks { frame: 0, sm_mhz, memory_mhz: None });
        capture
    };
    for (sm_mhz, nanoseconds, outcome) in [
        (1990.0, 1e6, Passed),
        (1600.0, 1e6, CannotTell),
        (1600.0, 1.25e6, CannotTell),
        (1600.0, 2e6, Slower),
        (2400.0, 1e6, CannotTell),
    ] {
        let comparison = Comparison::new(&at(2000.0, 1e6), &at(sm_mhz, nanoseconds));
        assert_eq!(comparison.outcome, outcome, "{comparison}");
        assert_eq!(comparison.causes.concat().contains("SM clock differs"), outcome == CannotTell);
    }
}

#[test]
fn a_name_is_judged_by_its_totals_in_each_repeat() {
    // Each call varies by a third, and their sum not at all.
    let repeats =
        [0.0, 1e5, -1e5, 5e4, -5e4].map(|ns| frame(&[("k", 3e5 + ns), ("k", 3e5 - ns)], 0, None));
    let median = Capture::median(&repeats).unwrap();
    assert!(Comparison::new(&median, &median).passed());
}

#[test]
fn a_name_of_short_calls_may_move_by_their_jitter_together() {
    let with = |ns, repeats_ns: [f64; 5]| {
        let one = |more| frame(&[vec![("k", ns + more); 8], vec![("rest", 1e6)]].concat(), 0, None);
        Capture::median(&repeats_ns.map(one)).unwrap()
    };
    let outcome =
        |ns, repeats_ns| Comparison::new(&with(5200.0, [0.0; 5]), &with(ns, repeats_ns)).outcome;
    assert_eq!(outcome(5500.0, [0.0; 5]), Passed);
    assert_eq!(outcome(5200.0, [0.0, 300.0, -300.0, 600.0, -600.0]), Passed);
    assert_eq!(outcome(6200.0, [0.0; 5]), Slower);
}

/// Each row is a name, a shader unless that is empty, and milliseconds.
fn dispatches(rows: &[(&str, &str, f64)]) -> Capture {
    let mut capture =
        capture(&[], &Vec::from_iter(rows.iter().map(|it| (it.0, it.2 * 1e6, &[][..]))));
    for (range, (_, shader, _)) in
        capture.ranges.iter_mut().zip(rows).filter(|it| !it.1.1.is_empty())
    {
        range.command = Some(
            Command { name: "vkCmdDispatch".into(), size: None, shader: Some((*shader).into()) }
                .into(),
        );
    }
    capture
}

#[test]
fn an_edited_shader_or_a_renamed_label_is_one_row() {
    let old = dispatches(&[
        ("post", "", 3.0),
        (" cs 1", "1", 1.0),
        (" blur", "2", 1.0),
        (" k", "3", 1.0),
        ("k", "4", 9.0),
        ("k", "5", 1.0),
    ]);
    let new = dispatches(&[
        ("effects", "", 3.2),
        (" cs 6", "6", 1.2),
        (" smear", "2", 1.0),
        (" k", "3", 1.0),
        ("k", "7", 0.1),
        ("k", "4", 9.0),
        ("k", "5", 1.0),
    ]);
    let comparison = Comparison::new(&old, &new);
    let former = |it: &RangeChange| it.former.clone().map(|it| (it.name, it.shader_changed));
    let expected =
        [Some(("post", false)), Some(("cs 1", true)), Some(("blur", false)), None, None, None];
    assert!(
        comparison
            .ranges
            .iter()
            .map(former)
            .eq(expected.map(|it| it.map(|it| (it.0.into(), it.1)))),
        "{comparison}"
    );
    assert_eq!(
        (&comparison.added[..], comparison.added_ns[0], comparison.removed.len()),
        (&["k".to_owned()][..], exact(1e5), 0)
    );
    assert!(comparison.regressions().map(|it| &it.path).eq(["effects", "effects/cs 6"]));
}

#[test]
fn an_added_range_counts_even_in_a_frame_that_waits() {
    let mut old = dispatches(&[("a", "1", 1.0), ("b", "2", 1.0)]);
    let mut new = dispatches(&[("a", "1", 1.0), ("b", "2", 1.0), ("c", "3", 0.2)]);
    (old.frame.elapsed_ns, new.frame.elapsed_ns) = (16_000_000, 16_000_000);
    assert!(Comparison::new(&old, &new).frame.regressed && Comparison::new(&new, &old).passed());
    assert!(Gate::default().ignore("c").compare(&old, &new).passed());
}

#[test]
fn ranges_that_are_left_out_fail_neither_their_parent_nor_the_frame() {
    let with = |ui, sky| {
        dispatches(&[
            ("all", "", 1.0 + ui + sky),
            (" ui", "", ui),
            ("  text", "1", ui),
            (" sky", "2", sky),
        ])
    };
    let (old, gate) = (with(1.0, 1.0), Gate::default);
    for (gate, passes) in [
        (gate(), [false, false]),
        (gate().ignore("ui"), [true, false]),
        (gate().ignore("*/t??t"), [true, false]),
        (gate().only("all/sky"), [true, false]),
        (gate().only("ui"), [false, true]),
        (gate().only("all").ignore("sky"), [false, true]),
    ] {
        assert_eq!(
            [with(2.0, 1.0), with(1.0, 2.0)].map(|new| gate.compare(&old, &new).passed()),
            passes,
            "{gate:?}"
        );
    }
    assert!(gate().only("skye").compare(&old, &old).nothing_compared().unwrap().contains("skye"));
    assert!(gate().ignore("skye").compare(&old, &old).warnings[0].contains("skye"));
}

#[test]
fn a_copy_over_pcie_fails_only_if_it_has_grown() {
    let copy = |bytes: Option<u32>, milliseconds: f64, pcie| {
        let mut capture = capture(&["pcie_throughput"], &[("copy", milliseconds * 1e6, &[pcie])]);
        let size = bytes.map(|bytes| [bytes, 1, 1]);
        capture.ranges[0].command =
            Some(Command { name: "vkCmdCopyBuffer".into(), size, shader: None }.into());
        capture
    };
    for (old, new, passes) in [
        (copy(Some(64), 1.0, 90.0), copy(Some(64), 3.0, 30.0), true),
        (copy(Some(64), 1.0, 90.0), copy(Some(80), 1.2, 90.0), false),
        (copy(None, 1.0, 90.0), copy(Some(64), 1.5, 60.0), true),
        (copy(None, 1.0, 90.0), copy(Some(64), 3.0, 90.0), false),
        (copy(Some(64), 1.0, 2.0), copy(Some(64), 1.5, 90.0), false),
    ] {
        let comparison = Comparison::new(&old, &new);
        assert_eq!(
            (comparison.passed(), comparison.warnings.concat().contains("PCIe")),
            (passes, passes),
            "{comparison}"
        );
    }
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
    assert!(text.contains("y 50.0% -> 90.0%") && text.contains("only old  x"), "{text}");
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
