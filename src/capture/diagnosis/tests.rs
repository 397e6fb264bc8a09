use super::*;
use crate::capture::testing::{capture, exact};
use crate::capture::{Capture, Reason, Sampling};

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
fn short_ranges_are_bound_by_their_launch_unless_they_are_empty() {
    assert_eq!(diagnose(4e3, [90.0; 8]).verdict.limiter(), Some(Limiter::Launches));
    assert_eq!(diagnose(30e3, [2.0; 8]).verdict.limiter(), Some(Limiter::Launches));
    assert_eq!(diagnose(4e3, [0.0; 8]).verdict, Verdict::TooLittleWork);
    assert_eq!(diagnose(1e6, [0.0; 8]).verdict.limiter(), Some(Limiter::Idle));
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
        capture.sampling = Some(Sampling { interval_ns, ..Default::default() });
        capture.range("a").unwrap().diagnosis().verdict.limiter()
    };
    assert_eq!([1024, 8192].map(limiter), [Some(Limiter::Arithmetic), Some(Limiter::Pcie)]);
}

/// A range of 1 ms on a chip of 132 SMs. The numbers replace those of a full dispatch with no busy unit.
fn on_chip(chip: &str, numbers: &[(&str, f64)]) -> Capture {
    let mut all = vec![
        ("sm_throughput", 10.0),
        ("l1_throughput", 5.0),
        ("l2_throughput", 3.0),
        ("dram_throughput", 1.0),
        ("sm_active", 99.0),
        ("occupancy", 90.0),
        ("gpu_active", 100.0),
        ("compute_active", 99.0),
        ("busiest_sm_active", 99.0),
        ("active_lanes", 100.0),
        ("dispatches", 1.0),
        ("workgroups", 4096.0),
        ("compute_warps", 32768.0),
    ];
    all.retain(|(name, _)| numbers.iter().all(|(other, _)| other != name));
    let (names, values): (Vec<_>, Vec<_>) = all.iter().chain(numbers).copied().unzip();
    let mut capture = capture(&names, &[("a", 1e6, &values)]);
    (capture.device.chip, capture.device.sm_count) = (Some(chip.into()), Some(132));
    capture
}

fn of(capture: &Capture) -> Diagnosis {
    capture.ranges().next().unwrap().diagnosis()
}

const DRAW: [(&str, f64); 3] = [("compute_active", 0.0), ("dispatches", 0.0), ("workgroups", 0.0)];

#[test]
fn further_counters_name_the_cause() {
    use Limiter::*;
    type Case = (&'static [(&'static str, f64)], Limiter, Option<Cause>, &'static str);
    #[rustfmt::skip]
    let cases: [Case; 14] = [
        (&[("sm_throughput", 98.0), ("active_lanes", 3.1), ("compute_warps", 4096.0)],
            IdleLanes, Some(Cause::SmallWorkgroups), "1.0 of a warp's 32 lanes"),
        (&[("sm_throughput", 95.0), ("active_lanes", 6.7)], IdleLanes, Some(Cause::Divergence), "8 warps"),
        (&[("sm_active", 12.0), ("occupancy", 1.5), ("workgroups", 16.0)], FewWorkgroups, None, "16 workgroups for 132 SMs"),
        (&[("sm_active", 11.0), ("occupancy", 9.0)], LongTail, None, "active for 11%"),
        (&[("occupancy", 12.0), ("registers_used", 82.0)], Occupancy, Some(Cause::Registers), "83% of its registers"),
        (&[("occupancy", 3.0), ("shared_memory_used", 14.0)], Occupancy, Some(Cause::SharedMemory), "14% of its L1"),
        (&[("occupancy", 2.0), ("workgroups", 128.0)], Occupancy, Some(Cause::FewWorkgroups), "128 workgroups"),
        (&[("l2_throughput", 80.0), ("l2_bytes", 3200.0), ("l2_accesses", 100.0)], L2, Some(Cause::ScatteredAccess), "32 of a line's 128"),
        (&[("gpu_active", 9.0), ("sm_active", 8.0), ("dispatches", 500.0)], Idle, None, "work for 9%"),
        (&[("gpu_active", 45.0), ("sm_active", 1.0), ("dispatches", 200.0)], Launches, None, "200 launches took 5.00 us"),
        (&[("sm_throughput", 90.0), ("tensor_pipe", 88.0)], Tensor, None, "88% of peak"),
        (&[("stall_barrier", 60.0), ("stall_memory", 5.0)], Latency, Some(Cause::BarrierWaits), "67% of the warps"),
        (&[("dram_throughput", 90.0), ("dram_read_bytes", 2e9), ("dram_write_bytes", 1e6)], Dram, None, "read 2.00 GB"),
        // A driver's copy is a dispatch with idle lanes.
        (&[("pcie_throughput", 94.0), ("active_lanes", 44.0), ("pcie_read_bytes", 1e4), ("pcie_write_bytes", 8e7)],
            Pcie, Some(Cause::Readback), "80.0 MB went to the host"),
    ];
    for (numbers, limiter, cause, reason) in cases {
        let it = of(&on_chip("GH100", numbers));
        assert_eq!(
            (it.verdict.limiter(), it.cause, it.close_second),
            (Some(limiter), cause, None),
            "{numbers:?}"
        );
        assert!(it.reason.contains(reason), "{}", it.reason);
    }
}

#[test]
fn a_draw_on_hopper_is_judged_by_the_sms_that_can_draw() {
    let gas = [
        ("sm_throughput", 0.7),
        ("l1_throughput", 3.0),
        ("sm_active", 3.0),
        ("occupancy", 2.5),
        ("pixel_occupancy", 2.5),
    ];
    let mut capture = on_chip("GH100", &[&DRAW[..], &gas].concat());
    for sm_count in [Some(132), None] {
        capture.device.sm_count = sm_count;
        let it = of(&capture);
        assert_eq!(
            it.to_string(),
            "limited by L1/texture, at 99% of peak (in the fragment shader)"
        );
        assert_eq!(it.evidence[0].value, exact(99.0));
    }
    let with_dispatch = on_chip("GH100", &[&gas[..], &[("compute_active", 20.0)]].concat());
    assert_eq!(of(&with_dispatch).verdict, Verdict::Mixed);
}

#[test]
fn a_fixed_function_unit_on_top_of_few_warps_is_the_limit() {
    for (metric, limiter) in [("raster_throughput", Limiter::Raster), ("pre_rop", Limiter::Prop)] {
        let numbers = [(metric, 32.0), ("occupancy", 8.0)];
        let verdict = of(&on_chip("AD102", &[&DRAW[..], &numbers].concat())).verdict;
        assert_eq!(verdict, Verdict::Limited { limiter, percent: 32.0 });
    }
}

#[test]
fn no_draw_is_told_about_workgroups() {
    const UNIT_METRICS: [&str; 4] =
        ["sm_throughput", "l1_throughput", "l2_throughput", "color_output"];
    let levels = [0.5, 2.0, 3.0, 25.0, 45.0, 70.0, 99.0];
    for (chip, unit) in
        ["GH100", "AD102"].into_iter().flat_map(|chip| UNIT_METRICS.map(|unit| (chip, unit)))
    {
        for index in 0..levels.len().pow(4) {
            let level = |place: u32| levels[index / levels.len().pow(place) % levels.len()];
            let numbers = [
                (unit, level(0)),
                ("sm_active", level(1)),
                ("occupancy", level(2)),
                ("active_lanes", level(3)),
            ];
            let advice = of(&on_chip(chip, &[&DRAW[..], &numbers].concat())).advice;
            assert!(!advice.contains("workgroup"), "{numbers:?}: {advice}");
        }
    }
}

#[test]
fn a_close_call_reads_the_same_from_either_side() {
    let pair = |numbers: &[(&str, f64)]| {
        let it = of(&on_chip("AD102", numbers));
        (it.verdict.limiter().unwrap(), it.close_second)
    };
    for other in [69.0, 71.0] {
        let tie = pair(&[("sm_throughput", 70.0), ("dram_throughput", other)]);
        assert_eq!(tie, (Limiter::Arithmetic, Some(Limiter::Dram)));
        assert_eq!(
            pair(&[("occupancy", other / 2.0)]),
            (Limiter::Occupancy, Some(Limiter::Latency))
        );
    }
    assert_eq!(pair(&[("sm_throughput", 70.0), ("dram_throughput", 80.0)]), (Limiter::Dram, None));
}

#[test]
fn a_parent_that_waits_is_idle_even_without_the_gpus_own_counter() {
    let rows: [(&str, f64, &[f64]); 2] = [
        ("parent", 6e6, &[16.0, 1.0, 1.0, 1.0, 16.5, 15.0, 0.0, 0.0]),
        (" work", 1e6, &[96.0, 6.0, 6.0, 6.0, 99.0, 90.0, 0.0, 0.0]),
    ];
    assert_eq!(of(&capture(METRICS, &rows)).to_string(), "waiting: the GPU was idle for 83% of it");
}

#[test]
fn shared_samples_give_no_verdict_on_a_short_range() {
    let mut capture = on_chip("GH100", &[("sm_throughput", 90.0)]);
    let shared = Quality::Estimated(Reason::SharedSamples);
    capture.ranges[0].values.iter_mut().for_each(|value| *value = value.degraded(shared));
    let verdicts = [100_000, 1_000_000].map(|interval_ns| {
        capture.sampling = Some(Sampling { interval_ns, ..Sampling::default() });
        of(&capture).verdict
    });
    assert_eq!(
        verdicts,
        [Verdict::Limited { limiter: Limiter::Arithmetic, percent: 90.0 }, Verdict::TooFewSamples]
    );
}

#[test]
fn live_mode_says_what_it_cannot_tell() {
    let live = |values: [f64; 8]| {
        let mut capture = capture(METRICS, &[("a", 1e6, &values)]);
        let shared = Quality::Estimated(Reason::SharedSamples);
        capture.ranges[0].values.iter_mut().for_each(|value| *value = value.degraded(shared));
        capture.sampling = Some(Sampling { interval_ns: 100_000, ..Sampling::default() });
        of(&capture)
    };
    let busy = live([95.0, 5.0, 3.0, 1.0, 99.0, 90.0, 0.0, 0.0]);
    assert!(busy.reason.contains("cannot tell that from idle lanes"), "{}", busy.reason);
    assert_eq!(busy.close_second, Some(Limiter::IdleLanes));
    assert_eq!(live([10.0, 5.0, 20.0, 9.0, 99.0, 80.0, 0.0, 0.0]).verdict, Verdict::CannotTell);
    assert_eq!(live([10.0, 5.0, 20.0, 90.0, 99.0, 80.0, 0.0, 0.0]).close_second, None);
}

#[test]
fn further_counters_are_those_that_the_verdict_calls_for() {
    let further = |numbers: &[(&str, f64)]| on_chip("GH100", numbers).further_metrics().join(" ");
    assert_eq!(further(&[("busiest_l2", 57.0)]), "atomic_sectors reduction_sectors");
    assert_eq!(further(&[("sm_throughput", 95.0), ("issue", 95.0)]), "fp64_pipe lsu_pipe");
    assert_eq!(further(&[("gpu_active", 9.0), ("sm_active", 8.0)]), "");
    assert!(further(&[("l1_throughput", 95.0)]).contains("bank_conflicts"));
}
