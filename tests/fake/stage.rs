//! A small frame with known counts, on the fake library.

use std::sync::MutexGuard;

use nvperf::ash::vk;
use nvperf::sdk::NvidiaDevice;
use nvperf::vulkan::{self, Recorder};
use nvperf::{Capture, Engine, Failure, Request};
use nvperf_fake::{Fake, Fault, State};

use crate::common::{GROUPS, Rig, SECOND_PASS, Work, paths, until};

pub const COUNTER_ENGINES: [Engine; 2] = [Engine::Sampled, Engine::Native];

pub struct Scene {
    small: Work,
    large: Work,
}

impl Scene {
    pub fn record(&self, recorder: Recorder, commands: vk::CommandBuffer) {
        let _frame = recorder.scope("frame");
        self.small.in_range(recorder, commands, "small");
        self.large.in_range(recorder, commands, "large");
    }
}

pub struct Stage {
    pub scene: Scene,
    pub rig: Rig,
}

pub fn several_passes(engine: Engine) -> Request {
    let request = Request::metrics([GROUPS]).engine(engine);
    // The native engine already takes a pass for each nesting level.
    if engine == Engine::Sampled { request.metric(SECOND_PASS) } else { request }
}

impl Stage {
    pub fn new(engine: Engine) -> Self {
        Self::on(Fake::default(), engine)
    }

    pub fn on(fake: Fake, engine: Engine) -> Self {
        let rig = Rig::on_fake(fake, engine, Default::default());
        Self {
            scene: Scene { small: Work::new(&rig.gpu, 7), large: Work::new(&rig.gpu, 30_000) },
            rig,
        }
    }

    pub fn fake(&self) -> &Fake {
        &self.rig.fake.as_ref().unwrap().0
    }

    pub fn state(&self) -> MutexGuard<'static, State> {
        self.fake().state()
    }

    /// Makes the call after the next `skip` of `function` fail.
    pub fn fail(&self, function: &'static str, skip: usize, status: u32) {
        self.state().fault = Some(Fault { function: Some(function), skip, times: 1, status });
    }

    pub fn device(&self) -> NvidiaDevice {
        let (sdk, gpu) = (self.rig.sdk.as_ref().unwrap(), &self.rig.gpu);
        unsafe { vulkan::nvidia_device(sdk, &gpu.entry, &gpu.instance, gpu.physical, &gpu.device) }
            .unwrap()
    }

    /// Runs one frame as a game does.
    pub fn frame(&mut self) {
        let (gpu, scene) = (self.rig.gpu.clone(), &self.scene);
        self.rig.frame(|ranges, frame| {
            gpu.submit_and_wait(|cb| scene.record(unsafe { ranges.on(frame, cb) }, cb)).unwrap();
        });
    }

    /// Runs frames until `poll` gives something.
    pub fn next_result(&mut self) -> Result<Capture, Failure> {
        until(|| (self.frame(), self.rig.profiler.poll()).1)
    }

    pub fn next_live_frame(&mut self) -> Capture {
        until(|| self.rig.profiler.poll_live().or_else(|| (self.frame(), None).1))
    }

    pub fn try_capture(&mut self) -> Result<Capture, Failure> {
        self.rig.try_capture(|recorder, commands| self.scene.record(recorder, commands))
    }

    #[track_caller]
    pub fn expect_a_right_capture(&mut self) -> Capture {
        let capture = self.try_capture().unwrap();
        expect_right(&capture);
        capture
    }

    /// Checks that the profiler leaves nothing behind, and replaces it.
    #[track_caller]
    pub fn restart(&mut self) {
        self.rig.profiler.shutdown().unwrap();
        self.fake().assert_clean();
        self.rig.rebuild(|builder| builder);
    }
}

/// Checks a capture of the scene.
#[track_caller]
pub fn expect_right(capture: &Capture) {
    assert_eq!(paths(capture), ["frame", "frame/small", "frame/large"]);
    if capture.engine != Engine::Timing {
        let counts: Vec<_> = capture.ranges().map(|it| it.value(GROUPS).unwrap().exact()).collect();
        assert_eq!(counts, [30_007.0, 7.0, 30_000.0].map(Some), "{capture}");
    }
}
