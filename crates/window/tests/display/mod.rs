//! An X server of a test's own, and the programs on it.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::Duration;

const PATIENCE: Duration = Duration::from_secs(60);

/// A child process and the lines that it prints. It is killed if the test fails.
pub struct Process(Child, Receiver<String>);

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

    pub fn wait_for(&self, text: &str) -> String {
        let mut lines = std::iter::from_fn(|| self.1.recv_timeout(PATIENCE).ok());
        lines.find(|line| line.contains(text)).unwrap_or_else(|| panic!("never printed {text:?}"))
    }

    pub fn succeeds(&mut self) -> bool {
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

pub struct Display {
    name: String,
    _server: Process,
}

impl Display {
    pub fn start() -> Self {
        let server = Process::spawn(Command::new("Xvfb").args(["-displayfd", "1", "-noreset"]));
        Self { name: format!(":{}", server.wait_for("")), _server: server }
    }

    pub fn spawn(&self, command: &mut Command) -> Process {
        Process::spawn(command.env("DISPLAY", &self.name))
    }

    pub fn xdotool(&self, action: &str) {
        let mut command = Command::new("xdotool");
        command.env("DISPLAY", &self.name).args(action.split(' '));
        assert!(command.status().unwrap().success(), "xdotool {action}");
    }
}
