//! The recordings of a profiler's reusable command buffers, any of which may run in any frame.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use ash::vk;

use crate::Result;
use crate::gpu::{Gpu, Owned, Recording};
use crate::sync::lock;

#[derive(Default)]
struct Lists {
    held: Vec<Arc<Recording>>,
    /// Their `Reusable` is gone, but their last run may be pending.
    dropped: Vec<Arc<Recording>>,
    /// Dropped ones, and a fence behind their last run.
    draining: Option<(Owned<vk::Fence>, Vec<Arc<Recording>>)>,
}

#[derive(Default)]
pub(super) struct Repeating {
    lists: Mutex<Lists>,
    /// Spares an idle frame the lock.
    has_dropped: AtomicBool,
}

impl Repeating {
    pub fn add(&self, recording: Arc<Recording>) {
        lock(&self.lists).held.push(recording);
    }

    /// Notes that it will not be submitted again.
    pub fn retire(&self, recording: &Arc<Recording>) {
        let Lists { held, dropped, .. } = &mut *lock(&self.lists);
        dropped.extend(held.extract_if(.., |other| Arc::ptr_eq(other, recording)));
        self.has_dropped.store(true, Ordering::Relaxed);
    }

    /// Those that can run in the current frame, or may have.
    pub fn all(&self) -> Vec<Arc<Recording>> {
        let lists = lock(&self.lists);
        [&lists.held[..], &lists.dropped].concat()
    }

    /// Frees the retired ones that the GPU is done with. Never waits.
    ///
    /// # Safety
    /// The caller must have the queue to itself.
    #[inline]
    pub unsafe fn free_retired(&self, gpu: &Arc<Gpu>) -> Result<()> {
        if !self.has_dropped.load(Ordering::Relaxed) || !gpu.is_open() {
            return Ok(());
        }
        let Lists { dropped, draining, .. } = &mut *lock(&self.lists);
        // After a failure they wait for the next one to be retired, or for the shutdown.
        self.has_dropped.store(false, Ordering::Relaxed);
        if draining.as_ref().map_or(Ok(true), |(fence, _)| fence.wait(Duration::ZERO))? {
            *draining = None;
            if !dropped.is_empty() {
                let fence = gpu.fence()?;
                // SAFETY: passed on to the caller.
                unsafe { gpu.guard()?.submit(&[], *fence) }?;
                *draining = Some((fence, std::mem::take(dropped)));
            }
        }
        self.has_dropped.store(draining.is_some(), Ordering::Relaxed);
        Ok(())
    }

    /// Lets go of all of them. The device must be closed, so that none is destroyed yet.
    pub fn clear(&self) {
        *lock(&self.lists) = Lists::default();
    }
}
