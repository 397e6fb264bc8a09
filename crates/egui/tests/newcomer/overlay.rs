//! What scripts/check-package adds to wgpu's example, outside the checkout.

use std::sync::Arc;
use std::time::Duration;

/// Prints each text that the overlay draws for a capture.
pub fn show(capture: &nvperf::Capture) {
    let (context, mut overlay) = (egui::Context::default(), nvperf_egui::Overlay::new("unused"));
    for _ in 0..100 {
        let mut output = context.run_ui(Default::default(), |ui| {
            assert!(overlay.show(ui, Some(Arc::new(capture.into()))).is_none());
        });
        output.textures_delta.clear();
        for clipped in &output.shapes {
            if let egui::Shape::Text(text) = &clipped.shape {
                println!("the overlay shows {}", text.galley.text());
            }
        }
        std::thread::sleep(Duration::from_millis(20));
    }
}
