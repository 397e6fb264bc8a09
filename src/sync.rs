//! Locking that ignores poison.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// No lock in this crate guards an invariant that a panic could break.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
