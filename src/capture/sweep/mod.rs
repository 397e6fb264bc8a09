//! The results of a benchmark sweep.

mod comparison;
mod file;

pub use comparison::{CaseChange, SweepComparison};
pub use file::Saved;

use super::readings::clocks_differ;
use super::{Readings, Sensor, Value};

/// Every label repeats the X option, so it is cut to this many characters.
const LONGEST_OPTION: usize = 256;

/// A median, and a 95% confidence interval for it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "json", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Estimate {
    /// The median of the runs.
    pub median: f64,
    /// The interval's lower end. After one run, it is the median.
    pub low: f64,
    /// The interval's upper end.
    pub high: f64,
}

/// A hardware counter of one case.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "json", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct SweepCounter {
    /// The name that it was asked for by.
    pub name: String,
    /// Its [`Column::unit`](super::Column::unit).
    pub unit: String,
    /// Its value for one run.
    #[cfg_attr(feature = "json", serde(flatten))]
    pub value: Value,
}

/// One combination of a sweep's options, measured.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct SweepCase {
    /// The command line that runs this case alone.
    pub command_line: String,
    /// The value of the X option.
    pub x: String,
    /// The values of the other swept options, as in `loops=100,kind=copy`.
    pub series: String,
    /// The GPU time in milliseconds. Only another tool's file can lack it.
    pub time_ms: Option<Estimate>,
    /// Billions of floating-point operations a second, if the case gave its flops.
    pub gflops: Option<Estimate>,
    /// Billions of bytes a second, if the case gave its bytes.
    pub gigabytes_per_second: Option<Estimate>,
    /// The time of each run, in order. Other tools' files have none.
    pub samples_ms: Vec<f64>,
    /// The counters that the case asked for.
    pub counters: Vec<SweepCounter>,
    /// The card's sensors during the timed runs.
    pub readings: Option<Readings>,
    /// The names and the values of its options, as words.
    pub(crate) raw_data: Option<(String, String)>,
    /// Its series times the number of X values, plus its X.
    pub(crate) index: usize,
}

impl SweepCase {
    /// The value of a counter.
    pub fn counter(&self, name: &str) -> Option<Value> {
        self.counters.iter().find(|counter| counter.name == name).map(|counter| counter.value)
    }

    /// A run that fails can leave a time of 0, and rates of infinity.
    pub(crate) fn took_no_time(&self) -> bool {
        self.time_ms.is_some_and(|time| time.median == 0.0)
    }

    fn graphics_clock(&self) -> Option<f64> {
        Some(self.readings.as_ref()?.get(Sensor::GraphicsClock)?.median)
    }
}

/// The case that stopped a sweep.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "json", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct SweepFailure {
    /// The case's command line.
    #[cfg_attr(feature = "json", serde(rename = "cmdline"))]
    pub command_line: String,
    /// What went wrong.
    pub cause: String,
}

/// A benchmark's results over a grid of options, from this crate or from `rocsparse-bench` or
/// `hipsparse-bench`. Its `Display` is a table.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Sweep {
    /// When it ran, in local time.
    pub date: String,
    /// The name and the version of what ran it.
    pub tool: Option<(String, String)>,
    /// Named facts about the GPU.
    pub gpu: std::collections::BTreeMap<String, String>,
    /// The whole command line.
    pub command_line: String,
    /// Why counters were left out, and the like.
    pub notes: Vec<String>,
    /// The case that stopped it early.
    pub failure: Option<SweepFailure>,
    /// How many cases have not run.
    pub cases_left: usize,
    pub(crate) x_values: Vec<String>,
    /// By rising index.
    pub(crate) cases: Vec<SweepCase>,
}

impl Sweep {
    /// The finished cases: the first series from its first X to its last, then the next series.
    pub fn cases(&self) -> &[SweepCase] {
        &self.cases
    }

    /// The cases of each series.
    pub fn series(&self) -> impl Iterator<Item = &[SweepCase]> + Clone {
        let width = self.x_values.len();
        self.cases.chunk_by(move |one, next| one.index / width == next.index / width)
    }

    /// The option on the X axis, without its dashes.
    pub(crate) fn x_option(&self) -> Option<&str> {
        self.word_after("--bench-x")?.trim_start_matches('-').split('=').next()
    }

    fn word_after(&self, option: &str) -> Option<&str> {
        self.command_line.split_whitespace().skip_while(|word| *word != option).nth(1)
    }

    /// How often each case ran, if that can be told. Other tools' files have no samples, and after
    /// one run their intervals have no width.
    pub(crate) fn runs(&self) -> Option<usize> {
        let samples = self.cases.first()?.samples_ms.len();
        let stated = self.word_after("--bench-n").and_then(|runs| runs.parse().ok());
        let mut times = self.cases.iter().filter_map(|case| case.time_ms);
        match samples {
            0 if times.all(|time| time.low == time.high) => stated.or(Some(1)),
            0 => stated.filter(|runs| *runs > 1),
            samples => Some(samples),
        }
    }

    /// Names each case, as in `groups=64,loops=100`.
    pub(crate) fn labeller(&self) -> impl Fn(&SweepCase) -> String + use<> {
        let option = self.x_option().map(|name| format!("{name:.LONGEST_OPTION$}="));
        move |case| {
            let x = format!("{}{}", option.as_deref().unwrap_or_default(), case.x);
            match (x.is_empty(), case.series.is_empty()) {
                (true, true) => "the only case".into(),
                (false, false) => format!("{x},{}", case.series),
                _ => x + &case.series,
            }
        }
    }

    /// What puts the results in doubt: an early end, a time of 0, throttling, or clocks that moved.
    pub fn warnings(&self) -> Vec<String> {
        const LISTED: usize = 8;
        let mut warnings = Vec::new();
        if let Some(SweepFailure { command_line, cause }) = &self.failure {
            warnings.push(format!("the sweep stopped at `{command_line}`: {cause}"));
        } else if self.cases_left > 0 {
            warnings
                .push(format!("the sweep is unfinished: {} cases have not run", self.cases_left));
        }

        let label = self.labeller();
        let mut of_cases = self.cases.iter().flat_map(|case| {
            let no_time =
                case.took_no_time().then(|| "its time is 0, so it probably did not run".into());
            let warnings =
                no_time.into_iter().chain(case.readings.iter().flat_map(Readings::warnings));
            warnings.map(|warning| format!("{}: {warning}", label(case)))
        });
        warnings.extend(of_cases.by_ref().take(LISTED));
        if let more @ 1.. = of_cases.count() {
            warnings.push(format!("{more} more like these are in the file"));
        }

        let clocks = || self.cases.iter().filter_map(SweepCase::graphics_clock);
        let range = clocks().reduce(f64::min).zip(clocks().reduce(f64::max));
        if let Some((low, high)) = range.filter(|&(low, high)| clocks_differ(low, high)) {
            warnings
                .push(format!("the cases ran at graphics clocks from {low:.0} to {high:.0} MHz"));
        }
        warnings
    }
}
