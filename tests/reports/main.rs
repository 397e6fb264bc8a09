//! The capture file and its views. None of this needs a GPU or NVIDIA's library.

mod browser;
mod file;
mod gate;
mod page;
#[cfg(feature = "puffin")]
mod puffin;
mod real;
mod shaders;
mod synthetic;
mod trace;
mod views;

use nvperf::Capture;
use nvperf::report::Format;

const FORMATS: [Format; 4] = [Format::Text, Format::Csv, Format::Trace, Format::Html];

fn read(document: &serde_json::Value) -> Capture {
    Capture::from_json(&document.to_string()).unwrap()
}

fn view(capture: &Capture, format: Format) -> String {
    let mut bytes = Vec::new();
    format.write(capture, &mut bytes).unwrap();
    String::from_utf8(bytes).unwrap()
}
