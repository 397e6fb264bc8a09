//! A capture is cut short at each of its steps.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use nvperf::{Engine, VulkanProfiler};

use crate::common::until;
use crate::stage::{COUNTER_ENGINES, Scene, Stage, expect_right, several_passes};

/// Unwinds as a panic does, without the message.
fn unwind() -> ! {
    resume_unwind(Box::new(()))
}

/// Runs a capture, with `step` at each point of each frame that moves it on. It may end the run
/// by returning true or by unwinding. Returns whether the capture finished.
fn run(stage: &mut Stage, mut step: impl FnMut(&mut VulkanProfiler) -> bool) -> bool {
    let queue_calls = |fake: &crate::common::Checked| {
        fake.0.state().calls.iter().filter(|call| call.contains("Profiler_Queue")).count()
    };
    let (scene, rig): (&Scene, _) = (&stage.scene, &mut stage.rig);
    let (profiler, gpu, fake) = (&mut rig.profiler, &rig.gpu, rig.fake.as_ref().unwrap());
    profiler.request_capture(&rig.request);
    if step(profiler) {
        return false;
    }
    until(|| unsafe {
        let before = queue_calls(fake);
        let frame = profiler.begin_frame();
        let moved_on = frame.is_measured() || queue_calls(fake) != before;
        let mut stop = |profiler: &mut _| moved_on && step(profiler);
        if frame.is_measured() {
            let pool = gpu.command_pool().unwrap();
            let commands = pool.primary().unwrap();
            scene.record(rig.ranges.on(&frame, commands), commands);
            gpu.end(commands).unwrap();
            if stop(profiler) {
                return Some(false);
            }
            gpu.submit(&[commands]).unwrap().wait().unwrap();
            if stop(profiler) {
                return Some(false);
            }
        }
        profiler.end_frame(frame);
        if stop(profiler) {
            return Some(false);
        }
        profiler.poll().map(|result| (expect_right(&result.unwrap()), true).1)
    })
}

/// Calls `cut` at the first step of one capture, the second of the next, and so on. Gives the
/// number of Vulkan objects that were leaked.
fn at_each_step(cut: impl Fn(&mut VulkanProfiler), recover: impl Fn(&mut Stage)) -> usize {
    let mut leaks = 0;
    for engine in COUNTER_ENGINES {
        let mut stage = Stage::new(engine);
        stage.rig.request = several_passes(engine);
        for last in 0.. {
            println!("{engine}: step {last}");
            let mut steps = 0..;
            let step =
                |profiler: &mut _| (steps.next() == Some(last)).then(|| cut(profiler)).is_some();
            match catch_unwind(AssertUnwindSafe(|| run(&mut stage, step))) {
                Ok(true) => {
                    assert!(last > 8);
                    break;
                }
                Err(panic) if !panic.is::<()>() => resume_unwind(panic),
                _ => recover(&mut stage),
            }
            stage.expect_a_right_capture();
        }
        drop(stage.scene);
        leaks += stage.rig.close_and_count_leaks();
    }
    leaks
}

#[test]
fn the_profiler_is_shut_down_at_each_step() {
    // A drop is a shutdown whose error is logged. Frames that were open keep their objects.
    assert!(at_each_step(|profiler| profiler.shutdown().unwrap(), Stage::restart) > 0);
}

#[test]
fn a_panic_drops_the_frame_and_then_the_profiler_at_each_step() {
    let replace = |stage: &mut Stage| {
        stage.rig.rebuild(|builder| builder);
        stage.fake().assert_clean();
    };
    assert_eq!(at_each_step(|_| unwind(), replace), 0);
}

#[test]
fn a_capture_survives_a_panic_at_each_step() {
    assert_eq!(at_each_step(|_| unwind(), |stage| expect_right(&stage.next_result().unwrap())), 0);
}

#[test]
fn a_capture_is_cancelled_at_each_step() {
    // It may have finished just before.
    let drain = |stage: &mut Stage| {
        stage.rig.profiler.poll().into_iter().for_each(|it| expect_right(&it.unwrap()))
    };
    assert_eq!(at_each_step(VulkanProfiler::cancel, drain), 0);
}

#[test]
fn the_counters_are_released_at_each_step() {
    let check = |stage: &mut Stage| {
        assert!(!stage.state().live_objects().iter().any(|object| object.contains("session")));
        stage.rig.profiler.poll().into_iter().for_each(|it| expect_right(&it.unwrap()));
    };
    assert_eq!(at_each_step(|profiler| unsafe { profiler.release() }.unwrap(), check), 0);
}

#[test]
fn a_blocking_capture_panics_inside_an_open_range() {
    for engine in [Engine::Sampled, Engine::Native, Engine::Timing] {
        let mut stage = Stage::new(engine);
        for last in 0..if engine == Engine::Timing { 1 } else { 2 } {
            let mut frames = 0..;
            let gpu = stage.rig.gpu.clone();
            let capture = AssertUnwindSafe(|| {
                stage.rig.capture_frames(|_, ranges, frame| {
                    let record = |commands| {
                        let recorder = unsafe { ranges.on(frame, commands) };
                        let _scope = recorder.scope("doomed");
                        stage.scene.record(recorder, commands);
                        if frame.is_measured() && frames.next() == Some(last) {
                            unwind();
                        }
                    };
                    gpu.submit_and_wait(record).unwrap();
                })
            });
            assert!(catch_unwind(capture).is_err());
            assert!(!stage.rig.profiler.is_capturing());
            stage.expect_a_right_capture();
            assert!(stage.rig.profiler.poll().is_none());
        }
    }
}
