//! A frame that the engine measures, while the program submits it.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Instant;

use super::device::{Device, Queue};
use super::names::key;
use super::recorder::Name;
use super::stream::Stream;
use super::submit::Submitted;
use super::unmeasured::Unmeasured;
use crate::engine::OpenFrame;
use crate::error::log_failure;
use crate::timeline;

/// A frame with more is given up: the program has stopped ending its frames.
const MOST_BUFFERS: usize = 1 << 16;

pub(super) struct Measurement {
    frame: OpenFrame,
    pub began: Instant,
    /// The profiler's own first.
    streams: Vec<(Arc<Queue>, Stream)>,
    gap_timestamps: u32,
    buffers: usize,
    /// It has a command buffer that was recorded for another frame, and may be recorded again.
    pub is_stale: bool,
}

impl Measurement {
    /// `None` if the frame is not measured.
    pub fn new(frame: OpenFrame, main: Arc<Queue>) -> Option<Self> {
        let gap_timestamps = frame.slot()?.spec().instrumentation.gap_timestamps;
        let streams = vec![(main, Stream::default())];
        Some(Self {
            frame,
            began: Instant::now(),
            streams,
            gap_timestamps,
            buffers: 0,
            is_stale: false,
        })
    }

    pub fn is_endless(&self) -> bool {
        self.buffers > MOST_BUFFERS
    }

    pub fn stream(&mut self, queue: &Arc<Queue>) -> &mut Stream {
        let at = self.streams.iter().position(|(known, _)| Arc::ptr_eq(known, queue));
        let at = at.unwrap_or_else(|| {
            self.streams.push((queue.clone(), Stream::default()));
            self.streams.len() - 1
        });
        &mut self.streams[at].1
    }

    /// Notes command buffers that have just been submitted.
    ///
    /// # Safety
    /// The caller must have the queue to itself.
    pub unsafe fn add(&mut self, device: &Device, queue: &Arc<Queue>, buffers: &[Submitted]) {
        let (is_main, gap_timestamps) =
            (Arc::ptr_eq(queue, &self.streams[0].0), self.gap_timestamps);
        let (stream, mut unfenced, mut is_stale) = (self.stream(queue), Vec::new(), false);
        for Submitted { handle, recorded, runs_again } in buffers {
            for part in [recorded].into_iter().chain(&recorded.secondaries) {
                let is_new = part.submits.load(Ordering::Relaxed) <= 1 && !part.summary.is_kept;
                let differs =
                    part.stamps.as_ref().is_some_and(|it| it.gap_timestamps != gap_timestamps);
                is_stale |=
                    is_new && (differs || part.summary.unmeasured.has(Unmeasured::RECORDED_EARLY));
            }
            if *runs_again {
                stream.add_work();
                stream.unmeasured |= Unmeasured::REPEATED;
                continue;
            }
            let name = || {
                let given = device.names().given(key(*handle));
                given.map_or(Name::Fixed("command buffer"), Name::Given)
            };
            let executions = stream.run(recorded, name);
            // Otherwise the frame's own fence covers it, or its next submit shows that it has ended.
            if !is_main || recorded.summary.is_simultaneous() {
                unfenced.extend_from_slice(executions);
            }
        }
        self.is_stale |= is_stale;
        self.buffers += buffers.len();
        if !unfenced.is_empty() {
            // SAFETY: passed on to the caller.
            let fence = unsafe { device.stock.fence_behind(queue.handle) };
            log_failure(
                fence.map(|fence| unfenced.iter().for_each(|it| _ = it.fence.set(fence.clone()))),
            );
        }
    }

    /// The frame with all that ran in it, and what has no range.
    pub fn finish(mut self, device: &Device, only_labels: bool) -> (OpenFrame, Unmeasured) {
        let with_buffers =
            only_labels && !self.streams.iter().any(|(_, stream)| stream.has_labels());
        let mut all = Unmeasured::default();
        for (index, (queue, stream)) in self.streams.into_iter().enumerate() {
            let other = (index > 0).then(|| {
                let name = device.names().given(key(queue.handle));
                let name = name
                    .unwrap_or_else(|| format!("queue {}.{}", queue.family, queue.index).into());
                timeline::Queue {
                    number: queue.number,
                    name: Some(name),
                    graphics: queue.can_draw,
                    drains: true,
                }
            });
            let (sequence, unmeasured) = stream.finish(other, with_buffers);
            self.frame.hand_in_sequence(sequence);
            all |= unmeasured;
        }
        (self.frame, all)
    }
}
