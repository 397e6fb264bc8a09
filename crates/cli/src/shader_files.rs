//! The files of shaders beside a capture.

use std::fs;
use std::path::{Path, PathBuf};

use nvperf::capture::Pipeline;

pub const FOLDER: &str = "shaders";

/// Those in the folder that are named as ours are, with their hashes. It may be the user's too.
fn all(folder: &Path) -> Vec<(String, PathBuf)> {
    let own = |path: PathBuf| {
        let (hash, extension) = path.file_name()?.to_str()?.split_once('.')?;
        let is_hash = hash.len() == 16 && hash.bytes().all(|it| it.is_ascii_hexdigit());
        let is_known = ["spv", "glsl", "hlsl", "wgsl", "slang", "txt"].contains(&extension);
        (is_hash && is_known).then(|| (hash.to_owned(), path.clone()))
    };
    let mut all = Vec::from_iter(
        fs::read_dir(folder).into_iter().flatten().flatten().filter_map(|it| own(it.path())),
    );
    all.sort();
    all
}

pub fn names(folder: &Path) -> Vec<PathBuf> {
    all(folder).into_iter().filter_map(|(_, path)| Some(path.file_name()?.into())).collect()
}

pub fn of(pipelines: &[&Pipeline], folder: &Path) -> Vec<PathBuf> {
    let shaders = pipelines.iter().flat_map(|pipeline| &pipeline.shaders);
    let hashes = std::collections::HashSet::<_>::from_iter(shaders.map(|shader| &shader.hash));
    all(folder)
        .into_iter()
        .filter(|(hash, _)| hashes.contains(hash))
        .map(|(_, path)| path)
        .collect()
}
