//! Correcting live values for what ranges take from their neighbours.
//!
//! Sharing a sample by overlap assumes that the ranges in it work at the same rate. Between a busy
//! range and a quiet one, a sixth of an interval of the busy one's counts goes astray at each edge.
//! But samples fall differently in each frame, so each range's own rate can be learnt: a sample
//! holds the sum of overlap times rate, and recent samples are fitted by least squares. Samples are
//! then shared by overlap times rate. That gives the values of amounts that add up over time, and a
//! correction to sums of raw samples where those are needed.
#![forbid(unsafe_code)]

use std::collections::HashMap;
use std::ops::Range;

use super::attribution::{FIRST_RANGE, OUTSIDE, Windows};
use crate::capture::Scaling;
use crate::capture::{Column, Quality, Value};

/// The weight that the fit's older samples keep from one frame to the next.
const MEMORY: f64 = 0.95;
/// Each frame refines the previous frame's fit this many times.
const SWEEPS: usize = 4;
/// Each range also counts as having run at its sample's mean rate for this part of the sample.
/// Otherwise a sliver, such as the time between two ranges, could claim any amount.
const PRIOR: f64 = 0.04;
/// A sample of more pieces than this says too little about any of them.
const MOST_PIECES: usize = 16;
/// A part of the sample's own rate that every range is granted, so that a rate of 0 can recover.
const FLOOR: f64 = 0.002;
/// The times before and after the frame's ranges have rates too. They use this slot, and the one
/// after the last range.
const BEFORE: usize = 1;

/// How a column's number turns into an amount that can be shared out.
#[derive(Clone, Copy, PartialEq)]
enum Amount {
    Itself,
    TimesDuration {
        percent: bool,
    },
    /// A ratio, a maximum or a minimum.
    None,
}

impl Amount {
    fn added_to(self, number: f64, amount: f64, duration_ns: u64) -> f64 {
        match self {
            Amount::TimesDuration { percent } => {
                let most = if percent { number.max(100.0) } else { f64::MAX };
                (number + amount / duration_ns.max(1) as f64).clamp(0.0, most)
            }
            _ => (number + amount).max(0.0),
        }
    }
}

pub(super) struct RateFit {
    amounts: Vec<Amount>,
    fits: HashMap<u64, Fit>,
    /// The product of two ranges' overlaps, summed over the samples that both are in.
    couplings: HashMap<(u64, u64), f64>,
    /// For this frame, by attribution slot.
    slots: Vec<(u64, Fit)>,
    /// For this frame, by slot and then by column.
    shares: Vec<Credit>,
}

#[derive(Clone, Copy, Default)]
struct Credit {
    by_overlap: f64,
    /// What the rates add to that.
    moved: f64,
}

/// One range's own time, outside its children.
#[derive(Default)]
struct Fit {
    /// Each column's amount for a nanosecond; empty until it has been seen.
    rates: Vec<f64>,
    /// For each column, overlap times amount, summed over the samples.
    evidence: Vec<f64>,
    /// The overlap squared, summed over the samples.
    weight: f64,
}

impl RateFit {
    pub fn new(columns: &[Column]) -> Self {
        let amount = |column: &Column| match Scaling::of(&column.source) {
            _ if column.source.split('.').any(|part| part == "max" || part == "min") => {
                Amount::None
            }
            Scaling::Count => Amount::Itself,
            Scaling::Rate => Amount::TimesDuration { percent: column.unit == "percent" },
            Scaling::Elapsed | Scaling::Fixed => Amount::None,
        };
        let amounts = columns.iter().map(amount).collect();
        Self {
            amounts,
            fits: HashMap::new(),
            couplings: HashMap::new(),
            slots: Vec::new(),
            shares: Vec::new(),
        }
    }

    /// `keys` identifies each of the frame's ranges. Those that it lacks are forgotten.
    pub fn begin_frame(&mut self, keys: &[u64]) {
        let keys = [OUTSIDE as u64, BEFORE as u64]
            .into_iter()
            .chain(keys.iter().copied())
            .chain([u64::MAX]);
        self.slots.clear();
        self.slots.extend(keys.map(|key| (key, self.fits.remove(&key).unwrap_or_default())));
        self.fits.clear();
        self.slots.iter_mut().for_each(|(_, fit)| fit.evidence.resize(self.amounts.len(), 0.0));
        self.shares.clear();
        self.shares.resize(self.slots.len() * self.amounts.len(), Credit::default());
    }

    /// `numbers` are the sample's evaluated columns.
    pub fn add_sample(&mut self, windows: &Windows, sample: &Range<u64>, numbers: &[f64]) {
        let (sample_ns, after) = ((sample.end - sample.start) as f64, self.slots.len() - 1);
        let mut pieces: Vec<(f64, usize, &[usize])> = Vec::new();
        for (overlap, targets) in windows.overlaps(sample) {
            let owner =
                targets.last().copied().unwrap_or(if pieces.is_empty() { BEFORE } else { after });
            match pieces.iter().take(MOST_PIECES).position(|&(_, other, _)| other == owner) {
                Some(at) => pieces[at].0 += overlap as f64,
                None => pieces.push((overlap as f64, owner, targets)),
            }
        }
        let prior = (PRIOR * sample_ns).powi(2);
        let teaches = pieces.len() <= MOST_PIECES;
        for (at, &(overlap, owner, _)) in pieces.iter().enumerate().filter(|_| teaches) {
            self.slots[owner].1.weight += overlap * overlap + prior;
            for &(other_overlap, other, _) in &pieces[..at] {
                *self.couplings.entry((self.slots[owner].0, self.slots[other].0)).or_default() +=
                    overlap * other_overlap;
            }
        }
        for (column, (&number, &amount)) in numbers.iter().zip(&self.amounts).enumerate() {
            let amount = match amount {
                Amount::Itself if number > 0.0 => number,
                Amount::TimesDuration { .. } if number > 0.0 => number * sample_ns,
                _ => continue,
            };
            let even_rate = amount / sample_ns;
            let rate = |fit: &Fit| fit.rates.get(column).unwrap_or(&even_rate) + FLOOR * even_rate;
            let expected: f64 = pieces
                .iter()
                .map(|&(overlap, owner, _)| overlap * rate(&self.slots[owner].1))
                .sum();
            for &(overlap, owner, targets) in &pieces {
                let fit = &mut self.slots[owner].1;
                fit.evidence[column] +=
                    if teaches { overlap * amount + prior * even_rate } else { 0.0 };
                for target in targets {
                    let credit = &mut self.shares[target * self.amounts.len() + column];
                    credit.by_overlap += overlap * even_rate;
                    credit.moved += overlap * (amount * rate(fit) / expected - even_rate);
                }
            }
        }
    }

    /// Whether every column is an amount that adds up over time.
    pub fn shares_every_column(&self) -> bool {
        !self.amounts.contains(&Amount::None)
    }

    fn credits(&self, range: usize) -> impl Iterator<Item = (Amount, &Credit)> {
        self.amounts.iter().copied().zip(&self.shares[(FIRST_RANGE + range) * self.amounts.len()..])
    }

    /// Corrects a range's values, which come from raw samples shared by overlap alone.
    pub fn correct(&self, range: usize, duration_ns: u64, values: &mut [Value]) {
        for (value, (amount, credit)) in values.iter_mut().zip(self.credits(range)) {
            if let Some(number) = value.number().filter(|_| amount != Amount::None) {
                *value =
                    Value::new(amount.added_to(number, credit.moved, duration_ns), value.quality());
            }
        }
    }

    /// A range's values from its shares of the evaluated samples.
    pub fn values(&self, range: usize, duration_ns: u64, quality: Quality) -> Vec<Value> {
        let number = |(amount, credit): (Amount, &Credit)| {
            amount.added_to(0.0, credit.by_overlap + credit.moved, duration_ns)
        };
        self.credits(range).map(|credit| Value::new(number(credit), quality)).collect()
    }

    /// Refits the rates, one range at a time given its neighbours', and never below 0.
    pub fn end_frame(&mut self) {
        let slot_of: HashMap<u64, usize> =
            self.slots.iter().map(|(key, _)| *key).zip(0..).collect();
        let mut neighbours = vec![Vec::new(); self.slots.len()];
        self.couplings.retain(|(one, other), coupling| {
            let (Some(&one), Some(&other)) = (slot_of.get(one), slot_of.get(other)) else {
                return false;
            };
            neighbours[one].push((other, *coupling));
            neighbours[other].push((one, *coupling));
            *coupling *= MEMORY;
            *coupling >= 1.0
        });
        let mut unexplained = Vec::new();
        for (slot, neighbours) in
            std::iter::repeat_n(neighbours.iter().enumerate(), SWEEPS).flatten()
        {
            unexplained.clone_from(&self.slots[slot].1.evidence);
            for &(other, coupling) in neighbours {
                unexplained
                    .iter_mut()
                    .zip(&self.slots[other].1.rates)
                    .for_each(|(amount, rate)| *amount -= coupling * rate);
            }
            let fit = &mut self.slots[slot].1;
            fit.rates.clear();
            fit.rates.extend(
                unexplained
                    .iter()
                    .filter(|_| fit.weight >= 1.0)
                    .map(|amount| amount.max(0.0) / fit.weight),
            );
        }
        for (key, mut fit) in self.slots.drain(..) {
            fit.evidence.iter_mut().chain([&mut fit.weight]).for_each(|sum| *sum *= MEMORY);
            self.fits.insert(key, fit);
        }
    }
}

#[cfg(test)]
mod tests;
