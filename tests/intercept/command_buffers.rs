//! Labels, and the ways that command buffers are recorded and submitted.

use nvperf::ash::vk::{self, CommandBufferUsageFlags as Usage};
use nvperf::intercept::Detail;

use crate::common::paths;
use crate::program::{Machine, Program, manual, unmeasured};

pub fn each_dispatch_is_a_range_with_its_size_and_shader(machine: Machine) {
    let program = Program::new(machine, manual());
    let (small, large) = (program.work("small", 7), program.work("large", 3000));
    let unnamed = program.work("", 5);
    let capture = program.capture(|| program.run(|it| _ = (small(it), large(it), unnamed(it))));
    let commands: Vec<_> = capture.ranges().map(|range| range.command().unwrap()).collect();
    let shader = commands[2].shader().unwrap();
    program.expect(&capture, &[("small", 7), ("large", 3000), (shader, 5)]);
    assert_eq!(commands[2].to_string(), format!("vkCmdDispatch 5 x 1 x 1, {shader}"));
    assert_ne!(commands[1].shader(), Some(shader));
    assert_eq!(unmeasured(&capture), "");
    let [small, large] = ["small", "large"].map(|it| capture.range(it).unwrap());
    if machine == Machine::Lavapipe {
        let end = small.start_ns().unwrap() + small.duration_ns().number().unwrap() as u64;
        assert_eq!(Some(end), large.start_ns(), "they share a boundary");
    }
}

pub fn labels_nest_and_span_buffers_and_submits(machine: Machine) {
    let program = Program::new(machine, manual());
    let (a, b, queue) = (program.work("a", 7), program.work("b", 11), program.gpu.queue);
    let capture = program.capture(|| unsafe {
        let label = vk::DebugUtilsLabelEXT::default().label_name(c"queue");
        program.labels.queue_begin_debug_utils_label(queue, &label);
        let pool = program.gpu.command_pool().unwrap();
        let first = program.once(&pool, |it| {
            program.push(it, "across");
            program.labelled(it, "only one", || a(it));
            program.labelled(it, "no work", || ());
        });
        let second = program.once(&pool, |it| program.labelled(it, "", || b(it)));
        program.submit(&[first, second]);
        let third = program.once(&pool, |it| _ = (b(it), program.pop(it), a(it)));
        let infos = [vk::CommandBufferSubmitInfo::default().command_buffer(third)];
        let batch = vk::SubmitInfo2::default().command_buffer_infos(&infos);
        program.gpu.device.queue_submit2(queue, &[batch], vk::Fence::null()).unwrap();
        program.labels.queue_end_debug_utils_label(queue);
        program.gpu.device.queue_wait_idle(queue).unwrap();
    });
    let expected = [
        ("queue", 36),
        ("queue/across", 29),
        ("queue/across/only one", 7),
        ("queue/across/b", 11),
        ("queue/across/b[1]", 11),
        ("queue/a", 7),
    ];
    program.expect(&capture, &expected);
    let named = capture.range("queue/across/only one").unwrap();
    assert_eq!(named.command().unwrap().size(), Some([7, 1, 1]));
}

pub fn unbalanced_labels_are_listed(machine: Machine) {
    let program = Program::new(machine, manual());
    let work = program.work("work", 7);
    program.run(|it| program.push(it, "from the last frame"));
    let capture = program.capture(|| {
        // Two buffers, since Mesa 22 crashes on a push that follows another buffer's pop.
        program.run(|it| _ = (work(it), program.pop(it)));
        program.run(|it| _ = (program.push(it, "from the last frame"), work(it)));
    });
    program.expect(&capture, &[("work", 7), ("work[1]", 7)]);
    assert_eq!(unmeasured(&capture), "labels that end in another frame, or never");
}

pub fn without_labels_command_buffers_are_the_ranges(machine: Machine) {
    let program = Program::new(machine, manual().detail(Detail::Labels));
    let work = program.work("work", 7);
    let capture = program.capture(|| {
        program.run(|it| _ = (program.name(it, "shadows"), work(it), work(it)));
        program.run(&work);
    });
    program.expect(&capture, &[("shadows", 14), ("command buffer", 7)]);
    let frame = || program.run(|it| _ = (work(it), program.labelled(it, "label", || work(it))));
    program.expect(&program.capture(frame), &[("label", 7)]);
}

pub fn secondaries(machine: Machine) {
    let program = Program::new(machine, manual());
    let (a, b, gpu) = (program.work("a", 7), program.work("b", 11), &program.gpu);
    let capture = program.capture(|| {
        let pool = gpu.command_pool().unwrap();
        let [plain, simultaneous] =
            [Usage::ONE_TIME_SUBMIT, Usage::SIMULTANEOUS_USE].map(|usage| {
                program.record_as(pool.secondary().unwrap(), usage, <_>::default(), |it| {
                    _ = (a(it), b(it))
                })
            });
        program.run(|it| unsafe {
            program.labelled(it, "plain", || gpu.device.cmd_execute_commands(it, &[plain]));
            gpu.device.cmd_execute_commands(it, &[simultaneous, simultaneous]);
            a(it);
        });
    });
    let expected =
        [("plain", 18), ("plain/a", 7), ("plain/b", 11), ("execute commands", 36), ("a", 7)];
    program.expect(&capture, &expected);
    assert!(unmeasured(&capture).contains("simultaneous-use secondary"));
}

pub fn recorded_once_and_reused(machine: Machine) {
    for usage in [Usage::empty(), Usage::SIMULTANEOUS_USE] {
        let program = Program::new(machine, manual());
        let (a, b) = (program.work("a", 7), program.work("b", 11));
        let pool = program.gpu.command_pool().unwrap();
        let commands = program
            .record_as(pool.primary().unwrap(), usage, <_>::default(), |it| _ = (a(it), b(it)));
        (0..3).for_each(|_| program.submit(&[commands]));
        program.profiler.end_frame();
        let capture =
            program.capture(|| _ = (program.submit(&[commands]), program.submit(&[commands])));
        program.expect(&capture, &[("a", 7), ("b", 11), ("a[1]", 7), ("b[1]", 11)]);
    }
}

pub fn twice_in_one_submit(machine: Machine) {
    let program = Program::new(machine, manual());
    let (work, pool) = (program.work("work", 7), program.gpu.command_pool().unwrap());
    let usage = Usage::SIMULTANEOUS_USE;
    let commands = program.record_as(pool.primary().unwrap(), usage, <_>::default(), &work);
    let capture = program.capture(|| program.submit(&[commands, commands]));
    program.expect(&capture, &[("work", 7)]);
    assert!(unmeasured(&capture).contains("still running"));
}

pub fn recorded_a_frame_ahead_or_never_submitted(machine: Machine) {
    let program = Program::new(machine, manual());
    let (work, never) = (program.work("work", 7), program.work("never", 11));
    let record = || {
        let pool = program.gpu.command_pool().unwrap();
        program.once(&pool, &never);
        (program.once(&pool, &work), pool)
    };
    let mut next = record();
    let capture = program.capture(|| {
        let (commands, _pool) = std::mem::replace(&mut next, record());
        program.submit(&[commands]);
    });
    program.expect(&capture, &[("work", 7)]);
}

pub fn eight_threads(machine: Machine) {
    let program = Program::new(machine, manual());
    let works: Vec<_> = (1..=8).map(|groups| program.work(&groups.to_string(), groups)).collect();
    let capture = program.capture(|| {
        let recorded: Vec<_> = std::thread::scope(|scope| {
            let record = |work| {
                let pool = program.gpu.command_pool().unwrap();
                (program.once(&pool, work), pool)
            };
            let threads =
                Vec::from_iter(works.iter().map(|work| scope.spawn(move || record(work))));
            threads.into_iter().map(|thread| thread.join().unwrap()).collect()
        });
        program.submit(&Vec::from_iter(recorded.iter().map(|(commands, _)| *commands)));
    });
    let names = paths(&capture);
    assert_eq!(names.concat(), "12345678");
    program.expect(&capture, &Vec::from_iter(names.iter().map(String::as_str).zip(1..)));
}

pub fn the_programs_own_queries_are_untouched(machine: Machine) {
    let program = Program::new(machine, manual());
    let (work, device) = (program.work("work", 7), &program.gpu.device);
    let info = vk::QueryPoolCreateInfo::default()
        .query_type(vk::QueryType::PIPELINE_STATISTICS)
        .pipeline_statistics(vk::QueryPipelineStatisticFlags::COMPUTE_SHADER_INVOCATIONS);
    let pool = unsafe { device.create_query_pool(&info.query_count(1), None) }.unwrap();
    let capture = program.capture(|| unsafe {
        program.run(|it| {
            device.cmd_reset_query_pool(it, pool, 0, 1);
            device.cmd_begin_query(it, pool, 0, <_>::default());
            _ = (work(it), work(it));
            device.cmd_end_query(it, pool, 0);
        });
        let mut result = [[0_u64; 2]];
        let flags = vk::QueryResultFlags::TYPE_64 | vk::QueryResultFlags::WITH_AVAILABILITY;
        device.get_query_pool_results(pool, 0, &mut result, flags).unwrap();
        assert_eq!(result[0][0], 2 * 7 * 256);
    });
    program.expect(&capture, &[("work", 7), ("work[1]", 7)]);
    unsafe { device.destroy_query_pool(pool, None) };
}
