//! A window with a swapchain. C captures a frame and prints its table; Escape quits.
//!
//! With `--validate`, it runs under the validation layers and fails if they report anything.

mod renderer;
mod swapchain;

use std::error::Error;
use std::process::ExitCode;

use winit::application::ApplicationHandler;
use winit::dpi::PhysicalSize;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::keyboard::{Key, NamedKey};
use winit::window::{Window, WindowId};

use renderer::Renderer;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

struct App {
    validate: bool,
    renderer: Option<Renderer>,
    failure: Option<Box<dyn Error>>,
}

impl App {
    fn open(&mut self, events: &ActiveEventLoop) -> Result<()> {
        let attributes = Window::default_attributes()
            .with_title("nvperf: C captures a frame")
            .with_inner_size(PhysicalSize::new(960, 540));
        self.renderer = Some(Renderer::new(events.create_window(attributes)?, self.validate)?);
        Ok(())
    }

    fn handle(&mut self, events: &ActiveEventLoop, event: WindowEvent) -> Result<()> {
        let Some(renderer) = &mut self.renderer else { return Ok(()) };
        match event {
            WindowEvent::RedrawRequested => renderer.draw()?,
            WindowEvent::Resized(_) => renderer.resized(),
            WindowEvent::CloseRequested => events.exit(),
            WindowEvent::KeyboardInput { event, .. } if event.state.is_pressed() => {
                match event.logical_key.as_ref() {
                    Key::Character("c" | "C") if !event.repeat => renderer.request_capture(),
                    Key::Named(NamedKey::Escape) => events.exit(),
                    _ => {}
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn stop_on_failure(&mut self, events: &ActiveEventLoop, result: Result<()>) {
        if let Err(error) = result {
            self.failure.get_or_insert(error);
            events.exit();
        }
    }
}

impl ApplicationHandler for App {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        let result = self.open(events);
        self.stop_on_failure(events, result);
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let result = self.handle(events, event);
        self.stop_on_failure(events, result);
    }

    fn exiting(&mut self, events: &ActiveEventLoop) {
        let result = self.renderer.take().map_or(Ok(()), Renderer::close);
        self.stop_on_failure(events, result);
    }
}

fn run() -> Result<()> {
    let validate = match std::env::args().nth(1).as_deref() {
        None => false,
        Some("--validate") => true,
        Some(_) => return Err("the only option is --validate".into()),
    };
    let mut app = App { validate, renderer: None, failure: None };
    EventLoop::new()?.run_app(&mut app)?;
    app.failure.map_or(Ok(()), Err)
}

fn main() -> ExitCode {
    run()
        .inspect_err(|error| eprintln!("error: {error}"))
        .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
