//! The median, and a 95% percentile-bootstrap interval for it.

use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};

use super::Estimate;

const RESAMPLES: usize = 2000;
/// The resampled medians beyond each end of the interval: 2.5% of them.
const TAIL: usize = RESAMPLES / 40;

/// Resamples for a number of runs. Each draws as many as there are runs, so that the interval
/// narrows as runs are added.
///
/// Where a resample's median lies among the sorted runs does not depend on their values, so one
/// set of resamples serves every case of a sweep.
pub(super) struct Bootstrap {
    runs: usize,
    /// For each resample, the ranks of its two middle draws; equal if the runs are odd.
    middles: Vec<[usize; 2]>,
}

impl Bootstrap {
    /// `runs` is at least 1.
    pub fn new(runs: usize, seed: u64) -> Self {
        let mut random = StdRng::seed_from_u64(seed);
        let mut draws = vec![0; runs];
        let resample = |_| {
            draws.fill_with(|| random.random_range(0..runs));
            [(runs - 1) / 2, runs / 2].map(|middle| *draws.select_nth_unstable(middle).1)
        };
        Self { runs, middles: (0..RESAMPLES).map(resample).collect() }
    }

    /// `None` unless there is a finite sample for each run.
    pub fn estimate(&self, samples: impl IntoIterator<Item = f64>) -> Option<Estimate> {
        let mut sorted: Vec<f64> = samples.into_iter().filter(|it| it.is_finite()).collect();
        if sorted.len() != self.runs {
            return None;
        }
        sorted.sort_unstable_by(f64::total_cmp);
        let median_at = |[low, high]: [usize; 2]| sorted[low].midpoint(sorted[high]);
        let mut medians: Vec<f64> = self.middles.iter().copied().map(median_at).collect();
        let low = *medians.select_nth_unstable_by(TAIL, f64::total_cmp).1;
        let high = *medians.select_nth_unstable_by(RESAMPLES - 1 - TAIL, f64::total_cmp).1;
        Some(Estimate { median: median_at([(self.runs - 1) / 2, self.runs / 2]), low, high })
    }
}

/// The median of `samples` with its 95% interval, as a sweep computes them. The same samples and
/// seed give the same interval.
///
/// `None` if there is no sample, or one is not finite.
pub fn estimate(samples: &[f64], seed: u64) -> Option<Estimate> {
    let bootstrap = (!samples.is_empty()).then(|| Bootstrap::new(samples.len(), seed))?;
    bootstrap.estimate(samples.iter().copied())
}

#[cfg(test)]
mod tests {
    use super::*;

    const TRIALS: u32 = 2000;

    fn normal(random: &mut StdRng) -> f64 {
        let (radius, turn): (f64, f64) = random.random();
        (-2.0 * (1.0 - radius).ln()).sqrt() * (std::f64::consts::TAU * turn).cos()
    }

    /// The share of intervals that hold the true median, and their mean width.
    fn simulate(runs: usize, shape: fn(f64) -> f64) -> (f64, f64) {
        let (bootstrap, mut random) = (Bootstrap::new(runs, 0), StdRng::seed_from_u64(1));
        let (mut covered, mut width) = (0, 0.0);
        for _ in 0..TRIALS {
            let found = bootstrap.estimate((0..runs).map(|_| shape(normal(&mut random)))).unwrap();
            covered += u32::from((found.low..=found.high).contains(&shape(0.0)));
            width += found.high - found.low;
        }
        (f64::from(covered) / f64::from(TRIALS), width / f64::from(TRIALS))
    }

    #[test]
    fn the_interval_covers_the_true_median_and_narrows() {
        for (name, shape) in [("normal", (|z| z) as fn(f64) -> f64), ("log-normal", f64::exp)] {
            let [few, many] = [30, 100].map(|runs| simulate(runs, shape));
            println!("{name}: (coverage, width) {few:.3?} at 30 runs, {many:.3?} at 100");
            assert!([few.0, many.0].iter().all(|covered| (0.92..=0.98).contains(covered)));
            assert!(many.1 < 0.65 * few.1);
        }
    }

    #[test]
    fn small_and_bad_samples() {
        let interval = |samples| estimate(samples, 0).map(|it| (it.low, it.median, it.high));
        assert_eq!(interval(&[2.5]), Some((2.5, 2.5, 2.5)));
        assert_eq!(interval(&[4.0, 1.0]), Some((1.0, 2.5, 4.0)));
        assert_eq!(estimate(&[], 0), None);
        assert_eq!(estimate(&[1.0, f64::NAN], 0), None);
    }

    #[test]
    fn the_order_of_the_samples_does_not_matter() {
        let mut samples: Vec<f64> = (0..40).map(|n| f64::from(n).sqrt()).collect();
        let first = estimate(&samples, 7);
        samples.reverse();
        assert_eq!(estimate(&samples, 7), first);
    }
}
