//! Chrome's trace event format, which Perfetto opens.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::io::{self, Write};

use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};
use serde_json::json;

use super::summary;
use crate::capture::{Capture, Quality, Range, Reason, Rules};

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

    let queues: Vec<_> =
        [None].into_iter().chain(capture.other_queues().into_iter().map(Some)).collect();
    let numbers: HashMap<_, _> = queues.iter().copied().zip(0..).collect();
    let mut lanes = vec![Lanes::default(); queues.len()];
    let tid = |queue: usize, lane: usize| queue * MAX_LANES + lane + 1;
    for Slice { range, start, end } in slices(capture) {
        let queue = numbers[&range.queue()];
        events.push(Event::Slice {
            name: range.name(),
            pid: PROCESS,
            tid: tid(queue, lanes[queue].place(start, end)),
            ts: moment(start),
            dur: microseconds(end - start),
            args: Details(range, &rules),
        });
    }
    for (queue, (name, lanes)) in queues.iter().zip(&lanes).enumerate() {
        let on = name.map(|name| format!(" on {name}")).unwrap_or_default();
        events.extend((0..lanes.open_ends.len()).map(|lane| {
            let kind = if lane == 0 { "ranges" } else { "overlapping ranges" };
            label("thread_name", tid(queue, lane), format!("{kind}{on}"))
        }));
    }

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

struct Slice<'a> {
    range: Range<'a>,
    start: u64,
    end: u64,
}

/// The ranges that ran, by start, and the outer one first.
fn slices(capture: &Capture) -> Vec<Slice<'_>> {
    let mut slices = Vec::new();
    // Medians need not add up, so each is trimmed to the room that its parent has left.
    let mut rooms = vec![(0, u64::MAX, None)];
    for range in capture.ranges() {
        rooms.truncate(range.depth() + 1);
        if rooms[range.depth()].2 != range.queue() {
            rooms[range.depth()] = (0, u64::MAX, range.queue());
        }
        let (from, to, queue) = rooms[range.depth()];
        let Some((mut start, duration)) = range.start_ns().zip(range.duration_ns().number()) else {
            rooms.push((from, to, queue));
            continue;
        };
        let mut end = start.saturating_add(duration as u64);
        // One that skips some repeats may have taken turns with a sibling, in the same place.
        let skips = range.duration_ns().quality() == Quality::Estimated(Reason::AbsentFromPass);
        if capture.repeats > 1 && !skips {
            (start, end) = (start.clamp(from, to), end.clamp(from, to));
            rooms[range.depth()].0 = end;
        }
        rooms.push((start, end, queue));
        slices.push(Slice { range, start, end });
    }
    slices.sort_by_key(|slice| (slice.start, Reverse(slice.end)));
    slices
}

/// Perfetto drops a slice that overlaps another of its track without nesting in it.
#[derive(Clone, Default)]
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
