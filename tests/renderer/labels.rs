//! Ranges as debug labels, as the loader sees them.

use nvperf::{Frame, Request, VulkanProfiler};

use crate::spy::Spy;

#[test]
fn a_profiler_from_raw_handles_labels_its_ranges_in_every_frame() {
    let spy = Spy::new();
    let mut profiler = spy.builder().debug_labels(true).build().unwrap();
    let ranges = profiler.ranges();
    let render = |profiler: &VulkanProfiler, frame: &Frame| unsafe {
        let submit = profiler.queue_push(frame, "submit");
        let record = |commands| drop(ranges.on(frame, commands).scope(&"é\0".repeat(200)));
        spy.gpu.submit_and_wait(record).unwrap();
        profiler.queue_pop(frame, submit);
        assert_eq!(spy.take_labels(), ["queue submit", &"é ".repeat(85), "end", "queue end"]);
    };
    render(&profiler, &Frame::default());
    let capture = unsafe { profiler.capture_with(Request::timing(), render) }.unwrap();
    assert_eq!(capture.ranges().len(), 2);
    spy.gpu.messages.assert_none();
}

#[test]
fn ranges_become_labels_only_when_asked() {
    let spy = Spy::new();
    let profiler = spy.builder().build().unwrap();
    let (ranges, idle) = (profiler.ranges(), Frame::default());
    let record = |commands| drop(unsafe { ranges.on(&idle, commands) }.scope("unseen"));
    spy.gpu.submit_and_wait(record).unwrap();
    assert!(spy.take_labels().is_empty());
}

#[test]
fn a_label_ends_once_however_often_its_range_is_popped() {
    let spy = Spy::new();
    let mut profiler = spy.builder().debug_labels(true).build().unwrap();
    let ranges = profiler.ranges();
    let render = |frame: &Frame| {
        let record = |commands| {
            let recorder = unsafe { ranges.on(frame, commands) };
            let scope = recorder.scope("twice");
            recorder.pop(scope.id());
        };
        spy.gpu.submit_and_wait(record).unwrap();
        assert_eq!(spy.take_labels(), ["twice", "end"]);
    };
    render(&Frame::default());
    let failure = unsafe { profiler.capture(Request::timing(), render) }.unwrap_err();
    assert!(matches!(failure.error, nvperf::Error::PopWithoutPush { .. }), "{failure}");
    spy.gpu.messages.assert_none();
}

#[test]
fn a_label_that_is_open_at_the_shutdown_still_ends() {
    let spy = Spy::new();
    let mut profiler = spy.builder().debug_labels(true).build().unwrap();
    let (ranges, idle) = (profiler.ranges(), Frame::default());
    let record = |commands| {
        let recorder = unsafe { ranges.on(&idle, commands) };
        let _scope = recorder.scope("before");
        profiler.shutdown().unwrap();
        drop(recorder.scope("after"));
    };
    spy.gpu.submit_and_wait(record).unwrap();
    assert_eq!(spy.take_labels(), ["before", "end"]);
    spy.gpu.messages.assert_none();
}
