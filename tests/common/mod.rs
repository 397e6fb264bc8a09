//! A device with a profiler on it, for tests.
#![allow(dead_code, clippy::undocumented_unsafe_blocks)]

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use nvperf::ash::vk;
use nvperf::vulkan::{self, Features, ProfilerBuilder, Recorder};
use nvperf::{Capture, Engine, Failure, Frame, Quality, Ranges, Request, Sdk, VulkanProfiler};
use nvperf_fake::Fake;
use nvperf_scene::{Adapter, DeviceChoice, DeviceOptions, Gpu, InstanceOptions, Messages};

pub const GROUPS: &str = "sm__ctas_launched.sum";
pub const VERTICES: &str = "sm__threads_launched_shader_vs.sum";
pub const PIXELS: &str = "pixel_threads";
/// Its counters take two passes on GH100's sampler.
pub const SECOND_PASS: &str = "sm__thread_inst_executed_pipe_fma_pred_on.sum";

/// Fails the test if validation said anything, up to and including the device's destruction.
pub struct Silence(pub Messages);

impl Drop for Silence {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            self.0.assert_none();
        }
    }
}

/// Fails the test if a rule of the fake library was broken, or one of its objects was leaked.
pub struct Checked(pub Fake);

impl Drop for Checked {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            self.0.assert_clean();
        }
    }
}

pub struct Rig {
    pub profiler: VulkanProfiler,
    pub ranges: Ranges,
    /// What the cases ask for.
    pub request: Request,
    pub engine: Engine,
    /// Whether the counters count the work, as a GPU's and the fake's do.
    pub real_counters: bool,
    pub sdk: Option<Sdk>,
    pub features: Features,
    pub gpu: Gpu,
    _silence: Silence,
    pub fake: Option<Checked>,
    _counters: Option<MutexGuard<'static, ()>>,
}

impl Rig {
    /// The timing engine on lavapipe, validated, with no NVIDIA library.
    pub fn lavapipe(options: DeviceOptions) -> Self {
        let instance = InstanceOptions::default().device(DeviceChoice::Lavapipe).validation(true);
        let gpu = Adapter::new(&instance).unwrap().open(&options).unwrap();
        Self::new(gpu, None, Features::default(), Engine::Timing)
    }

    /// The sampled engine on an NVIDIA GPU. Only one such rig exists at a time.
    pub fn nvidia(options: DeviceOptions) -> Self {
        static COUNTERS: Mutex<()> = Mutex::new(());
        let turn = COUNTERS.lock().unwrap_or_else(PoisonError::into_inner);
        let sdk = Sdk::load().unwrap();
        let needs = vulkan::instance_requirements(Some(&sdk), vk::API_VERSION_1_3).unwrap();
        let adapter = Adapter::new(
            &InstanceOptions::default().device(DeviceChoice::Nvidia).extensions(needs.extensions),
        )
        .unwrap();
        let needs = unsafe {
            vulkan::device_requirements(
                Some(&sdk),
                &adapter.entry,
                &adapter.instance,
                adapter.physical,
            )
        }
        .unwrap();
        let gpu = adapter
            .open(
                &options
                    .extensions(needs.extensions)
                    .timeline_semaphore(needs.features.timeline_semaphore),
            )
            .unwrap();
        let mut rig = Self::new(gpu, Some(sdk), needs.features, Engine::Sampled);
        (rig.real_counters, rig._counters) = (true, Some(turn));
        rig
    }

    /// A counter engine on the fake library and its simulated GPU, validated.
    pub fn on_fake(fake: Fake, engine: Engine, options: DeviceOptions) -> Self {
        let sdk =
            unsafe { Sdk::load_from(fake.path()) }.expect("NVPERF_LIB names NVIDIA's library");
        let instance = InstanceOptions::default().device(DeviceChoice::Lavapipe).validation(true);
        let adapter = Adapter::new(&unsafe { instance.loader(fake.path()) }).unwrap();
        let Adapter { entry, instance, physical, .. } = &adapter;
        let needs =
            unsafe { vulkan::device_requirements(Some(&sdk), entry, instance, *physical) }.unwrap();
        let options = options.extensions(needs.extensions).timeline_semaphore(true);
        let mut rig = Self::new(adapter.open(&options).unwrap(), Some(sdk), needs.features, engine);
        (rig.real_counters, rig.fake) = (true, Some(Checked(fake)));
        rig
    }

    pub fn new(gpu: Gpu, sdk: Option<Sdk>, features: Features, engine: Engine) -> Self {
        let profiler = builder(&gpu).sdk(sdk.clone()).enabled(features).build().unwrap();
        let request = match engine {
            Engine::Timing => Request::timing(),
            _ => Request::metrics([GROUPS]).engine(engine),
        };
        let (ranges, _silence) = (profiler.ranges(), Silence(gpu.messages.clone()));
        Self {
            profiler,
            ranges,
            request,
            engine,
            real_counters: false,
            sdk,
            features,
            gpu,
            _silence,
            fake: None,
            _counters: None,
        }
    }

    /// How often to repeat a trial. The fake gives the same result each time.
    pub fn rounds(&self, on_a_gpu: usize) -> usize {
        if self.fake.is_some() { 1 } else { on_a_gpu }
    }

    /// Another profiler on the same device.
    pub fn builder(&self) -> ProfilerBuilder {
        builder(&self.gpu).sdk(self.sdk.clone()).enabled(self.features)
    }

    pub fn rebuild(&mut self, options: impl FnOnce(ProfilerBuilder) -> ProfilerBuilder) {
        self.profiler = options(self.builder()).build().unwrap();
        self.ranges = self.profiler.ranges();
    }

    /// Captures a frame of one command buffer.
    pub fn try_capture(
        &mut self,
        mut record: impl FnMut(Recorder, vk::CommandBuffer),
    ) -> Result<Capture, Failure> {
        let (gpu, ranges) = (&self.gpu, &self.ranges);
        let render = |frame: &Frame| {
            gpu.submit_and_wait(|commands| record(unsafe { ranges.on(frame, commands) }, commands))
                .unwrap()
        };
        unsafe { self.profiler.capture(&self.request, render) }
    }

    pub fn capture(&mut self, record: impl FnMut(Recorder, vk::CommandBuffer)) -> Capture {
        self.try_capture(record).unwrap()
    }

    /// Captures frames that `render` records and submits itself.
    pub fn capture_frames(
        &mut self,
        mut render: impl FnMut(&VulkanProfiler, &Ranges, &Frame),
    ) -> Capture {
        let ranges = &self.ranges;
        unsafe {
            self.profiler
                .capture_with(&self.request, |profiler, frame| render(profiler, ranges, frame))
        }
        .unwrap()
    }

    /// Runs one frame as a game does, measured or not.
    pub fn frame(&mut self, render: impl FnOnce(&Ranges, &Frame)) {
        let frame = unsafe { self.profiler.begin_frame() };
        render(&self.ranges, &frame);
        unsafe { self.profiler.end_frame(frame) };
    }

    /// Checks that a range was timed and, with real counters, counted exactly.
    #[track_caller]
    pub fn expect(&self, capture: &Capture, path: &str, groups: u64) {
        assert_eq!(capture.engine, self.engine);
        let range = capture.range(path).unwrap_or_else(|| panic!("no {path} in\n{capture}"));
        assert!(range.duration_ns().number().is_some(), "{range:?}");
        let value = range.value(GROUPS);
        if self.real_counters {
            assert_eq!(value.unwrap().exact(), Some(groups as f64), "{path} in\n{capture}");
        } else if self.engine != Engine::Timing {
            assert!(value.unwrap().number().is_some(), "{range:?}");
        }
    }

    /// Destroys the device, and counts the objects left on it. Validation may report nothing else.
    #[track_caller]
    pub fn close_and_count_leaks(mut self) -> usize {
        let messages = std::mem::take(&mut self._silence.0);
        drop(self);
        let messages = messages.take();
        assert!(messages.iter().all(|message| is_leak(message)), "{messages:#?}");
        messages.len()
    }
}

/// Whether validation says that an object outlived its device.
pub fn is_leak(message: &str) -> bool {
    message.contains("VUID-vkDestroyDevice-device")
}

pub fn builder(gpu: &Gpu) -> ProfilerBuilder {
    unsafe {
        VulkanProfiler::builder(
            &gpu.entry,
            &gpu.instance,
            gpu.physical,
            &gpu.device,
            gpu.queue,
            gpu.family,
        )
    }
}

/// Repeats `step` until it gives something, and fails rather than hang.
#[track_caller]
pub fn until<T>(mut step: impl FnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + Duration::from_secs(120);
    loop {
        if let Some(value) = step() {
            return value;
        }
        assert!(Instant::now() < deadline, "no progress");
        std::thread::sleep(Duration::from_micros(200));
    }
}

pub fn paths(capture: &Capture) -> Vec<String> {
    capture.ranges().map(|range| range.path()).collect()
}

/// The quality of a range's duration, and of each of its values.
pub fn qualities(capture: &Capture, path: &str) -> Vec<Quality> {
    let range = capture.range(path).unwrap_or_else(|| panic!("no {path} in\n{capture}"));
    std::iter::once(range.duration_ns())
        .chain(range.values().map(|(_, value)| value))
        .map(|value| value.quality())
        .collect()
}

/// Work with a known number of workgroups, which needs no barrier of its caller.
pub struct Work(nvperf_scene::Workload, Gpu);

impl Work {
    pub fn new(gpu: &Gpu, groups: u32) -> Self {
        Self(gpu.tiny(groups).unwrap(), gpu.clone())
    }

    pub fn record(&self, commands: vk::CommandBuffer) {
        unsafe {
            self.0.record(commands);
            self.1.barrier(commands);
        }
    }

    pub fn in_range(&self, recorder: Recorder, commands: vk::CommandBuffer, name: &str) {
        let _scope = recorder.scope(name);
        self.record(commands);
    }
}
