//! The terminal table.

use std::fmt;

use super::legend::Legend;
use super::widths::{DEFAULT_WIDTH, FINDINGS, NAME_WIDTH, heading, name};
use super::{by_name, findings, summary};
use crate::capture::{Capture, Quality, Range, Reason, Rules, Value};
use crate::text::numbers::{quantity, time};
use crate::text::printable::{shortened, told_apart};
use crate::text::table::{TextColumn, write_tables};

const COSTLIEST_NAMES: usize = 10;
/// Deeper ranges show their depth as a number.
const MAX_INDENT: usize = 12;

/// A table of the ranges, split into several where the metrics do not fit side by side. Lines are
/// 100 characters wide, or as the format says: `{:160}`.
impl fmt::Display for Capture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let limit = f.width().unwrap_or(DEFAULT_WIDTH);
        summary::write_facts(f, self, limit)?;

        let rules = Rules::new(self);
        let mut legend = Legend::default();
        if self.ranges().len() > 0 {
            let names = told_apart(&Vec::from_iter(self.ranges().map(|it| it.name())), NAME_WIDTH);
            let names = self.ranges().zip(names).map(|(range, short)| label(range, &short));
            let names = TextColumn::left(vec!["range".into()], names.collect());
            let times = self.ranges().map(|range| range.duration_ns());
            let times = TextColumn::right(vec!["time".into()], legend.cells(times, time));
            // Elsewhere it is about the same as the time.
            let in_pass = Quality::Estimated(Reason::InRenderPass);
            let is_draw =
                |it: Range| it.alone_ns().is_some() && it.duration_ns().quality() == in_pass;
            let alone = self.ranges().any(is_draw).then(|| {
                let missing = Value::missing(Reason::NotCollected);
                let times = self.ranges().map(|range| range.alone_ns().unwrap_or(missing));
                TextColumn::right(vec!["time".into(), "alone".into()], legend.cells(times, time))
            });
            let queues = self.ranges().any(|range| range.queue().is_some()).then(|| {
                let cells =
                    self.ranges().map(|it| shortened(it.queue().unwrap_or("main"), NAME_WIDTH));
                TextColumn::left(vec!["queue".into()], cells.collect())
            });
            let limiters = rules.apply().then(|| {
                let cells = self.ranges().map(|range| legend.verdict(rules.judge(range)));
                TextColumn::left(vec!["limited by".into()], cells.collect())
            });
            let metrics = self.columns().iter().enumerate().map(|(index, column)| {
                let values = self.ranges.iter().map(|range| range.values[index]);
                let cells = legend.cells(values, |number| quantity(number, &column.unit));
                TextColumn::right(heading(column), cells)
            });
            let columns = queues.into_iter().chain([times]).chain(alone).chain(limiters);
            write_tables(f, &names, columns.chain(metrics), limit)?;
        }
        let totals = self.by_name();
        by_name::write_costliest(f, &totals, COSTLIEST_NAMES, &[], &mut legend, limit)?;
        legend.write(f, limit)?;
        super::theoretical::write_table(f, self)?;
        findings::write(f, &totals, FINDINGS, limit)?;
        summary::write_remarks(f, "warning: ", &summary::warnings(self), limit)?;
        summary::write_remarks(f, "note: ", &summary::notes(self), limit)
    }
}

fn label(range: Range<'_>, short: &str) -> String {
    let mut label = "  ".repeat(range.depth().min(MAX_INDENT));
    if range.depth() > MAX_INDENT {
        label += &format!("{}> ", range.depth());
    }
    label += &name(short);
    if range.occurrence() > 0 {
        label += &format!("[{}]", range.occurrence());
    }
    label
}

#[cfg(test)]
mod tests {
    use crate::capture::testing::capture;
    use crate::capture::{Quality, Reason};

    #[test]
    fn the_table_shows_tree_marks_and_legend() {
        let rows: &[(&str, f64, &[f64])] =
            &[("frame", 2.5e6, &[91.0]), (" blur", 1200.0, &[f64::NAN]), (" blur", 800.0, &[5.0])];
        let mut capture = capture(&["hits"], rows);
        let value = &mut capture.ranges[2].values[0];
        *value = value.degraded(Quality::Estimated(Reason::InRenderPass));
        capture.losses.dropped_ranges = 2;
        let text = capture.to_string();
        let table = "\
range         time      hits
---------  -------  --------
frame      2.50 ms  91.0%
  blur     1.20 us      - ?a
  blur[1]   800 ns   5.0% ~b
";
        let legend =
            "?a  missing (undefined for this work)\n~b  estimated (inside a render pass): ";
        assert!(text.contains(table) && text.contains(legend), "{text}");
        assert!(text.contains("warning: 2 ranges were dropped"), "{text}");
    }

    #[test]
    fn many_metrics_stay_within_the_width() {
        let name = "sm__cycles_active.avg.pct_of_peak_sustained_elapsed";
        let capture = capture(&[name; 40], &[("frame", 1.0, &[12.5; 40])]);
        for (text, limit) in [(format!("{capture}"), 100), (format!("{capture:60}"), 60)] {
            assert!(text.lines().all(|line| line.len() <= limit), "{text}");
            assert_eq!(text.matches("12.5%").count(), 40);
        }
    }

    #[test]
    fn escapes_never_reach_the_terminal() {
        let hostile = "\x1b[2J\u{9b}\r\u{202e}";
        let mut capture = capture(&[hostile], &[(hostile, 1.0, &[1.0])]);
        capture.device.name = hostile.into();
        capture.columns[0].unit = hostile.into();
        let text = capture.to_string();
        assert!(!text.contains(['\x1b', '\u{9b}', '\r', '\u{202e}']), "{text:?}");
        assert!(text.contains(r"\u{1b}[2J"));
    }
}
