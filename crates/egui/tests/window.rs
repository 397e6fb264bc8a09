//! Drives the windowed example as a user does, on an X server of its own.
#![cfg(target_os = "linux")]

#[path = "../../window/tests/display/mod.rs"]
mod display;

use std::process::Command;
use std::time::Duration;

use nvperf::Capture;

#[test]
fn the_button_saves_a_capture_after_a_resize_and_validation_is_silent() {
    let (display, folder) = (display::Display::start(), tempfile::tempdir().unwrap());
    let example = std::env::current_exe().unwrap().parent().unwrap().with_file_name("examples");
    let (log, saved) = (folder.path().join("log"), folder.path().join("nvperf-captures"));
    let mut command = Command::new(example.join("overlay"));
    command.current_dir(&folder).env("WGPU_VALIDATION", "0").env("WGPU_DEBUG", "0");
    command.env("VK_INSTANCE_LAYERS", "VK_LAYER_KHRONOS_validation");
    let mut app = display.spawn(command.env("VK_KHRONOS_VALIDATION_LOG_FILENAME", &log));

    app.wait_for("drawing at 800 x 640");
    display.xdotool("search --name nvperf windowfocus --sync windowmove 0 0 windowsize 700 500");
    app.wait_for("drawing at 700 x 500");
    let has_saved = (0..100).any(|_| {
        display.xdotool("mousemove 50 65 sleep 0.2 click 1");
        std::thread::sleep(Duration::from_secs(1));
        saved.join("report-1.html").exists()
    });
    display.xdotool("key Escape");
    assert!(has_saved && app.succeeds());

    let capture = Capture::load(saved.join("capture-1.json")).unwrap();
    let roots = Vec::from_iter(capture.roots().map(|range| range.name()));
    assert_eq!(roots, ["simulate", "scene", "post", "egui"]);
    assert_eq!(std::fs::read_to_string(log).unwrap(), "");
}
