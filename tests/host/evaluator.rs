//! The catalogue, and parsing names.

use nvperf::metrics::{MetricKind, MetricsEvaluator};
use nvperf::{Error, Sdk};

fn evaluator(chip: &str) -> MetricsEvaluator {
    MetricsEvaluator::new(&Sdk::load().unwrap(), chip).unwrap()
}

#[test]
fn every_listed_chip_has_a_described_catalogue() {
    for chip in Sdk::load().unwrap().chips() {
        let catalogue = evaluator(&chip.to_lowercase()).catalogue().unwrap();
        // The oldest library lists chips before Volta with little more than their timers.
        if ["GM", "GP"].iter().any(|family| chip.starts_with(family)) {
            assert!(!catalogue.is_empty(), "{chip}");
            continue;
        }
        assert!(catalogue.len() > 500, "{chip}");
        let elapsed = catalogue.iter().find(|metric| metric.name == "sm__cycles_elapsed").unwrap();
        assert!(
            elapsed.kind == MetricKind::Counter
                && elapsed.unit.contains("cycles")
                && !elapsed.description.is_empty()
        );
    }
}

#[test]
fn units_follow_the_suffix() {
    let evaluator = evaluator("AD102");
    let unit = |name| evaluator.unit(&evaluator.request(name).unwrap()).unwrap();
    assert_eq!(unit("pcie__read_bytes.sum"), "bytes");
    assert_eq!(unit("pcie__read_bytes.sum.per_second"), "bytes/second");
    assert_eq!(unit("sm__throughput.avg.pct_of_peak_sustained_elapsed"), "percent");
    assert_eq!(unit("lts__t_sector_hit_rate.pct"), "percent");
    assert_eq!(unit("gpu__time_duration.sum"), "nanoseconds");
}

#[test]
fn an_unknown_chip_lists_the_known_ones() {
    for chip in ["RTX 4090", "", "AD102\0"] {
        let error = MetricsEvaluator::new(&Sdk::load().unwrap(), chip).unwrap_err();
        assert!(
            matches!(error, Error::UnknownChip { .. }) && error.to_string().contains("GH100"),
            "{error}"
        );
    }
}

#[test]
fn every_listed_chip_is_found_by_its_own_name() {
    let sdk = Sdk::load().unwrap();
    for chip in sdk.chips() {
        assert_eq!(sdk.find_chip(&format!(" {} ", chip.to_lowercase())).unwrap(), chip);
    }
    assert_eq!(sdk.find_chip("RTX 4090").unwrap(), "AD102");
    let strict = MetricsEvaluator::new(&sdk, "RTX 4090").unwrap_err().to_string();
    assert!(strict.contains("is not a chip's name. Give AD102"), "{strict}");
}

#[test]
fn an_unknown_metric_gets_near_names() {
    let evaluator = evaluator("AD102");
    let near = |name: &str| match evaluator.request(name).unwrap_err() {
        Error::UnknownMetric { near, chip, .. } if chip == "AD102" => near,
        other => panic!("{other}"),
    };
    assert_eq!(near("sm__cta_launched.sum.per_second")[0], "sm__ctas_launched.sum.per_second");
    assert_eq!(near("SM__CTAS_LAUNCHED.SUM")[0], "sm__ctas_launched.sum");
    assert_eq!(near("sm__ctas_launched.total")[0], "sm__ctas_launched.sum");
    assert_eq!(near("sm__throughput")[0], "sm__throughput.avg.pct_of_peak_sustained_elapsed");
    for name in ["", "\0", "é.é", &"x".repeat(1 << 20)] {
        assert!(near(name).is_empty());
    }
    assert!(
        evaluator
            .request("nothing")
            .unwrap_err()
            .to_string()
            .contains("nvperf metrics --chip AD102")
    );
}

#[test]
fn an_evaluator_survives_moving_and_each_thread_can_have_one() {
    let moved: Vec<_> =
        ["AD102", "GH100", "TU102", "GA102"].map(evaluator).into_iter().map(Box::new).collect();
    std::thread::scope(|threads| {
        for evaluator in moved {
            threads.spawn(move || {
                let request = evaluator.request("sm__ctas_launched.sum").unwrap();
                (0..200).for_each(|_| {
                    assert_eq!(
                        evaluator.raw_counters(std::slice::from_ref(&request)).unwrap().len(),
                        1
                    )
                });
            });
        }
    });
}
