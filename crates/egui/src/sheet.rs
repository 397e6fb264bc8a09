//! A frame as the text that the overlay shows.

use std::sync::{Arc, OnceLock};

use nvperf::capture::{Diagnosis, Finding, Group, Overview, Row};
use nvperf::report::{Printable, format_time};
use nvperf::{Capture, Quality, Range, Value};

const MOST_FINDINGS: usize = 2;
/// In characters. More would not fit a window.
const LONGEST_NAME: usize = 200;

pub(crate) struct Sheet {
    capture: Capture,
    pub tree: Vec<Line>,
    pub names: Vec<Line>,
    /// What to work on first, each with its subject.
    pub findings: Vec<(String, Diagnosis)>,
    /// Why there are no counters.
    pub note: Option<String>,
}

/// A range, or all those of one name.
pub(crate) struct Line {
    /// Its path or its name.
    pub key: Arc<str>,
    pub depth: usize,
    pub has_children: bool,
    /// From 0 to 1.
    pub share: f32,
    /// A range's index and 95th percentile. Its text is written when it comes into view.
    range: (usize, Option<f64>),
    text: OnceLock<Box<Text>>,
}

pub(crate) struct Text {
    pub name: String,
    pub time: String,
    /// A range's 95th percentile, or a name's number of calls.
    pub extra: String,
    pub verdict: String,
    pub diagnosis: Diagnosis,
}

impl Sheet {
    /// `overview` has a row for each of the capture's ranges.
    pub fn new(capture: Capture, overview: &Overview) -> Self {
        let totals = capture.by_name();
        let roots = capture.roots().filter_map(|range| range.duration_ns().number());
        let whole_ns = roots.sum::<f64>().max(1.0);
        let of_range = |(at, (range, row)): (usize, (Range, &Row))| Line {
            key: row.path.clone(),
            depth: row.depth,
            has_children: range.children().next().is_some(),
            share: (range.duration_ns().number().unwrap_or(0.0) / whole_ns) as f32,
            range: (at, row.recent.filter(|it| it.frames > 1).map(|it| it.p95_ns)),
            text: OnceLock::new(),
        };
        let of_group = |group: &Group| {
            let (calls, diagnosis) = (group.calls().to_string(), group.diagnosis().clone());
            Line {
                key: group.title().into(),
                depth: 0,
                has_children: false,
                share: group.share_percent().unwrap_or(0.0) as f32 / 100.0,
                range: Default::default(),
                text: Text::new(group.title(), group.self_ns(), calls, diagnosis).into(),
            }
        };
        let of_finding = |Finding { names, time_ns, diagnosis, .. }: &Finding| {
            let more = if names.len() > 1 {
                format!(" and {} more", names.len() - 1)
            } else {
                String::new()
            };
            let first = names.first().map(|name| shown(name)).unwrap_or_default();
            (format!("{first}{more} ({})", format_time(*time_ns)), diagnosis.clone())
        };
        let cause = capture.passed_over.first().filter(|_| capture.columns().is_empty());
        Self {
            tree: capture.ranges().zip(&overview.rows).enumerate().map(of_range).collect(),
            names: totals.groups().iter().map(of_group).collect(),
            findings: totals.findings().iter().take(MOST_FINDINGS).map(of_finding).collect(),
            note: cause.map(|it| format!("No counters: {}", it.reason)),
            capture,
        }
    }

    /// `line` is one of its own.
    pub fn text<'a>(&self, line: &'a Line) -> &'a Text {
        line.text.get_or_init(|| {
            let (at, p95_ns) = line.range;
            let range = self.capture.ranges().nth(at).expect("the line was made from this range");
            let p95 = p95_ns.map(format_time).unwrap_or_default();
            Text::new(range.name(), range.duration_ns(), p95, range.diagnosis())
        })
    }
}

impl Text {
    fn new(name: &str, time: Value, extra: String, diagnosis: Diagnosis) -> Box<Self> {
        let mark = |quality| if matches!(quality, Quality::Estimated(_)) { "~" } else { "" };
        let verdict_mark = diagnosis.verdict.limiter().map_or("", |_| mark(diagnosis.quality));
        Box::new(Self {
            name: shown(name),
            time: time
                .number()
                .map_or("-".into(), |ns| format!("{}{}", mark(time.quality()), format_time(ns))),
            extra,
            verdict: format!("{verdict_mark}{}", diagnosis.brief()),
            diagnosis,
        })
    }
}

/// A name on one line.
pub(crate) fn shown(name: &str) -> String {
    Printable(&String::from_iter(name.chars().take(LONGEST_NAME))).to_string()
}
