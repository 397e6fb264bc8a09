//! From an instance to a device with a profiler.

use nvperf::intercept::Detail;
use nvperf::{Error, Result};

use super::wgpu;
use crate::Profiler;

/// Makes the devices of one [`instance`], each with its profiler.
#[derive(Clone, Debug)]
pub struct Hook {
    /// Why the instance is not intercepted.
    status: Result<()>,
    detail: Detail,
}

/// Stands in for `wgpu::Instance::new`. Request adapters and make surfaces from it as usual.
///
/// If the descriptor allows Vulkan and the machine has it, the instance has that backend alone.
/// Otherwise it is an ordinary one, and its profilers are [inert](Profiler::status).
///
/// # Errors
/// [`Error::NotVulkan`] if Vulkan is the only backend allowed, and does not start.
pub fn instance(descriptor: wgpu::InstanceDescriptor) -> Result<(wgpu::Instance, Hook)> {
    let hook = |status| Hook { status, detail: Detail::Labels };
    let cause = match descriptor.backends {
        _ if !nvperf::ENABLED => Error::CompiledOut,
        #[cfg(any(windows, target_os = "linux"))]
        backends if backends.contains(wgpu::Backends::VULKAN) => {
            let mut labelled = descriptor.flags;
            labelled.remove(wgpu::InstanceFlags::DISCARD_HAL_LABELS);
            match super::vulkan::intercepted(&descriptor) {
                Ok(hal) => {
                    let descriptor = wgpu::InstanceDescriptor { flags: labelled, ..descriptor };
                    return Ok((super::around(hal, descriptor), hook(Ok(()))));
                }
                Err(error) if backends == wgpu::Backends::VULKAN => return Err(error),
                Err(error) => error,
            }
        }
        _ => Error::NotVulkan { cause: "the instance has no such backend".into() },
    };
    Ok((wgpu::Instance::new(descriptor), hook(Err(cause))))
}

impl Hook {
    /// Says what becomes a range. By default that is [`Detail::Labels`]: labelled passes and debug
    /// groups. The others add each pass, dispatch and copy, or each draw too.
    #[must_use]
    pub fn detail(self, detail: Detail) -> Self {
        Self { detail, ..self }
    }

    /// Has each capture measure the [lines](nvperf::Capture::lines) of its costliest shaders, on the
    /// devices that `instance` makes from now on. WGSL keeps its lines with `InstanceFlags::DEBUG`.
    #[cfg(feature = "lines")]
    #[must_use]
    pub fn lines(self, instance: &wgpu::Instance) -> Self {
        #[cfg(any(windows, target_os = "linux"))]
        super::vulkan::measure_lines(instance);
        self
    }

    /// Stands in for `adapter.request_device`, and gives the device's profiler too.
    pub fn request_device(
        &self,
        adapter: &wgpu::Adapter,
        descriptor: &wgpu::DeviceDescriptor<'_>,
    ) -> Result<(wgpu::Device, wgpu::Queue, Profiler), wgpu::RequestDeviceError> {
        let (device, queue) = pollster::block_on(adapter.request_device(descriptor))?;
        let profiler = self.profiler(&device, &queue);
        Ok((device, queue, profiler))
    }

    /// The profiler of a device that other code, such as a framework, requested from the instance.
    /// A device has only one; clone it for more.
    pub fn profiler(&self, device: &wgpu::Device, queue: &wgpu::Queue) -> Profiler {
        #[cfg(any(windows, target_os = "linux"))]
        let handle = super::vulkan::handle(device);
        #[cfg(not(any(windows, target_os = "linux")))]
        let handle = None;
        let handle = self.status.clone().and(handle.ok_or(Error::NotIntercepted));
        Profiler::new(handle, self.detail, (device.clone(), queue.clone()))
    }
}
