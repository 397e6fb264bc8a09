//! Stopping the profiler's threads when the process exits without a shutdown.
//!
//! `exit` runs the destructors of NVIDIA's library and of the driver, and a thread that is still
//! inside them crashes. Exit handlers run newest first, so ours must be newer than theirs, and the
//! library adds some in the middle of a set-up. But `exit` drops its own thread's locals before any
//! handler, so one of those renews ours at the last moment.

use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex, OnceLock, Weak};
use std::time::Duration;

use super::mailbox::Mailbox;
use crate::gpu::Gpu;
use crate::sync::lock;

const WAIT_LIMIT: Duration = Duration::from_secs(10);

static PROFILERS: Mutex<Vec<(Weak<Gpu>, Weak<Mailbox>)>> = Mutex::new(Vec::new());
/// The process that has their threads. A forked child has none to wait for.
static PROCESS: AtomicU32 = AtomicU32::new(0);

/// Runs at an exit while the workers still do, to finish what they are measuring.
pub(crate) static BEFORE_STOP: OnceLock<fn()> = OnceLock::new();

pub(super) fn stop_at_exit(gpu: &Arc<Gpu>, mailbox: &Arc<Mailbox>) {
    let mut profilers = lock(&PROFILERS);
    if PROCESS.swap(std::process::id(), Ordering::Relaxed) != std::process::id() {
        profilers.clear();
    }
    profilers.retain(|(_, mailbox)| mailbox.strong_count() > 0);
    profilers.push((Arc::downgrade(gpu), Arc::downgrade(mailbox)));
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
        atexit(stop_profilers);
    }
}

extern "C" fn stop_profilers() {
    if PROCESS.load(Ordering::Relaxed) != std::process::id() {
        return;
    }
    BEFORE_STOP.get().into_iter().for_each(|finish| finish());
    let profilers = std::mem::take(&mut *lock(&PROFILERS));
    for (gpu, mailbox) in profilers {
        let (Some(gpu), Some(mailbox)) = (gpu.upgrade(), mailbox.upgrade()) else { continue };
        // One that is closed has had its wait.
        if gpu.is_open() {
            gpu.close();
            mailbox.stop();
            mailbox.wait_until_stopped(WAIT_LIMIT);
            // The queue is not ours to use, so the session stays open, and its thread asleep in it.
            mailbox.range_session().iter().for_each(|session| session.stop_service());
        }
    }
}
