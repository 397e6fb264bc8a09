use ash::vk;

use crate::buffer::Buffer;
use crate::error::{Result, failed};
use crate::gpu::Gpu;
use crate::shader::Program;
use crate::target::{FORMAT, Target};

/// A graphics pipeline without vertex buffers, from the entry points `vertex` and `fragment`.
pub(crate) struct Raster(pub Program);

/// What a fragment does to the pixel under it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Blend {
    Replace,
    Add,
}

impl Raster {
    pub fn new(
        gpu: &Gpu,
        code: &[u32],
        buffers: &[&Buffer],
        target: &Target,
        blend: Blend,
    ) -> Result<Self> {
        // SAFETY: this crate compiles its modules with naga, which validates them.
        let mut program = unsafe { Program::of_spirv(gpu, code, buffers) }?;
        let stage = vk::PipelineShaderStageCreateInfo::default().module(program.module);
        let stages = [
            stage.stage(vk::ShaderStageFlags::VERTEX).name(c"vertex"),
            stage.stage(vk::ShaderStageFlags::FRAGMENT).name(c"fragment"),
        ];
        let input = vk::PipelineVertexInputStateCreateInfo::default();
        let assembly = vk::PipelineInputAssemblyStateCreateInfo::default()
            .topology(vk::PrimitiveTopology::TRIANGLE_LIST);
        let viewports = [vk::Viewport::default()
            .width(target.extent.width as f32)
            .height(target.extent.height as f32)
            .max_depth(1.0)];
        let scissors = [target.extent.into()];
        let viewport = vk::PipelineViewportStateCreateInfo::default()
            .viewports(&viewports)
            .scissors(&scissors);
        let raster = vk::PipelineRasterizationStateCreateInfo::default().line_width(1.0);
        let samples = vk::PipelineMultisampleStateCreateInfo::default()
            .rasterization_samples(vk::SampleCountFlags::TYPE_1);
        let attachment = vk::PipelineColorBlendAttachmentState::default()
            .blend_enable(blend == Blend::Add)
            .src_color_blend_factor(vk::BlendFactor::ONE)
            .dst_color_blend_factor(vk::BlendFactor::ONE)
            .dst_alpha_blend_factor(vk::BlendFactor::ONE)
            .color_write_mask(vk::ColorComponentFlags::RGBA);
        let attachments = vec![attachment; target.attachments as usize];
        let blending = vk::PipelineColorBlendStateCreateInfo::default().attachments(&attachments);
        let mut dynamic =
            vk::PipelineRenderingCreateInfo::default().color_attachment_formats(&[FORMAT]);
        let mut info = vk::GraphicsPipelineCreateInfo::default()
            .stages(&stages)
            .vertex_input_state(&input)
            .input_assembly_state(&assembly)
            .viewport_state(&viewport)
            .rasterization_state(&raster)
            .multisample_state(&samples)
            .color_blend_state(&blending)
            .layout(program.layout)
            .render_pass(target.pass);
        if target.is_dynamic() {
            info = info.push_next(&mut dynamic);
        }
        // SAFETY: this crate's shaders fit the layout and the target.
        let made = unsafe { gpu.device.create_graphics_pipelines(<_>::default(), &[info], None) };
        program.pipeline = made.map_err(|(_, e)| failed("vkCreateGraphicsPipelines")(e))?[0];
        Ok(Self(program))
    }

    pub unsafe fn draw(&self, commands: vk::CommandBuffer, triangles: u32) {
        // SAFETY: passed on to the caller.
        unsafe { self.draw_instance(commands, triangles, 0) }
    }

    pub unsafe fn draw_instance(&self, commands: vk::CommandBuffer, triangles: u32, instance: u32) {
        // SAFETY: the caller keeps the recording contract.
        unsafe {
            self.0.bind(commands, vk::PipelineBindPoint::GRAPHICS);
            self.0.gpu.device.cmd_draw(commands, 3 * triangles, 1, 0, instance);
        }
    }
}
