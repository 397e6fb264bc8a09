//! Profiling a Vulkan renderer. Start with [`VulkanProfiler`].

mod builder;
mod devices;
mod engine;
mod frame;
mod gpu;
mod link;
mod profiler;
mod range_commands;
mod record;
mod requirements;
mod slot;
#[cfg(feature = "bench")]
mod submitter;
mod timeline;

pub use builder::ProfilerBuilder;
pub use devices::{
    device_api_version, device_name, instance_api_version, is_nvidia, load_driver, nvidia_device,
};
pub use frame::{Frame, Pass};
pub use profiler::{Failure, VulkanProfiler};
pub use range_commands::RangeCommands;
pub use record::{RangeId, Ranges, Recorder, Reusable, Scope};
pub use requirements::{Features, Requirements, device_requirements, instance_requirements};
#[cfg(feature = "bench")]
pub(crate) use submitter::Submitter;

/// A dispatchable handle, as NVIDIA's library takes it.
fn raw(handle: impl ash::vk::Handle) -> *mut std::ffi::c_void {
    handle.as_raw() as usize as *mut _
}

fn failed(call: &'static str) -> impl Fn(ash::vk::Result) -> crate::Error {
    move |result| crate::Error::Vulkan { call, result }
}
