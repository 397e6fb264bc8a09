//! Where frames end.

use nvperf::ash::vk;
use nvperf::intercept::{FrameEnd, Options};
use nvperf::sdk::cpu_clock_ns;

use crate::common::{GROUPS, paths, until};
use crate::program::{Machine, Program, manual};

pub fn auto_finds_the_cycle_of_submits(machine: Machine) {
    let program = Program::new(machine, Options::default().hold(true));
    let (upload, a, b) = (program.work("upload", 1), program.work("a", 7), program.work("b", 11));
    (0..5).for_each(|_| program.run(&upload));
    let capture = program.capture(|| [&a, &a, &b].into_iter().for_each(|work| program.run(work)));
    // Where the cycle is cut depends on the host's pauses.
    let mut names = paths(&capture);
    let counts = names.iter().map(|name| (name.as_str(), if name == "b" { 11 } else { 7 }));
    program.expect(&capture, &Vec::from_iter(counts));
    names.sort();
    assert_eq!(names, ["a", "a[1]", "b"]);
}

pub fn frame_boundaries_outrank_the_cycle(machine: Machine) {
    let program = Program::new(machine, Options::default());
    let (work, gpu) = (program.work("work", 7), &program.gpu);
    let capture = program.capture(|| unsafe {
        _ = (program.run(&work), program.run(&work));
        let mut end = vk::FrameBoundaryEXT::default().flags(vk::FrameBoundaryFlagsEXT::FRAME_END);
        let batch = vk::SubmitInfo::default().push_next(&mut end);
        gpu.device.queue_submit(gpu.queue, &[batch], vk::Fence::null()).unwrap();
    });
    program.expect(&capture, &[("work", 7), ("work[1]", 7)]);
    // No driver here has the extension, and each skips a structure that it does not know.
    let messages = gpu.messages.take();
    assert!(messages.iter().all(|it| it.contains("pNext")), "{messages:?}");
}

pub fn waits_and_counted_submits_end_frames(machine: Machine) {
    let three = FrameEnd::Submits(3.try_into().unwrap());
    let expected = [("work", 7), ("work[1]", 7), ("work[2]", 7)];
    for (end, ranges) in [(FrameEnd::Wait, 1), (three, 3)] {
        let program = Program::new(machine, Options::default().frame_end(end).skip_frames(9));
        let work = program.work("work", 7);
        program.expect(&program.capture(|| program.run(&work)), &expected[..ranges]);
        assert!(program.profiler.progress().frames > 9);
    }
}

pub fn work_that_runs_once(machine: Machine) {
    let (sender, results) = std::sync::mpsc::channel();
    let options = Options::default().on_result(move |result| sender.send(result).unwrap());
    let program = Program::new(machine, options.frame_end(FrameEnd::All));
    program.profiler.request_capture(program.request(&[GROUPS]));
    let (a, b) = (program.work("a", 7), program.work("b", 11));
    program.run(|it| _ = (a(it), b(it)));
    drop((a, b, program));
    let capture = results.try_recv().unwrap().unwrap();
    assert_eq!(paths(&capture), ["a", "b"]);
    let counts: Vec<_> = capture.ranges().filter_map(|it| it.value(GROUPS)?.exact()).collect();
    assert_eq!(
        counts,
        if machine == Machine::Lavapipe { &[][..] } else { &[7.0, 11.0] },
        "{capture}"
    );
}

pub fn a_frame_unlike_the_first_is_passed_over(machine: Machine) {
    let program = Program::new(machine, manual().hold(true));
    let (works, mut frame) = ([program.work("a", 7), program.work("b", 11)], 0);
    let capture = program.capture(|| _ = (program.run(&works[frame % 2]), frame += 1));
    let name = &paths(&capture)[0];
    program.expect(&capture, &[(name, if name == "a" { 7 } else { 11 })]);
}

pub fn live_mode(machine: Machine) {
    let program = Program::new(machine, manual());
    // A range much shorter than a sample shares its counts with the idle time around it.
    let groups = if machine == Machine::Nvidia { 1_000_000 } else { 3000 };
    let work = program.work("work", groups);
    program.profiler.start_live(program.request(&[GROUPS]));
    for _ in 0..20 {
        let frame = until(|| {
            _ = (program.run(&work), program.profiler.end_frame());
            program.profiler.poll_live()
        });
        assert_eq!(paths(&frame), ["work"]);
    }
    let latest = program.profiler.latest().unwrap();
    assert_eq!((&*latest.rows[0].name, &*latest.rows[0].path), ("work", "work"));
    if program.has_counters() {
        let smoothed = latest.rows[0].values[0].number().unwrap();
        assert!((smoothed / f64::from(groups) - 1.0).abs() < 0.25, "{smoothed}");
    }
    program.profiler.stop_live();
    program.expect(&program.capture(|| program.run(&work)), &[("work", groups.into())]);
}

pub fn a_profiler_outlives_its_device(machine: Machine) {
    let program = Program::new(machine, manual().hold(true));
    let (work, profiler) = (program.work("work", 7), program.profiler.clone());
    profiler.request_capture(program.request(&[GROUPS]).repeat(100));
    (0..3).for_each(|_| _ = (program.run(&work), profiler.end_frame()));
    assert!(profiler.progress().is_capturing);
    drop((work, program));
    profiler.end_frame();
    assert!(profiler.progress().has_ended && profiler.poll_live().is_none());
}

pub fn a_frame_lies_between_its_submit_and_its_wait_on_the_cpus_clock(machine: Machine) {
    let program = Program::new(machine, manual());
    let work = program.work("work", 3000);
    let mut spans = Vec::new();
    let capture = program.capture(|| {
        let before = cpu_clock_ns().unwrap();
        program.run(&work);
        spans.push((before, cpu_clock_ns().unwrap()));
    });
    let (start, calibration) = (capture.frame.cpu_start_ns(), capture.frame.calibration.unwrap());
    let start = start.unwrap() + capture.range("work").unwrap().start_ns().unwrap();
    let (before, after) = *spans.iter().rfind(|(before, _)| *before < start).unwrap_or(&spans[0]);
    println!("{} ns after the recording began, by {calibration:?}", start.abs_diff(before));
    // The fake's clock moves only with its work.
    assert!(machine == Machine::Fake || (before..after).contains(&start), "{start} in {spans:?}");
}
