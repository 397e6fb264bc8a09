//! What the worker is doing, and how that ends early.

use crate::Error;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Job {
    /// The request with this id.
    Capture(u64),
    /// Live mode, as it was started under this id.
    Live(u64),
    /// Only a shutdown interrupts this.
    Cleanup,
}

/// How far to take a request.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Goal {
    Measure,
    Prepare,
}

/// Why a job ended early.
pub(super) enum JobEnd {
    /// It was cancelled or replaced, and nobody wants its result.
    Interrupted,
    Failed(Error),
}

impl From<Error> for JobEnd {
    fn from(error: Error) -> Self {
        JobEnd::Failed(error)
    }
}

/// `None` if the program ended first. What was measured before that is still worth a result.
pub(super) fn unless_ended<T>(result: Result<T, JobEnd>) -> Result<Option<T>, JobEnd> {
    match result {
        Err(JobEnd::Failed(Error::ProgramEnded)) => Ok(None),
        result => result.map(Some),
    }
}
