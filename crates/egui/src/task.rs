//! Slow work, away from the thread that draws.

use std::thread::JoinHandle;

pub(crate) struct Task<T>(Option<JoinHandle<T>>);

impl<T> Default for Task<T> {
    fn default() -> Self {
        Self(None)
    }
}

impl<T: Send + 'static> Task<T> {
    /// One that is still running goes on, and its result is lost.
    pub fn start(&mut self, work: impl FnOnce() -> T + Send + 'static) {
        self.0 = nvperf::spawn("nvperf-overlay", work).ok();
    }

    pub fn is_running(&self) -> bool {
        self.0.is_some()
    }

    /// Its result, once.
    pub fn take(&mut self) -> Option<T> {
        self.0.take_if(|thread| thread.is_finished())?.join().ok()
    }

    /// Waits for it to end.
    pub fn finish(&mut self) {
        _ = self.0.take().map(JoinHandle::join);
    }
}
