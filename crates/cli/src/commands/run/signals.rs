//! The signals of `nvperf run`, and those that its program inherits.

use std::io;
use std::process::Command;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use signal_hook::consts::SIGINT;

/// Counts interrupts. The terminal sends each to the program too, and we stay for what it leaves.
#[derive(Default)]
pub struct Interrupts {
    is_pending: Arc<AtomicBool>,
    count: u32,
}

impl Interrupts {
    /// One that is ignored stays so, since the program would not inherit that from a handler.
    pub fn watch() -> io::Result<Self> {
        let interrupts = Self::default();
        if !is_ignored(SIGINT) {
            signal_hook::flag::register(SIGINT, interrupts.is_pending.clone())?;
        }
        Ok(interrupts)
    }

    pub fn count(&mut self) -> u32 {
        self.count += u32::from(self.is_pending.swap(false, Ordering::Relaxed));
        self.count
    }
}

#[cfg(target_os = "linux")]
fn is_ignored(signal: i32) -> bool {
    // SAFETY: all zeros are a valid structure, and this call only fills it.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action);
        action.sa_sigaction == libc::SIG_IGN
    }
}

#[cfg(not(target_os = "linux"))]
fn is_ignored(_: i32) -> bool {
    false
}

/// Rust ignores SIGPIPE from `main` on, and gives every child the default.
#[cfg(target_os = "linux")]
pub fn pass_on_sigpipe(command: &mut Command) {
    use std::os::unix::process::CommandExt;

    static WAS_IGNORED: AtomicBool = AtomicBool::new(false);
    extern "C" fn before_main() {
        WAS_IGNORED.store(is_ignored(libc::SIGPIPE), Ordering::Relaxed);
    }
    #[used]
    // SAFETY: the section holds functions for the loader to call, and this one needs no set-up.
    #[unsafe(link_section = ".init_array")]
    static BEFORE_MAIN: extern "C" fn() = before_main;

    if WAS_IGNORED.load(Ordering::Relaxed) {
        // SAFETY: `signal` may be called between a fork and an exec.
        unsafe { command.pre_exec(|| Ok(_ = libc::signal(libc::SIGPIPE, libc::SIG_IGN))) };
    }
}

#[cfg(not(target_os = "linux"))]
pub fn pass_on_sigpipe(_: &mut Command) {}
