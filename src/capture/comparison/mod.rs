//! What changed between two captures, and whether that passes.

mod changes;
mod doubts;
mod explanation;
mod gate;
mod interval;
mod judge;
mod pairing;
#[cfg(test)]
mod tests;

use std::collections::HashMap;

use serde::Serialize;

pub use self::changes::{
    Change, Exemption, Explanation, Former, FrameChange, GroupChange, MetricChange, RangeChange,
    ShaderChange,
};
pub use self::gate::Gate;
use self::judge::Judge;
use super::{Capture, Engine, Range, Rules, Sensor, Value};

/// How a [`Comparison`] ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    /// Nothing is slower, and a regression of the threshold's size would have shown.
    Passed,
    /// A range, a name or the frame has regressed.
    Slower,
    /// Neither can be said; [`Comparison::causes`] has why.
    CannotTell,
}

/// One of the two captures of a [`Comparison`].
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Compared {
    /// For the caller to set, so that the views can name it.
    pub file: Option<String>,
    /// The name of its GPU.
    pub device: String,
    /// The version of its driver.
    pub driver: String,
    /// What measured it.
    pub engine: Engine,
    /// How many captures its times are the median of.
    pub repeats: u32,
    /// The clock of its SMs.
    pub sm_mhz: Option<f64>,
    /// That of its memory.
    pub memory_mhz: Option<f64>,
    /// The metrics that the other capture lacks, but for those that its findings called for.
    pub own_metrics: Vec<String>,
}

impl Compared {
    fn new(own: &Capture, other: &Capture) -> Self {
        let monitored = |sensor| Some(own.readings.as_ref()?.get(sensor)?.median);
        let columns = own.columns.iter().zip(explanation::same_columns(own, other));
        let own_metrics = columns.filter(|it| it.1.is_none()).map(|it| it.0.name.clone());
        let is_by_chance = |name: &str| own.further_passes > 0 && Rules::is_further(name);
        Self {
            file: None,
            device: own.device.name.clone(),
            driver: own.device.driver.clone(),
            engine: own.engine,
            repeats: own.repeats,
            sm_mhz: own.clock_rates.sm_mhz().or(monitored(Sensor::GraphicsClock)),
            memory_mhz: own.clock_rates.memory_mhz().or(monitored(Sensor::MemoryClock)),
            own_metrics: own_metrics.filter(|it| !is_by_chance(it)).collect(),
        }
    }
}

/// Two captures: the frame, each name and each range. Its `Display` is a table.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Comparison {
    /// How it ends.
    pub outcome: Outcome,
    /// Why it cannot tell, each with what to do.
    pub causes: Vec<String>,
    /// How much longer a range may take before it is a regression.
    pub threshold_percent: f64,
    /// The baseline.
    pub old: Compared,
    /// What was judged against it.
    pub new: Compared,
    /// Reasons to doubt the comparison, such as another device or engine.
    pub warnings: Vec<String>,
    /// The paths that only the new capture has.
    pub added: Vec<String>,
    /// The time of each.
    pub added_ns: Vec<Value>,
    /// The paths that only the old capture has.
    pub removed: Vec<String>,
    /// The time of each.
    pub removed_ns: Vec<Value>,
    /// The ranges that both have, depth first.
    pub ranges: Vec<RangeChange>,
    /// The names that both have, the costliest in the new capture first.
    pub groups: Vec<GroupChange>,
    /// The frame as a whole.
    pub frame: FrameChange,
    /// More repeats of the new capture could let it tell.
    #[serde(skip)]
    wants_repeats: bool,
    #[serde(skip)]
    nothing_compared: Option<String>,
}

impl Gate {
    /// Compares the time of the frame, of each name and of each range with that in `old`.
    pub fn compare(&self, old: &Capture, new: &Capture) -> Comparison {
        let (captures, sides) = ([old, new], [Compared::new(old, new), Compared::new(new, old)]);
        let partners = pairing::partners(captures);
        let (gated, bias) = (self.apply(captures, &partners), doubts::bias(captures, &sides));
        let mut judge = Judge::new(captures, &partners, gated, self.threshold_percent, bias);
        let pairs = new.ranges().zip(&partners[1]);
        let ranges =
            pairs.filter_map(|(range, at)| Some(judge.range([Range::new(old, (*at)?), range])));
        let ranges = ranges.collect();
        let [(removed, removed_ns), (added, added_ns)] = [0, 1].map(|side| {
            let own = captures[side].ranges().filter(|it| partners[side][it.index()].is_none());
            own.map(|it| (it.bounded_path(), it.duration_ns())).unzip()
        });
        let renamed = pairing::named_like(old, new, &partners);
        let [old_totals, new_totals] = [&renamed, new].map(Capture::by_name);
        // A title can depend on which other groups its capture has.
        let mut old_groups = HashMap::new();
        for group in old_totals.groups() {
            old_groups
                .extend(group.ranges().filter_map(|it| Some((partners[0][it.index()]?, group))));
        }
        let titled =
            HashMap::<_, _>::from_iter(old_totals.groups().iter().map(|it| (it.title(), it)));
        let groups = new_totals.groups().iter().filter_map(|new| {
            let paired = new.ranges().find_map(|it| old_groups.get(&it.index()));
            Some(judge.group([paired.or(titled.get(new.title()))?, new]))
        });
        let (groups, [old, new]) = (groups.collect(), sides);
        let mut comparison = Comparison {
            outcome: Outcome::Passed,
            causes: Vec::new(),
            threshold_percent: self.threshold_percent,
            old,
            new,
            warnings: Vec::new(),
            added,
            added_ns,
            removed,
            removed_ns,
            ranges,
            groups,
            frame: judge.frame(),
            wants_repeats: false,
            nothing_compared: None,
        };
        comparison.conclude(self, captures, &judge.untold);
        comparison
    }
}

impl Comparison {
    /// The threshold of [`Comparison::new`].
    pub const DEFAULT_THRESHOLD_PERCENT: f64 = 5.0;

    /// Compares them through the default [`Gate`].
    pub fn new(old: &Capture, new: &Capture) -> Self {
        Gate::default().compare(old, new)
    }

    /// The same with another [threshold](Gate::threshold).
    pub fn with_threshold(old: &Capture, new: &Capture, percent: f64) -> Self {
        Gate::default().threshold(percent).compare(old, new)
    }

    /// The ranges that fail it.
    pub fn regressions(&self) -> impl Iterator<Item = &RangeChange> {
        self.ranges.iter().filter(|range| range.regressed)
    }

    /// Whether its outcome is [`Outcome::Passed`].
    pub fn passed(&self) -> bool {
        self.outcome == Outcome::Passed
    }

    /// Whether it cannot tell, and more repeats of the new capture may change that.
    pub fn wants_repeats(&self) -> bool {
        self.wants_repeats
    }

    /// The cause, if no range could be compared.
    pub fn nothing_compared(&self) -> Option<&str> {
        self.nothing_compared.as_deref()
    }
}
