//! Lists a chip's metrics. Needs NVIDIA's library, and no GPU.
//!
//! `cargo run --example list_metrics CHIP [WORD]`

use std::io::Write;
use std::process::ExitCode;

use nvperf::Sdk;
use nvperf::metrics::MetricsEvaluator;

fn main() -> ExitCode {
    let mut arguments = std::env::args().skip(1);
    let (chip, word) =
        (arguments.next().unwrap_or("AD102".into()), arguments.next().unwrap_or_default());
    match Sdk::load().and_then(|sdk| MetricsEvaluator::new(&sdk, &chip)?.catalogue()) {
        Ok(catalogue) => {
            let mut found = catalogue
                .iter()
                .filter(|metric| metric.name.contains(&word) || metric.description.contains(&word));
            // A closed pipe ends the list.
            let _ = found.try_for_each(|metric| {
                writeln!(
                    std::io::stdout(),
                    "{} [{}]\n    {}",
                    metric.full_name(),
                    metric.unit,
                    metric.description
                )
            });
            ExitCode::SUCCESS
        }
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}
