//! Locks, the order in which they are taken, and the profiler's threads.
//!
//! No lock in this crate guards an invariant that a panic could break, so poison is ignored.

use std::cell::Cell;
use std::ops::{Deref, DerefMut};
use std::sync::{
    Condvar, Mutex, MutexGuard, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard,
};
use std::thread::JoinHandle;
use std::time::Duration;

use crate::{Error, Result};

/// The order of the locks: a thread takes only a later one than those that it holds. Debug builds
/// check that.
///
/// Nothing waits, submits or writes a file under one that an intercepted call needs.
pub(crate) mod rank {
    /// One of the program's calls on an intercepted queue. Only the driver's own locks stand for it.
    #[cfg(feature = "intercept")]
    pub const QUEUE_CALL: u8 = 0;
    /// The range profiler's session, which only a thread with the queue uses.
    pub const RANGE_SESSION: u8 = 1;
    /// The command log of an intercepted device.
    #[cfg(feature = "intercept")]
    pub const LOG: u8 = 2;
    /// A frame's own command pool.
    pub const COMMANDS: u8 = 3;
    /// The recorders of a frame, and the reusable command buffers of a profiler.
    pub const RECORDERS: u8 = 4;
    /// A profiler's requests, frames and results.
    pub const PROFILER: u8 = 5;
    /// The pages that queries are being taken from.
    #[cfg(feature = "intercept")]
    pub const OPEN_PAGES: u8 = 6;
    /// The query pools that are not in use.
    pub const FREE_PAGES: u8 = 7;
    /// Any lock under which no other is taken.
    pub const LAST: u8 = 8;
}

thread_local! {
    /// A bit for each rank.
    static HELD: Cell<u16> = const { Cell::new(0) };
}

/// Whether this thread is inside a lock, as it can be when a handler or a callback calls `exit`.
pub fn holds_a_lock() -> bool {
    HELD.get() != 0
}

/// A mutex with its place in the [order](rank).
#[derive(Default)]
pub(crate) struct Lock<T, const RANK: u8 = { rank::LAST }>(Mutex<T>);

pub(crate) struct Guard<'a, T> {
    inner: MutexGuard<'a, T>,
    held: Held,
}

/// Marks this thread as inside a lock, until it is dropped.
pub(crate) struct Held(u16);

impl Held {
    pub fn new(rank: u8) -> Self {
        HELD.set(HELD.get() | 1 << rank);
        Self(1 << rank)
    }
}

impl Drop for Held {
    fn drop(&mut self) {
        HELD.set(HELD.get() & !self.0);
    }
}

impl<T, const RANK: u8> Lock<T, RANK> {
    pub const fn new(value: T) -> Self {
        Self(Mutex::new(value))
    }

    pub fn lock(&self) -> Guard<'_, T> {
        debug_assert!(HELD.get() >> RANK == 0, "lock {RANK} is taken under {:#b}", HELD.get());
        Guard { held: Held::new(RANK), inner: lock(&self.0) }
    }

    pub fn get_mut(&mut self) -> &mut T {
        self.0.get_mut().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<T> Guard<'_, T> {
    /// Lets go of the lock until `changed` is notified, or the limit has passed.
    pub fn wait(self, changed: &Condvar, limit: Option<Duration>) -> Self {
        let Self { inner, held } = self;
        let inner = match limit {
            Some(it) => changed.wait_timeout(inner, it).unwrap_or_else(PoisonError::into_inner).0,
            None => changed.wait(inner).unwrap_or_else(PoisonError::into_inner),
        };
        Self { inner, held }
    }
}

impl<T> Deref for Guard<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.inner
    }
}

impl<T> DerefMut for Guard<'_, T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.inner
    }
}

pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(crate) fn read<T>(lock: &RwLock<T>) -> RwLockReadGuard<'_, T> {
    lock.read().unwrap_or_else(PoisonError::into_inner)
}

pub(crate) fn write<T>(lock: &RwLock<T>) -> RwLockWriteGuard<'_, T> {
    lock.write().unwrap_or_else(PoisonError::into_inner)
}

/// Starts a thread that takes none of the program's signals.
pub fn spawn<T: Send + 'static>(
    name: &str,
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<JoinHandle<T>> {
    without_signals(|| std::thread::Builder::new().name(name.into()).spawn(work))
        .map_err(|error| Error::Thread { cause: error.to_string() })
}

/// Blocks every signal during `work`, so that the threads which it starts have them blocked.
pub fn without_signals<T>(work: impl FnOnce() -> T) -> T {
    #[cfg(target_os = "linux")]
    let _blocked = {
        type Set = [u64; 16];
        const SIG_SETMASK: i32 = 2;
        unsafe extern "C" {
            safe fn pthread_sigmask(how: i32, new: &Set, old: &mut Set) -> i32;
        }
        struct Restored(Set);
        impl Drop for Restored {
            fn drop(&mut self) {
                pthread_sigmask(SIG_SETMASK, &self.0, &mut Set::default());
            }
        }
        let mut old = Restored(Set::default());
        pthread_sigmask(SIG_SETMASK, &[u64::MAX; 16], &mut old.0);
        old
    };
    work()
}

#[test]
#[cfg(debug_assertions)]
#[should_panic = "is taken under"]
fn locks_out_of_order_are_caught() {
    let (first, last) = (Lock::<(), { rank::PROFILER }>::default(), Lock::<()>::default());
    drop((first.lock(), last.lock()));
    assert!(!holds_a_lock());
    drop((last.lock(), first.lock()));
}
