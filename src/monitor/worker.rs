//! The thread that reads the card, and the state that it shares with the windows.

use std::collections::BTreeMap;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use super::tally::Tally;
use super::{Card, Error, GpuEvent, Window};

/// How often a GPU event that is still to come is looked at.
const EVENT_PERIOD: Duration = Duration::from_micros(250);
/// Far longer than a driver that still answers takes to read its sensors.
pub(super) const READ_TIMEOUT: Duration = Duration::from_secs(10);

/// A window, as the thread sees it.
#[derive(Debug, Default)]
pub(super) struct Span {
    start: Option<GpuEvent>,
    stop: Option<GpuEvent>,
    pub opened: Option<Instant>,
    pub closed: Option<Instant>,
    last_read: Option<Instant>,
    pub failure: Option<Error>,
    pub tally: Tally,
}

impl Span {
    /// Opens or closes the span if its events have come.
    pub fn watch(&mut self) {
        if let Err(error) = self.follow_events() {
            self.fail(error);
        }
    }

    fn follow_events(&mut self) -> Result<(), Error> {
        let edges = [(&mut self.start, &mut self.opened), (&mut self.stop, &mut self.closed)];
        for (event, time) in edges {
            match event.as_ref().map(GpuEvent::is_signalled).transpose()? {
                None => {}
                Some(false) => break,
                Some(true) => (*event, *time) = (None, Some(Instant::now())),
            }
        }
        Ok(())
    }

    pub fn close(&mut self) {
        self.watch();
        self.stop = None;
        self.closed.get_or_insert_with(Instant::now);
        if self.opened.is_none() {
            self.fail(Error::NotStarted);
        }
    }

    fn fail(&mut self, error: Error) {
        (self.start, self.stop) = (None, None);
        self.failure.get_or_insert(error);
    }

    /// A span that closes before its first read still gets one.
    pub fn is_done(&self) -> bool {
        self.failure.is_some() || (self.closed.is_some() && self.tally.samples > 0)
    }

    fn next_read(&self, period: Duration) -> Option<Instant> {
        let opened = self.opened.filter(|_| !self.is_done())?;
        Some(self.last_read.map_or(opened, |last| last + period))
    }
}

#[derive(Debug, Default)]
pub(super) struct State {
    pub spans: BTreeMap<u64, Span>,
    next_id: u64,
    must_exit: bool,
    pub has_exited: bool,
}

#[derive(Debug, Default)]
pub(super) struct Shared {
    state: Mutex<State>,
    changed: Condvar,
}

impl Shared {
    pub fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn wait_until(
        &self,
        timeout: Duration,
        done: impl Fn(&State) -> bool,
    ) -> MutexGuard<'_, State> {
        let waited = self.changed.wait_timeout_while(self.lock(), timeout, |state| !done(state));
        waited.unwrap_or_else(PoisonError::into_inner).0
    }

    fn run(&self, mut card: impl Card, period: Duration) {
        let mut state = self.lock();
        while !state.must_exit {
            // Under the lock, so that no event is touched once its window is gone.
            state.spans.values_mut().for_each(Span::watch);
            self.changed.notify_all();

            let now = Instant::now();
            let reads =
                state.spans.iter().filter_map(|(id, span)| Some((*id, span.next_read(period)?)));
            let due: Vec<u64> = reads.clone().filter(|r| r.1 <= now).map(|r| r.0).collect();
            if due.is_empty() {
                let watching = state.spans.values().any(|span| span.stop.is_some());
                let idle = if watching { EVENT_PERIOD } else { Duration::from_secs(86_400) };
                let sleep = reads.map(|(_, at)| at - now).fold(idle, Duration::min);
                let woken = self.changed.wait_timeout(state, sleep);
                state = woken.unwrap_or_else(PoisonError::into_inner).0;
                continue;
            }

            drop(state);
            let sample = card.sample();
            state = self.lock();
            for id in due {
                if let Some(span) = state.spans.get_mut(&id) {
                    span.tally.add(&sample);
                    span.last_read = Some(now);
                }
            }
        }
    }
}

/// Wakes those who wait, also if the thread panics.
struct ExitNotice(Arc<Shared>);

impl Drop for ExitNotice {
    fn drop(&mut self) {
        let mut state = self.0.lock();
        state.has_exited = true;
        state.spans.values_mut().for_each(|span| _ = span.closed.get_or_insert_with(Instant::now));
        self.0.changed.notify_all();
    }
}

#[derive(Debug)]
pub(super) struct Worker {
    shared: Arc<Shared>,
    thread: Option<JoinHandle<()>>,
}

impl Worker {
    pub fn spawn(card: impl Card, period: Duration) -> Result<Self, Error> {
        let shared = Arc::<Shared>::default();
        let notice = ExitNotice(Arc::clone(&shared));
        let thread = crate::sync::spawn("nvperf-monitor", move || notice.0.run(card, period))
            .map_err(|error| Error::Thread(error.to_string()))?;
        Ok(Self { shared, thread: Some(thread) })
    }

    pub fn window(&self, start: Option<GpuEvent>, stop: Option<GpuEvent>) -> Window {
        let opened = start.is_none().then(Instant::now);
        let mut state = self.shared.lock();
        state.next_id += 1;
        let id = state.next_id;
        state.spans.insert(id, Span { start, stop, opened, ..Span::default() });
        self.shared.changed.notify_all();
        Window::new(Arc::clone(&self.shared), id)
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        self.shared.lock().must_exit = true;
        self.shared.changed.notify_all();
        if !self.shared.wait_until(READ_TIMEOUT, |state| state.has_exited).has_exited {
            log::warn!("the monitor's thread is stuck in a sensor read and was left behind");
        } else if self.thread.take().is_some_and(|thread| thread.join().is_err()) {
            log::warn!("the monitor's thread panicked");
        }
    }
}
