//! Renders a picture offscreen with nested ranges, writes it, and prints what each range did.
//!
//! `cargo run --release --example render [PICTURE.png]`

use nvperf::ash::vk;
use nvperf::vulkan::{self, Recorder};
use nvperf::{Preset, Sdk, VulkanProfiler};
use nvperf_scene::{Adapter, Demo, DeviceOptions, InstanceOptions};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

fn main() -> std::process::ExitCode {
    run().map_or_else(
        |error| {
            eprintln!("error: {error}");
            std::process::ExitCode::FAILURE
        },
        |()| std::process::ExitCode::SUCCESS,
    )
}

fn run() -> Result<()> {
    let picture = std::env::args().nth(1).unwrap_or("render.png".into());
    // Without NVIDIA's library there are still durations.
    let sdk = Sdk::load().inspect_err(|error| eprintln!("{error}\n")).ok();

    let needs = vulkan::instance_requirements(sdk.as_ref(), vk::API_VERSION_1_3)?;
    let adapter = Adapter::new(&InstanceOptions::default().extensions(needs.extensions))?;
    // SAFETY: the adapter's handles belong together.
    let needs = unsafe {
        vulkan::device_requirements(
            sdk.as_ref(),
            &adapter.entry,
            &adapter.instance,
            adapter.physical,
        )
    }?;
    let options = DeviceOptions::default().extensions(needs.extensions);
    let gpu = adapter.open(&options.timeline_semaphore(needs.features.timeline_semaphore))?;
    let demo = gpu.demo()?;

    // SAFETY: the profiler is dropped before the device, and only this thread uses the queue.
    let mut profiler = unsafe {
        VulkanProfiler::builder(
            &gpu.entry,
            &gpu.instance,
            gpu.physical,
            &gpu.device,
            gpu.queue,
            gpu.family,
        )
    }
    .sdk(sdk)
    .enabled(needs.features)
    .build()?;
    let ranges = profiler.ranges();

    profiler.request_capture(Preset::Triage);
    let capture = loop {
        // SAFETY: only this thread uses the queue, and the command buffer runs once, in the frame.
        unsafe {
            let frame = profiler.begin_frame();
            gpu.submit_and_wait(|commands| record(&demo, ranges.on(&frame, commands), commands))?;
            profiler.end_frame(frame);
        }
        if let Some(result) = profiler.poll() {
            break result?;
        }
    };

    demo.read()?.write_png(&picture)?;
    println!("{capture}\nWrote {picture}");
    Ok(())
}

/// # Safety
/// `commands` must be recording, outside a render pass.
unsafe fn record(demo: &Demo, cmd: Recorder, commands: vk::CommandBuffer) {
    // SAFETY: passed on to the caller.
    unsafe {
        let _frame = cmd.scope("frame");
        {
            let _simulate = cmd.scope("simulate");
            demo.simulate(commands);
        }
        {
            let _post = cmd.scope("post");
            let blur = cmd.push("blur");
            demo.blur_rows(commands);
            demo.blur_columns(commands);
            cmd.pop(blur);
            let _tonemap = cmd.scope("tonemap");
            demo.tonemap(commands);
        }
        let _draw = cmd.scope("draw");
        demo.begin_pass(commands);
        let inside = cmd.in_render_pass(1);
        {
            let _gas = inside.scope("gas");
            demo.draw_gas(commands);
        }
        {
            let _stars = inside.scope("stars");
            demo.draw_stars(commands);
        }
        demo.end_pass(commands);
    }
}
