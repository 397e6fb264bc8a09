//! The interactive page. Its scripts draw only what is in view, from data that the page carries.

use std::collections::HashMap;
use std::hash::Hash;
use std::io::{self, Write};

use askama::Template;
use serde::Serialize;

use super::{Printable, findings, summary};
use crate::capture::{Capture, Limiter, Quality, Range, Rules, Value};
use crate::text::numbers::time;

const FINDINGS: usize = 3;
/// The colours and the type that every page of this crate shares.
pub(crate) const THEME: &str = include_str!("templates/theme.css");
const STYLE: &str = include_str!("templates/report.css");
const SCRIPT: &str = concat!(
    include_str!("templates/model.js"),
    include_str!("templates/timeline.js"),
    include_str!("templates/tree.js"),
    include_str!("templates/details.js"),
    include_str!("templates/page.js"),
);

#[derive(Template)]
#[template(path = "report.html", config = "src/report/askama.toml")]
struct Page<'a> {
    title: String,
    facts: Vec<(&'static str, String)>,
    warnings: Vec<String>,
    notes: Vec<String>,
    findings: Vec<Finding>,
    columns: &'a [Metric],
    data: &'a str,
}

struct Finding {
    index: usize,
    path: String,
    time: String,
    limiter: &'static str,
    verdict: String,
    /// Empty if it is exact.
    quality: String,
    advice: &'static str,
}

/// templates/model.js declares the same types.
#[derive(Serialize)]
struct Data<'a> {
    elapsed: u64,
    diagnosed: bool,
    columns: &'a [Metric],
    qualities: Vec<String>,
    advice: Vec<&'static str>,
    rows: Vec<Row>,
    samples: Vec<(u64, u64, &'a [Option<f64>])>,
}

#[derive(Serialize)]
struct Metric {
    name: String,
    source: String,
    unit: String,
    description: String,
}

/// In `numbers`, `marks` and `spreads` the duration comes first, and then the metrics.
#[derive(Serialize)]
struct Row {
    name: String,
    depth: usize,
    /// `None` for the profiler's own.
    queue: Option<String>,
    start: Option<u64>,
    /// Its time alone, and the quality of that.
    alone: Option<(f64, usize)>,
    numbers: Vec<Option<f64>>,
    /// Indices into the qualities; empty if all are exact.
    marks: Vec<usize>,
    /// Empty if there are none.
    spreads: Vec<Option<f64>>,
    limiter: Option<&'static str>,
    brief: String,
    verdict: String,
    /// The quality of the verdict.
    mark: usize,
    advice: usize,
    /// Theoretical and achieved occupancy, in words.
    occupancy: Option<String>,
    /// Each unit's name, and the index in `numbers` of its busiest metric.
    loads: Vec<(&'static str, usize)>,
}

pub(super) fn write(capture: &Capture, out: &mut dyn Write) -> io::Result<()> {
    let rules = Rules::new(capture);
    let columns: Vec<Metric> = (capture.columns().iter())
        .map(|column| Metric {
            name: printable(&column.name),
            source: printable(&column.source),
            unit: printable(&column.unit),
            description: printable(&column.description),
        })
        .collect();

    let mut qualities = Numbering::default();
    let mut advice = Numbering::default();
    qualities.number(Quality::Exact);
    let rows =
        capture.ranges().map(|range| row(range, &rules, &mut qualities, &mut advice)).collect();
    let samples = capture.tracks().into_iter().flat_map(|tracks| tracks.samples());
    let data = Data {
        elapsed: capture.frame.elapsed_ns,
        diagnosed: rules.apply(),
        columns: &columns,
        qualities: qualities.items.iter().map(Quality::to_string).collect(),
        advice: advice.items,
        rows,
        samples: samples.map(|(span, numbers)| (span.start, span.end, numbers)).collect(),
    };
    let mut json = Vec::new();
    crate::files::json::write(&mut json, &data)?;

    let lines = |lines: Vec<String>| lines.iter().map(|line| printable(line)).collect();
    let findings = findings::worth_a_look(capture, &rules, FINDINGS);
    Page {
        title: printable(&capture.device.name),
        facts: summary::facts(capture)
            .into_iter()
            .map(|(label, fact)| (label, printable(&fact)))
            .collect(),
        warnings: lines(summary::warnings(capture)),
        notes: lines(summary::notes(capture)),
        findings: findings.into_iter().map(|range| finding(range, &rules)).collect(),
        columns: &columns,
        data: std::str::from_utf8(&json).map_err(io::Error::other)?,
    }
    .write_into(out)
}

fn printable(text: &str) -> String {
    Printable(text).to_string()
}

fn finding(range: Range<'_>, rules: &Rules) -> Finding {
    let diagnosis = rules.diagnosis(range);
    Finding {
        index: range.index(),
        path: printable(&range.path()),
        time: range.duration_ns().number().map(time).unwrap_or_default(),
        limiter: diagnosis.verdict.limiter().map_or("", Limiter::name),
        verdict: diagnosis.verdict.to_string(),
        quality: match diagnosis.quality {
            Quality::Exact => String::new(),
            quality => quality.to_string(),
        },
        advice: diagnosis.advice,
    }
}

fn row(
    range: Range<'_>,
    rules: &Rules,
    qualities: &mut Numbering<Quality>,
    advice: &mut Numbering<&'static str>,
) -> Row {
    let data = range.data();
    let values = || std::iter::once(&data.duration_ns).chain(&data.values);
    let marked = values().any(|value| value.quality() != Quality::Exact);
    let varies = values().any(|value| value.spread().is_some());
    let diagnosis = rules.diagnosis(range);
    let mut name = printable(range.name());
    if range.occurrence() > 0 {
        name += &format!("[{}]", range.occurrence());
    }
    Row {
        name,
        depth: range.depth(),
        queue: range.queue().map(printable),
        start: range.start_ns(),
        alone: range.alone_ns().and_then(|it| Some((it.number()?, qualities.number(it.quality())))),
        numbers: values().map(Value::number).collect(),
        marks: values()
            .take_while(|_| marked)
            .map(|value| qualities.number(value.quality()))
            .collect(),
        spreads: values().take_while(|_| varies).map(Value::spread).collect(),
        limiter: diagnosis.verdict.limiter().map(Limiter::name),
        brief: findings::brief(diagnosis.verdict),
        verdict: diagnosis.to_string(),
        mark: if rules.apply() { qualities.number(diagnosis.quality) } else { 0 },
        advice: advice.number(diagnosis.advice),
        occupancy: super::theoretical::sentence(range),
        loads: rules
            .loads(&data.values)
            .map(|load| (load.limiter.name(), load.column + 1))
            .collect(),
    }
}

/// Numbers distinct items in order of appearance, so that the page holds each once.
struct Numbering<T> {
    items: Vec<T>,
    numbers: HashMap<T, usize>,
}

impl<T> Default for Numbering<T> {
    fn default() -> Self {
        Self { items: Vec::new(), numbers: HashMap::new() }
    }
}

impl<T: Copy + Eq + Hash> Numbering<T> {
    fn number(&mut self, item: T) -> usize {
        *self.numbers.entry(item).or_insert_with(|| {
            self.items.push(item);
            self.items.len() - 1
        })
    }
}
