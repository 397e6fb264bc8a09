//! Views of a sweep. The terminal tables are the `Display` of the sweep and of its comparison.

#[cfg(feature = "report")]
mod export;
#[cfg(feature = "report")]
mod html;
mod text;

use std::collections::HashMap;

use crate::capture::{Estimate, Quality, Sensor, Sweep, SweepCase, Value};
use crate::text::numbers::{quantity, shows_unit, time};

/// One of the three numbers that have an interval.
struct Measure {
    name: &'static str,
    unit: &'static str,
    of: fn(&SweepCase) -> Option<Estimate>,
}

const MEASURES: [Measure; 3] = [
    Measure { name: "time", unit: "ms", of: |case| case.time_ms },
    Measure { name: "flops", unit: "GFlop/s", of: |case| case.gflops },
    Measure { name: "bandwidth", unit: "GB/s", of: |case| case.gigabytes_per_second },
];

/// The sensors worth a column.
const SENSORS: [Sensor; 3] = [Sensor::GraphicsClock, Sensor::Power, Sensor::EdgeTemperature];

impl Measure {
    /// A time is written with its unit, and a rate under it.
    fn is_time(&self) -> bool {
        self.unit == "ms"
    }

    fn heading(&self) -> &'static str {
        if self.is_time() { self.name } else { self.unit }
    }

    /// As in `12.3 us (12.1 us to 12.9 us)`.
    fn text(&self, estimate: Estimate) -> String {
        let show = |n: f64| if self.is_time() { time(n * 1e6) } else { quantity(n, "") };
        match estimate {
            Estimate { median, low, high } if low == high => show(median),
            Estimate { median, low, high } => {
                format!("{} ({} to {})", show(median), show(low), show(high))
            }
        }
    }
}

/// A counter across the cases.
struct Counter<'a> {
    name: &'a str,
    unit: &'a str,
    /// By the index of each case that has it.
    values: HashMap<usize, Value>,
}

impl Counter<'_> {
    fn heading(&self) -> String {
        let Self { name, unit, .. } = *self;
        if unit.is_empty() || shows_unit(unit) { name.into() } else { format!("{name} ({unit})") }
    }

    fn of(&self, case: &SweepCase) -> Option<Value> {
        self.values.get(&case.index).copied()
    }
}

/// Each counter that any case has, in order of appearance.
fn counters(sweep: &Sweep) -> Vec<Counter<'_>> {
    let (mut positions, mut counters) = (HashMap::new(), Vec::new());
    for case in sweep.cases() {
        for counter in &case.counters {
            let (name, unit) = (counter.name.as_str(), counter.unit.as_str());
            let position = *positions.entry(name).or_insert_with(|| {
                counters.push(Counter { name, unit, values: HashMap::new() });
                counters.len() - 1
            });
            counters[position].values.entry(case.index).or_insert(counter.value);
        }
    }
    counters
}

fn median(case: &SweepCase, sensor: Sensor) -> Option<f64> {
    Some(case.readings.as_ref()?.get(sensor)?.median)
}

fn facts(sweep: &Sweep) -> Vec<(&'static str, String)> {
    let gpu = match (sweep.gpu.get("name"), sweep.gpu.get("driver")) {
        (Some(name), Some(driver)) => format!("{name}, driver {driver}"),
        _ => Vec::from_iter(sweep.gpu.iter().map(|(key, it)| format!("{key} {it}"))).join(", "),
    };
    let tool = sweep.tool.as_ref().map(|(name, version)| format!(", {name} {version}"));
    let facts = [
        ("Command", sweep.command_line.clone()),
        ("Device", gpu),
        ("Date", format!("{}{}", sweep.date, tool.unwrap_or_default())),
    ];
    facts.into_iter().filter(|(_, fact)| !fact.is_empty()).collect()
}

fn legend(sweep: &Sweep) -> String {
    let counters = || sweep.cases().iter().flat_map(|case| &case.counters);
    let estimated = counters().any(|it| matches!(it.value.quality(), Quality::Estimated(_)));
    let runs = match sweep.runs() {
        None => "Medians, with their 95% intervals.".to_owned(),
        Some(..=1) => "One run of each case, so no intervals.".to_owned(),
        Some(runs) => format!("Medians of {runs} runs, with their 95% intervals."),
    };
    runs + if estimated { " ~ marks an estimated counter." } else { "" }
}

/// The heading and the cells of each column that has a number. The text is not yet escaped.
fn columns(sweep: &Sweep) -> Vec<(String, Vec<String>)> {
    let mut columns = Vec::new();
    let mut add = |heading: String, cell: &dyn Fn(&SweepCase) -> Option<String>| {
        let cells: Vec<_> = sweep.cases().iter().map(cell).collect();
        if columns.is_empty() || cells.iter().any(Option::is_some) {
            let cells = cells.into_iter().map(|cell| cell.unwrap_or_else(|| "-".into()));
            columns.push((heading, cells.collect()));
        }
    };
    for measure in &MEASURES {
        add(measure.heading().into(), &|case| match (measure.of)(case)? {
            _ if case.took_no_time() => Some("did not run?".into()),
            estimate => Some(measure.text(estimate)),
        });
    }
    for counter in counters(sweep) {
        let unit = counter.unit;
        add(counter.heading(), &|case| {
            let value = counter.of(case)?;
            let mark = if value.exact().is_some() { "" } else { "~" };
            Some(value.number().map_or("-".into(), |it| format!("{mark}{}", quantity(it, unit))))
        });
    }
    for sensor in SENSORS {
        add(sensor.unit().into(), &|case| Some(format!("{:.0}", median(case, sensor)?)));
    }
    columns
}
