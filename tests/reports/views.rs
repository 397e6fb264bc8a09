use nvperf::Capture;
use nvperf::capture::Comparison;
use nvperf::report::Format;
use serde_json::Value;

use crate::file::rich;
use crate::synthetic::{document, exact, under_a_long_name};
use crate::{FORMATS, read, view};

pub const NAMES: [&str; 4] =
    ["</script><b>\"a,b\"", "=1+1", "\x1b[2J\u{9b}red\u{202e}", "<!--<script>"];

/// Has one of [`NAMES`] in every place that holds text.
pub fn awkward() -> Capture {
    let mut file = document(NAMES.len(), 6 + NAMES.len());
    for (index, name) in NAMES.into_iter().enumerate() {
        file["ranges"][index]["name"] = name.into();
        for field in ["name", "source", "unit", "description"] {
            file["metrics"][6 + index][field] = name.into();
        }
    }
    let all = NAMES.concat();
    for field in ["name", "chip", "driver", "library"] {
        file["device"][field] = all.clone().into();
    }
    file["skipped"] = serde_json::json!([{"name": all, "reason": all}]);
    read(&file)
}

fn table(capture: &Capture) -> Vec<std::collections::HashMap<String, String>> {
    let text = view(capture, Format::Csv);
    csv::Reader::from_reader(text.as_bytes()).deserialize().map(Result::unwrap).collect()
}

pub fn events(capture: &Capture, phase: &str) -> Vec<Value> {
    let trace: Value = serde_json::from_str(&view(capture, Format::Trace)).unwrap();
    trace["traceEvents"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|event| event["ph"] == phase)
        .cloned()
        .collect()
}

#[test]
fn awkward_names_stay_text() {
    let capture = awkward();
    for format in FORMATS {
        assert!(!view(&capture, format).contains(['\x1b', '\u{9b}', '\u{202e}']), "{format:?}");
    }
    let rows = table(&capture);
    assert_eq!([&rows[0]["name"], &rows[1]["name"]], [NAMES[0], "'=1+1"]);
    assert!(
        rows.iter()
            .flatten()
            .all(|(heading, cell)| !heading.starts_with('=') && !cell.starts_with('='))
    );
    let names: Vec<Value> =
        events(&capture, "X").iter().map(|event| event["name"].clone()).collect();
    assert_eq!(names, NAMES);
}

#[test]
fn csv_keeps_every_digit_and_never_writes_a_missing_value_as_zero() {
    let mut file = rich();
    let numbers = [0.1 + 0.2, 4_194_306_912.0, 1.0 / 3.0, -1e-300];
    for (column, number) in numbers.into_iter().enumerate() {
        file["ranges"][0]["values"][column] = exact(number);
    }
    let capture = read(&file);
    let rows = table(&capture);
    for (column, number) in capture.columns().iter().zip(numbers) {
        assert_eq!(rows[0][&format!("{} [percent]", column.name)].parse(), Ok(number));
    }
    assert_eq!(rows[1]["sm_throughput quality"], "estimated (inside a render pass)");
    assert_eq!(rows[1]["sm_throughput spread"], "0.03");
    assert_eq!(rows[2]["l1_throughput [percent]"], "");
    assert_eq!(rows[2]["l1_throughput quality"], "missing (undefined for this work)");
}

#[test]
fn the_trace_has_slices_in_microseconds_and_counter_tracks() {
    let capture = read(&rich());
    let slices = events(&capture, "X");
    assert_eq!(slices.len(), 3, "a range that did not run has no slice");
    assert_eq!((slices[1]["ts"].as_f64(), slices[1]["dur"].as_f64()), (Some(100.0), Some(57.919)));
    assert_eq!(slices[1]["args"]["sm_throughput quality"], "estimated (inside a render pass)");
    let counters = events(&capture, "C");
    assert_eq!(counters.len(), 11, "a missing number has no point");
    assert_eq!(
        (&counters[5]["name"], counters[5]["args"]["value"].as_f64()),
        (&"sm_throughput".into(), Some(90.0))
    );
}

#[test]
fn slices_of_one_track_always_nest() {
    let mut file = document(3, 0);
    file["ranges"][1]["duration_ns"] = exact(101_000.0);
    let lanes = |file: &Value| -> Vec<_> {
        events(&read(file), "X").iter().map(|it| it["tid"].clone()).collect()
    };
    assert_eq!(lanes(&file), [1, 1, 2]);
    // Medians that overlap are trimmed instead.
    file["repeats"] = 5.into();
    assert_eq!(lanes(&file), [1, 1, 1]);
}

/// A parent and a draw on the main queue, and a range beside them on another.
pub fn two_queues() -> Capture {
    let mut file = document(3, 0);
    let ranges = &mut file["ranges"];
    ranges[1]["duration_ns"] =
        serde_json::json!({"value": 39e3, "quality": "estimated", "reason": "in_render_pass"});
    ranges[1]["alone_ns"] = exact(217e3);
    (ranges[2]["depth"], ranges[2]["start_ns"]) = (0.into(), 90_000.into());
    ranges[2]["queue"] = "<b>async".into();
    file["unwatched"] = serde_json::json!(["context_switch"]);
    read(&file)
}

#[test]
fn every_view_has_the_queues_and_the_times_alone() {
    let capture = two_queues();
    let mut saved = Vec::new();
    capture.write_json(&mut saved).unwrap();
    assert_eq!(Capture::from_json(std::str::from_utf8(&saved).unwrap()).unwrap(), capture);

    let text = view(&capture, Format::Text);
    for part in ["Queues  main, <b>async", "217 us", "could not watch for other processes,"] {
        assert!(text.contains(part), "{text}");
    }
    let rows = table(&capture);
    assert_eq!(
        [&rows[1]["queue"], &rows[2]["queue"], &rows[1]["alone_ns"]],
        ["", "<b>async", "217000"]
    );
    let (slices, labels) = (events(&capture, "X"), events(&capture, "M"));
    let track = |name: &str| {
        let slice = slices.iter().find(|slice| slice["name"] == name).unwrap();
        labels.iter().find(|label| label["tid"] == slice["tid"]).unwrap()["args"]["name"].clone()
    };
    assert_eq!([track("range 1"), track("range 2")], ["ranges", "ranges on <b>async"]);
}

#[test]
fn text_and_page_say_what_was_lost_and_left_out() {
    let capture = read(&rich());
    for format in [Format::Text, Format::Html] {
        let shown = view(&capture, format);
        for part in [
            "2 ranges were dropped",
            "40% active outside all ranges",
            "The native engine did not run: not here",
            "Skipped rays: no RT cores",
            "9.00 us",
            "limited by ",
        ] {
            assert!(shown.contains(part), "{format:?} lacks {part}");
        }
    }
}

#[test]
fn a_long_path_keeps_its_end_and_still_tells_ranges_apart() {
    let old = read(&under_a_long_name(2, 65_536));
    let comparison = Comparison::new(&old, &old);
    let path = &comparison.ranges[2].path;
    assert!(path.starts_with("…nnn") && path.ends_with("n/range 2") && path.len() < 2100);
    assert_eq!((&table(&old)[2]["path"], table(&old)[0]["name"].len()), (path, 65_536));

    // The paths that are shown are the same, but the parents differ.
    let other = Comparison::new(&old, &read(&under_a_long_name(2, 65_537)));
    assert!(other.ranges.iter().map(|it| it.former.is_some()).eq([true, false, false]));
}
