//! What probes count, on kernels whose answers are known.

use nvperf::ash::vk::CommandBufferUsageFlags as Usage;
use nvperf::capture::{Line, LineFault, ShaderLines};
use nvperf::intercept::entry_with_lines;
use nvperf::{Capture, Preset, Request};
use nvperf_scene::{Kernel, Rendering, compile_wgsl_with_lines};

use crate::common::until;
use crate::program::{Machine, Program, manual};

const GROUPS: u32 = 4;
const THREADS: u64 = 64 * GROUPS as u64;
/// Every word of the source is this, which is also the loop's bound.
const TURNS: u32 = 5;

fn file(name: &str) -> Vec<u8> {
    std::fs::read(format!("tests/data/spirv/{name}")).unwrap()
}

fn module(name: &str) -> Vec<u32> {
    match name.ends_with(".wgsl") {
        true => compile_wgsl_with_lines(&String::from_utf8(file(name)).unwrap(), name).unwrap(),
        false => file(name).as_chunks().0.iter().map(|it| u32::from_le_bytes(*it)).collect(),
    }
}

fn probing(machine: Machine) -> Program {
    Program::through(entry_with_lines, machine, manual())
}

fn kernel(program: &Program, name: &str) -> Kernel {
    let buffers = [(64 * THREADS, TURNS), (4 * (THREADS + 8), 0)];
    let buffers = buffers.map(|(bytes, word)| program.gpu.buffer(bytes, word).unwrap());
    unsafe { program.gpu.spirv_kernel(&module(name), &buffers.each_ref(), <_>::default()) }.unwrap()
}

fn result_of(thread: u32) -> u32 {
    let stir = |x: u32, _| x.wrapping_mul(747_796_405).wrapping_add(x >> 13);
    let sum = (0..TURNS).fold(6 * TURNS, stir);
    let sum = if thread.is_multiple_of(8) { sum / (sum % 8 + 1) } else { sum };
    sum.wrapping_add(6 * TURNS + (thread ^ 63))
}

/// Checks the results of every frame, with probes or without.
fn captured(program: &Program, name: &str) -> Capture {
    let kernel = kernel(program, name);
    program.capture(|| {
        program.run(|it| unsafe {
            program.gpu.device.cmd_fill_buffer(
                it,
                kernel.buffers()[1].handle(),
                0,
                4 * (THREADS + 8),
                0,
            );
            program.gpu.barrier(it);
            kernel.dispatch(it, [GROUPS, 1, 1]);
        });
        let results = kernel.buffers()[1].read().unwrap();
        assert_eq!(results[8..], Vec::from_iter((0..THREADS as u32).map(result_of)), "{name}");
        assert_eq!(u64::from(results[0]), THREADS, "{name}");
    })
}

/// The line that ends with that word as its comment.
#[track_caller]
fn marked<'a>(shader: &'a ShaderLines, word: &str) -> &'a Line {
    let is_it = |it: &&Line| {
        shader.text_of(it).is_some_and(|it| it.trim_end().ends_with(&format!("// {word}")))
    };
    shader.lines.iter().find(is_it).unwrap_or_else(|| panic!("no {word} in {shader:#?}"))
}

fn counts_are_exact_in_each_language(machine: Machine) {
    let program = probing(machine);
    for name in [
        "known-lines.spv",
        "known-non-semantic.spv",
        "known-hlsl.spv",
        "known-slang.spv",
        "known.wgsl",
    ] {
        let capture = captured(&program, name);
        let [shader] = capture.lines() else { panic!("{name}: {:#?}", capture.lines()) };
        assert_eq!((&shader.refusal, shader.stride), (&None, 1), "{name}");
        let (subgroups, line) = (THREADS / u64::from(shader.lanes), |word| marked(shader, word));
        let sectors = |word| [line(word).counts.sectors, line(word).counts.fewest_sectors];
        assert_eq!(
            ["near", "far", "wide"].map(sectors),
            [[32, 32], [256, 32], [128, 128]],
            "{name}"
        );
        let (banks, atomic) = (&line("banks").counts, &line("atomic").counts);
        assert_eq!([banks.bank_cycles, banks.fewest_bank_cycles], [THREADS, subgroups], "{name}");
        assert_eq!([atomic.atomics, atomic.atomic_addresses], [THREADS, subgroups], "{name}");
        let (runs, turns) = (|word| [line(word).invocations, line(word).runs], u64::from(TURNS));
        let expected =
            [[THREADS, subgroups], [turns * THREADS, turns * subgroups], [32, subgroups]];
        assert_eq!(["near", "stir", "rare"].map(runs), expected, "{name}");
        assert_eq!(
            [line("stir").counts.integer_ops, line("rare").counts.divisions],
            [3 * turns * THREADS, 32],
            "{name}"
        );
        assert!(shader.lines.iter().any(|it| it.time_percent > Some(0.0)), "{name}");
        let hot = capture.hot_lines(shader);
        let fault = |word| hot.iter().find(|it| it.line == line(word)).unwrap().fault;
        let faults = [
            None,
            Some(LineFault::PartUsedSectors),
            Some(LineFault::BankConflicts),
            Some(LineFault::ContendedAtomics),
        ];
        assert_eq!(["wide", "far", "banks", "atomic"].map(fault), faults, "{name}");
    }
}

fn a_module_with_no_lines_is_told_by_loop_and_binding(machine: Machine) {
    let capture = captured(&probing(machine), "known-stripped.spv");
    let lines = &capture.lines()[0].lines;
    let of = |end: &str| {
        lines.iter().find(|it| it.place.ends_with(end)).unwrap_or_else(|| panic!("{lines:#?}"))
    };
    assert_eq!(of("binding 0").counts.sectors, 32 + 256 + 128);
    assert!(of("loop 1").invocations >= u64::from(TURNS) * THREADS);
    assert!(of("main: barriers").time_percent.is_some());
    assert!(format!("{:300}", capture.line_report()).contains("compile with `-g`"));
}

fn a_shader_with_very_many_accesses_has_its_threads_counted_alone(machine: Machine) {
    let program = probing(machine);
    let loads = "sum += data[(sum + thread) % 64];\n".repeat(140);
    let source = format!(
        "@group(0) @binding(0) var<storage, read_write> data: array<u32>;
        @compute @workgroup_size(64) fn main(@builtin(local_invocation_index) thread: u32) {{
            var sum = 0u;
            {loads}
            if thread % 4 == 0 {{
                if thread == 0 {{ return; }}
                sum += 1; // some
            }}
            data[64 + thread] = sum; // rest
        }}"
    );
    let (module, data) =
        (compile_wgsl_with_lines(&source, "long.wgsl"), program.gpu.buffer(512, 1));
    let kernel =
        unsafe { program.gpu.spirv_kernel(&module.unwrap(), &[&data.unwrap()], <_>::default()) }
            .unwrap();
    let capture = program.capture(|| program.run(|it| unsafe { kernel.dispatch(it, [1, 1, 1]) }));
    let shader = &capture.lines()[0];
    assert_eq!(["some", "rest"].map(|it| marked(shader, it).invocations), [15, 63]);
    assert!(format!("{:300}", capture.line_report()).contains("sectors are not counted"));
}

fn reused_and_secondary_command_buffers_are_probed(machine: Machine) {
    let program = probing(machine);
    let (kernel, pool) = (kernel(&program, "known-lines.spv"), program.gpu.command_pool().unwrap());
    let record = |commands, record: &dyn Fn(_)| {
        program.record_as(commands, Usage::empty(), <_>::default(), record)
    };
    let dispatch =
        |it| unsafe { _ = (program.gpu.barrier(it), kernel.dispatch(it, [GROUPS, 1, 1])) };
    let secondary = record(pool.secondary().unwrap(), &dispatch);
    let primary = record(pool.primary().unwrap(), &|it| unsafe {
        program.gpu.device.cmd_execute_commands(it, &[secondary]);
        dispatch(it);
    });
    for _ in 0..2 {
        let capture = program.capture(|| program.submit(&[primary]));
        assert_eq!(marked(&capture.lines()[0], "near").invocations, 2 * THREADS);
        assert!(!capture.summary().to_string().contains("with probes"));
    }
}

fn a_draws_vertices_and_pixels_are_counted(machine: Machine) {
    let program = probing(machine);
    let triangle = program.gpu.triangle(Rendering::Dynamic).unwrap();
    let capture = program.capture(|| {
        program.run(|it| unsafe { _ = (triangle.begin(it), triangle.draw(it), triangle.end(it)) })
    });
    let threads = |stage: &str| {
        let shader = capture.lines().iter().find(|it| it.stage == stage).unwrap();
        shader.lines.iter().map(|it| it.invocations).max().unwrap() as f64
    };
    assert_eq!(threads("vertex"), 3.0);
    assert!((threads("fragment") / (512.0 * 512.0) - 1.0).abs() < 0.02, "{:#?}", capture.lines());
}

fn the_lines_survive_a_file_and_lead_the_summary(machine: Machine) {
    let program = probing(machine);
    let kernel = kernel(&program, "known-non-semantic.spv");
    program.profiler.request_capture(if machine == Machine::Nvidia {
        Preset::Triage.into()
    } else {
        Request::timing()
    });
    let capture = until(|| {
        program.run(|it| unsafe { kernel.dispatch(it, [GROUPS, 1, 1]) });
        program.profiler.end_frame();
        program.profiler.poll()
    })
    .unwrap();
    let summary = capture.summary().to_string();
    assert!(summary.contains("known.comp:25  atomicAdd(result[0], 1); // atomic"), "{summary}");
    let folder = tempfile::tempdir().unwrap();
    capture.save(folder.path().join("a.json")).unwrap();
    assert_eq!(Capture::load(folder.path().join("a.json")).unwrap().lines(), capture.lines());
}

#[test]
fn a_capture_with_counters_knows_that_its_pipelines_have_twins() {
    let program = probing(Machine::Fake);
    let kernel = kernel(&program, "known-lines.spv");
    program.profiler.request_capture(Preset::Triage);
    let frame = || program.run(|it| unsafe { kernel.dispatch(it, [GROUPS, 1, 1]) });
    let capture =
        until(|| (frame(), program.profiler.end_frame(), program.profiler.poll()).2).unwrap();
    assert!(capture.has_twins && capture.engine == nvperf::Engine::Sampled, "{capture}");
}

macro_rules! on_both {
    ($($case:ident)+) => {
        mod lavapipe {
            $(#[test] fn $case() { super::$case(super::Machine::Lavapipe) })+
        }
        mod nvidia {
            $(#[test] #[ignore = "needs an NVIDIA GPU"] fn $case() { super::$case(super::Machine::Nvidia) })+
        }
    };
}

on_both! {
    counts_are_exact_in_each_language
    a_module_with_no_lines_is_told_by_loop_and_binding
    a_shader_with_very_many_accesses_has_its_threads_counted_alone
    reused_and_secondary_command_buffers_are_probed
    a_draws_vertices_and_pixels_are_counted
    the_lines_survive_a_file_and_lead_the_summary
}
