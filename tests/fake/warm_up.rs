//! A GPU whose clock falls under a light load.

use nvperf::{Capture, Engine, Preset, Quality, Reason, Request};

use crate::common::GROUPS;
use crate::stage::{Stage, expect_right};

const FULL_NS: f64 = 608_000.0;
const A_PAUSE_NS: u64 = 10_000_000_000;

fn stage(engine: Engine) -> Stage {
    let stage = Stage::new(engine);
    stage.state().settings.has_governor = true;
    stage
}

fn time(capture: &Capture) -> nvperf::Value {
    capture.range("frame/large").unwrap().duration_ns()
}

#[track_caller]
fn expect_full_speed(capture: &Capture) {
    expect_right(capture);
    assert!(time(capture).exact().is_some_and(|ns| (ns / FULL_NS - 1.0).abs() < 0.01), "{capture}");
}

/// The GPU idles before each measured frame that `pauses`, counted from 0.
fn capture_with_pauses(stage: &mut Stage, pauses: impl Fn(u32) -> bool) -> Capture {
    let (state, gpu) = (stage.fake().shared_state(), stage.rig.gpu.clone());
    let mut measured = 0..;
    stage.rig.capture_frames(|_, ranges, frame| {
        if frame.is_measured() && pauses(measured.next().unwrap()) {
            state.lock().unwrap().idle(A_PAUSE_NS);
        }
        gpu.submit_and_wait(|cb| stage.scene.record(unsafe { ranges.on(frame, cb) }, cb)).unwrap();
    })
}

#[test]
fn every_engine_measures_at_the_full_clock_and_says_what_the_program_had() {
    for &engine in Engine::ALL {
        let mut stage = stage(engine);
        let gpu = stage.rig.gpu.clone();
        // However many frames the set-up takes, their work must not raise the clock.
        let capture = stage.rig.capture_frames(|_, ranges, frame| {
            let record = |cb| stage.scene.record(unsafe { ranges.on(frame, cb) }, cb);
            frame.is_measured().then(|| gpu.submit_and_wait(record).unwrap());
        });
        expect_full_speed(&capture);
        assert!((capture.clock_rates.own_speed.unwrap() * 1980.0 - 345.0).abs() < 20.0);
        assert!(capture.summary().to_string().contains("had the GPU at a lower clock"));
        let frames = &capture.clock_rates.frames;
        assert_eq!(frames.len(), if engine == Engine::Sampled { 2 } else { 0 });
        assert!(frames.iter().all(|it| (it.sm_mhz, it.memory_mhz) == (1980.0, Some(2619.0))));
    }
}

#[test]
fn a_frame_after_a_pause_is_warmed_for_and_taken_again() {
    for (engine, frames) in [(Engine::Timing, 1), (Engine::Sampled, 3)] {
        let mut stage = stage(engine);
        for paused in 0..frames {
            expect_full_speed(&capture_with_pauses(&mut stage, |frame| frame == paused));
        }
    }
}

#[test]
fn a_clock_that_stays_low_makes_times_and_verdicts_estimates_but_not_counts() {
    let low = Quality::Estimated(Reason::LowClock);
    let mut stage = stage(Engine::Timing);
    assert_eq!(time(&capture_with_pauses(&mut stage, |_| true)).quality(), low);
    drop(stage);

    let mut stage = self::stage(Engine::Sampled);
    stage.rig.request = Request::from(Preset::Triage).metric(GROUPS);
    stage.state().settings.stays_at_idle_clock = true;
    let capture = stage.expect_a_right_capture();
    assert_eq!(time(&capture).quality(), low);
    assert_eq!(capture.range("frame/large").unwrap().diagnosis().quality, low);
}

#[test]
fn as_is_and_live_mode_report_the_clock_that_the_program_gets() {
    let mut stage = stage(Engine::Sampled);
    stage.state().settings.stays_at_idle_clock = true;
    stage.rig.request = stage.rig.request.clone().clocks_as_is();
    let capture = stage.expect_a_right_capture();
    stage.rig.profiler.start_live(Preset::Live);
    for capture in [capture, stage.next_live_frame()] {
        assert!(time(&capture).exact().unwrap() > 5.0 * FULL_NS, "{capture}");
        assert!(capture.to_string().contains("SM 345 MHz, memory 2,619 MHz, as the program gets"));
    }
}

#[test]
fn work_that_runs_once_runs_at_the_full_clock() {
    let mut stage = stage(Engine::Sampled);
    let (gpu, ranges, scene) = (stage.rig.gpu.clone(), stage.rig.ranges.clone(), &stage.scene);
    let capture = unsafe {
        stage.rig.profiler.capture_once(&stage.rig.request, |frame| {
            gpu.submit_and_wait(|cb| scene.record(ranges.on(frame, cb), cb)).unwrap()
        })
    };
    expect_full_speed(&capture.unwrap());
}
