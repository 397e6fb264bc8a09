//! Building configs and evaluating samples, beside bare calls; planning lists of two lengths.
//! Needs the 13.0.85 library, no GPU.
#![allow(clippy::undocumented_unsafe_blocks)]

#[macro_use]
mod support;

use std::hint::black_box;
use std::ptr::null;

use nvperf::metrics::{CounterData, MetricsConfigBuilder, MetricsEvaluator, Plan};
use nvperf::{Engine, Request, Sdk, sys};
use support::{BareEvaluator, in_turn, report, seconds};

fn main() -> nvperf::Result<()> {
    let sdk = Sdk::load()?;
    println!("library {}", sdk.version());
    configs(&sdk)?;
    lists(&sdk)?;
    evaluation(&sdk)
}

fn configs(sdk: &Sdk) -> nvperf::Result<()> {
    let (evaluator, bare) =
        (MetricsEvaluator::new(sdk, "AD102")?, unsafe { BareEvaluator::new(sdk, c"AD102") });
    let schedulable = |name: &String| {
        MetricsConfigBuilder::new(&evaluator, Engine::Native).unwrap().add_metric(name).is_ok()
    };
    let all: Vec<_> = evaluator
        .catalogue()?
        .iter()
        .map(|metric| metric.full_name())
        .filter(schedulable)
        .collect();
    for (step, target) in [(all.len() / 280, "0.5x"), (1, "0.2x")] {
        let names: Vec<_> = all.iter().step_by(step).collect();
        let build =
            || MetricsConfigBuilder::new(&evaluator, Engine::Native)?.add_metrics(&names)?.build();
        let times = in_turn(
            7,
            || 1e3 * seconds(|| drop(build().unwrap())),
            || 1e3 * seconds(|| unsafe { one_counter_a_call(&bare, &names) }),
        );
        report(&format!("config for {} metrics", names.len()), times, "ms", target);
    }
    Ok(())
}

/// Each list against a tenth of it.
fn lists(sdk: &Sdk) -> nvperf::Result<()> {
    let catalogue = MetricsEvaluator::new(sdk, "AD102")?.catalogue()?;
    let known: Vec<_> = catalogue.iter().step_by(5).map(|metric| metric.full_name()).collect();
    let unknown: Vec<_> = (0..100_000).map(|index| format!("sm__made_up_{index}.sum")).collect();
    for (what, names, engine) in [
        ("unknown names", &unknown, Engine::Sampled),
        ("metrics, native", &known, Engine::Native),
        ("metrics, sampled", &known, Engine::Sampled),
    ] {
        let plan = |step| {
            let request = || Request::metrics(names.iter().step_by(step));
            let plan = || Plan::new(sdk, "AD102", engine, &request());
            1e3 * seconds(|| assert_eq!(plan().is_ok(), *names == known))
        };
        let times = in_turn(3, || plan(1), || plan(10));
        report(&format!("plan for {} {what}", names.len()), times, "ms", "10x");
    }
    Ok(())
}

/// As NVIDIA's C++ `MetricsConfigBuilder` does it.
unsafe fn one_counter_a_call(evaluator: &BareEvaluator, names: &[&String]) {
    let (sdk, chip) = (&evaluator.sdk, c"AD102".as_ptr());
    unsafe {
        let config = bare!(
            sdk,
            NVPW_VK_RawMetricsConfig_Create_Params {
                activityKind: sys::NVPA_ACTIVITY_KIND_PROFILER,
                pChipName: chip,
            }
        )
        .pRawMetricsConfig;
        let layout = bare!(sdk, NVPW_CounterDataBuilder_Create_Params { pChipName: chip })
            .pCounterDataBuilder;
        bare!(sdk, NVPW_RawMetricsConfig_BeginPassGroup_Params { pRawMetricsConfig: config });
        for name in names {
            let request = evaluator.request(name);
            let dependencies = |into, len| {
                bare!(
                    sdk,
                    NVPW_MetricsEvaluator_GetMetricRawDependencies_Params {
                        pMetricsEvaluator: evaluator.handle,
                        pMetricEvalRequests: &raw const request,
                        numMetricEvalRequests: 1,
                        metricEvalRequestStructSize: 12,
                        metricEvalRequestStrideSize: 16,
                        ppRawDependencies: into,
                        numRawDependencies: len,
                    }
                )
                .numRawDependencies
            };
            let mut counters = vec![null(); dependencies(std::ptr::null_mut(), 0)];
            dependencies(counters.as_mut_ptr(), counters.len());
            for counter in counters {
                let raw = sys::NVPA_RawMetricRequest {
                    structSize: sys::NVPA_RawMetricRequest_STRUCT_SIZE,
                    pMetricName: counter,
                    isolated: 1,
                    keepInstances: 1,
                    ..Default::default()
                };
                bare!(
                    sdk,
                    NVPW_CounterDataBuilder_AddMetrics_Params {
                        pCounterDataBuilder: layout,
                        pRawMetricRequests: &raw const raw,
                        numMetricRequests: 1,
                    }
                );
                bare!(
                    sdk,
                    NVPW_RawMetricsConfig_AddMetrics_Params {
                        pRawMetricsConfig: config,
                        pRawMetricRequests: &raw const raw,
                        numMetricRequests: 1,
                    }
                );
            }
        }
        bare!(sdk, NVPW_RawMetricsConfig_EndPassGroup_Params { pRawMetricsConfig: config });
        bare!(sdk, NVPW_RawMetricsConfig_GenerateConfigImage_Params { pRawMetricsConfig: config });
        let mut bytes = vec![
            0;
            bare!(
                sdk,
                NVPW_RawMetricsConfig_GetConfigImage_Params { pRawMetricsConfig: config }
            )
            .bytesCopied
        ];
        bare!(
            sdk,
            NVPW_RawMetricsConfig_GetConfigImage_Params {
                pRawMetricsConfig: config,
                pBuffer: bytes.as_mut_ptr(),
                bytesAllocated: bytes.len(),
            }
        );
        bytes.resize(
            bare!(
                sdk,
                NVPW_CounterDataBuilder_GetCounterDataPrefix_Params { pCounterDataBuilder: layout }
            )
            .bytesCopied,
            0,
        );
        bare!(
            sdk,
            NVPW_CounterDataBuilder_GetCounterDataPrefix_Params {
                pCounterDataBuilder: layout,
                pBuffer: bytes.as_mut_ptr(),
                bytesAllocated: bytes.len(),
            }
        );
        bare!(sdk, NVPW_RawMetricsConfig_Destroy_Params { pRawMetricsConfig: config });
        bare!(sdk, NVPW_CounterDataBuilder_Destroy_Params { pCounterDataBuilder: layout });
    }
}

fn evaluation(sdk: &Sdk) -> nvperf::Result<()> {
    const METRICS: [&str; 6] = [
        "sm__threads_launched_shader_cs.sum",
        "dram__bytes_read.sum",
        "dram__bytes_write.sum",
        "sm__cycles_active.avg.pct_of_peak_sustained_elapsed",
        "dram__throughput.avg.pct_of_peak_sustained_elapsed",
        "gpu__time_duration.sum",
    ];
    let mut bytes = Vec::new();
    lzma_rs::xz_decompress(
        &mut &include_bytes!("../tests/data/captures/one-pass.counterdata.xz")[..],
        &mut bytes,
    )
    .unwrap();
    let evaluator = MetricsEvaluator::new(sdk, "GH100")?;
    let config =
        MetricsConfigBuilder::new(&evaluator, Engine::Sampled)?.add_metrics(METRICS)?.build()?;
    let written_by = nvperf::sdk::Version { major: 2025, minor: 4, patch: 2 };
    let data = unsafe { CounterData::import(&config, written_by, &bytes) }?;

    bytes.resize(bytes.len().next_multiple_of(8), 0);
    let image: Vec<_> = bytes.as_chunks().0.iter().map(|word| u64::from_ne_bytes(*word)).collect();
    let bare = unsafe { BareEvaluator::new(sdk, c"GH100") };
    let requests = METRICS.map(|name| unsafe { bare.request(name) });
    unsafe { bare.set_device(&image) };
    let each_us = |evaluate: &dyn Fn(usize)| {
        1e6 * seconds(|| (0..data.len()).for_each(evaluate)) / data.len() as f64
    };
    let times = in_turn(
        2001,
        || each_us(&|index| drop(black_box(evaluator.evaluate(&data, index)))),
        || {
            each_us(&|index| unsafe {
                bare.evaluate(&requests, &image, index, black_box(&mut [0.0; 6]))
            })
        },
    );
    report("evaluating a sample of 6 metrics", times, "us", "1.1x");
    Ok(())
}
