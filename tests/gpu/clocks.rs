//! The same work under loads that let the GPU's clock fall.

use std::thread::sleep;
use std::time::{Duration, Instant};

use nvperf::{Capture, Frame, Preset};

use crate::common::{Rig, until};

const LONG: Duration = Duration::from_secs(12);
const PAUSE: Duration = Duration::from_secs(10);

#[test]
#[ignore = "needs an NVIDIA GPU"]
fn kernels_read_the_same_under_any_load() {
    let mut rig = Rig::nvidia(Default::default());
    let (gpu, ranges) = (rig.gpu.clone(), rig.ranges.clone());
    let works = [("fma", gpu.fma(4096, 4000).unwrap()), ("copy", gpu.copy(256 << 20).unwrap())];
    let render = |frame: &Frame| {
        let record = |commands| unsafe {
            for (name, work) in &works {
                let _scope = ranges.on(frame, commands).scope(name);
                work.record(commands);
                gpu.barrier(commands);
            }
        };
        gpu.submit_and_wait(record).unwrap()
    };
    // As a game does, which the profiler cannot hold.
    let mut play = |before: Duration, period_ms: u64| {
        let step = |rig: &mut Rig| {
            rig.frame(|_, frame| render(frame));
            sleep(Duration::from_millis(period_ms));
        };
        let began = Instant::now();
        while began.elapsed() < before {
            step(&mut rig);
        }
        rig.profiler.request_capture(Preset::Triage);
        until(|| (step(&mut rig), rig.profiler.poll()).1).unwrap()
    };
    let busy = play(Duration::from_secs(1), 0);
    let mut light = vec![("60 Hz", play(LONG, 16)), ("3 Hz", play(LONG, 333))];
    sleep(PAUSE);
    light.push(("after a pause", play(Duration::ZERO, 0)));
    sleep(PAUSE);
    let once = unsafe { rig.profiler.capture_once(Preset::Triage, render) }.unwrap();
    light.push(("once", once));
    // Any allocation empties the GPU's cache of page addresses. A program's only submit follows its
    // own allocations, so that is what this one is compared with.
    let cold = unsafe {
        rig.profiler.capture_once(Preset::Triage, |frame| {
            let _allocation = gpu.buffer(4 << 20, 0).unwrap();
            render(frame)
        })
    }
    .unwrap();

    let read = |capture: &Capture, name| {
        let range = capture.range(name).unwrap();
        let diagnosis = range.diagnosis();
        (range.duration_ns().exact(), diagnosis.verdict.limiter(), diagnosis.quality)
    };
    for (load, capture) in [&("busy", busy.clone())].into_iter().chain(&light) {
        let rows = works.each_ref().map(|(name, _)| read(capture, name));
        println!("{load}: {rows:?}\n  {:?}", capture.clock_rates);
    }
    for ((load, capture), (name, _)) in light.iter().flat_map(|it| [it; 2].into_iter().zip(&works))
    {
        let ((ns, limiter, quality), truth) =
            (read(capture, name), read(if *load == "once" { &cold } else { &busy }, name));
        assert!((ns.unwrap() / truth.0.unwrap() - 1.0).abs() < 0.03, "{name}, {load}");
        assert_eq!((limiter, quality), (truth.1, nvperf::Quality::Exact), "{name}, {load}");
    }
}
