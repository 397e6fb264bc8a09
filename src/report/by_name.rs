//! The totals by name as a terminal table, and the summary.

use std::collections::HashSet;
use std::fmt::{self, Write};

use super::legend::Legend;
use super::widths::{DEFAULT_WIDTH, FINDINGS, heading, name};
use super::{findings, summary};
use crate::capture::{Capture, Column, Group, Rules, Totals};
use crate::text::numbers::{counted, grouped, quantity, time};
use crate::text::table::{TextColumn, write_paragraph, write_tables};

pub(super) const OUTSIDE: &str = "(outside all ranges)";
const SUMMARY_LINES: usize = 60;
const SUMMARY_METRICS: usize = 6;
/// The names, findings and warnings of a summary. It takes the first that fits.
const SUMMARY_SIZES: [(usize, usize, usize); 6] =
    [(15, 4, 5), (12, 3, 4), (8, 3, 3), (6, 2, 2), (4, 1, 1), (1, 0, 0)];

/// A row for each name and one for the time outside all ranges, then the findings. Lines are 100
/// characters wide, or as the format says: `{:160}`.
impl fmt::Display for Totals<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (capture, limit) = (self.capture(), f.width().unwrap_or(DEFAULT_WIDTH));
        summary::write_facts(f, capture, limit)?;
        let mut legend = Legend::default();
        let (names, mut columns) = time_columns(self, usize::MAX, &mut legend);
        let metrics = 0..capture.columns().len();
        columns.extend(metrics.map(|index| metric_column(self, index, usize::MAX, &mut legend)));
        write_tables(f, &names, columns, limit)?;
        legend.write(f, limit)?;
        findings::write(f, self, FINDINGS, limit)?;
        summary::write_remarks(f, "warning: ", &summary::warnings(capture), limit)?;
        summary::write_remarks(f, "note: ", &summary::notes(capture), limit)
    }
}

/// The times and verdicts of the first `count` names, and their values of these columns.
pub(super) fn write_costliest(
    f: &mut fmt::Formatter<'_>,
    totals: &Totals<'_>,
    count: usize,
    metrics: &[usize],
    legend: &mut Legend,
    limit: usize,
) -> fmt::Result {
    let (names, mut columns) = time_columns(totals, count, legend);
    columns.extend(metrics.iter().map(|&index| metric_column(totals, index, count, legend)));
    write_tables(f, &names, columns, limit)?;
    let rest = totals.groups().get(count..).unwrap_or_default();
    if !rest.is_empty() {
        let share: f64 = rest.iter().filter_map(Group::share_percent).sum();
        let names = counted(rest.len() as u64, "more name", "more names");
        writeln!(f, "and {names}, with {share:.1}%")?;
    }
    Ok(())
}

fn metric_column(
    totals: &Totals<'_>,
    index: usize,
    count: usize,
    legend: &mut Legend,
) -> TextColumn {
    let column = &totals.capture().columns()[index];
    let values = totals.groups().iter().take(count).map(|group| group.numbers().0[index]);
    let mut cells = legend.cells(values, |number| quantity(number, &column.unit));
    cells.push(String::new());
    TextColumn::right(heading(column), cells)
}

/// The columns that the user named or derived, as opposed to those of presets.
fn named_columns(capture: &Capture) -> Vec<usize> {
    let named = HashSet::<_>::from_iter(&capture.named_metrics);
    let is_named = |it: &Column| {
        named.contains(&it.name) || named.contains(&it.source) || it.source.starts_with('=')
    };
    (0..capture.columns().len()).filter(|&index| is_named(&capture.columns()[index])).collect()
}

fn time_columns(
    totals: &Totals<'_>,
    count: usize,
    legend: &mut Legend,
) -> (TextColumn, Vec<TextColumn>) {
    let (capture, groups) = (totals.capture(), totals.groups().iter().take(count));
    let title = |text: &str| text.split('\n').map(String::from).collect();
    let percent = |percent: Option<f64>| percent.map_or("-".into(), |it| quantity(it, "percent"));
    let cells = |cell: &dyn Fn(&Group<'_>) -> String, outside: String| {
        groups.clone().map(cell).chain([outside]).collect()
    };
    let outside = totals.outside_ns();
    let mut columns = vec![TextColumn::right(
        title("calls"),
        cells(&|it| grouped(it.calls() as f64), String::new()),
    )];
    let total_times = groups.clone().map(Group::total_ns).chain([outside]);
    columns.push(TextColumn::right(title("time"), legend.cells(total_times, time)));
    if groups.clone().any(|group| group.self_ns().number() != group.total_ns().number()) {
        let self_times = groups.clone().map(Group::self_ns).chain([outside]);
        columns.push(TextColumn::right(title("self"), legend.cells(self_times, time)));
    }
    let of_frame = |time| percent(capture.frame_percent(time));
    columns.extend([
        TextColumn::right(title("share"), cells(&|it| percent(it.share_percent()), String::new())),
        TextColumn::right(
            title(if capture.rhythm.is_stretch { "of the\nstretch" } else { "of the\nframe" }),
            cells(&|it| of_frame(it.self_ns()), of_frame(outside)),
        ),
    ]);
    if Rules::new(capture).apply() {
        let verdicts = groups.clone().map(|group| legend.verdict(group.diagnosis().judgement()));
        columns
            .push(TextColumn::left(title("limited by"), verdicts.chain([String::new()]).collect()));
    }
    (TextColumn::left(title("name"), cells(&|it| name(it.short_title()), OUTSIDE.into())), columns)
}

/// Where most of the time goes. A time that other work lengthened cannot tell.
pub(super) fn costliest(totals: &Totals<'_>) -> String {
    let cost = |it: &Group<'_>| findings::cost(it.self_ns().number().unwrap_or(0.0), it.calls());
    let groups = totals.groups();
    let Some((first, share)) = groups.first().and_then(|it| Some((it, it.share_percent()?))) else {
        return "No range of this frame took any time.".into();
    };
    let Some(group) = groups.iter().find(|it| !it.is_disturbed()) else {
        return "Other work on the GPU disturbed every range, so the costliest cannot be told."
            .into();
    };
    let has_children = group.self_ns().number() != group.total_ns().number();
    let scope = if has_children { ", not counting the ranges inside it" } else { "" };
    let (name, first_name, own) =
        (name(group.short_title()), name(first.short_title()), cost(group));
    match first.is_disturbed() {
        false => format!("{name} takes {share:.0}% of the time in ranges: {own}{scope}."),
        true => format!(
            "{name} is the costliest range that no other work disturbed: {own}{scope}. \
             {first_name} reads longer, with other work in its time."
        ),
    }
}

impl Capture {
    /// The costliest names with the metrics that were asked for by name, the findings and the
    /// warnings, in at most 60 lines. They are 100 characters wide, or as the format says: `{:160}`.
    pub fn summary(&self) -> impl fmt::Display + use<'_> {
        Summary(self.by_name())
    }
}

struct Summary<'a>(Totals<'a>);

impl fmt::Display for Summary<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (limit, mut text) = (f.width().unwrap_or(DEFAULT_WIDTH), String::new());
        for size in SUMMARY_SIZES {
            text.clear();
            write!(text, "{}", Excerpt { totals: &self.0, size, limit })?;
            if text.lines().count() <= SUMMARY_LINES {
                break;
            }
        }
        text.lines().take(SUMMARY_LINES).try_for_each(|line| writeln!(f, "{line}"))
    }
}

struct Excerpt<'a> {
    totals: &'a Totals<'a>,
    size: (usize, usize, usize),
    limit: usize,
}

impl fmt::Display for Excerpt<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { totals, size: (names, findings, most_warnings), limit } = *self;
        let lead = findings::lead(totals).map(|it| format!(" {it}")).unwrap_or_default();
        write_paragraph(f, "", &(costliest(totals) + &lead), limit)?;
        writeln!(f)?;
        let capture = totals.capture();
        summary::write_facts(f, capture, limit)?;
        let mut legend = Legend::default();
        let metrics = named_columns(capture);
        let (shown, rest) = metrics.split_at(metrics.len().min(SUMMARY_METRICS));
        write_costliest(f, totals, names, shown, &mut legend, limit)?;
        if !rest.is_empty() {
            let more = counted(rest.len() as u64, "more metric", "more metrics");
            writeln!(f, "The full report has {more}.")?;
        }
        legend.write(f, limit)?;
        findings::write(f, totals, findings, limit)?;

        let mut warnings = summary::warnings(capture);
        if capture.columns().is_empty() {
            // They say why there are no counters.
            warnings.extend(summary::notes(capture).into_iter().take(1));
        }
        if let more @ 1.. = warnings.len().saturating_sub(most_warnings) {
            warnings.truncate(most_warnings);
            warnings.push(format!("The full report has {more} more."));
        }
        summary::write_remarks(f, "warning: ", &warnings, limit)
    }
}
