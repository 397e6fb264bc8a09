//! What a program pays, on the fake: outside its measured frames, nothing.

use std::ffi::{CStr, c_void};
use std::sync::Arc;

use nvperf::ash::vk::{self, CommandBufferUsageFlags as Usage};
use nvperf::{Capture, Preset, Quality, Reason, Request};
use nvperf_fake::State;
use nvperf_scene::Rendering;

use crate::common::{GROUPS, qualities, until};
use crate::program::{Machine, Program, manual, unmeasured};

fn state(program: &Program) -> std::sync::MutexGuard<'static, State> {
    program.fake.as_ref().unwrap().0.state()
}

/// A command that ash does not know. The fake ignores its arguments.
fn newer_command(program: &Program, name: &CStr) -> impl Fn(vk::CommandBuffer) + use<> {
    let gpu = &program.gpu;
    let command: extern "system" fn(vk::CommandBuffer, usize, *const c_void) = unsafe {
        std::mem::transmute(gpu.instance.get_device_proc_addr(gpu.device.handle(), name.as_ptr()))
    };
    move |commands| command(commands, 0, std::ptr::null())
}

#[test]
fn a_reused_command_buffer_is_marked_only_in_measured_frames_and_reads_the_same() {
    let program = Program::new(Machine::Fake, manual());
    let (a, b) = (program.work("a", 7), program.work("b", 3000));
    let (record, pool) = (|it| _ = (a(it), b(it)), program.gpu.command_pool().unwrap());
    let reused = program.record_as(pool.primary().unwrap(), Usage::empty(), <_>::default(), record);
    let timestamps_of_a_frame = || {
        let before = state(&program).timestamps_written;
        program.submit(&[reused]);
        program.profiler.end_frame();
        state(&program).timestamps_written - before
    };
    assert_eq!(timestamps_of_a_frame(), 0);
    let captures =
        [program.capture(|| program.submit(&[reused])), program.capture(|| program.run(record))];
    assert_eq!(timestamps_of_a_frame(), 0);
    let times = |capture: &Capture| {
        program.expect(capture, &[("a", 7), ("b", 3000)]);
        Vec::from_iter(capture.ranges().map(|range| range.duration_ns().exact().unwrap()))
    };
    assert_eq!(times(&captures[0]), times(&captures[1]));
}

#[test]
fn each_capture_gives_the_counters_back() {
    let program = Program::new(Machine::Fake, manual());
    let work = program.work("work", 7);
    for _ in 0..3 {
        program.expect(&program.capture(|| program.run(&work)), &[("work", 7)]);
        until(|| state(&program).live_objects().iter().all(|it| *it == "thread").then_some(()));
    }
    // NVIDIA's library leaks two descriptors in each.
    assert_eq!(state(&program).count("NVPW_Device_GetClockStatus"), 1);
}

#[test]
fn the_summary_has_the_named_metrics_and_the_time_held() {
    for holds in [false, true] {
        let program = Program::new(Machine::Fake, manual().hold(holds));
        let work = program.work("work", 3000);
        program.profiler.request_capture(Request::from(Preset::Triage).metric(GROUPS));
        let capture = until(|| {
            program.run(&work);
            program.profiler.end_frame();
            program.profiler.poll()
        });
        let summary = capture.unwrap().summary().to_string();
        assert!(summary.contains("3,000") && !summary.contains("sfu_pipe"), "{summary}");
        assert_eq!(summary.contains("held"), holds, "{summary}");
    }
}

#[test]
fn nothing_is_kept_of_a_device() {
    let witness = Arc::new(());
    let kept = witness.clone();
    let program = Program::new(Machine::Fake, manual().on_result(move |_| _ = &kept));
    let work = program.work("work", 7);
    program.profiler.request_capture(program.request(&[GROUPS]));
    until(|| {
        program.run(&work);
        program.profiler.end_frame();
        (!program.profiler.progress().is_capturing).then_some(())
    });
    drop((work, program));
    assert_eq!(Arc::strong_count(&witness), 1);
}

/// No call shows that the GPU is waiting, so the hold has to be given up.
#[test]
fn a_frame_may_wait_for_an_event_that_the_host_sets_in_the_next() {
    let program = Program::new(Machine::Fake, manual().hold(true));
    let (gpu, work) = (&program.gpu, program.work("work", 7));
    let mut last = None;
    let mut finish = |next| {
        let Some((event, fence, _pool)) = std::mem::replace(&mut last, next) else { return };
        unsafe { gpu.device.set_event(event) }.unwrap();
        nvperf_scene::Fence::wait(&fence).unwrap();
        unsafe { gpu.device.destroy_event(event, None) };
    };
    let capture = program.capture(|| unsafe {
        use vk::PipelineStageFlags as Stage;
        let event = gpu.device.create_event(&<_>::default(), None).unwrap();
        let pool = gpu.command_pool().unwrap();
        let commands = program.once(&pool, |it| {
            let all = Stage::ALL_COMMANDS;
            gpu.device.cmd_wait_events(it, &[event], Stage::HOST, all, &[], &[], &[]);
            work(it);
        });
        finish(Some((event, gpu.submit(&[commands]).unwrap(), pool)));
    });
    finish(None);
    program.expect(&capture, &[("work", 7)]);
}

#[test]
fn commands_newer_than_ash_are_ranges_and_end_passes() {
    let program = Program::new(Machine::Fake, manual());
    let generate = newer_command(&program, c"vkCmdExecuteGeneratedCommandsEXT");
    let end_rendering = newer_command(&program, c"vkCmdEndRendering2KHR");
    let (work, triangle) = (program.work("work", 7), program.gpu.triangle(Rendering::Dynamic));
    let capture = program.capture(|| {
        program.run(|it| {
            unsafe { triangle.as_ref().unwrap().begin(it) };
            _ = (end_rendering(it), work(it), generate(it));
        })
    });
    let expected = [("render pass 512x512", 0), ("work", 7), ("generated commands", 1000)];
    program.expect(&capture, &expected);
    assert_eq!(unmeasured(&capture), "");
}

#[test]
fn a_command_newer_than_nvperf_is_never_charged_to_a_neighbour_as_exact() {
    let program = Program::new(Machine::Fake, manual());
    let (unknown, work) = (newer_command(&program, c"vkCmdFromTheFuture"), program.work("work", 7));
    let capture = program.capture(|| program.run(|it| _ = (work(it), unknown(it))));
    assert_eq!(qualities(&capture, "work"), [Quality::Estimated(Reason::UnknownCommand); 2]);
    assert_eq!(unmeasured(&capture), "vkCmdFromTheFuture");
}
