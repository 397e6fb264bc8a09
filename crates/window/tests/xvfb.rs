//! Drives the window as a user does, on an X server of its own.
#![cfg(target_os = "linux")]

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::Duration;

const PATIENCE: Duration = Duration::from_secs(60);

/// A child process and the lines that it prints. It is killed if the test fails.
struct Process(Child, Receiver<String>);

impl Process {
    fn spawn(command: &mut Command) -> Self {
        let mut child = command.stdout(Stdio::piped()).spawn().expect("scripts/test installs Xvfb");
        let output = BufReader::new(child.stdout.take().unwrap());
        let (sender, lines) = mpsc::channel();
        thread::spawn(move || {
            output.lines().map_while(Result::ok).try_for_each(|l| sender.send(l))
        });
        Self(child, lines)
    }

    fn wait_for(&self, text: &str) -> String {
        let mut lines = std::iter::from_fn(|| self.1.recv_timeout(PATIENCE).ok());
        lines.find(|line| line.contains(text)).unwrap_or_else(|| panic!("never printed {text:?}"))
    }

    fn succeeds(&mut self) -> bool {
        let end = std::iter::repeat_with(|| self.1.recv_timeout(PATIENCE)).find_map(Result::err);
        end == Some(RecvTimeoutError::Disconnected) && self.0.wait().unwrap().success()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

#[test]
fn a_key_captures_before_and_after_a_resize() {
    let server = Process::spawn(Command::new("Xvfb").args(["-displayfd", "1", "-noreset"]));
    let display = format!(":{}", server.wait_for(""));
    let xdotool = |action: &str| {
        let mut command = Command::new("xdotool");
        command.env("DISPLAY", &display).args(action.split(' '));
        assert!(command.status().unwrap().success(), "xdotool {action}");
    };
    let example = env!("CARGO_BIN_EXE_nvperf-window-example");
    let mut app = Process::spawn(Command::new(example).arg("--validate").env("DISPLAY", &display));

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
