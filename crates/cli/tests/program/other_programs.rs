//! `run` on programs that we did not write, with validation below the layer.

use std::collections::BTreeSet;
use std::process::Command;

use nvperf::Capture;

use crate::{Ran, run};

const VALIDATION: &str = "VK_LAYER_KHRONOS_validation";

/// The ids of validation's messages, and the program's own output.
fn parts(ran: &Ran) -> (BTreeSet<&str>, Vec<&str>) {
    let words = [&ran.out, &ran.err].map(|text| text.split([' ', '(', ':', '\n']));
    let is_id =
        |word: &&str| ["VUID-", "SYNC-", "UNASSIGNED-"].iter().any(|it| word.starts_with(it));
    let is_own =
        |line: &&str| line.starts_with("Selected") || line.len() == 64 && !line.contains(' ');
    (
        words.into_iter().flatten().filter(is_id).collect(),
        ran.out.lines().chain(ran.err.lines()).filter(is_own).collect(),
    )
}

fn capture_of(layers: &str, options: &str, program: &[&str]) -> Capture {
    let folder = tempfile::tempdir().unwrap();
    let start = |prefix: &[&str]| {
        let mut command = Command::new("xvfb-run");
        command.args(["--auto-servernum", "timeout", "--signal=KILL", "120"]).args(prefix);
        command.args(program).current_dir(&folder);
        command.env("VK_INSTANCE_LAYERS", layers).env("VK_LAYER_VALIDATE_SYNC", "1");
        let ran = run(command.env("PYTHONPATH", std::env::var("NVPERF_TEST_PYTHON").unwrap()));
        assert_eq!(ran.status, 0, "{}{}", ran.out, ran.err);
        ran
    };
    let prefix =
        [env!("CARGO_BIN_EXE_nvperf"), "run"].into_iter().chain(options.split_whitespace());
    let (alone, under) = (start(&[]), start(&Vec::from_iter(prefix)));
    let ((old_ids, old_output), (ids, output)) = (parts(&alone), parts(&under));
    assert!(ids.is_subset(&old_ids), "{}{}", under.out, under.err);
    assert_eq!((output.len(), &output), (1, &old_output), "{}", under.out);
    Capture::load(folder.path().join("nvperf-run/capture.json")).unwrap()
}

fn python(script: &str, options: &str, count: &str) -> Capture {
    let script = format!("{}/tests/programs/{script}", env!("CARGO_MANIFEST_DIR"));
    capture_of(VALIDATION, options, &["python3", &script, count])
}

fn commands(capture: &Capture, name: &str) -> Vec<[u32; 3]> {
    let all = capture.ranges().filter_map(|range| range.command());
    all.filter(|it| it.name() == name).filter_map(|it| it.size()).collect()
}

#[test]
fn vkcube_has_ranges_inside_its_reused_command_buffers() {
    for layers in [VALIDATION, &format!("{VALIDATION}:VK_LAYER_NVPERF_run")] {
        let capture = capture_of(layers, "--ranges draws --repeat 5", &["vkcube", "--c", "60"]);
        assert_eq!(capture.ranges().next().unwrap().name(), "render pass 500x500: tex");
        assert_eq!((commands(&capture, "vkCmdDraw"), capture.repeats), (vec![[36, 1, 1]], 5));
    }
}

#[test]
fn vkcube_has_lines_though_it_asks_for_vulkan_1_0() {
    let capture = capture_of(VALIDATION, "--lines", &["vkcube", "--c", "60"]);
    let vertex = capture.lines().iter().find(|it| it.stage == "vertex").expect("it has probes");
    assert_eq!(vertex.lines[0].invocations, 36, "{vertex:?}");
}

#[test]
fn ncnn_has_the_same_dispatches_in_a_repeating_frame_and_in_a_single_run() {
    let repeating = commands(&python("ncnn_net.py", "", "40"), "vkCmdDispatch");
    let single = commands(&python("ncnn_net.py", "", "1"), "vkCmdDispatch");
    assert!(repeating.len() >= 4 && single.ends_with(&repeating), "{repeating:?} {single:?}");
}

#[test]
fn a_frame_of_pygfx_has_each_draw_once() {
    let capture = python("pygfx_scene.py", "--ranges draws", "30");
    let draws = commands(&capture, "vkCmdDraw");
    assert_eq!(draws.iter().filter(|size| **size == [36, 1, 1]).count(), 1, "{capture}");
    assert_eq!(capture.ranges().filter(|it| it.name() == "copy image to buffer").count(), 1);
}
