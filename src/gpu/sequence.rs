//! What an interceptor gives the engine: the ranges that one queue ran in a frame.

use std::sync::{Arc, Mutex, OnceLock};

use ash::vk;

use super::Stamps;
use crate::Result;
use crate::sync::lock;
use crate::timeline::{FIRST_OTHER_QUERY, Log, Mark, Readback};

/// How long to wait for a run that the frame's own queue says nothing about.
const WAIT_LIMIT_NS: u64 = 500_000_000;

type Timestamps = Vec<[[u64; 2]; 2]>;

/// One run of a command buffer's boundaries. The next run overwrites their queries, so whoever
/// submits that [reads](Self::read) this one first.
pub(crate) struct Execution {
    pub stamps: Arc<Stamps>,
    /// Behind it, unless its end is known otherwise.
    pub fence: OnceLock<Arc<vk::Fence>>,
    timestamps: Mutex<Option<Arc<Timestamps>>>,
}

impl Execution {
    pub fn new(stamps: Arc<Stamps>) -> Self {
        Self { stamps, fence: OnceLock::new(), timestamps: Mutex::default() }
    }

    /// Its timestamps; none if it does not end in time.
    ///
    /// # Safety
    /// The device must be alive. The run must have a fence, or have ended.
    pub unsafe fn read(&self) -> Result<Arc<Timestamps>> {
        let mut known = lock(&self.timestamps);
        if let Some(timestamps) = &*known {
            return Ok(timestamps.clone());
        }
        // SAFETY: passed on to the caller.
        let timestamps = unsafe {
            let wait = |fence: &Arc<vk::Fence>| {
                self.stamps.device().wait_for_fences(&[**fence], true, WAIT_LIMIT_NS)
            };
            if self.fence.get().map_or(Ok(()), wait).is_ok() {
                self.stamps.read()?
            } else {
                Vec::new()
            }
        };
        Ok(known.insert(Arc::new(timestamps)).clone())
    }
}

/// A log over the boundaries of many command buffers.
#[derive(Default)]
pub(crate) struct Sequence {
    pub log: Log,
    pub executions: Vec<Arc<Execution>>,
    /// For each mark of the log, its execution and its boundary there.
    sources: Vec<(u32, u32)>,
}

impl Sequence {
    /// A mark for the log. Each push needs its own, though several may stand for one boundary.
    pub fn mark(&mut self, execution: u32, boundary: u32) -> Mark {
        let offset = if self.log.queue.is_some() { FIRST_OTHER_QUERY } else { 0 };
        let first = offset + 2 * self.sources.len() as u32;
        self.sources.push((execution, boundary));
        let is_gap = self.executions[execution as usize].stamps.gap_timestamps > 0;
        Mark { first, last: first + u32::from(is_gap) }
    }

    /// # Safety
    /// As for [`Execution::read`].
    pub(super) unsafe fn read(&self) -> Result<Readback<'_>> {
        // SAFETY: passed on to the caller.
        let runs = self.executions.iter().map(|execution| unsafe { execution.read() });
        let runs = runs.collect::<Result<Vec<_>>>()?;
        let ends = |&(run, boundary): &(u32, u32)| {
            runs[run as usize].get(boundary as usize).copied().unwrap_or_default()
        };
        let timestamps = self.sources.iter().flat_map(ends).collect();
        let readback = Readback {
            logs: std::slice::from_ref(&self.log),
            instrumented: true,
            ..Readback::default()
        };
        Ok(match self.log.queue {
            Some(_) => Readback { other_timestamps: timestamps, ..readback },
            None => Readback { timestamps, ..readback },
        })
    }
}
