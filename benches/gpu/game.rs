//! A GPU-bound frame loop with three frames in flight.

use nvperf::Frame;
use nvperf_scene::{Frames, Workload};

use crate::common::Rig;
use crate::probes::SUBMIT_SECONDS;
use crate::support::seconds;

/// One call of the profiler on the render thread.
#[derive(Clone, Copy, Default)]
pub struct Call {
    pub name: &'static str,
    pub seconds: f64,
    /// The part of that in the driver's `vkQueueSubmit`.
    pub submit_seconds: f64,
}

pub struct Game {
    frames: Frames,
    work: Workload,
    passes: u32,
    /// Each pass lies in this many ranges.
    depth: u32,
    /// In `begin_frame` and `end_frame`, without their submits.
    pub own_seconds: f64,
    pub longest_call: Call,
    /// Those that were played, so a pass that starts over counts again.
    pub counter_frames: u32,
}

impl Game {
    /// A frame of `passes` dispatches with a barrier after each, lasting about `frame_ms`.
    pub fn new(rig: &mut Rig, passes: u32, depth: u32, frame_ms: f64) -> Self {
        let (frames, work) = (rig.gpu.frames(3).unwrap(), rig.gpu.fma(4096, 4000).unwrap());
        let mut game = Self {
            frames,
            work,
            passes,
            depth,
            own_seconds: 0.0,
            longest_call: Call::default(),
            counter_frames: 0,
        };
        for _ in 0..3 {
            let groups = game.work.groups() as f64 * frame_ms
                / game.frame_ms(rig, if frame_ms < 50.0 { 20 } else { 2 });
            game.frames.wait().unwrap();
            game.work = rig.gpu.fma(groups as u32, 4000).unwrap();
        }
        game
    }

    /// Times a call, and returns its seconds outside submits.
    pub fn call(&mut self, name: &'static str, call: impl FnOnce()) -> f64 {
        let submitted = SUBMIT_SECONDS.get();
        let (seconds, submit_seconds) = (seconds(call), SUBMIT_SECONDS.get() - submitted);
        if seconds > self.longest_call.seconds {
            self.longest_call = Call { name, seconds, submit_seconds };
        }
        seconds - submit_seconds
    }

    pub fn step(&mut self, rig: &mut Rig) {
        let mut frame = Frame::default();
        let begin = self.call("begin_frame", || frame = unsafe { rig.profiler.begin_frame() });
        self.counter_frames += u32::from(frame.pass().is_some());
        let record = |commands| unsafe {
            let recorder = rig.ranges.on(&frame, commands);
            for _ in 0..self.passes {
                let open: Vec<_> = (0..self.depth).map(|_| recorder.push("pass")).collect();
                self.work.record(commands);
                rig.gpu.barrier(commands);
                open.into_iter().rev().for_each(|id| recorder.pop(id));
            }
        };
        unsafe { self.frames.submit(record) }.unwrap();
        let end = self.call("end_frame", || unsafe { rig.profiler.end_frame(frame) });
        self.own_seconds += begin + end;
    }

    pub fn frame_ms(&mut self, rig: &mut Rig, frames: u32) -> f64 {
        (0..4).for_each(|_| self.step(rig));
        1e3 * seconds(|| (0..frames).for_each(|_| self.step(rig))) / f64::from(frames)
    }

    /// Starts live mode, and plays until its first frame has arrived.
    pub fn go_live(&mut self, rig: &mut Rig) {
        while rig.profiler.poll_live().is_some() {}
        rig.profiler.start_live(
            nvperf::Request::from(nvperf::Preset::Live).engine(nvperf::Engine::Sampled),
        );
        while rig.profiler.poll_live().is_none() {
            self.step(rig);
            rig.profiler.poll().transpose().unwrap();
        }
    }
}
