//! The options of a comparison, which `diff` and `run --baseline` share, and how one ends.

use std::path::{Path, PathBuf};

use nvperf::Capture;
use nvperf::capture::{self, Comparison, Gate, Sweep, SweepComparison};
use serde::Serialize;

use crate::exit::{Outcome, Stop, UNABLE};
use crate::output::{self, is_same_file};
use crate::request::Derived;

#[derive(clap::Args)]
#[group(id = "gate", multiple = true)]
pub struct Options {
    /// How much slower a range may become, in percent [default: 5]
    #[arg(long, value_name = "PCT", value_parser = percent, allow_negative_numbers = true)]
    threshold: Option<f64>,
    /// Let only these ranges fail, by name or path; * is any text and ? one character
    #[arg(long, value_name = "GLOB")]
    only: Vec<String>,
    /// Keep these ranges from failing
    #[arg(long, value_name = "GLOB")]
    ignore: Vec<String>,
    /// Print the comparison as JSON
    #[arg(long)]
    json: bool,
    /// Print it as Markdown, short enough for a pull request
    #[arg(long, conflicts_with = "json")]
    markdown: bool,
    /// Also write it as a page
    #[arg(long, value_name = "OUT")]
    html: Option<PathBuf>,
    /// Add a column to both, as in 'gb_per_s = l2_bytes / duration_ns'; or those of a list, as @FILE
    #[arg(long, value_name = "DEFINITION")]
    derive: Vec<std::ffi::OsString>,
}

fn percent(text: &str) -> Result<f64, &'static str> {
    let number = text.trim_end_matches('%').trim().parse::<f64>().ok();
    number
        .filter(|number| (0.0..f64::INFINITY).contains(number))
        .ok_or("give a number from 0, such as 5 or 2.5")
}

#[derive(Serialize)]
struct Judged<'a, C> {
    passed: bool,
    regressions: Vec<&'a str>,
    #[serde(flatten)]
    comparison: &'a C,
}

impl Options {
    fn threshold(&self) -> f64 {
        self.threshold.unwrap_or(Comparison::DEFAULT_THRESHOLD_PERCENT)
    }

    pub fn gate(&self) -> Gate {
        let gate = self.only.iter().fold(Gate::default().threshold(self.threshold()), Gate::only);
        self.ignore.iter().fold(gate, Gate::ignore)
    }

    pub fn check(&self, inputs: &[&Path]) -> Outcome {
        match self.html.iter().any(|page| inputs.iter().any(|it| is_same_file(it, page))) {
            true => Err(Stop::bad_input("--html names an input file; choose another name")),
            false => Ok(()),
        }
    }

    /// The old capture comes first. Each has the name of its file.
    pub fn compare(&self, mut captures: [(Capture, &Path); 2]) -> Outcome {
        let derived = Derived::new(self.derive.clone());
        captures.iter_mut().try_for_each(|(capture, _)| derived.add_to(capture))?;
        let mut comparison = self.gate().compare(&captures[0].0, &captures[1].0);
        if let Some(cause) = comparison.nothing_compared() {
            return Err(Stop::bad_input(cause));
        }
        [comparison.old.file, comparison.new.file] =
            captures.map(|(_, file)| Some(file.display().to_string()));
        let comparison = &comparison;
        self.html
            .iter()
            .try_for_each(|page| output::save(page, |out| comparison.write_html(out)))?;
        let mut regressions = Vec::from_iter(comparison.regressions().map(|it| it.path.as_str()));
        if regressions.is_empty() {
            regressions.extend(
                comparison.groups.iter().filter(|it| it.regressed).map(|it| &*it.total.path),
            );
        }
        comparison.warnings.iter().for_each(|warning| output::tell("warning", warning));
        match (self.json, self.markdown) {
            (true, _) => {
                output::json(&Judged { passed: comparison.passed(), regressions, comparison })
            }
            (_, true) => output::text(&comparison.markdown()),
            _ => output::text(comparison),
        }?;
        match comparison.outcome {
            capture::Outcome::Passed => Ok(()),
            capture::Outcome::Slower => Err(Stop::CheckFailed),
            capture::Outcome::CannotTell => Err(Stop::Status(UNABLE)),
        }
    }

    pub fn compare_sweeps(&self, old: &Sweep, new: &Sweep) -> Outcome {
        let given = [
            ("--derive", !self.derive.is_empty()),
            ("--only", !self.only.is_empty()),
            ("--ignore", !self.ignore.is_empty()),
            ("--markdown", self.markdown),
        ];
        if let Some((option, _)) = given.into_iter().find(|it| it.1) {
            return Err(Stop::BadInput(format!("{option} is for captures, and these are sweeps")));
        }
        let comparison = &SweepComparison::with_threshold(old, new, self.threshold());
        if comparison.cases.is_empty() {
            return Err(Stop::bad_input(
                "the sweeps have no case in common; run both with the same options",
            ));
        }
        self.html
            .iter()
            .try_for_each(|page| output::save(page, |out| comparison.write_html(out)))?;
        comparison.warnings.iter().for_each(|warning| output::tell("warning", warning));
        let (passed, regressions) =
            (comparison.passed(), comparison.regressions().map(|it| it.case.as_str()).collect());
        match self.json {
            true => output::json(&Judged { passed, regressions, comparison }),
            false => output::text(comparison),
        }?;
        if passed { Ok(()) } else { Err(Stop::CheckFailed) }
    }
}
