//! Stored samples, and the ways of misreading them that safe code cannot reach.

use nvperf::metrics::{CounterData, MetricsConfig, MetricsConfigBuilder, MetricsEvaluator};
use nvperf::{Engine, Error, Quality, Reason, Sdk};

const METRICS: [&str; 3] = [
    "sm__ctas_launched.sum",
    "sm__thread_inst_executed_pipe_fma_pred_on.sum",
    "sm__cycles_active.avg.pct_of_peak_sustained_elapsed",
];

fn configure(wheel: &str, chip: &str) -> (MetricsEvaluator, MetricsConfig) {
    let evaluator =
        MetricsEvaluator::new(&unsafe { Sdk::load_from(crate::wheel(wheel)) }.unwrap(), chip)
            .unwrap();
    let config = MetricsConfigBuilder::new(&evaluator, Engine::Sampled)
        .unwrap()
        .add_metrics(METRICS)
        .unwrap()
        .build()
        .unwrap();
    (evaluator, config)
}

/// The second of two passes, which library 2025.4.2 wrote on an H200.
fn import(config: &MetricsConfig) -> nvperf::Result<CounterData> {
    let mut bytes = Vec::new();
    lzma_rs::xz_decompress(
        &mut &include_bytes!("../data/captures/two-pass-1.counterdata.xz")[..],
        &mut bytes,
    )
    .unwrap();
    let written_by = unsafe { Sdk::load_from(crate::wheel("13.0.85")) }.unwrap().version();
    unsafe { CounterData::import(config, written_by, &bytes) }
}

#[test]
fn samples_are_evaluated_within_bounds_and_never_as_nan() {
    let (evaluator, config) = configure("13.0.85", "GH100");
    let data = import(&config).unwrap();
    // From just before the first of the capture's ranges.
    let in_frame = |&index: &usize| {
        data.sample_time(index).unwrap().is_some_and(|span| span.end > 1_798_198_289_888_337_600)
    };
    let samples: Vec<_> = (0..data.len())
        .filter(in_frame)
        .map(|index| evaluator.evaluate(&data, index).unwrap())
        .collect();
    assert_eq!(samples.iter().map(|values| values[0].exact().unwrap()).sum::<f64>(), 69_939.0);
    assert!(
        samples.iter().all(|values| values[1].quality() == Quality::Missing(Reason::Undefined))
    );
    assert_eq!(data.sample_time(0), Ok(None));
    assert_eq!(data.sample_time(1).unwrap().map(|span| span.end - span.start), Some(16_384));
    for index in [data.len(), usize::MAX] {
        assert!(matches!(evaluator.evaluate(&data, index), Err(Error::OutOfBounds { .. })));
        assert!(matches!(data.sample_time(index), Err(Error::OutOfBounds { .. })));
    }
}

#[test]
fn samples_of_another_chip_or_library_are_refused() {
    let data = import(&configure("13.0.85", "GH100").1).unwrap();
    for (wheel, chip) in [("12.4.127", "GH100"), ("13.5.76", "GH100"), ("13.0.85", "AD102")] {
        let (evaluator, config) = configure(wheel, chip);
        assert!(matches!(import(&config), Err(Error::Mismatch { .. })), "{wheel} {chip}");
        assert!(
            matches!(evaluator.evaluate(&data, 1), Err(Error::Mismatch { .. })),
            "{wheel} {chip}"
        );
    }
}
