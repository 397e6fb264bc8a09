//! What lavapipe lacks and the fake plays: more queues and GPUs, mesh shaders and rays.

use nvperf::Error;
use nvperf::ash::{ext, khr, vk};
use nvperf::intercept::{Detail, Profiler};
use nvperf_scene::{Adapter, DeviceChoice, InstanceOptions, Rendering, SecondQueue};

use crate::common::{GROUPS, PIXELS};
use crate::program::{Machine, Program, manual, unmeasured};

fn run_on(program: &Program, queue: Option<SecondQueue>, record: impl FnOnce(vk::CommandBuffer)) {
    let SecondQueue { queue, family, .. } = queue.unwrap();
    let pool = program.gpu.command_pool_for(family).unwrap();
    unsafe { program.gpu.submit_to(queue, &[program.once(&pool, record)]) }
        .unwrap()
        .wait()
        .unwrap();
}

#[test]
fn a_second_queue_is_measured_and_a_transfer_queue_is_listed() {
    let program = Program::new(Machine::Fake, manual());
    let (gpu, a, b) = (&program.gpu, program.work("a", 7), program.work("b", 11));
    let buffer = gpu.buffer(64, 0).unwrap();
    let capture = program.capture(|| {
        program.run(|it| _ = (a(it), a(it)));
        run_on(&program, gpu.compute_queue, &b);
        run_on(&program, gpu.transfer_queue, |it| unsafe {
            gpu.device.cmd_fill_buffer(it, buffer.handle(), 0, 64, 1);
            gpu.barrier(it);
        });
    });
    program.expect(&capture, &[("a", 7), ("a[1]", 7), ("b", 11)]);
    assert_eq!(capture.range("b").unwrap().queue(), Some("queue 2.0"));
    assert_eq!(unmeasured(&capture), "transfer, video and protected work");
    // They ran one after the other.
    let in_ranges: f64 = capture.ranges().filter_map(|it| it.duration_ns().number()).sum();
    assert_eq!(capture.frame.busy_ns as f64, in_ranges, "{capture}");
    assert!(capture.frame.busy_ns < capture.frame.elapsed_ns);
}

#[test]
fn a_program_with_only_a_compute_queue_is_exact() {
    for is_synchronous in [false, true] {
        let program = Program::new(Machine::Fake, manual());
        program.fake.as_ref().unwrap().0.state().settings.compute_queue_is_synchronous =
            is_synchronous;
        let work = program.work("work", 3000);
        let capture = program.capture(|| run_on(&program, program.gpu.compute_queue, &work));
        program.expect(&capture, &[("work", 3000)]);
    }
}

#[test]
fn two_devices_keep_their_own_ranges() {
    let [one, two] = [(); 2].map(|()| Program::new(Machine::Fake, manual()));
    let (a, b) = (one.work("a", 7), two.work("b", 11));
    two.profiler.request_capture(two.request(&[GROUPS]));
    let frame = || _ = (one.run(&a), two.run(&b), two.profiler.end_frame());
    one.expect(&one.capture(frame), &[("a", 7)]);
    two.expect(&two.capture(frame), &[("b", 11)]);
}

#[test]
fn indirect_mesh_and_ray_commands() {
    let program = Program::new(Machine::Fake, manual().detail(Detail::Draws));
    let (gpu, triangle) = (&program.gpu, program.gpu.triangle(Rendering::RenderPass).unwrap());
    let (work, device) = (program.work("work", 7), &gpu.device);
    let rays = khr::ray_tracing_pipeline::Device::new(&gpu.instance, device);
    let meshes = ext::mesh_shader::Device::new(&gpu.instance, device);
    let info =
        vk::BufferCreateInfo::default().size(12).usage(vk::BufferUsageFlags::INDIRECT_BUFFER);
    unsafe {
        let sizes = device.create_buffer(&info, None).unwrap();
        let info = vk::MemoryAllocateInfo::default().allocation_size(256);
        let memory = device.allocate_memory(&info, None).unwrap();
        device.bind_buffer_memory(sizes, memory, 0).unwrap();
        device
            .map_memory(memory, 0, 12, <_>::default())
            .unwrap()
            .cast::<[u32; 3]>()
            .write([2, 3, 1]);
        let capture = program.capture_of(&[GROUPS, PIXELS], || {
            program.run(|it| {
                work(it);
                device.cmd_dispatch_indirect(it, sizes, 0);
                gpu.barrier(it);
                let table = &Default::default();
                rays.cmd_trace_rays(it, table, table, table, table, 16, 9, 1);
                program.push(it, "pass");
                triangle.begin(it);
                meshes.cmd_draw_mesh_tasks(it, 4, 2, 1);
                triangle.end(it);
                program.pop(it);
            });
        });
        let expected =
            [("work", 7), ("work[1]", 6), ("trace rays", 144), ("pass", 0), ("pass/draw", 0)];
        program.expect(&capture, &expected);
        assert_eq!(
            capture.range("pass/draw").unwrap().value(PIXELS).unwrap().exact(),
            Some(4096.0)
        );
        let sizes_given = capture.ranges().filter_map(|it| it.command()).map(|it| it.size());
        assert!(sizes_given.eq([Some([7, 1, 1]), None, Some([16, 9, 1]), Some([4, 2, 1])]));
        device.destroy_buffer(sizes, None);
        device.free_memory(memory, None);
    }
}

#[test]
fn a_device_needs_the_entry_and_takes_one_profiler() {
    let plain = Adapter::new(&InstanceOptions::default().device(DeviceChoice::Lavapipe)).unwrap();
    let plain = plain.open(&Default::default()).unwrap();
    let program = Program::new(Machine::Lavapipe, manual());
    for device in [&plain.device, &program.gpu.device] {
        assert_eq!(Profiler::new(device.handle(), manual()).unwrap_err(), Error::NotIntercepted);
    }
}
