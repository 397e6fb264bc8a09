//! `nvperf metrics`

use nvperf::Sdk;
use nvperf::metrics::{MetricInfo, MetricsEvaluator};
use serde::Serialize;

use crate::chip::Chip;
use crate::exit::Outcome;
use crate::output;

/// List or search a chip's metrics; no GPU needed
#[derive(clap::Args)]
#[command(
    after_help = "The list shows each name's usual suffix, which a request may leave out. A counter \
also takes .avg, .min and .max, and then a rate such as .per_second; a ratio also takes .pct.

Example:
  nvperf metrics --chip AD102 dram"
)]
pub struct Arguments {
    #[command(flatten)]
    chip: Chip,
    /// Only metrics with each of these words in their name or description
    #[arg(value_name = "WORD")]
    words: Vec<String>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Listed<'a> {
    name: &'a str,
    kind: String,
    unit: &'a str,
    description: &'a str,
    full_name: String,
}

pub fn run(Arguments { chip, words, json }: Arguments) -> Outcome {
    let sdk = Sdk::load()?;
    let evaluator = MetricsEvaluator::new(&sdk, &chip.find(&sdk)?)?;
    let catalogue = evaluator.catalogue()?;
    let words = words.join(" ").to_lowercase();
    let matches = |metric: &&MetricInfo| {
        let text = format!("{} {}", metric.full_name(), metric.description).to_lowercase();
        words.split_whitespace().all(|word| text.contains(word))
    };
    let found: Vec<Listed> = (catalogue.iter().filter(matches))
        .map(|metric| Listed {
            name: &metric.name,
            kind: metric.kind.to_string(),
            unit: &metric.unit,
            description: &metric.description,
            full_name: metric.full_name(),
        })
        .collect();
    if found.is_empty() {
        output::tell("note", format!("no metric of {} matches `{words}`", evaluator.chip()));
    }
    if json {
        return output::json(&found);
    }
    output::write(|out| {
        found.iter().try_for_each(|Listed { full_name, kind, unit, description, .. }| {
            let separator = if unit.is_empty() { "" } else { ", " };
            writeln!(out, "{full_name}  ({kind}{separator}{unit})\n    {description}")
        })
    })
}
