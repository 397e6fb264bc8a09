//! Each SDK call of a capture fails in turn.

use std::collections::{BTreeMap, BTreeSet};

use nvperf::{Engine, Error, Preset, Request, sys};

use crate::stage::{COUNTER_ENGINES, Stage, expect_right, several_passes};

/// Failures that cost the capture nothing, so that it may succeed.
fn is_harmless(function: &str) -> bool {
    let harmless = ["_Destroy", "GetClockStatus", "ServicePendingGpuOperations"];
    harmless.iter().any(|end| function.ends_with(end))
}

/// The calls that `run` makes, as a function and how many of its calls come before. Of a function
/// that is called in a loop: the first four, one in the middle and the last.
fn calls_of(stage: &mut Stage, run: impl FnOnce(&mut Stage)) -> Vec<(&'static str, usize)> {
    stage.state().calls.clear();
    run(stage);
    let mut counts = BTreeMap::new();
    stage.state().calls.iter().for_each(|call| *counts.entry(*call).or_insert(0) += 1);
    let spread = |(function, count): (&'static str, usize)| {
        let skips: BTreeSet<_> = (0..count.min(4)).chain([count / 2, count - 1]).collect();
        skips.into_iter().map(move |skip| (function, skip))
    };
    counts.into_iter().flat_map(spread).collect()
}

fn fail_each_call(engine: Engine, must_reach: &str) {
    let mut stage = Stage::new(engine);
    stage.rig.request = several_passes(engine);
    let calls = calls_of(&mut stage, |stage| assert!(stage.expect_a_right_capture().passes > 1));
    let mut reached = BTreeSet::new();
    for (function, skip) in calls {
        println!("failing call {skip} of {function}");
        stage.restart();
        stage.fail(function, skip, sys::NVPA_STATUS_OUT_OF_MEMORY);
        let result = stage.try_capture();
        // How often the samples are read depends on the interval, so a late call may never come.
        let happened = stage.state().fault.take().unwrap().times == 0;
        reached.extend(happened.then_some(function));
        match result {
            Ok(capture) => {
                assert!(!happened || is_harmless(function), "the failure went unreported");
                expect_right(&capture);
            }
            Err(failure) => {
                assert!(
                    matches!(failure.error, Error::Sdk { call, .. } if call == function),
                    "{failure}"
                );
                expect_right(&failure.timings.expect("the timings are kept"));
            }
        }
        stage.expect_a_right_capture();
    }
    assert!(reached.len() > 30 && reached.contains(must_reach), "{reached:#?}");
}

#[test]
fn each_call_of_a_sampled_capture_fails() {
    fail_each_call(Engine::Sampled, "NVPW_GPU_PeriodicSampler_DecodeCounters_V3");
}

#[test]
fn each_call_of_a_native_capture_fails() {
    fail_each_call(Engine::Native, "NVPW_VK_Profiler_Queue_EndSession");
}

#[test]
fn each_call_of_a_shutdown_fails() {
    for engine in COUNTER_ENGINES {
        let mut stage = Stage::new(engine);
        stage.expect_a_right_capture();
        let calls = calls_of(&mut stage, Stage::restart);
        assert!(!calls.is_empty());
        for (function, skip) in calls {
            stage.expect_a_right_capture();
            stage.fail(function, skip, sys::NVPA_STATUS_ERROR);
            stage.restart();
            assert_eq!(stage.state().failed.pop(), Some(function));
        }
    }
}

#[test]
fn any_status_gives_an_error_that_names_the_call() {
    let begin = ["NVPW_GPU_PeriodicSampler_BeginSession_V2", "NVPW_VK_Profiler_Queue_BeginSession"];
    for (engine, function) in COUNTER_ENGINES.into_iter().zip(begin) {
        let mut stage = Stage::new(engine);
        for status in (1..=27).chain([9999, u32::MAX]) {
            stage.fail(function, 0, status);
            let message = stage.try_capture().unwrap_err().to_string();
            assert!(message.contains(function), "{status}: {message}");
        }
        stage.expect_a_right_capture();
    }
}

#[test]
fn live_mode_goes_on_with_durations_when_a_sampler_call_fails() {
    let mut stage = Stage::new(Engine::Sampled);
    // A ratio makes live mode sum raw samples too.
    let request =
        Request::from(Preset::Live).metric("sm__cycles_active.avg.pct_of_peak_sustained_active");
    let run_live = |stage: &mut Stage| {
        stage.rig.profiler.start_live(&request);
        assert_eq!(stage.next_live_frame().engine, Engine::Sampled);
    };
    let mut calls = calls_of(&mut stage, run_live);
    // Before the session, a failure is a reason to choose another engine.
    calls.retain(|(function, skip)| {
        let in_session =
            ["BeginSession", "SetConfig", "Sampling", "Decode", "Combiner", "Evaluate"];
        *skip == 0
            && in_session.iter().any(|part| function.contains(part))
            && !is_harmless(function)
    });
    assert!(calls.len() >= 7, "{calls:#?}");
    for (function, _) in calls {
        println!("failing {function}");
        stage.restart();
        stage.fail(function, 0, sys::NVPA_STATUS_OUT_OF_MEMORY);
        stage.rig.profiler.start_live(&request);
        assert!(stage.next_result().unwrap_err().to_string().contains(function));
        expect_right(&stage.next_live_frame());
        stage.expect_a_right_capture();
    }
}

#[test]
fn a_pass_that_never_finishes_ends_in_a_timeout() {
    let mut stage = Stage::new(Engine::Native);
    stage.state().settings.stalled = true;
    let failure = stage.try_capture().unwrap_err();
    assert!(matches!(failure.error, Error::Timeout { .. }) && failure.timings.is_some());
    assert!(matches!(stage.rig.profiler.shutdown(), Err(Error::Timeout { .. })));
    stage.fake().assert_clean();

    stage.state().settings.stalled = false;
    stage.restart();
    stage.expect_a_right_capture();
}
