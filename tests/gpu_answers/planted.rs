//! The presets and live mode, on work with known faults.

use nvperf::capture::{Cause, Diagnosis, Limiter};
use nvperf::vulkan::Recorder;
use nvperf::{Capture, Preset, Request};
use nvperf_scene::{Demo, DeviceOptions, Fault, Planted};

use crate::common::{Rig, until};

/// Each fault and its twin, and then the demo's passes back to back.
struct Scene {
    planted: Vec<(Fault, [Planted; 2])>,
    demo: Demo,
    rig: Rig,
}

impl Scene {
    fn new() -> Self {
        let rig = Rig::nvidia(DeviceOptions::default());
        let planted = Fault::ALL.iter().map(|&it| (it, rig.gpu.plant(it, 1).unwrap())).collect();
        Self { planted, demo: rig.gpu.demo().unwrap(), rig }
    }

    #[allow(clippy::undocumented_unsafe_blocks, reason = "each submit is waited for")]
    fn frame(&mut self) {
        let Self { planted, demo, rig } = self;
        let gpu = rig.gpu.clone();
        rig.frame(|ranges, frame| unsafe {
            for (fault, pair) in planted.iter() {
                for (work, suffix) in pair.iter().zip(["", " fixed"]) {
                    let push =
                        |commands| ranges.on(frame, commands).push(&format!("{fault:?}{suffix}"));
                    work.run(push, |commands, range| ranges.on(frame, commands).pop(range))
                        .unwrap();
                }
            }
            let record = |commands| {
                let recorder = ranges.on(frame, commands);
                let step = |recorder: Recorder, name, step: unsafe fn(&Demo, _)| {
                    let _range = recorder.scope(name);
                    step(demo, commands);
                };
                step(recorder, "simulate", Demo::simulate);
                step(recorder, "blur rows", Demo::blur_rows);
                step(recorder, "blur columns", Demo::blur_columns);
                step(recorder, "tonemap", Demo::tonemap);
                demo.begin_pass(commands);
                step(recorder.in_render_pass(1), "gas", Demo::draw_gas);
                step(recorder.in_render_pass(1), "stars", Demo::draw_stars);
                demo.end_pass(commands);
            };
            gpu.submit_and_wait(record).unwrap();
        });
    }

    fn capture(&mut self, request: impl Into<Request>) -> Capture {
        self.rig.profiler.request_capture(request);
        until(|| (self.frame(), self.rig.profiler.poll()).1).unwrap()
    }
}

fn diagnosis(capture: &Capture, fault: Fault) -> Diagnosis {
    capture.range(&format!("{fault:?}")).unwrap().diagnosis()
}

#[test]
#[ignore = "needs an NVIDIA GPU"]
fn the_memory_and_shader_presets_sharpen_the_verdicts() {
    let request = Request::from(Preset::Triage).preset(Preset::Memory).preset(Preset::Shader);
    let capture = Scene::new().capture(request.derive("written = pcie_write_bytes / duration_ns"));
    let causes = [Fault::Readback, Fault::HostMemory].map(|fault| diagnosis(&capture, fault).cause);
    assert_eq!(causes, [Some(Cause::Readback), Some(Cause::HostReads)], "{}", capture.summary());
    assert!(diagnosis(&capture, Fault::OneThreadWorkgroups).reason.contains("only 1 thread"));
    assert!(diagnosis(&capture, Fault::WideFormat).reason.contains("It read 1.0"));
    let written = capture.range("Readback").unwrap().value("written").unwrap().number();
    assert!(written.is_some_and(|gigabytes_a_second| gigabytes_a_second > 5.0), "{written:?}");
}

#[test]
#[ignore = "needs an NVIDIA GPU"]
fn no_live_verdict_contradicts_an_exact_capture() {
    let mut scene = Scene::new();
    let exact = scene.capture(Request::from(Preset::Triage).preset(Preset::Causes));
    scene.rig.profiler.start_live(Preset::Live);
    let frames: Vec<_> =
        (0..100).map(|_| until(|| (scene.frame(), scene.rig.profiler.poll_live()).1)).collect();
    let (mut given, mut agreed) = (0, 0);
    for range in exact.ranges() {
        let limiters =
            |it: Diagnosis| Vec::from_iter(it.verdict.limiter().into_iter().chain(it.close_second));
        let truth = limiters(range.diagnosis());
        let live =
            frames.iter().filter_map(|it| Some(limiters(it.range(&range.path())?.diagnosis())));
        let (right, wrong): (Vec<_>, Vec<_>) = live
            .filter(|it| !it.is_empty() && !truth.is_empty())
            .partition(|it| it.iter().any(|it| truth.contains(it)));
        println!(
            "{}: {truth:?} in {}, {:?} in {}",
            range.name(),
            right.len(),
            wrong.first(),
            wrong.len()
        );
        (given, agreed) = (given + right.len() + wrong.len(), agreed + right.len());
    }
    println!(
        "{agreed} of {given} verdicts agree, in {} ranges",
        frames.len() * exact.ranges().len()
    );
    assert!(given >= 1000 && agreed == given);
}

#[test]
#[ignore = "needs an NVIDIA GPU"]
#[allow(clippy::undocumented_unsafe_blocks, reason = "each submit is waited for")]
fn a_parent_of_many_ranges_that_waits_for_the_cpu_was_idle() {
    let mut rig = Rig::nvidia(DeviceOptions::default());
    let (gpu, work) = (rig.gpu.clone(), rig.gpu.fma(1024, 1000).unwrap());
    rig.request = Preset::Triage.into();
    let capture = rig.capture_frames(|_, ranges, frame| unsafe {
        let first_half = |commands| {
            let parent = ranges.on(frame, commands).push("parent");
            for _ in 0..100 {
                let _child = ranges.on(frame, commands).scope("child");
                work.record(commands);
            }
            parent
        };
        let parent = gpu.submit_and_wait(first_half).unwrap();
        std::thread::sleep(std::time::Duration::from_millis(5));
        gpu.submit_and_wait(|commands| ranges.on(frame, commands).pop(parent)).unwrap();
    });
    let finding = capture.by_name().findings()[0].clone();
    println!("{}", capture.summary());
    assert_eq!(
        (&finding.names[0][..], finding.diagnosis.verdict.limiter()),
        ("parent", Some(Limiter::Idle))
    );
}
