//! What a command buffer holds, and the versions of it that can be submitted.
//!
//! One that runs once gets its boundaries in place. One that may be reused stays as the program
//! records it, and so costs nothing; measured frames submit a twin, which has the boundaries.

use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Weak};

use ash::vk;

use crate::command_log::{Record, Summary, Unmeasured};
use crate::gpu::{Execution, OPEN_GAP, PROBES, SPLITS, Timestamps, has_gaps};
use crate::sync::Lock;

/// The program's own command buffer or a twin, if it refers to our queries.
pub(super) struct Version {
    pub commands: vk::CommandBuffer,
    /// `None` if only secondary command buffers in it have boundaries.
    pub gap: Option<u32>,
    pub timestamps: Arc<Timestamps>,
    /// It must come before each run.
    pub preamble: Option<vk::CommandBuffer>,
}

/// The runs of a command buffer that may be reused.
#[derive(Default)]
pub(super) struct Runs {
    pub count: AtomicU32,
    /// The last measured one, until its frame is done with it.
    pub last: Lock<Weak<Execution>>,
}

#[derive(Default)]
pub(super) struct Contents {
    pub summary: Summary,
    pub usage: vk::CommandBufferUsageFlags,
    /// It goes on with a render pass that the one before it suspended; it ends with one suspended.
    pub resumes: bool,
    pub suspends: bool,
    pub record: Option<Arc<Record>>,
    pub versions: Vec<Version>,
    /// Why it has no boundaries, if that is not just that none were wanted.
    pub lack: Option<Unmeasured>,
    /// Its own unless it runs once, then those of the secondary command buffers in it.
    pub runs: Vec<Arc<Runs>>,
    /// It has twins for any frame, since it is expected to be reused.
    pub is_kept: bool,
    /// It was recorded while no frame was to be measured.
    pub is_old: bool,
    /// The least [`fixed_gap`](Self::fixed_gap) of the secondary command buffers in it.
    pub inner_gap: Option<u32>,
    /// A secondary command buffer in it was recorded for another frame.
    pub is_stale: bool,
}

impl Version {
    /// Whether its boundaries are gaps just if those of a frame with this gap are, and it has no
    /// more of them.
    pub fn suits(&self, gap: u32) -> bool {
        self.gap.is_some_and(|own| {
            has_gaps(own) == has_gaps(gap) && (own == gap || ![SPLITS, PROBES].contains(&own))
        })
    }
}

impl Runs {
    /// Its last measured run, if a new one would overwrite timestamps that nobody has read.
    pub fn unread(&self) -> Option<Arc<Execution>> {
        self.last.lock().upgrade().filter(|last| !last.is_read())
    }
}

impl Contents {
    pub fn runs_once(&self) -> bool {
        self.usage.contains(vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT)
    }

    pub fn is_simultaneous(&self) -> bool {
        self.usage.contains(vk::CommandBufferUsageFlags::SIMULTANEOUS_USE)
    }

    pub fn times_run(&self) -> u32 {
        let own = self.runs.first().filter(|_| !self.runs_once());
        own.map_or(0, |runs| runs.count.load(Ordering::Relaxed))
    }

    /// Whether the program's next recording of it could do better for a frame with this gap.
    pub fn is_stale_for(&self, gap: u32) -> bool {
        let fits =
            self.versions.iter().any(|it| it.gap == Some(gap) || self.is_kept && it.suits(gap));
        self.summary.has_work
            && self.lack.is_none()
            && self.times_run() == 0
            && (self.is_stale || !fits)
    }

    /// The longest gap that it has, if it is not recorded anew for each frame.
    pub fn fixed_gap(&self) -> Option<u32> {
        let is_fixed = self.is_kept && self.is_old || self.times_run() > 0;
        let gaps = self.versions.iter().filter_map(|it| it.gap).filter(|&gap| gap != OPEN_GAP);
        let own = gaps.filter(|&gap| has_gaps(gap) && is_fixed).max();
        own.into_iter().chain(self.inner_gap).min()
    }

    /// The version with boundaries that suits a frame with this gap best.
    pub fn best(&self, gap: u32, is_free: impl Fn(&Version) -> bool) -> Option<&Version> {
        let marked = self
            .versions
            .iter()
            .filter(|it| it.gap.is_some_and(|own| own != PROBES || own == gap) && is_free(it));
        marked.min_by_key(|it| (it.gap != Some(gap), !it.suits(gap), it.gap == Some(OPEN_GAP)))
    }

    /// The version that is the program's own command buffer.
    pub fn own(&self, handle: vk::CommandBuffer) -> Option<&Version> {
        self.versions.iter().find(|it| it.commands == handle)
    }
}
