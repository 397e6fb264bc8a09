//! A comparison as terminal tables.

use std::fmt;

use super::{
    calls, compared, duration, frame, is_notable, moved, order, outcome, percent, result, story,
    unpaired,
};
use crate::capture::{Change, Comparison, Quality, RangeChange};
use crate::report::widths::{DEFAULT_WIDTH, NAME_WIDTH};
use crate::text::numbers::grouped;
use crate::text::printable::{shortened, told_apart};
use crate::text::table::{TextColumn, write_paragraph, write_tables};

/// A longer list is cut to the rows that moved most.
const MOST_ROWS: usize = 40;
const EXPLAINED: usize = 5;
const EXPLAINED_METRICS: usize = 4;

/// The result and its tables. The [`Comparison::warnings`] are left for the caller to show.
impl fmt::Display for Comparison {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let limit = f.width().unwrap_or(DEFAULT_WIDTH);
        write_paragraph(f, "", &outcome(self), limit)?;
        write_paragraph(f, "", &frame(&self.frame), limit)?;
        self.causes
            .iter()
            .try_for_each(|it| write_paragraph(f, "  why: ", &format!("{it}."), limit))?;
        writeln!(f)?;
        for (label, text) in compared(self) {
            write_paragraph(f, &format!("{label:10}"), &text, limit)?;
        }

        // Otherwise the names only repeat the ranges.
        let names_add = self.groups.iter().any(|it| it.old_calls.max(it.new_calls) > 1)
            || self.groups.len() != self.ranges.len();
        if names_add {
            let rows = self.groups.iter().map(|it| (&it.total, Some(calls(it))));
            write_table(f, "name", rows.collect())?;
        }
        write_table(f, "range", self.ranges.iter().map(|it| (it, None)).collect())?;
        let mut times = self.ranges.iter().flat_map(|range| [range.old_ns, range.new_ns]);
        if times.any(|time| matches!(time.quality(), Quality::Estimated(_))) {
            writeln!(f, "\n~  estimated")?;
        }

        write_unpaired(f, self)?;
        moved(self).into_iter().take(EXPLAINED).try_for_each(|change| explain(f, change, limit))
    }
}

fn write_unpaired(f: &mut fmt::Formatter<'_>, comparison: &Comparison) -> fmt::Result {
    let all = unpaired(comparison);
    let (rows, heading) = (&all[..all.len().min(MOST_ROWS)], |text: &str| vec![text.to_owned()]);
    if rows.is_empty() {
        return Ok(());
    }
    let columns = [
        TextColumn::right(heading("old"), rows.iter().map(|row| row.1[0].clone()).collect()),
        TextColumn::right(heading("new"), rows.iter().map(|row| row.1[1].clone()).collect()),
        TextColumn::left(heading("result"), rows.iter().map(|row| row.2.into()).collect()),
    ];
    let paths = told_apart(&Vec::from_iter(rows.iter().map(|row| row.0)), 2 * NAME_WIDTH);
    write_tables(f, &TextColumn::left(heading("in one capture"), paths), columns, usize::MAX)?;
    write_rest(f, all.len() - rows.len())
}

/// Each row has a change, and its calls.
fn write_table(
    f: &mut fmt::Formatter<'_>,
    title: &str,
    mut rows: Vec<(&RangeChange, Option<String>)>,
) -> fmt::Result {
    let all = rows.len();
    if all > MOST_ROWS {
        rows.retain(|row| is_notable(row.0));
        rows.sort_by(|one, other| order(one.0, other.0));
        rows.truncate(MOST_ROWS);
    }
    if rows.is_empty() {
        return Ok(());
    }
    let heading = |text: &str| vec![text.to_owned()];
    let cells = |cell: fn(&RangeChange) -> String| rows.iter().map(|row| cell(row.0)).collect();
    let calls: Option<Vec<_>> = rows.iter().map(|row| row.1.clone()).collect();
    let columns =
        calls.map(|calls| TextColumn::right(heading("calls"), calls)).into_iter().chain([
            TextColumn::right(heading("old"), cells(|it| duration(it.old_ns))),
            TextColumn::right(heading("new"), cells(|it| duration(it.new_ns))),
            TextColumn::right(heading("change"), cells(|it| percent(it.percent, it.change))),
            TextColumn::left(heading("result"), cells(result)),
        ]);
    let paths = told_apart(&Vec::from_iter(rows.iter().map(|row| &*row.0.path)), NAME_WIDTH);
    let paths = TextColumn::left(heading(title), paths);
    write_tables(f, &paths, columns, usize::MAX)?;
    write_rest(f, all - rows.len())
}

fn write_rest(f: &mut fmt::Formatter<'_>, count: usize) -> fmt::Result {
    if count == 0 { Ok(()) } else { writeln!(f, "and {} more", grouped(count as f64)) }
}

fn explain(f: &mut fmt::Formatter<'_>, change: &RangeChange, limit: usize) -> fmt::Result {
    let lines = story(change, EXPLAINED_METRICS);
    if lines.is_empty() {
        return Ok(());
    }
    let (name, percent) =
        (shortened(&change.path, 2 * NAME_WIDTH), percent(change.percent, change.change));
    let headline = match change.change {
        Change::Slower => format!("{name} is slower ({percent})."),
        Change::Faster => format!("{name} is faster ({percent})."),
        _ => format!("{name} ({percent})."),
    };
    writeln!(f)?;
    write_paragraph(f, "", &headline, limit)?;
    lines
        .iter()
        .try_for_each(|(label, text)| write_paragraph(f, &format!("{label:>8}: "), text, limit))
}
