//! An ordinary frame of five passes in one encoder, and its capture. Each line that is there for
//! profiling ends in `// nvperf`.

mod image;
mod renderer;

use std::error::Error;

use ::wgpu;
use renderer::Renderer;

fn main() -> Result<(), Box<dyn Error>> {
    let descriptor = wgpu::InstanceDescriptor::new_without_display_handle_from_env();
    let (instance, hook) = nvperf_wgpu::instance(descriptor)?; // nvperf
    let adapter = pollster::block_on(instance.request_adapter(&wgpu::RequestAdapterOptions {
        power_preference: wgpu::PowerPreference::HighPerformance,
        ..Default::default()
    }))?;
    let (device, queue, profiler) = hook.request_device(&adapter, &Default::default())?; // nvperf
    let renderer = Renderer::new(&device, renderer::FORMAT);
    let screen = image::image(&device, renderer::SIDE);

    profiler.request_capture(nvperf_wgpu::Preset::Triage); // nvperf
    loop {
        let mut encoder = device.create_command_encoder(&Default::default());
        renderer.encode(&mut encoder, &screen);
        queue.submit([encoder.finish()]);
        // Stands in for a swapchain, which would pace the frames.
        device.poll(wgpu::PollType::wait_indefinitely())?;

        profiler.end_frame(); // nvperf
        let Some(capture) = profiler.poll() else { continue }; // nvperf
        println!("{}", capture?); // nvperf
        return Ok(());
    }
}
