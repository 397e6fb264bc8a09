//! What `nvperf run` costs a program, beside a device of the same program that has no layer.
//!
//! `cargo bench -p nvperf-cli --bench layer [-- time memory live captures devices pipelines]`. `NVPERF` may name
//! another build of the program.
#![allow(clippy::undocumented_unsafe_blocks)]

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use nvperf_scene::ash::vk::{self, CommandBufferUsageFlags as Usage};
use nvperf_scene::{Adapter, Gpu, Rendering};

const ROUNDS: usize = 3;
const TURNS: usize = 30;
const PASSES: usize = 10;
const PIPELINES: u32 = 5000;
/// Each with the options that it is run under.
const LOADS: [(&str, &str); 3] =
    [("10000 draws", ""), ("2000 reused draws", "--ranges draws"), ("200 reused dispatches", "")];
const MODES: [(&str, &str); 4] = [
    ("before a capture", "--after 1e6"),
    ("after a capture", ""),
    ("live", "--live"),
    ("live, each pass", "--live --ranges passes"),
];
const SECOND: Duration = Duration::from_secs(1);

fn median(mut numbers: Vec<f64>) -> f64 {
    numbers.sort_by(f64::total_cmp);
    numbers[numbers.len() / 2]
}

fn resident_megabytes() -> f64 {
    let statm = std::fs::read_to_string("/proc/self/statm").unwrap();
    statm.split(' ').nth(1).unwrap().parse::<f64>().unwrap() * 4096.0 / 1e6
}

fn print_resources() {
    println!("{} {}", resident_megabytes(), std::fs::read_dir("/proc/self/fd").unwrap().count());
}

fn open() -> Gpu {
    Adapter::new(&Default::default()).unwrap().open(&Default::default()).unwrap()
}

/// A function that runs one frame of the load, and gives its time in ms.
fn frame_of(gpu: &Gpu, load: &str) -> impl FnMut() -> f64 {
    let count: usize = load.split(' ').next().unwrap().parse().unwrap();
    let (is_reused, has_draws) = (load.contains("reused"), load.contains("draws"));
    let (triangle, work) = (gpu.triangle(Rendering::RenderPass).unwrap(), gpu.tiny(8).unwrap());
    let (pool, mut is_recorded) = (gpu.command_pool().unwrap(), false);
    let commands = pool.primary().unwrap();
    unsafe { gpu.end(commands) }.unwrap();
    move || unsafe {
        let (start, _pool) = (Instant::now(), &pool);
        if !std::mem::replace(&mut is_recorded, is_reused) {
            let usage = if is_reused { Usage::empty() } else { Usage::ONE_TIME_SUBMIT };
            let info = vk::CommandBufferBeginInfo::default().flags(usage);
            gpu.device.begin_command_buffer(commands, &info).unwrap();
            for _ in 0..PASSES {
                if has_draws {
                    triangle.begin(commands);
                    (0..count / PASSES).for_each(|_| triangle.draw_rows(commands, 1, 2));
                    triangle.end(commands);
                } else {
                    (0..count / PASSES).for_each(|_| work.record(commands));
                    gpu.barrier(commands);
                }
            }
            gpu.end(commands).unwrap();
        }
        gpu.submit(&[commands]).unwrap().wait().unwrap();
        start.elapsed().as_secs_f64() * 1e3
    }
}

/// A function that makes a module and a pipeline with that constant. It gives its time in seconds,
/// and whether the pipeline came from the cache.
fn pipeline_maker(gpu: &Gpu) -> impl Fn(vk::PipelineCache, u32) -> (f64, bool) {
    use vk::DescriptorType as Type;
    let bytes = include_bytes!("../../../tests/data/spirv/blur-lines.spv");
    let code = Vec::from_iter(bytes.as_chunks().0.iter().map(|word| u32::from_le_bytes(*word)));
    let (device, stage) = (&gpu.device, vk::ShaderStageFlags::COMPUTE);
    let sets = [Type::STORAGE_BUFFER, Type::COMBINED_IMAGE_SAMPLER].map(|kind| unsafe {
        let binding =
            vk::DescriptorSetLayoutBinding::default().descriptor_type(kind).descriptor_count(2);
        let bindings = [0, 1].map(|at| binding.binding(at).stage_flags(stage));
        let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
        device.create_descriptor_set_layout(&info, None).unwrap()
    });
    let info = vk::PipelineLayoutCreateInfo::default().set_layouts(&sets);
    let layout = unsafe { device.create_pipeline_layout(&info, None) }.unwrap();
    move |cache, offset| unsafe {
        let (start, data) = (Instant::now(), offset.to_le_bytes());
        let module = device
            .create_shader_module(&vk::ShaderModuleCreateInfo::default().code(&code), None)
            .unwrap();
        let entries = [vk::SpecializationMapEntry { constant_id: 1, offset: 0, size: 4 }];
        let constants = vk::SpecializationInfo::default().map_entries(&entries).data(&data);
        let info =
            vk::PipelineShaderStageCreateInfo::default().stage(stage).module(module).name(c"main");
        let info =
            vk::ComputePipelineCreateInfo::default().stage(info.specialization_info(&constants));
        let mut feedback = vk::PipelineCreationFeedback::default();
        let mut wanted = vk::PipelineCreationFeedbackCreateInfo::default()
            .pipeline_creation_feedback(&mut feedback);
        device
            .create_compute_pipelines(cache, &[info.layout(layout).push_next(&mut wanted)], None)
            .unwrap();
        device.destroy_shader_module(module, None);
        let hit = vk::PipelineCreationFeedbackFlags::APPLICATION_PIPELINE_CACHE_HIT;
        (start.elapsed().as_secs_f64(), feedback.flags.contains(hit))
    }
}

/// Prints the time alone, the ratio and both counts of cache hits: for new pipelines, and for those
/// of a cache that was saved without the layer.
fn make_pipelines(gpus: [&Gpu; 2]) {
    let (makers, mut saved) = (gpus.map(pipeline_maker), Vec::new());
    for is_saved in [false, true] {
        let info = vk::PipelineCacheCreateInfo::default().initial_data(&saved);
        let caches =
            gpus.map(|it| unsafe { it.device.create_pipeline_cache(&info, None) }.unwrap());
        let (mut seconds, mut hits) = ([0.0; 2], [0; 2]);
        for (at, side) in
            (0..PIPELINES).flat_map(|at| [(at, at as usize % 2), (at, 1 - at as usize % 2)])
        {
            // New ones differ, or else the driver's own cache would serve the second.
            let (time, is_hit) =
                makers[side](caches[side], 2 * at + u32::from(side == 1 && !is_saved));
            seconds[side] += time;
            hits[side] += u32::from(is_hit);
        }
        println!("{} {} {} {}", seconds[0], seconds[1] / seconds[0], hits[0], hits[1]);
        saved = unsafe { gpus[0].device.get_pipeline_cache_data(caches[0]) }.unwrap();
    }
}

fn repeat(time: Duration, frame: &mut impl FnMut() -> f64) -> Vec<f64> {
    let start = Instant::now();
    std::iter::from_fn(|| (start.elapsed() < time).then(&mut *frame)).collect()
}

fn until_captured(number: usize, frame: &mut impl FnMut() -> f64) {
    let file = if number == 1 { "capture.json".into() } else { format!("capture-{number}.json") };
    while !Path::new(&file).exists() {
        repeat(SECOND / 100, frame);
    }
}

/// Plays a part under `run`, and prints numbers.
fn program(part: &str, load: &str) {
    let gpu = open();
    let frame = &mut frame_of(&gpu, load);
    match part {
        "frames" | "frames after a capture" => {
            (part != "frames").then(|| until_captured(1, frame));
            // No other thread reads the environment.
            unsafe { std::env::remove_var("VK_INSTANCE_LAYERS") };
            let bare = open();
            let bare_frame = &mut frame_of(&bare, load);
            let turn = |_| {
                let alone = median(repeat(SECOND / 50, bare_frame));
                (alone, median(repeat(SECOND / 50, frame)) / alone)
            };
            let (times, ratios) = (0..TURNS).map(turn).unzip();
            println!("{} {}", median(times), median(ratios));
        }
        "pipelines" => {
            // No other thread reads the environment.
            unsafe { std::env::remove_var("VK_INSTANCE_LAYERS") };
            make_pipelines([&open(), &gpu]);
        }
        "long" => {
            for frames in [20_000, 80_000] {
                (0..frames).for_each(|_| _ = frame());
                print_resources();
            }
        }
        "devices" => {
            for devices in [1, 999] {
                for _ in 0..devices {
                    let gpu = open();
                    let mut frame = frame_of(&gpu, load);
                    (0..4).for_each(|_| _ = frame());
                }
                print_resources();
            }
        }
        captures => {
            repeat(SECOND, frame);
            print_resources();
            for number in 1..=captures.parse().unwrap() {
                // The benchmark presses Enter for each such line.
                println!();
                until_captured(number, frame);
            }
            repeat(SECOND, frame);
            print_resources();
        }
    }
}

fn measure(options: Option<&str>, part: &str, load: &str) -> Vec<f64> {
    let (this, out) = (std::env::current_exe().unwrap(), tempfile::tempdir().unwrap());
    let mut command = Command::new(&this);
    if let Some(options) = options {
        let nvperf = std::env::var("NVPERF").unwrap_or(env!("CARGO_BIN_EXE_nvperf").into());
        command = Command::new(std::path::absolute(nvperf).unwrap());
        command.arg("run").args(options.split_whitespace()).args(["--out", "."]).arg(&this);
    }
    command.args(["program", part, load]).current_dir(&out);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
    let (mut child, mut numbers) = (command.spawn().unwrap(), Vec::new());
    for line in BufReader::new(child.stdout.take().unwrap()).lines() {
        let line = line.unwrap();
        line.is_empty().then(|| writeln!(child.stdin.as_ref().unwrap()).unwrap());
        numbers.extend(line.split_whitespace().map(|it| it.parse::<f64>().unwrap()));
    }
    let is_idle = options.is_some_and(|it| it.contains("--after"));
    assert!(child.wait().unwrap().success() || is_idle, "{command:?} failed");
    numbers
}

fn compare_times() {
    for (load, options) in LOADS {
        let print = |name: &str, options: Option<&str>, part| {
            let round = |_| <[f64; 2]>::try_from(measure(options, part, load)).unwrap().into();
            let (times, ratios) = (0..ROUNDS).map::<(_, _), _>(round).unzip();
            println!("{load}, {name}: {:.3}x of {:.3} ms", median(ratios), median(times));
        };
        print("no layer on either", None, "frames");
        for (name, mode) in &MODES[..if load.contains("reused") { 2 } else { MODES.len() }] {
            let part = if mode.is_empty() { "frames after a capture" } else { "frames" };
            print(name, Some(&format!("{options} {mode}")), part);
        }
    }
}

fn compare_resources(what: &str, options: &str, part: &str, load: &str) {
    let [memory, descriptors, memory_after, descriptors_after] =
        measure(Some(options), part, load).try_into().unwrap();
    println!(
        "{what}: {memory:.1} to {memory_after:.1} MB, {descriptors} to {descriptors_after} descriptors"
    );
}

fn main() {
    let arguments = Vec::from_iter(std::env::args().skip(1).filter(|it| it != "--bench"));
    if let [first, part, load] = &arguments[..]
        && first == "program"
    {
        return program(part, load);
    }
    let is_wanted = |name: &str| arguments.is_empty() || arguments.iter().any(|it| it == name);
    is_wanted("time").then(compare_times);
    if is_wanted("memory") {
        for (load, options) in LOADS {
            let what = format!("{load}, a second after a capture");
            compare_resources(&what, &format!("--wait {options}"), "1", load);
        }
    }
    if is_wanted("live") {
        compare_resources("live, frames 20,000 to 100,000", MODES[3].1, "long", "10 draws");
    }
    if is_wanted("pipelines") {
        let numbers = measure(Some(MODES[0].1), "pipelines", "10 draws");
        for (what, it) in ["new", "from a saved cache"].into_iter().zip(numbers.chunks(4)) {
            let hits = format!("{} cache hits, and {} alone", it[3], it[2]);
            println!("{PIPELINES} pipelines, {what}: {:.3}x of {:.2} s; {hits}", it[1], it[0]);
        }
    }
    is_wanted("captures").then(|| compare_resources("100 captures", "--wait", "100", "10 draws"));
    is_wanted("devices")
        .then(|| compare_resources("1,000 devices", MODES[0].1, "devices", "10 draws"));
}
