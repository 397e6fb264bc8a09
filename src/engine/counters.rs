//! A request, resolved for a counter engine.

use crate::metrics::{MetricsConfig, MetricsEvaluator, Needs, PassPlan, Plan};
use crate::sdk::NvidiaDevice;
use crate::{Engine, Error, Request, Result};

pub(super) struct Counters {
    pub device: NvidiaDevice,
    pub evaluator: MetricsEvaluator,
    pub plan: Plan,
    pub engine: Engine,
    pub request: Request,
    pub needs: Needs,
}

impl Counters {
    pub fn config(&self) -> Result<&MetricsConfig> {
        self.plan.config.as_ref().ok_or(Error::NoMetrics)
    }

    /// The sampler's pass, where there may be only one.
    pub fn only_pass(&self) -> Result<&PassPlan> {
        match &self.plan.schedule.passes[..] {
            [pass] => Ok(pass),
            passes => Err(Error::TooManyPasses { passes: passes.len() }),
        }
    }

    /// Whether these are the counters of that request.
    pub fn serve(&self, request: &Request, engine: Engine, needs: Needs) -> bool {
        let one_pass =
            if self.plan.schedule.has_room { self.needs.one_pass } else { needs.one_pass };
        let needs = Needs { one_pass, ..needs };
        (self.engine, self.needs, &self.request.presets) == (engine, needs, &request.presets)
            && (&self.request.metrics, &self.request.optional)
                == (&request.metrics, &request.optional)
    }
}
