//! A sweep in each [`Format`].

use std::io::{self, Write};

use serde_json::json;

use super::{MEASURES, counters, median};
use crate::capture::{Sensor, Sweep};
use crate::report::Format;
use crate::report::csv::{number, text, unwrapped};

impl Format {
    /// Writes this view of a sweep. The page plots it; the trace lays the median times of each
    /// series end to end.
    pub fn write_sweep(self, sweep: &Sweep, mut out: impl Write) -> io::Result<()> {
        match self {
            Format::Text => write!(out, "{sweep}"),
            Format::Csv => write_csv(sweep, &mut out),
            Format::Trace => write_trace(sweep, &mut out),
            Format::Html => super::html::write(sweep, &mut out),
        }
    }
}

fn write_csv(sweep: &Sweep, out: &mut dyn Write) -> io::Result<()> {
    let mut writer =
        csv::WriterBuilder::new().quote_style(csv::QuoteStyle::NonNumeric).from_writer(out);
    let counters = counters(sweep);
    let was_read = |sensor: &&Sensor| sweep.cases().iter().any(|it| median(it, **sensor).is_some());
    let sensors: Vec<Sensor> = Sensor::ALL.iter().filter(was_read).copied().collect();

    let mut headings = vec![sweep.x_option().unwrap_or("x").to_owned(), "series".into()];
    for measure in &MEASURES {
        let (name, unit) = (measure.name, measure.unit);
        headings.extend(["", " low", " high"].map(|end| format!("{name}{end} [{unit}]")));
    }
    for counter in &counters {
        let name = counter.name;
        headings.extend([format!("{name} [{}]", counter.unit), format!("{name} quality")]);
    }
    headings.extend(sensors.iter().map(|sensor| format!("{sensor} [{}]", sensor.unit())));
    writer.write_record(headings.iter().map(|heading| text(heading))).map_err(unwrapped)?;

    for case in sweep.cases() {
        // A negative number is no formula.
        let is_number = case.x.parse().is_ok_and(f64::is_finite);
        let mut row =
            vec![if is_number { case.x.clone() } else { text(&case.x) }, text(&case.series)];
        for estimate in MEASURES.iter().map(|measure| (measure.of)(case)) {
            let numbers = estimate.map_or([None; 3], |it| [it.median, it.low, it.high].map(Some));
            row.extend(numbers.map(number));
        }
        for value in counters.iter().map(|counter| counter.of(case)) {
            row.push(number(value.and_then(|value| value.number())));
            row.push(value.map(|value| value.quality().to_string()).unwrap_or_default());
        }
        row.extend(sensors.iter().map(|sensor| number(median(case, *sensor))));
        writer.write_record(&row).map_err(unwrapped)?;
    }
    writer.flush()
}

fn write_trace(sweep: &Sweep, out: &mut dyn Write) -> io::Result<()> {
    let (mut events, label) = (Vec::new(), sweep.labeller());
    for (track, series) in (1..).zip(sweep.series()) {
        let name = json!({ "name": series[0].series });
        events.push(
            json!({ "ph": "M", "name": "thread_name", "pid": 1, "tid": track, "args": name }),
        );
        let mut start = 0.0;
        for (case, time) in series.iter().filter_map(|case| Some((case, case.time_ms?))) {
            let microseconds = time.median * 1e3;
            events.push(json!({
                "ph": "X", "name": label(case), "pid": 1, "tid": track,
                "ts": start, "dur": microseconds, "args": { "time_ms": time },
            }));
            start += microseconds;
        }
    }
    let other_data = json!({ "warnings": sweep.warnings(), "notes": sweep.notes });
    crate::files::json::write(out, &json!({ "traceEvents": events, "otherData": other_data }))
}
