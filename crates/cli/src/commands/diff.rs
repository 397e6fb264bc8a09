//! `nvperf diff`

use std::path::PathBuf;

use nvperf::capture::{Comparison, Saved, SweepComparison};
use serde::Serialize;

use super::report::{is_same_file, load};
use crate::exit::{Outcome, Stop};
use crate::output;
use crate::request::Derived;

/// Compare two captures or two sweeps, and exit with 1 if something became slower; no GPU needed
#[derive(clap::Args)]
#[command(
    after_help = "Ranges are matched by path, and totals by name. One has regressed when its time \
grew by more than the threshold, the two recorded spreads added up, and 2 us. The frame has \
regressed when its GPU work grew by more than the threshold. A sweep's \
case has regressed when it got worse by more than the threshold and the intervals do not overlap.

Example:
  nvperf diff yesterday.json today.json --threshold 3"
)]
pub struct Arguments {
    /// The baseline
    old: PathBuf,
    /// What to judge against it
    new: PathBuf,
    /// How much slower a range may become, in percent
    #[arg(long, value_name = "PCT", default_value_t = Comparison::DEFAULT_THRESHOLD_PERCENT)]
    #[arg(value_parser = percent, allow_negative_numbers = true)]
    threshold: f64,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Also write the comparison as a page
    #[arg(long, value_name = "OUT")]
    html: Option<PathBuf>,
    #[command(flatten)]
    derived: Derived,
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

impl<C: Serialize + std::fmt::Display> Judged<'_, C> {
    fn show(&self, warnings: &[String], json: bool) -> Outcome {
        warnings.iter().for_each(|warning| output::tell("warning", warning));
        if json { output::json(self) } else { output::text(self.comparison) }?;
        if self.passed { Ok(()) } else { Err(Stop::CheckFailed) }
    }
}

pub fn run(Arguments { old, new, threshold, json, html, derived }: Arguments) -> Outcome {
    if html.iter().any(|page| is_same_file(&old, page) || is_same_file(&new, page)) {
        return Err(Stop::bad_input("--html names an input file; choose another name"));
    }
    match (load(&old)?, load(&new)?) {
        (Saved::Capture(mut old), Saved::Capture(mut new)) => {
            derived.add_to(&mut old)?;
            derived.add_to(&mut new)?;
            let comparison = &Comparison::with_threshold(&old, &new, threshold);
            if let Some(cause) = comparison.nothing_compared() {
                return Err(Stop::bad_input(cause));
            }
            html.iter()
                .try_for_each(|page| output::save(page, |out| comparison.write_html(out)))?;
            let regressions = comparison.regressions().map(|it| it.path.as_str()).collect();
            Judged { passed: comparison.passed(), regressions, comparison }
                .show(&comparison.warnings, json)
        }
        (Saved::Sweep(_), Saved::Sweep(_)) if !derived.is_empty() => {
            Err(Stop::bad_input("--derive is for captures, and these are sweeps"))
        }
        (Saved::Sweep(old), Saved::Sweep(new)) => {
            let comparison = &SweepComparison::with_threshold(&old, &new, threshold);
            if comparison.cases.is_empty() {
                return Err(Stop::bad_input(
                    "the sweeps have no case in common; run both with the same options",
                ));
            }
            html.iter()
                .try_for_each(|page| output::save(page, |out| comparison.write_html(out)))?;
            let regressions = comparison.regressions().map(|it| it.case.as_str()).collect();
            Judged { passed: comparison.passed(), regressions, comparison }
                .show(&comparison.warnings, json)
        }
        _ => Err(Stop::bad_input("a capture cannot be compared with a sweep; give two of a kind")),
    }
}
