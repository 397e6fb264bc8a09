//! What a profiler shares with its `Ranges`, frames and reusables.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use ash::vk;

use super::labels::DebugLabels;
use super::reusables::Reusables;
use crate::gpu::{CommandPool, Event, QueryAllocator, Queue, Sizes};
use crate::sdk::Refusal;
use crate::sync::Lock;
use crate::{Engine, Error, Result, command_log};

/// Which of a device's other queues stands for any that was not added.
pub(super) const UNKNOWN_QUEUE: usize = 0;

pub(super) struct Device {
    pub queries: Arc<QueryAllocator>,
    pub queue: Queue,
    pub labels: Option<DebugLabels>,
    pub reusables: Reusables,
    /// None after a shutdown.
    pub other_queues: Lock<Vec<Arc<OtherQueue>>>,
    /// Of each record of the last measured frame.
    pub sizes: Lock<Vec<Sizes>>,
}

/// A queue that ranges can be recorded for, beside the profiler's own.
pub(super) struct OtherQueue {
    pub about: command_log::Queue,
    pub has_timestamps: bool,
    /// For one that was added: its handle, the event that it has set, and what set that.
    pub added: Option<(vk::Queue, Event, CommandPool)>,
}

impl Device {
    pub fn new(queries: Arc<QueryAllocator>, queue: Queue, labels: Option<DebugLabels>) -> Self {
        // It may be any queue, so it is used only as all of them allow.
        let unknown = OtherQueue {
            about: command_log::Queue {
                number: u32::MAX,
                name: Some("other".into()),
                ..<_>::default()
            },
            has_timestamps: queue.gpu.facts.families.iter().all(|it| it.timestamp_valid_bits > 0),
            added: None,
        };
        let other_queues = Lock::new(vec![unknown.into()]);
        Self {
            queries,
            queue,
            labels,
            reusables: Reusables::default(),
            other_queues,
            sizes: Lock::default(),
        }
    }

    /// Gives its index.
    ///
    /// # Safety
    /// `handle` must be the device's and of `family`. No other thread may use it during this call,
    /// or during the shutdown.
    pub unsafe fn add_queue(&self, name: &str, handle: vk::Queue, family: u32) -> Result<usize> {
        let queue = Queue { handle, family, ..self.queue.clone() };
        if !queue.gpu.facts.can_profile(family) {
            return Err(Error::unsupported(Engine::Timing, Refusal::Queue));
        }
        let (event, mut pool) = (queue.gpu.event()?, CommandPool::new(&queue)?);
        // SAFETY: the command buffer is recording, and the caller has the queue.
        unsafe {
            queue.submit(&[pool.record(|device, it| event.record_set(device, it))?.0], None)
        }?;
        queue.gpu.has_compute_queue.fetch_or(!queue.can_draw(), Ordering::Relaxed);
        let mut all = self.other_queues.lock();
        let (about, added) =
            (queue.about(all.len() as u32, Some(name.into())), (handle, event, pool));
        all.push(OtherQueue { about, has_timestamps: true, added: Some(added) }.into());
        Ok(all.len() - 1)
    }

    /// Lets go of all that it holds on the closed device, and gives the queues that may use that.
    pub fn clear(&self) -> Vec<vk::Queue> {
        self.reusables.clear();
        let others = std::mem::take(&mut *self.other_queues.lock());
        let added = others.iter().filter_map(|it| Some(it.added.as_ref()?.0));
        added.chain([self.queue.handle]).collect()
    }
}
