//! Where the trace puts its slices.

use nvperf::Capture;
use serde_json::json;

use crate::read;
use crate::synthetic::document;
use crate::views::events;

#[test]
fn ranges_that_took_turns_keep_their_length_on_tracks_of_their_own() {
    let capture = Capture::from_json(include_str!("../data/cases/absent.json")).unwrap();
    let slices = events(&capture, "X");
    let of = |name: &str| slices.iter().find(|slice| slice["name"] == name).unwrap();
    let lengths = ["near shadows", "far shadows", "opaque"].map(|name| of(name)["dur"].clone());
    assert_eq!(lengths, [2000.0, 2000.0, 3000.0]);
    let tracks = ["frame", "near shadows", "opaque", "far shadows"].map(|it| of(it)["tid"].clone());
    assert_eq!(tracks, [1, 1, 1, 2]);
}

#[test]
fn a_calibrated_capture_lies_on_the_cpus_clock_and_survives_its_file() {
    let mut file = document(2, 0);
    file["label"] = "menu".into();
    file["frame"]["gpu_start_ns"] = 1_700_000_000_000_000_001_u64.into();
    assert_eq!(events(&read(&file), "X")[1]["ts"], 100.0);

    file["frame"]["calibration"] =
        json!({"gpu_ns": 1_700_000_000_003_000_001_u64, "cpu_ns": 9_000_000, "deviation_ns": 400});
    let capture = read(&file);
    assert_eq!(capture.frame.cpu_start_ns(), Some(6_000_000));
    assert_eq!(events(&capture, "X")[1]["ts"], 6100.0);

    let mut saved = Vec::new();
    capture.write_json(&mut saved).unwrap();
    let saved: serde_json::Value = serde_json::from_slice(&saved).unwrap();
    assert_eq!([&saved["label"], &saved["frame"]], [&file["label"], &file["frame"]]);
}
