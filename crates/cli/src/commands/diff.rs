//! `nvperf diff`

use std::path::PathBuf;

use nvperf::capture::Saved;

use super::report::load;
use crate::exit::{Outcome, Stop};
use crate::gate;

/// Compare two captures or two sweeps, and exit with 1 if something became slower; no GPU needed
#[derive(clap::Args)]
#[command(
    after_help = "A range, a name or the frame's work has regressed when it grew by more than the \
threshold and its noise. If the noise could hide that much, the exit status is 3, with the cause. A \
sweep's case has regressed when it got worse by more than the threshold and the intervals do not overlap.

Example:
  nvperf diff yesterday.json today.json --threshold 3"
)]
pub struct Arguments {
    /// The baseline
    old: PathBuf,
    /// What to judge against it
    new: PathBuf,
    #[command(flatten)]
    options: gate::Options,
}

pub fn run(Arguments { old, new, options }: Arguments) -> Outcome {
    options.check(&[&old, &new])?;
    match (load(&old)?, load(&new)?) {
        (Saved::Capture(before), Saved::Capture(after)) => {
            options.compare([(*before, &old), (*after, &new)])
        }
        (Saved::Sweep(old), Saved::Sweep(new)) => options.compare_sweeps(&old, &new),
        _ => Err(Stop::bad_input("a capture cannot be compared with a sweep; give two of a kind")),
    }
}
