use nvperf::capture::{ClockState, Comparison, FormatError};
use nvperf::{Capture, Quality, Reason};
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};

use crate::synthetic::{document, exact};
use crate::{FORMATS, read, view};

/// Has every optional part.
pub fn rich() -> Value {
    let mut file = document(4, 6);
    file["repeats"] = 3.into();
    file["passed_over"] = json!([{"engine": "native", "reason": "not here"}]);
    file["skipped"] = json!([{"name": "rays", "reason": "no RT cores"}]);
    file["sampling"] =
        json!({"interval_ns": 1024, "gaps_ns": 9000, "sm_active_outside_percent": 40.5});
    file["losses"] = json!({"dropped_ranges": 2, "overflows": 1});
    file["held_ns"] = 250_000_000.into();
    file["ranges"][1]["values"][0] =
        json!({"value": 0.1, "spread": 0.03, "quality": "estimated", "reason": "in_render_pass"});
    file["ranges"][2]["values"][1] = json!({"quality": "missing", "reason": "undefined"});
    file["ranges"][3]["duration_ns"] = json!({"quality": "missing", "reason": "not_submitted"});
    file["ranges"][3]["start_ns"] = Value::Null;
    file["samples"] = json!([
        {"start_ns": 0, "end_ns": 200_000, "values": [1.5, null, 3, 4, 5, 6]},
        {"start_ns": 200_000, "end_ns": 400_000, "values": [90, 2, 3, 4, 5, 6]},
    ]);
    file
}

fn text(capture: &Capture) -> String {
    let mut bytes = Vec::new();
    capture.write_json(&mut bytes).unwrap();
    String::from_utf8(bytes).unwrap()
}

fn error(change: impl FnOnce(&mut Value)) -> String {
    let mut file = rich();
    change(&mut file);
    Capture::from_json(&file.to_string()).unwrap_err().to_string()
}

#[test]
fn a_saved_capture_loads_the_same_in_any_encoding() {
    let (capture, folder) = (read(&rich()), tempfile::tempdir().unwrap());
    let path = folder.path().join("capture.json");
    capture.save(&path).unwrap();
    assert_eq!(Capture::load(&path).unwrap(), capture);

    let windows = format!("\u{feff}{}", text(&capture).replace('\n', "\r\n"));
    for bytes in [windows.encode_utf16().flat_map(u16::to_le_bytes).collect(), windows.into_bytes()]
    {
        std::fs::write(&path, bytes).unwrap();
        assert_eq!(Capture::load(&path).unwrap(), capture);
    }
}

/// `nvperf demo` on an H200. It must stay readable for good.
#[test]
fn a_version_1_file_reads_and_loses_nothing() {
    let file = include_str!("../data/capture-v1.json");
    let capture = Capture::from_json(file).unwrap();
    assert_eq!(capture.device.chip.as_deref(), Some("GH100"));
    let diagnosis = capture.range("frame/tonemap").unwrap().diagnosis();
    assert_eq!(diagnosis.to_string(), "limited by DRAM, at 88% of peak");
    let parsed = |text: &str| serde_json::from_str::<Value>(text).unwrap();
    assert_eq!(parsed(&text(&capture)), parsed(file));
}

#[test]
fn later_additions_to_version_1_are_tolerated() {
    let mut file = rich();
    file["added"] = json!({"deep": [[[1]]]});
    file["device"]["clocks"] = "locked_to_the_moon".into();
    file["ranges"][1]["values"][0]["reason"] = "sunspots".into();
    let capture = read(&file);
    assert_eq!(capture.device.clocks, ClockState::Unknown);
    let value = capture.range("range 0/range 1").unwrap().value("sm_throughput").unwrap();
    assert_eq!((value.number(), value.quality()), (Some(0.1), Quality::Estimated(Reason::Unknown)));
}

#[test]
fn every_truncation_is_called_one() {
    let whole = text(&read(&rich()));
    assert_eq!(Capture::from_json(" \n"), Err(FormatError::Empty));
    for length in 1..whole.trim_end().len() {
        let result = Capture::from_json(&whole[..length]);
        assert!(matches!(result, Err(FormatError::Truncated { .. })), "{length}: {result:?}");
    }
}

#[test]
fn a_bad_file_names_its_cause() {
    for foreign in
        ["a,b\n1,2", "[]", "{}", r#"{"traceEvents": []}"#, "{a: 1}", &"[".repeat(1 << 20)]
    {
        assert!(
            matches!(Capture::from_json(foreign), Err(FormatError::Foreign(_))),
            "{foreign:.20}"
        );
    }
    let cases = [
        (error(|file| file["version"] = 2.into()), "version 2, newer"),
        (
            error(|file| *file = json!({"format": "nvperf-capture", "version": 7})),
            "version 7, newer",
        ),
        (error(|file| file["version"] = "1".into()), "not a whole number"),
        (error(|file| file["ranges"][0]["depth"] = 1.into()), "range 0 (`range 0`) has depth 1"),
        (error(|file| file["ranges"][1]["depth"] = 999.into()), "limit of 256"),
        (error(|file| file["metrics"][2]["name"] = "x".repeat(4097).into()), "limit of 4096"),
        (error(|file| file["ranges"][1]["values"] = json!([])), "0 values for 6 metrics"),
        (error(|file| file["ranges"][1]["duration_ns"] = exact(-1.0)), "negative"),
        (
            error(|file| file["ranges"][1]["duration_ns"] = json!({"quality": "exact"})),
            "missing field `value`",
        ),
        (error(|file| file["ranges"][2]["name"] = "range 1".into()), "of a sibling"),
        (error(|file| file["samples"][1]["values"] = json!([1])), "sample 1 has 1 values"),
    ];
    for (message, cause) in cases {
        assert!(message.contains(cause), "{message}");
    }
}

fn pointers(value: &Value, at: String, all: &mut Vec<String>) {
    match value {
        Value::Object(fields) => {
            fields.iter().for_each(|(key, it)| pointers(it, format!("{at}/{key}"), all))
        }
        Value::Array(items) => {
            items.iter().enumerate().for_each(|(key, it)| pointers(it, format!("{at}/{key}"), all))
        }
        _ => {}
    }
    all.push(at);
}

/// Whatever reads must also round-trip, show in every view, and compare.
fn exercise(file: &str) {
    match Capture::from_json(file) {
        Ok(capture) => {
            assert_eq!(Capture::from_json(&text(&capture)).as_ref(), Ok(&capture));
            let original = read(&rich());
            let comparison = Comparison::new(&original, &capture).to_string();
            let median = Capture::median(&[original, capture.clone()]).map(|it| it.to_string());
            for shown in FORMATS
                .map(|format| view(&capture, format))
                .into_iter()
                .chain([comparison])
                .chain(median)
            {
                assert!(!shown.contains('\x1b'));
            }
        }
        Err(error) => assert!(!error.to_string().contains('\x1b')),
    }
}

fn odd_value() -> impl Strategy<Value = Value> {
    let numbers = json!([0, 1, 2, 255, u32::MAX, u64::MAX, -1, 1e308, -1e308, 5e-324, 1e19]);
    let others = json!([null, [], {}, "", "\x1b[2J", "missing", "bytes", "é".repeat(70_000)]);
    let choices = |list: Value| proptest::sample::select(list.as_array().unwrap().clone());
    prop_oneof![3 => choices(numbers), 1 => choices(others)]
}

proptest! {
    #![proptest_config(Config { cases: 500, rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_number_and_name_round_trip_exactly(number in prop::num::f64::ANY, name in any::<String>()) {
        let mut file = document(1, 1);
        file["ranges"][0]["values"][0] = exact(if number.is_finite() { number } else { -0.0 });
        file["ranges"][0]["name"] = name.clone().into();
        let capture = Capture::from_json(&text(&read(&file))).unwrap();
        let range = capture.roots().next().unwrap();
        let bits = range.value("sm_throughput").unwrap().number().map(f64::to_bits);
        prop_assert_eq!(bits, file["ranges"][0]["values"][0]["value"].as_f64().map(f64::to_bits));
        prop_assert_eq!(range.name(), name);
    }

    #[test]
    fn no_change_of_bytes_crashes(changes in prop::collection::vec((any::<Index>(), 0u8..128), 1..4)) {
        let mut bytes = rich().to_string().into_bytes();
        for (at, byte) in changes {
            *at.get_mut(&mut bytes) = byte;
        }
        exercise(&String::from_utf8(bytes).unwrap());
    }

    #[test]
    fn no_change_of_fields_crashes(changes in prop::collection::vec((any::<Index>(), odd_value()), 1..3)) {
        let mut file = rich();
        for (at, value) in changes {
            let mut all = Vec::new();
            pointers(&file, String::new(), &mut all);
            *file.pointer_mut(at.get(&all).as_str()).unwrap() = value;
        }
        exercise(&file.to_string());
    }
}
