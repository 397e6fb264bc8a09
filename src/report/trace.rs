//! Chrome's trace event format, which Perfetto opens.

use std::cmp::Reverse;
use std::io::{self, Write};

use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};
use serde_json::json;

use super::summary;
use crate::capture::{Capture, Quality, Range, Rules};

const PROCESS: u32 = 1;
/// Ranges that still overlap share the last one.
const MAX_LANES: usize = 64;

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
        map.serialize_entry("path", &range.path())?;
        if rules.apply() {
            map.serialize_entry("diagnosis", &rules.diagnosis(range).to_string())?;
        }
        if let Some(occupancy) = range.theoretical_occupancy() {
            map.serialize_entry("theoretical occupancy", &occupancy.to_string())?;
        }
        let metrics = range.values().map(|(column, value)| (column.name.as_str(), value));
        for (name, value) in std::iter::once(("duration_ns", range.duration_ns())).chain(metrics) {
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
    let label =
        |name, tid, text| Event::Label { name, pid: PROCESS, tid, args: Label { name: text } };
    let mut events = vec![label("process_name", 0, capture.device.name.clone())];

    let mut lanes = Lanes::default();
    for Slice { range, start, end } in slices(capture) {
        events.push(Event::Slice {
            name: range.name(),
            pid: PROCESS,
            tid: lanes.place(start, end) + 1,
            ts: microseconds(start),
            dur: microseconds(end - start),
            args: Details(range, &rules),
        });
    }
    events.extend((1..=lanes.open_ends.len()).map(|tid| {
        label("thread_name", tid, if tid == 1 { "ranges" } else { "overlapping ranges" }.into())
    }));

    for (span, numbers) in capture.tracks().into_iter().flat_map(|tracks| tracks.samples()) {
        events.extend(std::iter::zip(capture.columns(), numbers).filter_map(
            |(column, &number)| {
                let (ts, args) = (microseconds(span.start), Level { value: number? });
                Some(Event::Counter { name: &column.name, pid: PROCESS, ts, args })
            },
        ));
    }

    let mut other_data =
        json!({ "warnings": summary::warnings(capture), "notes": summary::notes(capture) });
    for (label, fact) in summary::facts(capture) {
        other_data[label.to_lowercase()] = fact.into();
    }
    other_data["units"] =
        capture.columns().iter().map(|column| (&column.name, column.unit.as_str())).collect();
    crate::files::json::write(
        out,
        &Trace { display_time_unit: "ns", other_data, trace_events: events },
    )
}

struct Slice<'a> {
    range: Range<'a>,
    start: u64,
    end: u64,
}

/// The ranges that ran, by start, and the outer one first.
fn slices(capture: &Capture) -> Vec<Slice<'_>> {
    let mut slices = Vec::new();
    // Medians need not add up, so each is trimmed to the room that its parent has left.
    let mut rooms = vec![(0, u64::MAX)];
    for range in capture.ranges() {
        rooms.truncate(range.depth() + 1);
        let (from, to) = rooms[range.depth()];
        let Some((mut start, duration)) = range.start_ns().zip(range.duration_ns().number()) else {
            rooms.push((from, to));
            continue;
        };
        let mut end = start.saturating_add(duration as u64);
        if capture.repeats > 1 {
            (start, end) = (start.clamp(from, to), end.clamp(from, to));
            rooms[range.depth()].0 = end;
        }
        rooms.push((start, end));
        slices.push(Slice { range, start, end });
    }
    slices.sort_by_key(|slice| (slice.start, Reverse(slice.end)));
    slices
}

/// Perfetto drops a slice that overlaps another of its track without nesting in it.
#[derive(Default)]
struct Lanes {
    open_ends: Vec<Vec<u64>>,
}

impl Lanes {
    fn place(&mut self, start: u64, end: u64) -> usize {
        let free = self.open_ends.iter_mut().position(|open| {
            while open.pop_if(|last| *last <= start).is_some() {}
            open.last().is_none_or(|&outer| end <= outer)
        });
        let lane = free.unwrap_or_else(|| {
            self.open_ends.resize((self.open_ends.len() + 1).min(MAX_LANES), Vec::new());
            self.open_ends.len() - 1
        });
        self.open_ends[lane].push(end);
        lane
    }
}
