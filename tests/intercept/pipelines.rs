//! Which pipelines a range ran, and what they call it.

use nvperf::Range;
use nvperf::ash::vk::{self, CommandBufferUsageFlags as Usage};
use nvperf::ash::{ext, khr};
use nvperf::intercept::Detail;
use nvperf_scene::{Adapter, DeviceChoice, DeviceOptions, Gpu, InstanceOptions, Rendering};

use crate::common::paths;
use crate::program::{Machine, Program, manual};

fn names(range: Option<Range<'_>>) -> Vec<&str> {
    range.unwrap().pipelines().map(|it| it.name.as_str()).collect()
}

pub fn a_range_has_its_pipelines_with_the_most_used_first(machine: Machine) {
    for detail in [Detail::Labels, Detail::Passes] {
        let program = Program::new(machine, manual().detail(detail));
        let (a, b) = (program.work("a", 7), program.work("b", 11));
        let capture = program.capture(|| {
            program.run(|it| {
                program.labelled(it, "both", || _ = (a(it), b(it), b(it)));
                program.labelled(it, "one", || a(it));
            })
        });
        assert_eq!(
            [names(capture.range("both")), names(capture.range("one"))],
            [&["b", "a"][..], &["a"]]
        );
        let shader = &capture.pipelines()[0].shaders[0];
        assert_eq!((&*shader.stage, shader.workgroup_size), ("compute", Some([256, 1, 1])));
        assert_eq!(shader.spirv().unwrap()[0], 0x0723_0203);
    }
}

pub fn a_name_may_come_after_the_recording(machine: Machine) {
    let program = Program::new(machine, manual());
    let (work, pool) = (program.gpu.tiny(7).unwrap(), program.gpu.command_pool().unwrap());
    let record = |it| unsafe { work.record(it) };
    let commands =
        program.record_as(pool.primary().unwrap(), Usage::empty(), <_>::default(), record);
    for name in ["late", "later"] {
        program.name(work.kernel().pipeline(), name);
        assert_eq!(paths(&program.capture(|| program.submit(&[commands]))), [name]);
    }
}

pub fn a_render_pass_is_named_by_what_it_draws_with(machine: Machine) {
    let program = Program::new(machine, manual());
    let [sky, sea] = ["sky", "sea"].map(|name| {
        let triangle = program.gpu.triangle(Rendering::Dynamic).unwrap();
        program.name(triangle.pipeline(), name);
        triangle
    });
    let capture = program.capture(|| {
        program.run(|it| unsafe {
            sky.begin(it);
            [&sky, &sea, &sea].iter().for_each(|triangle| triangle.draw_rows(it, 1, 1));
            sky.end(it);
            program.gpu.barrier(it);
            // The pipeline is still bound.
            sea.begin(it);
            program.gpu.device.cmd_draw(it, 3, 1, 0, 0);
            sea.end(it);
        })
    });
    assert_eq!(paths(&capture), ["render pass 512x512: sea", "render pass 512x512: sea[1]"]);
    assert_eq!([0, 1].map(|at| names(capture.ranges().nth(at))), [&["sea", "sky"][..], &["sea"]]);
}

pub fn a_render_pass_tells_which_of_its_pipelines_costs_most(machine: Machine) {
    let program = Program::new(machine, manual());
    let [sky, sea] = ["sky", "sea"].map(|name| {
        let triangle = program.gpu.triangle(Rendering::Dynamic).unwrap();
        program.name(triangle.pipeline(), name);
        triangle
    });
    // The one with fewer draws has 50 times the pixels.
    let draw = |it| unsafe {
        for _ in 0..2 {
            (0..40).for_each(|_| sea.draw_rows(it, 1, 2));
            (0..4).for_each(|_| sky.draw(it));
        }
    };
    let record = |it| unsafe { _ = (sky.begin(it), draw(it), sky.end(it)) };
    let pool = program.gpu.command_pool().unwrap();
    let reused = program.record_as(pool.primary().unwrap(), Usage::empty(), <_>::default(), record);
    let with_secondary = |it| unsafe {
        let mut rendering = vk::CommandBufferInheritanceRenderingInfo::default()
            .color_attachment_formats(&[vk::Format::R8G8B8A8_UNORM])
            .rasterization_samples(vk::SampleCountFlags::TYPE_1);
        let inherited = vk::CommandBufferInheritanceInfo::default().push_next(&mut rendering);
        let inner = sky.secondary(&pool).unwrap();
        program.record_as(inner, Usage::RENDER_PASS_CONTINUE, inherited, draw);
        sky.begin_for_secondaries(it);
        program.gpu.device.cmd_execute_commands(it, &[inner]);
        sky.end(it);
    };
    let frames: [&dyn Fn(); 3] =
        [&|| program.run(record), &|| program.submit(&[reused]), &|| program.run(with_secondary)];
    for (number, frame) in frames.into_iter().enumerate() {
        let capture = program.capture(frame);
        assert_eq!(paths(&capture), ["render pass 512x512: sea"], "{number}: {capture}");
        let shares = capture.ranges().next().unwrap().pipeline_shares();
        let [(first, most), (_, rest)] = shares[..] else { panic!("{number}: {shares:?}") };
        assert!((most + rest - 1.0).abs() < 1e-9);
        // Only a GPU's times follow the pixels.
        assert!(machine != Machine::Nvidia || first.name == "sky", "{number}: {most}");
    }
}

/// Keeps `live` numbers in registers, and an array of `words` that it indexes by a computed value.
fn hungry(live: u32, words: u32) -> String {
    let each = |line: &dyn Fn(u32) -> String| (0..live).map(line).collect::<String>();
    format!(
        "@group(0) @binding(0) var<storage, read_write> io: u32;
         @compute @workgroup_size(128) fn main(@builtin(local_invocation_index) i: u32) {{
             var table: array<u32, {words}>; {}
             for (var round = 0u; round < io; round++) {{ table[(x0 + round) % {words}u] += i; {} }}
             if table[i % {words}u] {} == 1u << 30u {{ io = 2u; }}
         }}",
        each(&|n| format!("var x{n} = i * {n}u + 1u;")),
        each(&|n| format!("x{n} = x{n} * x{} + round;", (n + 1) % live)),
        each(&|n| format!("+ x{n}")),
    )
}

#[test]
#[ignore = "needs an NVIDIA GPU"]
fn registers_and_local_memory_are_the_drivers() {
    const NAMES: [&str; 2] = ["Register Count", "Local Memory Size"];
    let sources = Vec::from_iter((0..10).map(|at| hungry(2 + 12 * at, 1 + at % 2 * 32 * at)));
    let program = Program::new(Machine::Nvidia, manual());
    let build = |gpu: &Gpu, flags| {
        let buffer = gpu.buffer(4, 2).unwrap();
        Vec::from_iter(
            sources.iter().map(|it| unsafe { gpu.kernel(it, &[&buffer], flags) }.unwrap()),
        )
    };
    let kernels = build(&program.gpu, <_>::default());
    let capture = program.capture(|| {
        program.run(|it| kernels.iter().for_each(|kernel| unsafe { kernel.dispatch(it, [1; 3]) }))
    });

    // A device that the profiler knows nothing of.
    let adapter = Adapter::new(&InstanceOptions::default().device(DeviceChoice::Nvidia)).unwrap();
    let bare =
        adapter.open(&DeviceOptions::default().pipeline_executable_properties(true)).unwrap();
    let driver = khr::pipeline_executable_properties::Device::new(&bare.instance, &bare.device);
    let mut seen = Vec::new();
    let own = build(&bare, vk::PipelineCreateFlags::CAPTURE_STATISTICS_KHR);
    for (kernel, range) in own.iter().zip(capture.ranges()) {
        let info = vk::PipelineExecutableInfoKHR::default().pipeline(kernel.pipeline());
        let all = unsafe { driver.get_pipeline_executable_statistics(&info) }.unwrap();
        let truth = NAMES.map(|name| {
            let found = all.iter().find(|it| it.name_as_c_str().unwrap().to_str() == Ok(name));
            f64::from(unsafe { found.unwrap().value.u64 } as u32)
        });
        let shader = &range.pipelines().next().unwrap().shaders[0];
        println!("{truth:?}, {}", shader.occupancy.as_ref().unwrap());
        assert_eq!(NAMES.map(|name| shader.statistic(name).unwrap()), truth);
        seen.push(truth);
    }
    assert!(seen.len() == 10 && seen[9][0] > 100.0 && seen[9][1] >= 1024.0 && seen[8][1] == 0.0);
}

/// As vkd3d-proton does, with a cache that it saved in an earlier run.
#[test]
#[ignore = "needs an NVIDIA GPU"]
fn pipelines_come_from_a_saved_cache_by_their_modules_identifiers() {
    // `layout(local_size_x = width) in; void main() {}`
    #[rustfmt::skip]
    let code = |width| [
        0x0723_0203, 0x1_0000, 0, 5, 0, 0x2_0011, 1, 0x3_000e, 0, 1, 0x5_000f, 5, 1, 0x6e69_616d, 0,
        0x6_0010, 1, 17, width, 1, 1, 0x2_0013, 2, 0x3_0021, 3, 2,
        0x5_0036, 2, 1, 0, 3, 0x2_00f8, 4, 0x1_00fd, 0x1_0038,
    ];
    let make = |gpu: &Gpu, cache, stage: vk::PipelineShaderStageCreateInfo, flags| unsafe {
        let layout = gpu.device.create_pipeline_layout(&<_>::default(), None).unwrap();
        let stage = stage.stage(vk::ShaderStageFlags::COMPUTE).name(c"main");
        let info =
            vk::ComputePipelineCreateInfo::default().stage(stage).layout(layout).flags(flags);
        gpu.device.create_compute_pipelines(cache, &[info], None).unwrap()[0]
    };
    let program = Program::new(Machine::Nvidia, manual());
    let adapter = Adapter::new(&InstanceOptions::default().device(DeviceChoice::Nvidia)).unwrap();
    let bare = adapter.open(&DeviceOptions::default().module_identifiers(true)).unwrap();
    let (device, driver) = (
        &program.gpu.device,
        ext::shader_module_identifier::Device::new(&bare.instance, &bare.device),
    );
    let pipelines = unsafe {
        let cache = bare.device.create_pipeline_cache(&<_>::default(), None).unwrap();
        let identifiers = [17, 19].map(code).map(|code| {
            let info = vk::ShaderModuleCreateInfo::default().code(&code);
            let module = bare.device.create_shader_module(&info, None).unwrap();
            let stage = vk::PipelineShaderStageCreateInfo::default().module(module);
            make(&bare, cache, stage, <_>::default());
            let mut identifier = vk::ShaderModuleIdentifierEXT::default();
            (driver.fp().get_shader_module_identifier_ext)(
                driver.device(),
                module,
                &mut identifier,
            );
            identifier
        });
        let saved = bare.device.get_pipeline_cache_data(cache).unwrap();
        let info = vk::PipelineCacheCreateInfo::default().initial_data(&saved);
        let cache = device.create_pipeline_cache(&info, None).unwrap();
        identifiers.map(|it| {
            let mut link = vk::PipelineShaderStageModuleIdentifierCreateInfoEXT::default()
                .identifier(it.identifier_as_slice());
            let stage = vk::PipelineShaderStageCreateInfo::default().push_next(&mut link);
            make(
                &program.gpu,
                cache,
                stage,
                vk::PipelineCreateFlags::FAIL_ON_PIPELINE_COMPILE_REQUIRED,
            )
        })
    };
    let dispatch = |it, pipeline| unsafe {
        device.cmd_bind_pipeline(it, vk::PipelineBindPoint::COMPUTE, pipeline);
        device.cmd_dispatch(it, 1, 1, 1);
    };
    let capture = program.capture(|| program.run(|it| _ = pipelines.map(|one| dispatch(it, one))));
    let [one, other] = capture.pipelines()[..] else { panic!("{capture}") };
    println!("{one:?}");
    assert_ne!(one.hash, other.hash);
}
