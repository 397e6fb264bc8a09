//! Drives the window as a user does, on an X server of its own.
#![cfg(target_os = "linux")]

mod display;

use std::process::Command;

#[test]
fn a_key_captures_before_and_after_a_resize() {
    let display = display::Display::start();
    let xdotool = |action| display.xdotool(action);
    let example = env!("CARGO_BIN_EXE_nvperf-window-example");
    let mut app = display.spawn(Command::new(example).arg("--validate"));

    app.wait_for("drawing at 960 x 540");
    xdotool("search --name nvperf windowfocus --sync");
    xdotool("key c");
    app.wait_for("simulate");
    app.wait_for("to the screen");

    xdotool("search --name nvperf windowsize 400 300");
    app.wait_for("drawing at 400 x 300");
    xdotool("key c");
    app.wait_for("to the screen");

    xdotool("key Escape");
    assert!(app.succeeds());
}
