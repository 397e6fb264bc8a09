//! `occupancy`, and `report` and `diff` on sweeps.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

const TABLE: &str = include_str!("../../../../tests/data/occupancy/table.occupancy");
const SWEEP: &str = include_str!("../../../../tests/data/sweeps/hipsparse.json");

/// A folder that holds `table` and `sweep`.
fn folder() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("table"), TABLE).unwrap();
    fs::write(folder.path().join("sweep"), SWEEP).unwrap();
    folder
}

/// Checks the exit status, and gives standard output and standard error.
#[track_caller]
fn run(folder: &Path, line: &str, status: i32) -> [String; 2] {
    let ran = crate::run(crate::nvperf(line).current_dir(folder));
    assert_eq!(ran.status, status, "{line}: {}{}", ran.out, ran.err);
    [ran.out, ran.err]
}

#[track_caller]
fn json_of(folder: &Path, line: &str, status: i32) -> Value {
    serde_json::from_str(&run(folder, &format!("{line} --json"), status)[0]).unwrap()
}

#[test]
fn occupancy_recomputes_a_file() {
    let folder = folder();
    let row = json!({
        "kernel": "blur", "device": "gfx900",
        "recorded_percent": 30.0, "computed_percent": 30.0, "limited_by": "vgpr",
    });
    assert_eq!(json_of(folder.path(), "occupancy table --index 1", 0), json!([row]));
    let all = json_of(folder.path(), "occupancy table --html page.html", 0);
    assert_eq!(
        [&all[0]["limited_by"], &all[6]["computed_percent"]],
        [&json!("none"), &Value::Null]
    );
    let page = fs::read_to_string(folder.path().join("page.html")).unwrap();
    assert_eq!(page.matches("<svg").count(), 6 * 4);
    assert!(page.contains("dispatch 6 is not recomputed") && page.contains(" VGPRs, "), "{page}");

    let wrong = TABLE.replace(",30,9,4", ",50,9,4").replace("blur", "\x1b[2J");
    fs::write(folder.path().join("wrong"), wrong).unwrap();
    let [out, warnings] = run(folder.path(), "occupancy wrong", 0);
    assert!(warnings.contains("records 50%, but its numbers give 30%") && !out.contains('\x1b'));
}

#[test]
fn occupancy_computes_for_nvidia() {
    let line = "occupancy --cc 9.0 --threads 128 --registers 128 --shared 0";
    let expected =
        json!({ "blocks_per_sm": 4, "computed_percent": 25.0, "limited_by": "registers" });
    let folder = folder();
    assert_eq!(json_of(folder.path(), &format!("{line} --html page.html"), 0), expected);
    let page = fs::read_to_string(folder.path().join("page.html")).unwrap();
    assert!(
        ["Registers per thread: 128", "0 to 32: 100.0%", "97 to 128: 25.0%"]
            .iter()
            .all(|it| page.contains(it))
    );
}

#[test]
fn bad_input_exits_2_with_the_cause_and_harms_nothing() {
    let folder = folder();
    fs::write(folder.path().join("other"), SWEEP.replace("\"r=", "\"q=")).unwrap();
    for (line, cause) in [
        ("occupancy table --index 7", "out of range"),
        ("occupancy sweep", "not an occupancy file"),
        ("occupancy absent", "cannot read absent"),
        ("occupancy table --html ./table", "names the input"),
        ("occupancy table --cc 8.9", "cannot be used with"),
        ("occupancy --cc 5.0 --threads 1 --registers 1", "not known"),
        ("occupancy --cc 8.9 --threads 2048 --registers 1", "1 to 1024"),
        ("report sweep --by name", "this is a sweep"),
        ("diff sweep other", "no case in common"),
    ] {
        let [out, error] = run(folder.path(), line, 2);
        assert!(out.is_empty() && error.contains(cause), "{line}: {error}");
    }
    assert_eq!(fs::read_to_string(folder.path().join("table")).unwrap(), TABLE);
}

#[test]
fn report_and_diff_take_sweeps() {
    let folder = folder();
    assert!(run(folder.path(), "report sweep", 0)[0].contains("m=2000,r=s"));
    run(folder.path(), "report sweep -o page.html", 0);
    assert!(fs::read_to_string(folder.path().join("page.html")).unwrap().contains("<svg"));

    let slower = SWEEP.replace(r#""0.01", "0.0099", "0.0101""#, r#""0.02", "0.02", "0.02""#);
    fs::write(folder.path().join("slower"), slower).unwrap();
    assert_eq!(
        json_of(folder.path(), "diff sweep slower", 1)["regressions"],
        json!(["m=1000,r=s"])
    );
    assert_eq!(json_of(folder.path(), "diff slower sweep --html page.html", 0)["passed"], true);
    assert!(
        fs::read_to_string(folder.path().join("page.html")).unwrap().contains("<td>faster</td>")
    );
}
