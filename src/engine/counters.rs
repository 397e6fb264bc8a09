//! A request, resolved for a counter engine.

use crate::metrics::{MetricsConfig, MetricsEvaluator, Plan};
use crate::sdk::NvidiaDevice;
use crate::{Engine, Error, Request, Result};

pub(super) struct Counters {
    pub device: NvidiaDevice,
    pub evaluator: MetricsEvaluator,
    pub plan: Plan,
    pub engine: Engine,
    pub request: Request,
}

impl Counters {
    pub fn config(&self) -> Result<&MetricsConfig> {
        self.plan.config.as_ref().ok_or(Error::NoMetrics)
    }
}
