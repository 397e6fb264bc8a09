//! Profiling a Vulkan renderer. Start with [`VulkanProfiler`].

mod backend;
mod builder;
mod commands;
mod devices;
mod gpu;
mod profiler;
mod range_commands;
mod record;
mod requirements;
mod slot;
#[cfg(feature = "bench")]
mod submitter;

pub use builder::ProfilerBuilder;
#[cfg(feature = "bench")]
pub(crate) use devices::NVIDIA;
pub use devices::{
    device_api_version, device_name, instance_api_version, is_nvidia, load_driver, nvidia_device,
};
#[doc(inline)]
pub use nvperf_core::{Failure, Frame, Pass};
pub use profiler::VulkanProfiler;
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
    move |result| nvperf_core::internal::errors::vulkan(call, result.as_raw())
}

#[test]
fn each_vulkan_failure_gets_its_own_remedy() {
    use ash::vk;
    for (result, remedy) in [
        (vk::Result::ERROR_DEVICE_LOST, "The device is lost"),
        (vk::Result::ERROR_OUT_OF_HOST_MEMORY, "Memory ran out"),
        (vk::Result::ERROR_OUT_OF_DEVICE_MEMORY, "Memory ran out"),
        (vk::Result::ERROR_EXTENSION_NOT_PRESENT, "Enable its extension"),
        (vk::Result::ERROR_UNKNOWN, "validation layers"),
    ] {
        let message = failed("vkCall")(result).to_string();
        assert!(message.contains(remedy), "{message}");
    }
}
