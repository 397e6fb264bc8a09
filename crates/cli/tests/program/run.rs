//! `run`: its options, and programs that end badly. This test program plays those too.
#![allow(clippy::undocumented_unsafe_blocks)]

use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use nvperf::Capture;
use nvperf_scene::{Adapter, DeviceChoice, InstanceOptions};
use tempfile::TempDir;

use crate::{Ran, nvperf, run};

const SCRIPT: &str = "NVPERF_TEST_SCRIPT";

unsafe extern "C" {
    fn fork() -> i32;
    fn wait(status: *mut i32) -> i32;
}

/// Plays a script: a number is so many frames.
fn play(script: &str) -> ! {
    let options = InstanceOptions::default().device(DeviceChoice::Lavapipe);
    let gpu = Adapter::new(&options).unwrap().open(&Default::default()).unwrap();
    let work = gpu.tiny(7).unwrap();
    let frame = || gpu.submit_and_wait(|commands| unsafe { work.record(commands) }).unwrap();
    let started = Instant::now();
    for step in script.split(' ') {
        match step {
            "crash" => std::process::abort(),
            "fail" => std::process::exit(7),
            "fork" => unsafe {
                if fork() == 0 {
                    std::process::exit(0);
                }
                wait(&mut 0);
            },
            file if file.ends_with(".json") => {
                while !std::fs::exists(file).unwrap() && started.elapsed().as_secs() < 60 {
                    frame();
                }
            }
            frames => (0..frames.parse().unwrap()).for_each(|_| frame()),
        }
    }
    std::process::exit(0)
}

struct Trial(TempDir);

impl Trial {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn command(&self, options: &str, script: &str) -> Command {
        let mut command = nvperf(&format!("run --out . {options}"));
        command.arg(std::env::current_exe().unwrap()).args(["--exact", "run::any_ending_is_named"]);
        command.env(SCRIPT, script).env("TMPDIR", self.0.path()).current_dir(&self.0);
        command
    }

    fn run(&self, options: &str, script: &str) -> Ran {
        run(&mut self.command(options, script))
    }

    fn files(&self) -> Vec<String> {
        let entries = std::fs::read_dir(&self.0).unwrap().map(|entry| entry.unwrap().file_name());
        let mut names: Vec<_> = entries.map(|name| name.into_string().unwrap()).collect();
        names.sort();
        names
    }

    fn sizes(&self, file: &str) -> Vec<u32> {
        let capture = Capture::load(self.0.path().join(file)).unwrap();
        capture.ranges().filter_map(|range| Some(range.command()?.size()?[0])).collect()
    }

    fn wait_for(&self, file: &str) {
        let started = Instant::now();
        while !self.0.path().join(file).exists() {
            assert!(started.elapsed().as_secs() < 60, "no {file}");
            std::thread::sleep(Duration::from_millis(10));
        }
    }
}

#[test]
fn any_ending_is_named() {
    if let Ok(script) = std::env::var(SCRIPT) {
        play(&script);
    }
    for (options, script, status, message, is_captured) in [
        ("", "40", 0, "takes 100% of the time", true),
        ("", "0", 3, "before it submitted a draw or a dispatch", false),
        ("", "1", 3, "Use --frame all", false),
        ("", "16", 3, "ended too soon", false),
        ("--skip 99", "40", 3, "within --skip", false),
        ("--after 99", "40", 3, "before --after", false),
        ("--frame all", "1", 0, "wrote: ", true),
        ("--frame all", "1 crash", 134, "SIGABRT", false),
        ("--frame submits:1", "9", 0, "wrote: ", true),
        ("--after 0.2 --frame wait", "capture.json", 0, "wrote: ", true),
        ("--live --ranges passes", "200", 0, "wrote: ", true),
        ("", "fail", 7, "exit status: 7", false),
        ("", "40 crash", 134, "SIGABRT", true),
        ("", "fork 17 fork 40 fork", 0, "wrote: ", true),
    ] {
        let trial = Trial::new();
        let ran = trial.run(options, script);
        assert!(ran.status == status && ran.err.contains(message), "{script}: {}", ran.err);
        assert_eq!(ran.err.contains("nothing was captured"), !is_captured, "{}", ran.err);
        assert_eq!(trial.files(), ["capture.json", "report.html"][..2 * usize::from(is_captured)]);
        assert!(!is_captured || trial.sizes("capture.json") == [7], "{options} {script}");
    }
}

#[test]
fn a_program_that_never_loads_the_layer_keeps_its_streams_and_is_told_why() {
    let folder = tempfile::tempdir().unwrap();
    let ran = run(nvperf("run -- echo --live").current_dir(&folder));
    assert_eq!((ran.status, ran.out.as_str()), (3, "--live\n"));
    assert!(ran.err.contains("made no Vulkan instance"), "{}", ran.err);

    let script = format!("{}/tests/programs/ncnn_net.py", env!("CARGO_MANIFEST_DIR"));
    let mut bypassing = crate::machine::on_lavapipe("run python3");
    bypassing.args([&script, "1"]).env("PYTHONPATH", std::env::var("NVPERF_TEST_PYTHON").unwrap());
    let ran = run(bypassing.current_dir(&folder));
    assert!(ran.status == 3 && ran.err.contains("VK_ADD_DRIVER_FILES"), "{}", ran.err);
}

#[test]
fn bad_usage_is_refused_before_the_program_starts() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("file"), "").unwrap();
    for (arguments, cause) in [
        ("absent-program", "cannot start absent-program"),
        ("--out file echo", "cannot write to file"),
        ("--frame submits:0 echo", "submits:N"),
        ("--frame all --live echo", "one frame"),
        ("--after=-1 echo", "negative"),
    ] {
        run(nvperf("run").args(arguments.split(' ')).current_dir(&folder)).assert_refused(2, cause);
    }
}

#[test]
fn each_child_process_gets_private_numbered_files() {
    let trial = Trial::new();
    let twice = r#""$0" "$@" && "$0" "$@""#;
    let inner = trial.command("", "40");
    let mut command = nvperf("run --out . sh -c");
    command.arg(twice).args(inner.get_args().skip(3)).env(SCRIPT, "40").current_dir(&trial.0);
    assert_eq!(run(&mut command).status, 0);
    assert_eq!(trial.files(), ["capture-2.json", "capture.json", "report-2.html", "report.html"]);
    for file in trial.files() {
        let mode = trial.0.path().join(file).metadata().unwrap().permissions().mode();
        assert_eq!(mode & 0o777, 0o600);
    }
}

#[test]
fn each_enter_captures_and_ctrl_c_keeps_the_captures() {
    let trial = Trial::new();
    let mut command = trial.command("--wait", "never.json");
    command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).process_group(0);
    let mut child = command.spawn().unwrap();
    for file in ["report.html", "report-2.html"] {
        writeln!(child.stdin.as_ref().unwrap()).unwrap();
        trial.wait_for(file);
    }
    run(Command::new("sh").args(["-c", &format!("kill -INT -{}", child.id())]));
    assert_eq!(child.wait().unwrap().code(), Some(130));
    assert_eq!((trial.files().len(), trial.sizes("capture-2.json")), (4, vec![7]));
}
