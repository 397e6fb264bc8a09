//! A row for each range, each name, or each line of a shader.

use std::io::{self, Write};

use super::by_name::OUTSIDE;
use crate::capture::{Capture, Counts, HotLine, Limiter, Reason, Rules, Value, Verdict};
use crate::text::Printable;

/// Quoting all text also keeps it whole where a spreadsheet splits at semicolons.
fn writer(out: &mut dyn Write) -> csv::Writer<&mut dyn Write> {
    csv::WriterBuilder::new().quote_style(csv::QuoteStyle::NonNumeric).from_writer(out)
}

/// For each of `times` and each metric, the headings that go with [`value_cells`].
fn value_headings(capture: &Capture, times: &[&str]) -> Vec<String> {
    let metrics = capture.columns().iter().map(|it| (it.name.as_str(), it.unit.as_str()));
    let mut headings = Vec::new();
    for (name, unit) in times.iter().map(|&name| (name, "")).chain(metrics) {
        headings.push(if unit.is_empty() { text(name) } else { text(&format!("{name} [{unit}]")) });
        headings.push(text(&format!("{name} quality")));
        headings.extend((capture.repeats > 1).then(|| text(&format!("{name} spread"))));
    }
    headings
}

fn value_cells(capture: &Capture, value: &Value) -> impl Iterator<Item = String> + use<> {
    let spread = (capture.repeats > 1).then(|| number(value.spread()));
    [number(value.number()), value.quality().to_string()].into_iter().chain(spread)
}

fn limiter_cells(verdict: Verdict) -> [String; 2] {
    match verdict {
        Verdict::Limited { limiter, percent } => [limiter.name().into(), number(Some(percent))],
        _ => Default::default(),
    }
}

fn limiter_name(limiter: Option<Limiter>) -> String {
    limiter.map_or("", Limiter::name).into()
}

pub(super) fn write(capture: &Capture, out: &mut dyn Write) -> io::Result<()> {
    let (mut writer, rules) = (writer(out), Rules::new(capture));
    let mut headings = ["path", "name", "depth", "start_ns", "limiter", "limiter_percent"]
        .map(String::from)
        .to_vec();
    headings.extend(value_headings(capture, &["duration_ns"]));
    let has_theory = !capture.theoretical.is_empty();
    headings.extend(has_theory.then(|| "theoretical_occupancy [percent]".into()));
    let has_alone = capture.ranges().any(|range| range.alone_ns().is_some());
    headings.extend(["alone_ns", "alone_ns quality"].into_iter().filter(|_| has_alone).map(text));
    let has_queues = capture.ranges().any(|range| range.queue().is_some());
    headings.extend(has_queues.then(|| "queue".into()));
    let has_commands = capture.ranges().any(|range| range.command().is_some());
    headings.extend(has_commands.then(|| "command".into()));
    let has_close_calls = capture.ranges().any(|range| rules.judge(range).close_second.is_some());
    headings.extend(has_close_calls.then(|| "close_second".into()));
    writer.write_record(&headings).map_err(unwrapped)?;

    for range in capture.ranges() {
        let (data, judgement) = (range.data(), rules.judge(range));
        let start = range.start_ns().map(|start| start.to_string()).unwrap_or_default();
        let mut row =
            vec![text(&range.bounded_path()), text(range.name()), range.depth().to_string(), start];
        row.extend(limiter_cells(judgement.verdict));
        let values = std::iter::once(&data.duration_ns).chain(&data.values);
        row.extend(values.flat_map(|value| value_cells(capture, value)));
        row.extend(
            has_theory.then(|| number(range.theoretical_occupancy().map(|it| it.percent()))),
        );
        if has_alone {
            let alone = range.alone_ns().unwrap_or(Value::missing(Reason::NotCollected));
            row.extend([number(alone.number()), alone.quality().to_string()]);
        }
        row.extend(has_queues.then(|| text(range.queue().unwrap_or_default())));
        row.extend(
            has_commands
                .then(|| range.command().map(|it| text(&it.to_string())).unwrap_or_default()),
        );
        row.extend(has_close_calls.then(|| limiter_name(judgement.close_second)));
        writer.write_record(&row).map_err(unwrapped)?;
    }
    writer.flush()
}

pub(super) fn write_by_name(capture: &Capture, out: &mut dyn Write) -> io::Result<()> {
    let (mut writer, totals) = (writer(out), capture.by_name());
    let first = [
        "name",
        "calls",
        "share_percent",
        "frame_percent",
        "limiter",
        "limiter_percent",
        "close_second",
    ];
    let headings =
        [first.map(String::from).into(), value_headings(capture, &["total_ns", "self_ns"])]
            .concat();
    writer.write_record(&headings).map_err(unwrapped)?;

    for group in totals.groups() {
        let mut row = vec![text(group.title()), group.calls().to_string()];
        row.extend([group.share_percent(), capture.frame_percent(group.self_ns())].map(number));
        row.extend(limiter_cells(group.diagnosis().verdict));
        row.push(limiter_name(group.diagnosis().close_second));
        let times = [group.total_ns(), group.self_ns()];
        row.extend(times.iter().chain(group.numbers().0).flat_map(|it| value_cells(capture, it)));
        writer.write_record(&row).map_err(unwrapped)?;
    }

    let (outside, missing) = (totals.outside_ns(), Value::missing(Reason::NotCollected));
    let mut row =
        vec![OUTSIDE.into(), "0".into(), String::new(), number(capture.frame_percent(outside))];
    row.resize(first.len(), String::new());
    let values = [&outside; 2].into_iter().chain(capture.columns().iter().map(|_| &missing));
    row.extend(values.flat_map(|value| value_cells(capture, value)));
    writer.write_record(&row).map_err(unwrapped)?;
    writer.flush()
}

pub(super) fn write_lines(capture: &Capture, out: &mut dyn Write) -> io::Result<()> {
    let mut writer = writer(out);
    let first =
        ["shader", "stage", "file", "line", "place", "invocations", "finding", "percent", "runs"];
    let counts = Counts::default().all().map(|(name, _)| name);
    let last = ["time_percent", "stride", "memory", "source"];
    writer.write_record(first.into_iter().chain(counts).chain(last)).map_err(unwrapped)?;
    for shader in capture.lines() {
        let name = super::lines::pipeline_name(capture, shader);
        for HotLine { line, percent, fault, .. } in capture.hot_lines(shader) {
            let mut row = Vec::from(
                [&name, &shader.stage, shader.file_of(line).unwrap_or_default()].map(text),
            );
            row.extend([
                number(line.line.map(f64::from)),
                text(&line.place),
                line.invocations.to_string(),
            ]);
            row.extend([
                fault.map(|it| it.to_string()).unwrap_or_default(),
                number(Some(percent)),
                line.runs.to_string(),
            ]);
            row.extend(line.counts.all().map(|(_, count)| count.to_string()));
            row.extend([
                number(line.time_percent),
                shader.stride.to_string(),
                text(&line.memory.join(", ")),
            ]);
            row.push(text(&shader.text_of(line).unwrap_or_default().trim().replace('\t', " ")));
            writer.write_record(&row).map_err(unwrapped)?;
        }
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
