//! Scheduling metrics.

use nvperf::metrics::{
    CounterDataBuilder, MetricsConfigBuilder, MetricsEvaluator, Plan, RawMetricsConfig,
};
use nvperf::{Engine, Error, Request, Sdk};

const GROUPS: &str = "sm__ctas_launched.sum";
const SM: &str = "sm__throughput.avg.pct_of_peak_sustained_elapsed";
const PCIE: &str = "pcie__read_bytes.sum";

fn evaluator(chip: &str) -> MetricsEvaluator {
    MetricsEvaluator::new(&Sdk::load().unwrap(), chip).unwrap()
}

#[test]
fn names_and_requests_give_the_same_aligned_images() {
    let evaluator = evaluator("AD102");
    for engine in [Engine::Native, Engine::Sampled] {
        let builder = || MetricsConfigBuilder::new(&evaluator, engine).unwrap();
        let by_name = builder().add_metrics([GROUPS, PCIE]).unwrap().build().unwrap();
        let requests = [GROUPS, PCIE].map(|name| evaluator.request(name).unwrap());
        let by_request = builder().add_requests(&requests).unwrap().build().unwrap();
        assert_eq!(by_name.counter_data_prefix(), by_request.counter_data_prefix());
        assert_eq!(
            (by_name.passes(), by_name.config_image().len()),
            (1, by_request.config_image().len())
        );
        for image in [by_name.config_image(), by_name.counter_data_prefix()] {
            assert!(!image.is_empty() && image.as_ptr().cast::<u64>().is_aligned());
        }

        let (sdk, counters) = (Sdk::load().unwrap(), evaluator.raw_counters(&requests).unwrap());
        let (mut schedule, mut layout) = (
            RawMetricsConfig::new(&sdk, "AD102", engine).unwrap(),
            CounterDataBuilder::new(&sdk, "AD102").unwrap(),
        );
        assert_eq!(
            (schedule.generate().unwrap_err(), layout.prefix().unwrap_err()),
            (Error::NoMetrics, Error::NoMetrics)
        );
        schedule.add_counters(&counters).and(layout.add_counters(&counters)).unwrap();
        let (image, passes) = schedule.generate().unwrap();
        assert_eq!((image.len(), passes), (by_name.config_image().len(), 1));
        assert_eq!(layout.prefix().unwrap(), by_name.counter_data_prefix());
    }
}

#[test]
fn adding_after_a_build_gives_a_new_image_and_no_extra_pass() {
    let evaluator = evaluator("AD102");
    let mut builder = MetricsConfigBuilder::new(&evaluator, Engine::Native).unwrap();
    let first = builder.add_metric(GROUPS).unwrap().build().unwrap();
    let second = builder.add_metric(PCIE).unwrap().build().unwrap();
    assert_eq!((first.passes(), second.passes(), second.metrics().len()), (1, 1, 2));
    assert!(
        first.config_image() != second.config_image()
            && first.counter_data_prefix() != second.counter_data_prefix()
    );
    assert!(builder.add_metric(SM).unwrap().build().unwrap().passes() > 1);
}

#[test]
fn no_metrics_is_an_error() {
    let evaluator = evaluator("AD102");
    let mut builder = MetricsConfigBuilder::new(&evaluator, Engine::Native).unwrap();
    assert_eq!(builder.add_metrics([""; 0]).unwrap().build().unwrap_err(), Error::NoMetrics);
    assert!(MetricsConfigBuilder::new(&evaluator, Engine::Timing).is_err());
}

#[test]
fn a_batch_with_a_metric_that_the_chip_lacks_adds_nothing() {
    let evaluator = evaluator("GH100");
    let mut builder = MetricsConfigBuilder::new(&evaluator, Engine::Sampled).unwrap();
    let alone = builder.add_metric(GROUPS).unwrap().build().unwrap();
    let message =
        builder.add_metrics([PCIE, "sm__threads_launched_shader_xs.sum"]).unwrap_err().to_string();
    assert!(
        ["GH100", "shader_xs", "Did you mean sm__threads_launched_shader_"]
            .iter()
            .all(|part| message.contains(part)),
        "{message}"
    );
    assert_eq!(builder.build().unwrap().counter_data_prefix(), alone.counter_data_prefix());
    let plan = Plan::new(
        &Sdk::load().unwrap(),
        "GH100",
        Engine::Sampled,
        &Request::metrics([GROUPS, "nothing"]),
    );
    assert!(matches!(plan, Err(Error::UnknownMetric { .. })));
}

#[test]
fn every_listed_metric_is_scheduled_or_refused_by_name() {
    let sdk = Sdk::load().unwrap();
    let mut refusals = 0;
    let chips = ["GH100", "AD102", "GB202"]
        .into_iter()
        .filter(|chip| sdk.chips().iter().any(|known| known == chip));
    for (chip, engine) in chips.flat_map(|chip| [(chip, Engine::Sampled), (chip, Engine::Native)]) {
        let evaluator = evaluator(chip);
        let mut builder = MetricsConfigBuilder::new(&evaluator, engine).unwrap();
        let mut accepted = Vec::new();
        for batch in evaluator.catalogue().unwrap().chunks(64) {
            let mut names: Vec<_> = batch.iter().map(|metric| metric.full_name()).collect();
            while let Err(error) = builder.add_metrics(&names) {
                let Error::Unschedulable { name, .. } = &error else { panic!("{error}") };
                names.remove(names.iter().position(|listed| listed == name).unwrap());
                refusals += 1;
            }
            accepted.extend(names);
        }
        // A refused batch must leave nothing behind in the layout.
        let fresh = MetricsConfigBuilder::new(&evaluator, engine)
            .unwrap()
            .add_metrics(&accepted)
            .unwrap()
            .build()
            .unwrap();
        let config = builder.build().unwrap();
        assert_eq!(
            (config.metrics().len(), config.counter_data_prefix().len()),
            (accepted.len(), fresh.counter_data_prefix().len())
        );
        assert!(accepted.len() > 500 && config.passes() > 10, "{chip} {engine}");
    }
    assert!(refusals > 0 || sdk.version().major < 2025, "the newer scheduler refuses some");
}

#[test]
fn what_was_resolved_for_one_chip_is_refused_on_another() {
    let (ada, hopper, sdk) = (evaluator("AD102"), evaluator("GH100"), Sdk::load().unwrap());
    let requests = [ada.request(GROUPS).unwrap()];
    let counters = ada.raw_counters(&requests).unwrap();
    let errors = [
        MetricsConfigBuilder::new(&hopper, Engine::Sampled)
            .unwrap()
            .add_requests(&requests)
            .unwrap_err(),
        hopper.unit(&requests[0]).unwrap_err(),
        hopper.description(&requests[0]).unwrap_err(),
        RawMetricsConfig::new(&sdk, "GH100", Engine::Sampled)
            .unwrap()
            .add_counters(&counters)
            .unwrap_err(),
        CounterDataBuilder::new(&sdk, "GH100").unwrap().add_counters(&counters).unwrap_err(),
    ];
    assert!(errors.iter().all(
        |error| matches!(error, Error::Mismatch { .. }) && error.to_string().contains("AD102")
    ));
}

#[test]
fn an_error_has_every_name_that_is_unknown_or_cannot_be_collected() {
    let evaluator = evaluator("AD102");
    let mut builder = MetricsConfigBuilder::new(&evaluator, Engine::Sampled).unwrap();
    let names = ["sm__throughput", GROUPS, "smsp__sass_inst_executed.sum"];
    let Err(Error::UnknownMetric { name, all, .. }) = builder.add_metrics(names) else { panic!() };
    let all: Vec<_> = all.iter().map(|it| (&*it.name, it.is_nsight_compute)).collect();
    assert_eq!((&*name, &all[..]), (names[0], &[(names[0], false), (names[2], true)][..]));

    let sdk = Sdk::load().unwrap();
    let chip = if sdk.chips().iter().any(|it| it == "GB202") { "GB202" } else { "AD102" };
    let evaluator = self::evaluator(chip);
    let builder = || MetricsConfigBuilder::new(&evaluator, Engine::Native).unwrap();
    let names: Vec<_> = evaluator.catalogue().unwrap().iter().map(|it| it.full_name()).collect();
    let mut one_by_one = builder();
    let refused: Vec<_> = names.iter().filter(|it| one_by_one.add_metric(it).is_err()).collect();
    match builder().add_metrics(&names) {
        Err(Error::Unschedulable { name, more, .. }) => {
            assert_eq!(Vec::from_iter([&name].into_iter().chain(&more)), refused);
        }
        other => assert!(other.is_ok() && refused.is_empty() && chip != "GB202"),
    }
}

#[test]
fn repeats_have_a_limit() {
    let (sdk, request) = (Sdk::load().unwrap(), Request::timing());
    let plan = |times| Plan::new(&sdk, "GH100", Engine::Timing, &request.clone().repeat(times));
    assert!(plan(Request::MAX_REPEATS).is_ok());
    assert!(plan(u32::MAX).unwrap_err().to_string().contains("the limit of 10000"));
}
