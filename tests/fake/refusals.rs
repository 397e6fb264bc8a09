//! Engines that cannot run: unsupported, forbidden, busy, or absent from the library.

use nvperf::sdk::{ClockLevel, Refusal};
use nvperf::vulkan::Features;
use nvperf::{Engine, Error, Preset, Request, Sdk};
use nvperf_fake::{Fake, Support};

use crate::common::GROUPS;
use crate::stage::{COUNTER_ENGINES, Stage};

fn reasons(stage: &Stage, engine: Engine) -> Vec<Refusal> {
    match stage.rig.profiler.engine_status(engine) {
        Err(Error::Unsupported { engine: refused, reasons, .. }) if refused == engine => reasons,
        other => panic!("{other:?}"),
    }
}

#[test]
fn each_refusal_gives_its_reason() {
    let stage = Stage::new(Engine::Sampled);
    let none = Support::default();
    let of_both = [
        (Support { architecture: true, ..none }, &[Refusal::Architecture][..]),
        (Support { sli: true, ..none }, &[Refusal::Sli]),
        (Support { cmp: true, ..none }, &[Refusal::Cmp]),
        (Support { wsl: true, ..none }, &[Refusal::Wsl]),
        (Support { sku: true, ..none }, &[Refusal::Sku]),
        (Support { sli: true, sku: true, ..none }, &[Refusal::Sli, Refusal::Sku]),
        (Support { unexplained: true, ..none }, &[Refusal::Unexplained]),
    ];
    for (support, expected) in of_both {
        stage.state().settings.sampler = support;
        stage.state().settings.range_profiler = support;
        COUNTER_ENGINES.iter().for_each(|&engine| assert_eq!(reasons(&stage, engine), expected));
    }
    let of_the_sampler = [
        (Support { virtual_gpu: true, ..none }, Refusal::VirtualGpu),
        (Support { confidential_compute: true, ..none }, Refusal::ConfidentialCompute),
        (none, Refusal::NoTimeTrigger),
    ];
    stage.state().settings.no_trigger = true;
    for (support, expected) in of_the_sampler {
        stage.state().settings.sampler = support;
        assert_eq!(reasons(&stage, Engine::Sampled), [expected]);
    }
}

#[test]
fn a_request_falls_back_and_says_why_unless_it_names_its_engine() {
    let mut stage = Stage::new(Engine::Sampled);
    let named =
        std::mem::replace(&mut stage.rig.request, Request::from(Preset::Triage).metric(GROUPS));
    assert_eq!(stage.expect_a_right_capture().engine, Engine::Sampled);

    stage.state().settings.sampler.sli = true;
    let capture = stage.expect_a_right_capture();
    assert!(capture.engine == Engine::Native && capture.passed_over[0].reason.contains("SLI"));

    stage.state().settings.range_profiler.architecture = true;
    let capture = stage.expect_a_right_capture();
    assert!(
        capture.engine == Engine::Timing && capture.passed_over[1].reason.contains("architecture")
    );

    stage.rig.request = named;
    assert!(matches!(stage.try_capture().unwrap_err().error, Error::Unsupported { .. }));
}

#[test]
fn an_engine_that_fails_is_passed_over() {
    let mut stage = Stage::new(Engine::Sampled);
    stage.rig.request = Request::metrics([GROUPS]);
    stage.fail("NVPW_GPU_PeriodicSampler_BeginSession_V2", 0, nvperf::sys::NVPA_STATUS_ERROR);
    let capture = stage.expect_a_right_capture();
    assert!(
        capture.engine == Engine::Native && capture.passed_over[0].reason.contains("BeginSession")
    );
    assert_eq!(stage.expect_a_right_capture().engine, Engine::Sampled);

    stage.state().settings.sampler_clock_offset = 1 << 50;
    stage.fail("NVPW_VK_Profiler_Queue_EndPass", 0, nvperf::sys::NVPA_STATUS_ERROR);
    let capture = stage.expect_a_right_capture();
    assert!(capture.engine == Engine::Timing && capture.passed_over[0].reason.contains("clock"));

    // These would stop every engine, so they are reported.
    unsafe { stage.rig.profiler.release() }.unwrap();
    stage.state().settings.held_elsewhere = true;
    assert!(matches!(stage.try_capture().unwrap_err().error, Error::Busy { .. }));
}

#[test]
fn mesas_driver_is_never_shown_to_the_library() {
    let fake = Fake::of(nvperf_fake::Settings { nvk: true, ..Default::default() });
    let mut stage = Stage::on(fake, Engine::Sampled);
    stage.rig.request = Request::metrics([GROUPS]);
    let capture = stage.expect_a_right_capture();
    assert!(
        capture.engine == Engine::Timing && capture.device.driver.starts_with("Mesa"),
        "{capture}"
    );
    assert_eq!(stage.state().count("NVPW_VK_LoadDriver"), 0);
}

#[test]
fn presets_leave_pcie_out_on_the_r570_driver() {
    for driver in [572, 575] {
        let fake = Fake::of(nvperf_fake::Settings { driver, ..Default::default() });
        let mut stage = Stage::on(fake, Engine::Sampled);
        stage.rig.request = Request::from(Preset::Triage).metric(GROUPS);
        let skipped = stage.expect_a_right_capture().skipped;
        assert_eq!(skipped.iter().any(|it| it.name == "pcie_throughput"), driver == 572);
    }
}

#[test]
fn the_native_engine_needs_no_feature_and_has_no_live_mode() {
    let mut stage = Stage::new(Engine::Native);
    stage.rig.profiler.start_live(Request::from(Preset::Live).engine(Engine::Native));
    assert!(stage.next_result().unwrap_err().to_string().contains("no live mode"));
    stage.rig.rebuild(|builder| builder.enabled(Features::default()));
    assert_eq!(stage.expect_a_right_capture().engine, Engine::Native);
}

#[test]
fn restricted_counters_name_the_remedy_and_a_retry_works() {
    for engine in COUNTER_ENGINES {
        let mut stage = Stage::new(engine);
        for restart in [true, false] {
            stage.state().settings.restricted = true;
            let error = stage.try_capture().unwrap_err().error;
            assert!(matches!(error, Error::PermissionDenied { .. }));
            assert!(error.to_string().contains("ERR_NVGPUCTRPERM"));
            stage.state().settings.restricted = false;
            if restart {
                stage.restart();
            }
        }
        stage.expect_a_right_capture();
    }
}

#[test]
fn counters_that_another_tool_holds_are_busy() {
    for engine in COUNTER_ENGINES {
        let mut stage = Stage::new(engine);
        stage.state().settings.held_elsewhere = true;
        assert!(matches!(stage.try_capture().unwrap_err().error, Error::Busy { .. }));
        stage.state().settings.held_elsewhere = false;
        stage.expect_a_right_capture();
    }
}

#[test]
fn a_second_profiler_is_busy_until_the_first_releases_the_counters() {
    for engine in COUNTER_ENGINES {
        let mut stage = Stage::new(Engine::Sampled);
        let mut other = stage.rig.builder().build().unwrap();
        let mut other_request = Request::metrics([GROUPS]).engine(engine);
        let mut take_turns = |stage: &mut Stage| {
            std::mem::swap(&mut stage.rig.profiler, &mut other);
            std::mem::swap(&mut stage.rig.request, &mut other_request);
            stage.rig.ranges = stage.rig.profiler.ranges();
        };
        stage.expect_a_right_capture();
        take_turns(&mut stage);
        assert!(matches!(stage.try_capture().unwrap_err().error, Error::Busy { .. }));
        take_turns(&mut stage);
        stage.expect_a_right_capture();

        unsafe { stage.rig.profiler.release() }.unwrap();
        take_turns(&mut stage);
        stage.expect_a_right_capture();
    }
}

#[test]
fn a_library_without_a_required_function_does_not_load() {
    let symbol = "NVPW_MetricsEvaluator_EvaluateToGpuValues";
    let fake = Fake::without(&[symbol]);
    let error = unsafe { Sdk::load_from(fake.path()) }.unwrap_err();
    assert!(error.to_string().contains(symbol), "{error}");
}

#[test]
fn a_library_without_an_optional_function_loses_only_that_feature() {
    let cases = [
        ("NVPW_GPU_PeriodicSampler_DecodeCounters_V3", "sampled", Engine::Native),
        ("NVPW_VK_Profiler_Queue_BeginPass", "native", Engine::Sampled),
        ("NVPW_Device_SetClockSetting", "clocks", Engine::Sampled),
        ("NVPW_RawCounterConfig_AddRawCounters", "scheduler", Engine::Sampled),
    ];
    for (symbol, feature, engine) in cases {
        let mut stage = Stage::on(Fake::without(&[symbol]), engine);
        let missing = stage.rig.sdk.as_ref().unwrap().missing_optional();
        assert!(
            matches!(&missing[..], [it] if it.symbol == symbol && it.feature.contains(feature))
        );
        stage.rig.request = Request::metrics([GROUPS]);
        assert_eq!(stage.expect_a_right_capture().engine, engine);
        assert_eq!(stage.device().lock_clocks(ClockLevel::Base).is_err(), feature == "clocks");
        assert_eq!(stage.rig.profiler.engine_status(Engine::Native).is_err(), feature == "native");
    }
}

#[test]
fn a_function_that_is_never_called_may_be_absent() {
    let fake = Fake::without(&["NVPW_Device_MetricsEvaluator_Initialize"]);
    let mut stage = Stage::on(fake, Engine::Sampled);
    assert!(stage.rig.sdk.as_ref().unwrap().missing_optional().is_empty());
    stage.expect_a_right_capture();
}
