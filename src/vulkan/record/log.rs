//! What one recorder did, kept as cheaply as possible. The worker makes a tree of it later.

use nvperf_core::internal::Event;

use super::labels::NativeLabels;
use crate::Error;

// Each thread writes its own log, so two must not share a cache line.
#[derive(Default)]
#[repr(align(128))]
pub(in crate::vulkan) struct Log {
    pub events: Vec<Event>,
    pub names: String,
    /// Queries reserved for this log and not yet used.
    pub(super) block: std::ops::Range<u32>,
    pub(super) block_size: u32,
    /// The id of the range that this log's outermost ranges belong to.
    pub parent: Option<u32>,
    pub other_queue: bool,
    pub dropped: u64,
    pub error: Option<Error>,
    pub(super) statistics_open: bool,
    pub(super) native: NativeLabels,
}

impl Log {
    /// Empties the log, and keeps its memory.
    pub(super) fn clear(&mut self) {
        self.events.clear();
        self.names.clear();
        self.native.clear();
        (self.block, self.block_size, self.dropped, self.error, self.statistics_open) =
            (0..0, 0, 0, None, false);
    }
}
