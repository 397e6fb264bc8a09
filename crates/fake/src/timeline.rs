//! The simulated GPU: it runs one command after another, each in a fixed time.

use std::collections::HashMap;
use std::thread::{self, ThreadId};

use ash::vk;

use crate::state::{Outcome, State, rule};

const TIMESTAMP_NS: u64 = 650;
const BARRIER_NS: u64 = 3_000;
const LAUNCH_NS: u64 = 5_000;
const GROUP_NS: u64 = 20;
const DRAW_NS: u64 = 20_000;
const BETWEEN_SUBMISSIONS_NS: u64 = 10_000;

/// What the counters count. Times are in nanoseconds.
#[derive(Clone, Copy, Default)]
pub(crate) struct Counts {
    pub groups: f64,
    pub draws: f64,
    pub busy: f64,
    pub elapsed: f64,
}

impl Counts {
    pub fn plus(self, other: Self, weight: f64) -> Self {
        Self {
            groups: self.groups + weight * other.groups,
            draws: self.draws + weight * other.draws,
            busy: self.busy + weight * other.busy,
            elapsed: self.elapsed + weight * other.elapsed,
        }
    }
}

/// A dispatch or a draw, placed in time.
#[derive(Clone, Copy)]
pub(crate) struct Work {
    pub start: u64,
    pub end: u64,
    groups: u64,
    draws: u64,
}

impl Work {
    /// What was done between two times. Launches are spread evenly, and stay whole numbers.
    pub fn between(&self, from: u64, to: u64) -> Counts {
        let [from, to] = [from, to].map(|time| time.clamp(self.start, self.end) - self.start);
        let length = self.end - self.start;
        let share = |total: u64| (total * to / length - total * from / length) as f64;
        let (groups, draws) = (share(self.groups), share(self.draws));
        Counts { groups, draws, busy: (to - from) as f64, elapsed: 0.0 }
    }
}

#[derive(Clone)]
pub(crate) enum Command {
    Dispatch { groups: u64 },
    Draw,
    Barrier,
    Timestamp(vk::QueryPool, u32),
    Reset(vk::QueryPool, std::ops::Range<u32>),
    CopyTimestamp { pool: vk::QueryPool, query: u32, address: usize },
    Push(Vec<u8>),
    Pop,
}

pub(crate) struct Timeline {
    pub now: u64,
    pub recorded: HashMap<vk::CommandBuffer, Vec<Command>>,
    pub timestamps: HashMap<(vk::QueryPool, u32), u64>,
    pub bindings: HashMap<vk::Buffer, (vk::DeviceMemory, u64)>,
    pub mappings: HashMap<vk::DeviceMemory, u64>,
    queue_thread: Option<ThreadId>,
}

impl Default for Timeline {
    fn default() -> Self {
        // Like a real GPU's clock, it is too large for an f64 to hold exactly.
        let now = 1_700_000_000_000_000_001;
        let (recorded, timestamps, bindings, mappings) = Default::default();
        Self { now, recorded, timestamps, bindings, mappings, queue_thread: None }
    }
}

impl Timeline {
    pub fn record(&mut self, buffer: vk::CommandBuffer, command: Command) {
        self.recorded.entry(buffer).or_default().push(command);
    }

    pub fn copies_timestamps(&self, buffers: &[vk::CommandBuffer]) -> bool {
        let mut commands = buffers.iter().filter_map(|buffer| self.recorded.get(buffer)).flatten();
        commands.any(|command| matches!(command, Command::CopyTimestamp { .. }))
    }

    /// A queue is externally synchronised, and tests submit from one thread.
    pub fn check_queue_thread(&self) -> Outcome {
        let same = self.queue_thread.is_none_or(|owner| owner == thread::current().id());
        rule(same, "only the thread that submits may use the queue")
    }
}

impl State {
    pub(crate) fn submit(&mut self, buffers: &[vk::CommandBuffer]) {
        self.timeline.queue_thread = Some(thread::current().id());
        for buffer in buffers {
            for command in self.timeline.recorded.get(buffer).cloned().unwrap_or_default() {
                self.execute(command);
            }
        }
        // Long enough for the sample that holds the last command to end.
        let samples = self
            .sampler
            .as_ref()
            .map_or(0, |ring| (3 + self.settings.merged_intervals.max(1)) * ring.interval);
        self.idle(samples.max(BETWEEN_SUBMISSIONS_NS));
    }

    fn execute(&mut self, command: Command) {
        let now = self.timeline.now;
        let pass = self.range_profiler.as_mut().and_then(|session| session.open.as_mut());
        match command {
            Command::Dispatch { groups } => self.work(LAUNCH_NS + GROUP_NS * groups, groups, 0),
            Command::Draw => self.work(DRAW_NS, 0, 1),
            Command::Barrier => self.timeline.now += BARRIER_NS,
            Command::Timestamp(pool, query) => {
                self.timeline.timestamps.insert((pool, query), now);
                self.timeline.now += TIMESTAMP_NS;
            }
            Command::Reset(pool, queries) => {
                self.timeline.timestamps.retain(|(of, at), _| *of != pool || !queries.contains(at));
            }
            Command::CopyTimestamp { pool, query, address } => {
                let time = self.timeline.timestamps.get(&(pool, query));
                // SAFETY: Vulkan has the buffer outlive the submission, and it stays mapped.
                unsafe { (address as *mut [u64; 2]).write(time.map_or([0; 2], |time| [*time, 1])) };
            }
            Command::Push(name) => pass.into_iter().for_each(|pass| pass.push(&name, now)),
            Command::Pop => pass.into_iter().for_each(|pass| pass.pop(now)),
        }
    }

    fn work(&mut self, nanoseconds: u64, groups: u64, draws: u64) {
        let start = self.timeline.now;
        let work = Work { start, end: start + nanoseconds, groups, draws };
        self.timeline.now = work.end;
        if let Some(ring) = &mut self.sampler {
            ring.observe(work);
        }
        if let Some(pass) = self.range_profiler.as_mut().and_then(|session| session.open.as_mut()) {
            pass.observe(work);
        }
    }

    /// Brings the sampler up to the present.
    pub(crate) fn sample(&mut self) {
        if let Some(ring) = &mut self.sampler {
            ring.advance(self.timeline.now, self.settings.merged_intervals.max(1));
        }
    }
}
