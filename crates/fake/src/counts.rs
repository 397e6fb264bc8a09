//! What the simulated counters count.

use std::ops::Index;

/// Times are in nanoseconds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Count {
    Groups,
    Vertices,
    Pixels,
    Timestamps,
    /// The time that SMs were at work.
    Busy,
    Elapsed,
    /// Thousandths of the SMs' cycles.
    Millicycles,
    /// The times of the witnesses.
    Switching,
    AsyncCompute,
    SyncCompute,
    Drawing,
    OwnCopying,
    Copying,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Counts([f64; Count::Copying as usize + 1]);

impl Index<Count> for Counts {
    type Output = f64;

    fn index(&self, count: Count) -> &f64 {
        &self.0[count as usize]
    }
}

impl Counts {
    /// So that using them shows.
    pub const JUNK: Self = Self([1e9; Count::Copying as usize + 1]);

    pub fn with(mut self, count: Count, amount: u64) -> Self {
        self.0[count as usize] = amount as f64;
        self
    }

    pub fn plus(self, other: Self, weight: f64) -> Self {
        Self(std::array::from_fn(|at| self.0[at] + weight * other.0[at]))
    }

    /// What falls between two times of work that takes `length`. Amounts are spread evenly, and
    /// stay whole numbers.
    pub fn part(self, from: u64, to: u64, length: u64) -> Self {
        let until = |total: f64, time: u64| total as u128 * u128::from(time) / u128::from(length);
        Self(self.0.map(|total| (until(total, to) - until(total, from)) as f64))
    }
}

/// A command, placed in time.
#[derive(Clone, Copy)]
pub(crate) struct Work {
    pub start: u64,
    pub end: u64,
    pub counts: Counts,
}

impl Work {
    pub fn between(&self, from: u64, to: u64) -> Counts {
        let [from, to] = [from, to].map(|time| time.clamp(self.start, self.end) - self.start);
        self.counts.part(from, to, self.end - self.start)
    }
}
