//! Running this test program, as it [plays a script](crate::played), in a folder of its own.

use std::fs::{self, File};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::Command;
use std::time::{Duration, Instant};

use nvperf::Capture;
use tempfile::TempDir;

use crate::{Ran, nvperf};

pub const SCRIPT: &str = "NVPERF_TEST_SCRIPT";
/// Whatever takes longer has hung.
const LIMIT: Duration = Duration::from_secs(60);

/// Whose loader and lavapipe to use.
#[derive(Clone, Copy, PartialEq)]
pub enum Stack {
    System,
    Recent,
}

pub struct Trial(pub TempDir, Stack);

impl Trial {
    pub fn new() -> Self {
        Self::on(Stack::System)
    }

    pub fn on(stack: Stack) -> Self {
        Self(tempfile::tempdir().unwrap(), stack)
    }

    pub fn alone(&self, script: &str) -> Command {
        self.playing(Command::new(std::env::current_exe().unwrap()), script)
    }

    /// The options may end with a program that starts this one.
    pub fn command(&self, options: &str, script: &str) -> Command {
        let mut command = nvperf(&format!("run --out . {options}"));
        command.arg(std::env::current_exe().unwrap());
        self.playing(command, script)
    }

    fn playing(&self, mut command: Command, script: &str) -> Command {
        command.env(SCRIPT, script).env("TMPDIR", self.0.path()).current_dir(&self.0);
        if self.1 == Stack::Recent {
            let prefix = std::env::var("NVPERF_TEST_RECENT_VULKAN").expect("scripts/test sets it");
            let others = std::env::var("LD_LIBRARY_PATH").unwrap_or_default();
            command.env("LD_LIBRARY_PATH", format!("{prefix}/lib:{others}"));
            command.env("VK_DRIVER_FILES", format!("{prefix}/share/vulkan/icd.d"));
        }
        command
    }

    pub fn run(&self, options: &str, script: &str) -> Ran {
        in_time(&mut self.command(options, script))
    }

    /// Apart from the folder of shaders.
    pub fn files(&self) -> Vec<String> {
        let entries = fs::read_dir(&self.0).unwrap().map(|entry| entry.unwrap().file_name());
        let mut names: Vec<_> = entries.map(|name| name.into_string().unwrap()).collect();
        names.retain(|name| name != "shaders");
        names.sort();
        names
    }

    pub fn capture(&self, file: &str) -> Capture {
        Capture::load(self.0.path().join(file)).unwrap()
    }

    pub fn sizes(&self, file: &str) -> Vec<u32> {
        self.capture(file).ranges().filter_map(|range| Some(range.command()?.size()?[0])).collect()
    }

    pub fn wait_for(&self, file: &str) {
        let started = Instant::now();
        while !self.0.path().join(file).exists() {
            assert!(started.elapsed() < LIMIT, "no {file}");
            std::thread::sleep(Duration::from_millis(10));
        }
    }
}

/// Kills the command and its children if it hangs. A signal gives the status that a shell shows.
pub fn in_time(command: &mut Command) -> Ran {
    let folder = tempfile::tempdir().unwrap();
    let [out, err] = ["out", "err"].map(|name| folder.path().join(name));
    command.stdout(File::create(&out).unwrap()).stderr(File::create(&err).unwrap());
    let (mut child, started) = (command.process_group(0).spawn().unwrap(), Instant::now());
    while child.try_wait().unwrap().is_none() && started.elapsed() < LIMIT {
        std::thread::sleep(Duration::from_millis(5));
    }
    // SAFETY: the group is the child's own.
    unsafe { libc::killpg(child.id() as i32, libc::SIGKILL) };
    let status = child.wait().unwrap();
    let [out, err] = [out, err].map(|file| fs::read_to_string(file).unwrap());
    assert!(started.elapsed() < LIMIT, "{command:?} hung after:\n{out}{err}");
    Ran { status: status.code().unwrap_or_else(|| 128 + status.signal().unwrap()), out, err }
}
