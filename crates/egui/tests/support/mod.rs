//! Stored captures, and egui with no window.

use std::sync::Arc;

use egui::{Context, Event, FullOutput, Pos2, RawInput, Rect, vec2};
use nvperf::Request;
use nvperf::capture::Overview;
use nvperf_egui::Overlay;

/// A capture of the project's test data, as JSON.
pub fn stored(name: &str) -> serde_json::Value {
    let path = format!("{}/../../tests/data/real/{name}.json.xz", env!("CARGO_MANIFEST_DIR"));
    let mut text = Vec::new();
    lzma_rs::xz_decompress(&mut &std::fs::read(path).unwrap()[..], &mut text).unwrap();
    serde_json::from_slice(&text).unwrap()
}

pub fn capture(json: &serde_json::Value) -> nvperf::Capture {
    nvperf::Capture::from_json(&json.to_string()).unwrap()
}

/// Frames at 60 Hz.
#[derive(Default)]
pub struct Screen {
    pub context: Context,
    frames: u32,
}

impl Screen {
    pub fn frame(
        &mut self,
        overlay: Option<&mut Overlay>,
        latest: Option<Arc<Overview>>,
        events: Vec<Event>,
    ) -> (FullOutput, Option<Request>) {
        self.frames += 1;
        let screen_rect = Some(Rect::from_min_size(Pos2::ZERO, vec2(700.0, 800.0)));
        let time = Some(f64::from(self.frames) / 60.0);
        let (input, mut overlay, mut request) =
            (RawInput { screen_rect, time, events, ..Default::default() }, overlay, None);
        let mut output = self.context.run_ui(input, |ui| {
            request =
                overlay.as_mut().and_then(|it| it.show(ui, latest.clone())).or(request.take());
        });
        output.textures_delta.clear();
        (output, request)
    }
}
