//! `doctor`, `selftest` and `demo`.

use std::process::Command;

use nvperf::{Capture, Engine};
use serde_json::Value;

use crate::{nvperf, run};

pub fn on_lavapipe(arguments: &str) -> Command {
    let mut command = nvperf(arguments);
    let manifests =
        std::fs::read_dir("/usr/share/vulkan/icd.d").unwrap().map(|entry| entry.unwrap().path());
    let lavapipe =
        std::env::join_paths(manifests.filter(|path| path.to_string_lossy().contains("lvp_")))
            .unwrap();
    command.env("VK_DRIVER_FILES", &lavapipe).env("VK_ICD_FILENAMES", &lavapipe);
    command
}

fn of_each_engine<'a>(result: &'a Value, field: &str) -> Vec<&'a Value> {
    result["engines"].as_array().unwrap().iter().map(|engine| &engine[field]).collect()
}

#[test]
fn on_lavapipe_only_timing_works_with_or_without_the_library() {
    for has_library in [true, false] {
        let run = |arguments| {
            run(on_lavapipe(arguments).envs((!has_library).then_some(("NVPERF_LIB", "absent"))))
        };
        let doctor = run("doctor --json").json(0);
        assert_eq!(doctor["library"]["found"], has_library);
        assert_eq!(doctor["permission"], "unknown");
        assert_eq!(of_each_engine(&doctor, "works"), [false, false, true]);
        assert_eq!(run("doctor").out.contains("nvperf setup"), !has_library);

        let selftest = run("selftest --json").json(0);
        assert_eq!(of_each_engine(&selftest, "status"), ["unavailable", "unavailable", "passed"]);
        assert!(run("selftest").out.contains("No hardware counter was tested"));
    }
}

#[test]
fn with_no_driver_each_command_exits_3_and_names_the_remedy() {
    let folder = tempfile::tempdir().unwrap();
    for arguments in ["doctor", "selftest", "demo --out out"] {
        let ran = run(nvperf(arguments)
            .current_dir(&folder)
            .env("VK_DRIVER_FILES", "absent")
            .env("VK_ICD_FILENAMES", "absent"));
        assert_eq!(ran.status, 3);
        assert!((ran.out + &ran.err).contains("mesa-vulkan-drivers"), "{arguments}");
    }
}

fn demo(mut command: Command) -> Capture {
    let folder = tempfile::tempdir().unwrap();
    let ran = run(command.current_dir(&folder));
    println!("{}{}", ran.out, ran.err);
    assert_eq!(ran.status, 0);
    assert!(
        std::fs::read_to_string(folder.path().join("a/b/report.html"))
            .unwrap()
            .contains("blur rows")
    );
    Capture::load(folder.path().join("a/b/capture.json")).unwrap()
}

#[test]
fn the_demo_writes_a_capture_and_a_page() {
    let capture = demo(on_lavapipe("demo --out a/b"));
    assert_eq!(
        (capture.engine, capture.repeats, capture.passed_over.len()),
        (Engine::Timing, 5, 2)
    );
    let time = capture.range("frame/bloom/blur rows").unwrap().duration_ns();
    assert!(time.number() > Some(0.0) && time.spread().is_some());
}

#[test]
#[ignore = "needs an NVIDIA GPU"]
fn on_an_nvidia_gpu_doctor_and_selftest_agree_and_the_demo_has_counters() {
    let [doctor, selftest] = ["doctor --json", "selftest --json"].map(|it| run(&mut nvperf(it)));
    println!("{}{}", doctor.out, selftest.out);
    let capture = demo(nvperf("demo --out a/b"));
    let (doctor, selftest) = (doctor.json(0), selftest.json(0));
    assert_eq!(doctor["permission"], "granted");
    let passed: Vec<_> =
        of_each_engine(&selftest, "status").iter().map(|&status| status == "passed").collect();
    assert_eq!(of_each_engine(&doctor, "works"), passed);
    assert!(capture.range("frame/simulate").unwrap().diagnosis().verdict.limiter().is_some());
}
