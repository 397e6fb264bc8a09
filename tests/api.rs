//! The public API, against its list in the repository and against the released one.
//! `scripts/check-api` makes the rustdoc JSON that these tests read.

use std::collections::BTreeSet;

use public_api::tokens::Token;
use public_api::{Builder, PublicItem};

const LIST: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/api/current.txt");

/// One line for each item, of those that a program can rely on.
fn public_api() -> BTreeSet<String> {
    let json = std::env::var("NVPERF_TEST_RUSTDOC_JSON").expect("run scripts/check-api");
    let api = Builder::from_rustdoc_json(json).omit_blanket_impls(true).build().unwrap();
    let unstable = ["Freeze for", "UnsafeUnpin for", "StructuralPartialEq for"];
    api.items()
        .filter(|item| !is_method_of_a_derivable_trait(item))
        .map(line)
        .filter(|line| !unstable.iter().any(|name| line.contains(name)))
        .collect()
}

/// The trait's own line says as much.
fn is_method_of_a_derivable_trait(item: &PublicItem) -> bool {
    let methods = ["clone", "fmt", "eq", "cmp", "partial_cmp", "hash", "serialize", "deserialize"];
    item.tokens().any(|token| matches!(token, Token::Function(name) if methods.contains(&&**name)))
}

/// Keeps the item's own path, and drops the modules from those of other types: they may be private.
fn line(item: &PublicItem) -> String {
    let text = item.to_string();
    let own = if text.contains("pub ") { text.find("nvperf").unwrap_or(0) } else { text.len() };
    let mut line = String::new();
    let mut start = 0;
    for word in text.split_inclusive(|c: char| !(c.is_alphanumeric() || "_:".contains(c))) {
        let is_a_path = start != own && !word.starts_with("::") && !word.starts_with("Self");
        line += if is_a_path { word.rsplit("::").next().unwrap() } else { word };
        start += word.len();
    }
    line
}

/// The line without a variant's written-out number, or the shape of a struct's private field.
fn promised(line: &str) -> &str {
    let numbered = line.split_once(" = ").filter(|(_, number)| number.parse::<u8>().is_ok());
    let private = line.strip_suffix("(_)").filter(|_| line.starts_with("pub struct"));
    numbered.map(|(variant, _)| variant).or(private).unwrap_or(line)
}

#[test]
fn the_list_is_current() {
    let api = public_api();
    if std::env::var_os("NVPERF_TEST_UPDATE_API").is_some() {
        std::fs::write(LIST, api.iter().map(|line| format!("{line}\n")).collect::<String>())
            .unwrap();
    }
    let listed = std::fs::read_to_string(LIST).unwrap().lines().map(String::from).collect();
    let changed: Vec<_> = api.symmetric_difference(&listed).collect();
    assert!(changed.is_empty(), "run `scripts/check-api update` if these are meant: {changed:#?}");
}

#[test]
fn every_released_item_is_still_there() {
    let api = public_api();
    let released = include_str!("data/api/released.txt");
    let api: BTreeSet<_> = api.iter().map(|line| promised(line)).collect();
    let lost: Vec<_> = released.lines().filter(|line| !api.contains(promised(line))).collect();
    assert!(lost.is_empty(), "{lost:#?}");
    assert!(released.contains("pub struct nvperf::VulkanProfiler"));
}
