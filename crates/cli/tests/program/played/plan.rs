//! What a [random program](super::random) does on one device.

use nvperf::ash::vk::CommandBufferUsageFlags as Usage;
use rand::prelude::*;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Recording {
    EachFrame(Usage),
    Once(Usage),
}

/// What a submit waits for. The host signals it only after so many more submits.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Gate {
    None,
    Semaphore(usize),
    Event(usize),
    /// The end of the same frame on the first thread's queue.
    OtherQueue,
}

#[derive(Clone, Copy, Debug)]
pub struct Submit {
    pub groups: u32,
    pub recording: Recording,
    pub secondary: Option<Recording>,
    pub gate: Gate,
    pub is_submit2: bool,
}

#[derive(Clone, Copy, Debug)]
pub enum Wait {
    Semaphore,
    Poll,
    QueueIdle,
}

#[derive(Debug)]
pub struct Thread {
    pub submits: Vec<Submit>,
    pub wait: Wait,
    pub presents: bool,
    /// The frame before which it destroys its pool and its pipeline, and makes new ones.
    pub renewal: u64,
}

#[derive(Debug)]
pub struct Plan {
    pub threads: Vec<Thread>,
    pub frames: u64,
    /// The submits of one more frame, which is never finished.
    pub last_submits: usize,
    pub is_second_queue_compute: bool,
    pub is_live: bool,
}

fn pick<T: Copy>(random: &mut StdRng, all: &[T]) -> T {
    *all.choose(random).unwrap()
}

impl Plan {
    pub fn new(random: &mut StdRng, has_queues: bool) -> Self {
        use Recording::{EachFrame, Once};
        let (none, once, many) = (Usage::empty(), Usage::ONE_TIME_SUBMIT, Usage::SIMULTANEOUS_USE);
        let recordings =
            [EachFrame(once), EachFrame(once), EachFrame(none), Once(none), Once(many)];
        let submit = |random: &mut StdRng, is_second: bool| {
            let (recording, delay) = (pick(random, &recordings), random.random_range(0..3));
            let secondary = match recording {
                Once(usage) => Once(usage),
                EachFrame(_) => pick(random, &recordings),
            };
            let gate = match random.random_range(0..8) {
                0 | 1 => Gate::Semaphore(delay),
                2 if has_queues && recording != Once(many) => Gate::Event(delay),
                3 if has_queues && is_second => Gate::OtherQueue,
                _ => Gate::None,
            };
            let secondary = random.random_bool(0.3).then_some(secondary);
            let (groups, is_submit2) = (random.random_range(1..9), random.random());
            Submit { groups, recording, secondary, gate, is_submit2 }
        };
        let count = random.random_range(1..=2);
        let thread = |number| {
            let waits = [Wait::Semaphore, Wait::Poll, Wait::QueueIdle];
            Thread {
                submits: (0..random.random_range(1..=3))
                    .map(|_| submit(random, number > 0))
                    .collect(),
                wait: pick(random, &waits[..if has_queues || count == 1 { 3 } else { 2 }]),
                presents: has_queues && random.random(),
                renewal: random.random_range(0..80),
            }
        };
        Self {
            threads: (0..count).map(thread).collect(),
            frames: random.random_range(0..60),
            last_submits: random.random_range(0..3),
            is_second_queue_compute: random.random(),
            is_live: random.random_bool(0.25),
        }
    }
}
