//! Putting a sweep together while it runs.

use super::{Estimate, Sweep, SweepCase, SweepCounter, SweepFailure};
use crate::capture::{Range, Sensor};

/// A median between the ends of its interval.
pub fn new_estimate(low: f64, median: f64, high: f64) -> Estimate {
    Estimate { median, low, high }
}

/// A sweep none of whose cases has run.
pub fn new_sweep(x_values: Vec<String>, cases: usize) -> Sweep {
    Sweep { x_values, cases_left: cases, ..Sweep::default() }
}

/// A case with its place in the sweep, its options as words, and the counters of its range.
pub fn new_case(
    index: usize,
    raw_data: Option<(String, String)>,
    counted: Option<Range<'_>>,
) -> SweepCase {
    let counters = counted.iter().flat_map(Range::values).map(|(column, value)| SweepCounter {
        name: column.name.clone(),
        unit: column.unit.clone(),
        value,
    });
    SweepCase { index, raw_data, counters: counters.collect(), ..SweepCase::default() }
}

/// Adds the next case, and those of its notes that are new.
pub fn add_case(sweep: &mut Sweep, case: SweepCase, notes: Vec<String>) {
    if let Some(clock) = case.readings.as_ref().and_then(|it| it.get(Sensor::GraphicsClock)) {
        sweep.gpu.insert("clockrate".into(), clock.max.to_string());
    }
    sweep.cases.push(case);
    sweep.cases_left -= 1;
    for note in notes {
        if !sweep.notes.contains(&note) {
            sweep.notes.push(note);
        }
    }
}

/// Ends the sweep at a case that failed.
pub fn fail_case(sweep: &mut Sweep, command_line: String, cause: String) {
    sweep.failure = Some(SweepFailure { command_line, cause });
    sweep.x_values.truncate(sweep.cases.len());
}
