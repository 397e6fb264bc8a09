//! The window's frames.

use std::sync::Arc;

use nvperf_egui::Overlay;
use nvperf_wgpu::{Preset, Profiler};
use wgpu::CurrentSurfaceTexture::Success;
use winit::event::WindowEvent;
use winit::window::Window;

use crate::renderer::{Renderer, attachment};
use crate::{Result, wgpu};

pub struct View {
    window: Arc<Window>,
    surface: wgpu::Surface<'static>,
    config: wgpu::SurfaceConfiguration,
    device: wgpu::Device,
    queue: wgpu::Queue,
    renderer: Renderer,
    input: egui_winit::State,
    painter: egui_wgpu::Renderer,
    profiler: Profiler,
    overlay: Overlay,
}

impl View {
    pub fn new(window: Window) -> Result<Self> {
        let window = Arc::new(window);
        let descriptor = wgpu::InstanceDescriptor::new_without_display_handle_from_env();
        let (instance, hook) = nvperf_wgpu::v30::instance(descriptor)?;
        let surface = instance.create_surface(window.clone())?;
        let adapter = pollster::block_on(instance.request_adapter(&wgpu::RequestAdapterOptions {
            power_preference: wgpu::PowerPreference::HighPerformance,
            compatible_surface: Some(&surface),
            ..Default::default()
        }))?;
        let (device, queue, profiler) = hook.request_device(&adapter, &Default::default())?;
        profiler.start_live(Preset::Live);

        let mut config = surface.get_default_config(&adapter, 1, 1).ok_or("no surface format")?;
        config.format = config.format.remove_srgb_suffix();
        let input =
            egui_winit::State::new(<_>::default(), <_>::default(), &window, None, None, None);
        let mut view = Self {
            renderer: Renderer::new(&device, config.format),
            painter: egui_wgpu::Renderer::new(&device, config.format, Default::default()),
            overlay: Overlay::new("nvperf-captures"),
            window,
            surface,
            config,
            device,
            queue,
            input,
            profiler,
        };
        view.configure();
        Ok(view)
    }

    fn configure(&mut self) {
        let size = self.window.inner_size();
        (self.config.width, self.config.height) = (size.width.max(1), size.height.max(1));
        self.surface.configure(&self.device, &self.config);
        println!("drawing at {} x {}", size.width, size.height);
    }

    pub fn handle(&mut self, event: &WindowEvent) {
        _ = self.input.on_window_event(&self.window, event);
        match event {
            WindowEvent::Resized(_) => self.configure(),
            WindowEvent::RedrawRequested => self.draw(),
            _ => return,
        }
        self.window.request_redraw();
    }

    fn draw(&mut self) {
        let Success(image) = self.surface.get_current_texture() else { return self.configure() };
        let screen = image.texture.create_view(&Default::default());
        let mut encoder = self.device.create_command_encoder(&Default::default());
        self.renderer.encode(&mut encoder, &screen);
        self.draw_interface(&mut encoder, &screen);
        self.queue.submit([encoder.finish()]);
        self.profiler.end_frame();
        self.queue.present(image);
    }

    fn interface(&mut self, ui: &mut egui::Ui) {
        let Self { overlay, profiler, .. } = self;
        if let Some(request) = overlay.show(ui, profiler.latest()) {
            profiler.request_capture(request);
        }
        if let Some(result) = profiler.poll() {
            overlay.deliver(&result);
        }
    }

    fn draw_interface(&mut self, encoder: &mut wgpu::CommandEncoder, screen: &wgpu::TextureView) {
        let context = self.input.egui_ctx().clone();
        let mut output = context.run_ui(self.input.take_egui_input(&self.window), |ui| {
            let window = egui::Window::new("nvperf").default_pos([16.0, 16.0]).default_width(600.0);
            window.show(ui.ctx(), |ui| self.interface(ui));
        });
        self.input.handle_platform_output(&self.window, output.platform_output);

        let Self { painter, device, queue, config, .. } = self;
        for (id, changes) in output.textures_delta.set.drain() {
            changes.iter().for_each(|change| painter.update_texture(device, queue, id, change));
        }
        let pixels_per_point = output.pixels_per_point;
        let size = egui_wgpu::ScreenDescriptor {
            size_in_pixels: [config.width, config.height],
            pixels_per_point,
        };
        let meshes = context.tessellate(output.shapes, pixels_per_point);
        painter.update_buffers(device, queue, encoder, &meshes, &size);
        let ops = wgpu::Operations { load: wgpu::LoadOp::Load, store: wgpu::StoreOp::Store };
        let pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some("egui"),
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                ops,
                ..attachment(screen)
            })],
            ..Default::default()
        });
        painter.render(&mut pass.forget_lifetime(), &meshes, &size);
        output.textures_delta.free.drain().for_each(|id| painter.free_texture(&id));
    }
}
