//! Sharing metrics out among the sampler's passes.
//!
//! The library would split any metric's counters between passes, and put a witness in one of them.
//! So each pass is a config of its own here: it has the witnesses, and whole metrics where they fit.

use super::witnesses::{Watch, Witness};
use super::{
    MetricRequest, MetricSet, MetricsConfig, MetricsEvaluator, RawCounter, RawMetricsConfig,
};
use crate::sdk::AlignedBytes;
use crate::{Engine, Error, Result};

/// A metric is tried in this many of the latest passes, so that planning stays linear.
const OPEN_PASSES: usize = 8;

/// What the passes must allow for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Needs {
    /// Witnesses give way, if that keeps the metrics in one pass.
    pub one_pass: bool,
    /// Ranges run on a queue that cannot draw.
    pub compute_queues: bool,
    /// The program uses none that can, so there is no need to watch for one.
    pub no_graphics_queue: bool,
    /// The driver cannot collect PCIe's counters, so presets leave them out.
    pub no_pcie: bool,
}

impl Needs {
    fn witnesses(self) -> Vec<Witness> {
        let has_both = self.compute_queues && !self.no_graphics_queue;
        let of_compute = Witness::of_other_work(false).iter().filter(|_| has_both);
        let others = Witness::of_other_work(true).iter().chain(of_compute);
        others.copied().chain([Witness::OwnCopy]).collect()
    }
}

/// Some of a plan's metrics.
#[derive(Clone, Debug, Default)]
pub(crate) struct Selection {
    /// The position of each in the plan.
    pub indices: Vec<usize>,
    pub metrics: MetricSet,
}

#[derive(Clone, Debug)]
pub(crate) struct PassPlan {
    /// All counter passes have one layout, so that their samples can be summed together.
    pub config: MetricsConfig,
    /// Which of the config's passes. Only a config of counters that each take several has more than
    /// one, and it has no witnesses.
    pub index: usize,
    /// The metrics whose counters are all in this pass.
    pub whole: Selection,
    pub watch: Watch,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Schedule {
    pub passes: Vec<PassPlan>,
    /// The metrics that need more than one pass.
    pub spanning: Selection,
    /// The witnesses alone, for the frame that gives the durations; `None` if the chip has none.
    pub timing: Option<PassPlan>,
    /// One pass holds the metrics and all witnesses, so [`Needs::one_pass`] makes no difference.
    pub has_room: bool,
}

/// A pass in the making.
#[derive(Clone, Default)]
struct Bin {
    counters: Vec<RawCounter>,
    metrics: Vec<usize>,
    witnesses: Vec<(Witness, MetricRequest)>,
}

pub(super) struct Packer<'a> {
    pub evaluator: &'a MetricsEvaluator,
    pub availability: Option<&'a AlignedBytes>,
}

impl Packer<'_> {
    /// The metrics of the witnesses that each pass is to have.
    pub fn witnesses(&self, needs: Needs) -> Result<Vec<MetricRequest>> {
        let bin = self.watched(Bin::default(), &needs.witnesses())?;
        Ok(bin.witnesses.into_iter().map(|(_, metric)| metric).collect())
    }

    /// Each of `metrics` must be one that the sampler can collect.
    pub fn schedule(&self, metrics: &[MetricRequest], needs: Needs) -> Result<Schedule> {
        let wanted = needs.witnesses();
        let witnesses = self.watched(Bin::default(), &wanted)?;
        let (counters, all) = (self.evaluator.raw_counters(metrics)?, (0..metrics.len()).collect());
        let (mut together, mut alone) = (witnesses.clone(), Bin::default());
        let has_room = self.add(&mut together, &counters)?;
        let (bins, spanning) = if has_room {
            (vec![Bin { metrics: all, ..together }], Vec::new())
        } else if needs.one_pass && self.add(&mut alone, &counters)? {
            (vec![Bin { metrics: all, ..self.watched(alone, &wanted)? }], Vec::new())
        } else {
            self.pack(metrics, &witnesses)?
        };
        let bins = bins.into_iter().map(|mut bin| {
            // A triage group's own version of it is there already.
            let name = Witness::Activity.candidates()[0];
            let asked =
                bin.metrics.iter().map(|&at| &metrics[at]).find(|it| it.name().ends_with(name));
            bin.witnesses.extend(asked.map(|metric| (Witness::Activity, metric.clone())));
            self.watched(bin, &[Witness::Activity, Witness::SmClock, Witness::MemoryClock])
        });
        let bins = bins.collect::<Result<Vec<_>>>()?;

        let select = |indices: &[usize]| Selection {
            indices: indices.into(),
            metrics: indices.iter().map(|&index| &metrics[index]).collect(),
        };
        let finish = |bins: &[Bin]| -> Result<Vec<PassPlan>> {
            let images = bins.iter().map(|bin| self.compile(&bin.counters));
            let counters = bins.iter().flat_map(|bin| &bin.counters);
            let configs = MetricsConfig::with_one_layout(self.evaluator, images, counters)?;
            let mut passes = Vec::new();
            for (bin, config) in bins.iter().zip(configs) {
                passes.extend((0..config.passes()).map(|index| PassPlan {
                    config: config.clone(),
                    index,
                    whole: select(&bin.metrics),
                    watch: Watch::new(bin.witnesses.iter(), needs.no_graphics_queue),
                }));
            }
            Ok(passes)
        };
        let witnesses = self.watched(witnesses, &[Witness::SmClock, Witness::MemoryClock])?;
        let timing = match witnesses.witnesses.is_empty() {
            true => None,
            false => finish(&[witnesses])?.pop(),
        };
        Ok(Schedule { passes: finish(&bins)?, spanning: select(&spanning), timing, has_room })
    }

    /// The passes, and the metrics that span them.
    fn pack(&self, metrics: &[MetricRequest], witnesses: &Bin) -> Result<(Vec<Bin>, Vec<usize>)> {
        let counters = metrics.chunks(1).map(|metric| self.evaluator.raw_counters(metric));
        let counters = counters.collect::<Result<Vec<_>>>()?;
        let (mut bins, mut spanning) = (Vec::new(), Vec::new());
        // Instructions show passes to be alike, and give way only to keep a metric whole.
        let empty = [self.watched(witnesses.clone(), &[Witness::Instructions])?, witnesses.clone()];
        // A trial takes milliseconds, and a metric's suffixes mostly share their counters.
        let mut too_many = Vec::new();
        for (metric, counters) in counters.iter().enumerate() {
            if too_many.contains(&counters) {
                spanning.push(metric);
            } else if let Some(bin) = self.place(&mut bins, &empty, counters)? {
                bins[bin].metrics.push(metric);
            } else {
                spanning.push(metric);
                too_many.push(counters);
            }
        }
        let wanted: Vec<_> = witnesses.witnesses.iter().map(|(witness, _)| *witness).collect();
        let mut wide = Bin::default();
        for counter in too_many.iter().flat_map(|counters| counters.chunks(1)) {
            let mut alone = Bin::default();
            if wide.counters.contains(&counter[0])
                || self.place(&mut bins, &empty, counter)?.is_some()
            {
                continue;
            } else if self.add(&mut alone, counter)? {
                bins.push(self.watched(alone, &wanted)?);
            } else {
                wide.counters.extend_from_slice(counter);
            }
        }
        // These take several passes each, which only the library can schedule.
        bins.extend((!wide.counters.is_empty()).then_some(wide));
        Ok((bins, spanning))
    }

    /// Puts counters into one pass, which may be one of the `empty`; `None` if they fit in none.
    fn place(
        &self,
        bins: &mut Vec<Bin>,
        empty: &[Bin],
        counters: &[RawCounter],
    ) -> Result<Option<usize>> {
        let has_all = |bin: &Bin| counters.iter().all(|counter| bin.counters.contains(counter));
        if let Some(bin) = bins.iter().position(has_all) {
            return Ok(Some(bin));
        }
        for bin in bins.len().saturating_sub(OPEN_PASSES)..bins.len() {
            if self.add(&mut bins[bin], counters)? {
                return Ok(Some(bin));
            }
        }
        for mut bin in empty.iter().cloned() {
            if self.add(&mut bin, counters)? {
                bins.push(bin);
                return Ok(Some(bins.len() - 1));
            }
        }
        Ok(None)
    }

    /// The pass with each of the witnesses that the chip has and that fits.
    fn watched(&self, mut bin: Bin, wanted: &[Witness]) -> Result<Bin> {
        for &witness in wanted {
            let has_hub = bin.witnesses.iter().any(|(other, _)| *other == Witness::HubTraffic);
            if witness == Witness::OwnCopy && !has_hub {
                continue;
            }
            for name in witness.candidates() {
                let covers = |other| other == witness || Some(other) == witness.stands_in_for();
                if bin.witnesses.iter().any(|(other, _)| covers(*other)) {
                    break;
                }
                let Some(metric) = self.evaluator.parse(name)? else { continue };
                if self
                    .add(&mut bin, &self.evaluator.raw_counters(std::slice::from_ref(&metric))?)?
                {
                    bin.witnesses.push((witness, metric));
                }
            }
        }
        Ok(bin)
    }

    /// Adds the counters if the pass stays one pass.
    fn add(&self, bin: &mut Bin, counters: &[RawCounter]) -> Result<bool> {
        let fresh = counters.iter().filter(|counter| !bin.counters.contains(counter));
        let all: Vec<_> = bin.counters.iter().chain(fresh).cloned().collect();
        let fits = all.len() == bin.counters.len()
            || match self.compile(&all) {
                Ok((_, passes)) => passes == 1,
                Err(Error::Unschedulable { .. }) => false,
                Err(error) => return Err(error),
            };
        if fits {
            bin.counters = all;
        }
        Ok(fits)
    }

    fn compile(&self, counters: &[RawCounter]) -> Result<(AlignedBytes, usize)> {
        let (origin, availability) = (self.evaluator.origin.clone(), self.availability.cloned());
        let mut config = RawMetricsConfig::for_device(origin, Engine::Sampled, availability)?;
        config.add_counters(counters)?;
        config.generate_aligned()
    }
}
