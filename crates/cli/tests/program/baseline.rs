//! `run --baseline`, and `--preset time`. Lavapipe's times are noisy, so each baseline is far off.

use serde_json::{Value, json};

use crate::trial::{Stack, Trial};

/// Its `capture.json` has the time of the dispatch in each of five repeats.
fn with_baseline(times_ns: [u64; 5]) -> Trial {
    let trial = Trial::on(Stack::System);
    assert_eq!(trial.run("", "24").status, 0);
    let path = trial.0.path().join("capture.json");
    let mut file: Value = serde_json::from_slice(&std::fs::read(&path).unwrap()).unwrap();
    file["repeats"] = 5.into();
    file["ranges"][0]["repeats_ns"] = json!(times_ns);
    file["ranges"][0]["duration_ns"] = json!({"value": times_ns[2], "quality": "exact"});
    std::fs::write(path, file.to_string()).unwrap();
    trial
}

#[test]
fn the_status_is_the_comparisons_and_the_last_run_can_be_the_baseline() {
    let trial = with_baseline([10_000_000_000; 5]);
    let ran = trial.run("--baseline capture.json --json", "100");
    let result = ran.json(0);
    assert_eq!([&result["outcome"], &result["old"]["file"]], ["passed", "./previous/capture.json"]);
    assert!((5..20).contains(&trial.capture("capture.json").repeats));
    trial.run("--baseline previous/capture.json", "100").assert_refused(2, "copy it out");
}

#[test]
fn it_repeats_while_it_cannot_tell_and_no_longer_than_its_bound() {
    let ran = with_baseline([1; 5]).run("--baseline capture.json --json", "200");
    let (result, repeats) = (ran.json(ran.status), 5..=20);
    assert!(ran.status == 1 || ran.status == 3 && result["new"]["repeats"] == 20, "{}", ran.out);
    assert!(repeats.contains(&result["new"]["repeats"].as_u64().unwrap()));
}

#[test]
fn a_noisy_baseline_cannot_tell_and_a_failed_program_keeps_its_status() {
    let trial = with_baseline([1, 1, 1_000_000, 9_000_000_000, 9_000_000_000]);
    std::fs::copy(trial.0.path().join("capture.json"), trial.0.path().join("old")).unwrap();
    let ran = trial.run("--baseline old", "100");
    assert!(ran.status == 3 && ran.out.contains("the baseline"), "{}", ran.out);
    assert_eq!(trial.run("--baseline old", "100 fail").status, 7);
    trial.run("--baseline absent", "100").assert_refused(2, "absent");
    trial.run("--markdown", "100").assert_refused(2, "--baseline");
}

#[test]
fn a_baseline_with_lines_is_compared_with_its_like() {
    let trial = Trial::on(Stack::System);
    assert_eq!(trial.run("--lines", "100").status, 0);
    let ran = trial.run("--baseline capture.json --repeat 5 --threshold 100000", "100");
    let capture = trial.capture("capture.json");
    assert!(capture.has_twins && capture.repeats == 5, "{}", ran.err);
    assert!(capture.lines().iter().any(|it| !it.lines.is_empty()), "{}", ran.err);
}

#[test]
fn the_preset_time_holds_nothing() {
    let trial = Trial::on(Stack::System);
    assert_eq!(trial.run("--preset time", "capture.json").status, 0);
    let capture = trial.capture("capture.json");
    assert_eq!((capture.held_ns, capture.columns().len(), capture.ranges().len()), (0, 0, 1));
}
