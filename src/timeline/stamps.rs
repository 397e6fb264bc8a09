//! What was read back of a frame's queries.

use crate::capture::{Reason, STATISTICS};

/// A count for each of [`STATISTICS`].
pub(crate) type Statistics = [Option<u64>; STATISTICS.len()];

/// One run of a boundary.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Stamp {
    /// Of its first and its last timestamp, or why there are none.
    pub ticks: Result<[u64; 2], Reason>,
    pub is_gap: bool,
}

/// One run of a command buffer.
pub(crate) struct Stamps {
    /// One for each boundary of its record.
    pub boundaries: Vec<Stamp>,
    /// It ran more than once in the frame, and these are its last results.
    pub ran_again: bool,
}

/// The profiler's own queries in a frame.
pub(crate) struct FrameStamps {
    /// Each timestamp of the boundary before the renderer's work.
    pub start: Vec<u64>,
    /// A gap right after that, with nothing between them.
    pub empty: Option<Stamp>,
    /// After the renderer's work.
    pub end: Stamp,
    /// Each pipeline-statistics query's counts.
    pub statistics: Vec<Statistics>,
}
