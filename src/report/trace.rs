//! Chrome's trace event format, which Perfetto opens.

use std::io::{self, Write};

use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};
use serde_json::json;

use super::layout::{Layout, Slice};
use super::summary;
use crate::capture::{Capture, Quality, Range, Rules};

const PROCESS: u32 = 1;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Trace<'a> {
    display_time_unit: &'static str,
    other_data: serde_json::Value,
    trace_events: Vec<Event<'a>>,
}

/// Times are in microseconds.
#[derive(Serialize)]
#[serde(tag = "ph")]
enum Event<'a> {
    #[serde(rename = "M")]
    Label { name: &'static str, pid: u32, tid: usize, args: Label },
    #[serde(rename = "X")]
    Slice { name: &'a str, pid: u32, tid: usize, ts: f64, dur: f64, args: Details<'a> },
    #[serde(rename = "C")]
    Counter { name: &'a str, pid: u32, ts: f64, args: Level },
}

#[derive(Serialize)]
struct Label {
    name: String,
}

#[derive(Serialize)]
struct Level {
    value: f64,
}

struct Details<'a>(Range<'a>, &'a Rules);

impl Serialize for Details<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Details(range, rules) = *self;
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("path", &range.bounded_path())?;
        if rules.apply() {
            map.serialize_entry("diagnosis", &rules.diagnosis(range).to_string())?;
        }
        if let Some(command) = range.command() {
            map.serialize_entry("command", &command.to_string())?;
        }
        if let Some(occupancy) = range.theoretical_occupancy() {
            map.serialize_entry("theoretical occupancy", &occupancy.to_string())?;
        }
        let metrics = range.values().map(|(column, value)| (column.name.as_str(), value));
        let alone = range.alone_ns().map(|alone| ("alone_ns", alone));
        let times = std::iter::once(("duration_ns", range.duration_ns())).chain(alone);
        for (name, value) in times.chain(metrics) {
            if let Some(number) = value.number() {
                map.serialize_entry(name, &number)?;
            }
            if value.quality() != Quality::Exact {
                map.serialize_entry(&format!("{name} quality"), &value.quality().to_string())?;
            }
        }
        map.end()
    }
}

pub(super) fn write(capture: &Capture, out: &mut dyn Write) -> io::Result<()> {
    let rules = Rules::new(capture);
    let microseconds = |nanoseconds: u64| nanoseconds as f64 / 1000.0;
    // So that it lines up with a trace of the CPU.
    let start_ns = capture.frame.cpu_start_ns();
    let moment = |nanoseconds: u64| microseconds(nanoseconds.saturating_add(start_ns.unwrap_or(0)));
    let label =
        |name, tid, text| Event::Label { name, pid: PROCESS, tid, args: Label { name: text } };
    let mut events = vec![label("process_name", 0, capture.device.name.clone())];

    let Layout { slices, tracks } = Layout::new(capture);
    events.extend(slices.into_iter().map(|(tid, Slice { range, start, end, .. })| Event::Slice {
        name: range.name(),
        pid: PROCESS,
        tid,
        ts: moment(start),
        dur: microseconds(end - start),
        args: Details(range, &rules),
    }));
    events.extend(tracks.into_iter().map(|(tid, name)| label("thread_name", tid, name)));

    for (span, numbers) in capture.tracks().into_iter().flat_map(|tracks| tracks.samples()) {
        events.extend(std::iter::zip(capture.columns(), numbers).filter_map(
            |(column, &number)| {
                let (ts, args) = (moment(span.start), Level { value: number? });
                Some(Event::Counter { name: &column.name, pid: PROCESS, ts, args })
            },
        ));
    }

    let mut other_data =
        json!({ "warnings": summary::warnings(capture), "notes": summary::notes(capture) });
    for (label, fact) in summary::facts(capture) {
        other_data[label.to_lowercase()] = fact.into();
    }
    if let Some(start_ns) = start_ns {
        other_data["cpu_start_ns"] = start_ns.into();
    }
    other_data["units"] =
        capture.columns().iter().map(|column| (&column.name, column.unit.as_str())).collect();
    crate::files::json::write(
        out,
        &Trace { display_time_unit: "ns", other_data, trace_events: events },
    )
}
