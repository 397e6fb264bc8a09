//! Finding the metric that a user means, or the reason why there is none.

use std::collections::HashMap;
use std::fmt;

use strsim::levenshtein;

use super::presets::Entry;
use super::{MetricKind, MetricRequest, MetricsEvaluator, nsight_compute};
use crate::text::printable::quoted;
use crate::text::{Capped, List};
use crate::{Error, Result};

/// Longer than any metric's name.
pub(super) const LONGEST_NAME: usize = 256;
const SUGGESTIONS: usize = 3;
/// Each name that gets suggestions is compared with the whole catalogue.
const MOST_CORRECTED: usize = 20;

/// A name in an [`Error::UnknownMetric`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct UnknownName {
    /// The name asked for.
    pub name: String,
    /// Valid names that resemble it. Only the first 20 unknown names get any.
    pub near: Vec<String>,
    /// Whether it is one that Nsight Compute takes, and so no slip of the pen.
    pub is_nsight_compute: bool,
}

impl UnknownName {
    /// The message of [`Error::UnknownMetric`].
    pub(crate) fn explain(chip: &str, all: &[UnknownName]) -> String {
        let remedy = format!("`nvperf metrics --chip {chip}` lists them all");
        match all {
            [one] => format!("{chip} has no metric {one} {remedy}"),
            _ => format!(
                "{chip} has no metric of these {} names. {remedy}:\n  {}",
                all.len(),
                Capped("\n  ", all)
            ),
        }
    }
}

impl fmt::Display for UnknownName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (name, near) = (quoted(&self.name), List("", ", ", &self.near));
        if let Some(Entry { unit, .. }) = Entry::named(&self.name) {
            return write!(f, "{name}: the library has no such counter for this chip's {unit}.");
        }
        match (self.is_nsight_compute, self.near.is_empty()) {
            _ if nsight_compute::is_form(&self.name) => {
                write!(f, "{name}: that form is Nsight Compute's; name each metric itself.")
            }
            (true, true) => write!(f, "{name}: it is Nsight Compute's, for CUDA only."),
            (true, false) => {
                write!(f, "{name}: it is Nsight Compute's, for CUDA only. The nearest: {near}.")
            }
            (false, true) => write!(f, "{name}."),
            (false, false) => write!(f, "{name}. Did you mean {near}?"),
        }
    }
}

/// A chip's metrics, by their base names in lower case.
pub(super) struct Lookup<'a> {
    evaluator: &'a MetricsEvaluator,
    bases: HashMap<String, (String, MetricKind)>,
}

impl<'a> Lookup<'a> {
    pub fn new(evaluator: &'a MetricsEvaluator) -> Result<Self> {
        let bases = evaluator.base_names()?.into_iter();
        Ok(Self { evaluator, bases: bases.map(|it| (it.0.to_ascii_lowercase(), it)).collect() })
    }

    /// The name in NVIDIA's letter case, and its metric: with no suffix, that of the usual one.
    pub fn find(&self, name: &str) -> Result<Option<(String, MetricRequest)>> {
        let lower = name.trim().to_ascii_lowercase();
        let (base, suffix) = split_suffix(&lower);
        let Some((base, kind)) = self.bases.get(base) else {
            return Ok(self.evaluator.parse(name)?.map(|metric| (name.into(), metric)));
        };
        let full_suffix = if suffix.is_empty() { kind.usual_suffix() } else { suffix };
        let metric = self.evaluator.parse(&format!("{base}{full_suffix}"))?;
        Ok(metric.map(|metric| (format!("{base}{suffix}"), metric)))
    }

    /// The error for one name or more that the chip lacks.
    pub fn unknown(&self, names: &[&str]) -> Error {
        let foreign = nsight_compute::Catalogue::beside(self.evaluator);
        let describe = |(index, name): (usize, &&str)| {
            let lower = name.trim().to_ascii_lowercase();
            let (base, suffix) = split_suffix(&lower);
            let is_compared = index < MOST_CORRECTED
                && name.len() <= LONGEST_NAME
                && Entry::named(base).is_none();
            UnknownName {
                name: (*name).into(),
                near: if is_compared { self.near(base, suffix) } else { Vec::new() },
                is_nsight_compute: !self.bases.contains_key(base) && foreign.has(base),
            }
        };
        let all: Box<[_]> = names.iter().enumerate().map(describe).collect();
        let UnknownName { name, near, .. } = all[0].clone();
        Error::UnknownMetric { name, chip: self.evaluator.chip().into(), near, all }
    }

    /// Valid names that resemble it, nearest first.
    fn near(&self, base: &str, suffix: &str) -> Vec<String> {
        let most = base.len() / 3 + 1;
        let nvidias =
            self.bases.iter().map(|(lower, (name, kind))| (&**lower, &**name, Some(kind)));
        let stable = Entry::names().map(|name| (name, name, None));
        let mut scored: Vec<_> = (nvidias.chain(stable))
            .filter(|(lower, ..)| lower.len().abs_diff(base.len()) <= most)
            .map(|(lower, name, kind)| (levenshtein(base, lower), name, kind))
            .filter(|(distance, ..)| *distance <= most)
            .collect();
        scored.sort_by_key(|&(distance, name, _)| (distance, name));
        let complete = |(_, name, kind): (usize, &str, Option<&MetricKind>)| {
            let same_suffix = format!("{name}{suffix}");
            match self.evaluator.parse(&same_suffix) {
                Ok(Some(_)) => same_suffix,
                _ => format!("{name}{}", kind.map_or("", |kind| kind.usual_suffix())),
            }
        };
        scored.into_iter().take(SUGGESTIONS).map(complete).collect()
    }
}

/// A base name may hold dots itself, but only before its `unit__` part.
fn split_suffix(name: &str) -> (&str, &str) {
    let unit_end = name.find("__").unwrap_or(0);
    name.split_at(name[unit_end..].find('.').map_or(name.len(), |at| unit_end + at))
}
