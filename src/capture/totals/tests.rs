use crate::capture::testing::{capture, exact};
use crate::capture::{Limiter, Pipeline, Quality, Reason, Totals, Value, Verdict};

const TRIAGE: &[&str] = &[
    "sm_throughput",
    "l1_throughput",
    "l2_throughput",
    "dram_throughput",
    "sm_active",
    "occupancy",
];
const ARITHMETIC: &[f64] = &[95.0, 5.0, 5.0, 5.0, 99.0, 90.0];
const DRAM: &[f64] = &[5.0, 5.0, 40.0, 90.0, 99.0, 90.0];
const BOTH: &[f64] = &[80.0, 5.0, 40.0, 90.0, 99.0, 90.0];
const LATENCY: &[f64] = &[5.0, 5.0, 5.0, 5.0, 99.0, 90.0];

#[test]
fn counts_add_up_and_percentages_go_by_time() {
    let rows: &[(&str, f64, &[f64])] = &[
        ("frame", 1000.0, &[0.0, 0.0]),
        (" blur", 100.0, &[90.0, 7.0]),
        (" blur", 300.0, &[10.0, 5.0]),
    ];
    let mut capture = capture(&["load", "groups"], rows);
    (capture.columns[1].source, capture.columns[1].unit) =
        ("sm__ctas_launched.sum".into(), "ctas".into());
    (capture.frame.elapsed_ns, capture.frame.busy_ns) = (1500, 1000);
    capture.derive("each = duration_ns / groups").unwrap();
    let totals = capture.by_name();
    let times = totals
        .groups()
        .iter()
        .map(|it| (it.name(), it.calls(), it.total_ns(), it.self_ns(), it.share_percent()));
    let expected = [
        ("frame", 1, exact(1000.0), exact(600.0), Some(60.0)),
        ("blur", 2, exact(400.0), exact(400.0), Some(40.0)),
    ];
    assert!(times.eq(expected), "{totals:?}");
    let values: Vec<_> = totals.group("blur").unwrap().values().map(|(_, value)| value).collect();
    assert_eq!(values, [exact(30.0), exact(12.0), exact(400.0 / 12.0)]);
    assert_eq!(totals.outside_ns(), exact(500.0));
}

#[test]
fn a_name_inside_itself_counts_once() {
    let rows: &[(&str, f64, &[f64])] =
        &[("a", 10.0, &[]), (" b", 8.0, &[]), ("  a", 5.0, &[]), ("a", 1.0, &[])];
    let capture = capture(&[], rows);
    let totals = capture.by_name();
    let a = totals.group("a").unwrap();
    assert_eq!((a.calls(), a.total_ns(), a.self_ns()), (3, exact(11.0), exact(8.0)));
}

#[test]
fn a_child_on_another_queue_takes_none_of_its_parents_time() {
    let mut capture = capture(&[], &[("a", 10.0, &[]), (" b", 8.0, &[]), (" c", 7.0, &[])]);
    capture.ranges[1].queue = Some("async".into());
    assert_eq!(capture.range("a").unwrap().self_ns(), exact(3.0));
}

#[test]
fn a_total_with_a_missing_part_is_estimated() {
    let rows: &[(&str, f64, &[f64])] =
        &[("a", 10.0, &[50.0]), ("a", f64::NAN, &[f64::NAN]), ("b", f64::NAN, &[f64::NAN])];
    let capture = capture(&["load"], rows);
    let totals = capture.by_name();
    let [a, b] = totals.groups() else { panic!("{totals:?}") };
    let partial = |number| Value::new(number, Quality::Estimated(Reason::Undefined));
    assert_eq!((a.total_ns(), a.value("load")), (partial(10.0), Some(partial(50.0))));
    assert_eq!((b.total_ns().number(), b.share_percent()), (None, None));
}

#[test]
fn the_calls_that_take_most_of_the_time_give_the_verdict() {
    let verdict = |rows: &[(&str, f64, &[f64])]| {
        capture(TRIAGE, rows).by_name().groups()[0].diagnosis().clone()
    };
    let most = verdict(&[("a", 1e6, ARITHMETIC), ("a", 1e6, ARITHMETIC), ("a", 6e6, DRAM)]);
    assert_eq!(most.verdict, Verdict::Limited { limiter: Limiter::Dram, percent: 90.0 });
    assert!(most.reason.contains("1 of its 3 calls, which take 75%"), "{}", most.reason);
    for dram_ns in [0.99e6, 1.01e6] {
        let tie = verdict(&[("a", 1e6, ARITHMETIC), ("a", dram_ns, DRAM)]);
        assert_eq!(
            (tie.verdict.limiter(), tie.close_second),
            (Some(Limiter::Arithmetic), Some(Limiter::Dram))
        );
    }
    assert_eq!(
        verdict(&[("a", 1e6, ARITHMETIC), ("a", 1e6, DRAM), ("a", 1e6, LATENCY)]).verdict,
        Verdict::Mixed
    );
}

#[test]
fn findings_go_by_gain_and_name_nothing_twice() {
    let row = |load, lanes| [load, 1.0, 1.0, 1.0, 99.0, 90.0, lanes, 0.0, 1.0];
    let (full, half, wasteful) = (row(95.0, 100.0), row(65.0, 100.0), row(90.0, 10.0));
    let small = Vec::from_iter((0..150).map(|at| format!("small {at}")));
    let mut rows = vec![("pass", 4e6, &half[..]), (" unknown", 4e6, &half), ("sound", 9e6, &full)];
    rows.extend([("kernel", 4e5, &wasteful[..]); 5]);
    rows.extend(small.iter().map(|name| (name.as_str(), 1e5, &wasteful[..])));
    rows.extend([("tiny", 4e3, &half[..]), ("tinier", 3e3, &half)]);
    let capture = capture(&[TRIAGE, &["active_lanes", "fp64_pipe", "lsu_pipe"]].concat(), &rows);
    let totals = capture.by_name();
    let found = totals.findings().iter().map(|it| {
        (it.names[0].split(' ').next().unwrap(), it.calls, (it.gain_ns / 1e4).round() / 100.0)
    });
    let expected = [
        ("small", 150, 12.6),
        ("kernel", 5, 1.76),
        ("unknown", 1, 0.0),
        ("tiny", 2, 0.0),
        ("sound", 1, 0.0),
    ];
    assert_eq!(Vec::from_iter(found), expected);
}

#[test]
fn a_name_is_split_by_the_shaders_that_its_innermost_ranges_ran() {
    let rows: &[(&str, f64, &[f64])] = &[
        ("layer", 9e5, BOTH),
        (" compute", 4e5, ARITHMETIC),
        (" compute", 3e5, DRAM),
        (" compute", 2e5, ARITHMETIC),
        ("layer", 1e5, DRAM),
        (" blur", 1e5, DRAM),
    ];
    let mut capture = capture(TRIAGE, rows);
    for (range, hash) in capture.ranges.iter_mut().zip(["a", "a", "b", "a", "b", "b"]) {
        range.pipelines =
            vec![Pipeline { hash: hash.into(), name: hash.into(), ..<_>::default() }.into()];
    }
    let rows = |totals: Totals<'_>| {
        Vec::from_iter(totals.groups().iter().map(|it| format!("{} x{}", it.title(), it.calls())))
    };
    assert_eq!(
        rows(capture.by_name()),
        ["compute (a) x2", "compute (b) x1", "blur x1", "layer x2"]
    );
    assert_eq!(rows(capture.by_shader()), ["a x2", "b x2"]);
    let totals = capture.by_name();
    assert_eq!(totals.findings()[0].names, ["compute (a)"]);
    assert_eq!(
        totals.group("compute (b)").unwrap().diagnosis().verdict.limiter(),
        Some(Limiter::Dram)
    );
}

#[test]
fn calls_with_no_verdict_hide_no_finding() {
    let capture = capture(TRIAGE, &[("pass", 6e5, &[f64::NAN; 6]), ("pass", 4e5, DRAM)]);
    let totals = capture.by_name();
    let [finding] = totals.findings() else { panic!("{totals}") };
    assert_eq!((finding.time_ns, finding.diagnosis.verdict.limiter()), (4e5, Some(Limiter::Dram)));
    assert!(finding.diagnosis.reason.contains("in 1 of its 2 calls"));
}
