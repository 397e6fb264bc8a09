//! The newest live frame, shaped for an overlay.

use std::sync::Arc;

use super::{Capture, Column, Engine, FrameTimes, Limiter, Quality, RangeData, Value, Verdict};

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
    /// This frame's value for each of the [columns](Self::columns), over all its outermost ranges
    /// on the profiler's queue. Counts add up, and percentages are weighted by time.
    pub values: Vec<Value>,
    /// The frame with no ranges or samples.
    pub(super) blank: Arc<Capture>,
}

impl Overview {
    /// The metrics of [`values`](Self::values) and of [`Row::values`].
    pub fn columns(&self) -> &[Column] {
        self.blank.columns()
    }

    /// The rows as a capture of their smoothed times and counters, for a steady
    /// [diagnosis](super::Range::diagnosis) or [totals](Capture::by_name). Its ranges are in the
    /// rows' order.
    pub fn smoothed(&self) -> Capture {
        let range = |row: &Row| RangeData {
            name: row.name.clone(),
            occurrence: row.occurrence,
            depth: row.depth as u32,
            parent: row.parent,
            queue: row.queue.clone(),
            command: None,
            pipelines: Vec::new(),
            pipeline_shares: Vec::new(),
            repeats_ns: Vec::new(),
            start_ns: row.start_ns,
            duration_ns: row.smoothed_ns,
            alone_ns: row.alone_ns,
            values: row.values.clone(),
        };
        let ranges = self.rows.iter().map(range).collect();
        Capture { frame: self.frame, ranges, ..Capture::clone(&self.blank) }
    }
}

/// One range of an [`Overview`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Row {
    /// The name that it was pushed with.
    pub name: String,
    /// Its [path](super::Range::path), which is the same in every frame. One of more than 2 KiB is
    /// cut at its start.
    pub path: Arc<str>,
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
    /// Its value for each of the [columns](Overview::columns), smoothed over about 16 frames.
    pub values: Vec<Value>,
    pub(super) smoothed_ns: Value,
    pub(super) alone_ns: Option<Value>,
    pub(super) occurrence: u32,
    pub(super) parent: Option<u32>,
    pub(super) queue: Option<Arc<str>>,
    pub(super) start_ns: Option<u64>,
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
