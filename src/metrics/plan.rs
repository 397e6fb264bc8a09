//! Resolving a request for one chip and engine.

use std::collections::HashSet;

use super::lookup::{LONGEST_NAME, Lookup};
use super::presets::Entry;
use super::schedule::{Needs, Packer, Schedule};
use super::{MetricRequest, MetricsConfig, MetricsConfigBuilder, MetricsEvaluator, Request};
use crate::capture::Scaling;
use crate::capture::{Column, Skipped};
use crate::sdk::AlignedBytes;
use crate::text::printable::shortened;
use crate::{Engine, Error, Result, Sdk};

/// Shows how much of the traffic behind one of L2's ratios is the profiler's own.
pub(crate) const L2_TRAFFIC: &str = "lts__t_sectors.sum";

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
    /// The columns, in the library's own schedule.
    pub(crate) config: Option<MetricsConfig>,
    /// For the sampled engine. Its metrics are the columns, then [`L2_TRAFFIC`] if they need it.
    pub(crate) schedule: Schedule,
}

impl Plan {
    /// Resolves a request, with no GPU.
    ///
    /// # Errors
    /// A metric asked for by name must exist and be collectable. A preset's are skipped instead.
    pub fn new(sdk: &Sdk, chip: &str, engine: Engine, request: &Request) -> Result<Self> {
        request.check()?;
        let evaluator = MetricsEvaluator::new(sdk, chip)?;
        match engine {
            Engine::Timing => Ok(Self::timing(request)),
            _ => Self::counters(&evaluator, engine, None, request, request.needs()),
        }
    }

    pub(crate) fn timing(request: &Request) -> Self {
        let presets = request.presets.iter().map(|preset| format!("preset {preset}"));
        let reason = "the timing engine reads no counters";
        let names = presets.chain(request.metrics.iter().map(|name| shortened(name, LONGEST_NAME)));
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
        needs: Needs,
    ) -> Result<Self> {
        let planner = Planner { evaluator, engine, availability };
        let asked = planner.look_up(&request.metrics)?;
        let mut plan = Self::default();
        let mut chosen = Vec::new();
        let has = |chosen: &[Named], entry: &Entry| chosen.iter().any(|it| it.0 == entry.name);
        let mut misses: Vec<Skipped> = Vec::new();
        let mut skip = |entry: &Entry, reason| {
            if !misses.iter().any(|it| it.name == entry.name) {
                misses.push(Skipped { name: entry.name.into(), reason });
            }
        };
        let of_presets = request.presets.iter().flat_map(|preset| {
            preset.entries(engine).into_iter().map(|entry| (entry, preset.max_passes(engine)))
        });
        let optional = request.optional.iter().filter_map(|name| Some((Entry::named(name)?, None)));
        let lacks = |entry: &Entry| needs.no_pcie && entry.name.starts_with("pcie_");
        for (entry, max_passes) in of_presets.chain(optional) {
            if has(&chosen, &entry) {
                continue;
            } else if lacks(&entry) {
                skip(&entry, "drivers of the R570 branch cannot collect it".into());
            } else if let Err(miss) = planner.choose(&entry, max_passes, &mut chosen)? {
                skip(&entry, planner.explain(miss, &entry));
            }
        }
        for metric in &asked {
            match metric {
                Asked::Stable(entry) if has(&chosen, entry) => {}
                Asked::Stable(entry) => {
                    planner.choose(entry, None, &mut chosen)?.map_err(|_| planner.refuse(entry))?;
                }
                Asked::Nvidia(name, metric) => chosen.push((name, metric.clone())),
            }
        }
        // Last, so that they never take the room of a metric that was asked for.
        let extras: Vec<_> =
            request.presets.iter().flat_map(|it| it.extras(evaluator.chip())).collect();
        if !extras.is_empty() {
            // The witnesses hold their place meanwhile.
            let (packer, first) = (Packer { evaluator, availability }, chosen.len());
            let witnesses =
                if engine == Engine::Sampled { packer.witnesses(needs)? } else { Vec::new() };
            let reserved = first..first + witnesses.len();
            chosen.extend(witnesses.into_iter().map(|metric| ("", metric)));
            let passes = planner.build(&chosen)?.passes();
            for entry in extras.into_iter().filter(|it| !lacks(it)) {
                if !has(&chosen, &entry)
                    && let Err(miss) = planner.choose(&entry, Some(passes), &mut chosen)?
                {
                    skip(&entry, planner.explain(miss, &entry));
                }
            }
            chosen.drain(reserved);
        }
        misses.retain(|miss| !chosen.iter().any(|(name, _)| *name == miss.name));
        plan.skipped = misses;
        for (name, metric) in &chosen {
            let about = Entry::named(name).map(|entry| entry.about.to_owned());
            plan.columns.push(Column {
                name: (*name).into(),
                source: metric.name().into(),
                unit: evaluator.unit(metric)?,
                description: about.map_or_else(|| evaluator.description(metric), Ok)?,
            });
        }
        let config = planner.build(&chosen)?;
        plan.passes = config.passes();
        if engine == Engine::Sampled {
            let sources = || plan.columns.iter().map(|column| column.source.as_str());
            if sources().any(is_l2_ratio) && !sources().any(|source| source == L2_TRAFFIC) {
                let traffic =
                    Entry { name: L2_TRAFFIC, unit: "", about: "", candidates: &[L2_TRAFFIC] };
                // Without it those ratios are never exact, which is better than another pass.
                let _ = planner.choose(&traffic, Some(config.passes()), &mut chosen)?;
            }
            let metrics: Vec<_> = chosen.into_iter().map(|(_, metric)| metric).collect();
            plan.schedule = Packer { evaluator, availability }.schedule(&metrics, needs)?;
            plan.passes = plan.schedule.passes.len();
        }
        Ok(Self { config: Some(config), ..plan })
    }
}

/// Whether a metric is a quotient of two of L2's counts, such as its hit rate.
pub(crate) fn is_l2_ratio(name: &str) -> bool {
    name.contains("lts__")
        && !name.contains("cycles_elapsed")
        && Scaling::of(name) == Scaling::Fixed
}

/// A metric and the name that it was asked for by.
type Named<'n> = (&'n str, MetricRequest);

/// A metric of a request, which the chip has.
enum Asked {
    Stable(Entry),
    Nvidia(String, MetricRequest),
}

struct Planner<'a> {
    evaluator: &'a MetricsEvaluator,
    engine: Engine,
    availability: Option<&'a AlignedBytes>,
}

impl Planner<'_> {
    /// Each name once, however it was spelt. The error has all that the chip lacks.
    fn look_up(&self, names: &[String]) -> Result<Vec<Asked>> {
        if names.is_empty() {
            return Ok(Vec::new());
        }
        let lookup = Lookup::new(self.evaluator)?;
        let (mut asked, mut unknown, mut seen) = (Vec::new(), Vec::new(), HashSet::new());
        let exists = |name: &&str| !matches!(self.evaluator.parse(name), Ok(None));
        for name in names.iter().filter(|name| seen.insert(name.trim().to_ascii_lowercase())) {
            let found = match Entry::named(name.trim()) {
                Some(entry) => entry.candidates.iter().any(exists).then_some(Asked::Stable(entry)),
                None => lookup.find(name)?.map(|(name, metric)| Asked::Nvidia(name, metric)),
            };
            match found {
                Some(metric) => asked.push(metric),
                None => unknown.push(name.as_str()),
            }
        }
        if unknown.is_empty() { Ok(asked) } else { Err(lookup.unknown(&unknown)) }
    }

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
            Miss::OverBudget => "it would take another counter frame".into(),
        }
    }

    fn refuse(&self, entry: &Entry) -> Error {
        let (name, chip) = (entry.name.into(), self.evaluator.chip().into());
        Error::Unschedulable { name, chip, engine: self.engine, more: Vec::new() }
    }
}

/// Why a preset's entry has no metric.
enum Miss {
    Absent,
    Unschedulable,
    OverBudget,
}
