//! Summing the samples of each range, and evaluating the sums.

use super::attribution::{FIRST_RANGE, Share, Windows};
use super::stream::Batch;
use crate::Result;
use crate::capture::{Quality, Reason, Value};
use crate::metrics::combiner::Combiner;
use crate::metrics::{CounterData, MetricsEvaluator, Plan, Scaling};

/// The library rounds each unit's share down, which would lose a tenth of a small count. So sums
/// that take parts of samples are kept this many times too large.
const MAGNIFICATION: f64 = 1024.0;

#[derive(Clone, Copy)]
struct Sum {
    magnification: f64,
    sampled_ns: f64,
    /// Nothing was added in this pass yet, so the slot may hold an earlier frame's counts.
    stale: bool,
    shared: bool,
}

pub(super) struct Totals {
    combiner: Combiner,
    sums: Vec<Sum>,
    /// Where consecutive samples with the same shares are gathered. Each pass has its own slot,
    /// because overwriting one leaves the counters of other passes in it.
    run_slot: usize,
    scalings: Vec<Scaling>,
}

impl Totals {
    pub fn new(like: &CounterData, ranges: usize) -> Result<Self> {
        let run_slot = FIRST_RANGE + ranges;
        let scalings =
            like.config.metrics().iter().map(|metric| Scaling::of(metric.name())).collect();
        let combiner = Combiner::new(like, run_slot + like.config.passes())?;
        let mut totals = Self { combiner, sums: Vec::new(), run_slot, scalings };
        totals.clear(|_| false);
        Ok(totals)
    }

    pub fn capacity(&self) -> usize {
        self.sums.len() - FIRST_RANGE
    }

    /// Starts over. `takes_parts` says which ranges will get parts of samples.
    pub fn clear(&mut self, takes_parts: impl Fn(usize) -> bool) {
        let sum = |slot: usize| {
            let magnified = slot.checked_sub(FIRST_RANGE).is_some_and(&takes_parts);
            Sum {
                magnification: if magnified { MAGNIFICATION } else { 1.0 },
                sampled_ns: 0.0,
                stale: true,
                shared: false,
            }
        };
        let slots = self.combiner.sums().len() - self.combiner.sums().config.passes();
        self.sums.clear();
        self.sums.extend((0..slots).map(sum));
    }

    pub fn begin_pass(&mut self, pass: usize) {
        self.run_slot = self.sums.len() + pass;
    }

    pub fn add(&mut self, data: &CounterData, batch: &Batch, windows: &Windows) -> Result<()> {
        let (mut run_start, mut run_shares, mut shares) = (0, Vec::new(), Vec::new());
        for (at, (_, span)) in batch.iter().enumerate() {
            windows.share(span, &mut shares);
            shares.retain(|share| share.target < self.sums.len());
            if shares != run_shares {
                self.add_run(data, &batch[run_start..at], &run_shares)?;
                std::mem::swap(&mut shares, &mut run_shares);
                run_start = at;
            }
        }
        self.add_run(data, &batch[run_start..], &run_shares)
    }

    /// Adds samples that all have the same shares, in as few sums as that can be done.
    fn add_run(&mut self, data: &CounterData, run: &Batch, shares: &[Share]) -> Result<()> {
        let gather = run.len() * shares.len() > run.len() + shares.len();
        if gather {
            for (nth, &(index, _)) in run.iter().enumerate() {
                self.combiner.add(self.run_slot, Some(data), index, 1.0, nth == 0)?;
            }
        }
        let run_ns: u64 = run.iter().map(|(_, span)| span.end - span.start).sum();
        for &Share { target, weight } in shares {
            let sum = &mut self.sums[target];
            sum.sampled_ns += weight * run_ns as f64;
            sum.shared |= weight < 1.0;
            let mut add = |source, index| {
                self.combiner.add(
                    target,
                    source,
                    index,
                    weight * sum.magnification,
                    std::mem::take(&mut sum.stale),
                )
            };
            if gather {
                add(None, self.run_slot)?;
            } else {
                run.iter().try_for_each(|&(index, _)| add(Some(data), index))?;
            }
        }
        Ok(())
    }

    /// Every metric of the config over the samples in a slot; `None` if it has none.
    pub fn evaluate(&self, evaluator: &MetricsEvaluator, slot: usize) -> Result<Option<Vec<f64>>> {
        let Some(sum) = self.sums.get(slot).filter(|sum| !sum.stale) else { return Ok(None) };
        let mut numbers = vec![0.0; self.scalings.len()];
        evaluator.evaluate_into(self.combiner.sums(), slot, &mut numbers)?;
        for (number, scaling) in numbers.iter_mut().zip(&self.scalings) {
            if matches!(scaling, Scaling::Count | Scaling::Elapsed) {
                *number /= sum.magnification;
            }
        }
        Ok(Some(numbers))
    }

    /// A range's value for each column.
    pub fn values(
        &self,
        evaluator: &MetricsEvaluator,
        plan: &Plan,
        range: usize,
        measured: Measured,
    ) -> Result<Vec<Value>> {
        let missing = |reason| Ok(vec![Value::missing(reason); plan.columns.len()]);
        if let Quality::Missing(reason) = measured.quality {
            return missing(reason);
        }
        let Some(numbers) = self.evaluate(evaluator, FIRST_RANGE + range)? else {
            return missing(Reason::NotCollected);
        };
        let sum = self.sums[FIRST_RANGE + range];
        let quality = measured.quality.worst(if sum.shared {
            Quality::Estimated(Reason::SharedSamples)
        } else {
            Quality::Exact
        });
        // The samples span more than the range: its gaps' edges and barriers, all of it idle.
        let dilution = sum.sampled_ns / measured.total_ns.max(1) as f64;
        let value = |((number, scaling), column): ((f64, &Scaling), &crate::capture::Column)| match (
            scaling, quality,
        ) {
            (_, Quality::Estimated(Reason::AbsentFromPass)) if number.is_nan() => {
                Value::missing(Reason::AbsentFromPass)
            }
            (Scaling::Rate, _) if column.unit == "percent" && number <= 100.0 => {
                Value::new((number * dilution).min(100.0), quality.worst(measured.rate_quality))
            }
            (Scaling::Rate, _) => {
                Value::new(number * dilution, quality.worst(measured.rate_quality))
            }
            (Scaling::Elapsed, _) => {
                Value::new(number / dilution, quality.worst(measured.rate_quality))
            }
            (Scaling::Count | Scaling::Fixed, _) => Value::new(number, quality),
        };
        Ok(numbers.into_iter().zip(&self.scalings).zip(&plan.columns).map(value).collect())
    }
}

/// What the timestamps say about a range.
#[derive(Clone, Copy)]
pub(super) struct Measured {
    /// Its duration, summed over the passes.
    pub total_ns: u64,
    pub quality: Quality,
    /// How well that duration is known.
    pub rate_quality: Quality,
}

#[cfg(test)]
mod stored_captures;
