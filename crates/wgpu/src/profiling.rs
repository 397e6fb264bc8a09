//! All that joins nvperf to wgpu. Copy this file into your renderer.

use nvperf::Sdk;
use nvperf::vulkan::{self, Frame, RangeId, Ranges, Recorder, VulkanProfiler};
use wgpu::hal::api::Vulkan;

use crate::Result;

/// Opens a wgpu device with the extensions that counters need, and a profiler on its queue.
///
/// Shut the profiler down before the device drops.
pub fn open() -> Result<(wgpu::Device, wgpu::Queue, VulkanProfiler)> {
    let sdk = Sdk::load().ok();
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor {
        backends: wgpu::Backends::VULKAN,
        ..wgpu::InstanceDescriptor::new_without_display_handle_from_env()
    });
    let adapter = pollster::block_on(instance.request_adapter(&wgpu::RequestAdapterOptions {
        power_preference: wgpu::PowerPreference::HighPerformance,
        ..Default::default()
    }))?;
    let wanted = wgpu::DeviceDescriptor::default();

    // SAFETY: the handles are wgpu's own and alive, and extensions are only added.
    unsafe {
        let hal = adapter.as_hal::<Vulkan>().ok_or("wgpu is not running on Vulkan")?;
        let (entry, instance) =
            (hal.shared_instance().entry(), hal.shared_instance().raw_instance());
        let physical = hal.raw_physical_device();
        let needs = vulkan::device_requirements(sdk.as_ref(), entry, instance, physical)?;
        let opened = hal.open_with_callback(
            wanted.required_features,
            &wanted.required_limits,
            &wanted.memory_hints,
            Some(Box::new(|args| {
                let absent = needs.extensions.iter().filter(|name| !args.extensions.contains(name));
                args.extensions.extend(absent.collect::<Vec<_>>());
            })),
        )?;
        let (device, queue) = adapter.create_device_from_hal(opened, &wanted)?;

        let raw = device.as_hal::<Vulkan>().ok_or("wgpu is not running on Vulkan")?;
        let (raw_queue, family) = (raw.raw_queue(), raw.queue_family_index());
        // wgpu itself enables the one feature that counters need: timeline semaphores.
        let profiler =
            VulkanProfiler::builder(entry, instance, physical, raw.raw_device(), raw_queue, family)
                .sdk(sdk)
                .enabled(needs.features)
                .build()?;
        drop(raw);
        Ok((device, queue, profiler))
    }
}

/// Pushes and pops ranges between wgpu's command buffers.
///
/// wgpu panics if one encoder mixes raw commands with its own, so each mark has its own encoder.
pub struct Marks<'a> {
    pub device: &'a wgpu::Device,
    pub ranges: &'a Ranges,
    pub frame: &'a Frame,
}

impl Marks<'_> {
    pub fn push(
        &self,
        commands: &mut Vec<wgpu::CommandBuffer>,
        parent: Option<RangeId>,
        name: &str,
    ) -> RangeId {
        self.mark(commands, |recorder| match parent {
            Some(parent) => recorder.under(parent).push(name),
            None => recorder.push(name),
        })
    }

    pub fn pop(&self, commands: &mut Vec<wgpu::CommandBuffer>, range: RangeId) {
        self.mark(commands, |recorder| recorder.pop(range));
    }

    fn mark<T>(
        &self,
        commands: &mut Vec<wgpu::CommandBuffer>,
        record: impl FnOnce(Recorder<'_>) -> T,
    ) -> T {
        let mut encoder = self.device.create_command_encoder(&Default::default());
        // SAFETY: the command buffer is recording, outside a render pass, and is submitted once.
        let value = unsafe {
            encoder.as_hal_mut::<Vulkan, _, _>(|hal| {
                let hal = hal.expect("the device runs on Vulkan");
                record(self.ranges.on(self.frame, hal.raw_handle()))
            })
        };
        commands.push(encoder.finish());
        value
    }
}
