//! Captures from one frame, getting ready ahead of time, and holding still.

use std::time::Duration;

use nvperf::{Error, Frame, Preset, Request};

use super::Open;
use crate::common::{GROUPS, Rig, SECOND_PASS, Work, until};

const BEGIN_SESSION: &str = "NVPW_GPU_PeriodicSampler_BeginSession_V2";

/// Renders a range with so many dispatches of 7 workgroups.
fn renderer(rig: &Rig) -> impl Fn(&Frame, u64) + use<> {
    let (gpu, ranges, work) = (rig.gpu.clone(), rig.ranges.clone(), Work::new(&rig.gpu, 7));
    move |frame, dispatches| {
        let record = |commands| {
            let _scope = unsafe { ranges.on(frame, commands) }.scope("work");
            (0..dispatches).for_each(|_| work.record(commands));
        };
        gpu.submit_and_wait(record).unwrap();
    }
}

pub fn work_that_runs_once(open: Open) {
    let mut rig = open(Default::default());
    let render = renderer(&rig);
    // This one waits, and goes on afterwards.
    rig.profiler.request_capture(&rig.request);
    for dispatches in 1..=rig.rounds(20) as u64 + 1 {
        let capture =
            unsafe { rig.profiler.capture_once(&rig.request, |frame| render(frame, dispatches)) };
        let capture = capture.unwrap();
        rig.expect(&capture, "work", 7 * dispatches);
        let range = capture.range("work").unwrap();
        assert!(
            range.duration_ns().exact().is_some() && range.alone_ns() == Some(range.duration_ns())
        );
    }
    let empty = unsafe { rig.profiler.capture_once(&rig.request, |_| ()) };
    assert_eq!(empty.unwrap_err().error, Error::NoRanges);
    let waited = until(|| (rig.frame(|_, frame| render(frame, 3)), rig.profiler.poll()).1);
    rig.expect(&waited.unwrap(), "work", 21);
}

pub fn a_moving_scene_is_never_held_still(open: Open) {
    let mut rig = open(Default::default());
    let (render, request) =
        (renderer(&rig), rig.request.clone().single_frame(Duration::from_millis(20)));
    unsafe { rig.profiler.prepare(&request) }.unwrap();
    rig.profiler.request_capture(&request);
    let (mut frames, mut measured) = (0.., Vec::new());
    let capture = until(|| {
        rig.frame(|_, frame| {
            let dispatches = 1 + frames.next().unwrap() % 50;
            assert!(!frame.hold_still());
            measured.extend(frame.is_measured().then_some(dispatches));
            render(frame, dispatches);
        });
        rig.profiler.poll()
    });
    assert_eq!(measured.len(), 1);
    rig.expect(&capture.unwrap(), "work", 7 * measured[0]);
    assert!(rig.fake.as_ref().is_none_or(|fake| fake.0.state().count(BEGIN_SESSION) == 1));
}

pub fn two_passes_are_refused_and_the_work_still_runs(open: Open) {
    let mut rig = open(Default::default());
    let (render, request, mut runs) = (renderer(&rig), Request::metrics([SECOND_PASS]), 0);
    let failure =
        unsafe { rig.profiler.capture_once(&request, |frame| (render(frame, 1), runs += 1).0) };
    let failure = failure.unwrap_err();
    assert!(matches!(failure.error, Error::TooManyPasses { passes: 2, .. }), "{failure}");
    assert!(runs == 1 && failure.timings.unwrap().range("work").is_some());
    let unknown = unsafe { rig.profiler.prepare(Request::metrics(["no__such_metric.sum"])) };
    assert!(matches!(unknown, Err(Error::UnknownMetric { .. })));
}

pub fn frames_are_held_still_only_once_they_must_match(open: Open) {
    let mut rig = open(Default::default());
    let (render, request) =
        (renderer(&rig), Request::from(Preset::Triage).metric(GROUPS).repeat(2));
    unsafe { rig.profiler.prepare(&request) }.unwrap();
    rig.profiler.request_capture(&request);
    let mut frames = Vec::new();
    let capture = until(|| {
        rig.frame(|_, frame| {
            (frames.push((frame.is_measured(), frame.hold_still())), render(frame, 1)).1
        });
        rig.profiler.poll()
    });
    rig.expect(&capture.unwrap(), "work", 7);
    let (free, held) = frames.split_at(frames.iter().position(|(_, held)| *held).unwrap());
    // The frame that sizes the gaps is free, and the hold begins with the next measured one.
    assert!(free.iter().filter(|(measured, _)| *measured).count() == 1 && held[0].0, "{frames:?}");
    assert!(held.iter().all(|(measured, held)| *held || !measured));
    assert!(rig.fake.as_ref().is_none_or(|fake| fake.0.state().count(BEGIN_SESSION) == 1));
}
