//! A sweep's plots.

use std::io::{self, Write};
use std::path::Path;

use super::text::{comparison_columns, outcome};
use super::{MEASURES, SENSORS, columns, counters, facts, legend, median};
use crate::capture::{Estimate, Sweep, SweepCase, SweepComparison};
use crate::files::{FileError, write_atomically};
use crate::report::chart::{Axis, Chart, Line, Mark, Page, Section};
use crate::text::numbers::quantity;

pub(super) fn write(sweep: &Sweep, out: &mut dyn Write) -> io::Result<()> {
    let single = |median| Estimate { median, low: median, high: median };
    let measures = MEASURES.iter().filter_map(|measure| {
        let label = format!("{} ({})", measure.name, measure.unit);
        chart(sweep, &label, measure.of, |estimate| measure.text(estimate))
    });
    let counters = counters(sweep).into_iter().filter_map(|counter| {
        let (name, unit) = (&counter.name, &counter.unit);
        let label = if unit.is_empty() { name.clone() } else { format!("{name} ({unit})") };
        let of = |case: &SweepCase| case.counter(name)?.number().map(single);
        chart(sweep, &label, of, |it| quantity(it.median, unit))
    });
    let sensors = SENSORS.into_iter().filter_map(|sensor| {
        let of = |case: &SweepCase| median(case, sensor).map(single);
        chart(sweep, &format!("{sensor} ({})", sensor.unit()), of, |it| format!("{:.0}", it.median))
    });

    let columns = columns(sweep);
    let headings = std::iter::once("case".to_owned()).chain(columns.iter().map(|it| it.0.clone()));
    let rows = sweep.cases().iter().enumerate().map(|(row, case)| {
        let cells = columns.iter().map(|(_, cells)| cells[row].clone());
        std::iter::once(sweep.label(case)).chain(cells).collect()
    });
    let section = Section {
        heading: "Results".into(),
        text: legend(sweep),
        charts: measures.chain(counters).chain(sensors).collect(),
        table: std::iter::once(headings.collect()).chain(rows).collect(),
    };
    let notes = sweep.notes.iter().map(|note| ("Note", note.clone()));
    let facts = facts(sweep).into_iter().chain(notes).collect();
    Page {
        title: "Benchmark sweep".into(),
        facts,
        warnings: sweep.warnings(),
        sections: vec![section],
    }
    .write(out)
}

impl SweepComparison {
    /// Writes one self-contained page. An existing file is replaced only once the new one is complete.
    pub fn save_html(&self, path: impl AsRef<Path>) -> Result<(), FileError> {
        let columns = comparison_columns(self);
        let headings = columns.iter().map(|(heading, _)| (*heading).to_owned()).collect();
        let rows =
            (0..self.cases.len()).map(|row| columns.iter().map(|it| it.1[row].clone()).collect());
        let table = std::iter::once(headings).chain(rows).collect();
        let added = self.added.iter().map(|case| ("Added", case.clone()));
        let page = Page {
            title: "Comparison of sweeps".into(),
            facts: added.chain(self.removed.iter().map(|case| ("Removed", case.clone()))).collect(),
            warnings: self.warnings.clone(),
            sections: vec![Section { heading: outcome(self), table, ..Section::default() }],
        };
        write_atomically(path.as_ref(), |out| page.write(out))
    }
}

/// `None` if no case has the number.
fn chart(
    sweep: &Sweep,
    label: &str,
    of: impl Fn(&SweepCase) -> Option<Estimate>,
    text: impl Fn(Estimate) -> String,
) -> Option<Chart> {
    let of = |case: &SweepCase| of(case).filter(|_| !case.took_no_time());
    let estimates: Vec<Estimate> = sweep.cases().iter().filter_map(of).collect();
    let line = |series: &[SweepCase]| {
        let x = |case: &SweepCase| (case.index % sweep.x_values.len()) as f64;
        let marks = series.iter().filter_map(|case| {
            let it = of(case)?;
            let tooltip = format!("{}: {}", sweep.label(case), text(it));
            let interval = (it.low < it.high).then_some((it.low, it.high));
            Some(Mark { x: x(case), y: it.median, interval, tooltip, is_minor: false })
        });
        Line {
            name: series[0].series.clone(),
            points: series.iter().map(|case| Some((x(case), of(case)?.median))).collect(),
            marks: marks.collect(),
        }
    };
    (!estimates.is_empty()).then(|| Chart {
        x: Axis::categories(sweep.x_option().unwrap_or_default(), &sweep.x_values),
        y: Axis::fitting(label, estimates.iter().flat_map(|it| [it.low, it.high])),
        lines: sweep.series().map(line).collect(),
        steps: Vec::new(),
    })
}
