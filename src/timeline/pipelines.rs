//! The pipelines that a range ran, and the name that they give it.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::sync::Arc;

use crate::capture::Pipeline;
use crate::capture::pipeline::HINT;
use crate::command_log::{Kind, Use};

/// What one range ran.
pub(super) struct Ran {
    /// Each once, the one with the most launches first.
    pub pipelines: Vec<Arc<Pipeline>>,
    /// Several of them draw, and a frame can have a timestamp between any two.
    pub can_be_split: bool,
    /// Each one's share of their time, if this frame had those timestamps.
    pub shares: Vec<f64>,
}

/// Each use has the number of boundaries before it, and `time_ns` gives the time up to the next.
pub(super) fn of(uses: &[(&Use, usize)], time_ns: impl Fn(usize) -> Option<u64>) -> Ran {
    let (mut places, mut all) = (HashMap::new(), Vec::<(&Use, u64, Option<u64>)>::new());
    let mut timed = None;
    for &(it, before) in uses {
        let at = *places.entry(Arc::as_ptr(&it.pipeline).cast::<()>()).or_insert(all.len());
        all.extend((at == all.len()).then_some((it, 0, Some(0))));
        let (_, launches, sum_ns) = &mut all[at];
        *launches += u64::from(it.launches);
        if it.is_split && it.launches > 0 && timed.replace(before) != Some(before) {
            *sum_ns = sum_ns.zip(time_ns(before)).map(|(sum_ns, ns)| sum_ns + ns);
        }
    }
    all.sort_by_key(|&(_, launches, _)| Reverse(launches));
    let can_be_split = uses.iter().all(|(it, _)| it.is_split)
        && all.get(1).is_some_and(|&(_, launches, _)| launches > 0);
    let whole_ns =
        all.iter().map(|it| it.2).sum::<Option<u64>>().filter(|&ns| can_be_split && ns > 0);
    let shares = all.iter().filter_map(|it| Some(it.2? as f64 / whole_ns? as f64)).collect();
    Ran { pipelines: all.iter().map(|it| it.0.pipeline.describe()).collect(), can_be_split, shares }
}

/// `recorded` is a label, or else says only what kind of work it is.
pub(super) fn name(kind: Kind, recorded: &str, pipelines: &[Arc<Pipeline>]) -> String {
    match (kind, pipelines.first()) {
        (Kind::Command, Some(first)) => first.name.clone(),
        (Kind::RenderPass, Some(first)) => {
            first.hint().map_or(recorded.into(), |hint| format!("{recorded}{HINT}{hint}"))
        }
        _ => recorded.into(),
    }
}
