//! Random safe calls on two profilers, between correct recording and submitting. Validation must
//! stay silent, and only what was held at a shutdown may be leaked.

use std::time::{Duration, Instant};

use nvperf::ash::vk;
use nvperf::vulkan::{Recorder, Reusable};
use nvperf::{Engine, Frame, Preset, Ranges, Request, VulkanProfiler};
use nvperf_fake::Fake;
use nvperf_scene::{CommandPool, Fence};
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use crate::common::{GROUPS, Rig, Work, until};

/// A safe call on one of the profilers, or `release`, which only needs the queue.
#[derive(Clone, Copy, Debug)]
enum Call {
    Request(Engine),
    StartLive,
    StopLive,
    Cancel,
    Release,
    Shutdown,
    Replace,
}

type CallOn = (usize, Call);

/// An index picks among the frames, ranges or reusables that exist. A call comes inside the range.
#[derive(Clone, Debug)]
enum Step {
    Call(CallOn),
    Begin { profiler: usize },
    Record { frame: Index, ranges: Index, call: Option<CallOn> },
    Submit { frame: Index, queue_range: Option<(usize, Option<CallOn>)> },
    End { frame: Index, by_the_other: bool },
    Drop { frame: Index },
    RecordReusable { ranges: Index, call: Option<CallOn> },
    SubmitReusable(Index),
    DropReusable(Index),
}

fn steps() -> impl Strategy<Value = Vec<Step>> {
    let call = || {
        let call = prop_oneof![
            6 => prop::sample::select(Engine::ALL).prop_map(Call::Request),
            2 => Just(Call::StartLive),
            1 => Just(Call::StopLive),
            1 => Just(Call::Cancel),
            1 => Just(Call::Release),
            1 => Just(Call::Shutdown),
            2 => Just(Call::Replace),
        ];
        (0..2_usize, call)
    };
    let (index, inside) = (any::<Index>, || prop::option::weighted(0.3, call()));
    let step = prop_oneof![
        3 => call().prop_map(Step::Call),
        5 => (0..2_usize).prop_map(|profiler| Step::Begin { profiler }),
        6 => (index(), index(), inside())
            .prop_map(|(frame, ranges, call)| Step::Record { frame, ranges, call }),
        3 => (index(), prop::option::of((0..2_usize, inside())))
            .prop_map(|(frame, queue_range)| Step::Submit { frame, queue_range }),
        5 => (index(), prop::bool::weighted(0.1))
            .prop_map(|(frame, by_the_other)| Step::End { frame, by_the_other }),
        1 => index().prop_map(|frame| Step::Drop { frame }),
        1 => (index(), inside()).prop_map(|(ranges, call)| Step::RecordReusable { ranges, call }),
        2 => index().prop_map(Step::SubmitReusable),
        1 => index().prop_map(Step::DropReusable),
    ];
    prop::collection::vec(step, 40..80)
}

struct OpenFrame {
    frame: Frame,
    profiler: usize,
    recorded: Vec<vk::CommandBuffer>,
}

struct Renderer {
    frames: Vec<OpenFrame>,
    reusables: Vec<(vk::CommandBuffer, Reusable)>,
    /// Those of every profiler so far, gone or not.
    ranges: Vec<Ranges>,
    profilers: [VulkanProfiler; 2],
    /// Nothing is waited for, so each call may meet pending work.
    pending: Vec<Fence>,
    pool: CommandPool,
    work: Work,
    /// Frames and reusables that are being recorded, and so are in neither list.
    in_hand: usize,
    may_leak: bool,
    rig: Rig,
}

fn take<T>(items: &mut Vec<T>, index: Index) -> Option<T> {
    (!items.is_empty()).then(|| items.remove(index.index(items.len())))
}

impl Renderer {
    fn new() -> Self {
        let rig = Rig::on_fake(Fake::default(), Engine::Sampled, Default::default());
        let mut profilers = [(); 2].map(|()| rig.builder().build().unwrap());
        profilers.iter_mut().for_each(|profiler| profiler.start_live(Request::timing()));
        Self {
            frames: Vec::new(),
            reusables: Vec::new(),
            ranges: profilers.iter().map(VulkanProfiler::ranges).collect(),
            profilers,
            pending: Vec::new(),
            pool: rig.gpu.command_pool().unwrap(),
            work: Work::new(&rig.gpu, 7),
            in_hand: 0,
            may_leak: false,
            rig,
        }
    }

    fn call(&mut self, (which, call): CallOn) {
        let profiler = &mut self.profilers[which];
        match call {
            Call::Request(engine) => {
                profiler.request_capture(Request::metrics([GROUPS]).engine(engine))
            }
            Call::StartLive => profiler.start_live(Preset::Live),
            Call::StopLive => profiler.stop_live(),
            Call::Cancel => profiler.cancel(),
            // It fails after a shutdown.
            Call::Release => _ = unsafe { profiler.release() },
            Call::Shutdown => profiler.shutdown().unwrap(),
            Call::Replace => {
                *profiler = self.rig.builder().build().unwrap();
                profiler.start_live(Request::timing());
                self.ranges.push(profiler.ranges());
            }
        }
        let is_held = self.in_hand + self.frames.len() + self.reusables.len() > 0;
        self.may_leak |= is_held && matches!(call, Call::Shutdown | Call::Replace);
    }

    fn record(&mut self, recorder: Recorder, commands: vk::CommandBuffer, call: Option<CallOn>) {
        let _scope = recorder.scope("outer");
        self.in_hand += 1;
        call.into_iter().for_each(|call| self.call(call));
        self.in_hand -= 1;
        self.work.in_range(recorder, commands, "inner");
    }

    fn submit(&mut self, commands: &[vk::CommandBuffer]) {
        self.pending.push(unsafe { self.rig.gpu.submit(commands) }.unwrap());
    }

    /// Gives the worker a moment to want the frame.
    fn begin(&mut self, profiler: usize) -> Frame {
        let (profiler, start) = (&mut self.profilers[profiler], Instant::now());
        loop {
            let frame = unsafe { profiler.begin_frame() };
            if frame.is_measured() || start.elapsed() > Duration::from_millis(30) {
                return frame;
            }
            std::thread::sleep(Duration::from_millis(1));
        }
    }

    /// `None` if there was nothing to do it to.
    fn step(&mut self, step: Step) -> Option<()> {
        match step {
            Step::Call(call) => self.call(call),
            Step::Begin { profiler } => {
                let frame = self.begin(profiler);
                self.frames.push(OpenFrame { frame, profiler, recorded: Vec::new() });
            }
            Step::Record { frame, ranges, call } => {
                let (mut open, ranges) = (take(&mut self.frames, frame)?, ranges.get(&self.ranges));
                let (ranges, commands) = (ranges.clone(), self.pool.primary().unwrap());
                self.record(unsafe { ranges.on(&open.frame, commands) }, commands, call);
                unsafe { self.rig.gpu.end(commands) }.unwrap();
                open.recorded.push(commands);
                self.frames.push(open);
            }
            Step::Submit { frame, queue_range } => {
                let mut open = take(&mut self.frames, frame)?;
                let push = |(which, _): (usize, _)| {
                    (which, unsafe { self.profilers[which].queue_push(&open.frame, "submit") })
                };
                let range = queue_range.map(push);
                self.submit(&std::mem::take(&mut open.recorded));
                self.frames.push(open);
                queue_range.and_then(|(_, call)| call).into_iter().for_each(|call| self.call(call));
                let (which, range) = range?;
                unsafe { self.profilers[which].queue_pop(&self.frames.last()?.frame, range) };
            }
            Step::End { frame, by_the_other } => {
                let OpenFrame { frame, profiler, recorded } = take(&mut self.frames, frame)?;
                self.submit(&recorded);
                unsafe { self.profilers[profiler ^ usize::from(by_the_other)].end_frame(frame) };
            }
            Step::Drop { frame } => drop(take(&mut self.frames, frame)),
            Step::RecordReusable { ranges, call } => unsafe {
                let (ranges, commands) = (ranges.get(&self.ranges), self.pool.primary().unwrap());
                let reusable = ranges.clone().reusable(commands, 2, |recorder| {
                    self.record(recorder, commands, call);
                });
                self.rig.gpu.end(commands).unwrap();
                self.reusables.push((commands, reusable.unwrap()));
            },
            Step::SubmitReusable(index) => {
                let reusable = take(&mut self.reusables, index)?;
                self.submit(&[reusable.0]);
                self.reusables.push(reusable);
            }
            Step::DropReusable(index) => drop(take(&mut self.reusables, index)),
        }
        Some(())
    }

    /// Lets go of everything in the right order, and gives the rig.
    fn finish(self) -> Rig {
        self.rig
    }
}

#[test]
fn safe_calls_never_break_what_was_recorded() {
    let config = Config {
        cases: 24,
        rng_seed: RngSeed::Fixed(2026),
        failure_persistence: None,
        // Runs depend on the worker's pace, so a shorter list may not fail again.
        max_shrink_iters: 0,
        ..Config::default()
    };
    let outcome = TestRunner::new(config).run(&steps(), |steps| {
        let mut renderer = Renderer::new();
        // However slow the machine is, each case starts with a measured frame of each profiler.
        for profiler in 0..2 {
            let frame = until(|| Some(renderer.begin(profiler)).filter(Frame::is_measured));
            renderer.frames.push(OpenFrame { frame, profiler, recorded: Vec::new() });
        }
        for step in steps {
            renderer.step(step);
        }
        let may_leak = renderer.may_leak;
        let leaks = renderer.finish().close_and_count_leaks();
        prop_assert!(may_leak || leaks == 0, "{leaks} objects were leaked");
        Ok(())
    });
    outcome.unwrap();
}
