//! The small renderer that the `render` and `live` examples profile.

use std::process::ExitCode;

use nvperf::ash::vk;
use nvperf::vulkan::{self, Recorder};
use nvperf::{Sdk, VulkanProfiler};
use nvperf_scene::{Adapter, Demo, DeviceOptions, Gpu, InstanceOptions};

pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Makes a device with what the counters need, and gives `body` a profiler for it.
pub fn run(body: impl FnOnce(&Gpu, &mut VulkanProfiler) -> Result<()>) -> ExitCode {
    match with_profiler(body) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn with_profiler(body: impl FnOnce(&Gpu, &mut VulkanProfiler) -> Result<()>) -> Result<()> {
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
    body(&gpu, &mut profiler)
}

/// # Safety
/// `commands` must be recording, outside a render pass.
pub unsafe fn record(demo: &Demo, cmd: Recorder, commands: vk::CommandBuffer) {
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
