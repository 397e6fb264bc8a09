//! Building, falling back, and shutting down, on lavapipe.

use nvperf::ash::{ext, vk};
use nvperf::sdk::Refusal;
use nvperf::vulkan::{self, RangeCommands};
use nvperf::{Engine, Error, Frame, Preset, Ranges, Request, Sdk, VulkanProfiler};
use nvperf_scene::{Adapter, DeviceChoice, InstanceOptions};

use crate::common::{Rig, Work, until};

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
                .unwrap(),
            Default::default()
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
fn shutdown_frees_what_frames_and_reusables_still_hold() {
    let mut rig = Rig::lavapipe(Default::default());
    let pool = rig.gpu.command_pool().unwrap();
    let reusable = unsafe {
        rig.ranges.reusable(pool.primary().unwrap(), 1, |recorder| drop(recorder.scope("kept")))
    }
    .unwrap();
    rig.profiler.request_capture(Request::timing());
    let frame = until(|| Some(unsafe { rig.profiler.begin_frame() }).filter(Frame::is_measured));
    rig.profiler.shutdown().unwrap();
    rig.profiler.request_capture(Request::timing());
    assert_eq!(rig.profiler.poll().unwrap().unwrap_err().error, Error::ShutDown);

    // The device goes first; validation would report anything left on it.
    let ranges = rig.ranges.clone();
    drop((pool, rig));
    drop(unsafe { ranges.on(&frame, vk::CommandBuffer::null()) }.scope("inert"));
    drop((frame, reusable));
}

#[test]
fn a_profiler_from_raw_handles_labels_its_ranges() {
    let options = InstanceOptions::default()
        .device(DeviceChoice::Lavapipe)
        .validation(true)
        .extensions([ext::debug_utils::NAME]);
    let gpu = Adapter::new(&options).unwrap().open(&Default::default()).unwrap();
    let loader = gpu.entry.static_fn().get_instance_proc_addr;
    let builder = unsafe {
        VulkanProfiler::builder_from_raw(
            loader,
            gpu.instance.handle(),
            gpu.physical,
            gpu.device.handle(),
            gpu.queue,
            gpu.family,
        )
    };
    let mut profiler = builder.debug_labels(true).build().unwrap();
    let ranges = profiler.ranges();
    let render = |profiler: &VulkanProfiler, frame: &Frame| unsafe {
        let submit = profiler.queue_push(frame, "submit");
        gpu.submit_and_wait(|commands| drop(ranges.on(frame, commands).scope(&"é\0".repeat(200))))
            .unwrap();
        profiler.queue_pop(frame, submit);
    };
    render(&profiler, &Frame::default());
    assert_eq!(
        unsafe { profiler.capture_with(Request::timing(), render) }.unwrap().ranges().len(),
        2
    );
    gpu.messages.assert_none();
}

#[test]
fn ranges_become_debug_labels_only_when_asked() {
    use std::ffi::{CStr, c_char};
    use std::sync::{Mutex, OnceLock};

    static LOADER: OnceLock<vk::PFN_vkGetInstanceProcAddr> = OnceLock::new();
    static SEEN: Mutex<Vec<String>> = Mutex::new(Vec::new());
    unsafe extern "system" fn begin(_: vk::CommandBuffer, label: *const vk::DebugUtilsLabelEXT) {
        SEEN.lock()
            .unwrap()
            .push(unsafe { CStr::from_ptr((*label).p_label_name) }.to_str().unwrap().into());
    }
    unsafe extern "system" fn end(_: vk::CommandBuffer) {
        SEEN.lock().unwrap().push("end".into());
    }
    unsafe extern "system" fn spy(
        instance: vk::Instance,
        name: *const c_char,
    ) -> vk::PFN_vkVoidFunction {
        unsafe {
            match CStr::from_ptr(name).to_bytes() {
                b"vkCmdBeginDebugUtilsLabelEXT" => {
                    std::mem::transmute::<*const (), vk::PFN_vkVoidFunction>(begin as *const ())
                }
                b"vkCmdEndDebugUtilsLabelEXT" => {
                    std::mem::transmute::<*const (), vk::PFN_vkVoidFunction>(end as *const ())
                }
                _ => LOADER.get().unwrap()(instance, name),
            }
        }
    }

    let rig = Rig::lavapipe(Default::default());
    let gpu = &rig.gpu;
    LOADER.set(gpu.entry.static_fn().get_instance_proc_addr).unwrap();
    for on in [false, true] {
        let builder = unsafe {
            VulkanProfiler::builder_from_raw(
                spy,
                gpu.instance.handle(),
                gpu.physical,
                gpu.device.handle(),
                gpu.queue,
                gpu.family,
            )
        };
        let profiler = builder.debug_labels(on).build().unwrap();
        let (ranges, idle) = (profiler.ranges(), Frame::default());
        gpu.submit_and_wait(|commands| drop(unsafe { ranges.on(&idle, commands) }.scope("a\0b")))
            .unwrap();
    }
    assert_eq!(*SEEN.lock().unwrap(), ["a b", "end"]);
}

#[test]
fn the_handles_can_cross_threads() {
    fn shared<T: Send + Sync>() {}
    shared::<(Ranges, Frame, vulkan::RangeId, vulkan::Reusable, VulkanProfiler, Sdk, Error)>();
    assert!(format!("{:?}", Ranges::default()).contains("inert: true"));
}
