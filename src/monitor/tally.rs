//! Statistics of any number of samples, in bounded memory.

use std::collections::BTreeMap;
use std::time::Duration;

use super::{Readings, Sample, Sensor, Summary, Throttling};

const MAX_BINS: usize = 2048;
const FINEST_BIN: f64 = 1.0 / 1024.0;

#[derive(Clone, Copy, Debug, Default)]
struct Bin {
    count: u64,
    sum: f64,
}

/// A sparse histogram whose bins double in width whenever there are too many.
#[derive(Debug, Default)]
struct Histogram {
    bins: BTreeMap<i64, Bin>,
    doublings: u32,
    range: Option<(f64, f64)>,
}

impl Histogram {
    fn add(&mut self, number: f64) {
        let (min, max) = self.range.unwrap_or((number, number));
        self.range = Some((min.min(number), max.max(number)));
        let key = (number / FINEST_BIN).floor() as i64 >> self.doublings;
        self.merge(key, Bin { count: 1, sum: number });
        while self.bins.len() > MAX_BINS {
            self.doublings += 1;
            for (key, bin) in std::mem::take(&mut self.bins) {
                self.merge(key >> 1, bin);
            }
        }
    }

    fn merge(&mut self, key: i64, bin: Bin) {
        let into = self.bins.entry(key).or_default();
        *into = Bin { count: into.count + bin.count, sum: into.sum + bin.sum };
    }

    /// The mean of the bin that holds this rank, so exact while a bin holds one value.
    fn at_rank(&self, rank: u64) -> Option<f64> {
        let mut seen = 0;
        let bin = self.bins.values().find(|bin| {
            seen += bin.count;
            seen > rank
        })?;
        Some(bin.sum / bin.count as f64)
    }

    fn summary(&self) -> Option<Summary> {
        let (min, max) = self.range?;
        let count: u64 = self.bins.values().map(|bin| bin.count).sum();
        let mean = self.bins.values().map(|bin| bin.sum).sum::<f64>() / count as f64;
        let median = self.at_rank((count - 1) / 2)?.midpoint(self.at_rank(count / 2)?);
        // Rounding in the sums must not carry these past the extremes.
        let (mean, median) = (mean.clamp(min, max), median.clamp(min, max));
        Some(Summary { count, min, max, mean, median })
    }
}

/// Everything read in one window.
#[derive(Debug, Default)]
pub(super) struct Tally {
    pub samples: u64,
    histograms: BTreeMap<Sensor, Histogram>,
    first_failures: BTreeMap<Sensor, String>,
    throttling: Option<Throttling>,
}

impl Tally {
    pub fn add(&mut self, sample: &Sample) {
        self.samples += 1;
        for (&sensor, read) in Sensor::ALL.iter().zip(&sample.sensors) {
            match read {
                Ok(number) => self.histograms.entry(sensor).or_default().add(*number),
                Err(why) => _ = self.first_failures.entry(sensor).or_insert_with(|| why.clone()),
            }
        }
        if let Some(throttles) = &sample.throttles {
            let throttling = self.throttling.get_or_insert_default();
            throttling.count += 1;
            for throttle in throttles {
                *throttling.reasons.entry(*throttle).or_default() += 1;
            }
        }
    }

    pub fn into_readings(self, duration: Duration) -> Readings {
        let summaries = self.histograms.iter();
        let sensors: BTreeMap<Sensor, Summary> =
            summaries.filter_map(|(sensor, read)| Some((*sensor, read.summary()?))).collect();
        let mut missing = self.first_failures;
        missing.retain(|sensor, _| !sensors.contains_key(sensor));
        Readings {
            samples: self.samples,
            duration_ns: duration.as_nanos().try_into().unwrap_or(u64::MAX),
            throttling: self.throttling,
            sensors,
            missing,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn histogram(numbers: impl IntoIterator<Item = f64>) -> Histogram {
        let mut histogram = Histogram::default();
        numbers.into_iter().for_each(|number| histogram.add(number));
        histogram
    }

    #[test]
    fn few_values_are_summarised_exactly() {
        let summary = histogram([1980.0, -5.0, 345.0, 1410.0]).summary().unwrap();
        let expected = Summary { count: 4, min: -5.0, max: 1980.0, mean: 932.5, median: 877.5 };
        assert_eq!(summary, expected);
        assert_eq!(histogram([3.0, 1.0, 9.0]).summary().unwrap().median, 3.0);
        assert_eq!(histogram([]).summary(), None);
    }

    #[test]
    fn many_values_stay_in_bounded_memory_and_keep_their_median() {
        // A skewed, shuffled spread over 700 W, whose median is 175.
        let count = 200_003_u64;
        let watts = (0..count).map(|i| 700.0 * ((i * 7919 % count) as f64 / count as f64).powi(2));
        let histogram = histogram(watts);
        assert!(histogram.bins.len() <= MAX_BINS);
        let summary = histogram.summary().unwrap();
        assert_eq!(summary.count, count);
        assert!((summary.median - 175.0).abs() < 700.0 / 1000.0, "{summary:?}");
        assert!((summary.mean - 700.0 / 3.0).abs() < 0.01, "{summary:?}");
    }
}
