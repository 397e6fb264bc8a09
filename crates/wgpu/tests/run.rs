//! Runs the example as a user does.

use std::process::Command;

fn run(command: &mut Command) -> (bool, String) {
    let output = command.output().unwrap();
    let text = [output.stdout, output.stderr].concat();
    (output.status.success(), String::from_utf8_lossy(&text).into_owned())
}

fn example() -> Command {
    Command::new(env!("CARGO_BIN_EXE_nvperf-wgpu-example"))
}

#[test]
fn both_passes_get_a_range_and_validation_is_silent() {
    // The layer reports on standard output. wgpu's own messenger would take that over.
    let (succeeded, text) = run(example()
        .env("WGPU_VALIDATION", "0")
        .env("WGPU_DEBUG", "0")
        .env("VK_INSTANCE_LAYERS", "VK_LAYER_KHRONOS_validation"));
    assert!(succeeded && !text.contains("Validation"), "{text}");
    assert!(["frame", "compute", "render"].iter().all(|name| text.contains(name)), "{text}");
}

#[test]
fn the_check_fails_without_counters() {
    let (succeeded, text) = run(example().arg("--check").env("NVPERF_LIB", "no-such-library"));
    assert!(!succeeded && text.contains("error: "), "{text}");
}

#[test]
#[ignore = "needs an NVIDIA GPU"]
fn the_counters_read_the_true_counts() {
    let (succeeded, text) = run(example().arg("--check"));
    println!("{text}");
    assert!(succeeded);
}
