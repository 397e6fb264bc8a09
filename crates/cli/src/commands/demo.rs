//! `nvperf demo`

use std::path::PathBuf;

use nvperf::monitor::Monitor;
use nvperf::report::Format;
use nvperf::vulkan::Recorder;
use nvperf::{Capture, Preset, Request, Sdk};
use nvperf_scene::ash::vk;
use nvperf_scene::{Demo, InstanceOptions};

use crate::exit::{Outcome, Stop};
use crate::rig::{Rig, RigError};
use crate::{output, progress};

const REPEATS: u64 = 5;

/// Profile the built-in scene, and write capture.json and report.html
#[derive(clap::Args)]
#[command(after_help = "It takes the median of five triage captures. Without an NVIDIA GPU or \
NVIDIA's library it measures durations alone, on any Vulkan device.")]
pub struct Arguments {
    /// The folder to write to, created if need be
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
}

pub fn run(Arguments { out }: Arguments) -> Outcome {
    std::fs::create_dir_all(&out).map_err(|error| {
        Stop::bad_input(format!("cannot create the folder {}: {error}", out.display()))
    })?;
    let sdk = Sdk::load();
    let mut rig = Rig::open(sdk.as_ref().ok(), InstanceOptions::default()).map_err(Stop::unable)?;
    if let (Err(error), true) = (&sdk, rig.gpu.is_nvidia()) {
        output::tell("warning", error);
    }
    let capture = profile(&mut rig).map_err(Stop::unable)?;

    let (file, page) = (out.join("capture.json"), out.join("report.html"));
    capture
        .save(&file)
        .and_then(|()| Format::Html.save(&capture, &page))
        .map_err(Stop::bad_input)?;
    output::text(&capture)?;
    output::write(|out| writeln!(out, "\nWrote {} and {}", file.display(), page.display()))
}

fn profile(rig: &mut Rig) -> Result<Capture, Box<dyn std::error::Error>> {
    let bar = progress::bar("profiling", REPEATS + 1);
    let demo = rig.gpu.demo()?;
    // SAFETY: the device is alive.
    let monitor = unsafe { Monitor::builder().open_device(&rig.gpu.instance, rig.gpu.physical) };
    let mut capture = || -> Result<Capture, RigError> {
        // SAFETY: the rig's command buffer is recording, and it waits for each frame.
        let capture = rig.capture(Request::from(Preset::Triage), |ranges, commands| unsafe {
            record(&demo, ranges, commands);
        });
        bar.inc(1);
        capture
    };

    // The first one warms the caches.
    capture()?;
    let window = monitor.as_ref().ok().map(Monitor::start);
    let repeats: Vec<Capture> = (0..REPEATS).map(|_| capture()).collect::<Result<_, _>>()?;
    let mut median = Capture::median(&repeats)?;
    median.readings = window.and_then(|window| window.stop().ok());
    Ok(median)
}

/// # Safety
/// `commands` is recording, outside a render pass, and `demo` outlives its execution.
unsafe fn record(demo: &Demo, ranges: &Recorder<'_>, commands: vk::CommandBuffer) {
    let step = |ranges: &Recorder<'_>, name, step: unsafe fn(&Demo, vk::CommandBuffer)| {
        let _range = ranges.scope(name);
        // SAFETY: the caller's promise, and the steps come in the order that `Demo` asks for.
        unsafe { step(demo, commands) }
    };
    let _frame = ranges.scope("frame");
    step(ranges, "simulate", Demo::simulate);
    {
        let _bloom = ranges.scope("bloom");
        step(ranges, "blur rows", Demo::blur_rows);
        step(ranges, "blur columns", Demo::blur_columns);
    }
    step(ranges, "tonemap", Demo::tonemap);

    let _pass = ranges.scope("main pass");
    // SAFETY: the caller's promise.
    unsafe { demo.begin_pass(commands) };
    step(&ranges.in_render_pass(1), "gas", Demo::draw_gas);
    step(&ranges.in_render_pass(1), "stars", Demo::draw_stars);
    // SAFETY: the pass began above.
    unsafe { demo.end_pass(commands) };
}
