//! NVIDIA's real library, without a GPU. `scripts/test` runs this with each of three versions.
#![allow(clippy::undocumented_unsafe_blocks)]

mod abi;
mod configs;
mod counter_data;
mod evaluator;
mod loading;
mod presets;

use std::path::PathBuf;

/// The library and headers of one of NVIDIA's wheels.
fn wheel(version: &str) -> PathBuf {
    PathBuf::from(std::env::var_os("NVPERF_TEST_WHEELS").expect("run scripts/test")).join(version)
}
