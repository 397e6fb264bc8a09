//! Schedules metrics for a chip, and shows what that takes. Needs NVIDIA's library, and no GPU.
//!
//! `cargo run --example config_image CHIP [METRIC]...`

use std::process::ExitCode;

use nvperf::metrics::{MetricsConfigBuilder, MetricsEvaluator};
use nvperf::{Engine, Sdk};

fn main() -> ExitCode {
    let mut arguments = std::env::args().skip(1);
    let chip = arguments.next().unwrap_or("AD102".into());
    let mut metrics: Vec<_> = arguments.collect();
    if metrics.is_empty() {
        metrics.push("sm__throughput.avg.pct_of_peak_sustained_elapsed".into());
    }
    match show(&chip, &metrics) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn show(chip: &str, metrics: &[String]) -> nvperf::Result<()> {
    let evaluator = MetricsEvaluator::new(&Sdk::load()?, chip)?;
    for engine in [Engine::Native, Engine::Sampled] {
        let config =
            MetricsConfigBuilder::new(&evaluator, engine)?.add_metrics(metrics)?.build()?;
        let (image, prefix) = (config.config_image().len(), config.counter_data_prefix().len());
        println!(
            "{} on the {engine} engine: {} passes, config image {image} bytes, counter-data prefix {prefix} bytes",
            config.chip(),
            config.passes()
        );
    }
    Ok(())
}
