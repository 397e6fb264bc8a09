//! Names that only Nsight Compute takes.

use std::collections::HashSet;

use super::MetricsEvaluator;

/// Its ways of choosing several metrics, or a source for one.
const FORMS: [&str; 5] = ["regex:", "group:", "breakdown:", "pmsampling:", "warpsampling:"];

/// How the metrics begin that it computes itself, and that no catalogue of the library has.
const OWN: &[&str] = &[
    "launch__",
    "device__attribute_",
    "derived__",
    "sass__",
    "profiler__",
    "nvlink__",
    "c2clink__",
    "numa__",
    "sm__maximum_warps_",
    "smsp__maximum_warps_",
    "smsp__pcsamp_",
    "memory_access_",
    "memory_l1_",
    "memory_l2_",
    "memory_type",
    "inst_executed",
    "thread_inst_executed",
    "branch_inst_executed",
];

pub(super) fn is_form(name: &str) -> bool {
    FORMS.iter().any(|form| name.get(..form.len()).is_some_and(|it| it.eq_ignore_ascii_case(form)))
}

/// Its metrics for one chip.
pub(super) struct Catalogue(HashSet<String>);

impl Catalogue {
    /// A library without a catalogue for CUDA leaves only the names above.
    pub fn beside(evaluator: &MetricsEvaluator) -> Self {
        let names = evaluator.cuda_names().unwrap_or_default();
        Self(names.into_iter().map(|(name, _)| name.to_ascii_lowercase()).collect())
    }

    /// `base` is in lower case, and has no suffix.
    pub fn has(&self, base: &str) -> bool {
        self.0.contains(base) || is_form(base) || OWN.iter().any(|start| base.starts_with(start))
    }
}
