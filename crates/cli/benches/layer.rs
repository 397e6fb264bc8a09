//! What `nvperf run` costs a program of 10,000 draws a frame, beside the same program alone.
//!
//! `cargo bench -p nvperf-cli --bench layer`. `NVPERF` may name another build of the program.
#![allow(clippy::undocumented_unsafe_blocks)]

use std::process::Command;
use std::time::Instant;

use nvperf_scene::ash::vk;
use nvperf_scene::{Adapter, Rendering};

const DRAWS: usize = 10_000;
const PASSES: usize = 10;
const ROUNDS: usize = 3;
const MODES: [(&str, &str); 3] =
    [("idle", "--after 1e6"), ("live", "--live"), ("live, each pass", "--live --ranges passes")];

fn median(mut numbers: Vec<f64>) -> f64 {
    numbers.sort_by(f64::total_cmp);
    numbers[numbers.len() / 2]
}

fn resident_megabytes() -> f64 {
    let statm = std::fs::read_to_string("/proc/self/statm").unwrap();
    statm.split(' ').nth(1).unwrap().parse::<f64>().unwrap() * 4096.0 / 1e6
}

/// Prints the median ms of a frame and ns of a command, and the MB after a fifth and at the end.
fn program(frames: usize, draws: usize) {
    let gpu = Adapter::new(&Default::default()).unwrap().open(&Default::default()).unwrap();
    let (triangle, pool) =
        (gpu.triangle(Rendering::RenderPass).unwrap(), gpu.command_pool().unwrap());
    let commands = pool.primary().unwrap();
    let once =
        vk::CommandBufferBeginInfo::default().flags(vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT);
    let (mut times, mut early) = (vec![(1.0, 1.0); frames], 0.0);
    unsafe { gpu.end(commands) }.unwrap();
    for (frame, time) in times.iter_mut().enumerate() {
        let start = Instant::now();
        unsafe {
            gpu.device.begin_command_buffer(commands, &once).unwrap();
            for _ in 0..PASSES {
                triangle.begin(commands);
                (0..draws / PASSES).for_each(|_| triangle.draw_rows(commands, 1, 2));
                triangle.end(commands);
            }
            gpu.end(commands).unwrap();
            let recording = start.elapsed().as_secs_f64();
            gpu.submit(&[commands]).unwrap().wait().unwrap();
            // Each draw binds its pipeline too.
            *time = (start.elapsed().as_secs_f64() * 1e3, recording * 1e9 / (2 * draws) as f64);
        }
        if frame == frames / 5 {
            early = resident_megabytes();
        }
    }
    let late = resident_megabytes();
    let (frame, command) = times.into_iter().skip(frames / 5).unzip();
    println!("{} {} {early} {late}", median(frame), median(command));
}

fn measure(options: Option<&str>, frames: usize, draws: usize) -> Vec<f64> {
    let (this, out) = (std::env::current_exe().unwrap(), tempfile::tempdir().unwrap());
    let mut command = Command::new(&this);
    if let Some(options) = options {
        command =
            Command::new(std::env::var("NVPERF").unwrap_or(env!("CARGO_BIN_EXE_nvperf").into()));
        command.arg("run").args(options.split(' ')).arg("--out").args([out.path(), &this]);
    }
    let output =
        command.args(["program", &frames.to_string(), &draws.to_string()]).output().unwrap();
    assert!(
        !options.is_some_and(|it| it.contains("live")) || output.status.success(),
        "{output:?}"
    );
    String::from_utf8_lossy(&output.stdout)
        .split_whitespace()
        .map(|it| it.parse().unwrap())
        .collect()
}

fn main() {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    if let [_, frames, draws] = &arguments[..] {
        return program(frames.parse().unwrap(), draws.parse().unwrap());
    }
    let all = [None].into_iter().chain(MODES.map(|(_, options)| Some(options)));
    let round = |_| Vec::from_iter(all.clone().map(|options| measure(options, 200, DRAWS)));
    let rounds: Vec<_> = (0..ROUNDS).map(round).collect();
    let figure = |mode: usize, at: usize| median(rounds.iter().map(|it| it[mode][at]).collect());
    println!("alone: {:.3} ms a frame, {:.1} ns a command", figure(0, 0), figure(0, 1));
    for (mode, (name, _)) in (1..).zip(MODES) {
        let (ratio, added) = (figure(mode, 0) / figure(0, 0), figure(mode, 1) - figure(0, 1));
        println!("{name}: {ratio:.3}x the frame time, {added:.1} ns more a command");
    }
    let long = measure(Some(MODES[2].1), 100_000, PASSES);
    println!("live: {:.1} MB at frame 20,000, {:.1} MB at frame 100,000", long[2], long[3]);
}
