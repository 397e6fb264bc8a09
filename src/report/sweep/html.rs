//! A sweep's plots.

use std::io::{self, Write};

use super::text::{comparison_columns, outcome};
use super::{MEASURES, SENSORS, columns, counters, facts, legend, median};
use crate::capture::{Estimate, Sweep, SweepCase, SweepComparison};
use crate::report::chart::{Axis, Chart, Line, Mark, Page, Section};
use crate::text::numbers::{quantity, shows_unit};
use crate::text::printable::shortened;

/// Every chart repeats the labels. The table has them whole.
const LABEL_WIDTH: usize = 120;

pub(super) fn write(sweep: &Sweep, out: &mut dyn Write) -> io::Result<()> {
    let single = |median| Estimate { median, low: median, high: median };
    let (plotter, label) = (Plotter::new(sweep), sweep.labeller());
    let measures = MEASURES.iter().filter_map(|measure| {
        let chart = plotter.chart(measure.heading(), measure.of, |it| measure.text(it))?;
        Some(if measure.is_time() {
            with_units(chart, |ms| measure.text(single(ms)))
        } else {
            chart
        })
    });
    let counters = counters(sweep).into_iter().filter_map(|counter| {
        let unit = counter.unit;
        let of = |case: &SweepCase| counter.of(case)?.number().map(single);
        let chart = plotter.chart(&counter.heading(), of, |it| quantity(it.median, unit))?;
        Some(if shows_unit(unit) { with_units(chart, |it| quantity(it, unit)) } else { chart })
    });
    let sensors = SENSORS.into_iter().filter_map(|sensor| {
        let of = |case: &SweepCase| median(case, sensor).map(single);
        plotter
            .chart(&format!("{sensor} ({})", sensor.unit()), of, |it| format!("{:.0}", it.median))
    });

    let columns = columns(sweep);
    let headings = std::iter::once("case".to_owned()).chain(columns.iter().map(|it| it.0.clone()));
    let rows = sweep.cases().iter().enumerate().map(|(row, case)| {
        let cells = columns.iter().map(|(_, cells)| cells[row].clone());
        std::iter::once(label(case)).chain(cells).collect()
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

/// Writes the numbers of its axis as the table has them.
fn with_units(chart: Chart, text: impl Fn(f64) -> String) -> Chart {
    Chart { y: chart.y.labelled(text), ..chart }
}

impl SweepComparison {
    /// Writes one self-contained page. Give it a buffered writer.
    pub fn write_html(&self, out: impl Write) -> io::Result<()> {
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
        page.write(out)
    }
}

/// What the charts of a sweep share.
struct Plotter<'a> {
    sweep: &'a Sweep,
    x: Axis,
    /// The name of each series, and the label of each of its cases.
    labels: Vec<(String, Vec<String>)>,
}

impl<'a> Plotter<'a> {
    fn new(sweep: &'a Sweep) -> Self {
        let (label, short) = (sweep.labeller(), |text: &str| shortened(text, LABEL_WIDTH));
        let labels = sweep.series().map(|series| {
            (short(&series[0].series), series.iter().map(|case| short(&label(case))).collect())
        });
        let x = Axis::categories(&short(sweep.x_option().unwrap_or_default()), &sweep.x_values);
        Self { sweep, x, labels: labels.collect() }
    }

    /// `None` if no case has the number.
    fn chart(
        &self,
        label: &str,
        of: impl Fn(&SweepCase) -> Option<Estimate>,
        text: impl Fn(Estimate) -> String,
    ) -> Option<Chart> {
        let of = |case: &SweepCase| of(case).filter(|_| !case.took_no_time());
        let estimates: Vec<Estimate> = self.sweep.cases().iter().filter_map(of).collect();
        let line = |(series, (name, labels)): (&[SweepCase], &(String, Vec<String>))| {
            let x = |case: &SweepCase| (case.index % self.sweep.x_values.len()) as f64;
            let marks = series.iter().zip(labels).filter_map(|(case, label)| {
                let it = of(case)?;
                let tooltip = format!("{label}: {}", text(it));
                let interval = (it.low < it.high).then_some((it.low, it.high));
                Some(Mark { x: x(case), y: it.median, interval, tooltip, is_minor: false })
            });
            Line {
                name: name.clone(),
                points: series.iter().map(|case| Some((x(case), of(case)?.median))).collect(),
                marks: marks.collect(),
            }
        };
        (!estimates.is_empty()).then(|| Chart {
            x: self.x.clone(),
            y: Axis::fitting(label, estimates.iter().flat_map(|it| [it.low, it.high])),
            lines: self.sweep.series().zip(&self.labels).map(line).collect(),
            steps: Vec::new(),
        })
    }
}
