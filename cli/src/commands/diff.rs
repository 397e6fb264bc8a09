//! `nvperf diff`

use std::path::PathBuf;

use nvperf::capture::Comparison;
use serde::Serialize;

use super::report::load;
use crate::exit::{Outcome, Stop};
use crate::output;

/// Compare two captures, and exit with 1 if a range became slower; no GPU needed
#[derive(clap::Args)]
#[command(
    after_help = "Ranges are matched by path. One has regressed when its time grew by more than \
the threshold, by more than the two recorded spreads added up, and by more than 2 us.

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
}

fn percent(text: &str) -> Result<f64, &'static str> {
    let number = text.trim_end_matches('%').trim().parse::<f64>().ok();
    number
        .filter(|number| (0.0..f64::INFINITY).contains(number))
        .ok_or("give a number from 0, such as 5 or 2.5")
}

#[derive(Serialize)]
struct Judged<'a> {
    passed: bool,
    regressions: Vec<&'a str>,
    #[serde(flatten)]
    comparison: &'a Comparison,
}

pub fn run(arguments: Arguments) -> Outcome {
    let (old, new) = (load(&arguments.old)?, load(&arguments.new)?);
    let comparison = Comparison::with_threshold(&old, &new, arguments.threshold);
    comparison.warnings.iter().for_each(|warning| output::tell("warning", warning));
    let passed = comparison.passed();
    if arguments.json {
        let regressions = comparison.regressions().map(|range| range.path.as_str()).collect();
        output::json(&Judged { passed, regressions, comparison: &comparison })?;
    } else {
        output::text(&comparison)?;
    }
    if passed { Ok(()) } else { Err(Stop::CheckFailed) }
}
