//! wgpu's Vulkan backend, with its calls led through the interceptor.

use nvperf::ash::{ext, vk};
use nvperf::{Error, Result, intercept};
use wgpu::hal::{self, Instance as _};

use super::wgpu;

/// wgpu makes the Vulkan instance as it always does, with its layers and its messenger. The result
/// is a second view of that, which differs in the functions that it calls.
pub(super) fn intercepted(descriptor: &wgpu::InstanceDescriptor) -> Result<hal::vulkan::Instance> {
    let failed = |error: &dyn std::fmt::Display| Error::NotVulkan {
        cause: format!("it does not start: {error}"),
    };
    let (mut flags, thresholds) = (descriptor.flags, descriptor.memory_budget_thresholds);
    let plain = hal::InstanceDescriptor {
        name: "wgpu",
        flags,
        memory_budget_thresholds: thresholds,
        backend_options: descriptor.backend_options.clone(),
        telemetry: None,
        display: None,
    };
    // SAFETY: the handles are those of `original`, which the view keeps until its own end. The one
    // extension that the view is told of, and the instance may lack, is played by the interceptor.
    unsafe {
        let original = hal::vulkan::Instance::init(&plain).map_err(|error| failed(&error))?;
        let shared = original.shared_instance();
        let (loader, raw) = (shared.entry(), shared.raw_instance());
        if raw.enumerate_physical_devices().map_err(|error| failed(&error))?.is_empty() {
            return Err(failed(&"it has no device"));
        }
        let layers = loader.enumerate_instance_layer_properties().unwrap_or_default();
        let is_optimus =
            layers.iter().any(|it| it.layer_name_as_c_str() == Ok(c"VK_LAYER_NV_optimus"));
        let (version, mut extensions) =
            (shared.instance_api_version(), shared.extensions().to_vec());
        // Then the labels end with us, as they do without the extension.
        if flags.contains(wgpu::InstanceFlags::DISCARD_HAL_LABELS) {
            extensions.retain(|name| *name != ext::debug_utils::NAME);
        }
        let (entry, instance, adoption) =
            intercept::adopt(loader, raw.handle(), version, &extensions);
        if !extensions.contains(&ext::debug_utils::NAME) {
            extensions.push(ext::debug_utils::NAME);
            // At this level it only saves naming each command buffer, for which no debugger waits.
            flags |= wgpu::InstanceFlags::DISCARD_HAL_LABELS;
        }
        let on_drop: hal::DropCallback = Box::new(move || drop((adoption, original)));
        super::from_raw!(
            descriptor,
            [entry, instance, version, 0, None, extensions, flags, thresholds, is_optimus],
            Some(on_drop)
        )
        .map_err(|error| failed(&error))
    }
}

pub(super) fn handle(device: &wgpu::Device) -> Option<vk::Device> {
    // SAFETY: nothing is destroyed.
    unsafe { device.as_hal::<hal::api::Vulkan>() }.map(|device| device.raw_device().handle())
}

#[cfg(feature = "lines")]
pub(super) fn measure_lines(instance: &wgpu::Instance) {
    // SAFETY: nothing is destroyed, and the instance keeps its handle alive.
    unsafe {
        let hal = instance.as_hal::<hal::api::Vulkan>();
        hal.iter().for_each(|it| {
            intercept::layer::measure_lines(it.shared_instance().raw_instance().handle())
        });
    }
}
