//! The interactive page. Its scripts draw only what is in view, from data that the page carries.

use std::collections::HashMap;
use std::hash::Hash;
use std::io::{self, Write};

use askama::Template;
use serde::Serialize;

use super::lines;
use super::listing::{self, Listing};
use super::{Printable, by_name, findings, legend, shader, summary};
use crate::capture::{
    Capture, Diagnosis, Group, Limiter, Pipeline, Quality, Range, Rules, Totals, Value,
};
use crate::text::numbers::time;
use crate::text::printable::{shortened, told_apart};

const FINDINGS: usize = 3;
/// A longer frame opens by name, if that is much shorter.
const LONG_FRAME: usize = 40;
/// How many characters of a name fit its column, in a wide window and in a narrow one.
const NAME_LENGTHS: [usize; 2] = [42, 27];
/// The colours and the type that every page of this crate shares.
pub(crate) const THEME: &str = include_str!("templates/theme.css");
const STYLE: &str = include_str!("templates/report.css");
const SCRIPT: &str = concat!(
    include_str!("templates/model.js"),
    include_str!("templates/timeline.js"),
    include_str!("templates/list.js"),
    include_str!("templates/table.js"),
    include_str!("templates/details.js"),
    include_str!("templates/page.js"),
);

#[derive(Template)]
#[template(path = "report.html", config = "src/report/askama.toml")]
struct Page<'a> {
    title: String,
    /// What tells its tab from others.
    subject: String,
    costliest: String,
    facts: Vec<(&'static str, String)>,
    warnings: Vec<String>,
    notes: Vec<String>,
    findings: Vec<Card>,
    listings: Vec<Listing>,
    columns: &'a [Metric],
    data: &'a str,
}

struct Card {
    group: usize,
    /// The costliest, if its lines were measured.
    line: String,
    names: String,
    cost: String,
    limiter: &'static str,
    verdict: String,
    /// Empty if it is exact.
    quality: String,
    reason: String,
    advice: &'static str,
}

/// templates/model.js declares the same types.
#[derive(Serialize)]
struct Data<'a> {
    elapsed: u64,
    diagnosed: bool,
    by_name: bool,
    columns: &'a [Metric],
    qualities: Vec<String>,
    spread: &'static str,
    advice: Vec<&'static str>,
    rows: Vec<Row>,
    /// The last is the time outside all ranges.
    groups: Vec<Row>,
    by_shader: Vec<Row>,
    pipelines: Vec<About>,
    samples: Vec<(u64, u64, &'a [Option<f64>])>,
}

/// A pipeline's title, each shader's heading and labelled facts, and the number of its listing.
#[derive(Serialize)]
struct About(String, Vec<(String, Vec<(&'static str, String)>)>, Option<usize>);

#[derive(Serialize)]
struct Metric {
    name: String,
    source: String,
    unit: String,
    description: String,
}

/// A range or a group. In `numbers`, `marks` and `spreads` the time and the self time come first,
/// and then the metrics.
#[derive(Default, Serialize)]
struct Row {
    name: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    shorter: Vec<String>,
    depth: usize,
    /// A group's ranges.
    #[serde(skip_serializing_if = "Option::is_none")]
    members: Option<Vec<usize>>,
    /// `None` for the profiler's own.
    queue: Option<String>,
    command: Option<String>,
    /// A range's, as indices into the pipelines.
    pipelines: Vec<usize>,
    /// One for each of those, or none.
    shares: Vec<f64>,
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
    reason: String,
    /// The quality of the verdict.
    mark: usize,
    advice: Option<usize>,
    /// Theoretical and achieved occupancy, in words.
    occupancy: Option<String>,
    /// Each gauge's name, its metric's index among the capture's columns, and its percentage.
    gauges: Vec<(&'static str, usize, f64)>,
}

pub(super) fn write(capture: &Capture, by_name: bool, out: &mut dyn Write) -> io::Result<()> {
    let (rules, totals) = (Rules::new(capture), capture.by_name());
    let columns: Vec<Metric> = (capture.columns().iter())
        .map(|column| Metric {
            name: printable(&column.name),
            source: printable(&column.source),
            unit: printable(&column.unit),
            description: printable(&column.description),
        })
        .collect();

    let mut maker = RowMaker {
        rules,
        pipelines: <_>::default(),
        qualities: <_>::default(),
        advice: <_>::default(),
    };
    maker.qualities.number(Quality::Exact);
    let mut rows: Vec<_> = capture.ranges().map(|range| maker.range(range)).collect();
    let mut groups: Vec<_> = totals.groups().iter().map(|group| maker.group(group)).collect();
    groups.push(maker.outside(&totals));
    let mut by_shader =
        Vec::from_iter(capture.by_shader().groups().iter().map(|it| maker.group(it)));
    [&mut rows, &mut groups, &mut by_shader].into_iter().for_each(|rows| add_shorter_names(rows));
    let listings = listing::all(capture);
    let samples = capture.tracks().into_iter().flat_map(|tracks| tracks.samples());
    let data = Data {
        elapsed: capture.frame.elapsed_ns,
        diagnosed: rules.apply(),
        columns: &columns,
        by_name: by_name
            || capture.rhythm.is_stretch
            || rows.len() > LONG_FRAME.max(2 * groups.len()),
        qualities: maker.qualities.items.into_iter().map(legend::explained).collect(),
        spread: legend::SPREAD,
        advice: maker.advice.items,
        rows,
        groups,
        by_shader,
        pipelines: maker.pipelines.items.into_iter().map(|it| about(it, &listings)).collect(),
        samples: samples.map(|(span, numbers)| (span.start, span.end, numbers)).collect(),
    };
    let mut json = Vec::new();
    crate::files::json::write(&mut json, &data)?;

    let lines = |lines: Vec<String>| lines.iter().map(|line| printable(line)).collect();
    Page {
        title: printable(&capture.device.name),
        subject: subject(&totals),
        costliest: by_name::costliest(&totals),
        facts: summary::facts(capture)
            .into_iter()
            .map(|(label, fact)| (label, printable(&fact)))
            .collect(),
        warnings: lines(summary::warnings(capture)),
        notes: lines(summary::notes(capture)),
        findings: cards(&totals),
        listings,
        columns: &columns,
        data: std::str::from_utf8(&json).map_err(io::Error::other)?,
    }
    .write_into(out)
}

fn subject(totals: &Totals<'_>) -> String {
    let capture = totals.capture();
    let name = capture.label.as_deref().or(totals.groups().first().map(Group::short_title));
    let name = name.map(|name| format!(", {}", shortened(name, NAME_LENGTHS[0])));
    time(capture.frame.elapsed_ns as f64) + &name.unwrap_or_default()
}

fn add_shorter_names(rows: &mut [Row]) {
    for length in NAME_LENGTHS {
        let short = told_apart(&Vec::from_iter(rows.iter().map(|row| row.name.as_str())), length);
        for (row, short) in std::iter::zip(&mut *rows, short) {
            row.shorter.extend((short != row.name).then_some(short));
        }
    }
}

fn printable(text: &str) -> String {
    Printable(text).to_string()
}

fn about(pipeline: &Pipeline, listings: &[Listing]) -> About {
    let shaders = pipeline.shaders.iter().map(shader::facts).map(|(heading, facts)| {
        (
            printable(&heading),
            facts.into_iter().map(|(label, it)| (label, printable(&it))).collect(),
        )
    });
    let listing = listings.iter().position(|it| it.pipeline == pipeline.hash);
    About(printable(&pipeline.to_string()), shaders.collect(), listing)
}

fn first_line(capture: &Capture, group: &Group<'_>) -> Option<String> {
    let shaders = lines::of_pipeline(capture, findings::probed_pipeline(capture, group)?);
    let (shader, ranking) = shaders.first()?;
    let (hot, measure) = (ranking.lines.first()?, ranking.measure);
    let place = shortened(&lines::place(shader, hot.line), 80);
    Some(format!("{place} has {:.0}% of its {measure}.", hot.percent))
}

fn cards(totals: &Totals<'_>) -> Vec<Card> {
    let card = |name: &str, names, cost, diagnosis: &Diagnosis| Card {
        group: totals.groups().iter().position(|group| group.title() == name).unwrap_or(0),
        line: totals
            .group(name)
            .and_then(|it| first_line(totals.capture(), it))
            .unwrap_or_default(),
        names,
        cost,
        limiter: diagnosis.verdict.limiter().map_or("", Limiter::name),
        verdict: diagnosis.headline(),
        quality: match diagnosis.quality {
            Quality::Exact => String::new(),
            quality => legend::explained(quality),
        },
        reason: diagnosis.reason.clone(),
        advice: diagnosis.advice,
    };
    let untold = findings::untold(totals).map(|(group, place)| {
        let cost = findings::cost(group.total_ns().number().unwrap_or(0.0), group.calls());
        (
            place,
            card(group.title(), super::widths::name(group.short_title()), cost, group.diagnosis()),
        )
    });
    let found =
        findings::worth_a_look(totals, FINDINGS - usize::from(untold.is_some())).map(|it| {
            let parts = [findings::cost(it.time_ns, it.calls), it.diagnosis.outlook.to_string()];
            let cost = Vec::from_iter(parts.into_iter().filter(|it| !it.is_empty())).join("; ");
            card(&it.names[0], findings::names(totals, it), cost, &it.diagnosis)
        });
    let mut cards = Vec::from_iter(found);
    untold.into_iter().for_each(|(place, card)| cards.insert(place, card));
    cards
}

struct RowMaker<'a> {
    rules: Rules,
    pipelines: Numbering<&'a Pipeline>,
    qualities: Numbering<Quality>,
    advice: Numbering<&'static str>,
}

impl<'a> RowMaker<'a> {
    fn range(&mut self, range: Range<'a>) -> Row {
        let data = range.data();
        let mut name = printable(range.name());
        if range.occurrence() > 0 {
            name += &format!("[{}]", range.occurrence());
        }
        let row = self.numbers([data.duration_ns, range.self_ns()], &data.values);
        let alone =
            data.alone_ns.and_then(|it| Some((it.number()?, self.qualities.number(it.quality()))));
        Row {
            name,
            depth: range.depth(),
            queue: range.queue().map(printable),
            command: range.command().map(|command| printable(&command.to_string())),
            pipelines: range.pipelines().map(|it| self.pipelines.number(it)).collect(),
            shares: data.pipeline_shares.clone(),
            start: range.start_ns(),
            alone,
            occupancy: super::theoretical::sentence(range),
            gauges: self.rules.gauges(&data.values, data.time_of_rates()),
            ..self.diagnosed(row, self.rules.diagnosis(range))
        }
    }

    fn group(&mut self, group: &Group<'_>) -> Row {
        let (values, time) = group.numbers();
        let row = self.numbers([group.total_ns(), group.self_ns()], values);
        Row {
            name: printable(group.title()),
            members: Some(group.ranges().map(|range| range.index()).collect()),
            gauges: self.rules.gauges(values, time),
            ..self.diagnosed(row, group.diagnosis().clone())
        }
    }

    fn outside(&mut self, totals: &Totals<'_>) -> Row {
        Row {
            name: by_name::OUTSIDE.into(),
            members: Some(Vec::new()),
            reason: "Unmarked work, or waits for the CPU or the swapchain.".into(),
            ..self.numbers([totals.outside_ns(); 2], &[])
        }
    }

    fn numbers(&mut self, times: [Value; 2], values: &[Value]) -> Row {
        let values = || times.iter().chain(values);
        let marked = values().any(|value| value.quality() != Quality::Exact);
        let varies = values().any(|value| value.spread().is_some());
        let marks = values().take_while(|_| marked).map(|it| self.qualities.number(it.quality()));
        Row {
            marks: marks.collect(),
            numbers: values().map(Value::number).collect(),
            spreads: values().take_while(|_| varies).map(Value::spread).collect(),
            ..Row::default()
        }
    }

    fn diagnosed(&mut self, row: Row, diagnosis: Diagnosis) -> Row {
        Row {
            limiter: diagnosis.verdict.limiter().map(Limiter::name),
            brief: findings::brief(diagnosis.judgement()),
            verdict: diagnosis.to_string(),
            mark: if self.rules.apply() { self.qualities.number(diagnosis.quality) } else { 0 },
            advice: Some(self.advice.number(diagnosis.advice)),
            reason: diagnosis.reason,
            ..row
        }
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
