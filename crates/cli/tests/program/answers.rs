//! What `run` answers with no option: a whole and settled frame, or else a stretch.

use nvperf::Capture;

use crate::trial::{Stack, Trial};

#[track_caller]
fn frame_of(stack: Stack, shape: &str) -> Capture {
    let trial = Trial::on(stack);
    let ran = trial.run("", &format!("shaped {shape}"));
    assert_eq!(ran.status, 0, "{}", ran.err);
    let (capture, mut sizes) = (trial.capture("capture.json"), trial.sizes("capture.json"));
    sizes.sort();
    assert_eq!((sizes, capture.rhythm), (vec![7, 11], Default::default()), "{}", ran.err);
    assert_eq!(trial.files(), ["capture.json", "report.html"]);
    capture
}

#[test]
fn empty_submits_cut_no_frame() {
    frame_of(Stack::System, "stray");
}

#[test]
fn a_label_over_several_submits_is_whole() {
    assert_eq!(frame_of(Stack::System, "span").range("outer").unwrap().children().count(), 2);
}

#[test]
fn a_wait_for_a_query_shows_frames() {
    frame_of(Stack::System, "query");
}

#[test]
fn frame_boundaries_are_offered_and_followed() {
    frame_of(Stack::System, "boundary");
}

#[test]
fn a_frame_from_while_pipelines_are_made_is_replaced() {
    frame_of(Stack::System, "loading");
}

mod recent {
    use super::*;

    #[test]
    fn a_frame_has_both_windows() {
        frame_of(Stack::Recent, "two-windows");
    }

    #[test]
    fn a_window_that_is_not_presented_does_not_count() {
        frame_of(Stack::Recent, "idle-window");
    }

    #[test]
    fn frame_boundaries_are_offered_and_followed() {
        frame_of(Stack::Recent, "boundary");
    }
}

#[test]
fn work_that_never_repeats_is_a_stretch_and_says_so() {
    for (script, calls) in
        [("1", 1), ("3 destroy", 3), ("15", 15), ("2 pause 3", 5), ("2 pause crash", 2)]
    {
        let trial = Trial::new();
        let ran = trial.run("", script);
        assert!(
            ran.err.contains("\nStretch ") && ran.err.contains("this is a stretch"),
            "{}",
            ran.err
        );
        assert_eq!(trial.sizes("capture.json"), vec![7; calls], "{script}");
    }
}

#[test]
fn a_program_that_ends_early_keeps_its_finished_repeats() {
    for script in ["24", "60 crash"] {
        let trial = Trial::new();
        let ran = trial.run("--repeat 100", script);
        let repeats = trial.capture("capture.json").repeats;
        assert!(
            repeats > 1 && ran.err.contains(&format!("only {repeats} of the 100")),
            "{}",
            ran.err
        );
    }
}
