//! One pass of the range profiler: the ranges of one nesting level, in the order they ran.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;

use crate::counts::{Count, Counts, Work};

/// Bytes of trace that a range takes beside its name.
pub(crate) const RANGE_TRACE_BYTES: usize = 64;

/// Each name, with the number of earlier siblings that have it too.
pub(crate) type Path = Vec<(Vec<u8>, usize)>;

/// A config image, which stays in the caller's memory while the library uses it.
pub(crate) struct Config {
    pub address: usize,
    pub bytes: Vec<u8>,
    pub passes: usize,
    pub levels: std::ops::RangeInclusive<usize>,
}

pub(crate) struct Pass {
    pub config: Arc<Config>,
    pub index: usize,
    pub level: usize,
    pub ranges: Vec<(Path, Counts)>,
    pub trace_bytes: usize,
    /// The service thread has seen the pass end.
    pub serviced: bool,
    stack: Path,
    /// How often each name has come under the root, and under each open range.
    siblings: Vec<HashMap<Vec<u8>, usize>>,
    start: u64,
    counts: Counts,
}

impl Pass {
    pub fn new(config: Arc<Config>, index: usize, level: usize) -> Self {
        let (ranges, stack, siblings, counts) = Default::default();
        Self {
            config,
            index,
            level,
            ranges,
            trace_bytes: 0,
            serviced: false,
            stack,
            siblings,
            start: 0,
            counts,
        }
    }

    pub fn is_last(&self) -> bool {
        self.index + 1 == self.config.passes && self.level == *self.config.levels.end()
    }

    pub fn push(&mut self, name: &[u8], now: u64) {
        self.trace_bytes += RANGE_TRACE_BYTES + name.len();
        self.siblings.resize_with(self.stack.len() + 1, HashMap::new);
        let earlier = self.siblings[self.stack.len()].entry(name.to_vec()).or_default();
        self.stack.push((name.to_vec(), std::mem::replace(earlier, *earlier + 1)));
        if self.stack.len() == self.level {
            (self.start, self.counts) = (now, Counts::default());
        }
    }

    pub fn observe(&mut self, work: Work) {
        self.counts = self.counts.plus(work.counts, 1.0);
    }

    pub fn pop(&mut self, now: u64) {
        if self.stack.len() == self.level {
            let counts = self.counts.with(Count::Elapsed, now - self.start);
            self.ranges.push((self.stack.clone(), counts));
        }
        self.stack.pop();
        self.siblings.truncate(self.stack.len() + 1);
    }
}

pub(crate) struct Session {
    pub queue: usize,
    pub trace_buffers: usize,
    pub trace_bytes: usize,
    pub max_ranges: usize,
    /// The config, and the pass and nesting level that come next.
    pub next: Option<(Arc<Config>, usize, usize)>,
    pub open: Option<Pass>,
    pub undecoded: VecDeque<Pass>,
}

impl Session {
    pub fn needs_service(&self) -> bool {
        self.undecoded.iter().any(|pass| !pass.serviced)
    }
}
