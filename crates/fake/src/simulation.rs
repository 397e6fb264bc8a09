//! The simulated GPU: each queue runs one command after another, each in a fixed time.
//!
//! Draws run behind the commands that follow them, until something drains the pipeline. Compute and
//! transfer queues run beside the graphics queues, which take turns with each other and with other
//! processes.

use ash::vk;

use crate::counts::{Count, Counts, Work};
use crate::governor::FULL_MHZ;
use crate::settings::Bursts;
use crate::state::State;
use crate::timeline::{Command, Lane, Queue};

const TIMESTAMP_NS: u64 = 650;
const BARRIER_NS: u64 = 3_000;
const EVENT_WAIT_NS: u64 = 325;
const LAUNCH_NS: u64 = 5_000;
const GROUP_NS: u64 = 20;
const DRAW_NS: u64 = 20_000;
const COPIED_BYTES_PER_NS: u64 = 50;
const LEAST_COPY_BYTES: u64 = 1 << 20;
const SWITCH_NS: u64 = 20_000;
const BETWEEN_SUBMISSIONS_NS: u64 = 10_000;

impl State {
    /// Says when the command buffers will be done.
    pub(crate) fn submit(&mut self, queue: Queue, buffers: &[vk::CommandBuffer]) -> u64 {
        let graphics_time = self.timeline.now;
        match queue {
            Queue::Main => {}
            Queue::SecondGraphics => self.switch_context(),
            _ => {
                self.timeline.now = graphics_time.max(*self.timeline.done.entry(queue).or_default())
            }
        }
        for buffer in buffers {
            for command in self.timeline.recorded.get(buffer).cloned().unwrap_or_default() {
                self.execute(queue, command);
            }
        }
        self.drain();
        let done = self.timeline.now;
        match queue {
            Queue::Main => self.wait_until(done),
            Queue::SecondGraphics => self.switch_context(),
            _ => {
                self.timeline.done.insert(queue, done);
                self.timeline.now = graphics_time;
            }
        }
        done
    }

    /// Lets time pass until the sample that holds `time` has ended.
    pub(crate) fn wait_until(&mut self, time: u64) {
        if self.settings.never_idles {
            return self.sample();
        }
        let intervals = 3 + self.settings.merged_intervals.max(1);
        let samples = self.sampler.as_ref().map_or(0, |ring| intervals * ring.interval);
        self.idle((time + samples.max(BETWEEN_SUBMISSIONS_NS)).saturating_sub(self.timeline.now));
    }

    fn execute(&mut self, queue: Queue, command: Command) {
        let (now, none) = (self.timeline.now, Counts::default());
        let pass = self.range_profiler.as_mut().and_then(|session| session.open.as_mut());
        let pass = pass.filter(|_| queue == Queue::Main);
        match command {
            Command::Dispatch { groups } => {
                let time = (LAUNCH_NS + GROUP_NS * groups) * FULL_MHZ / self.sm_mhz();
                let is_async =
                    queue == Queue::Compute && !self.settings.compute_queue_is_synchronous;
                let witness = if is_async { Count::AsyncCompute } else { Count::SyncCompute };
                let counts = none.with(Count::Groups, groups).with(Count::Busy, time);
                self.run(queue, time, counts.with(witness, time));
                (!self.settings.stays_at_idle_clock)
                    .then(|| self.governor.add_work(now..now + time));
            }
            Command::Draw { vertices, pixels } => {
                let start = now.max(self.timeline.drawn);
                let counts = none.with(Count::Vertices, vertices).with(Count::Pixels, pixels);
                let counts = counts.with(Count::Busy, DRAW_NS).with(Count::Drawing, DRAW_NS);
                self.timeline.drawn = start + DRAW_NS;
                self.observe(queue, Lane::Draws, Work { start, end: start + DRAW_NS, counts });
            }
            Command::Copy { bytes } if queue == Queue::Transfer => {
                let time = LAUNCH_NS + bytes / COPIED_BYTES_PER_NS;
                self.run(queue, time, none.with(Count::Copying, time));
            }
            // Small ones, such as the profiler's own, take no time.
            Command::Copy { bytes: ..LEAST_COPY_BYTES } => {}
            Command::Copy { bytes } => {
                let time = LAUNCH_NS + bytes / COPIED_BYTES_PER_NS;
                self.run(queue, time, none.with(Count::OwnCopying, time));
            }
            Command::Barrier => {
                self.drain();
                self.run(queue, BARRIER_NS, none);
            }
            Command::EndPass => self.drain(),
            Command::SetEvent(event) => _ = self.timeline.events.insert(event, queue),
            Command::WaitEvent(event) => {
                if self.timeline.events.get(&event) != Some(&queue) {
                    self.violations.push("a queue waits for an event that it has not set".into());
                }
                if !self.settings.event_wait_does_not_drain {
                    self.drain();
                }
                self.run(queue, EVENT_WAIT_NS, none);
            }
            Command::WaitForHost(_) => {}
            Command::Timestamp(pool, query) => {
                self.timestamps_written += 1;
                let time = now - now % self.settings.timestamp_step_ns.max(1);
                if self.timeline.timestamps.insert((pool, query), time).is_some() {
                    self.violations.push("a timestamp is written with no reset before it".into());
                }
                self.run(queue, TIMESTAMP_NS, none.with(Count::Timestamps, 1));
            }
            Command::Reset(pool, queries) => self.timeline.reset(pool, queries),
            Command::CopyTimestamp { pool, query, address } => {
                let time = self.timeline.timestamps.get(&(pool, query));
                // SAFETY: Vulkan has the buffer outlive the submission, and it stays mapped.
                unsafe { (address as *mut [u64; 2]).write(time.map_or([0; 2], |time| [*time, 1])) };
            }
            Command::Push(name) => {
                pass.into_iter().for_each(|pass| pass.push(&name, now));
            }
            Command::Pop => {
                let done = now.max(self.timeline.drawn);
                pass.into_iter().for_each(|pass| pass.pop(done));
            }
        }
    }

    fn drain(&mut self) {
        self.timeline.now = self.timeline.now.max(self.timeline.drawn);
    }

    /// Runs a command from now on. Other processes interrupt those of graphics queues.
    fn run(&mut self, queue: Queue, length: u64, counts: Counts) {
        let lane = match queue {
            Queue::Compute => Lane::Compute,
            Queue::Transfer => Lane::Transfer,
            _ => Lane::Graphics,
        };
        let bursts = self.settings.other_process.filter(|_| matches!(lane, Lane::Graphics));
        let mut done = 0;
        while done < length {
            let until_burst =
                bursts.map_or(u64::MAX, |it| it.period_ns - self.timeline.now % it.period_ns);
            let part = until_burst.min(length - done);
            self.advance(queue, lane, part, counts.part(done, done + part, length));
            done += part;
            if let Some(Bursts { length_ns, .. }) = bursts.filter(|_| part == until_burst) {
                let counts =
                    Counts::default().with(Count::Groups, 1000).with(Count::Busy, length_ns);
                self.switch_context();
                self.advance(Queue::SecondGraphics, lane, length_ns, counts);
                self.switch_context();
            }
        }
    }

    fn switch_context(&mut self) {
        let counts = Counts::default().with(Count::Switching, SWITCH_NS);
        self.advance(Queue::SecondGraphics, Lane::Graphics, SWITCH_NS, counts);
    }

    fn advance(&mut self, queue: Queue, lane: Lane, length: u64, counts: Counts) {
        let start = self.timeline.now;
        self.timeline.now += length;
        self.observe(queue, lane, Work { start, end: start + length, counts });
    }

    fn observe(&mut self, queue: Queue, lane: Lane, work: Work) {
        if let Some(ring) = &mut self.sampler {
            ring.observe(lane, work);
        }
        let pass = self.range_profiler.as_mut().and_then(|session| session.open.as_mut());
        pass.filter(|_| queue == Queue::Main).into_iter().for_each(|pass| pass.observe(work));
    }
}
