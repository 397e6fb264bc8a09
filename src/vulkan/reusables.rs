//! A profiler's reusable command buffers, any of which may run in any frame.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use crate::Result;
use crate::command_log::{Record, Run};
use crate::gpu::{Completion, Execution, Fence, Queue, ResultBuffer, Timestamps};
use crate::sync::{Lock, rank};

/// What was recorded into one.
pub(super) struct Recording {
    pub records: Vec<(Arc<Record>, Arc<Timestamps>)>,
    pub results: Arc<ResultBuffer>,
}

#[derive(Default)]
struct Lists {
    held: Vec<Arc<Recording>>,
    /// Their `Reusable` is gone, but their last run may be pending.
    dropped: Vec<Arc<Recording>>,
    /// Dropped ones, and a fence behind their last run.
    draining: Option<(Fence, Vec<Arc<Recording>>)>,
}

#[derive(Default)]
pub(super) struct Reusables {
    lists: Lock<Lists, { rank::RECORDERS }>,
    /// Spares an idle frame the lock.
    has_dropped: AtomicBool,
}

impl Reusables {
    pub fn add(&self, recording: Arc<Recording>) {
        self.lists.lock().held.push(recording);
    }

    /// Notes that it will not be submitted again.
    pub fn retire(&self, recording: &Arc<Recording>) {
        let Lists { held, dropped, .. } = &mut *self.lists.lock();
        dropped.extend(held.extract_if(.., |other| Arc::ptr_eq(other, recording)));
        self.has_dropped.store(true, Ordering::Relaxed);
    }

    /// Those that can run in the current frame, or may have.
    fn all(&self) -> Vec<Arc<Recording>> {
        let lists = self.lists.lock();
        [&lists.held[..], &lists.dropped].concat()
    }

    pub fn result_buffers(&self) -> Vec<Arc<ResultBuffer>> {
        self.all().iter().map(|it| it.results.clone()).collect()
    }

    /// Their results tell which of these took place.
    pub fn runs(&self) -> Vec<Run<Arc<Execution>>> {
        let mut runs = Vec::new();
        for recording in self.all() {
            runs.extend(recording.records.iter().map(|(record, timestamps)| {
                let completion = Completion::Copied(recording.results.clone());
                let execution = Execution::new(timestamps.clone(), completion);
                Run {
                    queue: None,
                    recorded: Some((record.clone(), execution)),
                    is_hidden: false,
                    name: None,
                }
            }));
        }
        runs
    }

    /// Frees the retired ones that the GPU is done with. Never waits.
    ///
    /// # Safety
    /// The caller must have the queue to itself.
    #[inline]
    pub unsafe fn free_retired(&self, queue: &Queue) -> Result<()> {
        if !self.has_dropped.load(Ordering::Relaxed) || !queue.gpu.is_open() {
            return Ok(());
        }
        let Lists { dropped, draining, .. } = &mut *self.lists.lock();
        // After a failure they wait for the next one to be retired, or for the shutdown.
        self.has_dropped.store(false, Ordering::Relaxed);
        if draining.as_ref().map_or(Ok(true), |(fence, _)| fence.wait(Duration::ZERO))? {
            *draining = None;
            if !dropped.is_empty() {
                let fence = Fence::new(&queue.gpu)?;
                // SAFETY: passed on to the caller.
                unsafe { queue.submit(&[], Some(&fence)) }?;
                *draining = Some((fence, std::mem::take(dropped)));
            }
        }
        self.has_dropped.store(draining.is_some(), Ordering::Relaxed);
        Ok(())
    }

    /// Lets go of all of them. The device must be closed, so that none is destroyed yet.
    pub fn clear(&self) {
        *self.lists.lock() = Lists::default();
    }
}
