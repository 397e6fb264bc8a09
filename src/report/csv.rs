//! A row for each range.

use std::io::{self, Write};

use crate::capture::{Capture, Reason, Rules, Value, Verdict};
use crate::text::Printable;

pub(super) fn write(capture: &Capture, out: &mut dyn Write) -> io::Result<()> {
    // Quoting all text also keeps it whole where a spreadsheet splits at semicolons.
    let mut writer =
        csv::WriterBuilder::new().quote_style(csv::QuoteStyle::NonNumeric).from_writer(out);
    let has_spread = capture.repeats > 1;

    let mut headings = ["path", "name", "depth", "start_ns", "limiter", "limiter_percent"]
        .map(String::from)
        .to_vec();
    let metrics =
        capture.columns().iter().map(|column| (column.name.as_str(), column.unit.as_str()));
    for (name, unit) in std::iter::once(("duration_ns", "")).chain(metrics) {
        headings.push(if unit.is_empty() { text(name) } else { text(&format!("{name} [{unit}]")) });
        headings.push(text(&format!("{name} quality")));
        headings.extend(has_spread.then(|| text(&format!("{name} spread"))));
    }
    let has_theory = !capture.theoretical.is_empty();
    headings.extend(has_theory.then(|| "theoretical_occupancy [percent]".into()));
    let has_alone = capture.ranges().any(|range| range.alone_ns().is_some());
    headings.extend(["alone_ns", "alone_ns quality"].into_iter().filter(|_| has_alone).map(text));
    let has_queues = capture.ranges().any(|range| range.queue().is_some());
    headings.extend(has_queues.then(|| "queue".into()));
    writer.write_record(&headings).map_err(unwrapped)?;

    let rules = Rules::new(capture);
    for range in capture.ranges() {
        let (limiter, percent) = match rules.verdict(range).0 {
            Verdict::Limited { limiter, percent } => (limiter.name(), Some(percent)),
            _ => ("", None),
        };
        let start = range.start_ns().map(|start| start.to_string()).unwrap_or_default();
        let mut row =
            vec![text(&range.path()), text(range.name()), range.depth().to_string(), start];
        row.extend([limiter.into(), number(percent)]);
        let values = range.values().map(|(_, value): (_, Value)| value);
        for value in std::iter::once(range.duration_ns()).chain(values) {
            row.extend([number(value.number()), value.quality().to_string()]);
            row.extend(has_spread.then(|| number(value.spread())));
        }
        row.extend(
            has_theory.then(|| number(range.theoretical_occupancy().map(|it| it.percent()))),
        );
        if has_alone {
            let alone = range.alone_ns().unwrap_or(Value::missing(Reason::NotCollected));
            row.extend([number(alone.number()), alone.quality().to_string()]);
        }
        row.extend(has_queues.then(|| text(range.queue().unwrap_or_default())));
        writer.write_record(&row).map_err(unwrapped)?;
    }
    writer.flush()
}

/// The shortest text that reads back as the same number; empty if there is none.
pub(super) fn number(number: Option<f64>) -> String {
    number.map(|number| number.to_string()).unwrap_or_default()
}

/// An apostrophe stops a spreadsheet from running the text as a formula.
pub(super) fn text(text: &str) -> String {
    let guard = if text.trim_start().starts_with(['=', '+', '-', '@']) { "'" } else { "" };
    format!("{guard}{}", Printable(text))
}

/// Keeps the kind of an I/O error, so that a caller can recognise a closed pipe.
pub(super) fn unwrapped(error: csv::Error) -> io::Error {
    match error.kind() {
        csv::ErrorKind::Io(cause) => io::Error::new(cause.kind(), error),
        _ => error.into(),
    }
}
