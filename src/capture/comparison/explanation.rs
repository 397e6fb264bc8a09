//! Why a time has moved: the verdicts, the counters, and what changed in the shaders.

use std::collections::{BTreeSet, HashMap};

use super::{Explanation, Former, MetricChange, RangeChange, ShaderChange};
use crate::capture::{
    Capture, Diagnosis, Group, Judgement, Limiter, Range, Rules, Shader, Value, Verdict,
};
use crate::text::numbers::{dimensions, grouped};

pub(super) struct Explainer<'a> {
    threshold_percent: f64,
    captures: [&'a Capture; 2],
    rules: [Rules; 2],
    /// For each column of the new capture, that of the old one which measures the same.
    old_columns: Vec<Option<usize>>,
}

/// For each column of `own`, that of `other` which measures the same.
pub(super) fn same_columns(own: &Capture, other: &Capture) -> Vec<Option<usize>> {
    // Two derived columns of one name can be different things.
    let [own, other] = [own, other].map(|capture| {
        capture.columns.iter().map(|it| (&it.name, &it.unit, it.is_derived().then_some(&it.source)))
    });
    let others = HashMap::<_, _>::from_iter(other.zip(0..));
    own.map(|key| others.get(&key).copied()).collect()
}

impl<'a> Explainer<'a> {
    pub fn new(captures: [&'a Capture; 2], threshold_percent: f64) -> Self {
        let old_columns = same_columns(captures[1], captures[0]);
        Self { threshold_percent, captures, rules: captures.map(Rules::new), old_columns }
    }

    /// What the old range was, if the new one has another name or other shaders.
    pub fn former(&self, pair: Option<[Range<'_>; 2]>) -> Option<Former> {
        let [old, new] = pair?;
        let [old_hashes, new_hashes] = [old, new].map(|range| {
            let own = range.command().and_then(|it| it.shader());
            BTreeSet::from_iter(range.pipelines().map(|it| &*it.hash).chain(own))
        });
        let shader_changed = new.is_leaf()
            && !old_hashes.is_empty()
            && !new_hashes.is_empty()
            && old_hashes != new_hashes;
        (shader_changed || old.name() != new.name())
            .then(|| Former { name: old.name().into(), shader_changed })
    }

    pub fn add_limiters(&self, change: &mut RangeChange, ranges: [Range<'_>; 2]) {
        [change.old_limiter, change.new_limiter] =
            limiters([0, 1].map(|side| self.rules[side].judge(ranges[side])));
    }

    pub fn add_range(&self, change: &mut RangeChange, ranges: [Range<'_>; 2]) {
        let diagnoses = [0, 1].map(|side| self.rules[side].diagnosis(ranges[side]));
        self.add(
            change,
            diagnoses.each_ref(),
            ranges.map(|it| &it.data().values[..]),
            Some(ranges),
        );
    }

    /// `pair` stands for their calls.
    pub fn add_group(
        &self,
        change: &mut RangeChange,
        groups: [&Group<'_>; 2],
        pair: Option<[Range<'_>; 2]>,
    ) {
        let diagnoses = groups.map(Group::diagnosis);
        [change.old_limiter, change.new_limiter] = limiters(diagnoses.map(Diagnosis::judgement));
        if change.has_moved() {
            self.add(change, diagnoses, groups.map(|it| it.numbers().0), pair);
        }
    }

    fn add(
        &self,
        change: &mut RangeChange,
        diagnoses: [&Diagnosis; 2],
        [old, new]: [&[Value]; 2],
        pair: Option<[Range<'_>; 2]>,
    ) {
        let counter = |side: usize| {
            self.rules[side].counter_of(diagnoses[side].verdict.limiter()?, [old, new][side])
        };
        // What held a faster range back is in the old verdict.
        let of_old =
            counter(0).and_then(|old| self.old_columns.iter().position(|&it| it == Some(old)));
        let mut first = Vec::from_iter([counter(1), of_old].into_iter().flatten());
        first.dedup();
        let metric = |at: usize| {
            let column = &self.captures[1].columns[at];
            let (name, unit) = (column.name.clone(), column.unit.clone());
            Some(MetricChange {
                name,
                unit,
                old: old[self.old_columns[at]?].number()?,
                new: new[at].number()?,
            })
        };
        let has_moved = |&at: &usize| {
            let column = &self.captures[1].columns[at];
            let is_percent = column.unit == "percent";
            // A quiet link carries mostly the sampler's own records.
            let is_ours = column.name.starts_with("pcie_")
                && self.rules[1].apply()
                && diagnoses.iter().all(|it| it.verdict.limiter() != Some(Limiter::Pcie));
            !first.contains(&at)
                && !is_ours
                && self.old_columns[at]
                    .is_some_and(|of| self.has_moved(old[of], new[at], is_percent))
        };
        let mut moved = Vec::from_iter((0..new.len()).filter(has_moved).filter_map(metric));
        let size = |it: &MetricChange| (it.new - it.old).abs() / it.old.abs().max(it.new.abs());
        moved.sort_by(|one, other| size(other).total_cmp(&size(one)));
        change.metrics = first.iter().filter_map(|&at| metric(at)).chain(moved).collect();

        let [old_verdict, new_verdict] = diagnoses.map(|it| {
            (!matches!(it.verdict, Verdict::NoCounters | Verdict::NoValues)).then(|| it.headline())
        });
        let has_advice = diagnoses[1].verdict.limiter().is_some();
        change.explanation = Some(Explanation {
            old_verdict,
            new_verdict,
            reason: diagnoses[1].reason.clone(),
            advice: if has_advice { diagnoses[1].advice } else { "" },
            shaders: pair.map(shader_changes).unwrap_or_default(),
        });
    }

    fn has_moved(&self, old: Value, new: Value, is_percent: bool) -> bool {
        let Some((before, after)) = old.number().zip(new.number()) else { return false };
        let spread = old.spread().unwrap_or(0.0) + new.spread().unwrap_or(0.0);
        // From 0.1% to 0.2% of peak is a doubling that explains nothing.
        let least =
            spread.max(is_percent.into()).max(before.abs() * self.threshold_percent / 100.0);
        (after - before).abs() > least
    }
}

/// In the command's size, and in the shaders of the costliest pipeline that has changed.
fn shader_changes([old, new]: [Range<'_>; 2]) -> Vec<ShaderChange> {
    let [old_size, new_size] = [old, new].map(|it| it.command()?.size().map(dimensions));
    let mut facts = vec![("size".to_owned(), old_size, new_size)];
    let own = [(old, new), (new, old)].map(|(own, other)| {
        let others = BTreeSet::from_iter(other.pipelines().map(|it| &it.hash));
        let costliest = own.pipeline_shares().into_iter().map(|(it, _)| it).chain(own.pipelines());
        // Another driver may compile the same pipeline differently.
        costliest.clone().find(|it| !others.contains(&it.hash)).or(own.pipelines().next())
    });
    if let [Some(before), Some(after)] = own
        && new.is_leaf()
    {
        for (old, new) in
            before.shaders.iter().zip(&after.shaders).filter(|(old, new)| old.stage == new.stage)
        {
            let stage =
                if after.shaders.len() > 1 { format!("{}: ", new.stage) } else { String::new() };
            let mut old = HashMap::<_, _>::from_iter(facts_of(old));
            facts.extend(
                facts_of(new)
                    .map(|(name, new)| (format!("{stage}{name}"), old.remove(&name), Some(new))),
            );
        }
    }
    let change = |(name, old, new): (_, Option<_>, Option<_>)| {
        Some(ShaderChange { name, old: old?, new: new? })
    };
    facts.into_iter().filter_map(change).filter(|it| it.old != it.new).collect()
}

fn facts_of(shader: &Shader) -> impl Iterator<Item = (String, String)> {
    let statistics = shader.statistics.iter().map(|it| match it.value.fract() {
        0.0 => (it.name.clone(), grouped(it.value)),
        _ => (it.name.clone(), it.value.to_string()),
    });
    let constants = shader.constants.iter().map(|it| (it.label(), it.value.clone()));
    statistics
        .chain(shader.workgroup_size.map(|it| ("workgroup".into(), dimensions(it))))
        .chain(shader.occupancy.as_ref().map(|it| ("theoretical occupancy".into(), it.to_string())))
        .chain(constants)
}

/// A close call that holds the other capture's limiter is no change.
fn limiters([old, new]: [Judgement; 2]) -> [Option<Limiter>; 2] {
    match [old, new].map(|judgement| judgement.verdict.limiter()) {
        [_, now @ Some(_)] if old.close_second == now => [now; 2],
        [before @ Some(_), _] if new.close_second == before => [before; 2],
        limiters => limiters,
    }
}
