//! Data that the hardware drops or blurs is recovered, or else counted and flagged.

use nvperf::{Capture, Engine, Error, Preset, Quality, Reason, Request};

use crate::common::{GROUPS, Work, until};
use crate::stage::{Stage, expect_right};

/// More than any record buffer holds, at any interval.
const AN_AGE_NS: u64 = 1 << 50;
const DECODE: &str = "NVPW_GPU_PeriodicSampler_DecodeCounters_V3";

fn quality(capture: &Capture, path: &str) -> Quality {
    capture.range(path).unwrap().value(GROUPS).unwrap().quality()
}

/// Captures the scene, and lets the record buffer fill up before the first counter frames.
fn capture_with_overflows(stage: &mut Stage, mut overflows: u32) -> Capture {
    let (fake, gpu) = (stage.rig.fake.take().unwrap(), stage.rig.gpu.clone());
    let capture = stage.rig.capture_frames(|_, ranges, frame| {
        if frame.pass().is_some() && overflows > 0 {
            overflows -= 1;
            fake.0.state().overflow();
        }
        gpu.submit_and_wait(|cb| stage.scene.record(unsafe { ranges.on(frame, cb) }, cb)).unwrap();
    });
    stage.rig.fake = Some(fake);
    capture
}

#[test]
fn an_overflow_is_counted_and_the_frame_is_taken_again() {
    let capture = capture_with_overflows(&mut Stage::new(Engine::Sampled), 1);
    expect_right(&capture);
    assert_eq!(capture.losses.overflows, 1);
}

#[test]
fn overflows_in_every_try_leave_the_counters_missing() {
    let mut stage = Stage::new(Engine::Sampled);
    let capture = capture_with_overflows(&mut stage, u32::MAX);
    assert!(capture.losses.overflows > 1);
    assert_eq!(quality(&capture, "frame"), Quality::Missing(Reason::DataLost));
    assert!(capture.range("frame").unwrap().duration_ns().number().is_some());
    assert!(stage.expect_a_right_capture().losses.is_empty());
}

#[test]
fn merged_samples_are_counted_and_never_pass_for_exact() {
    let mut stage = Stage::new(Engine::Sampled);
    stage.state().settings.merged_intervals = 16;
    let capture = stage.try_capture().unwrap();
    assert!(capture.losses.merged_samples > 0);
    assert_eq!(quality(&capture, "frame/small"), Quality::Estimated(Reason::SharedSamples));
    for (range, groups) in capture.ranges().zip([30_007.0, 7.0, 30_000.0]) {
        let exact = range.value(GROUPS).unwrap().exact();
        assert!(exact.is_none_or(|count| count == groups), "{capture}");
    }
}

#[test]
fn back_pressure_lengthens_the_interval() {
    let mut stage = Stage::new(Engine::Sampled);
    stage.state().settings.shortest_interval_ns = 8000;
    assert!(stage.expect_a_right_capture().sampling.unwrap().interval_ns >= 8000);
}

#[test]
fn short_ranges_on_a_coarse_clock_are_estimated() {
    let mut stage = Stage::new(Engine::Sampled);
    stage.state().settings.timestamp_step_ns = 1024;
    let capture = stage.expect_a_right_capture();
    let time = |path| capture.range(path).unwrap().duration_ns().quality();
    assert_eq!(time("frame/small"), Quality::Estimated(Reason::CoarseTimestamps));
    assert_eq!(time("frame/large"), Quality::Exact);
}

#[test]
fn a_gap_that_does_not_drain_is_reported_and_its_neighbours_flagged() {
    let mut stage = Stage::new(Engine::Sampled);
    stage.state().settings.event_wait_does_not_drain = true;
    let triangle = stage.rig.gpu.triangle(nvperf_scene::Rendering::RenderPass).unwrap();
    let capture = stage.rig.capture(|recorder, commands| unsafe {
        triangle.begin(commands);
        for _ in 0..8 {
            let _draw = recorder.in_render_pass(1).scope("draw");
            triangle.draw(commands);
        }
        triangle.end(commands);
    });
    for range in capture.ranges() {
        assert_eq!(
            quality(&capture, &range.path()),
            Quality::Estimated(Reason::WorkInGap),
            "{capture}"
        );
    }
    assert!(capture.to_string().contains("nvperf selftest"), "{capture}");
}

#[test]
fn a_sampler_on_another_clock_is_an_error() {
    let mut stage = Stage::new(Engine::Sampled);
    stage.state().settings.sampler_clock_offset = AN_AGE_NS;
    assert_eq!(stage.try_capture().unwrap_err().error, Error::ClockMismatch);
    stage.rig.profiler.start_live(Preset::Live);
    assert_eq!(stage.next_result().unwrap_err().error, Error::ClockMismatch);
}

#[test]
fn ranges_that_the_range_profiler_drops_are_counted_and_flagged() {
    let mut stage = Stage::new(Engine::Native);
    stage.state().settings.range_limit = Some(1);
    let capture = stage.try_capture().unwrap();
    assert_eq!(capture.losses.dropped_ranges, 1);
    assert_eq!(quality(&capture, "frame/large"), Quality::Missing(Reason::DataLost));
    assert_eq!(quality(&capture, "frame"), Quality::Exact);
}

#[test]
fn ranges_that_the_range_profiler_cannot_tell_apart_are_flagged() {
    let mut stage = Stage::new(Engine::Native);
    stage.state().settings.merge_repeated_paths = true;
    let (gpu, work) = (stage.rig.gpu.clone(), Work::new(&stage.rig.gpu, 7));
    let capture = stage.rig.capture_frames(|_, ranges, frame| {
        for names in [&["twice", "twice", "shared"][..], &["shared"]] {
            let record = |commands| {
                let recorder = unsafe { ranges.on(frame, commands) };
                names.iter().for_each(|name| work.in_range(recorder, commands, name));
            };
            gpu.submit_and_wait(record).unwrap();
        }
    });
    // One recorder gives its repeats different labels; two recorders cannot.
    stage.rig.expect(&capture, "twice[1]", 7);
    assert_eq!(quality(&capture, "shared"), Quality::Missing(Reason::Ambiguous));
    assert_eq!(quality(&capture, "shared[1]"), Quality::Missing(Reason::Ambiguous));
}

fn start_live(stage: &mut Stage) {
    stage.rig.profiler.start_live(Request::metrics([GROUPS]));
    expect_estimates(&stage.next_live_frame());
}

#[track_caller]
fn expect_estimates(frame: &Capture) {
    let value = frame.range("frame").unwrap().value(GROUPS).unwrap();
    assert!(matches!(value.quality(), Quality::Estimated(_)), "{frame}");
    // At most the two samples at its edges are shared with idle time.
    assert!((value.number().unwrap() / 30_007.0 - 1.0).abs() < 0.2, "{frame}");
}

#[test]
fn live_mode_reports_an_overflow_and_recovers_by_itself() {
    let mut stage = Stage::new(Engine::Sampled);
    start_live(&mut stage);
    stage.state().overflow();
    let lost = until(|| Some(stage.next_live_frame()).filter(|frame| frame.losses.overflows > 0));
    assert_eq!(quality(&lost, "frame"), Quality::Missing(Reason::DataLost));
    let is_whole = |frame: &Capture| !matches!(quality(frame, "frame"), Quality::Missing(_));
    let later = until(|| Some(stage.next_live_frame()).filter(is_whole));
    expect_estimates(&later);
    assert!(later.losses.frames_without_counters > 0);
    assert!(later.to_string().contains("since live mode began got no counters"), "{later}");
    assert!(stage.rig.profiler.poll().is_none());
}

#[test]
fn live_mode_lengthens_its_interval_once_it_keeps_losing_frames() {
    let mut stage = Stage::new(Engine::Sampled);
    start_live(&mut stage);
    let first = stage.next_live_frame().sampling.unwrap();
    let later = until(|| {
        // More at once than it ever has slots for.
        let frames = Vec::from_iter((0..140).map(|_| unsafe { stage.rig.profiler.begin_frame() }));
        frames.into_iter().for_each(|it| unsafe { stage.rig.profiler.end_frame(it) });
        Some(stage.next_live_frame())
            .filter(|it| it.sampling.unwrap().interval_ns != first.interval_ns)
    });
    assert_eq!(later.sampling.unwrap().interval_ns, 4 * first.interval_ns);
    assert!(later.losses.frames_without_counters > 0 && later.sampling.unwrap().live_frames > 140);
    let value = |it: Capture| it.range("frame").unwrap().value(GROUPS).unwrap().number();
    assert!(until(|| value(stage.next_live_frame())) > 0.0);
}

#[test]
fn live_mode_gives_back_what_it_decodes_so_the_record_buffer_wraps_round() {
    let mut stage = Stage::new(Engine::Sampled);
    start_live(&mut stage);
    // The buffer holds a few seconds, and this is a minute.
    for _ in 0..60 {
        stage.state().idle(1_000_000_000);
        let decodes = stage.state().count(DECODE);
        until(|| {
            expect_estimates(&stage.next_live_frame());
            (stage.state().count(DECODE) > decodes).then_some(())
        });
    }
    assert_eq!(stage.state().count("NVPW_GPU_PeriodicSampler_StartSampling"), 1);
}

#[test]
fn live_frames_with_no_pause_between_them_all_have_counters() {
    let mut stage = Stage::new(Engine::Sampled);
    stage.state().settings.never_idles = true;
    start_live(&mut stage);
    let mut last = None;
    for _ in 0..40 {
        // Several are done before the worker has read the first.
        (0..3).for_each(|_| stage.frame());
        expect_estimates(last.insert(stage.next_live_frame()));
    }
    let last = last.unwrap();
    assert!(last.sampling.unwrap().live_frames > 40, "{last}");
}
