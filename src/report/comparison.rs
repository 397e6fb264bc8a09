//! A comparison as a terminal table.

use std::fmt;

use super::text::{DEFAULT_WIDTH, NAME_WIDTH};
use crate::capture::{Change, Comparison, Quality, RangeChange, Value};
use crate::text::numbers::{counted, quantity, time};
use crate::text::printable::shortened;
use crate::text::table::{TextColumn, write_paragraph, write_tables};

const EXPLAINED_RANGES: usize = 10;
const EXPLAINED_METRICS: usize = 4;

/// The result and a table. The [`Comparison::warnings`] are left for the caller to show.
impl fmt::Display for Comparison {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let limit = f.width().unwrap_or(DEFAULT_WIDTH);
        let slower = self.regressions().count();
        writeln!(
            f,
            "{}: {slower} of {} slower by more than {}%.",
            if slower == 0 { "Passed" } else { "Failed" },
            counted(self.ranges.len() as u64, "range", "ranges"),
            self.threshold_percent,
        )?;

        let cells = |cell: fn(&RangeChange) -> String| self.ranges.iter().map(cell).collect();
        let heading = |text: &str| vec![text.to_owned()];
        if !self.ranges.is_empty() {
            let paths =
                TextColumn::left(heading("range"), cells(|it| shortened(&it.path, NAME_WIDTH)));
            let columns = [
                TextColumn::right(heading("old"), cells(|it| duration(it.old_ns))),
                TextColumn::right(heading("new"), cells(|it| duration(it.new_ns))),
                TextColumn::right(heading("change"), cells(percent)),
                TextColumn::left(heading("result"), cells(|it| judgement(it.change).into())),
            ];
            write_tables(f, &paths, columns, usize::MAX)?;
        }
        let mut times = self.ranges.iter().flat_map(|range| [range.old_ns, range.new_ns]);
        if times.any(|time| matches!(time.quality(), Quality::Estimated(_))) {
            writeln!(f, "\n~  estimated")?;
        }

        for (label, paths) in [("added:  ", &self.added), ("removed:", &self.removed)] {
            if !paths.is_empty() {
                writeln!(f)?;
            }
            paths.iter().try_for_each(|path| writeln!(f, "{label} {}", shortened(path, 400)))?;
        }
        self.regressions().take(EXPLAINED_RANGES).try_for_each(|range| explain(f, range, limit))
    }
}

fn duration(value: Value) -> String {
    let mark = if matches!(value.quality(), Quality::Estimated(_)) { "~" } else { "" };
    value.number().map_or_else(|| "-".into(), |number| format!("{mark}{}", time(number)))
}

fn percent(range: &RangeChange) -> String {
    match range.percent {
        Some(percent @ 1e6..) => format!("{percent:+.1e}%"),
        Some(percent) => format!("{percent:+.1}%"),
        None if range.change == Change::NotComparable => "-".into(),
        None => "from 0".into(),
    }
}

pub(super) fn judgement(change: Change) -> &'static str {
    match change {
        Change::Slower => "SLOWER",
        Change::Faster => "faster",
        Change::Unchanged => "",
        Change::WithinNoise => "within noise",
        Change::NotComparable => "not compared",
    }
}

fn explain(f: &mut fmt::Formatter<'_>, range: &RangeChange, limit: usize) -> fmt::Result {
    let mut headline =
        format!("{} is slower ({})", shortened(&range.path, 2 * NAME_WIDTH), percent(range));
    if let Some(limiter) = range.new_limiter {
        headline += &format!(" and limited by {limiter}");
        if let Some(before) = range.old_limiter.filter(|&before| before != limiter) {
            headline += &format!(", no longer by {before}");
        }
    } else if range.metrics.is_empty() {
        return Ok(());
    }
    writeln!(f)?;
    write_paragraph(f, "", &(headline + "."), limit)?;
    range.metrics.iter().take(EXPLAINED_METRICS).try_for_each(|metric| {
        let [old, new] = [metric.old, metric.new].map(|number| quantity(number, &metric.unit));
        writeln!(f, "  {} {old} -> {new}", shortened(&metric.name, 2 * NAME_WIDTH))
    })
}
