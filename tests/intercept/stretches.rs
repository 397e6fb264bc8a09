//! A request that improves its answer, as those of `nvperf run` do.

use nvperf::Capture;
use nvperf::ash::vk::CommandBufferUsageFlags as Usage;
use nvperf::intercept::Options;

use crate::common::{GROUPS, until};
use crate::program::{Machine, Program};

fn improving(machine: Machine) -> Program {
    let program = Program::new(machine, Options::default().hold(true).keep_improving(true));
    program.profiler.request_capture(program.request(&[GROUPS]));
    program
}

fn next(program: &Program, mut frame: impl FnMut()) -> Capture {
    until(|| (frame(), program.profiler.poll()).1).unwrap()
}

pub fn a_stretch_has_exact_counts_and_a_sequel(machine: Machine) {
    let program = improving(machine);
    let (a, b) = (program.work("a", 7), program.work("b", 11));
    for _ in 0..2 {
        _ = (program.run(|it| _ = (a(it), b(it))), program.run(&a));
        let stretch = next(&program, || ());
        assert!(stretch.rhythm.is_stretch);
        program.expect(&stretch, &[("a", 7), ("b", 11), ("a[1]", 7)]);
    }
}

pub fn a_frame_of_reused_commands_follows_their_stretch(machine: Machine) {
    let program = improving(machine);
    let (a, b, pool) =
        (program.work("a", 7), program.work("b", 11), program.gpu.command_pool().unwrap());
    let record = |it| _ = (a(it), b(it));
    let commands =
        program.record_as(pool.primary().unwrap(), Usage::empty(), <_>::default(), record);
    let mut capture = next(&program, || program.submit(&[commands]));
    let counts = Vec::from_iter(capture.ranges().filter_map(|it| it.value(GROUPS)?.exact()));
    assert!(
        capture.rhythm.is_stretch && counts.starts_with(&[7.0, 11.0]) == program.has_counters(),
        "{capture}"
    );
    while capture.rhythm.is_stretch {
        capture = next(&program, || program.submit(&[commands]));
    }
    program.expect(&capture, &[("a", 7), ("b", 11)]);
}
