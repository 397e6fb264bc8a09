//! Each folder of src/ imports only those that lib.rs declares above it, and no files form a ring.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

/// Any folder may import these. They hold no logic of a layer.
const SHARED: [&str; 2] = ["error", "sync"];

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|it: char| !it.is_alphanumeric() && it != '_').filter(|word| !word.is_empty())
}

fn without_comments(text: &str) -> String {
    text.lines().filter(|line| !line.trim_start().starts_with("//")).collect::<Vec<_>>().join("\n")
}

/// The first word of each path after `prefix`: `a` and `d` in `crate::{a::{b, c}, d}`.
fn roots<'a>(code: &'a str, prefix: &str) -> Vec<&'a str> {
    let mut found = Vec::new();
    for (at, _) in code.match_indices(prefix) {
        let rest = &code[at + prefix.len()..];
        found.extend(words(rest).next());
        let mut depth = 0;
        for (at, letter) in rest.char_indices() {
            depth += i32::from(letter == '{') - i32::from(letter == '}');
            if depth <= 0 {
                break;
            } else if depth == 1 && letter == ',' && !rest[at + 1..].trim_start().starts_with('}') {
                found.extend(words(&rest[at..]).next());
            }
        }
    }
    found
}

struct Layers {
    order: Vec<String>,
    /// The folder of each name that lib.rs exports.
    exports: BTreeMap<String, String>,
}

impl Layers {
    fn of(lib: &str) -> Self {
        let (mut order, mut exports) = (Vec::new(), BTreeMap::new());
        for statement in without_comments(lib).split(';') {
            let mut words = words(statement).skip_while(|word| !["mod", "use"].contains(word));
            match (words.next(), words.next()) {
                (Some("mod"), Some(name)) => order.push(name.to_owned()),
                (_, Some(from)) => exports.extend(words.map(|name| (name.into(), from.into()))),
                _ => {}
            }
        }
        Self { order, exports }
    }

    /// The folders below `folder` that a file imports. `depth` times `super::` is the crate's root.
    fn upward_imports(&self, folder: &str, depth: usize, text: &str) -> Vec<String> {
        let code = without_comments(text);
        let own = self.order.iter().position(|it| it == folder).expect("lib.rs declares it");
        // A module of tests inside the file is one level deeper.
        let outside_tests = code.split("mod tests {").next().unwrap_or_default();
        let names = [roots(&code, "crate::"), roots(outside_tests, &"super::".repeat(depth))];
        let folders = names.concat().into_iter().map(|it| self.exports.get(it).map_or(it, |it| it));
        folders
            .filter(|it| self.order[own + 1..].iter().any(|below| below == it))
            .map(Into::into)
            .collect()
    }
}

fn source_files(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let files = entries.flat_map(|it| if it.is_dir() { source_files(&it) } else { vec![it] });
    files.filter(|file| file.extension().is_some_and(|it| it == "rs")).collect()
}

#[test]
fn each_folder_imports_only_those_above_it() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let layers = Layers::of(include_str!("../src/lib.rs"));
    let (mut checked, mut faults) = (0, Vec::new());
    for folder in layers.order.iter().filter(|it| !SHARED.contains(&it.as_str())) {
        for file in source_files(&source.join(folder)) {
            let path = file.strip_prefix(&source).unwrap();
            let depth = path.iter().count() - usize::from(path.ends_with("mod.rs"));
            let imports = layers.upward_imports(folder, depth, &fs::read_to_string(&file).unwrap());
            faults.extend(imports.iter().map(|it| format!("{} imports {it}", path.display())));
            checked += 1;
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
    assert_eq!(checked + SHARED.len() + 1, source_files(&source).len());
}

#[test]
fn an_upward_import_is_found_however_it_is_written() {
    let layers = Layers::of("mod low;\n#[cfg(x)]\npub mod high;\npub use high::{Tall, Top};");
    let found = |text| layers.upward_imports("low", 2, text).len();
    assert_eq!(found("use crate::high::Tall;"), 1);
    assert_eq!(found("use crate::{low::{A, B}, Top,\n};"), 1);
    assert_eq!(found("fn f() { crate::Tall::new(a, high) }"), 1);
    assert_eq!(found("use super::super::high;"), 1);
    assert_eq!(found("/// [`crate::Top`]\nuse crate::low::A; use super::high;"), 0);
}

/// The files of a folder that import each other, at once or through others, and those that import them.
fn ring(files: &[(String, String)], prefixes: &[String]) -> Vec<String> {
    let mut imports = BTreeMap::new();
    for (name, text) in files {
        let code = without_comments(text.split("mod tests {").next().unwrap_or_default());
        let named = prefixes.iter().flat_map(|prefix| roots(&code, prefix)).map(String::from);
        imports.insert(name.clone(), Vec::from_iter(named.filter(|it| it != name)));
    }
    while let Some((leaf, _)) =
        imports.iter().find(|(_, named)| named.iter().all(|it| !imports.contains_key(it)))
    {
        imports.remove(&leaf.clone());
    }
    imports.into_keys().collect()
}

#[test]
fn no_files_import_each_other() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let mut folders = BTreeMap::<_, Vec<_>>::new();
    for file in [source_files(&root.join("src")), source_files(&root.join("crates"))].concat() {
        let name = file.file_stem().unwrap().to_string_lossy().into_owned();
        let folder = folders.entry(file.parent().unwrap().to_owned()).or_default();
        folder.push((name, fs::read_to_string(&file).unwrap()));
    }
    for (folder, files) in folders.iter().filter(|(it, _)| it.iter().any(|part| part == "src")) {
        let name = folder.file_name().unwrap().to_string_lossy();
        let own = if name == "src" { "crate::".into() } else { format!("{name}::") };
        assert_eq!(ring(files, &[own, "super::".into()]), [""; 0], "in {}", folder.display());
    }
    let planted = [("a", "use super::{b::B, c};"), ("b", "super::a::f()"), ("c", "")];
    let planted = planted.map(|(name, text)| (name.into(), text.into()));
    assert_eq!(ring(&planted, &["super::".into()]), ["a", "b"]);
}
