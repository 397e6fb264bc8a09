//! A wgpu renderer in a window, with the overlay. Escape quits.

#[path = "../../../wgpu/examples/passes/image_30.rs"]
mod image;
#[path = "../../../wgpu/examples/passes/renderer.rs"]
mod renderer;
mod view;

use std::error::Error;

use view::View;
use wgpu_30 as wgpu;
use winit::application::ApplicationHandler;
use winit::dpi::LogicalSize;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::keyboard::NamedKey;
use winit::window::{Window, WindowId};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

struct App(Result<Option<View>>);

impl ApplicationHandler for App {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        let wanted = Window::default_attributes()
            .with_title("nvperf overlay")
            .with_inner_size(LogicalSize::new(800, 640));
        self.0 = events.create_window(wanted).map_err(Into::into).and_then(View::new).map(Some);
        if self.0.is_err() {
            events.exit();
        }
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        match (event, &mut self.0) {
            (WindowEvent::CloseRequested, _) => events.exit(),
            (WindowEvent::KeyboardInput { event, .. }, _)
                if event.logical_key == NamedKey::Escape =>
            {
                events.exit()
            }
            (event, Ok(Some(view))) => view.handle(&event),
            _ => {}
        }
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.0.iter_mut().for_each(|view| *view = None);
    }
}

fn main() -> Result<()> {
    let mut app = App(Ok(None));
    EventLoop::new()?.run_app(&mut app)?;
    app.0.map(drop)
}
