//! A shutdown takes nothing from a command buffer that can still run.

use nvperf::ash::vk;
use nvperf::{Error, Frame, Request, VulkanProfiler};

use crate::common::{Rig, Work, is_leak, paths, until};
use crate::spy::Spy;

fn measured_frame(profiler: &mut VulkanProfiler) -> Frame {
    profiler.request_capture(Request::timing());
    until(|| Some(unsafe { profiler.begin_frame() }).filter(Frame::is_measured))
}

#[test]
fn a_frame_that_was_recorded_before_the_shutdown_runs_after_it() {
    let mut rig = Rig::lavapipe(Default::default());
    let (gpu, work) = (rig.gpu.clone(), Work::new(&rig.gpu, 7));
    let frame = measured_frame(&mut rig.profiler);
    let record = |commands| {
        work.in_range(unsafe { rig.ranges.on(&frame, commands) }, commands, "work");
        rig.profiler.shutdown().unwrap();
    };
    gpu.submit_and_wait(record).unwrap();
    unsafe { rig.profiler.end_frame(frame) };
    rig.profiler.request_capture(Request::timing());
    assert_eq!(rig.profiler.poll().unwrap().unwrap_err().error, Error::ShutDown);
    drop((gpu, work));
    assert!(rig.close_and_count_leaks() > 0);
}

#[test]
fn a_frame_and_a_reusable_can_outlive_the_device() {
    let mut rig = Rig::lavapipe(Default::default());
    let pool = rig.gpu.command_pool().unwrap();
    let commands = pool.primary().unwrap();
    let reusable = unsafe { rig.ranges.reusable(commands, 1, |it| drop(it.scope("kept"))) };
    let (frame, ranges) = (measured_frame(&mut rig.profiler), rig.ranges.clone());
    drop(pool);
    assert!(rig.close_and_count_leaks() > 0);
    drop(unsafe { ranges.on(&frame, vk::CommandBuffer::null()) }.scope("inert"));
    drop((frame, reusable.unwrap()));
}

#[test]
fn nothing_is_leaked_for_a_frame_or_a_reusable_that_was_dropped_first() {
    let mut rig = Rig::lavapipe(Default::default());
    let pool = rig.gpu.command_pool().unwrap();
    let commands = pool.primary().unwrap();
    let reusable = unsafe { rig.ranges.reusable(commands, 1, |it| drop(it.scope("kept"))) };
    drop((measured_frame(&mut rig.profiler), reusable.unwrap(), pool));
    assert_eq!(rig.close_and_count_leaks(), 0);
}

#[test]
fn ranges_are_inert_in_the_frame_of_a_profiler_that_is_gone() {
    let mut rig = Rig::lavapipe(Default::default());
    let mut other = rig.builder().build().unwrap();
    let frame = measured_frame(&mut other);
    drop(other);
    drop(unsafe { rig.ranges.on(&frame, vk::CommandBuffer::null()) }.scope("inert"));
    unsafe {
        let range = rig.profiler.queue_push(&frame, "inert");
        rig.profiler.queue_pop(&frame, range);
        rig.profiler.end_frame(frame);
    }
    let capture = rig.capture(|recorder, _| drop(recorder.scope("own")));
    assert_eq!(paths(&capture), ["own"]);
    rig.close_and_count_leaks();
}

#[test]
fn a_reusable_whose_profiler_is_shut_down_while_it_records_can_run() {
    let mut rig = Rig::lavapipe(Default::default());
    let (gpu, work) = (rig.gpu.clone(), Work::new(&rig.gpu, 7));
    let record = |commands| unsafe {
        rig.ranges.reusable(commands, 4, |recorder| {
            let _scope = recorder.scope("before");
            rig.profiler.shutdown().unwrap();
            work.in_range(recorder, commands, "after");
        })
    };
    drop(gpu.submit_and_wait(record).unwrap().unwrap());
    drop((gpu, work));
    assert!(rig.close_and_count_leaks() > 0);
}

#[test]
fn a_worker_that_outlasts_the_shutdown_makes_no_further_call() {
    let spy = Spy::new();
    let mut profiler = spy.builder().build().unwrap();
    spy.seen(|seen| seen.hold_worker = true);
    profiler.request_capture(Request::timing());
    spy.wait_until(|seen| !seen.worker_calls.is_empty());
    assert!(matches!(profiler.shutdown(), Err(Error::Timeout { .. })));
    drop(profiler);

    spy.seen(|seen| seen.hold_worker = false);
    spy.wait_until(|seen| seen.worker_ended);
    assert_eq!(spy.seen(|seen| seen.worker_calls.clone()), ["vkCreateCommandPool"]);
    let messages = spy.gpu.messages.clone();
    drop(spy);
    assert!(messages.take().iter().all(|message| is_leak(message)));
}
