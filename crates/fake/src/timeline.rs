//! The simulated GPU's commands, queues and clock.

use std::collections::HashMap;
use std::thread::{self, ThreadId};

use ash::vk::{self, Handle};

use crate::outcome::{Outcome, rule};

/// Its handle is the real queue's, plus its number.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Queue {
    Main,
    SecondGraphics,
    Transfer,
    Compute,
}

impl Queue {
    /// The played queue, and the real one.
    pub fn of(handle: vk::Queue) -> (Self, vk::Queue) {
        let all = [Queue::Main, Queue::SecondGraphics, Queue::Transfer, Queue::Compute];
        (all[handle.as_raw() as usize % 4], vk::Queue::from_raw(handle.as_raw() / 4 * 4))
    }
}

#[derive(Clone)]
pub(crate) enum Command {
    Dispatch { groups: u64 },
    Draw { vertices: u64, pixels: u64 },
    Copy { bytes: u64 },
    Barrier,
    EndPass,
    SetEvent(vk::Event),
    WaitEvent(vk::Event),
    WaitForHost(vk::Event),
    Timestamp(vk::QueryPool, u32),
    Reset(vk::QueryPool, std::ops::Range<u32>),
    CopyTimestamp { pool: vk::QueryPool, query: u32, address: usize },
    Push(Vec<u8>),
    Pop,
}

/// Work in one lane is in order of time.
#[derive(Clone, Copy)]
pub(crate) enum Lane {
    Graphics,
    Draws,
    Compute,
    Transfer,
}

pub(crate) struct Timeline {
    /// The time of the graphics queues.
    pub now: u64,
    /// When the draws so far, and the work of the compute and transfer queues, will be done.
    pub drawn: u64,
    pub done: HashMap<Queue, u64>,
    pub recorded: HashMap<vk::CommandBuffer, Vec<Command>>,
    pub timestamps: HashMap<(vk::QueryPool, u32), u64>,
    /// When each submitted fence is signalled.
    pub fences: HashMap<vk::Fence, u64>,
    /// The queue that set each.
    pub events: HashMap<vk::Event, Queue>,
    pub bindings: HashMap<vk::Buffer, (vk::DeviceMemory, u64)>,
    pub mappings: HashMap<vk::DeviceMemory, u64>,
    pub queue_thread: Option<ThreadId>,
}

impl Default for Timeline {
    fn default() -> Self {
        // Like a real GPU's clock, it is too large for an f64 to hold exactly.
        let now = 1_700_000_000_000_000_001;
        let (done, recorded, timestamps, fences, events, bindings, mappings) = Default::default();
        Self {
            now,
            drawn: now,
            done,
            recorded,
            timestamps,
            fences,
            events,
            bindings,
            mappings,
            queue_thread: None,
        }
    }
}

impl Timeline {
    pub fn record(&mut self, buffer: vk::CommandBuffer, command: Command) {
        self.recorded.entry(buffer).or_default().push(command);
    }

    pub fn reset(&mut self, pool: vk::QueryPool, queries: std::ops::Range<u32>) {
        self.timestamps.retain(|(of, at), _| *of != pool || !queries.contains(at));
    }

    /// When the queue will have done its work so far.
    pub fn done(&self, queue: Queue) -> u64 {
        self.done.get(&queue).copied().unwrap_or_default()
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
