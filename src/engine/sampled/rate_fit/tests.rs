//! Simulated frames of ranges with known rates.

use super::*;

const INTERVAL: u64 = 100_000;

/// Each range's mean count over 100 frames: corrected, and by overlap alone.
fn simulate(ranges: &[(u64, f64)]) -> Vec<(f64, f64)> {
    let column = Column {
        name: "n".into(),
        source: "unit__things.sum".into(),
        unit: String::new(),
        description: String::new(),
    };
    let mut fit = RateFit::new(&[column]);
    let keys: Vec<u64> = (10..).take(ranges.len()).collect();
    let mut means = vec![(0.0, 0.0); ranges.len()];
    for frame in 0..100 {
        let mut time = INTERVAL + frame * 61_803 % INTERVAL;
        let mut spans = Vec::new();
        for &(length, _) in ranges {
            spans.push(time..time + length);
            time += length;
        }
        let windows = Windows::new(spans[0].start..time, &[], spans.iter().cloned().enumerate());
        let overlap = |a: &Range<u64>, b: &Range<u64>| {
            a.end.min(b.end).saturating_sub(a.start.max(b.start)) as f64
        };
        let mut by_overlap = vec![0.0; ranges.len()];
        fit.begin_frame(&keys);
        for sample in
            (INTERVAL..time).step_by(INTERVAL as usize).map(|start| start..start + INTERVAL)
        {
            let count: f64 = spans
                .iter()
                .zip(ranges)
                .map(|(span, (_, rate))| overlap(span, &sample) * rate)
                .sum();
            fit.add_sample(&windows, &sample, &[count]);
            spans
                .iter()
                .zip(&mut by_overlap)
                .for_each(|(span, sum)| *sum += count * overlap(span, &sample) / INTERVAL as f64);
        }
        for (range, &plain) in by_overlap.iter().enumerate() {
            let mut values = [Value::new(plain, Quality::Exact)];
            fit.correct(range, ranges[range].0, &mut values);
            assert!(
                (fit.values(range, ranges[range].0, Quality::Exact)[0].number().unwrap()
                    - values[0].number().unwrap())
                .abs()
                    < 1e-3
            );
            means[range].0 += values[0].number().unwrap() / 100.0;
            means[range].1 += plain / 100.0;
        }
        fit.end_frame();
    }
    means
}

#[test]
fn a_busy_range_among_quiet_ones_gets_its_counts_back() {
    let means =
        simulate(&[(1_000_000, 0.0), (500_000, 2.0), (68_000, 0.0), (3000, 0.0), (66_000, 2.0)]);
    for (range, truth) in [(1, 1_000_000.0), (4, 132_000.0)] {
        let (fitted, by_overlap) = means[range];
        assert!((fitted / truth - 1.0).abs() < 0.05 && by_overlap < 0.95 * truth, "{means:?}");
    }
}

#[test]
fn a_hundred_ranges_of_one_interval_are_told_apart() {
    let ranges: Vec<_> = (0..100)
        .map(|range| {
            (60_000 + range * 7919 % 80_000, [2.0, 0.0, 1.0, 0.1, 0.0][range as usize % 5])
        })
        .collect();
    for (&(length, rate), (fitted, _)) in ranges.iter().zip(simulate(&ranges)) {
        assert!(
            rate < 1.0 || (fitted / (length as f64 * rate) - 1.0).abs() < 0.05,
            "{length} {rate} {fitted}"
        );
    }
}

#[test]
fn ranges_of_one_rate_keep_their_counts() {
    let means = simulate(&[(100_000, 1.0); 30]);
    assert!(means.iter().all(|(fitted, _)| (fitted / 100_000.0 - 1.0).abs() < 0.05), "{means:?}");
}
