//! One capture from several repeats.

use super::matching::{Match, match_ranges, shapes};
use super::{Capture, FrameTimes, Losses, Quality, Range, RangeData, Reason, Sampling, Value};

const KEPT_REPEATS: usize = 64;

/// Captures that have no median.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum MedianError {
    /// There were none.
    #[error("a median needs at least one capture")]
    Empty,
    /// They are not repeats of one request.
    #[error("the captures differ in their {0}; take them with one request on one device")]
    Differ(&'static str),
}

impl Capture {
    /// The median of each value over repeats of a capture, with the interquartile range as its
    /// [`Value::spread`].
    ///
    /// Ranges are matched by path. A value that only some repeats have is estimated, and so are
    /// those of a range whose commands differ in size. Losses add up.
    pub fn median(repeats: &[Capture]) -> Result<Capture, MedianError> {
        let (first, others) = repeats.split_first().ok_or(MedianError::Empty)?;
        if others.is_empty() {
            return Ok(first.clone());
        }
        for other in others {
            if other.device.name != first.device.name {
                return Err(MedianError::Differ("device"));
            } else if other.engine != first.engine {
                return Err(MedianError::Differ("engine"));
            } else if other.columns != first.columns {
                return Err(MedianError::Differ("metrics"));
            }
        }

        let nanoseconds = |of: fn(&Capture) -> Option<u64>| {
            median_ns(repeats.iter().filter_map(of)).unwrap_or_default()
        };
        let sampled = |of: fn(Sampling) -> u64| {
            repeats.iter().filter_map(|repeat| repeat.sampling.map(of)).fold(0, u64::saturating_add)
        };
        let outside = repeats.iter().filter_map(|it| it.sampling?.sm_active_outside_percent);
        let matches = match_ranges(&repeats.iter().collect::<Vec<_>>());
        let mut median = Capture {
            frame: FrameTimes {
                elapsed_ns: nanoseconds(|it| Some(it.frame.elapsed_ns)),
                busy_ns: nanoseconds(|it| Some(it.frame.busy_ns)),
                added_ns: median_ns(repeats.iter().filter_map(|it| it.frame.added_ns)),
                ..first.frame
            },
            repeats: u32::try_from(repeats.len()).unwrap_or(u32::MAX),
            sampling: first.sampling.map(|_| Sampling {
                interval_ns: nanoseconds(|it| Some(it.sampling?.interval_ns)),
                gaps_ns: nanoseconds(|it| Some(it.sampling?.gaps_ns)),
                sm_active_outside_percent: quantile(&sorted(outside), 0.5),
                busy_gaps: sampled(|it| it.busy_gaps),
                retakes: sampled(|it| it.retakes),
                live_frames: repeats
                    .iter()
                    .filter_map(|it| it.sampling)
                    .fold(0, |most, it| it.live_frames.max(most)),
            }),
            losses: repeats.iter().map(|it| it.losses).fold(Losses::default(), Losses::plus),
            held_ns: repeats.iter().map(|it| it.held_ns).fold(0, u64::saturating_add),
            ranges: median_ranges(repeats, &matches),
            tracks: None,
            #[cfg(any(feature = "json", feature = "monitor"))]
            readings: repeats
                .iter()
                .filter_map(|it| it.readings.clone())
                .reduce(super::Readings::joined),
            theoretical: Default::default(),
            ..first.clone()
        };
        others.iter().for_each(|it| median.clock_rates.join(&it.clock_rates));
        Reason::add_new(&mut median.unwatched, others.iter().flat_map(|it| &it.unwatched).copied());
        for (index, found) in matches.iter().enumerate() {
            let of_first = found.indices[0].map(|index| Range::new(first, index));
            if let Some(occupancy) = of_first.and_then(|range| range.theoretical_occupancy()) {
                median.set_theoretical(index, occupancy);
            }
        }
        Ok(median)
    }
}

fn median_ranges(repeats: &[Capture], matches: &[Match]) -> Vec<RangeData> {
    let mut ranges = Vec::with_capacity(matches.len());
    let shapes = Vec::from_iter(repeats.iter().map(|repeat| shapes(&repeat.ranges)));
    for found in matches {
        let runs: Vec<&RangeData> = std::iter::zip(repeats, &found.indices)
            .filter_map(|(repeat, index)| Some(&repeat.ranges[(*index)?]))
            .collect();
        let mut seen =
            std::iter::zip(&shapes, &found.indices).map(|(all, at)| at.map(|at| all[at]));
        let first = seen.next();
        let quality = if runs.len() < repeats.len() {
            Quality::Estimated(Reason::AbsentFromPass)
        } else if seen.any(|shape| Some(shape) != first) {
            Quality::Estimated(Reason::WorkChanged)
        } else {
            Quality::Exact
        };
        let mut range = runs[0].clone();
        range.parent = found.parent.map(|parent| parent as u32);
        range.start_ns = median_ns(runs.iter().filter_map(|run| run.start_ns));
        range.duration_ns = median_value(runs.iter().map(|run| run.duration_ns)).degraded(quality);
        let times =
            runs.iter().take(KEPT_REPEATS).map(|run| Some(run.duration_ns.number()? as u64));
        range.repeats_ns = times
            .collect::<Option<_>>()
            .filter(|_| runs.len() == repeats.len())
            .unwrap_or_default();
        let mut alone = runs.iter().filter_map(|run| run.alone_ns).peekable();
        range.alone_ns = alone.peek().is_some().then(|| median_value(alone).degraded(quality));
        for (column, value) in range.values.iter_mut().enumerate() {
            *value = median_value(runs.iter().map(|run| run.values[column])).degraded(quality);
        }
        ranges.push(range);
    }
    ranges
}

fn median_value(values: impl Iterator<Item = Value> + Clone) -> Value {
    let numbers = sorted(values.clone().filter_map(|value| value.number()));
    let worst = values.map(|value| value.quality()).fold(Quality::Exact, Quality::worst);
    let quality = match worst {
        Quality::Missing(reason) if !numbers.is_empty() => Quality::Estimated(reason),
        quality => quality,
    };
    let median = quantile(&numbers, 0.5).unwrap_or(f64::NAN);
    Value::new(median, quality).with_spread(spread(numbers.into_iter()))
}

/// The interquartile range of two numbers or more.
pub(super) fn spread(numbers: impl Iterator<Item = f64>) -> Option<f64> {
    let numbers = Some(sorted(numbers)).filter(|it| it.len() > 1)?;
    Some(quantile(&numbers, 0.75)? - quantile(&numbers, 0.25)?)
}

fn median_ns(times: impl Iterator<Item = u64>) -> Option<u64> {
    quantile(&sorted(times.map(|time| time as f64)), 0.5).map(|time| time.round() as u64)
}

pub(super) fn sorted(numbers: impl Iterator<Item = f64>) -> Vec<f64> {
    let mut numbers: Vec<f64> = numbers.collect();
    numbers.sort_by(f64::total_cmp);
    numbers
}

/// Interpolates between the two nearest numbers.
pub(crate) fn quantile(sorted: &[f64], fraction: f64) -> Option<f64> {
    let position = sorted.len().checked_sub(1)? as f64 * fraction;
    let (below, above) = (sorted[position.floor() as usize], sorted[position.ceil() as usize]);
    Some(below + (above - below) * position.fract())
}

#[cfg(test)]
mod tests {
    use super::super::testing::{capture, exact};
    use super::*;

    #[test]
    fn an_outlier_moves_neither_median_nor_spread() {
        let repeats = [100.0, 104.0, 9000.0, 102.0, 98.0]
            .map(|time| capture(&["count"], &[("frame", time, &[7.0])]));
        let median = Capture::median(&repeats).unwrap();
        let frame = median.range("frame").unwrap();
        assert_eq!(median.repeats, 5);
        assert_eq!(frame.duration_ns(), exact(102.0).with_spread(Some(4.0)));
        assert_eq!(frame.value("count"), Some(exact(7.0).with_spread(Some(0.0))));
    }

    #[test]
    fn ranges_are_matched_by_path_and_absent_ones_flagged() {
        let one = capture(&[], &[("a", 1.0, &[]), ("b", 10.0, &[]), (" x", 4.0, &[])]);
        let two =
            capture(&[], &[("b", 20.0, &[]), (" x", 6.0, &[]), ("a", 3.0, &[]), (" x", 2.0, &[])]);
        let median = Capture::median(&[one, two]).unwrap();
        let rows: Vec<_> =
            median.ranges().map(|it| (it.path(), it.duration_ns().exact())).collect();
        let expected = [("a", None), ("a/x", None), ("b", Some(15.0)), ("b/x", Some(5.0))];
        assert_eq!(rows, expected.map(|(path, time)| (path.to_owned(), time)));
        let partial = median.range("a/x").unwrap().duration_ns();
        assert_eq!(partial, Value::new(2.0, Quality::Estimated(Reason::AbsentFromPass)));
    }

    #[test]
    fn a_missing_value_is_left_out_and_never_counts_as_zero() {
        let repeat = |hits| capture(&["hits", "none"], &[("a", 1.0, &[hits, f64::NAN])]);
        let median = Capture::median(&[repeat(f64::NAN), repeat(80.0)]).unwrap();
        let range = median.range("a").unwrap();
        assert_eq!(
            range.value("hits"),
            Some(Value::new(80.0, Quality::Estimated(Reason::Undefined)))
        );
        assert_eq!(range.value("none"), Some(Value::missing(Reason::Undefined)));
    }

    #[test]
    fn unlike_captures_are_refused() {
        assert_eq!(Capture::median(&[]), Err(MedianError::Empty));
        let unlike = [capture(&["a"], &[]), capture(&["b"], &[])];
        assert_eq!(Capture::median(&unlike), Err(MedianError::Differ("metrics")));
    }
}
