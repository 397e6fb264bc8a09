//! Occupancy, the monitor and sweeps, without an NVIDIA GPU.

mod amd_files;
mod captures;
mod command_line;
#[path = "../common/mod.rs"]
mod common;
mod monitor;
mod nvidia_occupancy;
mod sweep_files;
mod sweeps;
mod sysfs;

use std::path::{Path, PathBuf};
use std::process::Command;

/// Compiles a source file of this folder into `folder`.
fn compile(compiler: &str, source: &str, flags: &[&str], folder: &Path) -> PathBuf {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/tools").join(source);
    let output = folder.join("compiled");
    let status = Command::new(compiler).args(flags).arg(source).arg("-o").arg(&output).status();
    assert!(status.unwrap_or_else(|error| panic!("cannot run {compiler}: {error}")).success());
    output
}
