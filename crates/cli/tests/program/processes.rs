//! `run` among other processes: launchers, signals, and other runs in its folder.

use std::fs;
use std::process::{Child, Command, Stdio};

use crate::trial::{SCRIPT, Trial, in_time};
use crate::{nvperf, run};

/// `$0` in the shell's line plays the script.
fn through_a_shell(trial: &Trial, options: &str, line: &str, script: &str) -> Command {
    let mut command = nvperf(&format!("run --out . {options} -- sh -c"));
    command.arg(line).arg(std::env::current_exe().unwrap());
    command.env(SCRIPT, script).env("TMPDIR", trial.0.path()).current_dir(&trial.0);
    command
}

/// Gives it once the program has reached its `mark`, and that one's id.
fn started(trial: &Trial, command: &mut Command) -> (Child, String) {
    let child = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    trial.wait_for("marked");
    // The file exists before it is written.
    let read =
        || fs::read_to_string(trial.0.path().join("marked")).ok().filter(|it| !it.is_empty());
    let id = std::iter::repeat_with(read).flatten().next().unwrap();
    fs::remove_file(trial.0.path().join("marked")).unwrap();
    (child, id)
}

fn stop(mut child: Child, signal: i32) -> Option<i32> {
    // SAFETY: the child has not been waited for.
    unsafe { libc::kill(child.id() as i32, signal) };
    child.wait().unwrap().code()
}

#[test]
fn a_program_that_a_launcher_leaves_behind_is_waited_for() {
    let trial = Trial::new();
    let ran = in_time(&mut through_a_shell(&trial, "", r#"(sleep 0.5; "$0") &"#, "40"));
    assert!(ran.status == 0 && ran.err.contains("still running"), "{}", ran.err);
    assert_eq!(trial.sizes("capture.json"), [7]);
}

#[test]
fn a_daemon_is_not_waited_for_once_there_is_a_capture() {
    let trial = Trial::new();
    let ran = in_time(&mut through_a_shell(&trial, "", r#"sleep 99 & "$0""#, "40"));
    assert!(ran.status == 0 && !ran.err.contains("still running"), "{}", ran.err);
}

#[test]
fn a_signal_ends_the_program_and_leaves_only_the_results() {
    let cases = [
        (libc::SIGTERM, "", "exec \"$0\""),
        (libc::SIGINT, "--repeat 1000", "exec \"$0\""),
        (libc::SIGHUP, "--live --ranges passes", "\"$0\"; true"),
    ];
    for (signal, options, line) in cases {
        let trial = Trial::new();
        let mut command = through_a_shell(&trial, options, line, "40 pause mark never.json");
        let (child, program) = started(&trial, &mut command);
        assert_eq!(stop(child, signal), Some(128 + signal));
        assert!(!fs::exists(format!("/proc/{program}")).unwrap(), "{signal}");
        assert_eq!(trial.files(), ["capture.json", "report.html"]);
        assert_eq!(trial.sizes("capture.json"), [7]);
    }
}

#[test]
fn a_folder_holds_one_run_and_the_last_that_captured_anything() {
    let trial = Trial::new();
    let previous = || fs::read_dir(trial.0.path().join("previous")).unwrap().count();
    fs::write(trial.0.path().join("capture-2024.json"), "the user's").unwrap();
    in_time(&mut through_a_shell(&trial, "", r#""$0"; "$0""#, "40"));
    trial.run("", "3");
    assert_eq!(trial.files(), ["capture-2024.json", "capture.json", "previous", "report.html"]);
    assert_eq!(previous(), 5);
    for _ in 0..2 {
        assert_eq!(trial.run("", "0").status, 3);
        assert_eq!(trial.files(), ["capture-2024.json", "previous"]);
        assert_eq!((previous(), trial.sizes("previous/capture.json")), (3, vec![7; 3]));
    }
}

#[test]
fn a_second_run_in_a_folder_that_is_in_use_is_refused() {
    let trial = Trial::new();
    let (first, _) = started(&trial, &mut trial.command("", "40 mark never.json"));
    trial.wait_for("report.html");
    trial.run("", "1").assert_refused(2, "another `nvperf run` is using");
    stop(first, libc::SIGTERM);
    assert_eq!(trial.files(), ["capture.json", "report.html"]);
}

#[test]
fn the_layer_is_found_whatever_the_user_has_set() {
    for (variable, value) in
        [("VK_LAYER_PATH", ""), ("VK_LAYER_PATH", "/absent"), ("VK_LOADER_LAYERS_DISABLE", "~all~")]
    {
        let trial = Trial::new();
        let ran = in_time(trial.command("", "40").env(variable, value));
        assert_eq!(ran.status, 0, "{variable}={value}: {}", ran.err);
    }
}

#[test]
fn the_true_cause_is_named() {
    let trial = Trial::new();
    let says = |command: &mut Command, cause| {
        let ran = in_time(command);
        assert!(ran.err.contains(cause), "{}", ran.err);
    };
    says(trial.command("", "1").env("NVPERF_LIB", "/absent/library.so"), "/absent/library.so");
    says(
        trial.command("", "1").env("VK_DRIVER_FILES", "/absent.json"),
        "Vulkan does not work here",
    );
    says(
        &mut trial.command("", "refused"),
        "vkCreateDevice failed with VK_ERROR_FEATURE_NOT_PRESENT",
    );
    says(&mut trial.command("--live", "3"), "Drop --live");
    let flatpak = run(nvperf("run -- true flatpak run org.example.Game").current_dir(&trial.0));
    assert!(flatpak.err.contains("Flatpak"), "{}", flatpak.err);
}
