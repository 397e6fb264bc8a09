//! Holding, sharing and reusing the counters.

use nvperf::sdk::Refusal;
use nvperf::vulkan::{self, RangeCommands};
use nvperf::{Engine, Error, Frame, Quality, Reason, Request};

use crate::common::{GROUPS, Rig, Work, until};

fn status(field: &str) -> u64 {
    let text = std::fs::read_to_string("/proc/self/status").unwrap();
    text.lines()
        .find_map(|line| line.strip_prefix(field))
        .unwrap()
        .trim()
        .trim_end_matches(" kB")
        .parse()
        .unwrap()
}

#[test]
#[ignore = "needs an H100 or H200"]
fn the_native_engine_is_refused_with_its_reason_and_the_default_still_runs() {
    let mut rig = Rig::nvidia(Default::default());
    let (gpu, sdk, work) = (rig.gpu.clone(), rig.sdk.clone().unwrap(), Work::new(&rig.gpu, 7));
    let device = unsafe {
        vulkan::nvidia_device(&sdk, &gpu.entry, &gpu.instance, gpu.physical, &gpu.device)
    }
    .unwrap();
    println!("{device:?}: clocks {}", device.clock_state().unwrap());
    assert_eq!(device.chip(), "GH100");

    rig.request = Request::metrics([GROUPS]).engine(Engine::Native);
    let failure = rig
        .try_capture(|recorder, commands| work.in_range(recorder, commands, "work"))
        .unwrap_err();
    assert!(
        matches!(&failure.error, Error::Unsupported { reasons, .. } if reasons.contains(&Refusal::Architecture)),
        "{failure}"
    );
    assert!(failure.timings.unwrap().range("work").is_some());

    rig.request = Request::metrics([GROUPS]);
    let markers =
        unsafe { RangeCommands::new(Some(&sdk), &gpu.entry, &gpu.instance, gpu.physical) }.unwrap();
    let capture = rig.capture(|recorder, commands| unsafe {
        markers.push(commands, c"marker").unwrap();
        work.in_range(recorder, commands, "work");
        markers.pop(commands).unwrap();
    });
    rig.expect(&capture, "work", 7);
}

#[test]
#[ignore = "needs an NVIDIA GPU"]
fn a_second_profiler_is_told_busy_until_the_first_releases() {
    let mut rig = Rig::nvidia(Default::default());
    let (gpu, work, request) = (rig.gpu.clone(), Work::new(&rig.gpu, 7), rig.request.clone());
    let mut second = rig.builder().build().unwrap();
    let ranges = second.ranges();
    let render = |frame: &Frame| {
        gpu.submit_and_wait(|commands| {
            work.in_range(unsafe { ranges.on(frame, commands) }, commands, "work")
        })
        .unwrap()
    };
    for _ in 0..2 {
        let capture = rig.capture(|recorder, commands| work.in_range(recorder, commands, "work"));
        rig.expect(&capture, "work", 7);
        let failure = unsafe { second.capture(&request, render) }.unwrap_err();
        assert!(matches!(failure.error, Error::Busy { .. }), "{failure}");
    }
    unsafe { rig.profiler.release() }.unwrap();
    rig.expect(&unsafe { second.capture(&request, render) }.unwrap(), "work", 7);
}

#[test]
#[ignore = "needs an NVIDIA GPU"]
fn a_stall_that_overflows_the_record_buffer_is_reported_and_recovered_from() {
    let mut rig = Rig::nvidia(Default::default());
    let (gpu, work, mut stalled) = (rig.gpu.clone(), Work::new(&rig.gpu, 7), false);
    let capture = rig.capture_frames(|_, ranges, frame| {
        if frame.pass().is_some() && !std::mem::replace(&mut stalled, true) {
            std::thread::sleep(std::time::Duration::from_millis(700));
        }
        gpu.submit_and_wait(|commands| {
            work.in_range(unsafe { ranges.on(frame, commands) }, commands, "work")
        })
        .unwrap();
    });
    rig.expect(&capture, "work", 7);
    assert_eq!(capture.losses.overflows, 1, "{capture}");
}

#[test]
#[ignore = "needs an NVIDIA GPU"]
fn a_renderer_slower_than_the_record_buffer_is_still_exact() {
    let mut rig = Rig::nvidia(Default::default());
    let (gpu, work) = (rig.gpu.clone(), Work::new(&rig.gpu, 7));
    rig.profiler.request_capture(&rig.request);
    let capture = until(|| {
        std::thread::sleep(std::time::Duration::from_millis(250));
        rig.frame(|ranges, frame| {
            gpu.submit_and_wait(|commands| {
                work.in_range(unsafe { ranges.on(frame, commands) }, commands, "work")
            })
            .unwrap()
        });
        rig.profiler.poll()
    });
    rig.expect(&capture.unwrap(), "work", 7);
}

#[test]
#[ignore = "needs an NVIDIA GPU"]
fn undeclared_work_on_another_queue_is_noticed() {
    let mut rig = Rig::nvidia(Default::default());
    let (gpu, work, background) =
        (rig.gpu.clone(), Work::new(&rig.gpu, 7), rig.gpu.low_occupancy(40_000).unwrap());
    let capture = rig.capture_frames(|_, ranges, frame| unsafe {
        let pool = gpu.second_command_pool().unwrap().unwrap();
        let other = pool.primary().unwrap();
        background.record(other);
        gpu.end(other).unwrap();
        let _waits = gpu.submit_to(gpu.second_queue.unwrap().queue, &[other]).unwrap();
        gpu.submit_and_wait(|commands| work.in_range(ranges.on(frame, commands), commands, "work"))
            .unwrap();
    });
    println!("{capture}");
    let value = capture.range("work").unwrap().value(GROUPS).unwrap();
    assert!(
        value.exact() == Some(7.0) || value.quality() == Quality::Estimated(Reason::ContextSwitch)
    );
    assert!(capture.sampling.unwrap().sm_active_outside_percent.unwrap() > 1.0);
}

/// The record buffer wraps round many times in these.
#[test]
#[ignore = "needs an NVIDIA GPU"]
fn a_thousand_captures_leave_threads_and_memory_flat() {
    let mut rig = Rig::nvidia(Default::default());
    let work = Work::new(&rig.gpu, 300);
    let mut usage = Vec::new();
    for index in 0..1000 {
        let capture = rig.capture(|recorder, commands| work.in_range(recorder, commands, "work"));
        rig.expect(&capture, "work", 300);
        if index == 99 || index == 999 {
            usage.push((status("Threads:"), status("VmRSS:")));
        }
    }
    println!("threads and resident kB after 100 and 1,000 captures: {usage:?}");
    assert!(usage[1].0 <= usage[0].0 && usage[1].1 < usage[0].1 + 4096);
}

/// Busy counters write records faster than a long interval would suggest.
#[test]
#[ignore = "needs an NVIDIA GPU"]
fn a_frame_that_outlasts_the_record_buffer_is_exact() {
    let mut rig = Rig::nvidia(Default::default());
    rig.request = Request::from(nvperf::Preset::Triage).metric(GROUPS);
    let (gpu, work) = (rig.gpu.clone(), rig.gpu.fma(65_536, 40_000).unwrap());
    let capture = rig.capture(|recorder, commands| unsafe {
        for _ in 0..30 {
            let _scope = recorder.scope("long");
            work.record(commands);
            gpu.barrier(commands);
        }
    });
    println!("{:?} {:?}", capture.frame, capture.sampling);
    capture.ranges().for_each(|range| rig.expect(&capture, &range.path(), 65_536));
    assert!(capture.losses.is_empty(), "{:?}", capture.losses);
}
