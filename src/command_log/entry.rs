//! What happens on queues, in order.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::digest::Digest;
use super::record::{Record, Summary};
use super::unmeasured::Unmeasured;
use crate::capture::Rhythm;

/// Where commands ran.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Queue {
    /// Queues are listed by this. The profiler's own is 0.
    pub number: u32,
    /// `None` for the profiler's own.
    pub name: Option<Arc<str>>,
    /// Whether it is known to be able to draw.
    pub graphics: bool,
    /// Whether its gaps wait for the GPU to drain, and so part draws too.
    pub drains: bool,
}

/// One run of a command buffer. `T` has the timestamps of the record's boundaries.
pub(crate) struct Run<T> {
    /// `None` for the profiler's own.
    pub queue: Option<Queue>,
    /// `None` for work with no boundaries.
    pub recorded: Option<(Arc<Record>, T)>,
    /// It draws or dispatches, and has no boundaries to say when.
    pub is_hidden: bool,
    /// Set if the command buffer itself may be a range.
    pub name: Option<Arc<str>>,
}

/// One call that submits command buffers.
#[derive(Clone, Copy)]
pub(crate) struct Submit {
    /// By its [number](Queue::number).
    pub queue: u32,
    /// Of all its command buffers.
    pub summary: Summary,
}

pub(crate) enum Entry<T> {
    /// It follows the runs before it on its queue.
    Run(Run<T>),
    /// A run of which only its timestamps tell when it ran, and whether.
    Unordered(Run<T>),
    /// Comes after the runs of its command buffers, which only a measured frame lists.
    Submit(Submit),
    /// A queue's label begins (1) or ends (-1).
    Label(i32),
    /// A shader or a pipeline is being made, or has been.
    Compile { is_done: bool },
    /// Of this swapchain.
    Present(u64),
    /// `VK_EXT_frame_boundary`'s end of a frame.
    FrameBoundary,
    /// The host has waited for the GPU, or found it done.
    Wait,
    /// The program has called `end_frame`.
    EndFrame,
}

/// What an entry means for the frame in progress.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Outcome {
    Nothing,
    Ended,
    /// It is no frame after all.
    Broken,
    /// It is none, but the next entry begins one.
    Begins,
}

/// The entries of one frame.
pub(crate) struct Log<T> {
    pub entries: Vec<Entry<T>>,
    /// What it has that gets no range.
    pub unmeasured: BTreeSet<Unmeasured>,
    /// Its command buffers are ranges, unless it has labels.
    pub names_command_buffers: bool,
    /// It has a command buffer that was recorded for another frame, and will be recorded again.
    pub is_stale: bool,
    /// The shortest gap, in timestamps, of the command buffers that will not be recorded again.
    pub fixed_gap: Option<u32>,
    /// Frames come in kinds, and another is the one to measure.
    pub is_unusual: bool,
    pub rhythm: Rhythm,
}

impl<T> Default for Log<T> {
    fn default() -> Self {
        let (entries, unmeasured, names_command_buffers, is_stale, fixed_gap) = Default::default();
        let (is_unusual, rhythm) = Default::default();
        Self { entries, unmeasured, names_command_buffers, is_stale, fixed_gap, is_unusual, rhythm }
    }
}

impl<T> Log<T> {
    pub fn runs(&self) -> impl Iterator<Item = &Run<T>> {
        self.entries.iter().filter_map(|entry| match entry {
            Entry::Run(run) | Entry::Unordered(run) => Some(run),
            _ => None,
        })
    }

    /// Frames are alike if this is: their submits have the same commands and pipelines.
    pub fn signature(&self) -> Digest {
        self.entries.iter().fold(Digest::default(), |sum, entry| match entry {
            Entry::Submit(Submit { summary, .. }) if summary.has_work => {
                sum.plus(summary.signature)
            }
            _ => sum,
        })
    }
}
