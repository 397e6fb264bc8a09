//! What a feeder of ranges gives the engine.

use std::sync::Arc;

use super::buffer::HostBuffer;
use super::{Instrumentation, QueryLog};
use crate::timeline::{FIRST_OTHER_QUERY, Log, Queue};

/// The ranges that were recorded into some command buffers, and the queries that those write. It
/// belongs to no frame or thread, and must be kept for as long as they can run.
pub(crate) struct Recording {
    pub(super) queries: QueryLog,
    pub(super) logs: Vec<Log>,
    /// Where each run leaves its results, if it is [repeatable](super::Repeatable).
    pub(super) results: Option<HostBuffer>,
}

/// Says that a recording ran in the frame that this is handed in with. A repeatable one knows
/// whether it did, and may be listed in any case.
pub(crate) struct Run {
    pub recording: Arc<Recording>,
    /// `None` for the profiler's own.
    pub queue: Option<Queue>,
}

impl QueryLog {
    /// Ends a recording that runs at most once.
    pub fn finish(mut self) -> Recording {
        let logs: Vec<Log> = self.logs().map(std::mem::take).collect();
        if let Some(pool) = &mut self.other {
            let marks = logs.iter().filter(|log| log.queue.is_some()).flat_map(Log::marks);
            pool.expect(marks.filter_map(|(mark, _)| mark.last.checked_sub(FIRST_OTHER_QUERY)));
        }
        Recording { queries: self, logs, results: None }
    }
}

impl Recording {
    pub(super) fn instrumentation(&self) -> &Instrumentation {
        &self.queries.instrumentation
    }

    pub(super) fn uses_other_queues(&self) -> bool {
        self.logs.iter().any(|log| log.queue.is_some())
    }

    /// Gives the logs' memory back, so that later pushes need not allocate.
    pub(super) fn into_query_log(mut self) -> QueryLog {
        self.queries.logs().zip(self.logs).for_each(|(place, log)| *place = log);
        self.queries
    }
}
