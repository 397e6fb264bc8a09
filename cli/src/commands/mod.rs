//! One module for each command, with its `Arguments` and its `run`.

mod occupancy;

use crate::exit::Outcome;

#[derive(clap::Subcommand)]
pub enum Command {
    Occupancy(occupancy::Arguments),
}

impl Command {
    pub fn run(self) -> Outcome {
        match self {
            Command::Occupancy(arguments) => occupancy::run(arguments),
        }
    }
}
