//! One module for each command, with its `Arguments` and its `run`.

mod demo;
mod diff;
mod doctor;
mod metrics;
mod occupancy;
mod plan;
mod report;
mod run;
mod selftest;
mod setup;

use crate::exit::Outcome;

#[derive(clap::Subcommand)]
pub enum Command {
    Run(run::Arguments),
    Setup(setup::Arguments),
    Doctor(doctor::Arguments),
    Metrics(metrics::Arguments),
    Plan(plan::Arguments),
    Demo(demo::Arguments),
    Selftest(selftest::Arguments),
    Report(report::Arguments),
    Diff(diff::Arguments),
    Occupancy(occupancy::Arguments),
}

impl Command {
    pub fn run(self) -> Outcome {
        match self {
            Command::Run(arguments) => run::run(arguments),
            Command::Setup(arguments) => setup::run(arguments),
            Command::Doctor(arguments) => doctor::run(arguments),
            Command::Metrics(arguments) => metrics::run(arguments),
            Command::Plan(arguments) => plan::run(arguments),
            Command::Demo(arguments) => demo::run(arguments),
            Command::Selftest(arguments) => selftest::run(arguments),
            Command::Report(arguments) => report::run(arguments),
            Command::Diff(arguments) => diff::run(arguments),
            Command::Occupancy(arguments) => occupancy::run(arguments),
        }
    }
}
