//! Metric names, their schedule into passes, and their evaluation. None of it needs a GPU.
//!
//! ```no_run
//! use nvperf::metrics::{MetricsConfigBuilder, MetricsEvaluator};
//!
//! let evaluator = MetricsEvaluator::new(&nvperf::Sdk::load()?, "AD102")?;
//! let mut builder = MetricsConfigBuilder::new(&evaluator, nvperf::Engine::Native)?;
//! builder.add_metrics(["dram__bytes_read.sum", "sm__ctas_launched.sum"])?;
//! println!("{} passes", builder.build()?.passes());
//! # Ok::<(), nvperf::Error>(())
//! ```

mod builder;
mod catalogue;
pub(crate) mod combiner;
mod counter_data;
mod evaluator;
mod hints;
mod list;
mod lookup;
mod nsight_compute;
mod plan;
mod prefix;
mod presets;
pub(crate) mod range_image;
pub(crate) mod range_profiler;
mod raw_config;
mod request;
pub(crate) mod sampler;
mod schedule;
mod scheduler;
mod set;
mod split;
mod witnesses;

use std::ffi::CString;
use std::fmt;

pub use builder::{MetricsConfig, MetricsConfigBuilder};
pub use catalogue::{MetricInfo, MetricKind};
pub use counter_data::CounterData;
pub use evaluator::{MetricRequest, MetricsEvaluator, RawCounter};
pub use list::{MetricListError, read_metric_list};
pub use lookup::UnknownName;
pub use plan::Plan;
pub(crate) use plan::{L2_TRAFFIC, is_l2_ratio};
pub use prefix::CounterDataBuilder;
pub use presets::{Preset, UnknownPreset};
pub use raw_config::RawMetricsConfig;
pub use request::Request;
pub(crate) use request::Stages;
#[cfg(test)]
pub(crate) use schedule::Selection;
pub(crate) use schedule::{Needs, PassPlan};
pub(crate) use set::MetricSet;
pub use split::split_metric_list;
pub(crate) use witnesses::{Watch, Witness};

use crate::{Error, Result, Sdk};

/// The chip and library that something was made for. Elsewhere it would mean something else.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Origin {
    pub sdk: Sdk,
    chip_index: usize,
}

impl Origin {
    fn new(sdk: &Sdk, chip: &str) -> Result<Self> {
        match sdk.chips().iter().position(|known| known.eq_ignore_ascii_case(chip)) {
            Some(chip_index) => Ok(Self { sdk: sdk.clone(), chip_index }),
            None => Err(Error::UnknownChip { chip: chip.into(), known: sdk.chips().to_vec() }),
        }
    }

    fn chip(&self) -> &str {
        &self.sdk.chips()[self.chip_index]
    }

    fn c_chip(&self) -> CString {
        CString::new(self.chip()).unwrap_or_default()
    }

    #[inline]
    fn check(&self, what: &'static str, other: &Origin) -> Result<()> {
        if self == other {
            return Ok(());
        }
        Err(Error::Mismatch { what, found: other.to_string(), expected: self.to_string() })
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} in library {}", self.chip(), self.sdk.version())
    }
}
