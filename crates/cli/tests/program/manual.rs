//! The manual's commands run, its Rust is from programs that run, and its links lead somewhere.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::run;

/// scripts/check-package, setup.rs and .ci/run run these.
const RUN_ELSEWHERE: [&str; 4] = ["cargo install", "nvperf setup", "scripts/test", "scripts/demo"];
/// Other tests run these.
const PROGRAMS: [&str; 3] = [
    "examples/intercept.rs",
    "crates/wgpu/examples/passes/main.rs",
    "crates/egui/examples/overlay/view.rs",
];

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

fn pages() -> Vec<(PathBuf, String)> {
    let paths = ["", "docs"].iter().flat_map(|it| fs::read_dir(root().join(it)).unwrap());
    let pages =
        paths.map(|it| it.unwrap().path()).filter(|it| it.extension() == Some("md".as_ref()));
    pages.map(|path| (path.clone(), fs::read_to_string(path).unwrap())).collect()
}

fn blocks<'a>(page: &'a str, language: &'a str) -> impl Iterator<Item = &'a str> {
    let fenced = page.split("```").skip(1).step_by(2);
    fenced.filter_map(move |it| it.strip_prefix(language)?.strip_prefix('\n'))
}

#[test]
fn each_command_runs() {
    let folder = tempfile::tempdir().unwrap();
    let programs = Path::new(env!("CARGO_BIN_EXE_nvperf")).parent().unwrap();
    symlink(programs.join("examples/faulty"), folder.path().join("my-game")).unwrap();
    let table = root().join("tests/data/occupancy/table.occupancy");
    symlink(table, folder.path().join("table.occupancy")).unwrap();
    symlink("new.json", folder.path().join("old.json")).unwrap();
    let path = format!("{0}:{0}/examples:{1}", programs.display(), std::env::var("PATH").unwrap());

    let mut pages = pages();
    pages.sort_by_key(|(path, _)| !path.ends_with("README.md"));
    let lines = pages.iter().flat_map(|(_, page)| blocks(page, "sh")).flat_map(str::lines);
    let mut done = Vec::new();
    for line in lines.filter_map(|it| Some(it.split(" #").next()?.trim())) {
        if done.contains(&line) || RUN_ELSEWHERE.iter().any(|it| line.starts_with(it)) {
            continue;
        }
        // The pages' other commands read what the README's has left.
        let script = line
            .replace("run -- ", "run --out plain -- ")
            .replace("--baseline", "--out next --baseline");
        let mut command = Command::new("sh");
        command.args(["-c", &script]).env("PATH", &path).env("EDITOR", "true");
        let ran = run(command.current_dir(&folder));
        // A software renderer beside other tests can come to any outcome.
        let has_outcome = line.contains("--baseline") && ran.out.contains("blur");
        assert!(
            ran.status == 0 || has_outcome && ran.status != 2,
            "{line}\n{}{}",
            ran.out,
            ran.err
        );
        done.push(line);
    }
    assert!(done.len() > 10, "{done:?}");
}

#[test]
fn each_rust_snippet_is_from_a_program_that_runs() {
    let code = |text: &str| {
        let lines = text.lines().filter_map(|it| Some(it.split("//").next()?.trim().to_owned()));
        Vec::from_iter(lines.filter(|it| !it.is_empty()))
    };
    let programs = PROGRAMS.map(|it| code(&fs::read_to_string(root().join(it)).unwrap()));
    for (path, page) in pages() {
        assert!(!page.contains("```rust,"), "{}", path.display());
        // scripts/check-package runs the whole one.
        let is_whole = |it: &str| path.ends_with("guide.md") && it.contains("fn main");
        for snippet in blocks(&page, "rust").filter(|it| !is_whole(it)) {
            let has_it = |program: &Vec<String>| {
                let mut rest = program.iter();
                code(snippet).iter().all(|line| rest.any(|it| it == line))
            };
            assert!(programs.iter().any(has_it), "{}:\n{snippet}", path.display());
        }
    }
}

#[test]
fn each_link_leads_somewhere() {
    let anchor = |heading: &str| {
        let kept = heading.chars().filter(|it| it.is_alphanumeric() || " -".contains(*it));
        String::from_iter(kept).trim().to_lowercase().replace(' ', "-")
    };
    for (path, page) in pages() {
        let links = page.split("](").skip(1).map(|it| it.split(')').next().unwrap());
        for link in links.filter(|it| !it.starts_with("https://")) {
            let (file, wanted) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { path.clone() } else { path.with_file_name(file) };
            let has_heading = || {
                let text = fs::read_to_string(&target).unwrap();
                text.lines().any(|it| it.starts_with('#') && anchor(it) == wanted)
            };
            assert!(
                target.exists() && (wanted.is_empty() || has_heading()),
                "{}: {link}",
                path.display()
            );
        }
    }
}
