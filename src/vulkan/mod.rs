//! Profiling a Vulkan renderer. Start with [`VulkanProfiler`].

mod builder;
mod device;
mod frame;
mod frame_handle;
mod labels;
mod markers;
mod profiler;
mod range_commands;
mod ranges;
mod recorder;
mod recorders;
mod reusable;
mod reusables;

pub use builder::ProfilerBuilder;
pub use frame::Frame;
pub use frame_handle::{FrameHandle, OwnedScope};
pub use profiler::VulkanProfiler;
pub use range_commands::RangeCommands;
pub use ranges::Ranges;
pub use recorder::{RangeId, Recorder, Scope};
pub use reusable::Reusable;

pub use crate::engine::Pass;
pub use crate::sdk::driver::{load_driver, nvidia_device};
pub use crate::sdk::physical::{device_api_version, device_name, instance_api_version, is_nvidia};
pub use crate::sdk::requirements::{
    Features, Requirements, device_requirements, instance_requirements,
};
