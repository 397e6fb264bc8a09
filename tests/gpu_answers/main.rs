//! The diagnosis and the comparison, on an NVIDIA GPU.

#[path = "../common/mod.rs"]
mod common;
mod planted;

use std::time::{Duration, Instant};

use common::Rig;
use nvperf::capture::{Comparison, Limiter};
use nvperf::{Capture, Engine, Preset, Request};
use nvperf_scene::{DeviceOptions, Workload};

/// Renders frames with a range for each workload until the capture is there. It renders without a
/// pause, as a game does, because an idle GPU lowers its clocks.
fn capture(rig: &mut Rig, request: Request, works: &[(&str, &Workload)]) -> Capture {
    let gpu = rig.gpu.clone();
    rig.profiler.request_capture(request);
    let deadline = Instant::now() + Duration::from_secs(20);
    while Instant::now() < deadline {
        rig.frame(|ranges, frame| {
            // SAFETY: the command buffer is recording, runs once, and is waited for.
            let submitted = gpu.submit_and_wait(|commands| unsafe {
                let recorder = ranges.on(frame, commands);
                for (name, work) in works {
                    let _range = recorder.scope(name);
                    work.record(commands);
                    gpu.barrier(commands);
                }
            });
            submitted.unwrap();
        });
        if let Some(result) = rig.profiler.poll() {
            return result.unwrap();
        }
    }
    panic!("the capture did not finish");
}

#[test]
#[ignore = "needs an NVIDIA GPU"]
fn each_workload_gets_its_diagnosis_at_two_sizes() {
    let mut rig = Rig::nvidia(DeviceOptions::default());
    let gpu = rig.gpu.clone();
    let cases = [
        ("copy small", gpu.copy(256 << 20), Some(Limiter::Dram)),
        ("copy large", gpu.copy(1 << 30), Some(Limiter::Dram)),
        ("fma small", gpu.fma(4096, 2000), Some(Limiter::Arithmetic)),
        ("fma large", gpu.fma(16_384, 4000), Some(Limiter::Arithmetic)),
        ("l2 small", gpu.l2(4096, 64), Some(Limiter::L2)),
        ("l2 large", gpu.l2(16_384, 128), Some(Limiter::L2)),
        ("chase small", gpu.low_occupancy(4000), Some(Limiter::Occupancy)),
        ("chase large", gpu.low_occupancy(32_000), Some(Limiter::Occupancy)),
        ("tiny", gpu.tiny(7), Some(Limiter::Launches)),
    ];
    let works: Vec<_> =
        cases.iter().map(|(name, work, _)| (*name, work.as_ref().unwrap())).collect();

    let mut wrong = Vec::new();
    for preset in [Preset::Triage, Preset::Live] {
        let capture = capture(&mut rig, preset.into(), &works);
        println!("preset {preset}\n{capture:220}");
        assert_ne!(capture.engine, Engine::Timing);
        for (name, _, expected) in &cases {
            let diagnosis = capture.range(name).unwrap().diagnosis();
            if diagnosis.verdict.limiter() != *expected {
                wrong.push(format!("{preset}: {name} is {diagnosis}"));
            }
        }
    }
    assert_eq!(wrong, [""; 0]);
}

#[test]
#[ignore = "needs an NVIDIA GPU"]
fn diff_passes_reruns_and_catches_a_tenth_more_work() {
    const RUNS: usize = 10;
    let mut rig = Rig::nvidia(DeviceOptions::default());
    let (copy, fma) = (rig.gpu.copy(1 << 30).unwrap(), rig.gpu.fma(80_000, 4000).unwrap());
    let slower_fma = rig.gpu.fma(88_000, 4000).unwrap();
    let mut capture = |fma| {
        capture(&mut rig, Request::from(Preset::Triage).repeat(3), &[("copy", &copy), ("fma", fma)])
    };
    // The first capture raises the clocks.
    capture(&fma);
    let baseline = capture(&fma);

    let (mut passed, mut caught) = (0, 0);
    for _ in 0..RUNS {
        let [rerun, slower] =
            [&fma, &slower_fma].map(|fma| Comparison::new(&baseline, &capture(fma)));
        let percents = |comparison: &Comparison| -> Vec<_> {
            comparison.ranges.iter().map(|it| it.percent).collect()
        };
        println!("rerun {:+.2?}, slower {:+.2?}", percents(&rerun), percents(&slower));
        passed += usize::from(rerun.passed());
        caught += usize::from(slower.regressions().map(|range| range.path.as_str()).eq(["fma"]));
    }
    println!("{passed} of {RUNS} reruns passed; {caught} of {RUNS} slowdowns caught");
    assert_eq!((passed, caught), (RUNS, RUNS));
}

#[test]
#[ignore = "needs an NVIDIA GPU"]
fn the_closer_presets_read_what_the_workloads_do() {
    let mut rig = Rig::nvidia(DeviceOptions::default());
    let works = [rig.gpu.copy(1 << 30), rig.gpu.l2(16_384, 128), rig.gpu.fma(16_384, 4000)];
    let [copy, l2, fma] = works.map(Result::unwrap);
    let works = [("copy", &copy), ("l2", &l2), ("fma", &fma)];
    let [memory, shader] =
        [Preset::Memory, Preset::Shader].map(|it| capture(&mut rig, it.into(), &works));
    println!("{memory:220}\n{shader:260}");

    let about = |count: u64| count as f64 * 0.9..=count as f64 * 1.1;
    let cases = [
        (&memory, "copy", "dram_read_bytes", about(copy.bytes_read())),
        (&memory, "copy", "dram_write_bytes", about(copy.bytes_written())),
        (&memory, "copy", "l1_hit_rate", 0.0..=10.0),
        (&memory, "l2", "l2_hit_rate", 80.0..=101.0),
        (&shader, "fma", "instructions", about(fma.fma_count() / 32)),
        (&shader, "fma", "active_lanes", 95.0..=101.0),
        (&shader, "l2", "stall_memory", 30.0..=101.0),
    ];
    let wrong = cases.iter().filter(|(capture, range, metric, right)| {
        let value = capture.range(range).unwrap().value(metric);
        !value.and_then(|value| value.number()).is_some_and(|number| right.contains(&number))
    });
    assert_eq!(wrong.map(|(_, range, metric, _)| (range, metric)).collect::<Vec<_>>(), []);
}

#[test]
#[ignore = "needs an NVIDIA GPU"]
fn the_stand_ins_read_no_more_than_the_full_metrics() {
    let mut rig = Rig::nvidia(DeviceOptions::default());
    let gpu = rig.gpu.clone();
    let works = [gpu.copy(1 << 30), gpu.l2(16_384, 128), gpu.fma(16_384, 4000)].map(Result::unwrap);
    let works = [("copy", &works[0]), ("l2", &works[1]), ("fma", &works[2])];
    let units =
        [("sm", "sm"), ("l1", "l1tex"), ("l2", "lts"), ("dram", "dram")].map(|(ours, theirs)| {
            (
                format!("{ours}_throughput"),
                format!("{theirs}__throughput.avg.pct_of_peak_sustained_elapsed"),
            )
        });
    let requests = [
        Preset::Live.into(),
        Preset::Triage.into(),
        Request::metrics(units.iter().map(|it| &it.1)),
    ];
    let [live, triage, full] = requests.map(|request| capture(&mut rig, request, &works));
    for ((name, _), (ours, theirs)) in
        works.iter().flat_map(|work| units.iter().map(move |it| (work, it)))
    {
        let [live, triage, full] =
            [(&live, ours), (&triage, ours), (&full, theirs)].map(|(capture, metric)| {
                capture.range(name).unwrap().value(metric).unwrap().number().unwrap()
            });
        println!("{name} {ours}: live {live:.0}, triage {triage:.0}, full {full:.0}");
        assert!(live.max(triage) < full + 10.0);
    }
}
