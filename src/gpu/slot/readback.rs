//! Reading a finished frame's queries.

use super::Slot;
use crate::Result;
use crate::gpu::other_pool::OtherPool;
use crate::gpu::query_pool::QueryPool;
use crate::gpu::repeatable::last_run;
use crate::sync::lock;
use crate::timeline::{Readback, Timeline};

impl Slot {
    /// The frame's ranges.
    ///
    /// # Safety
    /// The frame must have ended, and the GPU must be done with it.
    pub unsafe fn read(&mut self) -> Result<Timeline> {
        // SAFETY: passed on to the caller.
        let copies = self.copies.as_ref().map(|copies| unsafe { copies.read() }).transpose()?;
        let mut copies = copies.as_deref().unwrap_or_default();
        let mut runs = Vec::new();
        for run in &self.runs {
            let (recording, queries) = (&run.recording, &run.recording.queries);
            let results = match &recording.results {
                Some(results) => copies.split_off(..results.len).and_then(last_run),
                None => Some((queries.timestamps.read_timestamps()?, false)),
            };
            let Some((timestamps, ran_again)) = results else { continue };
            let statistics = queries.statistics.as_ref().map(QueryPool::read_statistics);
            let other = queries.other.as_ref().map(OtherPool::wait);
            runs.push(Readback {
                logs: &recording.logs,
                queue: run.queue.clone(),
                timestamps,
                other_timestamps: other.transpose()?.unwrap_or_default(),
                statistics: statistics.transpose()?.unwrap_or_default(),
                instrumented: *recording.instrumentation() == self.spec.instrumentation,
                ran_again,
            });
        }
        #[cfg(feature = "intercept")]
        for sequence in &self.sequences {
            let _alive = self.gpu.guard()?;
            // SAFETY: the guard keeps the device alive, and the frame's own queue is done.
            runs.push(unsafe { sequence.read() }?);
        }
        let own = self.timestamps.read_timestamps()?;
        let (facts, marks) = (&self.gpu.facts, self.spec.marks());
        let usual_ns = *lock(&self.gpu.timestamp_ns);
        let timeline = Timeline::new(facts.clock(usual_ns), &facts.queue(), marks, own, &runs);
        let measured_ns = Some(timeline.timestamp_ns).filter(|&ns| ns > 0);
        *lock(&self.gpu.timestamp_ns) = usual_ns.into_iter().chain(measured_ns).min();
        self.release_recordings();
        Ok(timeline)
    }
}
