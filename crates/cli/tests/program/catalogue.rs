//! `metrics` and `plan`, which need NVIDIA's library and no GPU.

use crate::{nvperf, run};

#[test]
fn metrics_are_searched_in_any_case() {
    let found = run(&mut nvperf("metrics --chip ad102 DRAM__bytes_read --json")).json(0);
    let metric =
        found.as_array().unwrap().iter().find(|it| it["name"] == "dram__bytes_read").unwrap();
    assert_eq!([&metric["kind"], &metric["unit"]], ["counter", "bytes"]);
    assert!(metric["description"].as_str().unwrap().contains("DRAM"));
    assert_eq!(
        run(&mut nvperf("metrics --chip AD102 nosuchword --json")).json(0),
        serde_json::json!([])
    );
}

#[test]
fn a_plan_lists_passes_metrics_and_what_is_skipped() {
    let plan = run(&mut nvperf("plan --chip GH100 --preset live --json")).json(0);
    assert_eq!(plan["passes"], 1);
    assert_eq!(plan["metrics"][0]["name"], "sm_throughput");
    assert!(
        plan["skipped"].as_array().unwrap().iter().any(|it| it["name"] == "rt_core_throughput")
    );
}

#[test]
fn a_plan_takes_a_list_of_metrics() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(
        folder.path().join("mine"),
        "# traffic\r\ndram_read_bytes\r\nsm__ctas_launched.sum\r\n",
    )
    .unwrap();
    let mut command = nvperf("plan --chip GB202 --engine native --metric @mine --json");
    let plan = run(command.current_dir(&folder)).json(0);
    let sources: Vec<_> =
        plan["metrics"].as_array().unwrap().iter().map(|it| &it["source"]).collect();
    assert_eq!(sources, ["dram__bytes_op_read.sum", "sm__ctas_launched.sum"]);
}

#[test]
fn a_wrong_name_exits_2_and_a_missing_library_3() {
    run(&mut nvperf("metrics --chip XY1")).assert_refused(2, "AD102");
    run(&mut nvperf("plan --chip AD102 --metric dram__byts_read.sum"))
        .assert_refused(2, "dram__bytes_read.sum");
    run(&mut nvperf("plan --chip AD102 --preset all")).assert_refused(2, "triage");
    run(nvperf("plan --chip AD102").env("NVPERF_LIB", "absent")).assert_refused(3, "nvperf setup");
}
