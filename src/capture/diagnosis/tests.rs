use super::*;
use crate::capture::Reason;
use crate::capture::testing::capture;

const METRICS: &[&str] = &[
    "sm_throughput",
    "l1_throughput",
    "l2_throughput",
    "dram_throughput",
    "sm_active",
    "occupancy",
    "sfu_pipe",
    "color_output",
];
const NONE: f64 = f64::NAN;

fn diagnose(nanoseconds: f64, values: [f64; 8]) -> Diagnosis {
    capture(METRICS, &[("a", nanoseconds, &values)]).range("a").unwrap().diagnosis()
}

#[test]
fn each_rule_names_its_limiter() {
    let cases = [
        ([95.0, 5.0, 3.0, 1.0, 99.0, 90.0, 0.0, 0.0], Limiter::Arithmetic, 95.0),
        ([30.0, 5.0, 3.0, 1.0, 99.0, 90.0, 88.0, 0.0], Limiter::Arithmetic, 88.0),
        ([20.0, 85.0, 30.0, 5.0, 99.0, 90.0, 0.0, 0.0], Limiter::L1Texture, 85.0),
        ([20.0, 40.0, 80.0, 5.0, 99.0, 90.0, NONE, NONE], Limiter::L2, 80.0),
        ([10.0, 30.0, 70.0, 91.0, 99.0, 80.0, 0.0, 0.0], Limiter::Dram, 91.0),
        // The level behind a busy cache wins a close call.
        ([10.0, 30.0, 88.0, 82.0, 99.0, 80.0, 0.0, 0.0], Limiter::Dram, 82.0),
        ([10.0, 75.0, 70.0, 10.0, 99.0, 80.0, 0.0, 0.0], Limiter::L2, 70.0),
        // A saturated unit outranks low occupancy; one that is only busy does not.
        ([80.0, 5.0, 3.0, 1.0, 99.0, 12.0, 0.0, 0.0], Limiter::Arithmetic, 80.0),
        ([45.0, 5.0, 3.0, 1.0, 99.0, 12.0, 0.0, 0.0], Limiter::Occupancy, 12.0),
        ([10.0, 5.0, 50.0, 1.0, 99.0, 80.0, 0.0, 0.0], Limiter::L2, 50.0),
        ([10.0, 5.0, 20.0, 9.0, 40.0, 10.0, 0.0, 50.0], Limiter::Rop, 50.0),
        ([10.0, 5.0, 20.0, 9.0, 99.0, 80.0, 0.0, 0.0], Limiter::Latency, 20.0),
    ];
    for (values, limiter, percent) in cases {
        assert_eq!(
            diagnose(1e6, values).verdict,
            Verdict::Limited { limiter, percent },
            "{values:?}"
        );
    }
}

#[test]
fn a_diagnosis_gives_evidence_and_advice() {
    let diagnosis = diagnose(1e6, [10.0, 30.0, 70.0, 91.0, 99.0, 80.0, 0.0, 0.0]);
    assert_eq!(diagnosis.to_string(), "limited by DRAM, at 91% of peak");
    assert_eq!(diagnosis.evidence[0].metric, "dram_throughput");
    assert!(diagnosis.advice.starts_with("Move fewer bytes"));

    let idle_sms = diagnose(1e6, [1.0, 1.0, 1.0, 1.0, 3.0, 0.5, 0.0, 0.0]);
    let cramped_sms = diagnose(1e6, [9.0, 1.0, 1.0, 1.0, 99.0, 6.0, 0.0, 0.0]);
    assert!(idle_sms.advice.contains("nothing to run") && cramped_sms.advice.contains("registers"));
}

#[test]
fn short_or_idle_ranges_are_too_little_work() {
    assert_eq!(diagnose(4e3, [90.0; 8]).verdict, Verdict::TooLittleWork);
    assert_eq!(diagnose(30e3, [2.0; 8]).verdict, Verdict::TooLittleWork);
    assert_eq!(diagnose(1e6, [0.0; 8]).verdict, Verdict::TooLittleWork);
}

#[test]
fn a_parent_of_unlike_children_is_mixed() {
    let capture = capture(
        METRICS,
        &[
            ("frame", 2e6, &[48.0, 15.0, 35.0, 46.0, 99.0, 85.0, 0.0, 0.0]),
            (" copy", 1e6, &[1.0, 30.0, 70.0, 91.0, 99.0, 80.0, 0.0, 0.0]),
            (" fma", 1e6, &[95.0, 0.0, 0.0, 1.0, 99.0, 90.0, 0.0, 0.0]),
        ],
    );
    assert_eq!(capture.range("frame").unwrap().diagnosis().verdict, Verdict::Mixed);
}

#[test]
fn a_parent_of_like_children_has_their_limiter() {
    let idle: &[f64] = &[1.0, 1.0, 1.0, 1.0, 3.0, 0.5, 0.0, 0.0];
    let capture = capture(METRICS, &[("pass", 2e6, idle), (" a", 1e6, idle), (" b", 1e6, idle)]);
    let verdict = capture.range("pass").unwrap().diagnosis().verdict;
    assert_eq!(verdict.limiter(), Some(Limiter::Occupancy));
}

#[test]
fn nothing_is_claimed_without_the_numbers() {
    let partial = capture(&METRICS[..3], &[("a", 1e6, &[90.0; 3])]);
    assert_eq!(partial.range("a").unwrap().diagnosis().verdict, Verdict::NoCounters);
    let missing = diagnose(1e6, [70.0, 5.0, 3.0, NONE, 99.0, 90.0, 0.0, 0.0]);
    assert_eq!(
        (missing.verdict, missing.quality),
        (Verdict::NoValues, Quality::Missing(Reason::Undefined))
    );

    let mut estimated = capture(METRICS, &[("a", 1e6, &[90.0; 8])]);
    let quality = Quality::Estimated(Reason::InRenderPass);
    estimated.ranges[0].values[2] = Value::new(5.0, quality);
    assert_eq!(estimated.range("a").unwrap().diagnosis().quality, quality);
}

#[test]
fn the_samplers_own_pcie_traffic_is_no_limit() {
    let metrics = [&METRICS[..6], &["pcie_throughput"]].concat();
    let limiter = |interval_ns| {
        let mut capture =
            capture(&metrics, &[("a", 1e6, &[50.0, 5.0, 5.0, 5.0, 99.0, 90.0, 85.0])]);
        capture.sampling = Some(crate::capture::Sampling { interval_ns, ..Default::default() });
        capture.range("a").unwrap().diagnosis().verdict.limiter()
    };
    assert_eq!([1024, 8192].map(limiter), [Some(Limiter::Arithmetic), Some(Limiter::Pcie)]);
}
