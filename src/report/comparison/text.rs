//! A comparison as terminal tables.

use std::fmt;

use super::{
    calls, duration, frame, group_judgement, growth, has_moved, judgement, limiter, metric,
    outcome, percent,
};
use crate::capture::{Change, Comparison, Quality, RangeChange};
use crate::report::widths::{DEFAULT_WIDTH, NAME_WIDTH};
use crate::text::numbers::grouped;
use crate::text::printable::{shortened, told_apart};
use crate::text::table::{TextColumn, write_paragraph, write_tables};

/// A longer list is cut to the rows that moved most.
const MOST_ROWS: usize = 40;
const EXPLAINED: usize = 10;
const EXPLAINED_METRICS: usize = 4;

/// The result and its tables. The [`Comparison::warnings`] are left for the caller to show.
impl fmt::Display for Comparison {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let limit = f.width().unwrap_or(DEFAULT_WIDTH);
        write_paragraph(f, "", &outcome(self), limit)?;
        write_paragraph(f, "", &frame(&self.frame), limit)?;

        // Otherwise the names only repeat the ranges.
        let names_add = self.groups.iter().any(|it| it.old_calls.max(it.new_calls) > 1)
            || self.groups.len() != self.ranges.len();
        if names_add {
            let rows =
                self.groups.iter().map(|it| (&it.total, Some(calls(it)), group_judgement(it)));
            write_table(f, "name", rows.collect())?;
        }
        write_table(
            f,
            "range",
            self.ranges.iter().map(|it| (it, None, judgement(it.change))).collect(),
        )?;
        let mut times = self.ranges.iter().flat_map(|range| [range.old_ns, range.new_ns]);
        if times.any(|time| matches!(time.quality(), Quality::Estimated(_))) {
            writeln!(f, "\n~  estimated")?;
        }

        for (label, paths) in [("added:  ", &self.added), ("removed:", &self.removed)] {
            if !paths.is_empty() {
                writeln!(f)?;
            }
            for path in paths.iter().take(MOST_ROWS) {
                writeln!(f, "{label} {}", shortened(path, 400))?;
            }
            write_rest(f, paths.len().saturating_sub(MOST_ROWS))?;
        }
        explained(self).into_iter().try_for_each(|change| explain(f, change, limit))
    }
}

/// Each row has a change, its calls and its result.
fn write_table(
    f: &mut fmt::Formatter<'_>,
    title: &str,
    mut rows: Vec<(&RangeChange, Option<String>, &str)>,
) -> fmt::Result {
    let all = rows.len();
    if all > MOST_ROWS {
        rows.retain(|row| has_moved(row.0));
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
            TextColumn::left(heading("result"), rows.iter().map(|row| row.2.into()).collect()),
        ]);
    let paths = told_apart(&Vec::from_iter(rows.iter().map(|row| &*row.0.path)), NAME_WIDTH);
    let paths = TextColumn::left(heading(title), paths);
    write_tables(f, &paths, columns, usize::MAX)?;
    write_rest(f, all - rows.len())
}

fn write_rest(f: &mut fmt::Formatter<'_>, count: usize) -> fmt::Result {
    if count == 0 { Ok(()) } else { writeln!(f, "and {} more", grouped(count as f64)) }
}

/// Losses before gains, and the larger first.
fn order(one: &RangeChange, other: &RangeChange) -> std::cmp::Ordering {
    let is_gain = |it: &RangeChange| it.change != Change::Slower;
    is_gain(one).cmp(&is_gain(other)).then(growth(other).abs().total_cmp(&growth(one).abs()))
}

/// The names that moved, or else the ranges.
fn explained(comparison: &Comparison) -> Vec<&RangeChange> {
    let mut moved: Vec<_> =
        comparison.groups.iter().map(|it| &it.total).filter(|it| has_moved(it)).collect();
    if moved.is_empty() {
        moved.extend(comparison.ranges.iter().filter(|range| has_moved(range)));
    }
    moved.sort_by(|one, other| order(one, other));
    moved.truncate(EXPLAINED);
    moved
}

fn explain(f: &mut fmt::Formatter<'_>, change: &RangeChange, limit: usize) -> fmt::Result {
    let limiter = limiter(change).map(|limiter| format!(" and {limiter}"));
    if limiter.is_none() && change.metrics.is_empty() {
        return Ok(());
    }
    let headline = format!(
        "{} is {} ({}){}.",
        shortened(&change.path, 2 * NAME_WIDTH),
        judgement(change.change).to_lowercase(),
        percent(change.percent, change.change),
        limiter.unwrap_or_default()
    );
    writeln!(f)?;
    write_paragraph(f, "", &headline, limit)?;
    change.metrics.iter().take(EXPLAINED_METRICS).try_for_each(|it| writeln!(f, "  {}", metric(it)))
}
