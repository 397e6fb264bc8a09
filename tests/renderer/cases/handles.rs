//! Frames that a render graph's callbacks reach through handles.

use nvperf::ash::vk;
use nvperf::{FrameHandle, Request};
use nvperf_scene::Rendering;

use super::Open;
use crate::common::{Work, paths, until};

type Callback = Box<dyn FnOnce(vk::CommandBuffer, &Work) + Send + 'static>;

fn pass(handle: &FrameHandle, name: &'static str) -> Callback {
    let handle = handle.clone();
    Box::new(move |commands, work| {
        let _pass = unsafe { handle.scope(commands, name) };
        let inner = unsafe { handle.clone().scope(commands, "inner") };
        work.record(commands);
        drop(inner);
        work.record(commands);
    })
}

pub fn callbacks_that_cannot_borrow(open: Open) {
    let mut rig = open(Default::default());
    let (gpu, work) = (rig.gpu.clone(), Work::new(&rig.gpu, 7));
    let capture = rig.capture_frames(|_, ranges, frame| unsafe {
        let handle = ranges.for_frame(frame);
        assert_eq!(handle.is_measured(), frame.is_measured());
        let pools = [(); 3].map(|()| gpu.command_pool().unwrap());
        let all = pools.each_ref().map(|pool| pool.primary().unwrap());
        let graph = handle.push(all[0], "graph");
        let work = &work;
        std::thread::scope(|threads| {
            for (commands, name) in all.into_iter().zip(["a", "b", "c"]) {
                let callback = pass(&handle, name);
                threads.spawn(move || callback(commands, work));
            }
        });
        handle.pop(all[2], graph);
        all.iter().for_each(|&commands| gpu.end(commands).unwrap());
        gpu.submit(&all).unwrap().wait().unwrap();
        // With one command buffer after the other, which may well have the same handle.
        for name in ["d", "e"] {
            gpu.submit_and_wait(|commands| pass(&handle, name)(commands, work)).unwrap();
        }
    });
    assert_eq!(capture.ranges().len(), 11, "{capture}");
    rig.expect(&capture, "graph", 42);
    for path in ["graph/a", "graph/b", "graph/c", "d", "e"] {
        rig.expect(&capture, path, 14);
        rig.expect(&capture, &format!("{path}/inner"), 7);
    }
}

pub fn a_handle_inside_a_render_pass(open: Open) {
    let mut rig = open(nvperf_scene::DeviceOptions::default().multiview(true));
    let (gpu, triangle) = (rig.gpu.clone(), rig.gpu.triangle(Rendering::Multiview).unwrap());
    let capture = rig.capture_frames(|_, ranges, frame| {
        let handle = ranges.for_frame(frame);
        let record = |commands| unsafe {
            let _pass = handle.scope(commands, "pass");
            triangle.begin(commands);
            let draw = handle.in_render_pass(triangle.views()).scope(commands, "draw");
            triangle.draw(commands);
            drop(draw);
            triangle.end(commands);
        };
        gpu.submit_and_wait(record).unwrap();
    });
    assert_eq!(paths(&capture), ["pass", "pass/draw"]);
    rig.expect(&capture, "pass/draw", 0);
}

pub fn a_handle_is_inert_once_its_frame_has_ended(open: Open) {
    let mut rig = open(Default::default());
    let (gpu, work) = (rig.gpu.clone(), Work::new(&rig.gpu, 7));
    let mut old = vec![FrameHandle::default()];
    let capture = rig.capture_frames(|_, ranges, frame| {
        let record = |commands| {
            old.iter().for_each(|handle| drop(unsafe { handle.scope(commands, "late") }));
            pass(&ranges.for_frame(frame), "now")(commands, &work);
        };
        gpu.submit_and_wait(record).unwrap();
        assert!(!old.iter().any(FrameHandle::is_measured));
        old.drain(..old.len().saturating_sub(3));
        old.push(ranges.for_frame(frame));
    });
    assert_eq!(paths(&capture), ["now", "now/inner"]);

    // Nor does one keep anything on the device, where validation would find it.
    rig.profiler.shutdown().unwrap();
    gpu.submit_and_wait(|commands| pass(&old[0], "later")(commands, &work)).unwrap();
    drop((gpu, work));
    assert_eq!(rig.close_and_count_leaks(), 0);
}

pub fn a_result_names_its_request(open: Open) {
    let mut rig = open(Default::default());
    let (gpu, work) = (rig.gpu.clone(), Work::new(&rig.gpu, 7));
    let frame = |rig: &mut crate::common::Rig| {
        rig.frame(|ranges, frame| {
            let callback = pass(&ranges.for_frame(frame), "pass");
            gpu.submit_and_wait(|commands| callback(commands, &work)).unwrap();
        })
    };
    rig.profiler.request_capture(rig.request.clone().repeat(2).label("good"));
    rig.profiler.request_capture(Request::timing().derive("broken = (").label("bad"));
    rig.profiler.request_capture(Request::timing());
    let results = [(); 3].map(|()| match until(|| (frame(&mut rig), rig.profiler.poll()).1) {
        Ok(capture) => Ok(capture.label),
        Err(failure) => Err(failure.label),
    });
    assert_eq!(results, [Ok(Some("good".into())), Err(Some("bad".into())), Ok(None)]);

    rig.profiler.start_live(Request::timing().label("live"));
    let live = until(|| (frame(&mut rig), rig.profiler.poll_live()).1);
    assert_eq!(live.label.as_deref(), Some("live"));
}
