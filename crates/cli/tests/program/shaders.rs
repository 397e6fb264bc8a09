//! From a range of `run` to its shader and its source.

use std::fs;

use crate::played::named::{self, SOURCE};
use crate::trial::{Stack, Trial};
use crate::{Ran, nvperf, run};

#[track_caller]
fn named(stack: Stack, way: &str) -> (Trial, Ran) {
    let trial = Trial::on(stack);
    let ran = trial.run("", &format!("named {way}"));
    assert_eq!(ran.status, 0, "{}", ran.err);
    (trial, ran)
}

fn debug_markers_label_ranges_and_name_shaders(stack: Stack) {
    let capture = named(stack, "marker").0.capture("capture.json");
    assert_eq!(capture.range("physics").unwrap().pipelines().next().unwrap().name, "solver");
}

fn it_is_listed_as_a_tool_that_wants_labels(stack: Stack) {
    assert_eq!(named(stack, "tool").1.out, "\"nvperf\"\n");
}

fn the_module_and_its_source_are_saved_under_its_hash(stack: Stack, way: &str) {
    let (trial, ran) = named(stack, way);
    assert!(ran.err.starts_with(r"<b>\u{1b}[2Jidle.comp takes 100%"), "{}", ran.err);
    let capture = trial.capture("capture.json");
    let path = trial.0.path().join("shaders").join(&capture.pipelines()[0].shaders[0].hash);
    let bytes = Vec::from_iter(named::module().into_iter().flat_map(u32::to_le_bytes));
    assert_eq!(fs::read(path.with_extension("spv")).unwrap(), bytes);
    assert_eq!(fs::read_to_string(path.with_extension("glsl")).unwrap(), SOURCE);
    assert_eq!(fs::read_dir(path.parent().unwrap()).unwrap().count(), 2);
}

fn a_program_of_vulkan_1_0_has_lines(stack: Stack) {
    let trial = Trial::on(stack);
    let ran = trial.run("--lines", "oldest");
    let capture = trial.capture("capture.json");
    assert_eq!(capture.lines()[0].lines.first().map(|it| it.invocations), Some(256), "{}", ran.err);
}

#[test]
fn names_and_files() {
    a_program_of_vulkan_1_0_has_lines(Stack::System);
    debug_markers_label_ranges_and_name_shaders(Stack::System);
    it_is_listed_as_a_tool_that_wants_labels(Stack::System);
    the_module_and_its_source_are_saved_under_its_hash(Stack::System, "pipeline");
}

mod recent {
    use super::*;

    #[test]
    fn names_and_files() {
        a_program_of_vulkan_1_0_has_lines(Stack::Recent);
        debug_markers_label_ranges_and_name_shaders(Stack::Recent);
        it_is_listed_as_a_tool_that_wants_labels(Stack::Recent);
        the_module_and_its_source_are_saved_under_its_hash(Stack::Recent, "object");
    }

    #[test]
    fn a_compute_shader_object_has_its_lines() {
        let trial = Trial::on(Stack::Recent);
        let ran = trial.run("--lines", "named object");
        assert_eq!(ran.status, 0, "{}", ran.err);
        assert_eq!(trial.capture("capture.json").lines()[0].lines[0].invocations, 56);
    }

    #[test]
    fn meshes_shader_objects_and_rays_have_their_shaders() {
        let trial = Trial::on(Stack::Recent);
        let ran = trial.run("", "stages");
        assert_eq!(ran.status, 0, "{}", ran.err);
        let capture = trial.capture("capture.json");
        let found = Vec::from_iter(capture.ranges().map(|range| {
            let shaders = range.pipelines().flat_map(|it| &it.shaders);
            let shaders =
                shaders.map(|it| format!("{} {}", it.stage, it.source_file.as_ref().unwrap()));
            Vec::from_iter(shaders).join(", ")
        }));
        let passes =
            ["fragment white.frag, mesh grass.mesh", "fragment white.frag, vertex point.vert"];
        assert_eq!(found, [passes[0], passes[1], "ray generation camera.rgen"]);
    }

    #[test]
    fn rays_have_exact_lines_and_the_same_results() {
        let trial = Trial::on(Stack::Recent);
        let (alone, ran) =
            (crate::trial::in_time(&mut trial.alone("rays")), trial.run("--lines", "rays"));
        assert!(alone.out.starts_with("[80] [43720, 520,"), "{}", alone.out);
        assert_eq!((ran.status, ran.out), (0, alone.out), "{}", ran.err);
        let capture = trial.capture("capture.json");
        let invocations = |stage: &str, text: &str| {
            let shader = capture.lines().iter().find(|it| it.stage == stage).expect(&ran.err);
            let has_text = |it: &&nvperf::capture::Line| {
                shader.files[0].text[&it.line.unwrap()].contains(text)
            };
            shader.lines.iter().filter(|it| it.line.is_some()).find(has_text).unwrap().invocations
        };
        assert_eq!(invocations("ray generation", "results.at"), 64);
        assert_eq!(invocations("callable", "value * 3"), 16 * 7 + 48 * 2);
        assert!(capture.frame.probed_busy_ns.is_some());
    }
}

#[test]
fn report_shows_one_shader_by_any_of_its_names() {
    let (trial, _) = named(Stack::System, "marker");
    let capture = trial.capture("capture.json");
    let pipeline = capture.pipelines()[0];
    let show =
        |name: &str| run(nvperf("report capture.json --shader").arg(name).current_dir(&trial.0));
    for name in ["solver", "physics", "IDLE.comp", &pipeline.hash, &pipeline.shaders[0].hash[..8]] {
        let ran = show(name);
        let has_facts = ran.out.contains("4 x 2 x 1") && ran.out.contains("7 x 1 x 1");
        assert!(
            has_facts && !ran.out.contains('\u{1b}') && ran.err.contains(".glsl"),
            "{}{}",
            ran.out,
            ran.err
        );
    }
    show("sky").assert_refused(2, "The capture has:\n  solver (cs ");
}

#[test]
fn only_our_files_leave_a_folder_of_shaders() {
    let (trial, _) = named(Stack::System, "pipeline");
    fs::write(trial.0.path().join("shaders/sky.glsl"), "the user's").unwrap();
    trial.run("", "0");
    let count = |folder| fs::read_dir(trial.0.path().join(folder)).unwrap().count();
    assert_eq!([count("shaders"), count("previous/shaders")], [1, 2]);
}

#[test]
fn lines_come_with_one_option_and_their_source_stays_text() {
    for (way, is_probed_run) in [("pipeline", false), ("once", true)] {
        let trial = Trial::on(Stack::System);
        let ran = trial.run("--lines", &format!("named {way}"));
        assert_eq!(ran.status, 0, "{}", ran.err);
        assert!(ran.err.contains(r"[2Jidle.comp:1  void main() {} // </script>"), "{}", ran.err);
        assert_eq!(ran.err.contains("did not repeat"), is_probed_run, "{}", ran.err);
        let report = |options: &str| {
            run(nvperf(&format!("report capture.json --lines {options}")).current_dir(&trial.0))
        };
        let text = report("").out;
        assert!(text.contains("ran 56 times") && !(text + &ran.err).contains('\u{1b}'));
        assert_eq!(report("--format csv").out.lines().count(), 2);
        let page = fs::read_to_string(trial.0.path().join("report.html")).unwrap();
        assert!(page.contains("void main() {}") && !page.contains("// </script>"));
    }
}

#[test]
fn a_capture_with_no_lines_says_how_to_get_them() {
    let trial = named(Stack::System, "pipeline").0;
    run(nvperf("report capture.json --lines").current_dir(&trial.0))
        .assert_refused(2, "run --lines");
}
