//! [`instance`] and [`Hook`] for wgpu 30.
//!
//! That version gives such an instance the default of three flags, whatever its descriptor says:
//! `VALIDATION_INDIRECT_CALL`, `AUTOMATIC_TIMESTAMP_NORMALIZATION` and `STRICT_WEBGPU_COMPLIANCE`.

#[path = "hook.rs"]
mod hook;
#[cfg(any(windows, target_os = "linux"))]
#[path = "vulkan.rs"]
mod vulkan;

pub use hook::{Hook, instance};
use wgpu_30 as wgpu;

#[cfg(any(windows, target_os = "linux"))]
macro_rules! from_raw {
    ($descriptor:expr, [$($common:expr),+], $on_drop:expr) => {
        wgpu::hal::vulkan::Instance::from_raw($($common,)+ $on_drop)
    };
}
#[cfg(any(windows, target_os = "linux"))]
use from_raw;

#[cfg(any(windows, target_os = "linux"))]
fn around(
    hal: wgpu::hal::vulkan::Instance,
    descriptor: wgpu::InstanceDescriptor,
) -> wgpu::Instance {
    use wgpu::InstanceFlags as Flags;
    let fixed = Flags::VALIDATION_INDIRECT_CALL
        | Flags::AUTOMATIC_TIMESTAMP_NORMALIZATION
        | Flags::STRICT_WEBGPU_COMPLIANCE;
    let ignored = (descriptor.flags ^ Flags::default()) & fixed;
    if !ignored.is_empty() {
        log::warn!("wgpu 30 keeps its default for {ignored:?} in a profiled instance");
    }
    // SAFETY: the instance is usable, and is given away.
    unsafe { wgpu::Instance::from_hal::<wgpu::hal::api::Vulkan>(hal) }
}
