//! The pipelines that a range ran, and the name that they give it.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::sync::Arc;

use crate::capture::Pipeline;
use crate::capture::pipeline::HINT;
use crate::command_log::{Kind, Use};

/// Each once, the one with the most launches first.
pub(super) fn of(uses: &[&Use]) -> Vec<Arc<Pipeline>> {
    let (mut places, mut all) = (HashMap::new(), Vec::<(&Use, u64)>::new());
    for it in uses {
        let at = *places.entry(Arc::as_ptr(&it.pipeline).cast::<()>()).or_insert(all.len());
        all.extend((at == all.len()).then_some((*it, 0)));
        all[at].1 += u64::from(it.launches);
    }
    all.sort_by_key(|&(_, launches)| Reverse(launches));
    all.into_iter().map(|(it, _)| it.pipeline.describe()).collect()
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
