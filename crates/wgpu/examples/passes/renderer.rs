//! An ordinary wgpu renderer, which knows nothing of the profiler.

use super::image::image;
use super::wgpu;

pub const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;
pub const SIDE: u32 = 512;
pub const SHADOW_SIDE: u32 = 1024;
pub const PARTICLE_GROUPS: u32 = 1000;

/// A dispatch.
pub struct Kernel {
    pipeline: wgpu::ComputePipeline,
    bindings: wgpu::BindGroup,
    groups: [u32; 2],
}

/// A triangle that covers its target.
pub struct Draw {
    pipeline: wgpu::RenderPipeline,
    bindings: wgpu::BindGroup,
}

impl Kernel {
    pub fn record(&self, pass: &mut wgpu::ComputePass<'_>) {
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.bindings, &[]);
        pass.dispatch_workgroups(self.groups[0], self.groups[1], 1);
    }
}

impl Draw {
    pub fn record(&self, pass: &mut wgpu::RenderPass<'_>) {
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.bindings, &[]);
        pass.draw(0..3, 0..1);
    }
}

pub struct Renderer {
    pub simulate: Kernel,
    pub shadows: Draw,
    pub sky: Draw,
    pub ground: Draw,
    pub blur: Kernel,
    pub tonemap: Draw,
    pub shadow_map: wgpu::TextureView,
    pub colour: wgpu::TextureView,
}

impl Renderer {
    /// `format` is the screen's.
    pub fn new(device: &wgpu::Device, format: wgpu::TextureFormat) -> Self {
        let [shadow_map, colour, blurred] = [SHADOW_SIDE, SIDE, SIDE].map(|it| image(device, it));
        let particles = device.create_buffer(&wgpu::BufferDescriptor {
            label: Some("particles"),
            size: u64::from(PARTICLE_GROUPS) * 256 * 4,
            usage: wgpu::BufferUsages::STORAGE,
            mapped_at_creation: false,
        });
        let shaders = Shaders::new(device);
        let particles = || (0, particles.as_entire_binding());
        let input = |view| (1, wgpu::BindingResource::TextureView(view));
        let output = (2, wgpu::BindingResource::TextureView(&blurred));
        Self {
            simulate: shaders.kernel("simulate", [PARTICLE_GROUPS, 1], &[particles()]),
            shadows: shaders.draw("shadows", FORMAT, &[particles()]),
            sky: shaders.draw("sky", FORMAT, &[particles()]),
            ground: shaders.draw("ground", FORMAT, &[input(&shadow_map)]),
            blur: shaders.kernel("blur", [SIDE / 16; 2], &[input(&colour), output]),
            tonemap: shaders.draw("tonemap", format, &[input(&blurred)]),
            shadow_map,
            colour,
        }
    }

    pub fn encode(&self, encoder: &mut wgpu::CommandEncoder, screen: &wgpu::TextureView) {
        self.simulate.record(&mut compute_pass(encoder, "simulate"));

        encoder.push_debug_group("scene");
        self.shadows.record(&mut render_pass(encoder, "shadows", &self.shadow_map));
        let mut forward = render_pass(encoder, "forward", &self.colour);
        forward.push_debug_group("sky");
        self.sky.record(&mut forward);
        forward.pop_debug_group();
        forward.push_debug_group("ground");
        forward.set_scissor_rect(0, SIDE / 2, SIDE, SIDE / 2);
        self.ground.record(&mut forward);
        forward.pop_debug_group();
        drop(forward);
        encoder.pop_debug_group();

        encoder.push_debug_group("post");
        self.blur.record(&mut compute_pass(encoder, "blur"));
        self.tonemap.record(&mut render_pass(encoder, "tonemap", screen));
        encoder.pop_debug_group();
    }
}

pub fn compute_pass<'a>(
    encoder: &'a mut wgpu::CommandEncoder,
    label: &str,
) -> wgpu::ComputePass<'a> {
    encoder.begin_compute_pass(&wgpu::ComputePassDescriptor {
        label: Some(label),
        ..Default::default()
    })
}

pub fn render_pass<'a>(
    encoder: &'a mut wgpu::CommandEncoder,
    label: &str,
    view: &wgpu::TextureView,
) -> wgpu::RenderPass<'a> {
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        label: Some(label),
        color_attachments: &[Some(attachment(view))],
        ..Default::default()
    })
}

pub fn attachment(view: &wgpu::TextureView) -> wgpu::RenderPassColorAttachment<'_> {
    wgpu::RenderPassColorAttachment {
        view,
        depth_slice: None,
        resolve_target: None,
        ops: Default::default(),
    }
}

type Bindings<'a> = [(u32, wgpu::BindingResource<'a>)];

struct Shaders<'a> {
    device: &'a wgpu::Device,
    module: wgpu::ShaderModule,
    constants: [(&'static str, f64); 1],
}

impl<'a> Shaders<'a> {
    fn new(device: &'a wgpu::Device) -> Self {
        let is_software = device.adapter_info().device_type == wgpu::DeviceType::Cpu;
        let constants = [("effort", if is_software { 1.0 } else { 16.0 })];
        Self {
            device,
            module: device.create_shader_module(wgpu::include_wgsl!("shader.wgsl")),
            constants,
        }
    }

    fn options(&self) -> wgpu::PipelineCompilationOptions<'_> {
        wgpu::PipelineCompilationOptions { constants: &self.constants, ..Default::default() }
    }

    fn bind(&self, layout: &wgpu::BindGroupLayout, bindings: &Bindings<'_>) -> wgpu::BindGroup {
        let entry = |(binding, resource)| wgpu::BindGroupEntry { binding, resource };
        let entries = &Vec::from_iter(bindings.iter().cloned().map(entry));
        self.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries })
    }

    fn kernel(&self, name: &str, groups: [u32; 2], bindings: &Bindings<'_>) -> Kernel {
        let pipeline = self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: Some(name),
            layout: None,
            module: &self.module,
            entry_point: Some(name),
            compilation_options: self.options(),
            cache: None,
        });
        Kernel {
            bindings: self.bind(&pipeline.get_bind_group_layout(0), bindings),
            pipeline,
            groups,
        }
    }

    fn draw(&self, name: &str, format: wgpu::TextureFormat, bindings: &Bindings<'_>) -> Draw {
        let pipeline = self.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some(name),
            layout: None,
            vertex: wgpu::VertexState {
                module: &self.module,
                entry_point: None,
                compilation_options: self.options(),
                buffers: &[],
            },
            fragment: Some(wgpu::FragmentState {
                module: &self.module,
                entry_point: Some(name),
                compilation_options: self.options(),
                targets: &[Some(format.into())],
            }),
            primitive: Default::default(),
            depth_stencil: None,
            multisample: Default::default(),
            multiview_mask: None,
            cache: None,
        });
        Draw { bindings: self.bind(&pipeline.get_bind_group_layout(0), bindings), pipeline }
    }
}
