//! Whether a time or a metric has moved.

use std::collections::HashMap;

use super::{Change, FrameChange, GroupChange, MetricChange, RangeChange};
use crate::capture::{Capture, Group, Judgement, Limiter, Quality, Range, Rules, Value};

/// Timestamps around a short range move by this much from run to run.
const JITTER_NS: f64 = 2000.0;

pub(super) struct Judge<'a> {
    pub threshold_percent: f64,
    captures: [&'a Capture; 2],
    rules: [Rules; 2],
    /// The old and the new index of each metric that both captures measure alike.
    columns: Vec<(usize, usize)>,
}

/// A range or a group, in one of the captures.
struct Side<'a> {
    time_ns: Value,
    values: &'a [Value],
    judgement: Judgement,
}

impl<'a> Judge<'a> {
    pub fn new(old: &'a Capture, new: &'a Capture, threshold_percent: f64) -> Self {
        // Two derived columns of one name can be different things.
        let keys = |capture: &'a Capture| {
            capture
                .columns
                .iter()
                .map(|it| (&it.name, &it.unit, it.is_derived().then_some(&it.source)))
                .zip(0..)
        };
        let old_columns: HashMap<_, usize> = keys(old).collect();
        let columns = keys(new).filter_map(|(key, index)| Some((*old_columns.get(&key)?, index)));
        let captures = [old, new];
        Self {
            threshold_percent,
            captures,
            rules: captures.map(Rules::new),
            columns: columns.collect(),
        }
    }

    pub fn range(&self, old: Range<'_>, new: Range<'_>) -> RangeChange {
        let sides = [(old, 0), (new, 1)].map(|(range, which)| Side {
            time_ns: range.duration_ns(),
            values: &range.data().values,
            judgement: self.rules[which].judge(range),
        });
        self.compare(new.bounded_path(), sides, JITTER_NS)
    }

    pub fn group(&self, old: &Group<'_>, new: &Group<'_>) -> GroupChange {
        let sides = [old, new].map(|group| Side {
            time_ns: group.total_ns(),
            values: group.numbers().0,
            judgement: group.diagnosis().judgement(),
        });
        let (old_calls, new_calls) = (old.calls(), new.calls());
        // Each call's jitter is its own, so that they mostly cancel.
        let noise_ns = JITTER_NS * (old_calls.max(new_calls) as f64).sqrt();
        let total = self.compare(new.title().into(), sides, noise_ns);
        let growth_ns = new
            .total_ns()
            .number()
            .zip(old.total_ns().number())
            .map_or(0.0, |(new, old)| new - old);
        let [old_busy_ns, new_busy_ns] = self.captures.map(|it| it.frame.busy_ns as f64);
        let [old_frame_ns, new_frame_ns] = self.captures.map(|it| it.frame.elapsed_ns as f64);
        let frame_growth_ns = (new_busy_ns - old_busy_ns).min(new_frame_ns - old_frame_ns);
        let is_more_work = old_calls == new_calls || frame_growth_ns > growth_ns / 2.0;
        GroupChange {
            old_calls,
            new_calls,
            regressed: total.change == Change::Slower && is_more_work,
            total,
        }
    }

    pub fn frame(&self) -> FrameChange {
        let [old_ns, new_ns] = self.captures.map(|capture| capture.frame.elapsed_ns);
        // A frame's own spread is not recorded, so that of its ranges stands in.
        let roots = self.captures.into_iter().flat_map(Capture::roots);
        let noise_ns =
            roots.filter_map(|root| root.duration_ns().spread()).sum::<f64>().max(JITTER_NS);
        let [old, new] = [old_ns, new_ns].map(|time| Value::new(time as f64, Quality::Exact));
        let change = self.change(old, new, noise_ns);

        let outside =
            self.captures.map(|it| (it.outside_ns().number().unwrap_or(0.0), active_outside(it)));
        let [old_busy_ns, new_busy_ns] = self.captures.map(|it| it.frame.busy_ns as f64);
        // Where the old capture did not watch its time outside, all of that may have been work.
        let added_outside_ns = match outside {
            [(old_ns, old_active), (new_ns, Some(new_active))] => {
                (new_ns * new_active - old_ns * old_active.unwrap_or(100.0)) / 100.0
            }
            _ => 0.0,
        };
        let added_work_ns = new_busy_ns - old_busy_ns + added_outside_ns;
        let allowed_ns = (old_ns as f64 * self.threshold_percent / 100.0).max(noise_ns);
        let regressed = change == Change::Slower && added_work_ns > allowed_ns;
        FrameChange { change, old_ns, new_ns, percent: percent(old, new), added_work_ns, regressed }
    }

    fn compare(&self, path: String, [old, new]: [Side<'_>; 2], noise_ns: f64) -> RangeChange {
        let change = self.change(old.time_ns, new.time_ns, noise_ns);
        let moved = matches!(change, Change::Slower | Change::Faster);
        let [old_limiter, new_limiter] = limiters(old.judgement, new.judgement);
        RangeChange {
            path,
            change,
            old_ns: old.time_ns,
            new_ns: new.time_ns,
            percent: percent(old.time_ns, new.time_ns),
            old_limiter,
            new_limiter,
            metrics: if moved { self.metrics(old.values, new.values) } else { Vec::new() },
        }
    }

    fn change(&self, old: Value, new: Value, least_noise: f64) -> Change {
        let Some((before, after)) = old.number().zip(new.number()) else {
            return Change::NotComparable;
        };
        let spread = old.spread().unwrap_or(0.0) + new.spread().unwrap_or(0.0);
        let difference = (after - before).abs();
        if 100.0 * difference <= before.abs() * self.threshold_percent {
            Change::Unchanged
        } else if difference <= spread.max(least_noise) {
            Change::WithinNoise
        } else if after > before {
            Change::Slower
        } else {
            Change::Faster
        }
    }

    fn metrics(&self, old: &[Value], new: &[Value]) -> Vec<MetricChange> {
        let moved = self.columns.iter().filter_map(|&(old_index, new_index)| {
            let column = &self.captures[1].columns[new_index];
            let (old, new) = (old[old_index], new[new_index]);
            // From 0.1% to 0.2% of peak is a doubling that explains nothing.
            let least_noise = if column.unit == "percent" { 1.0 } else { 0.0 };
            let moved =
                matches!(self.change(old, new, least_noise), Change::Slower | Change::Faster);
            let (old, new) = old.number().zip(new.number()).filter(|_| moved)?;
            Some(MetricChange { name: column.name.clone(), unit: column.unit.clone(), old, new })
        });
        let mut moved: Vec<_> = moved.collect();
        let size = |it: &MetricChange| (it.new - it.old).abs() / it.old.abs().max(it.new.abs());
        moved.sort_by(|one, other| size(other).total_cmp(&size(one)));
        moved
    }
}

fn active_outside(capture: &Capture) -> Option<f64> {
    capture.sampling?.sm_active_outside_percent
}

fn percent(old: Value, new: Value) -> Option<f64> {
    let (old, new) = old.number().zip(new.number())?;
    Some(if old == new { 0.0 } else { 100.0 * (new - old) / old }).filter(|it| it.is_finite())
}

/// A close call that holds the other capture's limiter is no change.
fn limiters(old: Judgement, new: Judgement) -> [Option<Limiter>; 2] {
    match [old, new].map(|judgement| judgement.verdict.limiter()) {
        [_, now @ Some(_)] if old.close_second == now => [now; 2],
        [before @ Some(_), _] if new.close_second == before => [before; 2],
        limiters => limiters,
    }
}
