//! Resolving a request for one chip and engine.

use super::presets::Entry;
use super::{MetricRequest, MetricsConfig, MetricsConfigBuilder, MetricsEvaluator, Request};
use crate::capture::{Column, Skipped};
use crate::sdk::AlignedBytes;
use crate::{Engine, Error, Result, Sdk};

/// Shows whether anything ran when nothing should have.
const ACTIVITY: &str = "sm__cycles_active.avg.pct_of_peak_sustained_elapsed";

/// What a request comes to on one chip and engine.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Plan {
    /// How many frames collect counters; on the native engine, for each nesting level.
    pub passes: usize,
    /// The metrics that will be collected.
    pub columns: Vec<Column>,
    /// Those that will not.
    pub skipped: Vec<Skipped>,
    /// Its first metrics are the columns.
    pub(crate) config: Option<MetricsConfig>,
    /// Which of the config's metrics is [`ACTIVITY`], if it came for free.
    pub(crate) activity: Option<usize>,
}

impl Plan {
    /// Resolves a request, with no GPU.
    ///
    /// # Errors
    /// A metric asked for by name must exist and be collectable. A preset's are skipped instead.
    pub fn new(sdk: &Sdk, chip: &str, engine: Engine, request: &Request) -> Result<Self> {
        let evaluator = MetricsEvaluator::new(sdk, chip)?;
        match engine {
            Engine::Timing => Ok(Self::timing(request)),
            _ => Self::counters(&evaluator, engine, None, request),
        }
    }

    pub(crate) fn timing(request: &Request) -> Self {
        let preset = request.preset.map(|preset| format!("preset {}", preset.name()));
        let reason = "the timing engine reads no counters";
        let names = preset.into_iter().chain(request.metrics.iter().cloned());
        Self {
            skipped: names.map(|name| Skipped { name, reason: reason.into() }).collect(),
            ..Self::default()
        }
    }

    pub(crate) fn counters(
        evaluator: &MetricsEvaluator,
        engine: Engine,
        availability: Option<&AlignedBytes>,
        request: &Request,
    ) -> Result<Self> {
        let planner = Planner { evaluator, engine, availability };
        let mut plan = Self::default();
        let mut chosen = Vec::new();
        if let Some(preset) = request.preset {
            for entry in preset.entries(engine) {
                if let Err(miss) = planner.choose(&entry, preset.max_passes(engine), &mut chosen)? {
                    plan.skipped.push(Skipped {
                        name: entry.name.into(),
                        reason: planner.explain(miss, &entry),
                    });
                }
            }
        }
        for name in &request.metrics {
            match Entry::named(name) {
                Some(entry) if chosen.iter().any(|(taken, _)| *taken == entry.name) => {}
                Some(entry) => {
                    planner
                        .choose(&entry, None, &mut chosen)?
                        .map_err(|miss| planner.refuse(miss, name))?;
                    plan.skipped.retain(|skipped| skipped.name != entry.name);
                }
                None => chosen.push((name, evaluator.request(name)?)),
            }
        }
        for (name, metric) in &chosen {
            let about = Entry::named(name).map(|entry| entry.about.to_owned());
            plan.columns.push(Column {
                name: (*name).into(),
                source: metric.name().into(),
                unit: evaluator.unit(metric)?,
                description: about.map_or_else(|| evaluator.description(metric), Ok)?,
            });
        }
        let mut config = planner.build(&chosen)?;
        plan.activity = plan.columns.iter().position(|column| column.source.ends_with(ACTIVITY));
        if let (Engine::Sampled, None, Some(activity)) =
            (engine, plan.activity, evaluator.parse(ACTIVITY)?)
        {
            chosen.push((ACTIVITY, activity));
            match planner.build(&chosen) {
                Ok(watched) if watched.passes() == config.passes() => {
                    (config, plan.activity) = (watched, Some(plan.columns.len()));
                }
                Ok(_) | Err(Error::Unschedulable { .. }) => {}
                Err(error) => return Err(error),
            }
        }
        Ok(Self { passes: config.passes(), config: Some(config), ..plan })
    }
}

/// A metric and the name that it was asked for by.
type Named<'n> = (&'n str, MetricRequest);

struct Planner<'a> {
    evaluator: &'a MetricsEvaluator,
    engine: Engine,
    availability: Option<&'a AlignedBytes>,
}

impl Planner<'_> {
    fn builder(&self) -> Result<MetricsConfigBuilder<'_>> {
        MetricsConfigBuilder::for_device(self.evaluator, self.engine, self.availability.cloned())
    }

    fn build(&self, metrics: &[Named]) -> Result<MetricsConfig> {
        let requests: Vec<_> = metrics.iter().map(|(_, metric)| metric.clone()).collect();
        self.builder()?.add_requests(&requests)?.build()
    }

    /// Appends the entry's first candidate that exists, can be scheduled and fits the budget.
    fn choose(
        &self,
        entry: &Entry,
        max_passes: Option<usize>,
        chosen: &mut Vec<Named>,
    ) -> Result<Result<(), Miss>> {
        let mut miss = Miss::Absent;
        for candidate in entry.candidates {
            let Some(metric) = self.evaluator.parse(candidate)? else { continue };
            chosen.push((entry.name, metric.clone()));
            let fits = match max_passes {
                Some(most) => self.build(chosen).map(|config| config.passes() <= most),
                None => self.builder()?.add_requests(&[metric]).map(|_| true),
            };
            miss = match fits {
                Ok(true) => return Ok(Ok(())),
                Ok(false) => Miss::OverBudget,
                Err(Error::Unschedulable { .. }) => Miss::Unschedulable,
                Err(error) => return Err(error),
            };
            chosen.pop();
        }
        Ok(Err(miss))
    }

    fn explain(&self, miss: Miss, entry: &Entry) -> String {
        match miss {
            Miss::Absent => format!(
                "the library has no such counter for the {} of {}: the chip lacks the unit, or does not expose it",
                entry.unit,
                self.evaluator.chip()
            ),
            Miss::Unschedulable => format!("the {} engine cannot collect it", self.engine),
            Miss::OverBudget => "it would take another pass".into(),
        }
    }

    fn refuse(&self, miss: Miss, name: &str) -> Error {
        let (name, chip) = (name.into(), self.evaluator.chip().into());
        match miss {
            Miss::Absent => Error::UnknownMetric { name, chip, near: Vec::new() },
            _ => Error::Unschedulable { name, chip, engine: self.engine },
        }
    }
}

/// Why a preset's entry has no metric.
enum Miss {
    Absent,
    Unschedulable,
    OverBudget,
}
