//! The newest live frame, shaped for an overlay.

use super::{Engine, FrameTimes, Limiter, Quality, Value, Verdict};

/// The newest live frame, with each range's recent history. It displays as a table.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Overview {
    /// The engine that measured it.
    pub engine: Engine,
    /// The frame as a whole.
    pub frame: FrameTimes,
    /// Its ranges, depth first, siblings in the order that they ran.
    pub rows: Vec<Row>,
}

/// One range of an [`Overview`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Row {
    /// The name that it was pushed with.
    pub name: String,
    /// How many ancestors it has.
    pub depth: usize,
    /// Its GPU time in this frame.
    pub duration_ns: Value,
    /// Its GPU time in the last 120 frames that it ran in.
    pub recent: Option<Recent>,
    /// The unit that limits it, and that unit's percent of peak.
    pub verdict: Verdict,
    /// How far the verdict can be trusted.
    pub quality: Quality,
    /// In a close call, the limiter that fits about as well.
    pub close_second: Option<Limiter>,
}

/// Rolling statistics of a range's duration.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Recent {
    /// How many frames they are of.
    pub frames: usize,
    /// The mean.
    pub mean_ns: f64,
    /// The 50th percentile.
    pub median_ns: f64,
    /// The 95th percentile.
    pub p95_ns: f64,
    /// The 99th percentile.
    pub p99_ns: f64,
}
