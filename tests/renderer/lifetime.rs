//! Building a profiler, and falling back to durations, on lavapipe.

use nvperf::ash::vk;
use nvperf::sdk::Refusal;
use nvperf::vulkan::{self, RangeCommands};
use nvperf::{Engine, Error, Frame, Preset, Ranges, Request, Sdk, VulkanProfiler};

use crate::common::{Rig, Work, paths, until};

#[test]
fn with_no_library_timing_runs_and_says_why() {
    let mut rig = Rig::lavapipe(Default::default());
    let work = Work::new(&rig.gpu, 7);
    rig.request = Preset::Triage.into();
    let capture = rig.capture(|recorder, commands| work.in_range(recorder, commands, "work"));
    rig.expect(&capture, "work", 7);
    assert_eq!(
        capture.passed_over.iter().map(|it| it.engine).collect::<Vec<_>>(),
        [Engine::Sampled, Engine::Native]
    );
    assert!(capture.passed_over[0].reason.contains("nvperf setup") && !capture.skipped.is_empty());

    rig.request = Request::from(Preset::Triage).engine(Engine::Sampled);
    let failure = rig
        .try_capture(|recorder, commands| work.in_range(recorder, commands, "work"))
        .unwrap_err();
    assert_eq!(failure.error, Error::NoSdk);
    rig.expect(&failure.timings.unwrap(), "work", 7);
}

#[test]
fn another_vendors_device_is_never_shown_to_the_library() {
    let mut rig = Rig::lavapipe(Default::default());
    let (sdk, gpu) = (Sdk::load().unwrap(), rig.gpu.clone());
    rig.rebuild(|builder| builder.sdk(sdk.clone()));
    for engine in [Engine::Sampled, Engine::Native] {
        let refused = rig.profiler.engine_status(engine).unwrap_err();
        assert!(
            matches!(refused, Error::Unsupported { engine: of, reasons, .. } if of == engine && reasons == [Refusal::NotNvidia])
        );
    }
    unsafe {
        assert!(vulkan::device_name(&gpu.instance, gpu.physical).contains("llvmpipe"));
        assert!(!vulkan::is_nvidia(&gpu.instance, gpu.physical));
        assert!(vulkan::device_api_version(&gpu.instance, gpu.physical) >= vk::API_VERSION_1_3);
        assert!(vulkan::instance_api_version(&gpu.entry).unwrap() >= vk::API_VERSION_1_3);
        assert_eq!(
            vulkan::device_requirements(Some(&sdk), &gpu.entry, &gpu.instance, gpu.physical)
                .unwrap()
                .extensions,
            [nvperf::ash::ext::calibrated_timestamps::NAME]
        );
        assert!(
            vulkan::load_driver(&sdk, &gpu.entry, &gpu.instance)
                .unwrap_err()
                .to_string()
                .contains("NVPW_VK_LoadDriver")
        );
        let commands =
            RangeCommands::new(Some(&sdk), &gpu.entry, &gpu.instance, gpu.physical).unwrap();
        assert!(!commands.is_active());
        gpu.submit_and_wait(|buffer| commands.push(buffer, c"range").and(commands.pop(buffer)))
            .unwrap()
            .unwrap();
    }
    assert!(
        vulkan::instance_requirements(Some(&sdk), vk::API_VERSION_1_3)
            .unwrap()
            .extensions
            .is_empty()
    );
}

#[test]
fn idle_ranges_never_touch_the_command_buffer() {
    let mut rig = Rig::lavapipe(Default::default());
    let use_null = |ranges: &Ranges, frame: &Frame| {
        drop(unsafe { ranges.on(frame, vk::CommandBuffer::null()) }.scope("idle"))
    };
    use_null(&Ranges::default(), &Frame::default());
    rig.frame(|ranges, frame| {
        assert_eq!(frame.to_string(), "idle");
        use_null(ranges, frame);
    });
}

#[test]
fn the_handles_can_cross_threads() {
    fn shared<T: Send + Sync>() {}
    shared::<(Ranges, Frame, vulkan::RangeId, vulkan::Reusable, VulkanProfiler, Sdk, Error)>();
    assert!(format!("{:?}", Ranges::default()).contains("inert: true"));
}

#[test]
fn a_blocking_capture_is_not_failed_by_the_empty_frames_before_it() {
    let mut rig = Rig::lavapipe(Default::default());
    rig.profiler.request_capture(Request::timing());
    for _ in 0..20 {
        until(|| {
            let mut measured = false;
            rig.frame(|_, frame| measured = frame.is_measured());
            measured.then_some(())
        });
    }
    let capture = rig.capture(|recorder, _| drop(recorder.scope("real")));
    assert_eq!(paths(&capture), ["real"]);
    assert_eq!(paths(&rig.profiler.poll().unwrap().unwrap()), ["real"]);
}
