//! Reading a session's samples in order, a chunk at a time.

use std::ops::Range;
use std::time::Duration;

use crate::Result;
use crate::metrics::sampler::{Chunk, SamplerSession, Stop};
use crate::metrics::{CounterData, MetricsConfig, PassPlan};
use crate::sdk::NvidiaDevice;

/// How often to look again for samples that have not reached the record buffer yet.
const LATE_SAMPLE_TRIES: u32 = 6;

/// A decode takes 0.26 ms before its first sample, so while the sampler runs each one takes up to
/// so many samples of later frames too.
const READ_AHEAD: u64 = 128;

/// Samples of one image, by index and span.
pub(super) type Batch = [(usize, Range<u64>)];

/// What reading one frame's samples found.
#[derive(Default)]
pub(super) struct Coverage {
    /// The time that they cover without a hole.
    pub span: Range<u64>,
    pub merged_samples: u64,
    longest_sample_ns: u64,
    pub damaged: bool,
}

impl Coverage {
    pub fn covers(&self, span: &Range<u64>) -> bool {
        self.span.start <= span.start && span.end <= self.span.end
    }
}

pub(super) struct SampleStream {
    chunk: Chunk,
}

impl SampleStream {
    pub fn new(device: &NvidiaDevice, config: &MetricsConfig) -> Result<Self> {
        Ok(Self { chunk: Chunk::new(device, config)? })
    }

    /// An image of the stream's device and counters.
    pub fn data(&self) -> &CounterData {
        &self.chunk.data
    }

    /// Drops every unread sample, and readies the session for a pass with the stream's layout.
    pub fn configure(&mut self, session: &mut SamplerSession, plan: &PassPlan) -> Result<()> {
        self.chunk.clear()?;
        session.configure(&plan.config, plan.index)
    }

    /// Samples the stream's own config afresh.
    pub fn restart(&mut self, session: &mut SamplerSession) -> Result<()> {
        self.chunk.clear()?;
        session.configure(&self.chunk.data.config, 0)?;
        session.start()
    }

    /// Gives `take` the samples that touch `span`. The last one stays unread, as the next frame
    /// may share it.
    pub fn read(
        &mut self,
        session: &mut SamplerSession,
        span: &Range<u64>,
        mut take: impl FnMut(&CounterData, &Batch) -> Result<()>,
    ) -> Result<Coverage> {
        let (chunk, mut coverage, mut batch, mut tries) =
            (&mut self.chunk, Coverage::default(), Vec::new(), 0);
        loop {
            batch.clear();
            let done = next_samples(chunk, span, &mut coverage.span, &mut batch)?;
            take(&chunk.data, &batch)?;
            let lengths = batch.iter().map(|(_, sample)| sample.end - sample.start);
            coverage.longest_sample_ns = lengths.fold(coverage.longest_sample_ns, u64::max);
            if done || coverage.damaged || tries == LATE_SAMPLE_TRIES {
                session.measured(if coverage.merged_samples > 0 {
                    0
                } else {
                    coverage.longest_sample_ns
                });
                return Ok(coverage);
            }
            if chunk.full {
                chunk.clear()?;
            }
            let ahead = if session.is_sampling() { READ_AHEAD } else { 2 };
            let end = span.end + ((ahead * session.interval_ns) << tries);
            let decoded = session.decode(chunk, span.start..end)?;
            coverage.merged_samples += decoded.merged_samples;
            coverage.damaged = decoded.stop == Stop::Damaged;
            if chunk.next >= chunk.data.len() {
                if decoded.stop == Stop::NoMoreRecords {
                    std::thread::sleep(Duration::from_nanos(
                        session.interval_ns.min(1_000_000) << tries,
                    ));
                }
                tries += 1;
            }
        }
    }
}

/// Moves the chunk's unread samples that touch `span` into `batch`. True once it is covered, or
/// cannot be.
fn next_samples(
    chunk: &mut Chunk,
    span: &Range<u64>,
    covered: &mut Range<u64>,
    batch: &mut Vec<(usize, Range<u64>)>,
) -> Result<bool> {
    while chunk.next < chunk.data.len() {
        if let Some(sample) =
            chunk.data.sample_time(chunk.next)?.filter(|sample| sample.end > span.start)
        {
            if covered.is_empty() {
                *covered = sample.start..sample.start;
            }
            if sample.start >= span.end || sample.start > covered.end {
                return Ok(true);
            }
            covered.end = sample.end;
            batch.push((chunk.next, sample));
            if covered.end >= span.end {
                return Ok(true);
            }
        }
        chunk.next += 1;
    }
    Ok(false)
}
