//! Modules that glslang made of the sources beside them, in tests/data/spirv.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::Module;

fn words(name: &str) -> Vec<u32> {
    let bytes =
        std::fs::read(format!("{}/tests/data/spirv/{name}.spv", env!("CARGO_MANIFEST_DIR")));
    crate::spirv::words(&bytes.unwrap())
}

fn given() -> Vec<(u32, Vec<u8>)> {
    let values = [128_u32.to_le_bytes(), (-3_i32).to_le_bytes(), 0.5_f32.to_le_bytes()];
    (0..).zip(values.map(Vec::from)).collect()
}

#[test]
fn either_kind_of_debug_information_gives_the_source() {
    for name in ["blur-lines", "blur-non-semantic"] {
        let words = words(name);
        let module = Module::read(&words);
        assert_eq!(
            (module.source_file.as_deref(), module.extension()),
            (Some("blur.comp"), "glsl"),
            "{name}"
        );
        assert!(
            module.source.unwrap().ends_with(include_str!("../../tests/data/spirv/blur.comp")),
            "{name}"
        );
    }
}

#[test]
fn a_kernel_has_its_resources_its_size_and_its_constants() {
    let words = words("blur-lines");
    let module = Module::read(&words);
    assert_eq!(module.resources(), ["weights", "blurred", "layers"]);
    assert_eq!(module.workgroup_size("main", &[]), Some([8, 2, 1]));
    assert_eq!(module.workgroup_size("main", &given()), Some([128, 2, 1]));
    let named = |name: &str, value: &str| (Some(name.to_owned()), value.to_owned());
    assert_eq!(module.describe(&given())[1..], [named("OFFSET", "-3"), named("GAIN", "0.5")]);
}

#[test]
fn a_fragment_shader_has_its_outputs_in_order() {
    let words = words("gbuffer");
    let module = Module::read(&words);
    assert_eq!(
        (module.outputs("main"), &module.source_file),
        (vec!["albedo".into(), "normal".into()], &None)
    );
    assert_eq!(module.workgroup_size("main", &[]), None);
}

#[test]
fn an_unknown_instruction_is_skipped() {
    let mut words = words("gbuffer");
    words.splice(5..5, [2 << 16 | 0xfff0, 7]);
    assert_eq!(Module::read(&words).outputs("main").len(), 2);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..<_>::default() })]

    #[test]
    fn a_damaged_module_gives_no_more_text_than_it_has(
        damage in prop::collection::vec((any::<prop::sample::Index>(), prop_oneof![any::<u32>(), 0..64_u32]), 0..8),
        end in any::<prop::sample::Index>(),
    ) {
        let mut words = words("blur-non-semantic");
        damage.iter().for_each(|(at, word)| *at.get_mut(&mut words) = *word);
        let words = &words[..end.index(2 * words.len()).min(words.len())];
        let module = Module::read(words);
        _ = (module.workgroup_size("main", &given()), module.describe(&given()));
        let texts = module.resources().into_iter().chain(module.outputs("main")).chain(module.source);
        prop_assert!(texts.map(|it| it.chars().count()).sum::<usize>() <= 4 * words.len());
    }
}
