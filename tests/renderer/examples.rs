//! The examples, as a user runs them.

use std::process::{Command, Output};

fn example(name: &str, arguments: &[&str], variables: &[(&str, &str)]) -> (bool, String) {
    let program =
        std::env::current_exe().unwrap().parent().unwrap().with_file_name("examples").join(name);
    assert!(program.exists(), "run `cargo build --examples` first");
    let Output { status, stdout, stderr } =
        Command::new(program).args(arguments).envs(variables.iter().copied()).output().unwrap();
    (status.success(), String::from_utf8([stdout, stderr].concat()).unwrap())
}

#[test]
fn the_renderers_run_with_no_validation_message() {
    let validation = [
        ("VK_INSTANCE_LAYERS", "VK_LAYER_KHRONOS_validation"),
        ("VK_LAYER_VALIDATE_SYNC", "1"),
        ("VK_LOADER_DEBUG", "layer"),
    ];
    let folder = tempfile::tempdir().unwrap();
    let picture = folder.path().join("picture.png");
    for (name, argument) in [("render", picture.to_str().unwrap()), ("live", "0")] {
        let (succeeded, output) = example(name, &[argument], &validation);
        assert!(
            succeeded
                && output.contains("libVkLayer_khronos_validation")
                && output.contains("    tonemap"),
            "{output}"
        );
        assert!(
            !["VUID-", "SYNC-", "Validation Error", "Validation Warning"]
                .iter()
                .any(|sign| output.contains(sign)),
            "{output}"
        );
    }
    assert!(std::fs::read(picture).unwrap().starts_with(b"\x89PNG"));
}

#[test]
#[cfg(feature = "intercept")]
fn the_intercepted_renderer_gets_its_label() {
    let (succeeded, output) = example("intercept", &[], &[]);
    assert!(succeeded && output.starts_with("blur takes 100%"), "{output}");
}

#[test]
fn the_host_examples_need_no_gpu() {
    let no_driver = [("VK_DRIVER_FILES", "/absent.json"), ("VK_ICD_FILENAMES", "/absent.json")];
    let (succeeded, output) = example("list_metrics", &["GH100", "ctas_launched"], &no_driver);
    assert!(succeeded && output.contains("sm__ctas_launched.sum [ctas]"), "{output}");
    let (succeeded, output) = example("config_image", &["GH100"], &no_driver);
    assert!(succeeded && output.contains("sampled engine: 19 passes"), "{output}");
}

#[test]
fn what_is_missing_is_named_with_its_remedy() {
    let fails_with = |name, arguments, variables, remedy: &str| {
        let (succeeded, output) = example(name, arguments, variables);
        assert!(!succeeded && output.contains(remedy), "{output}");
    };
    fails_with("list_metrics", &[], &[("NVPERF_LIB", "/absent")], "nvperf setup");
    fails_with("list_metrics", &["RTX4090"], &[], "Give AD102");
    fails_with(
        "config_image",
        &["AD102", "sm__cta_launched.sum"],
        &[],
        "Did you mean sm__ctas_launched.sum",
    );
    fails_with(
        "render",
        &[],
        &[("VK_DRIVER_FILES", "/absent.json"), ("VK_ICD_FILENAMES", "/absent.json")],
        "mesa-vulkan-drivers",
    );
}
