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

#[test]
fn a_card_gives_its_chip_or_the_cause() {
    let plan = |chip: &str| run(nvperf("plan --metric dram_read_bytes --chip").arg(chip));
    for (name, chip) in [
        ("RTX 4090", "AD102"),
        ("NVIDIA GeForce RTX 5090", "GB202"),
        ("NVIDIA Corporation GA104M [GeForce RTX 3070 Mobile / Max-Q] (rev a1)", "GA104"),
        ("sm_90a", "GH100"),
    ] {
        let (named, exact) = (plan(name), plan(chip));
        assert_eq!((named.status, &named.out, &*exact.err), (0, &exact.out, ""));
        assert_eq!(named.err, format!("note: the chip is {chip}\n"));
    }
    for (name, cause) in [
        ("RTX 4070", "can be AD103 or AD104"),
        ("sm_89", "can be AD102 or AD103"),
        ("GTX 1080", "Give a chip, such as AD102: `nvperf doctor`"),
        ("GP104 [GeForce GTX 1080]", "GP104 is too old"),
        ("AMD Radeon RX 7900 XTX (RADV NAVI31)", "not an NVIDIA GPU"),
    ] {
        let refused = plan(name);
        refused.assert_refused(2, cause);
        assert!(!refused.err.contains("newer library"), "{}", refused.err);
    }
    plan("GR102").assert_refused(2, "newer library");
}

#[test]
fn without_an_nvidia_gpu_the_chip_must_be_given() {
    for command in ["plan", "metrics dram"] {
        run(&mut crate::machine::on_lavapipe(command)).assert_refused(2, "give --chip");
    }
}
