//! A capture that failed.

use std::fmt;

use crate::{Capture, Error, Request};

/// Why a capture failed, and the durations that it had by then.
#[derive(Clone, PartialEq, thiserror::Error)]
#[error("{error}")]
#[non_exhaustive]
pub struct Failure {
    /// The cause.
    pub error: Error,
    /// The frame's ranges and durations, unless the failure came before them.
    pub timings: Option<Box<Capture>>,
    /// The [label](crate::Request::label) of the request that it answers.
    pub label: Option<String>,
}

impl Failure {
    /// The failure of a request that had no durations yet.
    pub fn of(request: &Request, error: Error) -> Self {
        Self { error, timings: None, label: request.label.clone() }
    }
}

// What `unwrap` and a failing `main` show: the remedy, and not a whole capture.
impl fmt::Debug for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Failure({})", self.error)
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self { error, timings: None, label: None }
    }
}

impl From<Failure> for Error {
    fn from(failure: Failure) -> Self {
        failure.error
    }
}
