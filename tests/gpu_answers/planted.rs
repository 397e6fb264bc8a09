//! The verdicts and the advice, on work with known faults.

use nvperf::capture::{Cause, Diagnosis, Limiter};
use nvperf::vulkan::Recorder;
use nvperf::{Capture, Preset, Request};
use nvperf_scene::{Demo, DeviceOptions, Fault, Planted};

use crate::common::{Rig, until};

const CAPTURES: usize = 10;
const DRAWS: [&str; 4] = ["HeavyFragmentShader", "HeavyVertexShader", "gas", "stars"];

/// The verdict that names a fault, and the cause that `triage` can show.
fn expected(fault: Fault) -> (Limiter, Option<Cause>) {
    match fault {
        Fault::OneThreadWorkgroups => (Limiter::IdleLanes, Some(Cause::SmallWorkgroups)),
        Fault::Divergence => (Limiter::IdleLanes, Some(Cause::Divergence)),
        Fault::TooFewWorkgroups => (Limiter::FewWorkgroups, None),
        Fault::LongTail => (Limiter::LongTail, None),
        Fault::RegisterPressure => (Limiter::Occupancy, Some(Cause::Registers)),
        Fault::ScatteredLoads => (Limiter::L2, Some(Cause::ScatteredAccess)),
        Fault::WideFormat => (Limiter::Dram, None),
        Fault::TinyDispatches => (Limiter::Launches, None),
        Fault::CpuWait => (Limiter::Idle, None),
        Fault::Readback | Fault::HostMemory => (Limiter::Pcie, None),
        Fault::HeavyFragmentShader => (Limiter::Arithmetic, Some(Cause::FragmentShader)),
        Fault::HeavyVertexShader => (Limiter::Arithmetic, Some(Cause::VertexShader)),
        Fault::SharedMemoryPressure => (Limiter::Occupancy, Some(Cause::SharedMemory)),
        Fault::BankConflicts => (Limiter::L1Texture, None),
        _ => panic!("{fault:?} has no expected verdict"),
    }
}

/// Each fault and its twin, and then the demo's passes back to back.
struct Scene {
    planted: Vec<(Fault, [Planted; 2])>,
    demo: Demo,
    rig: Rig,
}

impl Scene {
    fn new(shrink: u32) -> Self {
        let rig = Rig::nvidia(DeviceOptions::default());
        let planted =
            Fault::ALL.iter().map(|&it| (it, rig.gpu.plant(it, shrink).unwrap())).collect();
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

fn check_faults(shrink: u32) {
    let mut scene = Scene::new(shrink);
    let captures: Vec<_> = (0..CAPTURES).map(|_| scene.capture(Preset::Triage)).collect();
    println!("{:400}", captures[0]);
    let mut wrong = Vec::new();
    for &fault in Fault::ALL {
        let is_named = |it: &Diagnosis| {
            it.verdict.limiter().map(|limiter| (limiter, it.cause)) == Some(expected(fault))
        };
        let diagnoses: Vec<_> = captures.iter().map(|capture| diagnosis(capture, fault)).collect();
        let named = diagnoses.iter().filter(|it| is_named(it) && it.close_second.is_none()).count();
        let speed_up = |capture: &Capture| {
            let time = |suffix| capture.range(&format!("{fault:?}{suffix}")).unwrap().duration_ns();
            time("").number().unwrap() / time(" fixed").number().unwrap()
        };
        let least = captures.iter().map(speed_up).fold(f64::MAX, f64::min);
        let shown = diagnoses.iter().find(|it| !is_named(it)).unwrap_or(&diagnoses[0]);
        println!("{fault:?}: {named} of {CAPTURES}; twin {least:.1}x; {shown}. {}", shown.reason);
        wrong.extend((named < CAPTURES || least < 1.2).then_some(fault));
    }
    let ranges = captures.iter().flat_map(Capture::ranges);
    for draw in ranges.filter(|range| DRAWS.iter().any(|name| range.name().starts_with(name))) {
        assert!(!draw.diagnosis().advice.contains("workgroup"), "{draw:?}");
    }
    assert!(wrong.is_empty(), "{wrong:?}");
}

#[test]
#[ignore = "needs an NVIDIA GPU"]
fn each_planted_fault_is_named_and_its_twin_is_faster() {
    check_faults(1);
}

#[test]
#[ignore = "needs an NVIDIA GPU"]
fn so_it_is_at_half_the_size() {
    check_faults(2);
}

#[test]
#[ignore = "needs an NVIDIA GPU"]
fn the_memory_and_shader_presets_sharpen_the_verdicts() {
    let request = Request::from(Preset::Triage).preset(Preset::Memory).preset(Preset::Shader);
    let capture = Scene::new(1).capture(request.derive("written = pcie_write_bytes / duration_ns"));
    let causes = [Fault::Readback, Fault::HostMemory].map(|fault| diagnosis(&capture, fault).cause);
    assert_eq!(causes, [Some(Cause::Readback), Some(Cause::HostReads)], "{}", capture.summary());
    assert!(diagnosis(&capture, Fault::OneThreadWorkgroups).reason.contains("has 1 thread"));
    assert!(diagnosis(&capture, Fault::WideFormat).reason.contains("it read 1.0"));
    let written = capture.range("Readback").unwrap().value("written").unwrap().number();
    assert!(written.is_some_and(|gigabytes_a_second| gigabytes_a_second > 5.0), "{written:?}");
}

#[test]
#[ignore = "needs an NVIDIA GPU"]
fn nine_live_verdicts_in_ten_agree_with_an_exact_capture() {
    let mut scene = Scene::new(1);
    scene.capture(Preset::Triage);
    let exact = scene.capture(Preset::Triage);
    scene.rig.profiler.start_live(Preset::Live);
    let frames: Vec<_> =
        (0..100).map(|_| until(|| (scene.frame(), scene.rig.profiler.poll_live()).1)).collect();
    let (mut given, mut agreed) = (0, 0);
    for range in exact.ranges() {
        let truth = range.diagnosis().verdict.limiter();
        let live =
            frames.iter().filter_map(|it| it.range(&range.path())?.diagnosis().verdict.limiter());
        let (right, wrong): (Vec<_>, Vec<_>) = live.partition(|&limiter| Some(limiter) == truth);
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
    assert!(given >= 1000 && 10 * agreed >= 9 * given, "{:400}", frames[99]);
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
