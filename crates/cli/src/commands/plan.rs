//! `nvperf plan`

use std::io::{self, Write};

use nvperf::capture::{Column, Skipped};
use nvperf::metrics::Plan;
use nvperf::{Engine, Sdk};
use serde::Serialize;

use crate::chip::Chip;
use crate::exit::Outcome;
use crate::request::Metrics;
use crate::{choice, output, progress};

/// Show which metrics a request comes to, and how many frames it takes; no GPU needed
#[derive(clap::Args)]
#[command(after_help = "Examples:
  nvperf plan --chip AD102 --preset triage --preset memory
  nvperf plan --chip GH100 --metric dram__bytes_read.sum --metric occupancy")]
pub struct Arguments {
    #[command(flatten)]
    chip: Chip,
    /// How the counters are read
    #[arg(long, value_name = "E", default_value = "sampled", ignore_case = true)]
    #[arg(value_parser = choice::of(Engine::ALL, Engine::name))]
    engine: Engine,
    #[command(flatten)]
    metrics: Metrics,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Planned<'a> {
    passes: usize,
    metrics: &'a [Column],
    skipped: &'a [Skipped],
}

pub fn run(arguments: Arguments) -> Outcome {
    let Arguments { chip, engine, metrics, json } = arguments;
    let request = metrics.request()?;
    let sdk = Sdk::load()?;
    let chip = chip.find(&sdk)?;
    let plan = progress::during("scheduling", || Plan::new(&sdk, &chip, engine, &request))?;
    if json {
        output::json(&Planned {
            passes: plan.passes,
            metrics: &plan.columns,
            skipped: &plan.skipped,
        })
    } else {
        output::write(|out| describe(out, &plan, engine))
    }
}

fn describe(out: &mut dyn Write, plan: &Plan, engine: Engine) -> io::Result<()> {
    let frames = match engine {
        Engine::Timing => "one frame, which measures durations".into(),
        Engine::Native => format!("one timing frame, then {} for each nesting level", plan.passes),
        _ => format!("two timing frames, then {} with counters", plan.passes),
    };
    writeln!(out, "On the {engine} engine: {frames}")?;

    let stable = plan.columns.iter().filter(|column| column.name != column.source);
    let names = stable.map(|column| &column.name).chain(plan.skipped.iter().map(|it| &it.name));
    let width = names.map(String::len).max().unwrap_or(0).min(60);
    if !plan.columns.is_empty() {
        writeln!(out, "\nMetrics:")?;
    }
    for Column { name, source, .. } in &plan.columns {
        if name == source {
            writeln!(out, "  {name}")
        } else {
            writeln!(out, "  {name:width$}  {source}")
        }?;
    }
    if !plan.skipped.is_empty() {
        writeln!(out, "\nSkipped:")?;
    }
    plan.skipped.iter().try_for_each(|Skipped { name, reason, .. }| {
        writeln!(out, "  {:width$}  {reason}", nvperf::report::Printable(name).to_string())
    })
}
