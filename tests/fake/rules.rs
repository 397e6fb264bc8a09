//! The fake itself: the other tests mean something only if it notices broken rules and leaks.

use nvperf::metrics::MetricsEvaluator;
use nvperf::{Engine, sys};

use crate::stage::Stage;

#[test]
fn broken_rules_are_recorded() {
    let stage = Stage::new(Engine::Sampled);
    let (api, index) = (stage.rig.sdk.as_ref().unwrap().api(), stage.device().index());
    let start = sys::NVPW_GPU_PeriodicSampler_StartSampling_Params {
        deviceIndex: index,
        ..Default::default()
    };
    let words = [0_u64; 4];
    let mut misaligned = sys::NVPW_GPU_PeriodicSampler_SetConfig_Params {
        deviceIndex: index,
        pConfig: words.as_ptr().cast::<u8>().wrapping_add(1),
        ..Default::default()
    };
    unsafe {
        api.call(&mut { start });
        api.call(&mut sys::NVPW_GPU_PeriodicSampler_StartSampling_Params {
            deviceIndex: 0,
            ..start
        });
        api.call(&mut misaligned);
        api.call(&mut sys::NVPW_VK_Profiler_Queue_BeginPass_Params::default());
    }
    let violations = std::mem::take(&mut stage.state().violations);
    let expected = ["needs a session", "device index", "aligned", "needs a session"];
    assert_eq!(violations.len(), expected.len(), "{violations:#?}");
    assert!(violations.iter().zip(expected).all(|(found, text)| found.contains(text)));
}

#[test]
fn objects_sessions_and_threads_are_counted() {
    let mut stage = Stage::new(Engine::Sampled);
    let evaluator = MetricsEvaluator::new(stage.rig.sdk.as_ref().unwrap(), "GH100").unwrap();
    assert_eq!(stage.state().live_objects().len(), 1);
    drop(evaluator);
    stage.expect_a_right_capture();
    let live = stage.state().live_objects();
    assert!(live.contains(&"sampler session") && live.contains(&"thread"), "{live:?}");
}

/// An H100 gave no other answer in 3,600 decodes of captures and live frames.
#[test]
fn a_decode_stops_at_the_end_of_its_window_or_of_its_image() {
    let mut stage = Stage::new(Engine::Sampled);
    stage.expect_a_right_capture();
    let stops = std::collections::BTreeSet::from_iter(stage.state().decode_stops.clone());
    let expected = [
        sys::NVPW_GPU_PERIODIC_SAMPLER_DECODE_STOP_REASON_END_TIMESTAMP_REACHED,
        sys::NVPW_GPU_PERIODIC_SAMPLER_DECODE_STOP_REASON_COUNTER_DATA_FULL,
    ];
    assert_eq!(stops, expected.into());
}
