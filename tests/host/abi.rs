//! Our declarations against NVIDIA's headers, and against recorded offsets where no wheel has one.

use std::collections::BTreeMap;
use std::process::Command;

const BINDINGS: &str = include_str!("../../src/sys/bindings.rs");

/// The constants in the bindings, `structSize`s included.
fn constants() -> BTreeMap<String, u64> {
    let parse = |item: &str| {
        let (name, rest) = item.split_once(':')?;
        Some((name.to_owned(), rest.split_once('=')?.1.split_once(';')?.0.trim().parse().ok()?))
    };
    BINDINGS.split("pub const ").skip(1).map(|item| parse(item).unwrap()).collect()
}

/// Each struct and field in the bindings.
fn fields() -> Vec<(&'static str, &'static str)> {
    let of_struct = |item: &'static str| {
        let (name, body) = item.split_once(" {").unwrap();
        let lines = body.split_once('}').unwrap().0.lines();
        lines.filter_map(move |line| {
            Some((name, line.trim().strip_prefix("pub ")?.split_once(':')?.0))
        })
    };
    BINDINGS.split("pub struct ").skip(1).flat_map(of_struct).collect()
}

/// What a C compiler makes of each expression, given these headers.
fn evaluate(headers: &[String], expressions: &[String]) -> Vec<u64> {
    let folder = tempfile::tempdir().unwrap();
    let includes: String =
        headers.iter().map(|header| format!("#include \"{header}\"\n")).collect();
    let prints: String = expressions
        .iter()
        .map(|it| format!("printf(\"%llu\\n\", (unsigned long long)({it}));\n"))
        .collect();
    let (source, program) = (folder.path().join("abi.cpp"), folder.path().join("abi"));
    std::fs::write(&source, format!("#include <stdio.h>\n{includes}int main() {{\n{prints}}}\n"))
        .unwrap();
    assert!(Command::new("c++").arg(&source).arg("-o").arg(&program).status().unwrap().success());
    let output = String::from_utf8(Command::new(program).output().unwrap().stdout).unwrap();
    output.lines().map(|line| line.parse().unwrap()).collect()
}

fn layout(headers: &[String], fields: &[(&str, &str)]) -> Vec<(String, u64, u64)> {
    let ask = |(block, field): &(&str, &str)| {
        [format!("offsetof({block}, {field})"), format!("sizeof((({block}*)0)->{field})")]
    };
    let numbers = evaluate(headers, &fields.iter().flat_map(ask).collect::<Vec<_>>());
    fields
        .iter()
        .zip(numbers.chunks(2))
        .map(|((block, field), pair)| (format!("{block}.{field}"), pair[0], pair[1]))
        .collect()
}

fn ours() -> [String; 1] {
    [concat!(env!("CARGO_MANIFEST_DIR"), "/vendor/nvperf_abi.h").into()]
}

/// NVIDIA's headers, and whether they declare a name.
fn nvidias() -> (Vec<String>, impl Fn(&str) -> bool) {
    let paths = ["common", "host", "target", "cuda_host"]
        .map(|part| crate::wheel("13.0.85").join(format!("nvperf_{part}.h")).display().to_string());
    let text: String = paths.iter().map(|path| std::fs::read_to_string(path).unwrap()).collect();
    let words: std::collections::HashSet<String> =
        text.split(|c: char| !c.is_alphanumeric() && c != '_').map(String::from).collect();
    (paths.into(), move |name: &str| words.contains(name))
}

#[test]
fn every_field_lies_where_nvidia_has_it() {
    let (headers, declares) = nvidias();
    let (declared, recorded): (Vec<_>, Vec<_>) =
        fields().into_iter().partition(|(block, _)| declares(block));
    assert!(declared.len() > 200 && recorded.len() > 200);
    assert_eq!(layout(&ours(), &declared), layout(&headers, &declared));

    let row = |line: &str| {
        let cells: Vec<_> = line.split('\t').collect();
        (format!("{}.{}", cells[0], cells[1]), cells[2].parse().unwrap(), cells[3].parse().unwrap())
    };
    let is_ours =
        |line: &&str| recorded.iter().any(|(block, _)| line.split('\t').next() == Some(block));
    let mut table: Vec<(String, u64, u64)> =
        include_str!("../data/abi.tsv").lines().filter(is_ours).map(row).collect();
    let mut found = layout(&ours(), &recorded);
    table.sort();
    found.sort();
    assert_eq!(found, table);

    // These blocks end with their last field, whatever padding follows.
    let constants = constants();
    for (block, _) in recorded {
        let ends = table
            .iter()
            .filter(|(name, ..)| name.split('.').next() == Some(block))
            .map(|(_, offset, size)| offset + size);
        assert_eq!(Some(constants[&format!("{block}_STRUCT_SIZE")]), ends.max(), "{block}");
    }
}

#[test]
fn constants_and_struct_sizes_are_nvidias() {
    let (headers, declares) = nvidias();
    let spelling = |name: &str| match name {
        "NVPA_RawMetricRequest_STRUCT_SIZE" => "NVPA_RAW_METRIC_REQUEST_STRUCT_SIZE".into(),
        "NVPW_RawCounterRequest_STRUCT_SIZE" => "NVPW_RAW_COUNTER_REQUEST_STRUCT_SIZE".into(),
        _ => name.to_owned(),
    };
    let (declared, others): (Vec<_>, Vec<_>) = constants()
        .into_iter()
        .map(|(name, value)| (spelling(&name), value))
        .partition(|(name, _)| declares(name));
    let names: Vec<_> = declared.iter().map(|(name, _)| name.clone()).collect();
    assert_eq!(names.iter().cloned().zip(evaluate(&headers, &names)).collect::<Vec<_>>(), declared);

    let in_no_wheel =
        ["NVPW_VK_", "NVPW_GPU_Periodic", "NVPW_GPU_PERIODIC", "NVPW_Device_", "NVPW_SKU_"];
    assert!(
        others.iter().all(|(name, _)| in_no_wheel.iter().any(|prefix| name.starts_with(prefix))),
        "{others:?}"
    );
}
