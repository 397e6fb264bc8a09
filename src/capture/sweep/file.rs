//! The sweep file: the JSON of `rocsparse-bench`, with more keys. The module `bench` describes it.

use std::collections::{BTreeMap, HashSet};
use std::io::{self, Write};
use std::path::Path;

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value as Json;

use super::{Estimate, Sweep, SweepCase, SweepCounter, SweepFailure};
use crate::capture::file::MAX_BYTES;
use crate::capture::{Capture, FormatError, LoadError, Readings};
use crate::files::{Audience, FileError, read_text, write_file};

/// The X value of a sweep that has no X option. The plotting scripts cannot draw an empty one.
const ONLY_X: &str = "default";

/// Written as a string, as the plotting scripts need; read from a string or a number.
#[derive(Clone, Copy)]
struct Number(f64);

impl Serialize for Number {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if self.0.is_nan() {
            serializer.serialize_str("nan")
        } else {
            serializer.collect_str(&self.0)
        }
    }
}

impl<'de> Deserialize<'de> for Number {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let json = Json::deserialize(deserializer)?;
        let number = match &json {
            Json::Null => Some(f64::NAN),
            // Microsoft's C++ library writes -nan(ind).
            Json::String(text) => text.trim().trim_end_matches("(ind)").parse().ok(),
            other => other.as_f64(),
        };
        number.map(Number).ok_or_else(|| D::Error::custom(format!("{json} is not a number")))
    }
}

fn text(json: &Json) -> String {
    json.as_str().map_or_else(|| json.to_string(), String::from)
}

#[derive(Serialize, Deserialize)]
struct Document {
    #[serde(default)]
    date: String,
    /// The version's key holds the tool's name.
    #[serde(flatten)]
    others: BTreeMap<String, Json>,
    #[serde(rename = "config gpu", default)]
    gpu: BTreeMap<String, Json>,
    #[serde(default)]
    cmdline: String,
    xargs: Vec<Json>,
    yargs: Vec<Json>,
    results: Vec<Entry>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    notes: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    failure: Option<SweepFailure>,
    #[serde(rename = "cases left", skip_serializing_if = "Option::is_none")]
    cases_left: Option<usize>,
}

#[derive(Serialize, Deserialize)]
struct Entry {
    #[serde(default)]
    cmdline: String,
    timing: Timing,
    #[serde(default)]
    samples: Vec<Number>,
    #[serde(default)]
    counters: Vec<SweepCounter>,
    readings: Option<Readings>,
    /// Fills the grid, which the plotting scripts index without checking.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    unfinished: bool,
}

#[derive(Serialize, Deserialize)]
struct Timing {
    time: [Number; 3],
    flops: [Number; 3],
    bandwidth: [Number; 3],
    #[serde(skip_serializing_if = "Option::is_none")]
    raw_legend: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    raw_data: Option<String>,
}

fn triple(estimate: Option<Estimate>, absent: f64) -> [Number; 3] {
    estimate.map_or([absent; 3], |it| [it.median, it.low, it.high]).map(Number)
}

fn estimate(triple: [Number; 3]) -> Option<Estimate> {
    let [median, low, high] = triple.map(|number| number.0);
    let is_sound = median >= 0.0 && [median, low, high].iter().all(|number| number.is_finite());
    // The original's small resamples can leave the median outside its own interval.
    is_sound.then(|| Estimate { median, low: low.min(median), high: high.max(median) })
}

impl Entry {
    fn new(case: &SweepCase, unfinished: bool) -> Self {
        let (raw_legend, raw_data) = case.raw_data.clone().unzip();
        // In this format, a rate that a case does not give is 0.
        let no_rate = if unfinished { f64::NAN } else { 0.0 };
        Self {
            cmdline: format!("{} ", case.command_line),
            timing: Timing {
                time: triple(case.time_ms, f64::NAN),
                flops: triple(case.gflops, no_rate),
                bandwidth: triple(case.gigabytes_per_second, no_rate),
                raw_legend,
                raw_data,
            },
            samples: case.samples_ms.iter().copied().map(Number).collect(),
            counters: case.counters.clone(),
            readings: case.readings.clone(),
            unfinished,
        }
    }

    fn into_case(self, index: usize, x: String, series: String) -> SweepCase {
        let rate = |triple| estimate(triple).filter(|rate| rate.median > 0.0);
        SweepCase {
            command_line: self.cmdline.trim_end().to_owned(),
            x,
            series,
            time_ms: estimate(self.timing.time),
            gflops: rate(self.timing.flops),
            gigabytes_per_second: rate(self.timing.bandwidth),
            samples_ms: self.samples.iter().map(|sample| sample.0).collect(),
            counters: self.counters,
            readings: self.readings,
            raw_data: self.timing.raw_legend.zip(self.timing.raw_data),
            index,
        }
    }
}

impl Document {
    /// An unfinished sweep is cut to the smallest grid that holds its cases.
    fn new(sweep: &Sweep) -> Self {
        let reached = sweep.cases.last().map_or(0, |last| last.index + 1);
        let width = sweep.x_values.len().min(reached);
        let mut results = Vec::new();
        for series in sweep.series() {
            let has_raw_data = series[0].raw_data.as_ref();
            let raw_data = has_raw_data.map(|(legend, _)| {
                (legend.clone(), vec!["nan"; legend.split_whitespace().count()].join(" "))
            });
            let filler = SweepCase { raw_data, ..SweepCase::default() };
            let mut cases = series.iter().peekable();
            results.extend((0..width).map(|x| match cases.next_if(|it| it.index % width == x) {
                Some(case) => Entry::new(case, false),
                None => Entry::new(&filler, true),
            }));
        }
        let version = |(tool, version): &(String, String)| {
            (format!("{tool} version"), version.as_str().into())
        };
        let x_values = sweep.x_values[..width].iter().map(String::as_str);
        let xargs = match sweep.x_values == [""] && sweep.x_option().is_none() {
            true => x_values.map(|_| ONLY_X.into()).collect(),
            false => x_values.map(Json::from).collect(),
        };
        Self {
            date: sweep.date.clone(),
            others: sweep.tool.iter().map(version).collect(),
            gpu: sweep.gpu.iter().map(|(key, fact)| (key.clone(), fact.as_str().into())).collect(),
            cmdline: sweep.command_line.clone(),
            xargs,
            yargs: sweep.series().map(|series| series[0].series.as_str().into()).collect(),
            results,
            notes: sweep.notes.clone(),
            failure: sweep.failure.clone(),
            cases_left: (sweep.cases_left > 0).then_some(sweep.cases_left),
        }
    }

    fn into_sweep(mut self) -> Result<Sweep, String> {
        let (width, height, count) = (self.xargs.len(), self.yargs.len(), self.results.len());
        if width.checked_mul(height) != Some(count) {
            return Err(format!("it has {count} results for {width} xargs and {height} yargs"));
        }
        let labels = self.xargs.iter().chain(&self.yargs);
        if labels.map(text).any(|label| label.len() > 4096) {
            return Err("one of its xargs or yargs is longer than the limit of 4096 bytes".into());
        }
        // The views have a cell for each counter in each case.
        let counters = self.results.iter().flat_map(|entry| &entry.counters);
        let names: HashSet<&String> = counters.map(|counter| &counter.name).collect();
        if names.len() > 10_000 || names.len().saturating_mul(count) > 10_000_000 {
            return Err(
                "it passes the limit of 10,000 counters, or of 10,000,000 over all cases".into()
            );
        }
        if self.xargs == [ONLY_X] && !self.cmdline.split_whitespace().any(|it| it == "--bench-x") {
            self.xargs[0] = "".into();
        }
        let entries = self.results.into_iter().enumerate().filter(|(_, entry)| !entry.unfinished);
        let cases = entries.map(|(index, entry)| {
            entry.into_case(
                index,
                text(&self.xargs[index % width]),
                text(&self.yargs[index / width]),
            )
        });
        let tool = |(key, version): (&String, &Json)| {
            Some((key.strip_suffix(" version")?.to_owned(), text(version)))
        };
        Ok(Sweep {
            date: self.date,
            tool: self.others.iter().find_map(tool),
            gpu: self.gpu.iter().map(|(key, fact)| (key.clone(), text(fact))).collect(),
            command_line: self.cmdline,
            notes: self.notes,
            failure: self.failure,
            cases_left: self.cases_left.unwrap_or(0),
            cases: cases.collect(),
            x_values: self.xargs.iter().map(text).collect(),
        })
    }
}

impl Sweep {
    /// Reads a sweep file of this crate, `rocsparse-bench` or `hipsparse-bench`.
    pub fn load(path: impl AsRef<Path>) -> Result<Sweep, LoadError> {
        let path = path.as_ref();
        Sweep::from_json(&read_text(path, MAX_BYTES)?)
            .map_err(|cause| LoadError::Format { path: path.into(), cause })
    }

    /// Writes a sweep file. An existing file is replaced only once the new one is complete.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), FileError> {
        write_file(path.as_ref(), Audience::Usual, |out| self.write_json(out))
    }

    /// Reads the text of a sweep file.
    pub fn from_json(text: &str) -> Result<Sweep, FormatError> {
        match serde_json::from_str::<Document>(text.trim_start_matches('\u{feff}')) {
            Ok(document) => document.into_sweep().map_err(FormatError::BadSweep),
            Err(error) if error.is_eof() => Err(FormatError::Truncated { line: error.line() }),
            Err(error) => Err(FormatError::BadSweep(error.to_string())),
        }
    }

    /// Writes the text of a sweep file.
    pub fn write_json(&self, mut out: impl Write) -> io::Result<()> {
        crate::files::json::write(&mut out, &Document::new(self))
    }
}

/// The content of a file that may be of either kind.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Saved {
    /// A capture.
    Capture(Box<Capture>),
    /// A sweep.
    Sweep(Box<Sweep>),
}

impl Saved {
    /// Reads a capture file or a sweep file, told apart by their content.
    pub fn load(path: impl AsRef<Path>) -> Result<Saved, LoadError> {
        let path = path.as_ref();
        let text = read_text(path, MAX_BYTES)?;
        let saved = match Capture::from_json(&text) {
            Err(FormatError::Foreign(_)) if text.contains("\"xargs\"") => {
                Sweep::from_json(&text).map(|sweep| Saved::Sweep(sweep.into()))
            }
            capture => capture.map(|capture| Saved::Capture(capture.into())),
        };
        saved.map_err(|cause| LoadError::Format { path: path.into(), cause })
    }
}
