//! Stopping the profiler's threads when the process exits without a shutdown.
//!
//! `exit` runs the destructors of NVIDIA's library and of the driver, and a thread that is still
//! inside them crashes. Exit handlers run newest first, so ours must be newer than theirs.

use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use super::mailbox::Mailbox;
use crate::gpu::Gpu;
use crate::sync::lock;

const WAIT_LIMIT: Duration = Duration::from_secs(10);

static PROFILERS: Mutex<Vec<(Weak<Gpu>, Weak<Mailbox>)>> = Mutex::new(Vec::new());
/// The process that has their threads. A forked child has none to wait for.
static PROCESS: AtomicU32 = AtomicU32::new(0);

pub(super) fn stop_at_exit(gpu: &Arc<Gpu>, mailbox: &Arc<Mailbox>) {
    let mut profilers = lock(&PROFILERS);
    if PROCESS.swap(std::process::id(), Ordering::Relaxed) != std::process::id() {
        profilers.clear();
    }
    profilers.retain(|(_, mailbox)| mailbox.strong_count() > 0);
    profilers.push((Arc::downgrade(gpu), Arc::downgrade(mailbox)));
    renew_handler();
}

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
    let profilers = std::mem::take(&mut *lock(&PROFILERS));
    for (gpu, mailbox) in profilers {
        let (Some(gpu), Some(mailbox)) = (gpu.upgrade(), mailbox.upgrade()) else { continue };
        // One that is closed has had its wait.
        if gpu.is_open() {
            gpu.close();
            mailbox.stop();
            mailbox.wait_until_stopped(WAIT_LIMIT);
            // The queue is not ours to use, so the session itself stays open.
            mailbox.range_session().as_mut().map(|session| session.stop_service());
        }
    }
}
