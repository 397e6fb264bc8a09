//! Metrics that are evaluated together.

use super::{CounterData, MetricRequest, MetricsEvaluator, Origin};
use crate::capture::Scaling;
use crate::{Result, sys};

#[derive(Clone, Debug, Default)]
pub(crate) struct MetricSet {
    /// `None` if it is empty.
    origin: Option<Origin>,
    raw: Vec<sys::NVPW_MetricEvalRequest>,
    pub names: Vec<String>,
    pub scalings: Vec<Scaling>,
}

impl<'a> FromIterator<&'a MetricRequest> for MetricSet {
    fn from_iter<I: IntoIterator<Item = &'a MetricRequest>>(metrics: I) -> Self {
        let mut set = Self::default();
        for metric in metrics {
            assert!(*set.origin.get_or_insert_with(|| metric.origin.clone()) == metric.origin);
            set.names.push(metric.name().into());
            set.raw.push(metric.raw);
            set.scalings.push(Scaling::of(metric.name()));
        }
        set
    }
}

impl MetricSet {
    /// Replaces `numbers` with each metric's in one entry of the data; NaN where there is none.
    pub fn evaluate(
        &self,
        evaluator: &MetricsEvaluator,
        data: &CounterData,
        index: usize,
        numbers: &mut Vec<f64>,
    ) -> Result<()> {
        numbers.resize(self.raw.len(), 0.0);
        let Some(origin) = &self.origin else { return Ok(()) };
        origin.check("the counter data", data.config.origin())?;
        evaluator.evaluate_raw(data, index, &self.raw, numbers)
    }
}
