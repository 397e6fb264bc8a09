//! A sweep, and a comparison of two, as terminal tables.

use std::fmt;

use super::{MEASURES, columns, facts, legend};
use crate::capture::{CaseChange, Estimate, Sweep, SweepComparison};
use crate::report::comparison::judgement;
use crate::report::widths::DEFAULT_WIDTH;
use crate::text::numbers::counted;
use crate::text::printable::{Printable, shortened};
use crate::text::table::{TextColumn, write_paragraph, write_tables};

const LABEL_WIDTH: usize = 60;

impl fmt::Display for Sweep {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let limit = f.width().unwrap_or(DEFAULT_WIDTH);
        let paragraph = |f: &mut fmt::Formatter<'_>, label: &str, text: &str| {
            write_paragraph(f, label, &Printable(text).to_string(), limit)
        };
        for (label, fact) in facts(self) {
            paragraph(f, &format!("{label:8}"), &fact)?;
        }
        let labels = self.cases().iter().map(self.labeller()).map(|it| shortened(&it, LABEL_WIDTH));
        let labels = TextColumn::left(vec!["case".into()], labels.collect());
        let columns = columns(self).into_iter();
        let columns =
            columns.map(|(name, cells)| TextColumn::right(vec![shortened(&name, 80)], cells));
        write_tables(f, &labels, columns, limit)?;
        writeln!(f, "\n{}", legend(self))?;
        self.warnings().iter().try_for_each(|warning| paragraph(f, "warning: ", warning))?;
        self.notes.iter().try_for_each(|note| paragraph(f, "note: ", note))
    }
}

/// The result and a table. The [`SweepComparison::warnings`] are left for the caller to show.
impl fmt::Display for SweepComparison {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", outcome(self))?;
        let mut columns =
            comparison_columns(self).into_iter().map(|(heading, cells)| match heading {
                "case" | "result" => TextColumn::left(vec![heading.into()], cells),
                _ => TextColumn::right(vec![heading.into()], cells),
            });
        if let Some(labels) = columns.next().filter(|_| !self.cases.is_empty()) {
            write_tables(f, &labels, columns, usize::MAX)?;
        }
        let added = self.added.iter().map(|case| ("added:  ", case));
        let mut others = added.chain(self.removed.iter().map(|case| ("removed:", case)));
        others.try_for_each(|(label, case)| writeln!(f, "{label} {}", Printable(case)))
    }
}

pub(super) fn outcome(comparison: &SweepComparison) -> String {
    format!(
        "{}: {} of {} slower by more than {}%{}.",
        if comparison.passed() { "Passed" } else { "Failed" },
        comparison.regressions().count(),
        counted(comparison.cases.len() as u64, "case", "cases"),
        comparison.threshold_percent,
        if comparison.complete { "" } else { "; the new sweep did not finish" },
    )
}

/// Each column's heading and printable cells.
pub(super) fn comparison_columns(comparison: &SweepComparison) -> Vec<(&'static str, Vec<String>)> {
    let cells =
        |cell: fn(&CaseChange) -> String| -> Vec<_> { comparison.cases.iter().map(cell).collect() };
    let rates = [
        ("GFlop/s", cells(|it| percent(it.flops_percent))),
        ("GB/s", cells(|it| percent(it.bandwidth_percent))),
    ];
    let mut columns = vec![
        ("case", cells(|it| shortened(&it.case, LABEL_WIDTH))),
        ("old", cells(|it| time(it.old_ms))),
        ("new", cells(|it| time(it.new_ms))),
        ("time", cells(|it| percent(it.percent))),
    ];
    columns.extend(rates.into_iter().filter(|(_, cells)| cells.iter().any(|cell| cell != "-")));
    columns.push(("result", cells(|it| judgement(it.change).into())));
    columns
}

fn time(estimate: Option<Estimate>) -> String {
    estimate.map_or("-".into(), |estimate| MEASURES[0].text(estimate))
}

fn percent(percent: Option<f64>) -> String {
    percent.map_or("-".into(), |percent| format!("{:+.1}%", percent.min(1e9)))
}
