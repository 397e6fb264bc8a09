//! A plain swapchain with one frame in flight. It knows nothing of the profiler.

use nvperf_scene::Gpu;
use nvperf_scene::ash::{khr, vk};
use winit::raw_window_handle::{HasDisplayHandle, HasWindowHandle};
use winit::window::Window;

use crate::Result;

pub struct Swapchain {
    pub outdated: bool,
    gpu: Gpu,
    surfaces: khr::surface::Instance,
    swapchains: khr::swapchain::Device,
    surface: vk::SurfaceKHR,
    handle: vk::SwapchainKHR,
    extent: vk::Extent2D,
    /// Each with the semaphore that says it is drawn.
    images: Vec<(vk::Image, vk::Semaphore)>,
    acquired: vk::Semaphore,
    done: vk::Fence,
}

impl Swapchain {
    /// # Safety
    /// The window outlives the swapchain.
    pub unsafe fn new(gpu: &Gpu, window: &Window) -> Result<Self> {
        let (display, window) =
            (window.display_handle()?.as_raw(), window.window_handle()?.as_raw());
        let signalled = vk::FenceCreateInfo::default().flags(vk::FenceCreateFlags::SIGNALED);
        // SAFETY: the extensions are enabled, and the caller vouches for the window.
        unsafe {
            let made = Self {
                outdated: true,
                gpu: gpu.clone(),
                surfaces: khr::surface::Instance::new(&gpu.entry, &gpu.instance),
                swapchains: khr::swapchain::Device::new(&gpu.instance, &gpu.device),
                surface: ash_window::create_surface(
                    &gpu.entry,
                    &gpu.instance,
                    display,
                    window,
                    None,
                )?,
                handle: vk::SwapchainKHR::null(),
                extent: vk::Extent2D::default(),
                images: Vec::new(),
                acquired: gpu.device.create_semaphore(&Default::default(), None)?,
                done: gpu.device.create_fence(&signalled, None)?,
            };
            if !made.surfaces.get_physical_device_surface_support(
                gpu.physical,
                gpu.family,
                made.surface,
            )? {
                return Err(format!("{} cannot present to this display", gpu.name()).into());
            }
            Ok(made)
        }
    }

    fn rebuild(&mut self, width: u32, height: u32) -> Result<()> {
        self.destroy_images();
        let (physical, surface) = (self.gpu.physical, self.surface);
        // SAFETY: the surface is alive, and has no other swapchain.
        unsafe {
            let limits =
                self.surfaces.get_physical_device_surface_capabilities(physical, surface)?;
            let formats = self.surfaces.get_physical_device_surface_formats(physical, surface)?;
            // The picture is already gamma-encoded.
            let plain = formats.iter().find(|found| found.format == vk::Format::B8G8R8A8_UNORM);
            let format = plain.unwrap_or(&formats[0]);
            let (min, max) = (limits.min_image_extent, limits.max_image_extent);
            self.extent.width = width.clamp(min.width, max.width);
            self.extent.height = height.clamp(min.height, max.height);
            let info = vk::SwapchainCreateInfoKHR::default()
                .surface(surface)
                .min_image_count(limits.min_image_count)
                .image_format(format.format)
                .image_color_space(format.color_space)
                .image_extent(self.extent)
                .image_array_layers(1)
                .image_usage(vk::ImageUsageFlags::TRANSFER_DST)
                .pre_transform(limits.current_transform)
                .composite_alpha(vk::CompositeAlphaFlagsKHR::OPAQUE)
                .present_mode(vk::PresentModeKHR::FIFO);
            self.handle = self.swapchains.create_swapchain(&info, None)?;
            for image in self.swapchains.get_swapchain_images(self.handle)? {
                self.images
                    .push((image, self.gpu.device.create_semaphore(&Default::default(), None)?));
            }
        }
        self.outdated = false;
        println!("drawing at {} x {}", self.extent.width, self.extent.height);
        Ok(())
    }

    /// Waits for the last frame, and gives the next image unless the window has just changed.
    pub fn acquire(&mut self, width: u32, height: u32) -> Result<Option<u32>> {
        if self.outdated {
            self.rebuild(width, height)?;
        }
        // SAFETY: once the fence has signalled, nothing waits on the semaphore.
        let next = unsafe {
            self.gpu.device.wait_for_fences(&[self.done], true, u64::MAX)?;
            self.swapchains.acquire_next_image(
                self.handle,
                u64::MAX,
                self.acquired,
                vk::Fence::null(),
            )
        };
        self.outdated = next == Err(vk::Result::ERROR_OUT_OF_DATE_KHR);
        Ok(if self.outdated { None } else { Some(next?.0) })
    }

    /// Stretches an image in the `GENERAL` layout over an acquired one, ready to present.
    ///
    /// # Safety
    /// The command buffer is recording, outside a render pass.
    pub unsafe fn blit(
        &self,
        commands: vk::CommandBuffer,
        (source, size): (vk::Image, vk::Extent2D),
        index: u32,
    ) {
        use vk::{AccessFlags as Access, ImageLayout as Layout, PipelineStageFlags as Stage};
        let (device, target) = (&self.gpu.device, self.images[index as usize].0);
        let color = vk::ImageAspectFlags::COLOR;
        let whole =
            vk::ImageSubresourceRange::default().aspect_mask(color).level_count(1).layer_count(1);
        let barrier = vk::ImageMemoryBarrier::default().image(target).subresource_range(whole);
        let before = barrier.new_layout(Layout::GENERAL).dst_access_mask(Access::TRANSFER_WRITE);
        let after = barrier
            .old_layout(Layout::GENERAL)
            .new_layout(Layout::PRESENT_SRC_KHR)
            .src_access_mask(Access::TRANSFER_WRITE);
        let layer = vk::ImageSubresourceLayers::default().aspect_mask(color).layer_count(1);
        let corners = |size: vk::Extent2D| {
            [
                vk::Offset3D::default(),
                vk::Offset3D { x: size.width as i32, y: size.height as i32, z: 1 },
            ]
        };
        let region = vk::ImageBlit::default()
            .src_subresource(layer)
            .src_offsets(corners(size))
            .dst_subresource(layer)
            .dst_offsets(corners(self.extent));
        let (stage, layout, none) =
            (Stage::TRANSFER, Layout::GENERAL, vk::DependencyFlags::empty());
        // SAFETY: the caller's promise.
        unsafe {
            device.cmd_pipeline_barrier(commands, stage, stage, none, &[], &[], &[before]);
            device.cmd_blit_image(
                commands,
                source,
                layout,
                target,
                layout,
                &[region],
                vk::Filter::LINEAR,
            );
            device.cmd_pipeline_barrier(
                commands,
                stage,
                Stage::ALL_COMMANDS,
                none,
                &[],
                &[],
                &[after],
            );
        }
    }

    /// # Safety
    /// The command buffer has ended, and draws to the acquired image `index`.
    pub unsafe fn submit(&self, commands: vk::CommandBuffer, index: u32) -> Result<()> {
        let (commands, acquired, drawn) =
            ([commands], [self.acquired], [self.images[index as usize].1]);
        let submit = vk::SubmitInfo::default()
            .command_buffers(&commands)
            .wait_semaphores(&acquired)
            .wait_dst_stage_mask(&[vk::PipelineStageFlags::TRANSFER])
            .signal_semaphores(&drawn);
        // SAFETY: the caller's promise; `acquire` has waited for the fence.
        unsafe {
            self.gpu.device.reset_fences(&[self.done])?;
            Ok(self.gpu.device.queue_submit(self.gpu.queue, &[submit], self.done)?)
        }
    }

    pub fn present(&mut self, index: u32) -> Result<()> {
        let (handles, indices, drawn) = ([self.handle], [index], [self.images[index as usize].1]);
        let info = vk::PresentInfoKHR::default()
            .swapchains(&handles)
            .image_indices(&indices)
            .wait_semaphores(&drawn);
        // SAFETY: the image was acquired, and a submission signals its semaphore.
        let suboptimal = unsafe { self.swapchains.queue_present(self.gpu.queue, &info) };
        self.outdated = suboptimal == Err(vk::Result::ERROR_OUT_OF_DATE_KHR) || suboptimal?;
        Ok(())
    }

    fn destroy_images(&mut self) {
        // SAFETY: nothing uses them once the device is idle, or lost.
        unsafe {
            let _ = self.gpu.device.device_wait_idle();
            for (_, drawn) in self.images.drain(..) {
                self.gpu.device.destroy_semaphore(drawn, None);
            }
            self.swapchains.destroy_swapchain(std::mem::take(&mut self.handle), None);
        }
    }
}

impl Drop for Swapchain {
    fn drop(&mut self) {
        self.destroy_images();
        // SAFETY: the device is idle.
        unsafe {
            self.gpu.device.destroy_semaphore(self.acquired, None);
            self.gpu.device.destroy_fence(self.done, None);
            self.surfaces.destroy_surface(self.surface, None);
        }
    }
}
