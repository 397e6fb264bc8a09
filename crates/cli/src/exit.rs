//! How a command ends.

use std::fmt::Display;

pub const HELP: &str = "Exit status: 0 done; 1 a check failed; 2 bad input or usage; 3 the machine cannot do it, or a comparison cannot tell.";

/// The status of [`Stop::Unable`].
pub const UNABLE: u8 = 3;

pub type Outcome = Result<(), Stop>;

/// Why a command did not succeed.
#[derive(Debug)]
pub enum Stop {
    /// The command has already said which.
    CheckFailed,
    BadInput(String),
    Unable(String),
    /// That of a program that we ran, or of a result that has been shown.
    Status(u8),
}

impl Stop {
    pub fn bad_input(cause: impl Display) -> Self {
        Stop::BadInput(cause.to_string())
    }

    pub fn unable(cause: impl Display) -> Self {
        Stop::Unable(cause.to_string())
    }
}

impl From<nvperf::Error> for Stop {
    fn from(error: nvperf::Error) -> Self {
        use nvperf::Error::{Expression, NoMetrics, UnknownChip, UnknownMetric, Unschedulable};
        match error {
            UnknownChip { .. }
            | UnknownMetric { .. }
            | Unschedulable { .. }
            | NoMetrics
            | Expression(_) => Stop::bad_input(error),
            _ => Stop::unable(error),
        }
    }
}
