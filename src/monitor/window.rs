//! A stretch of time whose readings are wanted.

use std::sync::Arc;
use std::time::Duration;

use super::worker::{READ_TIMEOUT, Shared, Span};
use super::{Error, Readings};

/// A stretch of time that a [`Monitor`](super::Monitor) reads the sensors for, at least once
/// however short it is. Dropping it discards the readings.
#[derive(Debug)]
#[must_use = "a window that is dropped gives no readings"]
pub struct Window {
    shared: Arc<Shared>,
    id: u64,
}

impl Window {
    pub(super) fn new(shared: Arc<Shared>, id: u64) -> Self {
        Self { shared, id }
    }

    /// Closes the window now. Waits only if the sensors have not been read yet.
    pub fn stop(self) -> Result<Readings, Error> {
        self.shared.lock().spans.get_mut(&self.id).map(Span::close);
        self.wait(READ_TIMEOUT)
    }

    /// For a measurement that is worth having without its readings.
    pub(crate) fn stop_or_log(self) -> Option<Readings> {
        self.stop().inspect_err(|error| log::warn!("no sensor readings: {error}")).ok()
    }

    /// Whether the window has closed, so that [`wait`](Self::wait) returns at once.
    pub fn is_finished(&self) -> bool {
        let state = self.shared.lock();
        state.has_exited || state.spans[&self.id].is_done()
    }

    /// Waits until the window's stop event has come, for at most `timeout`.
    pub fn wait(self, timeout: Duration) -> Result<Readings, Error> {
        let mut state = self
            .shared
            .wait_until(timeout, |state| state.has_exited || state.spans[&self.id].is_done());
        let span = state.spans.remove(&self.id).expect("only its window removes a span");
        let has_exited = state.has_exited;
        drop(state);
        match span {
            Span { failure: Some(error), .. } => Err(error),
            Span { opened: Some(opened), closed: Some(closed), tally, .. } if tally.samples > 0 => {
                Ok(tally.into_readings(closed - opened))
            }
            _ if has_exited => Err(Error::Stopped),
            Span { opened: None, .. } => Err(Error::NotStarted),
            _ => Err(Error::TimedOut),
        }
    }
}

impl Drop for Window {
    fn drop(&mut self) {
        self.shared.lock().spans.remove(&self.id);
    }
}
