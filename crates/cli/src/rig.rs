//! A headless Vulkan device with a profiler, for the commands that need a GPU.

use nvperf::sdk::Refusal;
use nvperf::vulkan::{self, Recorder};
use nvperf::{Capture, Engine, Error, Request, Sdk, VulkanProfiler};
use nvperf_scene::ash::vk;
use nvperf_scene::{Adapter, DeviceOptions, Gpu, InstanceOptions};

/// A failure of the profiler or of the scene.
#[derive(Debug, thiserror::Error)]
pub enum RigError {
    #[error("{}", .0.iter().map(Refusal::to_string).collect::<Vec<_>>().join("; "))]
    Refused(Vec<Refusal>),
    #[error("NVIDIA's library was not found; run `nvperf setup`")]
    NoLibrary,
    #[error(transparent)]
    Profiler(#[from] Error),
    #[error(transparent)]
    Scene(#[from] nvperf_scene::Error),
}

pub struct Rig {
    // Before `gpu`, so that it is dropped while the device lives.
    profiler: VulkanProfiler,
    pub gpu: Gpu,
    pub has_statistics: bool,
    /// If set, it gets every capture, with its raw samples.
    pub kept: Option<Vec<Capture>>,
}

impl Rig {
    /// Opens an NVIDIA GPU if there is one, else the best other device.
    pub fn open(sdk: Option<&Sdk>, options: InstanceOptions) -> Result<Self, RigError> {
        let needs = vulkan::instance_requirements(sdk, vk::API_VERSION_1_3)?;
        let adapter =
            Adapter::new(&options.api_version(vk::API_VERSION_1_3).extensions(needs.extensions))?;
        // SAFETY: the adapter's handles belong together.
        let (needs, offered) = unsafe {
            let Adapter { entry, instance, physical, .. } = &adapter;
            (
                vulkan::device_requirements(sdk, entry, instance, *physical)?,
                instance.get_physical_device_features(*physical),
            )
        };
        let mut features = needs.features;
        features.pipeline_statistics_query = offered.pipeline_statistics_query == vk::TRUE;
        let options = DeviceOptions::default()
            .extensions(needs.extensions)
            .timeline_semaphore(features.timeline_semaphore)
            .pipeline_statistics(features.pipeline_statistics_query);
        let gpu = adapter.open(&options)?;
        // SAFETY: the rig owns the device, drops it last, and uses its queue on one thread.
        let builder = unsafe {
            VulkanProfiler::builder(
                &gpu.entry,
                &gpu.instance,
                gpu.physical,
                &gpu.device,
                gpu.queue,
                gpu.family,
            )
        };
        let profiler = builder.sdk(sdk.cloned()).enabled(features).build()?;
        Ok(Self { profiler, gpu, has_statistics: features.pipeline_statistics_query, kept: None })
    }

    /// The library's name for the device's chip.
    pub fn chip(&self, sdk: &Sdk) -> Result<String, Error> {
        let gpu = &self.gpu;
        // SAFETY: every handle comes from `gpu`, which is alive.
        let found = unsafe {
            vulkan::nvidia_device(sdk, &gpu.entry, &gpu.instance, gpu.physical, &gpu.device)
        };
        Ok(found?.chip().to_owned())
    }

    /// Whether the engine exists for this device, or why not.
    pub fn engine_status(&self, engine: Engine) -> Result<(), RigError> {
        self.profiler.engine_status(engine).map_err(|error| match error {
            Error::Unsupported { reasons, .. } => RigError::Refused(reasons),
            Error::NoSdk if self.gpu.is_nvidia() => RigError::NoLibrary,
            // Installing the library would not help.
            Error::NoSdk => RigError::Refused(vec![Refusal::NotNvidia]),
            error => error.into(),
        })
    }

    /// Captures frames of one command buffer each, which `record` fills.
    pub fn capture(
        &mut self,
        request: Request,
        record: impl Fn(&Recorder<'_>, vk::CommandBuffer),
    ) -> Result<Capture, RigError> {
        let (gpu, ranges) = (&self.gpu, self.profiler.ranges());
        let request = if self.kept.is_some() { request.keep_raw_samples() } else { request };
        let mut submitted = Ok(());
        // SAFETY: only this thread uses the queue. Each command buffer is recording, outside a
        // render pass, and runs once, in its frame.
        let capture = unsafe {
            self.profiler.capture(request, |frame| {
                if submitted.is_ok() {
                    submitted = gpu
                        .submit_and_wait(|commands| record(&ranges.on(frame, commands), commands));
                }
            })
        };
        submitted?;
        let capture = capture.map_err(Error::from)?;
        self.kept.iter_mut().for_each(|kept| kept.push(capture.clone()));
        Ok(capture)
    }
}

/// The library and the Vulkan loader of a simulated GPU.
#[cfg(test)]
pub fn faked(fake: &nvperf_fake::Fake) -> (Sdk, InstanceOptions) {
    // SAFETY: the file plays both parts.
    unsafe {
        (Sdk::load_from(fake.path()).unwrap(), InstanceOptions::default().loader(fake.path()))
    }
}
