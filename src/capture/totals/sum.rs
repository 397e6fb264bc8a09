//! The values of several ranges as one.

use crate::capture::derived::Formula;
use crate::capture::{
    Capture, Column, EXACT_TIME_ERROR, Quality, RangeData, Reason, Scaling, Value,
};

/// How each column of a capture is totalled.
pub(super) struct Adder(Vec<Method>);

enum Method {
    Sum,
    /// Weighted by time.
    Mean,
    /// From the totals of its operands.
    Derive(Formula),
}

/// Ranges that do not lie in each other, together.
#[derive(Clone)]
pub(super) struct Sum {
    pub duration_ns: Value,
    /// The time that its rates are over.
    pub time: Value,
    pub values: Vec<Value>,
}

impl Adder {
    pub fn new(capture: &Capture) -> Self {
        let method = |(column, formula): (&Column, Option<Formula>)| match formula {
            Some(formula) => Method::Derive(formula),
            None if is_amount(column) => Method::Sum,
            None => Method::Mean,
        };
        Self(
            capture.columns.iter().zip(Formula::of_columns(&capture.columns)).map(method).collect(),
        )
    }

    pub fn sum<'a>(&self, ranges: impl Iterator<Item = &'a RangeData> + Clone) -> Sum {
        let duration_ns = total_time(ranges.clone().map(|range| range.duration_ns));
        let time = total_time(ranges.clone().map(RangeData::time_of_rates));
        let alone_ns = ranges.clone().any(|range| range.alone_ns.is_some()).then_some(time);
        let mut values = Vec::with_capacity(self.0.len());
        for (column, method) in self.0.iter().enumerate() {
            let parts = ranges.clone().map(|range| (range.values[column], range.time_of_rates()));
            let value = match method {
                Method::Sum => total(parts.map(|(value, _)| value)),
                Method::Mean => mean(parts),
                Method::Derive(formula) => formula.evaluate(duration_ns, alone_ns, &values),
            };
            values.push(value);
        }
        Sum { duration_ns, time, values }
    }
}

fn is_amount(Column { source, unit, .. }: &Column) -> bool {
    // Vulkan's pipeline statistics have no suffix to go by.
    let adds_up = match source.contains("__") {
        true => matches!(Scaling::of(source), Scaling::Count | Scaling::Elapsed),
        false => !unit.is_empty() && !unit.contains('/'),
    };
    adds_up && unit != "percent"
}

/// The sum, which is estimated if only some of its parts are missing.
fn total(values: impl Iterator<Item = Value>) -> Value {
    weighted(values.map(|value| (value, 1.0))).0
}

/// As that, but a few estimates cannot put a time further off than an exact one may be.
pub(super) fn total_time(times: impl Iterator<Item = Value> + Clone) -> Value {
    let (sum, doubtful) = (total(times.clone()), times.filter(|it| it.exact().is_none()));
    match sum.number().zip(doubtful.map(|it| it.number()).sum::<Option<f64>>()) {
        Some((all_ns, doubtful_ns)) if doubtful_ns < EXACT_TIME_ERROR * all_ns => {
            Value::new(all_ns, Quality::Exact).with_spread(sum.spread())
        }
        _ => sum,
    }
}

fn mean(parts: impl Iterator<Item = (Value, Value)> + Clone) -> Value {
    if parts.clone().nth(1).is_none() {
        return total(parts.map(|(value, _)| value));
    }
    let (sum, weight) = weighted(parts.map(|(value, time)| (value, time.number().unwrap_or(0.0))));
    Value::new(sum.number().unwrap_or(f64::NAN) / weight, sum.quality())
        .with_spread(sum.spread().map(|spread| spread / weight))
}

/// The sum of each value times its weight, and the weight of those that have a number.
fn weighted(parts: impl Iterator<Item = (Value, f64)>) -> (Value, f64) {
    let (mut sum, mut spread, mut weights, mut quality) = (None, None, 0.0, Quality::Exact);
    for (value, weight) in parts {
        quality = quality.worst(value.quality());
        if let Some(number) = value.number() {
            *sum.get_or_insert(0.0) += number * weight;
            weights += weight;
        }
        if let Some(more) = value.spread() {
            *spread.get_or_insert(0.0) += more * weight;
        }
    }
    let value = match (sum, quality) {
        (Some(sum), Quality::Missing(reason)) => Value::new(sum, Quality::Estimated(reason)),
        (Some(sum), quality) => Value::new(sum, quality),
        (None, Quality::Missing(reason)) => Value::missing(reason),
        (None, _) => Value::missing(Reason::NotCollected),
    };
    (value.with_spread(spread), weights)
}

#[test]
fn a_small_estimate_leaves_a_total_time_exact() {
    let rough = |ns| Value::new(ns, Quality::Estimated(Reason::WorkChanged));
    let beside_100 = |part| total_time([Value::new(100.0, Quality::Exact), part].into_iter());
    assert_eq!(beside_100(rough(2.0)).exact(), Some(102.0));
    assert_eq!(beside_100(rough(20.0)), rough(120.0));
    assert_eq!(beside_100(Value::missing(Reason::DataLost)).exact(), None);
}
