//! Summing the samples of each range as they are decoded.
//!
//! A raw sum takes up to 100 KB, so it is evaluated as soon as its range ends, and its slot goes to
//! the next range.
//!
//! Only a metric that spans passes keeps them all, at the size of one decoded sample each: 5 KB
//! for one SM counter on GH100, and about 105 KB for `triage`.

use std::ops::Range;

use super::attribution::Share;
use super::stream::Batch;
use crate::Result;
use crate::capture::Scaling;
use crate::metrics::combiner::Combiner;
use crate::metrics::{CounterData, MetricsEvaluator, PassPlan, Witness};

/// The library rounds each unit's share down, which would lose a tenth of a small count. So sums
/// that take parts of samples are kept this many times too large.
const MAGNIFICATION: f64 = 1024.0;
const BLOCK_SLOTS: usize = 16;

/// A sum to make.
#[derive(Clone, Default)]
pub(super) struct Wanted {
    /// What its samples must cover; `None` to take any number of them.
    pub span: Option<Range<u64>>,
    pub takes_parts: bool,
    /// Where its raw counts are to join those of other passes.
    pub kept_at: Option<usize>,
}

/// A finished sum.
#[derive(Clone, Debug, Default)]
pub(super) struct Total {
    /// For each of the pass's whole metrics.
    pub numbers: Vec<f64>,
    pub instructions: Option<f64>,
    pub samples: f64,
    pub sampled_ns: f64,
    /// It has a part of some sample.
    pub shared: bool,
}

struct Open {
    target: usize,
    wanted: Wanted,
    slot: usize,
    magnification: f64,
    total: Total,
}

/// For the frames of one pass: overwriting a slot would leave the counters of another pass in it.
pub(super) struct Sums<'a> {
    evaluator: &'a MetricsEvaluator,
    pass: &'a PassPlan,
    /// Where consecutive samples with the same shares are gathered.
    run: Combiner,
    blocks: Vec<Combiner>,
    free_slots: Vec<usize>,
    open: Vec<Open>,
    /// By target; taken when its first sample comes.
    wanted: Vec<Option<Wanted>>,
    totals: Vec<Option<Total>>,
}

impl<'a> Sums<'a> {
    pub fn new(
        evaluator: &'a MetricsEvaluator,
        pass: &'a PassPlan,
        like: &CounterData,
    ) -> Result<Self> {
        let (blocks, free_slots, open, wanted, totals) = Default::default();
        Ok(Self {
            evaluator,
            pass,
            run: Combiner::new(like, 1)?,
            blocks,
            free_slots,
            open,
            wanted,
            totals,
        })
    }

    /// `wanted` is by target.
    pub fn begin_frame(&mut self, wanted: Vec<Option<Wanted>>) {
        self.free_slots.extend(self.open.drain(..).map(|open| open.slot));
        (self.totals, self.wanted) = (vec![None; wanted.len()], wanted);
    }

    /// `share` appends the shares of the batch's sample at some position.
    pub fn add(
        &mut self,
        data: &CounterData,
        batch: &Batch,
        mut kept: Option<&mut Combiner>,
        mut share: impl FnMut(usize, &mut Vec<Share>),
    ) -> Result<()> {
        let (mut run_start, mut run_shares, mut shares) = (0, Vec::new(), Vec::new());
        for at in 0..=batch.len() {
            shares.clear();
            if at < batch.len() {
                share(at, &mut shares);
            }
            if at == batch.len() || shares != run_shares {
                self.add_run(data, &batch[run_start..at], &run_shares, kept.as_deref_mut())?;
                std::mem::swap(&mut shares, &mut run_shares);
                run_start = at;
            }
        }
        Ok(())
    }

    /// Each target's total, if its samples covered it.
    pub fn end_frame(&mut self, kept: Option<&mut Combiner>) -> Result<Vec<Option<Total>>> {
        self.close(kept, |span| span.is_none())?;
        Ok(std::mem::take(&mut self.totals))
    }

    /// Adds samples that all have the same shares, in as few sums as that can be done.
    fn add_run(
        &mut self,
        data: &CounterData,
        run: &Batch,
        shares: &[Share],
        kept: Option<&mut Combiner>,
    ) -> Result<()> {
        let (Some((_, first)), Some((_, last))) = (run.first(), run.last()) else { return Ok(()) };
        let mut sums = Vec::with_capacity(shares.len());
        for share in shares {
            sums.extend(self.sum_of(share.target, first.start)?.map(|at| (at, share.weight)));
        }
        let gather = run.len() * sums.len() > run.len() + sums.len();
        if gather {
            for (nth, &(index, _)) in run.iter().enumerate() {
                self.run.add(0, data, index, 1.0, nth == 0)?;
            }
        }
        let run_ns: u64 = run.iter().map(|(_, span)| span.end - span.start).sum();
        for (at, weight) in sums {
            let Open { slot, magnification, total, .. } = &mut self.open[at];
            let (block, mut is_first) =
                (&mut self.blocks[*slot / BLOCK_SLOTS], total.samples == 0.0);
            let mut add = |source, index| {
                let replace = std::mem::take(&mut is_first);
                block.add(*slot % BLOCK_SLOTS, source, index, weight * *magnification, replace)
            };
            if gather {
                add(self.run.sums(), 0)?;
            } else {
                run.iter().try_for_each(|&(index, _)| add(data, index))?;
            }
            total.samples += weight * run.len() as f64;
            total.sampled_ns += weight * run_ns as f64;
            total.shared |= weight < 1.0;
        }
        self.close(kept, |span| span.is_some_and(|span| span.end <= last.end))
    }

    /// Where a target's sum is among the open ones, unless it is not wanted or began before `now`.
    fn sum_of(&mut self, target: usize, now: u64) -> Result<Option<usize>> {
        let is_whole = |wanted: &Wanted| wanted.span.as_ref().is_none_or(|span| now <= span.start);
        let Some(wanted) = self.wanted.get_mut(target).and_then(Option::take).filter(is_whole)
        else {
            return Ok(self.open.iter().rposition(|open| open.target == target));
        };
        if self.free_slots.is_empty() {
            let first = self.blocks.len() * BLOCK_SLOTS;
            self.blocks.push(Combiner::new(self.run.sums(), BLOCK_SLOTS)?);
            self.free_slots.extend(first..first + BLOCK_SLOTS);
        }
        let magnification = if wanted.takes_parts { MAGNIFICATION } else { 1.0 };
        let total = Total::default();
        self.open.extend(self.free_slots.pop().map(|slot| Open {
            target,
            wanted,
            slot,
            magnification,
            total,
        }));
        Ok(Some(self.open.len() - 1))
    }

    fn close(
        &mut self,
        mut kept: Option<&mut Combiner>,
        has_ended: impl Fn(Option<&Range<u64>>) -> bool,
    ) -> Result<()> {
        let PassPlan { whole, watch, .. } = self.pass;
        let ended = self.open.extract_if(.., |open| has_ended(open.wanted.span.as_ref()));
        for Open { target, wanted, slot, magnification, mut total } in ended {
            self.free_slots.push(slot);
            let (data, index) = (self.blocks[slot / BLOCK_SLOTS].sums(), slot % BLOCK_SLOTS);
            whole.metrics.evaluate(self.evaluator, data, index, &mut total.numbers)?;
            for (number, scaling) in total.numbers.iter_mut().zip(&whole.metrics.scalings) {
                if matches!(scaling, Scaling::Count | Scaling::Elapsed) {
                    *number /= magnification;
                }
            }
            if let (Some(kept), Some(kept_at)) = (kept.as_deref_mut(), wanted.kept_at) {
                // Replacing keeps a counter that several passes share from adding up.
                kept.add(kept_at, data, index, 1.0 / magnification, true)?;
            }
            if let Some(at) = watch.witnesses.iter().position(|&it| it == Witness::Instructions) {
                let mut numbers = Vec::new();
                watch.metrics.evaluate(self.evaluator, data, index, &mut numbers)?;
                total.instructions = Some(numbers[at] / magnification);
            }
            self.totals[target] = Some(total);
        }
        Ok(())
    }
}

#[cfg(test)]
mod stored_captures;
