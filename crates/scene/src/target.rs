use ash::vk;

use crate::commands::CommandPool;
use crate::error::{Error, Result, failed};
use crate::gpu::Gpu;
use crate::picture::Picture;

pub(crate) const FORMAT: vk::Format = vk::Format::R8G8B8A8_UNORM;
/// One layout for drawing and copying, so that passes need no transitions.
const LAYOUT: vk::ImageLayout = vk::ImageLayout::GENERAL;
const STAGE: vk::PipelineStageFlags = vk::PipelineStageFlags::COLOR_ATTACHMENT_OUTPUT;
const WRITE: vk::AccessFlags = vk::AccessFlags::COLOR_ATTACHMENT_WRITE;

/// How a graphics pass is expressed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Rendering {
    /// A render pass object.
    #[default]
    RenderPass,
    /// A render pass object with two views. Needs the multiview feature.
    Multiview,
    /// `vkCmdBeginRendering`. Needs the dynamic rendering feature.
    Dynamic,
}

/// A colour image, and the pass that clears it and draws to it.
pub(crate) struct Target {
    gpu: Gpu,
    pub extent: vk::Extent2D,
    pub views: u32,
    /// Each has `views` layers of the image.
    pub attachments: u32,
    /// Null with dynamic rendering.
    pub pass: vk::RenderPass,
    pub image: vk::Image,
    memory: vk::DeviceMemory,
    image_views: Vec<vk::ImageView>,
    framebuffer: vk::Framebuffer,
}

impl Target {
    pub fn new(gpu: &Gpu, width: u32, height: u32, rendering: Rendering) -> Result<Self> {
        Self::create(gpu, vk::Extent2D { width, height }, rendering, 1)
    }

    pub fn with_attachments(gpu: &Gpu, width: u32, height: u32, count: u32) -> Result<Self> {
        Self::create(gpu, vk::Extent2D { width, height }, Rendering::RenderPass, count)
    }

    fn create(
        gpu: &Gpu,
        extent: vk::Extent2D,
        rendering: Rendering,
        attachments: u32,
    ) -> Result<Self> {
        let (enabled, views) = match rendering {
            Rendering::RenderPass => (true, 1),
            Rendering::Multiview => (gpu.options.multiview, 2),
            Rendering::Dynamic => (gpu.options.dynamic_rendering, 1),
        };
        if !enabled {
            let what = format!("{rendering:?} rendering without its feature in DeviceOptions");
            return Err(Error::Unsupported(what));
        }
        let mut target = Self {
            gpu: gpu.clone(),
            extent,
            views,
            attachments,
            pass: <_>::default(),
            image: <_>::default(),
            memory: <_>::default(),
            image_views: <_>::default(),
            framebuffer: <_>::default(),
        };
        target.create_image()?;
        if rendering != Rendering::Dynamic {
            target.create_pass()?;
        }
        Ok(target)
    }

    pub fn is_dynamic(&self) -> bool {
        self.pass == vk::RenderPass::null()
    }

    fn create_image(&mut self) -> Result<()> {
        let (gpu, device) = (&self.gpu, &self.gpu.device);
        let info = vk::ImageCreateInfo::default()
            .image_type(vk::ImageType::TYPE_2D)
            .format(FORMAT)
            .extent(self.extent.into())
            .mip_levels(1)
            .array_layers(self.views * self.attachments)
            .samples(vk::SampleCountFlags::TYPE_1)
            .usage(vk::ImageUsageFlags::COLOR_ATTACHMENT | vk::ImageUsageFlags::TRANSFER_SRC);
        let whole = vk::ImageSubresourceRange::default()
            .aspect_mask(vk::ImageAspectFlags::COLOR)
            .level_count(1)
            .layer_count(self.views * self.attachments);
        // SAFETY: the handles are this device's, and Drop frees them on every path.
        unsafe {
            self.image = device.create_image(&info, None).map_err(failed("vkCreateImage"))?;
            let needs = device.get_image_memory_requirements(self.image);
            self.memory = gpu.allocate(needs, vk::MemoryPropertyFlags::DEVICE_LOCAL)?;
            device
                .bind_image_memory(self.image, self.memory, 0)
                .map_err(failed("vkBindImageMemory"))?;
            let info = vk::ImageViewCreateInfo::default()
                .image(self.image)
                .view_type(vk::ImageViewType::TYPE_2D_ARRAY)
                .format(FORMAT);
            for at in 0..self.attachments {
                let layers = whole.base_array_layer(at * self.views).layer_count(self.views);
                let view = device.create_image_view(&info.subresource_range(layers), None);
                self.image_views.push(view.map_err(failed("vkCreateImageView"))?);
            }
            let images = [vk::ImageMemoryBarrier::default()
                .image(self.image)
                .new_layout(LAYOUT)
                .dst_access_mask(WRITE)
                .subresource_range(whole)];
            gpu.submit_and_wait(|cb| {
                device.cmd_pipeline_barrier(cb, STAGE, STAGE, <_>::default(), &[], &[], &images);
            })
        }
    }

    fn create_pass(&mut self) -> Result<()> {
        let attachment = vk::AttachmentDescription::default()
            .format(FORMAT)
            .samples(vk::SampleCountFlags::TYPE_1)
            .load_op(vk::AttachmentLoadOp::CLEAR)
            .store_op(vk::AttachmentStoreOp::STORE)
            .initial_layout(LAYOUT)
            .final_layout(LAYOUT);
        let attachments = vec![attachment; self.attachments as usize];
        let color = |attachment| vk::AttachmentReference { attachment, layout: LAYOUT };
        let colors = Vec::from_iter((0..self.attachments).map(color));
        let subpasses = [vk::SubpassDescription::default().color_attachments(&colors)];
        let after_last_pass = [vk::SubpassDependency::default()
            .src_subpass(vk::SUBPASS_EXTERNAL)
            .src_stage_mask(STAGE)
            .dst_stage_mask(STAGE)
            .src_access_mask(WRITE)
            .dst_access_mask(WRITE | vk::AccessFlags::COLOR_ATTACHMENT_READ)];
        let masks = [(1 << self.views) - 1];
        let mut multiview = vk::RenderPassMultiviewCreateInfo::default().view_masks(&masks);
        let mut info = vk::RenderPassCreateInfo::default()
            .attachments(&attachments)
            .subpasses(&subpasses)
            .dependencies(&after_last_pass);
        if self.views > 1 {
            info = info.push_next(&mut multiview);
        }
        // SAFETY: everything that `info` points to is alive.
        self.pass = unsafe { self.gpu.device.create_render_pass(&info, None) }
            .map_err(failed("vkCreateRenderPass"))?;
        let info = vk::FramebufferCreateInfo::default()
            .render_pass(self.pass)
            .attachments(&self.image_views)
            .width(self.extent.width)
            .height(self.extent.height)
            .layers(1);
        // SAFETY: the views match the pass.
        self.framebuffer = unsafe { self.gpu.device.create_framebuffer(&info, None) }
            .map_err(failed("vkCreateFramebuffer"))?;
        Ok(())
    }

    pub unsafe fn begin(&self, commands: vk::CommandBuffer, contents: vk::SubpassContents) {
        if self.is_dynamic() {
            // SAFETY: the caller keeps the recording contract.
            return unsafe { self.begin_dynamic(commands, contents) };
        }
        let clear = vec![vk::ClearValue::default(); self.attachments as usize];
        let info = vk::RenderPassBeginInfo::default()
            .render_pass(self.pass)
            .framebuffer(self.framebuffer)
            .render_area(self.extent.into())
            .clear_values(&clear);
        // SAFETY: the caller keeps the recording contract.
        unsafe { self.gpu.device.cmd_begin_render_pass(commands, &info, contents) }
    }

    unsafe fn begin_dynamic(&self, commands: vk::CommandBuffer, contents: vk::SubpassContents) {
        let colors = [vk::RenderingAttachmentInfo::default()
            .image_view(self.image_views[0])
            .image_layout(LAYOUT)
            .load_op(vk::AttachmentLoadOp::CLEAR)
            .store_op(vk::AttachmentStoreOp::STORE)];
        let mut info = vk::RenderingInfo::default()
            .render_area(self.extent.into())
            .layer_count(1)
            .color_attachments(&colors);
        if contents != vk::SubpassContents::INLINE {
            info = info.flags(vk::RenderingFlags::CONTENTS_SECONDARY_COMMAND_BUFFERS);
        }
        // Stands in for the subpass dependency of a render pass object.
        let order = [vk::MemoryBarrier::default().src_access_mask(WRITE).dst_access_mask(WRITE)];
        let device = &self.gpu.device;
        // SAFETY: the caller keeps the recording contract.
        unsafe {
            device.cmd_pipeline_barrier(commands, STAGE, STAGE, <_>::default(), &order, &[], &[]);
            device.cmd_begin_rendering(commands, &info);
        }
    }

    pub unsafe fn end(&self, commands: vk::CommandBuffer) {
        // SAFETY: the caller keeps the recording contract.
        unsafe {
            if self.is_dynamic() {
                self.gpu.device.cmd_end_rendering(commands);
            } else {
                self.gpu.device.cmd_end_render_pass(commands);
            }
        }
    }

    pub fn secondary(&self, pool: &CommandPool) -> Result<vk::CommandBuffer> {
        let mut dynamic = vk::CommandBufferInheritanceRenderingInfo::default()
            .color_attachment_formats(&[FORMAT])
            .rasterization_samples(vk::SampleCountFlags::TYPE_1);
        let mut inheritance = vk::CommandBufferInheritanceInfo::default()
            .render_pass(self.pass)
            .framebuffer(self.framebuffer);
        if self.is_dynamic() {
            inheritance = inheritance.push_next(&mut dynamic);
        }
        pool.inheriting(&inheritance, vk::CommandBufferUsageFlags::RENDER_PASS_CONTINUE)
    }

    /// The first attachment's views, one below the other.
    pub fn read(&self) -> Result<Picture> {
        let (width, height) = (self.extent.width, self.extent.height * self.views);
        let layers = vk::ImageSubresourceLayers::default()
            .aspect_mask(vk::ImageAspectFlags::COLOR)
            .layer_count(self.views);
        let region = vk::BufferImageCopy::default()
            .image_subresource(layers)
            .image_extent(self.extent.into());
        let bytes = 4 * u64::from(width) * u64::from(height);
        // SAFETY: the buffer has the image's size, and both outlive the wait.
        let rgba = self.gpu.download(bytes, |commands, host| unsafe {
            self.gpu.device.cmd_copy_image_to_buffer(commands, self.image, LAYOUT, host, &[region]);
        })?;
        Ok(Picture { width, height, rgba })
    }
}

impl Drop for Target {
    fn drop(&mut self) {
        let device = &self.gpu.device;
        // SAFETY: whoever records promises that this outlives the execution. Null handles are fine.
        unsafe {
            device.destroy_framebuffer(self.framebuffer, None);
            device.destroy_render_pass(self.pass, None);
            self.image_views.iter().for_each(|&view| device.destroy_image_view(view, None));
            device.destroy_image(self.image, None);
            device.free_memory(self.memory, None);
        }
    }
}
