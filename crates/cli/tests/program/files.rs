//! `report` and `diff`, which need no GPU and no library.

use std::fs;
use std::process::Stdio;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::synthetic::{document, exact};
use crate::{Ran, nvperf, run};

struct Folder(TempDir);

impl Folder {
    fn with(files: &[(&str, &str)]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        files.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
        Self(folder)
    }

    fn run(&self, arguments: &str) -> Ran {
        run(nvperf(arguments).current_dir(&self.0).env("NVPERF_LIB", "absent"))
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap()
    }
}

fn changed(change: impl FnOnce(&mut Value)) -> String {
    let mut file = document(3, 6);
    change(&mut file);
    file.to_string()
}

#[test]
fn a_report_is_the_same_in_a_file_and_on_standard_output() {
    let folder = Folder::with(&[("a.json", &changed(|_| ()))]);
    for (format, file) in
        [("text", "r.txt"), ("csv", "r.csv"), ("trace", "r.json"), ("html", "r.html")]
    {
        let printed = folder.run(&format!("report a.json --format {format}"));
        assert!(printed.status == 0 && printed.out.contains("range 2"), "{}", printed.err);
        assert_eq!(folder.run(&format!("report a.json -o {file}")).out, "");
        assert_eq!(folder.read(file), printed.out);
    }
}

#[test]
fn a_bad_file_exits_2_with_the_cause_and_harms_nothing() {
    let good = changed(|_| ());
    let newer = changed(|file| file["version"] = 2.into());
    let cases = [
        (&good[..good.len() / 2], "truncated"),
        ("", "empty"),
        ("{\"a\": 1}", "not an nvperf"),
        (&newer, "newer"),
    ];
    for (text, cause) in cases {
        let folder = Folder::with(&[("bad", text), ("good", &good), ("out", "kept")]);
        for command in ["report bad -o out", "diff good bad", "diff bad good"] {
            folder.run(command).assert_refused(2, cause);
        }
        assert_eq!(folder.read("out"), "kept");
    }
    let folder = Folder::with(&[("good", &good)]);
    folder.run("report absent").assert_refused(2, "cannot read absent");
    folder.run("report good -o no/such/folder").assert_refused(2, "cannot write");
    folder.run("report good -o ./good").assert_refused(2, "its own input");
    folder.run("diff good good --threshold nan").assert_refused(2, "a number from 0");
    assert_eq!(folder.read("good"), good);
}

#[test]
fn diff_gates_on_time_and_warns_about_the_rest() {
    let old = changed(|file| file["ranges"][0]["duration_ns"] = exact(1e6));
    let new = changed(|file| {
        file["ranges"][0]["duration_ns"] = exact(1.1e6);
        file["ranges"][2]["name"] = "\u{9b}2J".into();
        file["device"]["name"] = "Other\x1b GPU".into();
    });
    let folder = Folder::with(&[("old", &old), ("new", &new)]);
    for (arguments, status) in [
        ("old old", 0),
        ("old new", 1),
        ("new old", 0),
        ("old new --threshold 11", 0),
        ("old old --threshold 0.5", 3),
        ("old new --ignore range?0", 0),
        ("old new --only range?0", 1),
        ("old new --only typo", 2),
        ("old new --markdown", 1),
    ] {
        assert_eq!(folder.run(&format!("diff {arguments}")).status, status, "{arguments}");
    }
    let ran = folder.run("diff old new --json");
    let result = ran.json(1);
    assert_eq!([&result["passed"], &result["regressions"]], [&json!(false), &json!(["range 0"])]);
    let renamed = &result["ranges"][2];
    assert_eq!([&renamed["path"], &renamed["former"]["name"]], ["range 0/\u{9b}2J", "range 2"]);
    assert_eq!([&result["outcome"], &result["old"]["file"]], ["slower", "old"]);
    assert!(ran.err.contains("warning: the device differs"), "{}", ran.err);
    let table = folder.run("diff old new").out;
    assert!(!(ran.out + &ran.err + &table).contains(['\x1b', '\u{9b}']));
}

#[test]
fn a_comparison_of_nothing_exits_2_with_the_cause() {
    let missing = json!({"quality": "missing", "reason": "not_submitted"});
    let folder = Folder::with(&[
        ("old", include_str!("../../../../tests/data/cases/nocommon-old.json")),
        ("new", include_str!("../../../../tests/data/cases/nocommon-new.json")),
        ("good", &changed(|_| ())),
        (
            "untimed",
            &changed(|file| {
                (0..3).for_each(|at| file["ranges"][at]["duration_ns"] = missing.clone())
            }),
        ),
    ]);
    // Their parents' names differ in the frame's number.
    assert!(folder.run("diff old new").out.contains("changed"));
    folder.run("diff old good --json").assert_refused(2, "no range in common");
    folder.run("diff good untimed").assert_refused(2, "no range has a time");
}

#[test]
fn diff_writes_a_page_even_when_it_fails() {
    let slower = changed(|file| file["ranges"][1]["duration_ns"] = exact(9e5));
    let folder = Folder::with(&[("old", &changed(|_| ())), ("new", &slower)]);
    let result = folder.run("diff old new --html page --json --derive x=duration_ns/2").json(1);
    assert_eq!(
        [&result["frame"]["percent"], &result["groups"][0]["total"]["path"]],
        [&json!(0.0), &json!("range 1")]
    );
    assert!(
        folder.read("page").contains("SLOWER")
            && folder.read("page").contains("x 28,960 -&#62; 450,000")
    );
    folder.run("diff old new --html new").assert_refused(2, "names an input");
}

#[test]
fn a_report_comes_by_name_summed_up_or_with_derived_columns() {
    let list = "occupancy\r\n# per millisecond\r\nrate = occupancy / duration_ns * 1e6\r\n";
    let folder = Folder::with(&[("a", &document(100, 6).to_string()), ("list", list)]);
    for (options, file) in [
        ("--by name", "r.txt"),
        ("--by name --format csv", "r.csv"),
        ("--by name --format html", "r.html"),
        ("--summary", "s.txt"),
    ] {
        let printed = folder.run(&format!("report a {options}"));
        assert!(
            printed.status == 0 && printed.out.contains("(outside all ranges)"),
            "{}",
            printed.err
        );
        folder.run(&format!("report a {options} -o {file}"));
        assert_eq!(folder.read(file), printed.out);
    }
    assert!(
        folder.read("s.txt").lines().count() <= 60
            && folder.run("report a").out.contains("range 99")
    );
    assert!(folder.run("report a --derive @list --format csv").out.contains("\"rate quality\""));
    folder.run("report a --derive x=occupancy/nope").assert_refused(2, "at character 13");
    folder.run("report a --by name --format trace").assert_refused(2, "no totals by name");
    folder.run("report a --summary --format csv").assert_refused(2, "the summary is text");
}

#[test]
#[cfg(target_os = "linux")]
fn a_long_frame_is_summed_up_on_a_terminal() {
    let folder = Folder::with(&[
        ("long", &document(41, 6).to_string()),
        ("short", &document(40, 6).to_string()),
    ]);
    let is_summary = |arguments: &str| {
        let line = format!("'{}' report {arguments}", env!("CARGO_BIN_EXE_nvperf"));
        let mut script = std::process::Command::new("script");
        let ran = run(script.args(["-qec", &line, "/dev/null"]).current_dir(&folder.0));
        assert_eq!(ran.status, 0, "{}", ran.out);
        ran.out.contains("of the time in ranges")
    };
    assert_eq!(["long", "short", "long --format text"].map(is_summary), [true, false, false]);
}

#[test]
fn a_closed_pipe_is_no_failure() {
    let folder = Folder::with(&[("a", &document(1000, 20).to_string())]);
    for format in ["text", "csv", "trace", "html"] {
        let mut command = nvperf("report a --format");
        let mut child =
            command.arg(format).current_dir(&folder.0).stdout(Stdio::piped()).spawn().unwrap();
        drop(child.stdout.take());
        assert!(child.wait().unwrap().success(), "{format}");
    }
}
