//! Which ranges may fail a comparison, and by how much they must have grown.

use wildmatch::WildMatch;

use super::interval::Time;
use super::pairing::Partners;
use super::{Comparison, Exemption};
use crate::capture::{Capture, Limiter, Range, Rules};

/// A copy over PCIe whose size is not known counts once its time has grown by this factor.
const PCIE_FACTOR: f64 = 2.0;
/// Under this load of PCIe, a copy stayed in the GPU's memory.
const LOCAL_PCIE_PERCENT: f64 = 20.0;

/// The terms of a [`Comparison`].
///
/// ```
/// # fn check(old: &nvperf::Capture, new: &nvperf::Capture) {
/// let gate = nvperf::capture::Gate::default().threshold(3.0).ignore("ui/*");
/// assert!(gate.compare(old, new).passed());
/// # }
/// ```
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[must_use]
pub struct Gate {
    pub(super) threshold_percent: f64,
    pub(super) only: Vec<String>,
    pub(super) ignored: Vec<String>,
}

impl Default for Gate {
    fn default() -> Self {
        let threshold_percent = Comparison::DEFAULT_THRESHOLD_PERCENT;
        Self { threshold_percent, only: Vec::new(), ignored: Vec::new() }
    }
}

/// What of one capture may fail.
pub(super) struct Gated {
    /// For each range, why it may not.
    pub exemptions: Vec<Option<Exemption>>,
    /// For each range, its time without the exempt parts of it.
    pub times: Vec<Time>,
    pub whole: Time,
    pub exempt_ns: f64,
}

impl Gate {
    /// Sets how much slower a range may become, in percent. A negative one, or NaN, counts as 0.
    pub fn threshold(self, percent: f64) -> Self {
        Self { threshold_percent: percent.max(0.0), ..self }
    }

    /// Lets only the ranges fail whose name or path matches one of these patterns, and those in
    /// them. `*` stands for any text, and `?` for one character.
    pub fn only(mut self, pattern: impl Into<String>) -> Self {
        self.only.push(pattern.into());
        self
    }

    /// Keeps such ranges from failing.
    pub fn ignore(mut self, pattern: impl Into<String>) -> Self {
        self.ignored.push(pattern.into());
        self
    }

    /// Those of the patterns that no range of either capture matches.
    pub(super) fn unmatched<'a>(patterns: &'a [String], captures: [&Capture; 2]) -> Vec<&'a str> {
        let is_unmatched = |it: &&String| {
            let pattern = [WildMatch::new(it)];
            !captures.into_iter().flat_map(Capture::ranges).any(|range| matches(&pattern, range))
        };
        patterns.iter().filter(is_unmatched).map(String::as_str).collect()
    }

    pub(super) fn apply(&self, captures: [&Capture; 2], partners: &Partners) -> [Gated; 2] {
        let [only, ignored] = [&self.only, &self.ignored]
            .map(|all| Vec::from_iter(all.iter().map(|it| WildMatch::new(it))));
        let rules = Rules::new(captures[0]);
        [0, 1].map(|side| {
            let (mut choices, mut exemptions) = (Vec::<[bool; 2]>::new(), Vec::new());
            for range in captures[side].ranges() {
                let partner =
                    partners[side][range.index()].map(|at| Range::new(captures[1 - side], at));
                let has =
                    |patterns| [range].into_iter().chain(partner).any(|it| matches(patterns, it));
                let [was_chosen, was_ignored] =
                    range.parent().map_or([only.is_empty(), false], |it| choices[it.index()]);
                let [is_chosen, is_ignored] =
                    [was_chosen || has(&only), was_ignored || has(&ignored)];
                choices.push([is_chosen, is_ignored]);
                exemptions.push(match partner.map(|it| [[range, it], [it, range]][side]) {
                    _ if !is_chosen || is_ignored => Some(Exemption::Ignored),
                    Some([old, new]) => {
                        self.is_same_transfer(&rules, old, new).then_some(Exemption::Pcie)
                    }
                    // A stretch ends after a time, wherever the program is then.
                    None => captures[side].rhythm.is_stretch.then_some(Exemption::Ignored),
                });
            }
            Gated::new(captures[side], exemptions)
        })
    }

    /// Whether it may be a copy over PCIe, and has not grown. Those vary by half between runs.
    fn is_same_transfer(&self, rules: &Rules, old: Range<'_>, new: Range<'_>) -> bool {
        let is_transfer = match old.command() {
            Some(command) => {
                let pcie = old.value("pcie_throughput").and_then(|it| it.number());
                command.name().starts_with("vkCmdCopy")
                    && ["Buffer", "Memory"].iter().any(|it| command.name().contains(it))
                    && pcie.is_none_or(|percent| percent >= LOCAL_PCIE_PERCENT)
            }
            None => {
                let is_idle =
                    |it: Range<'_>| it.value("sm_active").and_then(|it| it.number()) < Some(1.0);
                old.is_leaf()
                    && is_idle(old)
                    && rules.judge(old).verdict.limiter() == Some(Limiter::Pcie)
            }
        };
        let size =
            |it: Range<'_>| Some(it.command()?.size()?.map(f64::from).iter().product::<f64>());
        let time = |it: Range<'_>| it.duration_ns().number().unwrap_or(0.0);
        is_transfer
            && match size(old).zip(size(new)) {
                Some((old, new)) => new <= old * (1.0 + self.threshold_percent / 100.0),
                None => time(new) <= PCIE_FACTOR * time(old),
            }
    }
}

fn matches(patterns: &[WildMatch], range: Range<'_>) -> bool {
    patterns.iter().any(|it| it.matches(range.name()) || it.matches(&range.bounded_path()))
}

impl Gated {
    fn new(capture: &Capture, exemptions: Vec<Option<Exemption>>) -> Self {
        let own = |(range, exemption): (_, &Option<_>)| match exemption {
            Some(_) => Time::default(),
            None => Time::of(range),
        };
        let mut times = Vec::from_iter(capture.ranges.iter().zip(&exemptions).map(own));
        let (mut is_cut, mut whole) =
            (Vec::from_iter(exemptions.iter().map(Option::is_some)), Time::default());
        let mut exempt_ns = 0.0;
        // Children come after their parents.
        for (at, range) in capture.ranges.iter().enumerate().rev() {
            let (parent, time) = (range.parent.map(|it| it as usize), times[at].clone());
            match parent.filter(|&parent| capture.ranges[parent].queue == range.queue) {
                None => {
                    whole.add(&time, 1.0);
                    exempt_ns += range.duration_ns.number().unwrap_or(0.0) - time.ns;
                }
                Some(parent) if exemptions[parent].is_some() => times[parent].add(&time, 1.0),
                Some(parent) if is_cut[at] && range.duration_ns.number().is_some() => {
                    times[parent].add(&time, 1.0);
                    times[parent].add(&Time::of(range), -1.0);
                    is_cut[parent] = true;
                }
                Some(_) => {}
            }
        }
        Self { exemptions, times, whole, exempt_ns }
    }
}
