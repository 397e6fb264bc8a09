//! A stand-in for NVIDIA's library and GPU. It serves tests only, and proves nothing about hardware.
//!
//! The shared library has two faces. As the SDK, it passes host calls on to the real library in
//! `NVPERF_LIB`, and plays the sampler and the range profiler under the rules of NVIDIA's headers.
//! As a Vulkan loader, it passes calls on to the real one and replays each submission on a
//! simulated GPU with its own clock. So counts are the true ones of the submitted work, and times
//! do not depend on the machine's load. A submission that waits for a semaphore or for the host's
//! event stands still until that is signalled, and so does all behind it on its queue.
//!
//! Every `unsafe fn` here has the contract of the C function that it plays.
#![allow(unsafe_op_in_unsafe_fn, reason = "the callers' pointers are used on nearly every line")]

mod combiner;
mod configs;
mod control;
mod counters;
mod counts;
mod device;
mod evaluation;
mod exports;
mod governor;
mod host;
mod image;
mod loader;
mod outcome;
mod pass;
mod queues;
mod range_images;
mod range_profiler;
mod real;
mod ring;
mod sampler;
mod scheduler;
mod settings;
mod simulation;
mod state;
mod submits;
#[path = "../../../src/sys/mod.rs"]
#[allow(dead_code, unexpected_cfgs, clippy::enum_variant_names)]
mod sys;
mod timeline;

pub use control::Fake;
pub use settings::{Bursts, Fault, Settings, Support};
pub use state::State;
