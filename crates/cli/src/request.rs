//! The options that say what to measure or derive.

use std::ffi::{OsStr, OsString};

use clap::builder::PossibleValuesParser;
use nvperf::metrics::{read_metric_list, split_metric_list};
use nvperf::{Capture, Preset, Request};

use crate::exit::{Outcome, Stop};

/// The preset that has no metric.
const TIME: &str = "time";

#[derive(clap::Args)]
pub struct Metrics {
    /// A ready-made set of metrics; several combine. `time` is durations alone [default: triage, unless a metric is given]
    #[arg(long, value_name = "P", ignore_case = true, value_delimiter = ',')]
    #[arg(value_parser = PossibleValuesParser::new(Preset::ALL.iter().map(|it| it.name()).chain([TIME])))]
    preset: Vec<String>,
    /// Metrics, by NVIDIA's names or the presets', with commas between; 'NAME = EXPRESSION'; or @FILE
    #[arg(long, value_name = "M")]
    metric: Vec<OsString>,
}

impl Metrics {
    pub fn request(&self) -> Result<Request, Stop> {
        let (presets, metrics) = self.lists(Preset::Triage)?;
        let request = presets.into_iter().fold(Request::timing(), Request::preset);
        Ok(metrics.into_iter().fold(request, Request::metric))
    }

    /// The presets, and the further metrics. With neither, it is the `usual` preset.
    pub fn lists(&self, usual: Preset) -> Result<(Vec<Preset>, Vec<String>), Stop> {
        if self.preset.is_empty() && self.metric.is_empty() {
            return Ok((vec![usual], Vec::new()));
        }
        let lists = self.metric.iter().map(|it| entries(it)).collect::<Result<Vec<_>, _>>()?;
        Ok((self.preset.iter().filter_map(|it| it.parse().ok()).collect(), lists.concat()))
    }
}

#[derive(clap::Args)]
pub struct Derived {
    /// Add a column, as in 'gb_per_s = l2_bytes / duration_ns'; or those of a metric list, as @FILE
    #[arg(long, value_name = "DEFINITION")]
    derive: Vec<OsString>,
}

impl Derived {
    pub fn new(derive: Vec<OsString>) -> Self {
        Self { derive }
    }

    pub fn is_empty(&self) -> bool {
        self.derive.is_empty()
    }

    pub fn add_to(&self, capture: &mut Capture) -> Outcome {
        for argument in &self.derive {
            let mut definitions = entries(argument)?;
            if file(argument).is_some() {
                // The list's other lines name the metrics that were captured.
                definitions.retain(|line| line.contains('='));
            }
            if definitions.is_empty() {
                let argument = argument.display();
                return Err(Stop::bad_input(format!("{argument} has no `name = expression`")));
            }
            definitions.iter().try_for_each(|it| capture.derive(it)).map_err(Stop::bad_input)?;
        }
        Ok(())
    }
}

/// Those of the argument, or of its @FILE.
fn entries(argument: &OsStr) -> Result<Vec<String>, Stop> {
    if let Some(path) = file(argument) {
        return read_metric_list(path).map_err(Stop::bad_input);
    }
    let entries = Some(split_metric_list(&argument.to_string_lossy())).filter(|it| !it.is_empty());
    entries.ok_or_else(|| Stop::bad_input(format!("{argument:?} names no metric")))
}

fn file(argument: &OsStr) -> Option<&OsStr> {
    let path = argument.as_encoded_bytes().strip_prefix(b"@")?;
    // SAFETY: these are an `OsStr`'s bytes, cut right after an ASCII character.
    Some(unsafe { OsStr::from_encoded_bytes_unchecked(path) })
}
