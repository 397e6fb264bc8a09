//! Suggestions for a misspelt metric.

use strsim::levenshtein;

use super::MetricsEvaluator;

const SUGGESTIONS: usize = 3;
/// Longer than any metric's name.
const LONGEST_COMPARED: usize = 256;

impl MetricsEvaluator {
    /// Valid full names that resemble `name`, nearest first.
    pub(super) fn near_names(&self, name: &str) -> Vec<String> {
        if name.len() > LONGEST_COMPARED {
            return Vec::new();
        }
        let lower = name.trim().to_ascii_lowercase();
        // A base name may hold dots itself, but only before its `unit__` part.
        let unit_end = lower.find("__").unwrap_or(0);
        let (base, suffix) =
            lower.split_at(lower[unit_end..].find('.').map_or(lower.len(), |at| unit_end + at));

        let known = self.base_names().unwrap_or_default();
        let mut scored: Vec<_> = known
            .iter()
            .map(|(known, kind)| (levenshtein(base, &known.to_ascii_lowercase()), known, kind))
            .filter(|(distance, ..)| *distance <= base.len() / 3 + 1)
            .collect();
        scored.sort_by_key(|&(distance, ..)| distance);
        let complete = |(_, known, kind): (usize, &String, &super::MetricKind)| {
            let same_suffix = format!("{known}{suffix}");
            let valid = matches!(self.parse(&same_suffix), Ok(Some(_)));
            if valid { same_suffix } else { format!("{known}{}", kind.usual_suffix()) }
        };
        scored.into_iter().take(SUGGESTIONS).map(complete).collect()
    }
}
