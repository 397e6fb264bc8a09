//! Reading a session's samples in order, a chunk at a time.

use std::collections::VecDeque;
use std::ops::Range;
use std::time::Duration;

use crate::Result;
use crate::metrics::{CounterData, MetricsConfig};
use crate::sdk::{Chunk, NvidiaDevice, SamplerSession, Stop};

/// How often to look again for samples that have not reached the record buffer yet.
const LATE_SAMPLE_TRIES: u32 = 6;
/// A drain stops after this many chunks, so that its caller stays responsive.
const CHUNKS_IN_A_DRAIN: usize = 16;
const ALL_TIME: Range<u64> = 1..u64::MAX / 2;

/// Samples of one image, by index and span.
pub(super) type Batch = [(usize, Range<u64>)];

/// What reading one frame's samples found.
#[derive(Default)]
pub(super) struct Coverage {
    /// The time that they cover without a hole.
    pub span: Range<u64>,
    pub merged_samples: u64,
    pub damaged: bool,
}

impl Coverage {
    pub fn covers(&self, span: &Range<u64>) -> bool {
        self.span.start <= span.start && span.end <= self.span.end
    }
}

pub(super) struct SampleStream {
    /// Full chunks that [`drain`](Self::drain) decoded ahead, oldest first.
    backlog: VecDeque<Chunk>,
    newest: Chunk,
    /// What the decoder has reported since the last read.
    merged_samples: u64,
    damaged: bool,
}

impl SampleStream {
    pub fn new(device: &NvidiaDevice, config: &MetricsConfig) -> Result<Self> {
        Ok(Self {
            backlog: VecDeque::new(),
            newest: Chunk::new(device, config)?,
            merged_samples: 0,
            damaged: false,
        })
    }

    /// An image of the stream's device and counters.
    pub fn data(&self) -> &CounterData {
        &self.newest.data
    }

    /// The size of one decoded sample.
    pub fn decoded_bytes(&self) -> u64 {
        (self.newest.data.image.len() as u64).div_ceil(self.newest.capacity.into())
    }

    /// Drops every unread sample, and samples one pass afresh.
    pub fn restart(&mut self, session: &mut SamplerSession, pass: usize) -> Result<()> {
        self.backlog.clear();
        self.newest.clear()?;
        (self.merged_samples, self.damaged) = (0, false);
        session.start(&self.newest.data.config, pass)
    }

    fn decode(&mut self, session: &mut SamplerSession, window: Range<u64>) -> Result<Stop> {
        let decoded = session.decode(&mut self.newest, window)?;
        self.merged_samples += decoded.merged_samples;
        self.damaged |= decoded.stop == Stop::Damaged;
        Ok(decoded.stop)
    }

    /// Empties the record buffer, and keeps at least the newest `keep` samples.
    pub fn drain(&mut self, session: &mut SamplerSession, keep: u64) -> Result<()> {
        for _ in 0..CHUNKS_IN_A_DRAIN {
            if self.newest.full {
                let enough = self.backlog.len() as u64 * u64::from(self.newest.capacity) >= keep;
                let empty = match enough.then(|| self.backlog.pop_front()).flatten() {
                    Some(mut oldest) => oldest.clear().map(|()| oldest)?,
                    None => Chunk::new(&session.device, &self.newest.data.config)?,
                };
                self.backlog.push_back(std::mem::replace(&mut self.newest, empty));
            }
            if self.damaged || self.decode(session, ALL_TIME)? != Stop::ChunkFull {
                break;
            }
        }
        Ok(())
    }

    /// Gives `take` the samples that touch `span`. The last one stays unread, as the next frame
    /// may share it.
    pub fn read(
        &mut self,
        session: &mut SamplerSession,
        span: &Range<u64>,
        mut take: impl FnMut(&CounterData, &Batch) -> Result<()>,
    ) -> Result<Coverage> {
        let (mut covered, mut batch, mut tries) = (0..0, Vec::new(), 0);
        loop {
            let chunk = self.backlog.front_mut().unwrap_or(&mut self.newest);
            batch.clear();
            let done = next_samples(chunk, span, &mut covered, &mut batch)?;
            take(&chunk.data, &batch)?;
            if !done && self.backlog.pop_front().is_some() {
                continue;
            } else if done || self.damaged || tries == LATE_SAMPLE_TRIES {
                let merged_samples = std::mem::take(&mut self.merged_samples);
                return Ok(Coverage { span: covered, merged_samples, damaged: self.damaged });
            }
            if self.newest.full {
                self.newest.clear()?;
            }
            let stop =
                self.decode(session, span.start..span.end + ((2 * session.interval_ns) << tries))?;
            if self.newest.next >= self.newest.data.len() {
                if stop == Stop::NoMoreRecords {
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
