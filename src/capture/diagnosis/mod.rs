//! What holds each range back.

mod limiter;
mod rules;
#[cfg(test)]
mod tests;

use std::fmt;

pub use limiter::Limiter;
pub(crate) use rules::Rules;

use super::{Quality, Range, Value};

/// With the SMs active less than this, they lack work rather than room for it.
const IDLE_SMS_PERCENT: f64 = 50.0;

/// The answer of a [`Diagnosis`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Verdict {
    /// One thing holds the range back.
    Limited {
        /// What it is.
        limiter: Limiter,
        /// The unit's percent of peak. For [`Limiter::Occupancy`] it is the occupancy, and for
        /// [`Limiter::Latency`] the busiest unit's percent of peak.
        percent: f64,
    },
    /// Half of its time or more lies in children that have another limiter than its average.
    Mixed,
    /// The range is too short or too idle to tell.
    TooLittleWork,
    /// The capture lacks the metrics of the `triage` or `live` preset.
    NoCounters,
    /// The range's values are missing; the diagnosis's quality says why.
    NoValues,
}

impl Verdict {
    /// What limits the range, if the verdict names something.
    pub fn limiter(self) -> Option<Limiter> {
        match self {
            Verdict::Limited { limiter, .. } => Some(limiter),
            _ => None,
        }
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Verdict::Limited { limiter: Limiter::Occupancy, percent } => {
                write!(f, "limited by low occupancy, at {percent:.1}% of warp slots")
            }
            Verdict::Limited { limiter: Limiter::Latency, percent } => {
                write!(f, "limited by latency, with no unit above {percent:.0}% of peak")
            }
            Verdict::Limited { limiter, percent } => {
                write!(f, "limited by {limiter}, at {percent:.0}% of peak")
            }
            Verdict::Mixed => f.write_str("a mix of its children, with no one limit"),
            Verdict::TooLittleWork => f.write_str("too little work to tell"),
            Verdict::NoCounters => {
                f.write_str("not diagnosed: the triage metrics were not collected")
            }
            Verdict::NoValues => f.write_str("not diagnosed: its values are missing"),
        }
    }
}

/// A number that a [`Diagnosis`] rests on.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Evidence {
    /// The [`Column::name`](super::Column::name) of the metric.
    pub metric: String,
    /// Its value, in percent.
    pub value: Value,
}

/// What limits a range, why that is believed, and what to try.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Diagnosis {
    /// The answer.
    pub verdict: Verdict,
    /// The four busiest units, busiest first, and then SM activity and occupancy.
    pub evidence: Vec<Evidence>,
    /// What to try.
    pub advice: &'static str,
    /// The least quality among the values that the verdict rests on.
    pub quality: Quality,
}

/// The verdict, and its quality unless that is exact.
impl fmt::Display for Diagnosis {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.quality, self.verdict) {
            (Quality::Exact, verdict) | (_, verdict @ Verdict::NoCounters) => verdict.fmt(f),
            (Quality::Missing(reason), verdict) => write!(f, "{verdict} ({reason})"),
            (quality, verdict) => write!(f, "{verdict}; {quality}"),
        }
    }
}

impl Range<'_> {
    /// What limits it. This needs the `triage` or the `live` preset.
    pub fn diagnosis(&self) -> Diagnosis {
        Rules::new(self.capture()).diagnosis(*self)
    }
}

impl Rules {
    pub(crate) fn diagnosis(&self, range: Range<'_>) -> Diagnosis {
        let (verdict, quality) = self.verdict(range);
        let (columns, values) = (range.capture().columns(), &range.data().values);
        let mut evidence = Vec::new();
        if !matches!(verdict, Verdict::NoCounters | Verdict::NoValues) {
            let mut loads: Vec<_> = self.suspects(values).collect();
            loads.sort_by(|one, other| other.percent.total_cmp(&one.percent));
            let busiest = loads.iter().take(4).map(|load| load.column);
            evidence.extend(busiest.chain(self.sm_active).chain(self.occupancy).map(|column| {
                Evidence { metric: columns[column].name.clone(), value: values[column] }
            }));
        }
        let sm_active = self.sm_active.and_then(|column| values[column].number());
        Diagnosis { verdict, evidence, advice: advice(verdict, sm_active), quality }
    }
}

fn advice(verdict: Verdict, sm_active: Option<f64>) -> &'static str {
    match verdict {
        Verdict::Limited { limiter: Limiter::Occupancy, .. }
            if sm_active.is_some_and(|percent| percent < IDLE_SMS_PERCENT) =>
        {
            "Most SMs had nothing to run. Launch more workgroups, merge small draws and \
             dispatches, remove barriers between them, or overlap this with other work."
        }
        Verdict::Limited { limiter, .. } => limiter.advice(),
        Verdict::Mixed => "Look at the diagnosis of its longest children.",
        Verdict::TooLittleWork => "If its time matters, put one range around many such pieces.",
        Verdict::NoCounters => "Capture with the triage preset, on an engine that reads counters.",
        Verdict::NoValues => "Remove the cause of the missing values, and capture again.",
    }
}
