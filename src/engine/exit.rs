//! Stopping the profiler's threads when the process exits without a shutdown.
//!
//! `exit` runs the destructors of NVIDIA's library and of the driver, and a thread that is still
//! inside them crashes. Exit handlers run newest first, so ours must be newer than theirs, and the
//! library adds some in the middle of a set-up. But `exit` drops its own thread's locals before any
//! handler, so one of those renews ours at the last moment.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex, Weak};

use crate::sync::lock;

pub(super) type Handler = dyn Fn() + Send + Sync;

static HANDLERS: Mutex<Vec<Weak<Handler>>> = Mutex::new(Vec::new());
/// The process that has their threads. A forked child has none to wait for.
static PROCESS: AtomicU32 = AtomicU32::new(0);

/// Runs the handler at an exit, unless it has been dropped.
pub(super) fn at_exit(handler: &Arc<Handler>) {
    crate::sync::without_signals(|| {
        let mut handlers = lock(&HANDLERS);
        if PROCESS.swap(std::process::id(), Ordering::Relaxed) != std::process::id() {
            handlers.clear();
        }
        handlers.retain(|handler| handler.strong_count() > 0);
        handlers.push(Arc::downgrade(handler));
    });
    renew_handler();
    watch_this_thread();
}

/// Covers an exit from the calling thread.
pub(super) extern "C" fn watch_this_thread() {
    struct Watch;
    impl Drop for Watch {
        fn drop(&mut self) {
            renew_handler();
        }
    }
    thread_local!(static WATCH: Watch = const { Watch });
    // This fails only while the thread ends.
    _ = WATCH.try_with(|_| ());
}

/// The main thread may exit without ever having called the profiler.
#[cfg(target_os = "linux")]
#[used]
// SAFETY: the section holds functions for the loader to call, and this one needs no set-up.
#[unsafe(link_section = ".init_array")]
static WATCH_MAIN_THREAD: extern "C" fn() = watch_this_thread;

/// Puts our handler in front of those of whatever was loaded since.
pub(super) fn renew_handler() {
    unsafe extern "C" {
        safe fn atexit(handler: extern "C" fn()) -> std::ffi::c_int;
    }
    // Windows ends every other thread before it unloads a library.
    if cfg!(unix) {
        atexit(run_handlers);
    }
}

extern "C" fn run_handlers() {
    if PROCESS.load(Ordering::Relaxed) == std::process::id() {
        let handlers = std::mem::take(&mut *lock(&HANDLERS));
        for handler in handlers.iter().filter_map(Weak::upgrade) {
            _ = catch_unwind(AssertUnwindSafe(&*handler));
        }
    }
}
