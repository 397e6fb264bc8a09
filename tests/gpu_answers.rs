//! The diagnosis and the comparison, on an NVIDIA GPU.

mod common;

use common::Rig;
use nvperf::capture::{Comparison, Limiter};
use nvperf::{Capture, Engine, Preset, Request};
use nvperf_scene::{DeviceOptions, Workload};

/// One frame with a range for each workload, and a barrier after each.
fn capture(rig: &mut Rig, request: Request, works: &[(&str, &Workload)]) -> Capture {
    let gpu = rig.gpu.clone();
    rig.request = request;
    rig.capture(|recorder, commands| {
        for (name, work) in works {
            let _range = recorder.scope(name);
            // SAFETY: the rig's command buffer is recording, and it waits for each frame.
            unsafe {
                work.record(commands);
                gpu.barrier(commands);
            }
        }
    })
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
        ("tiny", gpu.tiny(7), None),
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
    let (copy, fma) = (rig.gpu.copy(256 << 20).unwrap(), rig.gpu.fma(8000, 4000).unwrap());
    let slower_fma = rig.gpu.fma(8800, 4000).unwrap();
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
