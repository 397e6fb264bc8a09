//! The program, run as a user runs it.

#[cfg(target_os = "linux")]
mod advice;
#[cfg(target_os = "linux")]
mod answers;
mod baseline;
mod catalogue;
mod files;
#[cfg(target_os = "linux")]
mod guest;
#[cfg(target_os = "linux")]
mod limits;
mod machine;
#[cfg(target_os = "linux")]
mod manual;
mod metric_lists;
#[cfg(target_os = "linux")]
mod other_programs;
#[cfg(target_os = "linux")]
mod played;
#[cfg(target_os = "linux")]
mod processes;
#[cfg(target_os = "linux")]
mod run;
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
mod setup;
#[cfg(target_os = "linux")]
mod shaders;
#[path = "../../../../tests/reports/synthetic.rs"]
mod synthetic;
mod tools;
#[cfg(target_os = "linux")]
mod trial;

use std::process::Command;

struct Ran {
    status: i32,
    out: String,
    err: String,
}

impl Ran {
    #[track_caller]
    fn json(&self, status: i32) -> serde_json::Value {
        assert_eq!(self.status, status, "{}{}", self.out, self.err);
        serde_json::from_str(&self.out).unwrap()
    }

    /// Also checks that no result was printed.
    #[track_caller]
    fn assert_refused(&self, status: i32, cause: &str) {
        assert!(self.err.contains(cause), "{}", self.err);
        assert_eq!((self.status, self.out.as_str()), (status, ""), "{}", self.err);
    }
}

/// The arguments are separated by spaces.
fn nvperf(arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_nvperf"));
    command.args(arguments.split_whitespace());
    // A background job ignores these, and so would the program.
    #[cfg(unix)]
    // SAFETY: `signal` may be called between a fork and an exec.
    unsafe {
        let reset =
            || Ok(_ = [libc::SIGINT, libc::SIGHUP].map(|it| libc::signal(it, libc::SIG_DFL)));
        std::os::unix::process::CommandExt::pre_exec(&mut command, reset)
    };
    command
}

fn run(command: &mut Command) -> Ran {
    let output = command.output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Ran {
        status: output.status.code().unwrap(),
        out: text(output.stdout),
        err: text(output.stderr),
    }
}

#[test]
fn every_command_has_help_and_bad_usage_exits_2() {
    for command in "run setup doctor metrics plan demo selftest report diff occupancy".split(' ') {
        let help = run(nvperf(command).arg("--help"));
        assert!(help.status == 0 && help.out.contains(&format!("Usage: nvperf {command}")));
        run(nvperf(command).arg("--nonsense")).assert_refused(2, "--nonsense");
    }
}
