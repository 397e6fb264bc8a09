//! Every preset on every chip from Turing on.

use nvperf::metrics::{Plan, Preset, Request};
use nvperf::{Engine, Sdk};

const BEFORE_TURING: [&str; 5] = ["GM", "GP", "GV", "T1", "T2"];
const FOR_A_DIAGNOSIS: [&str; 6] = [
    "sm_throughput",
    "l1_throughput",
    "l2_throughput",
    "dram_throughput",
    "sm_active",
    "occupancy",
];

fn has(plan: &Plan, name: &str) -> bool {
    plan.columns.iter().any(|column| column.name == name && column.unit == "percent")
}

fn check_every_chip(engine: Engine) {
    let sdk = Sdk::load().unwrap();
    let chips = sdk.chips().iter().filter(|chip| !BEFORE_TURING.contains(&&chip[..2]));
    assert!(chips.clone().any(|chip| chip == "GH100"));
    let mut faults = Vec::new();
    for (chip, &preset) in chips.flat_map(|chip| Preset::ALL.iter().map(move |it| (chip, it))) {
        let mut fault = |what: String| faults.push(format!("{preset} on {chip}: {what}"));
        let plan = match Plan::new(&sdk, chip, engine, &Request::from(preset)) {
            Ok(plan) => plan,
            Err(error) => {
                fault(error.to_string());
                continue;
            }
        };
        let (needed, most_passes): (&[&str], _) = match preset {
            Preset::Triage => (&FOR_A_DIAGNOSIS, 3),
            Preset::Live => (&FOR_A_DIAGNOSIS, 1),
            Preset::Memory => (&FOR_A_DIAGNOSIS[1..4], 12),
            // The oldest library has few counters of L1.
            Preset::Causes if sdk.version().major < 2024 => (&["lsu_pipe", "stall_barrier"], 16),
            Preset::Causes => (&["lsu_pipe", "bank_conflicts", "stall_barrier"], 16),
            _ => (&["sm_throughput", "occupancy"], 12),
        };
        // The oldest library has no one-pass L2 counter for these two chips.
        let may_lack_l2 = sdk.version().major < 2024
            && (preset, engine) == (Preset::Live, Engine::Sampled)
            && ["GA100", "GH100"].contains(&chip.as_str());
        for &name in needed {
            if !(has(&plan, name) || may_lack_l2 && name == "l2_throughput") {
                fault(format!("lacks {name}"));
            }
        }
        if engine == Engine::Sampled && !(1..=most_passes).contains(&plan.passes) {
            fault(format!("takes {} passes", plan.passes));
        }
    }
    assert_eq!(faults, [""; 0], "library {}", sdk.version());
}

#[test]
fn every_preset_resolves_on_the_sampled_engine() {
    check_every_chip(Engine::Sampled);
}

#[test]
fn every_preset_resolves_on_the_native_engine() {
    check_every_chip(Engine::Native);
}

#[test]
fn a_missing_unit_is_named() {
    let sdk = Sdk::load().unwrap();
    let cases = [
        (Preset::Raytracing, "rt_core_throughput", "RT cores of GH100"),
        (Preset::Graphics, "raster_throughput", "graphics pipeline of GH100"),
    ];
    for (preset, name, unit) in cases {
        let plan = |chip| Plan::new(&sdk, chip, Engine::Sampled, &preset.into()).unwrap();
        assert!(has(&plan("AD102"), name), "{name}");
        let skipped = plan("GH100").skipped;
        assert!(
            skipped.iter().any(|it| it.name == name && it.reason.contains(unit)),
            "{skipped:?}"
        );
    }
}

#[test]
fn triage_and_live_take_one_pass_on_every_geforce_chip() {
    let sdk = Sdk::load().unwrap();
    let is_geforce = |chip: &&String| {
        let is_desktop = chip.ends_with(|last: char| last.is_ascii_digit()) && *chip != "GA100";
        is_desktop && ["TU1", "GA10", "AD10", "GB20", "GH100"].iter().any(|it| chip.starts_with(it))
    };
    // Older libraries name the raw counters otherwise, so the scheduling hints miss them.
    let most_passes = if sdk.version().major < 2026 { 3 } else { 1 };
    for chip in sdk.chips().iter().filter(is_geforce) {
        let plan = |preset: Preset| Plan::new(&sdk, chip, Engine::Sampled, &preset.into()).unwrap();
        let triage = plan(Preset::Triage);
        assert!(triage.passes <= most_passes && plan(Preset::Live).passes == 1, "{chip}");
        let crowded_out =
            triage.skipped.iter().filter(|it| it.reason.contains("another counter frame"));
        let crowded_out: Vec<_> = crowded_out.map(|it| &it.name).collect();
        // Turing has no room for these, and the others only for the last.
        let may_lack = [
            "active_lanes",
            "registers_used",
            "shared_memory_used",
            "compute_warps",
            "l2_bytes",
            "l2_accesses",
        ];
        let may_lack = &may_lack[if chip.starts_with("TU") { 0 } else { 5 }..];
        // `run` takes these later if it needs them.
        let may_lack = [may_lack, &["l2_data", "fp64_pipe"]].concat();
        let lacks_more = crowded_out.iter().any(|name| !may_lack.contains(&name.as_str()));
        assert!(most_passes > 1 || !lacks_more, "{chip}: {crowded_out:?}");
        let has_units = ["tensor_pipe", "gpu_active"].iter().all(|name| has(&triage, name));
        assert!(
            most_passes > 1 || has_units && has(&triage, "pre_rop") == (chip != "GH100"),
            "{chip}"
        );
    }
}

#[test]
fn presets_combine_in_any_order_and_derived_columns_bring_their_metrics() {
    let sdk = Sdk::load().unwrap();
    let names = |request: Request| -> Vec<String> {
        let plan = Plan::new(&sdk, "AD102", Engine::Sampled, &request).unwrap();
        assert!(
            plan.skipped.iter().all(|it| plan.columns.iter().all(|column| column.name != it.name))
        );
        plan.columns.into_iter().map(|column| column.name).collect()
    };
    let both = names(Request::from(Preset::Triage).preset(Preset::Memory));
    assert_eq!(
        both,
        names(Request::from(Preset::Memory).preset(Preset::Triage).preset(Preset::Memory))
    );
    for name in FOR_A_DIAGNOSIS.into_iter().chain(["l1_hit_rate"]) {
        assert_eq!(both.iter().filter(|it| *it == name).count(), 1, "{name}");
    }

    let request = Request::metrics(["rate = pcie_read_bytes / duration_ns"]);
    let request = request.derive("each = rate / sm__ctas_launched.sum / compute_invocations");
    assert_eq!(names(request), ["pcie_read_bytes", "sm__ctas_launched.sum"]);
    for (definition, cause) in [
        ("x = 1 +", "at character 8"),
        ("occupancy = 1", "already"),
        ("x = nope", "no metric \"nope\""),
    ] {
        let error =
            Plan::new(&sdk, "AD102", Engine::Sampled, &Request::timing().derive(definition));
        assert!(error.as_ref().is_err_and(|it| it.to_string().contains(cause)), "{error:?}");
    }
}
