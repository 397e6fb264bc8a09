//! What the profiler costs on an NVIDIA GPU, each figure beside its baseline.
//!
//! `cargo bench --bench gpu_costs [-- recording live worker endurance capture many quiet]`
#![allow(clippy::undocumented_unsafe_blocks)]

#[macro_use]
#[path = "../support/mod.rs"]
mod support;
#[path = "../../tests/common/mod.rs"]
mod common;

mod capture;
mod game;
mod live;
mod probes;
mod recording;
mod worker;

use common::Rig;

type Part = fn(&mut Rig);

fn main() {
    let parts: [(&str, Part); 7] = [
        ("recording", recording::run),
        ("live", live::overhead),
        ("worker", worker::run),
        ("endurance", live::endurance),
        ("capture", capture::run),
        ("many", capture::many_ranges),
        ("quiet", capture::quiet_frames),
    ];
    let chosen: Vec<_> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    let mut rig = Rig::nvidia(Default::default());
    println!("{}, library {}", rig.gpu.name(), rig.sdk.as_ref().unwrap().version());
    for (_, run) in parts
        .into_iter()
        .filter(|(name, _)| chosen.is_empty() || chosen.iter().any(|word| word == name))
    {
        rig.profiler = probes::builder(&rig).build().unwrap();
        rig.ranges = rig.profiler.ranges();
        run(&mut rig);
    }
}
