//! Reading the witnesses of a frame, and judging each range by them.
#![forbid(unsafe_code)]

use std::ops::Range;

use super::clocks::Readings;
use super::copies;
use super::stream::Batch;
use crate::Result;
use crate::capture::{EXACT_TIME_ERROR, Reason};
use crate::command_log::Queue;
use crate::metrics::{CounterData, MetricsEvaluator, Watch, Witness};
use crate::timeline::{Spans, Timeline, Track};

/// SMs that are this active in a gap are at work. One busy SM of the largest chips gives 0.5%.
const BUSY_PERCENT: f64 = 0.25;

/// What kept a range from running as on a quiet GPU at its full clock.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Disturbance {
    /// Work that uses the SMs, and so may be in any value.
    pub work: Option<Reason>,
    /// The share of its time that a copy engine ran for. That adds to traffic, and may slow it.
    pub copy_share: f64,
    /// Its frame ran at a lower clock than others.
    pub is_slow: bool,
}

impl Disturbance {
    /// Why its time may be off.
    pub fn of_time(self) -> Option<Reason> {
        let copy = (self.copy_share > EXACT_TIME_ERROR).then_some(Reason::CopyEngine);
        self.work.or(copy).or(self.is_slow.then_some(Reason::LowClock))
    }
}

pub(super) struct Watcher<'a> {
    evaluator: &'a MetricsEvaluator,
    watch: &'a Watch,
    /// For each witness, the samples in which it saw something.
    fired: Vec<Vec<Range<u64>>>,
    /// Each sample's, in percent.
    activity: Vec<(Range<u64>, f64)>,
    hub_traffic: Vec<(Range<u64>, f64)>,
    clocks: [Vec<(Range<u64>, f64)>; 2],
}

impl<'a> Watcher<'a> {
    pub fn new(evaluator: &'a MetricsEvaluator, watch: &'a Watch) -> Self {
        let fired = vec![Vec::new(); watch.witnesses.len()];
        let (activity, hub_traffic, clocks) = Default::default();
        Self { evaluator, watch, fired, activity, hub_traffic, clocks }
    }

    /// Those of the SMs, and of memory.
    pub fn clocks(&self) -> [&Readings; 2] {
        self.clocks.each_ref().map(Vec::as_slice)
    }

    /// Says of each sample whether no witness saw any work in it.
    pub fn observe(&mut self, data: &CounterData, batch: &Batch) -> Result<Vec<bool>> {
        let mut numbers = Vec::new();
        let observe = |(index, span): &(usize, Range<u64>)| {
            self.watch.metrics.evaluate(self.evaluator, data, *index, &mut numbers)?;
            let mut is_quiet = true;
            for (at, (&witness, &number)) in self.watch.witnesses.iter().zip(&numbers).enumerate() {
                let (least, levels) = match witness {
                    Witness::Activity => (BUSY_PERCENT, Some(&mut self.activity)),
                    Witness::HubTraffic => (f64::INFINITY, Some(&mut self.hub_traffic)),
                    Witness::SmClock => (f64::INFINITY, Some(&mut self.clocks[0])),
                    Witness::MemoryClock => (f64::INFINITY, Some(&mut self.clocks[1])),
                    _ => (0.0, None),
                };
                if let Some(levels) = levels.filter(|_| number.is_finite()) {
                    levels.push((span.clone(), number));
                }
                if number > least {
                    self.fired[at].push(span.clone());
                    is_quiet = false;
                }
            }
            Ok(is_quiet)
        };
        batch.iter().map(observe).collect()
    }

    fn samples_of(&self, witness: Witness) -> &[Range<u64>] {
        let at = self.watch.witnesses.iter().position(|&other| other == witness);
        at.map_or(&[], |at| &self.fired[at])
    }

    /// In a program with no graphics queue, a compute queue's own dispatches count as synchronous.
    fn of_other_work(&self, timeline: &Timeline, track: &Track) -> impl Iterator<Item = Witness> {
        let is_synchronous = timeline.tracks.iter().all(|track| !track.queue.graphics)
            && self.watch.witnesses.contains(&Witness::AsyncCompute)
            && self.samples_of(Witness::AsyncCompute).is_empty();
        let all = Witness::of_other_work(track.queue.graphics).iter().copied();
        all.filter(move |&witness| !(is_synchronous && witness == Witness::SyncCompute))
    }

    /// What disturbed each node, and how many gaps were busy for no known cause. A sample reaches
    /// up to `margin_ns` past a node.
    pub fn judge(&self, timeline: &Timeline, margin_ns: u64) -> (Vec<Disturbance>, u64) {
        // A parent is open while its queue waits. Witnesses tell that from work, where there are any.
        let is_watched = |own: &Queue, other: &Queue| {
            (own.graphics || other.graphics)
                && self.watch.blind_spots(own.graphics, true).next().is_none()
        };
        let overlaps = timeline.queue_overlaps(margin_ns, is_watched).into_iter();
        let overlap = |it: bool| it.then_some(Reason::QueueOverlap);
        let mut found =
            Vec::from_iter(overlaps.map(|it| Disturbance { work: overlap(it), ..<_>::default() }));
        let hub_copies = self.hub_copies(timeline).unwrap_or_default();
        let mut busy_gaps = 0;
        for (index, track) in timeline.tracks.iter().enumerate() {
            let mut flag = |spans: Spans, margin_ns, reason| {
                for (node, span) in timeline.spans(index) {
                    let seen = spans.overlap(&span, margin_ns).then_some(reason);
                    found[node].work = found[node].work.or(seen);
                }
            };
            let mut copies = hub_copies.clone();
            for witness in self.of_other_work(timeline, track) {
                // What runs wholly inside a gap is in no range's sum.
                let samples = self.samples_of(witness).iter();
                let outside_gaps = samples.filter(|sample| track.gap_around(sample).is_none());
                match witness.reason() {
                    Reason::CopyEngine => copies.extend(outside_gaps.cloned()),
                    reason => flag(outside_gaps.cloned().collect(), 0, reason),
                }
            }
            let gaps = self.busy_gaps(timeline, index, track);
            busy_gaps += gaps.len() as u64;
            if !gaps.is_empty() {
                flag(self.unproven_gaps(track).chain(gaps).collect(), 1, Reason::WorkInGap);
            }
            let copies = Spans::from_iter(copies);
            for (node, span) in timeline.spans(index) {
                found[node].copy_share = copies.share_of(&span);
            }
        }
        (found, busy_gaps)
    }

    /// When the hub's traffic shows a copy other than the frame's own; `None` if it cannot tell.
    fn hub_copies(&self, timeline: &Timeline) -> Option<Vec<Range<u64>>> {
        let spans = |witness| Spans::from_iter(self.samples_of(witness).iter().cloned());
        let (own, active) = (spans(Witness::OwnCopy), spans(Witness::Activity));
        // While the SMs work, that engine is another queue's.
        let is_own = |sample: &Range<u64>| own.overlap(sample, 0) && !active.overlap(sample, 0);
        copies::find(timeline, &self.hub_traffic, is_own)
    }

    /// The gaps that did not drain, or that hold work which no witness can see.
    fn busy_gaps(&self, timeline: &Timeline, index: usize, track: &Track) -> Vec<Range<u64>> {
        let active = self.samples_of(Witness::Activity).iter();
        let mut gaps: Vec<_> = active.filter_map(|it| track.gap_around(it)).cloned().collect();
        if gaps.is_empty() {
            return gaps;
        }
        gaps.dedup();
        let witnessed = self.of_other_work(timeline, track);
        let witnessed = witnessed.flat_map(|witness| self.samples_of(witness)).cloned();
        let others = (0..timeline.tracks.len()).filter(|&other| other != index);
        let declared = others.flat_map(|other| timeline.spans(other)).map(|(_, span)| span);
        let explained: Spans = witnessed.chain(declared).collect();
        // A switch may come before the first sample, or after the last.
        let is_outermost = |gap: &Range<u64>| {
            index == 0 && (gap.start == timeline.span.start || gap.end == timeline.span.end)
        };
        gaps.retain(|gap| !explained.overlap(gap, 0) && !is_outermost(gap));
        gaps
    }

    /// The gaps that hold no whole sample. They are trusted only while no other gap is busy.
    fn unproven_gaps(&self, track: &Track) -> impl Iterator<Item = Range<u64>> {
        let is_unproven = |gap: &&Range<u64>| {
            let first = self.activity.partition_point(|(sample, _)| sample.start < gap.start);
            self.activity.get(first).is_none_or(|(sample, _)| sample.end > gap.end)
        };
        track.gaps.iter().filter(is_unproven).cloned()
    }

    /// How active the SMs were in the part of the frame outside all ranges.
    pub fn activity_outside(&self, timeline: &Timeline) -> Option<f64> {
        let ranges: Spans = timeline.all_spans().collect();
        let work = &timeline.work;
        let is_outside = |sample: &Range<u64>| {
            sample.start < work.end
                && work.start < sample.end
                && timeline.tracks[0].gap_around(sample).is_none()
                && !ranges.overlap(sample, 0)
        };
        let (mut amount, mut time_ns) = (0.0, 0.0);
        for (sample, percent) in self.activity.iter().filter(|(sample, _)| is_outside(sample)) {
            amount += percent * (sample.end - sample.start) as f64;
            time_ns += (sample.end - sample.start) as f64;
        }
        (time_ns > 0.0).then(|| amount / time_ns)
    }

    /// The kinds of work that could have disturbed a range of the frame unseen.
    pub fn blind_spots(&self, timeline: &Timeline) -> Vec<Reason> {
        let kinds = timeline.tracks.iter().map(|track| track.queue.graphics);
        let (mut reasons, has_graphics) = (Vec::new(), kinds.clone().any(|it| it));
        Reason::add_new(
            &mut reasons,
            kinds.flat_map(|graphics| self.watch.blind_spots(graphics, has_graphics)),
        );
        if !self.hub_traffic.is_empty() && self.hub_copies(timeline).is_none() {
            Reason::add_new(&mut reasons, [Reason::CopyEngine]);
        }
        reasons
    }
}
