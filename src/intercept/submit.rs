//! Getting the boundaries of submitted command buffers ready to run.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use ash::vk;

use super::buffers::Buffer;
use super::hash::HandleMap;
use super::recorder::Recorded;
use crate::error::log_failure;
use crate::sync::lock;

pub(super) struct Submitted {
    pub handle: vk::CommandBuffer,
    pub recorded: Arc<Recorded>,
    /// It comes again later in the same call.
    pub runs_again: bool,
}

/// The command buffers of one call.
#[derive(Default)]
pub(super) struct Submission {
    pub buffers: Vec<Submitted>,
    /// Ours: each with its batch, and the position there that it goes before.
    preambles: Vec<(usize, usize, vk::CommandBuffer)>,
}

impl Submission {
    /// # Safety
    /// The command buffers must be about to be submitted, as batch number `batch`.
    pub unsafe fn add_batch(
        &mut self,
        batch: usize,
        handles: impl Iterator<Item = vk::CommandBuffer>,
    ) {
        // Nothing may come between a suspended render pass and its resumption.
        let (first, mut before) = (self.preambles.len(), 0);
        for (position, handle) in handles.enumerate() {
            // SAFETY: passed on to the caller.
            let Some(recorded) = (unsafe { Buffer::of(handle).and_then(|it| it.recorded()) })
            else {
                continue;
            };
            let follows_suspension =
                self.buffers.last().is_some_and(|it| it.recorded.summary.suspends);
            if !recorded.summary.resumes && !follows_suspension {
                before = position;
            }
            for part in [&recorded].into_iter().chain(&recorded.secondaries) {
                let is_first_run = part.submits.fetch_add(1, Ordering::Relaxed) == 0;
                let Some(stamps) = &part.stamps else { continue };
                if let Some(last) = std::mem::take(&mut *lock(&part.last_run)).upgrade() {
                    // SAFETY: it has a fence, or else Vulkan requires that it has ended by now.
                    log_failure(unsafe { last.read() });
                }
                // Between two buffers it would add to a label that spans them. Only a buffer that
                // may have run earlier in the batch needs it there.
                let before = if part.summary.is_simultaneous() { before } else { 0 };
                let preambles = stamps.preambles(is_first_run);
                self.preambles.extend(preambles.map(|preamble| (batch, before, preamble)));
            }
            self.buffers.push(Submitted { handle, recorded, runs_again: false });
        }
        self.preambles[first..].sort_by_key(|&(_, before, _)| before);
    }

    pub fn find_repeats(&mut self) {
        let (mut later, buffers) = (HandleMap::default(), self.buffers.iter_mut().rev());
        for buffer in buffers.filter(|it| it.recorded.summary.is_simultaneous()) {
            buffer.runs_again = later.insert(buffer.handle, ()).is_some();
        }
    }

    pub fn launches(&self) -> u64 {
        self.buffers.iter().map(|buffer| buffer.recorded.summary.launches).sum()
    }

    pub fn is_unchanged(&self) -> bool {
        self.preambles.is_empty()
    }

    /// A batch's entries with ours among them. `entry` makes one for a command buffer.
    pub fn with_preambles<T: Copy>(
        &self,
        batch: usize,
        own: &[T],
        entry: impl Fn(vk::CommandBuffer) -> T,
    ) -> Vec<T> {
        let first = self.preambles.partition_point(|it| it.0 < batch);
        let mut preambles =
            self.preambles[first..].iter().take_while(|it| it.0 == batch).peekable();
        let mut all = Vec::new();
        for (position, &own) in own.iter().enumerate() {
            while let Some(&(.., preamble)) = preambles.next_if(|it| it.1 == position) {
                all.push(entry(preamble));
            }
            all.push(own);
        }
        all
    }
}
