//! A comparison as a page, which needs no script.

use std::io::{self, Write};

use askama::Template;

use super::{
    calls, duration, frame, group_judgement, growth, has_moved, judgement, limiter, metric,
    outcome, percent,
};
use crate::capture::{Change, Comparison, RangeChange};
use crate::report::chart::filters;
use crate::report::html::THEME;

const SHOWN_METRICS: usize = 8;

#[derive(Template)]
#[template(path = "comparison.html", config = "src/report/askama.toml")]
struct Page<'a> {
    comparison: &'a Comparison,
    outcome: String,
    frame: String,
    tables: [(&'static str, Vec<Row<'a>>); 2],
    lists: [(&'static str, &'a [String]); 2],
}

struct Row<'a> {
    path: &'a str,
    calls: String,
    old: String,
    new: String,
    percent: String,
    result: &'static str,
    class: &'static str,
    /// The change in time, as a percentage of the table's largest.
    bar: f64,
    reasons: Vec<String>,
}

impl Comparison {
    /// Writes one self-contained page. Give it a buffered writer.
    pub fn write_html(&self, mut out: impl Write) -> io::Result<()> {
        let names = self.groups.iter().map(|it| (&it.total, calls(it), group_judgement(it)));
        let ranges = self.ranges.iter().map(|it| (it, String::new(), judgement(it.change)));
        let tables = [("By name", rows(names.collect())), ("Ranges", rows(ranges.collect()))];
        let lists = [("Added", &self.added[..]), ("Removed", &self.removed[..])];
        Page { comparison: self, outcome: outcome(self), frame: frame(&self.frame), tables, lists }
            .write_into(&mut out)
    }
}

/// Those that moved come first, the largest move first.
fn rows<'a>(mut changes: Vec<(&'a RangeChange, String, &'static str)>) -> Vec<Row<'a>> {
    let size = |change: &RangeChange| if has_moved(change) { growth(change).abs() } else { 0.0 };
    changes.sort_by(|one, other| size(other.0).total_cmp(&size(one.0)));
    let largest = changes.first().map_or(0.0, |it| size(it.0)).max(1.0);
    let row = |(change, calls, result): (&'a RangeChange, _, _)| Row {
        path: &change.path,
        calls,
        old: duration(change.old_ns),
        new: duration(change.new_ns),
        percent: percent(change.percent, change.change),
        result,
        class: match change.change {
            Change::Slower => "slower",
            Change::Faster => "faster",
            _ => "same",
        },
        bar: (100.0 * size(change) / largest).round(),
        reasons: limiter(change)
            .into_iter()
            .chain(change.metrics.iter().take(SHOWN_METRICS).map(metric))
            .collect(),
    };
    changes.into_iter().map(row).collect()
}
