//! What real renderers do. Each case runs on lavapipe under validation, and on an NVIDIA GPU.
#![allow(clippy::undocumented_unsafe_blocks)]

#[macro_use]
mod cases;
#[path = "../common/mod.rs"]
mod common;
mod lifetime;
mod live;

mod lavapipe {
    renderer_cases!(crate::common::Rig::lavapipe);
}

mod gpu {
    renderer_cases!(crate::common::Rig::nvidia, ignore = "needs an NVIDIA GPU");
}
