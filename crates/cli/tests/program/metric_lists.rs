//! Lists of metrics, as people type and paste them.

use std::fs;
use std::process::Command;

use serde_json::Value;

use crate::{Ran, nvperf, run};

fn plan() -> Command {
    let mut command = nvperf("plan --chip AD102 --engine native --json --metric");
    command.current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/data/cases"));
    command
}

fn plan_of_file(text: &str) -> Ran {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, text).unwrap();
    run(plan().arg(format!("@{}", file.path().display())))
}

fn sources(plan: &Value) -> Vec<&Value> {
    plan["metrics"].as_array().unwrap().iter().map(|metric| &metric["source"]).collect()
}

#[test]
fn arguments_and_files_are_split_alike() {
    let pasted = run(plan().arg("@pasted.txt")).json(0);
    let names = ["sm__cycles_elapsed.avg", "lts__t_sectors.sum", "dram__bytes_write.sum"];
    assert_eq!(sources(&pasted), names);
    for separator in [",", " ", ", ", ",\\\n"] {
        let text = names.join(separator);
        assert_eq!(run(plan().arg(&text)).json(0), pasted);
        assert_eq!(plan_of_file(&format!("{}\n{text}", text.to_uppercase())).json(0), pasted);
    }
    run(plan().arg(",")).assert_refused(2, "names no metric");
}

#[test]
fn a_name_without_a_suffix_gets_the_one_that_metrics_prints() {
    let catalogue = run(&mut nvperf("metrics --chip AD102 --json")).json(0);
    let full_name = |name: &Value| {
        &catalogue.as_array().unwrap().iter().find(|it| it["name"] == *name).unwrap()["full_name"]
    };
    let grouped = "- LTS.TriageSCG.lts__throughput\n- x = dram__bytes_read / 2";
    for (plan, count) in [(run(plan().arg("@basename.txt")), 3), (plan_of_file(grouped), 2)] {
        let plan = plan.json(0);
        let metrics = plan["metrics"].as_array().unwrap();
        assert_eq!(metrics.len(), count);
        assert!(metrics.iter().all(|it| it["source"] == *full_name(&it["name"])), "{plan}");
    }
}

#[test]
fn what_only_nsight_compute_has_is_not_taken_for_a_typo() {
    for name in [
        "@foreign.txt",
        "regex:dram__.*",
        "group:memory__shared_table",
        "breakdown:sm__throughput.avg.pct_of_peak_sustained_elapsed",
        "launch__registers_per_thread",
        "smsp__sass_thread_inst_executed_op_ffma_pred_on.sum",
        "gpu__compute_memory_throughput.avg.pct_of_peak_sustained_elapsed",
    ] {
        let refused = run(plan().arg(name));
        refused.assert_refused(2, "Nsight Compute");
        assert!(!refused.err.contains("Did you mean"), "{}", refused.err);
    }
}

#[test]
fn every_bad_name_is_reported_at_once() {
    let refused = run(plan().args(["@manybad.txt", "--metric", "ocupancy,sm__throughput.avg"]));
    for correction in [
        "dram__bytes_read.sum",
        "lts__t_bytes.sum",
        "occupancy",
        "sm__throughput.avg.pct_of_peak_sustained_elapsed",
    ] {
        refused.assert_refused(2, &format!("Did you mean {correction}"));
    }
    assert!(!refused.err.contains("ctas_launched") && !refused.err.contains("Nsight Compute"));
    run(&mut nvperf("plan --chip GH100 --metric rays")).assert_refused(2, "no such counter");
}

#[test]
fn a_long_list_or_name_gets_a_short_message() {
    let names: String = (0..100_000).map(|number| format!("sm__made_up_{number}.sum\n")).collect();
    for (refused, cause) in [
        (plan_of_file(&names), "and 99800 more"),
        (plan_of_file(&"x".repeat(4_000_000)), "limit of 256 bytes"),
        (run(plan().arg("x".repeat(30_000))), "x…x"),
        (plan_of_file(&" ".repeat(17 << 20)), "limit of 16 MiB"),
    ] {
        refused.assert_refused(2, cause);
        assert!(refused.err.len() < 20_000);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_list_is_read_from_a_path_that_is_not_utf8() {
    use std::os::unix::ffi::OsStrExt;
    let (folder, argument) = (tempfile::tempdir().unwrap(), b"@gr\xf6\xdfe");
    fs::write(folder.path().join(std::ffi::OsStr::from_bytes(&argument[1..])), "l2_bytes").unwrap();
    let plan = run(plan().arg(std::ffi::OsStr::from_bytes(argument)).current_dir(&folder)).json(0);
    assert_eq!(plan["metrics"][0]["name"], "l2_bytes");
}
