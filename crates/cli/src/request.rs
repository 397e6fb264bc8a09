//! The options that say what to measure or derive.

use nvperf::metrics::read_metric_list;
use nvperf::{Capture, Preset, Request};

use crate::choice;
use crate::exit::{Outcome, Stop};

#[derive(clap::Args)]
pub struct Metrics {
    /// A ready-made set of metrics; several combine [default: triage, unless a metric is given]
    #[arg(long, value_name = "P", ignore_case = true, value_delimiter = ',')]
    #[arg(value_parser = choice::of(Preset::ALL, Preset::name))]
    preset: Vec<Preset>,
    /// A metric, by NVIDIA's full name or a preset's name; 'NAME = EXPRESSION'; or @FILE, with one a line
    #[arg(long, value_name = "M")]
    metric: Vec<String>,
}

impl Metrics {
    pub fn request(&self) -> Result<Request, Stop> {
        let (presets, metrics) = self.lists()?;
        let request = presets.into_iter().fold(Request::timing(), Request::preset);
        Ok(metrics.into_iter().fold(request, Request::metric))
    }

    /// The presets, and the further metrics.
    pub fn lists(&self) -> Result<(Vec<Preset>, Vec<String>), Stop> {
        if self.preset.is_empty() && self.metric.is_empty() {
            return Ok((vec![Preset::Triage], Vec::new()));
        }
        Ok((self.preset.clone(), expanded(&self.metric)?))
    }
}

#[derive(clap::Args)]
pub struct Derived {
    /// Add a column, as in 'gb_per_s = l2_bytes / duration_ns'; or those of a metric list, as @FILE
    #[arg(long, value_name = "DEFINITION")]
    derive: Vec<String>,
}

impl Derived {
    pub fn is_empty(&self) -> bool {
        self.derive.is_empty()
    }

    pub fn add_to(&self, capture: &mut Capture) -> Outcome {
        for argument in &self.derive {
            let mut definitions = expanded(std::slice::from_ref(argument))?;
            if argument.starts_with('@') {
                // The list's other lines name the metrics that were captured.
                definitions.retain(|line| line.contains('='));
            }
            if definitions.is_empty() {
                return Err(Stop::bad_input(format!("{argument} has no `name = expression`")));
            }
            definitions.iter().try_for_each(|it| capture.derive(it)).map_err(Stop::bad_input)?;
        }
        Ok(())
    }
}

/// The arguments, with each @FILE replaced by its entries.
fn expanded(arguments: &[String]) -> Result<Vec<String>, Stop> {
    let mut entries = Vec::new();
    for argument in arguments {
        match argument.strip_prefix('@') {
            Some(list) => entries.extend(read_metric_list(list).map_err(Stop::bad_input)?),
            None => entries.push(argument.clone()),
        }
    }
    Ok(entries)
}
