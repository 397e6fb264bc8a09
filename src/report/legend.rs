//! How the views mark a value's quality and spread, and what the marks mean.

use std::fmt;

use super::findings;
use crate::capture::{Judgement, Quality, Reason, Value, Verdict};
use crate::text::table::write_paragraph;

pub(super) const SPREAD: &str =
    "the interquartile range over the repeats, as a share of the value; shown from 1%";

/// A quality, with an explanation where its reason is not plain.
pub(super) fn explained(quality: Quality) -> String {
    let meaning = match quality {
        Quality::Estimated(Reason::InRenderPass) => {
            "draws overlap there, so some of a draw's time and work may be counted with its neighbours"
        }
        Quality::Estimated(Reason::SharedSamples) => {
            "a sample that spans two ranges is shared out between them"
        }
        Quality::Estimated(Reason::ShortRange) => {
            "its counts hold, but rates over so short a time are rough"
        }
        Quality::Estimated(Reason::ProfilerShare) => {
            "timestamps and samples cause some traffic, and take some time"
        }
        Quality::Estimated(Reason::WorkChanged) => {
            "it comes from a frame in which the range may have done other work"
        }
        _ => return quality.to_string(),
    };
    format!("{quality}: {meaning}")
}

/// Gives each reason a letter as it turns up.
#[derive(Default)]
pub(super) struct Legend {
    reasons: Vec<Reason>,
    marks: Vec<(String, Quality)>,
    has_spread: bool,
}

impl Legend {
    fn mark(&mut self, quality: Quality) -> String {
        let (sign, reason) = match quality {
            Quality::Exact => return String::new(),
            Quality::Estimated(reason) => ('~', reason),
            Quality::Missing(reason) => ('?', reason),
        };
        let position =
            self.reasons.iter().position(|&known| known == reason).unwrap_or_else(|| {
                self.reasons.push(reason);
                self.reasons.len() - 1
            });
        let mark = format!("{sign}{}", char::from(b'a' + position as u8));
        if !self.marks.iter().any(|&(_, known)| known == quality) {
            self.marks.push((mark.clone(), quality));
        }
        mark
    }

    /// Numbers, spreads and marks each line up.
    pub fn cells(
        &mut self,
        values: impl Iterator<Item = Value> + Clone,
        format: impl Fn(f64) -> String,
    ) -> Vec<String> {
        let marked = values.clone().any(|value| value.quality() != Quality::Exact);
        let varies = values.clone().any(|value| !spread(value).is_empty());
        self.has_spread |= varies;
        values
            .map(|value| {
                let mut cell = value.number().map_or_else(|| "-".into(), &format);
                if varies {
                    cell += &format!(" {:5}", spread(value));
                }
                if marked {
                    cell += &format!(" {:2}", self.mark(value.quality()));
                }
                cell
            })
            .collect()
    }

    pub fn verdict(&mut self, judgement: Judgement) -> String {
        let has_mark = judgement.verdict.limiter().is_some()
            || matches!(judgement.verdict, Verdict::Mixed | Verdict::NoValues);
        let mark = if has_mark { self.mark(judgement.quality) } else { String::new() };
        format!("{} {mark}", findings::brief(judgement)).trim_end().into()
    }

    pub fn write(&self, f: &mut fmt::Formatter<'_>, limit: usize) -> fmt::Result {
        if self.has_spread || !self.marks.is_empty() {
            writeln!(f)?;
        }
        if self.has_spread {
            write_paragraph(f, "±   ", SPREAD, limit)?;
        }
        self.marks.iter().try_for_each(|(mark, quality)| {
            write_paragraph(f, &format!("{mark}  "), &explained(*quality), limit)
        })
    }
}

fn spread(value: Value) -> String {
    match value.spread().zip(value.number()).map(|(spread, number)| 100.0 * spread / number.abs()) {
        Some(percent @ 1.0..) => format!("±{:.0}%", percent.min(999.0)),
        _ => String::new(),
    }
}
