//! A comparison as a page, which needs no script.

use std::io::{self, Write};

use askama::Template;

use super::{calls, compared, duration, frame, order, outcome, percent, result, story, unpaired};
use crate::capture::{Change, Comparison, Outcome, RangeChange};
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
    class: &'static str,
    compared: Vec<(&'static str, String)>,
    unpaired: Vec<(&'a str, [String; 2], &'static str)>,
}

struct Row<'a> {
    path: &'a str,
    calls: String,
    old: String,
    new: String,
    percent: String,
    result: String,
    class: &'static str,
    /// The change in time, as a percentage of the table's largest.
    bar: f64,
    story: Vec<(&'static str, String)>,
}

impl Comparison {
    /// Writes one self-contained page. Give it a buffered writer.
    pub fn write_html(&self, mut out: impl Write) -> io::Result<()> {
        let names = self.groups.iter().map(|it| (&it.total, calls(it)));
        let ranges = self.ranges.iter().map(|it| (it, String::new()));
        let page = Page {
            comparison: self,
            outcome: outcome(self),
            frame: frame(&self.frame),
            tables: [("By name", rows(names.collect())), ("Ranges", rows(ranges.collect()))],
            class: match self.outcome {
                Outcome::Passed => "passed",
                Outcome::Slower => "failed",
                Outcome::CannotTell => "untold",
            },
            compared: compared(self),
            unpaired: unpaired(self),
        };
        page.write_into(&mut out)
    }
}

fn rows(mut changes: Vec<(&RangeChange, String)>) -> Vec<Row<'_>> {
    let size =
        |change: &RangeChange| if change.has_moved() { change.growth_ns().abs() } else { 0.0 };
    changes.sort_by(|one, other| order(one.0, other.0));
    let largest = changes.iter().map(|it| size(it.0)).fold(1.0, f64::max);
    let rows = changes.into_iter().map(|(change, calls)| Row {
        path: &change.path,
        calls,
        old: duration(change.old_ns),
        new: duration(change.new_ns),
        percent: percent(change.percent, change.change),
        result: result(change),
        class: match change.change {
            _ if change.regressed => "slower",
            _ if change.is_untold => "untold",
            Change::Faster => "faster",
            _ => "same",
        },
        bar: (100.0 * size(change) / largest).round(),
        story: story(change, SHOWN_METRICS),
    });
    rows.collect()
}
