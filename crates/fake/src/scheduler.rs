//! Keeping submissions back until what they wait for has been signalled.
//!
//! The real queue gets only those that can run to their end, so one played queue never blocks another.

use std::collections::{HashMap, HashSet};
use std::sync::{Condvar, LazyLock, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use ash::vk;

use crate::real::real;
use crate::state;
use crate::timeline::{Command, Queue};

/// A binary semaphore's value is ignored.
pub(crate) type Values = Vec<(vk::Semaphore, u64)>;

#[derive(Default)]
pub(crate) struct Batch {
    pub queue: vk::Queue,
    pub waits: Values,
    pub buffers: Vec<vk::CommandBuffer>,
    pub signals: Values,
    pub fence: vk::Fence,
}

/// Its lock also guards the real queue.
#[derive(Default)]
pub(crate) struct Scheduler {
    /// In the order that they were submitted.
    pub waiting: Vec<Batch>,
    pub timelines: HashMap<vk::Semaphore, u64>,
    /// The binary semaphores that are signalled, and the events that the host has set.
    binaries: HashSet<vk::Semaphore>,
    pub events: HashSet<vk::Event>,
}

static SCHEDULER: LazyLock<Mutex<Scheduler>> = LazyLock::new(Mutex::default);
static CHANGED: Condvar = Condvar::new();

pub(crate) fn lock() -> MutexGuard<'static, Scheduler> {
    SCHEDULER.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Makes a change, and runs all that it lets run.
pub(crate) unsafe fn update<T>(change: impl FnOnce(&mut Scheduler) -> T) -> T {
    let mut scheduler = lock();
    let value = change(&mut scheduler);
    while let Some(at) = (0..scheduler.waiting.len()).find(|&at| scheduler.can_run(at)) {
        let batch = scheduler.waiting.remove(at);
        scheduler.run(batch);
    }
    CHANGED.notify_all();
    value
}

/// `None` if the limit passes first.
pub(crate) fn wait_while(
    limit: Duration,
    is_waiting: impl Fn(&[Batch]) -> bool,
) -> Option<MutexGuard<'static, Scheduler>> {
    let waited = CHANGED.wait_timeout_while(lock(), limit, |it| is_waiting(&it.waiting));
    let (scheduler, result) = waited.unwrap_or_else(PoisonError::into_inner);
    (!result.timed_out()).then_some(scheduler)
}

impl Scheduler {
    fn can_run(&self, at: usize) -> bool {
        let batch = &self.waiting[at];
        let is_signalled = |(semaphore, value): &(_, u64)| match self.timelines.get(semaphore) {
            Some(reached) => reached >= value,
            None => self.binaries.contains(semaphore),
        };
        let recorded = &state::lock().timeline.recorded;
        let mut commands = batch.buffers.iter().filter_map(|it| recorded.get(it)).flatten();
        self.waiting[..at].iter().all(|earlier| earlier.queue != batch.queue)
            && batch.waits.iter().all(is_signalled)
            && !commands.any(|it| matches!(it, Command::WaitForHost(e) if !self.events.contains(e)))
    }

    unsafe fn run(&mut self, Batch { queue, waits, buffers, signals, fence }: Batch) {
        waits.iter().for_each(|(semaphore, _)| _ = self.binaries.remove(semaphore));
        for &(semaphore, value) in &signals {
            match self.timelines.get_mut(&semaphore) {
                Some(reached) => *reached = value,
                None => _ = self.binaries.insert(semaphore),
            }
        }
        let (played, queue) = Queue::of(queue);
        // The timeline writes at once, ahead of earlier submissions that may still read there.
        if state::lock().timeline.copies_timestamps(&buffers) {
            _ = real!(PFN_vkQueueWaitIdle)(queue);
        }
        let mut state = state::lock();
        let done = (!buffers.is_empty()).then(|| state.submit(played, &buffers));
        let done = done.unwrap_or_else(|| state.timeline.done(played));
        state.timeline.fences.insert(fence, done);
        drop(state);

        let [(waits, awaited), (signals, signalled)] =
            [waits, signals].map(|it| it.into_iter().unzip::<_, _, Vec<_>, Vec<_>>());
        let stages = vec![vk::PipelineStageFlags::ALL_COMMANDS; waits.len()];
        let mut values = vk::TimelineSemaphoreSubmitInfo::default()
            .wait_semaphore_values(&awaited)
            .signal_semaphore_values(&signalled);
        let mut info = vk::SubmitInfo::default()
            .wait_semaphores(&waits)
            .wait_dst_stage_mask(&stages)
            .command_buffers(&buffers)
            .signal_semaphores(&signals);
        if waits.iter().chain(&signals).any(|it| self.timelines.contains_key(it)) {
            info = info.push_next(&mut values);
        }
        real!(PFN_vkQueueSubmit)(queue, 1, &info, fence).result().expect("the real queue takes it");
    }
}
