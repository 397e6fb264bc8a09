//! The program, and the descendants that it leaves behind.

#[cfg(target_os = "linux")]
pub use linux::Family;
#[cfg(not(target_os = "linux"))]
pub use other::Family;

#[cfg(target_os = "linux")]
mod linux {
    use std::collections::HashSet;
    use std::os::unix::process::ExitStatusExt;
    use std::process::{Child, ExitStatus};
    use std::{fs, io};

    use super::super::signals::Signal;

    pub struct Family {
        program: i32,
        status: Option<ExitStatus>,
        has_children: bool,
        /// Those that have had the last signal.
        told: HashSet<i32>,
    }

    impl Family {
        /// Orphans become our children, so that we can wait for them.
        pub fn start<E>(start: impl FnOnce() -> Result<Child, E>) -> Result<Self, E> {
            // SAFETY: it only sets a flag of this process.
            unsafe { libc::prctl(libc::PR_SET_CHILD_SUBREAPER, 1 as libc::c_ulong) };
            let program = start()?.id() as i32;
            Ok(Self { program, status: None, has_children: true, told: HashSet::new() })
        }

        /// The program's status, once it has ended.
        pub fn reap(&mut self) -> io::Result<Option<ExitStatus>> {
            loop {
                let mut status = 0;
                // SAFETY: it only writes the status.
                match unsafe { libc::waitpid(-1, &mut status, libc::WNOHANG) } {
                    -1 if self.status.is_none() => return Err(io::Error::last_os_error()),
                    child if child == self.program => {
                        self.status = Some(ExitStatus::from_raw(status))
                    }
                    1.. => {}
                    result => {
                        self.has_children = result == 0;
                        return Ok(self.status);
                    }
                }
            }
        }

        /// Whether a descendant was running at the last `reap`.
        pub fn runs_on(&self) -> bool {
            self.has_children
        }

        pub fn is_running(&self, process: u32) -> bool {
            fs::exists(format!("/proc/{process}")).unwrap_or(false)
        }

        /// Sends it to the program, or after its end to each orphan. Unless it `is_new`, those that
        /// have had it are spared.
        pub fn pass_on(&mut self, signal: Signal, is_new: bool) {
            is_new.then(|| self.told.clear());
            let children = if self.status.is_none() { vec![self.program] } else { children() };
            for child in children.into_iter().filter(|&child| self.told.insert(child)) {
                // SAFETY: a child's id is its own until we reap it.
                unsafe {
                    if !signal.is_from_terminal || libc::getpgid(child) != libc::getpgrp() {
                        libc::kill(child, signal.number);
                    }
                }
            }
        }

        pub fn kill(&mut self) {
            self.pass_on(Signal { number: libc::SIGKILL, is_from_terminal: false }, true);
        }
    }

    fn children() -> Vec<i32> {
        let child = |entry: fs::DirEntry| {
            let id = entry.file_name().to_str()?.parse().ok()?;
            // The name in brackets may have any bytes. The state and the parent follow it.
            let stat = fs::read(entry.path().join("stat")).ok()?;
            let parent: u32 = String::from_utf8_lossy(&stat)
                .rsplit_once(") ")?
                .1
                .split(' ')
                .nth(1)?
                .parse()
                .ok()?;
            (parent == std::process::id()).then_some(id)
        };
        fs::read_dir("/proc").into_iter().flatten().flatten().filter_map(child).collect()
    }
}

/// It knows only the program itself.
#[cfg(not(target_os = "linux"))]
mod other {
    use std::process::{Child, ExitStatus};

    use super::super::signals::Signal;

    pub struct Family(Child);

    impl Family {
        pub fn start<E>(start: impl FnOnce() -> Result<Child, E>) -> Result<Self, E> {
            start().map(Self)
        }

        pub fn reap(&mut self) -> std::io::Result<Option<ExitStatus>> {
            self.0.try_wait()
        }

        pub fn runs_on(&self) -> bool {
            false
        }

        pub fn is_running(&self, _: u32) -> bool {
            false
        }

        pub fn pass_on(&mut self, signal: Signal, _: bool) {
            (!signal.is_from_terminal).then(|| self.kill());
        }

        pub fn kill(&mut self) {
            _ = self.0.kill();
        }
    }
}
