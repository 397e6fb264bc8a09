//! Live mode with real counters.

use nvperf::capture::{Limiter, Verdict};
use nvperf::{Capture, Engine, Preset, Quality, Request};
use nvperf_scene::Workload;

use crate::common::{GROUPS, Rig, until};

const INSTRUCTIONS: &str = "sm__inst_executed.sum";
const DRAM_BYTES: &str = "dram__bytes_read.sum";

fn scene(rig: &Rig) -> Vec<(&'static str, Workload)> {
    let gpu = &rig.gpu;
    vec![
        ("fma", gpu.fma(32_768, 4000).unwrap()),
        ("copy", gpu.copy(1 << 30).unwrap()),
        ("short fma", gpu.fma(4096, 2000).unwrap()),
        ("tiny", gpu.tiny(300).unwrap()),
        ("short copy", gpu.copy(128 << 20).unwrap()),
    ]
}

fn step(rig: &mut Rig, scene: &[(&str, Workload)]) -> Option<Capture> {
    let gpu = rig.gpu.clone();
    rig.frame(|ranges, frame| unsafe {
        let record = |commands| {
            for (name, work) in scene {
                let _scope = ranges.on(frame, commands).scope(name);
                work.record(commands);
            }
        };
        gpu.submit_and_wait(record).unwrap();
    });
    rig.profiler.poll_live()
}

#[test]
#[ignore = "needs an NVIDIA GPU"]
fn the_mean_of_100_live_frames_is_near_the_exact_capture() {
    let mut rig = Rig::nvidia(Default::default());
    let (scene, metrics) = (scene(&rig), [GROUPS, INSTRUCTIONS, DRAM_BYTES]);
    rig.request = Request::metrics(metrics);
    rig.profiler.start_live(&rig.request);
    let frames: Vec<_> = (0..100).map(|_| until(|| step(&mut rig, &scene))).collect();
    rig.profiler.request_capture(&rig.request);
    let exact = until(|| (step(&mut rig, &scene), rig.profiler.poll()).1).unwrap();

    let mut misses = Vec::new();
    for metric in metrics {
        let count = |capture: &Capture, name| {
            capture.range(name).unwrap().value(metric).unwrap().number().unwrap()
        };
        let rate =
            |name| count(&exact, name) / exact.range(name).unwrap().duration_ns().number().unwrap();
        for (name, _) in &scene {
            let mean = frames.iter().map(|frame| count(frame, name)).sum::<f64>() / 100.0;
            // Its neighbours are the ranges near enough to share a sample with it.
            let start = |name: &str| exact.range(name).unwrap().start_ns().unwrap() as f64;
            let end = |name: &str| {
                start(name) + exact.range(name).unwrap().duration_ns().number().unwrap()
            };
            let near = |other: &&str| {
                other != name && start(other) < end(name) + 1e5 && start(name) < end(other) + 1e5
            };
            let neighbours = scene.iter().map(|(other, _)| *other).filter(near);
            let one_interval = neighbours.map(|other| rate(other) * 1e5).fold(0.0, f64::max);
            let (truth, error) = (count(&exact, name), (mean - count(&exact, name)).abs());
            let allowed = (0.05 * truth).max(one_interval);
            println!(
                "{metric} {name}: exact {truth}, live {mean:.0}, {:.2} of the allowed error",
                error / allowed
            );
            misses.extend((error > allowed).then_some((metric, name)));
        }
    }
    assert!(misses.is_empty(), "{misses:?}");
    assert!(frames.iter().all(|frame| {
        frame
            .ranges()
            .all(|range| matches!(range.value(GROUPS).unwrap().quality(), Quality::Estimated(_)))
    }));
    assert!(frames[99].tracks().unwrap().samples().count() > 10);
}

#[test]
#[ignore = "needs an NVIDIA GPU"]
fn live_mode_names_limiters_and_recovers_from_an_overflow() {
    let mut rig = Rig::nvidia(Default::default());
    let scene = scene(&rig);
    rig.profiler.start_live(Preset::Live);
    (0..20).for_each(|_| drop(until(|| step(&mut rig, &scene))));

    // The worker cannot empty the record buffer while a frame is open.
    let frame = until(|| Some(unsafe { rig.profiler.begin_frame() }).filter(|it| it.is_measured()));
    std::thread::sleep(std::time::Duration::from_secs(3));
    unsafe { rig.profiler.end_frame(frame) };
    until(|| step(&mut rig, &scene).filter(|frame| frame.losses.overflows > 0));
    until(|| {
        step(&mut rig, &scene).filter(|frame| {
            frame.range("copy").unwrap().value("dram_throughput").unwrap().number().is_some()
        })
    });
    (0..20).for_each(|_| drop(until(|| step(&mut rig, &scene))));

    #[cfg(feature = "report")]
    {
        let (frame, mut file, mut trace) =
            (until(|| step(&mut rig, &scene)), Vec::new(), Vec::new());
        frame.write_json(&mut file).unwrap();
        assert_eq!(Capture::from_json(str::from_utf8(&file).unwrap()).unwrap(), frame);
        nvperf::report::Format::Trace.write(&frame, &mut trace).unwrap();
        assert!(str::from_utf8(&trace).unwrap().matches(r#""ph":"C""#).count() > 100);
    }

    let latest = rig.profiler.latest().unwrap();
    println!("{latest}");
    assert_eq!(latest.engine, Engine::Sampled);
    assert!(matches!(latest.rows[1].verdict, Verdict::Limited { limiter: Limiter::Dram, .. }));
    assert!(rig.profiler.poll().is_none());
}

#[test]
#[ignore = "needs an NVIDIA GPU"]
fn frames_of_any_length_have_counters_on_a_busy_gpu() {
    let mut rig = Rig::nvidia(Default::default());
    let (gpu, work) = (rig.gpu.clone(), rig.gpu.fma(4200, 5000).unwrap());
    let mut in_flight = gpu.frames(2).unwrap();
    for (kernels, frames) in [(1_u64, 8000), (6, 1000), (80, 100), (1500, 10)] {
        rig.profiler.start_live(Request::from(Preset::Live).label(kernels.to_string()));
        let step = |_| {
            rig.frame(|ranges, frame| unsafe {
                let record = |commands| {
                    for _ in 0..kernels {
                        let _scope = ranges.on(frame, commands).scope("fma");
                        work.record(commands);
                        gpu.barrier(commands);
                    }
                };
                in_flight.submit(record).unwrap();
            });
            let frame = std::iter::from_fn(|| rig.profiler.poll_live()).last()?;
            let is_this = frame.label == Some(kernels.to_string());
            (is_this && frame.sampling.unwrap().live_frames >= frames).then_some(frame)
        };
        let last = (0..frames + 20_000 / kernels).find_map(step).unwrap();
        let (lost, all) = (last.losses.frames_without_counters, last.sampling.unwrap().live_frames);
        println!("{} us a frame: {lost} of {all} have no counters", last.frame.busy_ns / 1000);
        assert!(lost <= all / 100);
    }
    in_flight.wait().unwrap();
}
