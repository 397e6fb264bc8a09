//! The signals of `nvperf run`, and those that its program inherits.

use std::io;
use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering};

use signal_hook::consts::SIGINT;
#[cfg(target_os = "linux")]
use signal_hook::iterator::{SignalsInfo, exfiltrator::WithRawSiginfo};

#[derive(Clone, Copy)]
pub struct Signal {
    pub number: i32,
    /// The terminal has sent it to our whole process group.
    pub is_from_terminal: bool,
}

/// The signals that would end us. We stay for what the program leaves.
#[cfg(target_os = "linux")]
pub struct Signals(SignalsInfo<WithRawSiginfo>);

#[cfg(target_os = "linux")]
impl Signals {
    /// One that is ignored stays so, since the program would not inherit that from a handler.
    pub fn watch() -> io::Result<Self> {
        let all = [SIGINT, libc::SIGTERM, libc::SIGHUP];
        SignalsInfo::new(all.into_iter().filter(|&signal| !is_ignored(signal))).map(Self)
    }

    pub fn take(&mut self) -> Vec<Signal> {
        let signal = |it: libc::siginfo_t| Signal {
            number: it.si_signo,
            is_from_terminal: it.si_signo == SIGINT && it.si_code == libc::SI_KERNEL,
        };
        self.0.pending().map(signal).collect()
    }
}

#[cfg(not(target_os = "linux"))]
pub struct Signals(std::sync::Arc<AtomicBool>);

#[cfg(not(target_os = "linux"))]
impl Signals {
    pub fn watch() -> io::Result<Self> {
        let signals = Self(Default::default());
        signal_hook::flag::register(SIGINT, signals.0.clone()).map(|_| signals)
    }

    pub fn take(&mut self) -> Vec<Signal> {
        let signal = Signal { number: SIGINT, is_from_terminal: true };
        Vec::from_iter(self.0.swap(false, Ordering::Relaxed).then_some(signal))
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
