use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

fn words(path: &Path) -> Vec<u32> {
    crate::spirv::words(&std::fs::read(path).unwrap())
}

fn modules(folder: &Path) -> Vec<(std::path::PathBuf, Vec<u32>)> {
    let all = std::fs::read_dir(folder).unwrap().map(|it| it.unwrap().path());
    let mut all = Vec::from_iter(
        all.filter(|it| it.extension() == Some("spv".as_ref())).map(|it| (it.clone(), words(&it))),
    );
    all.sort();
    all
}

fn fixtures() -> Vec<(std::path::PathBuf, Vec<u32>)> {
    modules(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data/spirv"))
}

fn fixture(name: &str) -> Vec<u32> {
    words(&Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/data/spirv/{name}.spv")))
}

/// One for each entry point that can have probes.
fn targets(words: &[u32], can_do_all: bool) -> Vec<Target> {
    let entry_points = crate::spirv::instructions::of(words)
        .filter(|(opcode, _)| *opcode == Op::EntryPoint as u32);
    let target = |(_, operands): (u32, &[u32])| {
        Some(Target {
            model: ExecutionModel::from_u32(operands[0]).filter(|it| {
                use ExecutionModel::*;
                matches!(it, Vertex | Fragment | GLCompute)
                    || (RayGenerationKHR..=CallableKHR).contains(it)
            })?,
            entry_point: crate::spirv::instructions::text(&operands[2..]).0,
            address: 1 << 40,
            has_subgroups: can_do_all,
            has_clock: can_do_all,
            may_test_early: can_do_all,
        })
    };
    entry_points.filter_map(target).collect()
}

fn validate(words: &[u32]) -> Result<(), String> {
    let mut command =
        Command::new(std::env::var_os("NVPERF_TEST_SPIRV_VAL").expect("scripts/test sets it"));
    let command = command.args([
        "--target-env",
        "vulkan1.4",
        "--scalar-block-layout",
        "--workgroup-scalar-block-layout",
        "-",
    ]);
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    child
        .stdin
        .take()
        .unwrap()
        .write_all(&Vec::from_iter(words.iter().flat_map(|it| it.to_le_bytes())))
        .unwrap();
    let output = child.wait_with_output().unwrap();
    output
        .status
        .success()
        .then_some(())
        .ok_or_else(|| String::from_utf8_lossy(&output.stderr).into())
}

/// Those of the shader's second copy, which an invocation runs in place of the first.
fn copied_barriers(words: &[u32], target: &Target) -> usize {
    use ExecutionModel::{Fragment, GLCompute, Vertex};
    if !matches!(target.model, Vertex | Fragment | GLCompute) {
        return 0;
    }
    let code = Code::read(words).unwrap();
    let entry = code.module.entry_points.iter().find(|it| {
        it.operands[0] == target.model.into() && string(it, 2) == Some(&target.entry_point)
    });
    let functions = code.call_tree(id(entry.unwrap(), 1)).into_iter();
    let all = functions.flat_map(|at| code.module.functions[at].all_inst_iter());
    all.filter(|it| op(it) == Op::ControlBarrier).count()
}

/// `NVPERF_TEST_MODULES` may name a further folder of them.
#[test]
fn probed_modules_are_valid_and_have_no_further_barrier() {
    let more = std::env::var_os("NVPERF_TEST_MODULES").map(|it| modules(it.as_ref()));
    let (mut faults, mut count) = (Vec::new(), 0);
    let barriers = |words: &[u32]| {
        crate::spirv::instructions::of(words).filter(|it| it.0 == Op::ControlBarrier as u32).count()
    };
    for (path, words) in fixtures().into_iter().chain(more.into_iter().flatten()) {
        for target in [true, false].into_iter().flat_map(|it| targets(&words, it)) {
            count += 1;
            let outcome = probe(&words, &target).and_then(|(probed, _)| {
                assert_eq!(barriers(&probed), barriers(&words) + copied_barriers(&words, &target));
                validate(&probed).or_else(|fault| validate(&words).map_or(Ok(()), |()| Err(fault)))
            });
            faults.extend(outcome.err().map(|fault| format!("{}: {fault}", path.display())));
        }
    }
    println!("{count} shaders");
    assert!(
        faults.is_empty() && count >= 10,
        "{} faults:\n{}",
        faults.len(),
        faults[..faults.len().min(8)].join("\n")
    );
}

#[test]
fn depth_is_tested_early_only_where_that_changes_nothing() {
    let is_early = |name: &str, may_test_early| {
        let words = fixture(name);
        let probed =
            probe(&words, &Target { may_test_early, ..targets(&words, true).remove(0) }).unwrap().0;
        let modes = Code::read(&probed).unwrap().module.execution_modes;
        modes.iter().any(|it| it.operands.contains(&ExecutionMode::EarlyFragmentTests.into()))
    };
    assert_eq!(
        [is_early("white", true), is_early("white", false), is_early("leaves", true)],
        [true, false, false]
    );
}

#[test]
fn only_stages_that_trace_no_rays_get_subgroup_operations() {
    let has_them = |name: &str| {
        let words = fixture(name);
        let probed = Code::read(&probe(&words, &targets(&words, true)[0]).unwrap().0).unwrap();
        probed.module.all_inst_iter().any(|it| it.class.opname.starts_with("Group"))
    };
    assert_eq!(["white", "calls-rgen", "calls-rcall"].map(has_them), [true, false, false]);
    assert!(!has_them("hits-rahit"));
}

#[test]
fn the_runtime_is_valid() {
    validate(&words(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src/spirv/probes/runtime.spv")))
        .unwrap();
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 600, rng_seed: RngSeed::Fixed(26), failure_persistence: None, ..<_>::default() })]

    #[test]
    fn a_damaged_module_is_probed_or_refused(
        module: prop::sample::Index,
        edits in prop::collection::vec((any::<prop::sample::Index>(), prop_oneof![0..400_u32, any::<u32>()], any::<bool>()), 1..4),
    ) {
        static ALL: std::sync::LazyLock<Vec<Vec<u32>>> = std::sync::LazyLock::new(|| {
            fixtures().into_iter().map(|it| it.1).filter(|it| !targets(it, true).is_empty()).collect()
        });
        let mut words = module.get(&ALL).clone();
        let target = targets(&words, true).remove(0);
        for (at, value, keeps_length) in edits {
            let word = at.get_mut(&mut words);
            *word = if keeps_length { *word & !0xffff | value & 0xffff } else { value };
        }
        match probe(&words, &target) {
            Ok((_, plan)) => prop_assert!(plan.lines(&vec![u64::MAX; plan.words()]).lines.len() <= words.len()),
            Err(refusal) => prop_assert!(refusal.starts_with("it")),
        }
    }
}
