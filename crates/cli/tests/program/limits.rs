//! Large inputs, and limits on memory.

use std::fs::{self, File};
use std::process::Command;
use std::sync::LazyLock;

use tempfile::TempDir;

use crate::synthetic::{document, under_a_long_name};
use crate::{Ran, run};

/// The least limit, in KiB, under which the program starts. Limits count from it and not from a
/// whole MiB, so that the size of the build does not decide which allocation fails.
static LEAST: LazyLock<usize> = LazyLock::new(|| {
    let starts = |limit: &usize| limited(*limit, "--version").output().unwrap().status.success();
    let enough = (1..1000).map(|mebibytes| mebibytes << 10).find(starts).unwrap();
    (enough - 1024..=enough).step_by(16).find(starts).unwrap()
});

/// Runs the program under `ulimit -v`.
fn limited(kibibytes: usize, arguments: &str) -> Command {
    let mut command = Command::new("sh");
    let script = format!("ulimit -v {kibibytes} && exec \"$0\" {arguments}");
    command.args(["-c", &script, env!("CARGO_BIN_EXE_nvperf")]);
    command
}

/// With so much more than it needs to start.
fn capped(folder: &TempDir, mebibytes: usize, arguments: &str) -> Command {
    let mut command = limited(*LEAST + (mebibytes << 10), arguments);
    command.current_dir(folder);
    command
}

#[test]
fn a_long_name_is_not_repeated_for_each_range_under_it() {
    let (folder, children) = (tempfile::tempdir().unwrap(), 300);
    let text = under_a_long_name(children, 1 << 17).to_string();
    fs::write(folder.path().join("a"), text).unwrap();
    // Whole paths would take 39 MB.
    let limit = 20;
    for arguments in [
        "diff a a --json --html page",
        "report a",
        "report a --format csv",
        "report a --format trace",
        "report a --format html",
    ] {
        let Ran { status, out, err } = run(&mut capped(&folder, limit, arguments));
        assert_eq!(status, 0, "{arguments}: {err}");
        assert!(out.contains("range 300") && out.len() < children * 6000, "{arguments}");
    }
}

#[test]
fn too_little_memory_exits_3_at_any_point_and_harms_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let out = folder.path().join("out.html");
    fs::write(folder.path().join("a"), document(1000, 10).to_string()).unwrap();
    fs::write(&out, "kept").unwrap();
    let least = 1;
    let is_enough = |limit: &usize| {
        let ran = run(&mut capped(&folder, *limit, "report a -o out.html"));
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 2);
        if ran.status != 0 {
            ran.assert_refused(3, "out of memory");
            assert_eq!(fs::read_to_string(&out).unwrap(), "kept");
        }
        ran.status == 0
    };
    assert!((least..least + 100).find(is_enough).unwrap() > least + 2);
}

#[test]
fn nvidias_library_is_not_run_with_too_little_memory() {
    let folder = tempfile::tempdir().unwrap();
    let is_enough = |limit| {
        let ran = run(&mut capped(&folder, limit, "plan --chip AD102 --metric occupancy"));
        assert!([0, 3].contains(&ran.status), "{}", ran.err);
        ran.status == 0
    };
    assert!((1..900).step_by(2).any(is_enough));
}

#[test]
fn a_file_past_the_limit_is_refused_unread() {
    let folder = tempfile::tempdir().unwrap();
    File::create(folder.path().join("a")).unwrap().set_len((1 << 30) + 1).unwrap();
    let limit = 10;
    for (arguments, cause) in [
        ("report a", "limit of 1024 MiB"),
        ("diff a a", "limit of 1024 MiB"),
        ("occupancy a", "limit of 1024 MiB"),
        ("plan --metric @a", "limit of 16 MiB"),
    ] {
        run(&mut capped(&folder, limit, arguments)).assert_refused(2, cause);
    }
}
