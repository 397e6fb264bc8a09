//! The sampler's record buffer, in keep-oldest mode.

use std::collections::VecDeque;

use crate::counts::{Count, Counts, Work};
use crate::image::Record;
use crate::timeline::Lane;

pub(crate) struct Sample {
    pub record: Record,
    pub merged: bool,
}

#[derive(Default)]
pub(crate) struct Ring {
    pub interval: u64,
    /// In samples, as are the other sizes.
    pub capacity: usize,
    pub unread: VecDeque<Sample>,
    pub unacknowledged: usize,
    pub overflowed: bool,
    /// The last decode left its image with a sample that is not complete.
    pub has_begun_a_sample: bool,
    /// The pass that is programmed, and how many its config has.
    pub pass: Option<(usize, usize)>,
    /// That config's bit.
    pub config: u64,
    /// The time of the last trigger, while sampling.
    trigger: Option<u64>,
    work: [VecDeque<Work>; 4],
}

impl Ring {
    pub fn new(interval: u64, capacity: usize) -> Self {
        Self { interval, capacity, ..Self::default() }
    }

    pub fn is_sampling(&self) -> bool {
        self.trigger.is_some()
    }

    pub fn start(&mut self, now: u64) {
        self.trigger = Some(now);
        self.write(0, now, Counts::JUNK, false);
    }

    pub fn stop(&mut self) {
        if let Some(last) = self.trigger.take() {
            self.write(last, 0, Counts::JUNK, false);
        }
        self.work = Default::default();
    }

    pub fn observe(&mut self, lane: Lane, work: Work) {
        if self.is_sampling() && !self.overflowed {
            self.work[lane as usize].push_back(work);
        }
    }

    pub fn advance(&mut self, now: u64, intervals: u64, sm_mhz: u64) {
        let (length, merged) = (self.interval * intervals, intervals > 1);
        while let Some(start) = self.trigger.filter(|last| last + length <= now && !self.overflowed)
        {
            let end = start + length;
            let counts = Counts::default().with(Count::Elapsed, length);
            let mut counts = counts.with(Count::Millicycles, length * sm_mhz);
            for lane in &mut self.work {
                for work in lane.iter().take_while(|work| work.start < end) {
                    counts = counts.plus(work.between(start, end), 1.0);
                }
                while lane.front().is_some_and(|work| work.end <= end) {
                    lane.pop_front();
                }
            }
            self.write(start, end, counts, merged);
            self.trigger = Some(end);
        }
    }

    fn write(&mut self, start: u64, end: u64, counts: Counts, merged: bool) {
        self.overflowed |= self.unread.len() + self.unacknowledged >= self.capacity;
        if let (false, Some((pass, passes))) = (self.overflowed, self.pass) {
            let record = Record {
                start,
                end,
                configs: self.config,
                ..Record::of_pass(counts, pass, passes)
            };
            self.unread.push_back(Sample { record, merged });
        }
    }
}
