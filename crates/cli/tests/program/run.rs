//! `run`: its options, and programs that end badly.

use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};

use crate::trial::{SCRIPT, Trial};
use crate::{nvperf, run};

#[track_caller]
fn expect(options: &str, script: &str, status: i32, message: &str, is_captured: bool) {
    let trial = Trial::new();
    let ran = trial.run(options, script);
    assert!(ran.status == status && ran.err.contains(message), "{}: {}", ran.status, ran.err);
    assert_eq!(ran.err.contains("nothing was captured"), !is_captured, "{}", ran.err);
    assert_eq!(trial.files(), ["capture.json", "report.html"][..2 * usize::from(is_captured)]);
    assert!(!is_captured || trial.sizes("capture.json") == [7]);
}

macro_rules! endings {
    ($($name:ident: $($argument:expr),+;)+) => {$(
        #[test]
        fn $name() {
            expect($($argument),+);
        }
    )+};
}

endings! {
    a_program_that_repeats_is_captured: "", "40", 0, "takes 100% of the time", true;
    one_with_no_work_is_told: "", "0", 3, "before it submitted a draw or a dispatch", false;
    one_submit_is_enough: "", "1", 0, "no repeating frame was found", true;
    one_that_ends_within_skip_is_told: "--skip 99", "40", 3, "within --skip", false;
    one_that_ends_before_after_is_told: "--after 99", "40", 3, "before --after", false;
    one_submit_can_be_the_frame: "--frame all", "1", 0, "wrote: ", true;
    a_crash_inside_the_one_frame_is_named: "--frame all", "1 crash", 134, "SIGABRT", false;
    clocks_can_stay_as_they_are: "--clocks as-is", "40", 0, "wrote: ", true;
    submits_can_be_counted: "--frame submits:1", "9", 0, "wrote: ", true;
    waits_can_end_frames: "--after 0.2 --frame wait", "capture.json", 0, "wrote: ", true;
    live_mode_keeps_a_frame: "--live --ranges passes", "200", 0, "wrote: ", true;
    a_failure_keeps_its_status: "", "fail", 7, "exit status: 7", false;
    a_capture_outlives_a_crash: "", "capture.json crash", 134, "SIGABRT", true;
    forked_children_capture_nothing: "", "fork 17 fork 40 fork", 0, "wrote: ", true;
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
        ("--live --clocks warm echo", "drop --clocks warm"),
    ] {
        run(nvperf("run").args(arguments.split(' ')).current_dir(&folder)).assert_refused(2, cause);
    }
}

#[test]
fn each_child_process_gets_private_numbered_files() {
    let trial = Trial::new();
    let mut command = nvperf("run --out . sh -c");
    command
        .arg(r#""$0" && "$0""#)
        .arg(std::env::current_exe().unwrap())
        .env(SCRIPT, "40")
        .current_dir(&trial.0);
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
