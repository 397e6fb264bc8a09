//! From metric names to the images that collect them.

use std::ffi::CString;
use std::sync::Arc;

use super::lookup::Lookup;
use super::prefix::prefix_for;
use super::raw_config::CounterSet;
use super::{MetricRequest, MetricsEvaluator, Origin, RawCounter, RawMetricsConfig};
use crate::sdk::AlignedBytes;
use crate::{Engine, Error, Result, sys};

/// Gathers metrics and schedules their counters.
///
/// Each `add` takes all that it is given or nothing, and an error leaves the builder usable.
/// The builder cannot outlive its evaluator:
///
/// ```compile_fail,E0505
/// # use nvperf::{Engine, metrics::*};
/// fn build(evaluator: MetricsEvaluator) -> nvperf::Result<MetricsConfig> {
///     let mut builder = MetricsConfigBuilder::new(&evaluator, Engine::Native)?;
///     drop(evaluator);
///     builder.build()
/// }
/// ```
#[derive(Debug)]
pub struct MetricsConfigBuilder<'a> {
    evaluator: &'a MetricsEvaluator,
    schedule: RawMetricsConfig,
    metrics: Vec<MetricRequest>,
}

impl<'a> MetricsConfigBuilder<'a> {
    /// Starts an empty configuration for the evaluator's chip.
    pub fn new(evaluator: &'a MetricsEvaluator, engine: Engine) -> Result<Self> {
        Self::for_device(evaluator, engine, None)
    }

    pub(super) fn for_device(
        evaluator: &'a MetricsEvaluator,
        engine: Engine,
        availability: Option<AlignedBytes>,
    ) -> Result<Self> {
        let schedule =
            RawMetricsConfig::for_device(evaluator.origin.clone(), engine, availability)?;
        Ok(Self { evaluator, schedule, metrics: Vec::new() })
    }

    /// Adds a metric by its full name.
    pub fn add_metric(&mut self, name: &str) -> Result<&mut Self> {
        self.add_metrics([name])
    }

    /// Adds several metrics, which is faster than adding each.
    pub fn add_metrics<N: AsRef<str>>(
        &mut self,
        names: impl IntoIterator<Item = N>,
    ) -> Result<&mut Self> {
        let (mut requests, mut unknown) = (Vec::new(), Vec::new());
        for name in names {
            match self.evaluator.parse(name.as_ref())? {
                Some(request) => requests.push(request),
                None => unknown.push(name),
            }
        }
        if !unknown.is_empty() {
            let unknown: Vec<_> = unknown.iter().map(N::as_ref).collect();
            return Err(Lookup::new(self.evaluator)?.unknown(&unknown));
        }
        self.add_requests(&requests)
    }

    /// Adds metrics that are parsed already.
    ///
    /// # Errors
    /// [`Error::Unschedulable`] names each metric that the engine cannot collect.
    pub fn add_requests(&mut self, requests: &[MetricRequest]) -> Result<&mut Self> {
        match Self::schedule(self.evaluator, &mut self.schedule, requests) {
            Ok(()) => {}
            Err(Error::Unschedulable { name, chip, engine, .. }) => {
                let mut refused = self.refused(requests)?.into_iter();
                let name = refused.next().unwrap_or(name);
                return Err(Error::Unschedulable { name, chip, engine, more: refused.collect() });
            }
            Err(error) => return Err(error),
        }
        self.metrics.extend_from_slice(requests);
        Ok(self)
    }

    fn schedule(
        evaluator: &MetricsEvaluator,
        into: &mut RawMetricsConfig,
        requests: &[MetricRequest],
    ) -> Result<()> {
        // Older libraries list a few metrics that they cannot name the counters of.
        let counters = evaluator.raw_counters(requests).map_err(|error| into.as_refusal(error))?;
        into.add_counters(&counters)
    }

    /// Bisects a batch that the library refused as a whole.
    fn refused(&self, suspects: &[MetricRequest]) -> Result<Vec<String>> {
        if suspects.len() <= 1 {
            return Ok(suspects.iter().map(|metric| metric.name().into()).collect());
        }
        let mut refused = Vec::new();
        for half in suspects.chunks(suspects.len().div_ceil(2)) {
            match Self::schedule(self.evaluator, &mut self.schedule.sibling()?, half) {
                Ok(()) => {}
                Err(Error::Unschedulable { .. }) => refused.extend(self.refused(half)?),
                Err(error) => return Err(error),
            }
        }
        Ok(refused)
    }

    /// Compiles the metrics so far. More can be added afterwards, at no cost in passes.
    #[doc(alias = "PrepareConfigImage")]
    pub fn build(&mut self) -> Result<MetricsConfig> {
        let origin = self.evaluator.origin.clone();
        let (image, passes) = self.schedule.generate_aligned()?;
        let counters = self.schedule.counters.names.clone();
        Ok(MetricsConfig(Arc::new(Compiled {
            prefix: prefix_for(&origin, &counters, true)?,
            keeps_instances: true,
            counters,
            origin,
            image,
            passes,
            raw_requests: self.metrics.iter().map(|metric| metric.raw).collect(),
            metrics: self.metrics.clone(),
        })))
    }
}

#[derive(Clone, Debug)]
struct Compiled {
    counters: Vec<CString>,
    keeps_instances: bool,
    origin: Origin,
    image: AlignedBytes,
    prefix: AlignedBytes,
    passes: usize,
    metrics: Vec<MetricRequest>,
    raw_requests: Vec<sys::NVPW_MetricEvalRequest>,
}

/// Everything needed to collect some metrics on one chip. Clones share it.
#[derive(Clone, Debug)]
pub struct MetricsConfig(Arc<Compiled>);

impl MetricsConfig {
    /// The image that programs the counters, 8-byte aligned.
    #[doc(alias = "GetConfigImage")]
    pub fn config_image(&self) -> &[u8] {
        self.0.image.as_bytes()
    }

    /// The prefix that lays out counter data, 8-byte aligned.
    #[doc(alias = "GetCounterDataPrefix")]
    pub fn counter_data_prefix(&self) -> &[u8] {
        self.0.prefix.as_bytes()
    }

    /// How many times the work must run; on the native engine, for each nesting level.
    pub fn passes(&self) -> usize {
        self.0.passes
    }

    /// The metrics, in the order that they were added.
    pub fn metrics(&self) -> &[MetricRequest] {
        &self.0.metrics
    }

    /// The chip that it is for.
    pub fn chip(&self) -> &str {
        self.0.origin.chip()
    }

    /// A config for each image and its passes. All have room for `counters`, and name no metric.
    pub(super) fn with_one_layout<'a>(
        evaluator: &MetricsEvaluator,
        images: impl Iterator<Item = Result<(AlignedBytes, usize)>>,
        counters: impl Iterator<Item = &'a RawCounter>,
    ) -> Result<Vec<Self>> {
        let (origin, mut layout) = (&evaluator.origin, CounterSet::default());
        layout.extend(counters.map(|counter| counter.name.clone()).collect());
        let prefix = prefix_for(origin, &layout.names, true)?;
        let config = |(image, passes)| Compiled {
            counters: layout.names.clone(),
            keeps_instances: true,
            origin: origin.clone(),
            image,
            prefix: prefix.clone(),
            passes,
            metrics: Vec::new(),
            raw_requests: Vec::new(),
        };
        images.map(|image| Ok(Self(Arc::new(config(image?))))).collect()
    }

    /// The same, with each counter totalled over the chip as it is decoded. Its samples are a
    /// hundredth of the size and several times quicker to evaluate, but cannot be summed.
    pub(crate) fn without_instances(&self) -> Result<Self> {
        let prefix = prefix_for(&self.0.origin, &self.0.counters, false)?;
        Ok(Self(Arc::new(Compiled { prefix, keeps_instances: false, ..Compiled::clone(&self.0) })))
    }

    pub(super) fn keeps_instances(&self) -> bool {
        self.0.keeps_instances
    }

    pub(crate) fn origin(&self) -> &Origin {
        &self.0.origin
    }

    pub(super) fn raw_requests(&self) -> &[sys::NVPW_MetricEvalRequest] {
        &self.0.raw_requests
    }
}
