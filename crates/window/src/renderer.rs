//! The frame loop, with the profiler in it.

use std::ffi::CStr;

use nvperf::vulkan::{self, Frame, VulkanProfiler};
use nvperf::{Preset, Sdk};
use nvperf_scene::ash::{khr, vk};
use nvperf_scene::{Adapter, CommandPool, Demo, DeviceOptions, Gpu, InstanceOptions};
use winit::raw_window_handle::HasDisplayHandle;
use winit::window::Window;

use crate::Result;
use crate::swapchain::Swapchain;

pub struct Renderer {
    profiler: VulkanProfiler,
    swapchain: Swapchain,
    demo: Demo,
    commands: vk::CommandBuffer,
    _pool: CommandPool,
    gpu: Gpu,
    window: Window,
}

impl Renderer {
    pub fn new(window: Window, validate: bool) -> Result<Self> {
        let sdk = Sdk::load().ok();
        let for_surface =
            ash_window::enumerate_required_extensions(window.display_handle()?.as_raw())?;
        let options = InstanceOptions::default()
            .validation(validate)
            // SAFETY: the names are static C strings.
            .extensions(for_surface.iter().map(|name| unsafe { CStr::from_ptr(*name) }))
            .extensions(
                vulkan::instance_requirements(sdk.as_ref(), vk::API_VERSION_1_3)?.extensions,
            );
        let adapter = Adapter::new(&options)?;

        // SAFETY: the physical device belongs to the instance.
        let needs = unsafe {
            vulkan::device_requirements(
                sdk.as_ref(),
                &adapter.entry,
                &adapter.instance,
                adapter.physical,
            )
        }?;
        let options = DeviceOptions::default()
            .extensions([khr::swapchain::NAME])
            .extensions(needs.extensions)
            .timeline_semaphore(needs.features.timeline_semaphore)
            .pipeline_statistics(needs.features.pipeline_statistics_query);
        let gpu = adapter.open(&options)?;

        // SAFETY: the handles belong together, and the profiler drops before the device.
        let builder = unsafe {
            VulkanProfiler::builder(
                &gpu.entry,
                &gpu.instance,
                gpu.physical,
                &gpu.device,
                gpu.queue,
                gpu.family,
            )
        };
        let (demo, pool) = (gpu.demo()?, gpu.command_pool()?);
        let commands = pool.primary()?;
        // SAFETY: it has just begun; `draw` begins it anew.
        unsafe { gpu.end(commands) }?;
        let profiler = builder.sdk(sdk).enabled(needs.features).build()?;
        // SAFETY: the window drops after the swapchain.
        let swapchain = unsafe { Swapchain::new(&gpu, &window) }?;
        Ok(Self { profiler, swapchain, demo, commands, _pool: pool, gpu, window })
    }

    pub fn request_capture(&mut self) {
        self.profiler.request_capture(Preset::Triage);
    }

    pub fn resized(&mut self) {
        self.swapchain.outdated = true;
        self.window.request_redraw();
    }

    pub fn draw(&mut self) -> Result<()> {
        let size = self.window.inner_size();
        if size.width == 0 || size.height == 0 {
            return Ok(());
        }
        self.window.request_redraw();
        // A frame that gets no image is skipped, and uses up no pass of a capture.
        let Some(image) = self.swapchain.acquire(size.width, size.height)? else { return Ok(()) };

        // SAFETY: only this thread uses the queue, and `acquire` has waited for the last frame.
        unsafe {
            let frame = self.profiler.begin_frame();
            let submitted = self
                .record(&frame, image)
                .and_then(|()| self.swapchain.submit(self.commands, image));
            self.profiler.end_frame(frame);
            submitted?;
        }
        self.swapchain.present(image)?;

        match self.profiler.poll() {
            Some(Ok(capture)) => println!("{capture}"),
            Some(Err(failure)) => eprintln!("the capture failed: {failure}"),
            None => {}
        }
        Ok(())
    }

    /// # Safety
    /// The command buffer's last submission is done.
    unsafe fn record(&self, frame: &Frame, image: u32) -> Result<()> {
        let (demo, commands, ranges) = (&self.demo, self.commands, self.profiler.ranges());
        // SAFETY: the commands come in the demo's order, and are submitted once, in this frame.
        unsafe {
            self.gpu.begin(commands)?;
            let recorder = ranges.on(frame, commands);
            {
                let _range = recorder.scope("simulate");
                demo.simulate(commands);
            }
            {
                let _range = recorder.scope("bloom");
                demo.blur_rows(commands);
                demo.blur_columns(commands);
                demo.tonemap(commands);
            }
            {
                let _range = recorder.scope("draw");
                demo.begin_pass(commands);
                demo.draw_gas(commands);
                demo.draw_stars(commands);
                demo.end_pass(commands);
            }
            {
                let _range = recorder.scope("to the screen");
                self.swapchain.blit(commands, demo.image(), image);
            }
            Ok(self.gpu.end(commands)?)
        }
    }

    pub fn close(mut self) -> Result<()> {
        self.profiler.shutdown()?;
        let messages = self.gpu.messages.clone();
        drop(self);
        let messages = messages.take();
        if messages.is_empty() { Ok(()) } else { Err(messages.join("\n").into()) }
    }
}
