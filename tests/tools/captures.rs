//! Readings and theoretical occupancy in a capture's file and reports.

use std::time::Duration;

use nvperf::Capture;
use nvperf::capture::{Comparison, Sensor};
use nvperf::occupancy::Shader;
use nvperf::report::Format;

use crate::sysfs::Card;

const CAPTURE: &str = r#"{"format": "nvperf-capture", "version": 1,
  "device": {"name": "Test", "driver": "1", "clocks": "unknown"}, "engine": "sampled",
  "frame": {"number": 0, "elapsed_ns": 9000, "busy_ns": 9000}, "passes": 1, "repeats": 1,
  "losses": {"dropped_ranges": 0, "dropped_trace_bytes": 0, "merged_samples": 0, "overflows": 0, "lost_frames": 0},
  "metrics": [{"name": "occupancy", "source": "", "unit": "percent", "description": ""}],
  "ranges": [
    {"name": "frame", "occurrence": 0, "depth": 0, "start_ns": 0,
     "duration_ns": {"value": 9000, "quality": "exact"}, "values": [{"value": 20, "quality": "exact"}]},
    {"name": "blur", "occurrence": 0, "depth": 1, "start_ns": 0,
     "duration_ns": {"value": 5000, "quality": "exact"}, "values": [{"value": 31.5, "quality": "exact"}]}]}"#;

fn capture(card: &Card) -> Capture {
    let mut capture = Capture::from_json(CAPTURE).unwrap();
    let occupancy = Shader::new(256).registers(96).occupancy("8.9".parse().unwrap()).unwrap();
    assert_eq!(capture.set_theoretical_occupancy("blur", &occupancy), 1);
    assert_eq!(capture.set_theoretical_occupancy("frame/bloom", &occupancy), 0);
    capture.readings = Some(card.monitor(Duration::MAX).start().stop().unwrap());
    capture
}

#[test]
fn both_round_trip_and_reach_every_view() {
    let card = Card::new();
    card.throttle(1);
    card.set("fan1_input", "");
    let capture = capture(&card);
    capture.save(card.path("capture.json")).unwrap();
    assert_eq!(Capture::load(card.path("capture.json")).unwrap(), capture);

    let throttled = "the card throttled (power limit) in 1 of 1 readings";
    for (format, expected) in [
        (
            Format::Text,
            &["31.5%  33.33%, limited by registers", "graphics clock 2105 MHz", throttled][..],
        ),
        (Format::Html, &["33.33%, limited by registers; achieved 31.5%", throttled]),
        (Format::Trace, &["33.33%, limited by registers", throttled]),
        (Format::Csv, &["theoretical_occupancy", "31.5,\"exact\",33.33"]),
    ] {
        let mut view = Vec::new();
        format.write(&capture, &mut view).unwrap();
        let view = String::from_utf8(view).unwrap();
        assert!(expected.iter().all(|text| view.contains(text)), "{view}");
    }
    assert!(Comparison::new(&capture, &capture).warnings[0].contains(throttled));
}

#[test]
fn a_median_keeps_both_and_sees_clocks_move_between_repeats() {
    let card = Card::new();
    let first = capture(&card);
    card.set("freq1_input", "1905000000");
    let second = capture(&card);
    assert!(Comparison::new(&first, &second).causes[0].contains("2105 MHz before, 1905 MHz now"));
    let median = Capture::median(&[first, second]).unwrap();
    assert_eq!(median.range("frame/blur").unwrap().theoretical_occupancy().unwrap().warps(), 16);
    assert_eq!(median.readings.as_ref().unwrap().get(Sensor::GraphicsClock).unwrap().mean, 2005.0);
    assert!(median.to_string().contains("moved between 1905 and 2105 MHz"));
}
