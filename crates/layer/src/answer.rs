//! The best that a device has for a request so far.

use nvperf::{Capture, Error, Failure};

/// Its results replace each other in one file.
#[derive(Default)]
pub struct Answer {
    /// The request's label, and the file's number.
    pub file: Option<(Option<String>, usize)>,
    /// A sequel joins it.
    stretch: Option<Capture>,
}

impl Answer {
    /// What the file is to hold now, if that changes. `warn` gets what the user must know.
    pub fn improve(
        &mut self,
        result: Result<Capture, Failure>,
        warn: impl FnOnce(String),
    ) -> Option<Capture> {
        let mut capture = match result {
            Ok(capture) => capture,
            // What there is has counters.
            Err(Failure { error: Error::ProgramEnded, timings, .. }) => {
                *timings.filter(|_| self.file.is_none())?
            }
            Err(Failure { error, timings, .. }) => {
                // A frame may still come, and have the passes that a stretch cannot.
                let is_stretch = timings.as_ref().is_some_and(|it| it.rhythm.is_stretch);
                if !(is_stretch && matches!(error, Error::TooManyPasses { .. })) {
                    warn(error.to_string());
                }
                *timings?
            }
        };
        capture.label = None;
        if let Some(earlier) = self.stretch.take().filter(|_| capture.rhythm.is_stretch) {
            capture = earlier.followed_by(capture);
        }
        self.stretch = capture.rhythm.is_stretch.then(|| capture.clone());
        Some(capture)
    }
}
