//! What is particular to wgpu 31.

#[path = "hook.rs"]
mod hook;
#[cfg(any(windows, target_os = "linux"))]
#[path = "vulkan.rs"]
mod vulkan;

use ::wgpu;
pub use hook::{Hook, instance};

/// Its arguments of `from_raw` after those that every version has.
#[cfg(any(windows, target_os = "linux"))]
macro_rules! from_raw {
    ($descriptor:expr, [$($common:expr),+], $on_drop:expr) => {{
        let options = &$descriptor.backend_options.vulkan;
        let (swapchain, agility) = (options.swapchain_kind, options.agility_sdk.clone());
        wgpu::hal::vulkan::Instance::from_raw($($common,)+ swapchain, agility, $on_drop)
    }};
}
#[cfg(any(windows, target_os = "linux"))]
use from_raw;

#[cfg(any(windows, target_os = "linux"))]
fn around(
    hal: wgpu::hal::vulkan::Instance,
    descriptor: wgpu::InstanceDescriptor,
) -> wgpu::Instance {
    let mut builder = wgpu::wgc::instance::InstanceBuilder::new("wgpu", descriptor, None);
    builder.try_add_custom_hal(wgpu::hal::api::Vulkan, |_| Ok(hal));
    wgpu::Instance::from_core(builder.build())
}
