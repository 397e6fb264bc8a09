//! A device made through `intercept::entry`, and the plain Vulkan that the cases speak.

use std::ffi::CString;
use std::sync::{Mutex, MutexGuard, PoisonError};

use nvperf::ash::{Entry, ext, vk};
use nvperf::intercept::{self, FrameEnd, Options, Profiler};
use nvperf::{Capture, Engine, Request, Sdk};
use nvperf_fake::Fake;
use nvperf_scene::{Adapter, CommandPool, DeviceChoice, DeviceOptions, Gpu, InstanceOptions};

use crate::common::{Checked, GROUPS, Silence, until};

#[derive(Clone, Copy, PartialEq)]
pub enum Machine {
    Lavapipe,
    Fake,
    Nvidia,
}

pub struct Program {
    pub machine: Machine,
    pub profiler: Profiler,
    pub labels: ext::debug_utils::Device,
    pub gpu: Gpu,
    _silence: Silence,
    pub fake: Option<Checked>,
    _counters: Option<MutexGuard<'static, ()>>,
}

pub fn manual() -> Options {
    Options::default().frame_end(FrameEnd::Manual)
}

impl Program {
    pub fn new(machine: Machine, options: Options) -> Self {
        Self::through(intercept::entry, machine, options)
    }

    pub fn through(entry: fn(&Entry) -> Entry, machine: Machine, options: Options) -> Self {
        static COUNTERS: Mutex<()> = Mutex::new(());
        // An instance gets the loader of the latest `entry`.
        static LOADER: Mutex<()> = Mutex::new(());
        let is_real = machine == Machine::Nvidia;
        let _counters = is_real.then(|| COUNTERS.lock().unwrap_or_else(PoisonError::into_inner));
        let fake = (machine == Machine::Fake).then(|| Checked(Fake::default()));
        let mut instance = InstanceOptions::default()
            .device(if is_real { DeviceChoice::Nvidia } else { DeviceChoice::Lavapipe })
            .extensions([ext::debug_utils::NAME])
            .validation(!is_real)
            .through(entry);
        let mut sdk = is_real.then(|| Sdk::load().unwrap());
        if let Some(Checked(fake)) = &fake {
            sdk = Some(unsafe { Sdk::load_from(fake.path()) }.unwrap());
            instance = unsafe { instance.loader(fake.path()) };
        }
        let turn = LOADER.lock().unwrap_or_else(PoisonError::into_inner);
        let adapter = Adapter::new(&instance).unwrap();
        drop(turn);
        let features = DeviceOptions::default().multiview(true).dynamic_rendering(true);
        let features = features
            .synchronization2(true)
            .timeline_semaphore(true)
            .pipeline_statistics(true)
            .module_identifiers(is_real)
            .async_queues(true);
        let gpu = adapter.open(&features).unwrap();
        Self {
            machine,
            profiler: Profiler::new(gpu.device.handle(), options.sdk(sdk)).unwrap(),
            labels: ext::debug_utils::Device::new(&gpu.instance, &gpu.device),
            _silence: Silence(gpu.messages.clone()),
            gpu,
            fake,
            _counters,
        }
    }

    pub fn has_counters(&self) -> bool {
        self.machine != Machine::Lavapipe
    }

    pub fn request(&self, metrics: &[&str]) -> Request {
        if self.has_counters() { Request::metrics(metrics.to_vec()) } else { Request::timing() }
    }

    pub fn capture(&self, frame: impl FnMut()) -> Capture {
        self.capture_of(&[GROUPS], frame)
    }

    pub fn capture_of(&self, metrics: &[&str], mut frame: impl FnMut()) -> Capture {
        self.profiler.request_capture(self.request(metrics));
        let capture = until(|| {
            frame();
            self.profiler.end_frame();
            self.profiler.poll()
        });
        capture.unwrap()
    }

    /// Checks the path of every range and, where there are counters, its count.
    #[track_caller]
    pub fn expect_of(&self, capture: &Capture, metric: &str, expected: &[(&str, u64)]) {
        let paths: Vec<_> = expected.iter().map(|(path, _)| *path).collect();
        assert_eq!(crate::common::paths(capture), paths, "{capture}");
        assert_eq!(capture.engine == Engine::Sampled, self.has_counters());
        for (range, &(path, count)) in capture.ranges().zip(expected) {
            assert!(range.duration_ns().number().is_some(), "{path} in\n{capture}");
            if self.has_counters() {
                let value = range.value(metric).unwrap().exact();
                assert_eq!(value, Some(count as f64), "{path} in\n{capture}");
            }
        }
    }

    #[track_caller]
    pub fn expect(&self, capture: &Capture, expected: &[(&str, u64)]) {
        self.expect_of(capture, GROUPS, expected);
    }

    pub fn push(&self, commands: vk::CommandBuffer, name: &str) {
        let name = CString::new(name).unwrap();
        let label = vk::DebugUtilsLabelEXT::default().label_name(&name);
        unsafe { self.labels.cmd_begin_debug_utils_label(commands, &label) };
    }

    pub fn pop(&self, commands: vk::CommandBuffer) {
        unsafe { self.labels.cmd_end_debug_utils_label(commands) };
    }

    pub fn labelled(&self, commands: vk::CommandBuffer, name: &str, record: impl FnOnce()) {
        self.push(commands, name);
        record();
        self.pop(commands);
    }

    pub fn name(&self, object: impl vk::Handle, name: &str) {
        let name = CString::new(name).unwrap();
        let info = vk::DebugUtilsObjectNameInfoEXT::default().object_handle(object);
        unsafe { self.labels.set_debug_utils_object_name(&info.object_name(&name)) }.unwrap();
    }

    /// Records a command buffer of the scene's anew, with other flags than it gives.
    pub fn record_as(
        &self,
        commands: vk::CommandBuffer,
        flags: vk::CommandBufferUsageFlags,
        inheritance: vk::CommandBufferInheritanceInfo,
        record: impl FnOnce(vk::CommandBuffer),
    ) -> vk::CommandBuffer {
        let info =
            vk::CommandBufferBeginInfo::default().flags(flags).inheritance_info(&inheritance);
        unsafe { self.gpu.end(commands) }.unwrap();
        unsafe { self.gpu.device.begin_command_buffer(commands, &info) }.unwrap();
        record(commands);
        unsafe { self.gpu.end(commands) }.unwrap();
        commands
    }

    /// A primary command buffer for one submit.
    pub fn once(
        &self,
        pool: &CommandPool,
        record: impl FnOnce(vk::CommandBuffer),
    ) -> vk::CommandBuffer {
        let flags = vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT;
        self.record_as(pool.primary().unwrap(), flags, Default::default(), record)
    }

    pub fn submit(&self, buffers: &[vk::CommandBuffer]) {
        unsafe { self.gpu.submit(buffers) }.unwrap().wait().unwrap();
    }

    /// Records, submits and waits.
    pub fn run(&self, record: impl FnOnce(vk::CommandBuffer)) {
        let pool = self.gpu.command_pool().unwrap();
        self.submit(&[self.once(&pool, record)]);
    }

    /// A dispatch whose pipeline has that name.
    pub fn work(&self, name: &str, groups: u32) -> impl Fn(vk::CommandBuffer) + Sync + use<> {
        let (work, gpu) = (self.gpu.tiny(groups).unwrap(), self.gpu.clone());
        self.name(work.kernel().pipeline(), name);
        move |commands| unsafe {
            work.record(commands);
            gpu.barrier(commands);
        }
    }
}

/// What the capture lists as having no range.
pub fn unmeasured(capture: &Capture) -> String {
    capture.skipped.iter().map(|it| it.name.as_str()).collect::<Vec<_>>().join("; ")
}
