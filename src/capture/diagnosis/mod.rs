//! What holds each range back.

mod accesses;
mod advice;
mod causes;
mod further;
mod inputs;
mod limiter;
mod outlook;
mod profile;
mod reasons;
mod rules;
#[cfg(test)]
mod tests;

use std::fmt;

pub(super) use self::advice::{FEWER_ATOMICS, PAD_ROWS, USE_FLOATS};
use self::inputs::Input;
pub(crate) use self::inputs::Rules;
pub use self::limiter::{Cause, Limiter};
pub use self::outlook::Outlook;
use self::profile::Profile;
pub(super) use self::profile::Subject;
pub(crate) use self::rules::Judgement;
use super::{Column, Quality, Range, Reason, Value};

/// The answer of a [`Diagnosis`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Verdict {
    /// One thing holds the range back.
    Limited {
        /// What it is.
        limiter: Limiter,
        /// The unit's percent of peak. For [`Limiter::Occupancy`] it is the occupancy; for
        /// [`Limiter::Latency`] the busiest unit's percent of peak; for [`Limiter::Idle`] the time
        /// that the GPU had work; for [`Limiter::IdleLanes`] the lanes in use; for
        /// [`Limiter::LaunchRate`] the share of an H200's best; and for launches,
        /// few workgroups and a long tail, the time that the mean SM was active.
        percent: f64,
    },
    /// It is made of parts with unlike limiters, so that its average says little.
    Mixed,
    /// The range is too short or too idle to tell.
    TooLittleWork,
    /// The capture lacks the metrics of the `triage` or `live` preset.
    NoCounters,
    /// The range's values are missing; the diagnosis's quality says why.
    NoValues,
    /// It is so short that its samples are mostly of its neighbours, as in live mode.
    TooFewSamples,
    /// The capture has no counter for what may limit it; the diagnosis's reason says which.
    CannotTell,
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
            Verdict::Limited { limiter, percent } => match limiter {
                Limiter::Occupancy => {
                    write!(
                        f,
                        "limited by low occupancy, with {percent:.1}% of the warp slots in use"
                    )
                }
                Limiter::Latency => {
                    write!(
                        f,
                        "limited by latency, with no unit above {:.0}% of peak",
                        percent.ceil()
                    )
                }
                Limiter::Idle => {
                    write!(f, "waiting: the GPU was idle for {:.0}% of it", 100.0 - percent)
                }
                Limiter::Launches => f.write_str("limited by launches and barriers"),
                Limiter::LaunchRate => f.write_str("limited by the rate of launching workgroups"),
                Limiter::IdleLanes => {
                    write!(f, "limited by idle lanes, with {:.0}% of them idle", 100.0 - percent)
                }
                Limiter::FewWorkgroups => {
                    write!(f, "limited by too few workgroups, with the SMs {percent:.0}% active")
                }
                Limiter::LongTail => {
                    write!(f, "limited by a long tail, with the SMs {percent:.0}% active")
                }
                unit => write!(f, "limited by {unit}, at {percent:.0}% of peak"),
            },
            Verdict::Mixed => f.write_str("a mix of unlike parts, with no one limit"),
            Verdict::TooFewSamples => f.write_str("too short for the samples to tell"),
            Verdict::CannotTell => {
                f.write_str("not diagnosed: its limit cannot be told from these counters")
            }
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
    /// Its value, in percent. Where only a few SMs can draw, a draw's figures are of those.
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
    /// What lies behind the limiter, where the capture shows it.
    pub cause: Option<Cause>,
    /// In a close call, the limiter that fits about as well, or that the counters cannot tell from
    /// the first. The two come in a fixed order.
    pub close_second: Option<Limiter>,
    /// The numbers that the verdict and the advice rest on, in sentences. It may be empty.
    pub reason: String,
    /// What following the advice will do to the time.
    pub outlook: Outlook,
}

/// The verdict, its cause, a close second, and its quality unless that is exact.
impl fmt::Display for Diagnosis {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.headline())?;
        match (self.quality, self.verdict) {
            (Quality::Exact, _) | (_, Verdict::NoCounters) => Ok(()),
            (Quality::Missing(reason), _) => write!(f, " ({reason})"),
            (quality, _) => write!(f, "; {quality}"),
        }
    }
}

impl Diagnosis {
    pub(crate) fn headline(&self) -> String {
        let cause = self.cause.map(|cause| format!(" ({cause})"));
        let second = self.close_second.map(|second| format!("; a close call with {second}"));
        format!("{}{}{}", self.verdict, cause.unwrap_or_default(), second.unwrap_or_default())
    }

    pub(crate) fn judgement(&self) -> Judgement {
        Judgement { verdict: self.verdict, close_second: self.close_second, quality: self.quality }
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
        self.explain(self.subject(range), self.judge(range), range.capture().columns())
    }

    pub(super) fn explain(
        &self,
        subject: Subject<'_>,
        judgement: Judgement,
        columns: &[Column],
    ) -> Diagnosis {
        let Judgement { verdict, close_second, quality } = judgement;
        let has_numbers = !matches!(verdict, Verdict::NoCounters | Verdict::NoValues);
        let profile = Profile::new(self, subject).filter(|_| has_numbers);
        let (cause, clause) = profile.as_ref().and_then(|it| it.cause(verdict.limiter()?)).unzip();
        let quality = match profile.as_ref().filter(|_| cause.is_some()) {
            Some(it) if it.has_unlike_further() => {
                quality.worst(Quality::Estimated(Reason::WorkChanged))
            }
            _ => quality,
        };
        let outlook = match (&profile, verdict) {
            (Some(it), Verdict::Limited { limiter, percent }) => {
                it.outlook(limiter, percent, cause)
            }
            _ => Outlook::Unknown,
        };
        Diagnosis {
            verdict,
            evidence: profile.as_ref().map(|it| it.evidence(columns)).unwrap_or_default(),
            advice: advice::advice(verdict, cause, profile.as_ref()),
            outlook,
            quality,
            cause,
            close_second,
            reason: profile.map(|profile| profile.reason(verdict, clause)).unwrap_or_default(),
        }
    }

    /// Whether the range is judged by the few SMs that can draw.
    pub(crate) fn is_scaled(&self, range: Range<'_>) -> bool {
        self.few_draw
            && Profile::new(self, self.subject(range)).is_some_and(|it| it.sm_scale > Some(1.0))
    }

    /// Each unit's load as the rules saw it, and then SM activity and occupancy: its name, its
    /// column and the percentage.
    #[cfg(feature = "report")]
    pub(crate) fn gauges(&self, values: &[Value], time: Value) -> Vec<(&'static str, usize, f64)> {
        let subject = Subject {
            values,
            time,
            duration_ns: time.number().unwrap_or(0.0),
            calls: 1,
            is_run: true,
            range: None,
            pieces: 1,
            in_render_pass: false,
            on_other_queue: false,
            children_percent: None,
        };
        let profile = Profile::new(self, subject);
        let loads: Vec<_> = match &profile {
            Some(profile) => profile.loads().collect(),
            None => self.loads(values).into_iter().flatten().collect(),
        };
        let fullness = [("SMs active", Input::SmActive), ("occupancy", Input::Occupancy)];
        let fullness = fullness.into_iter().filter_map(|(name, input)| {
            let (column, scaled) =
                (self.column(input)?, |it| profile.as_ref().map_or(it, |of| of.scaled(it)));
            Some((name, column, scaled(values[column].number()?)))
        });
        loads.iter().map(|it| (it.limiter.name(), it.column, it.percent)).chain(fullness).collect()
    }
}

impl Profile<'_> {
    fn evidence(&self, columns: &[Column]) -> Vec<Evidence> {
        let mut loads: Vec<_> = self.suspects().map(|load| (load.column, load.percent)).collect();
        loads.sort_by(|one, other| other.1.total_cmp(&one.1));
        let fullness = [(Input::SmActive, self.sm_active), (Input::Occupancy, self.occupancy)];
        let fullness = fullness
            .into_iter()
            .filter_map(|(it, percent)| Some((self.rules.column(it)?, percent)));
        let evidence = |(column, percent): (usize, f64)| {
            let value = self.subject.values[column];
            let value = match value.number() == Some(percent) {
                true => value,
                false => Value::new(percent, value.quality()),
            };
            Evidence { metric: columns[column].name.clone(), value }
        };
        loads.into_iter().take(4).chain(fullness).map(evidence).collect()
    }
}
