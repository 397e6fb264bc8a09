//! Keeping each sample of a capture, for finding a fault on a card that is not at hand.
//!
//! They are kept as text. NVIDIA's own images are opaque, so nobody could vouch for what they hold.
#![forbid(unsafe_code)]

use std::fmt::Write;

use super::stream::Batch;
use crate::Result;
use crate::metrics::{CounterData, MetricsEvaluator, PassPlan};
use crate::timeline::Timeline;

/// For the samples of one frame.
const MOST_BYTES: usize = 16 << 20;

/// One frame's text: how it was sampled, its gaps and ranges, and then its samples.
pub(super) struct RawFrame<'a> {
    evaluator: &'a MetricsEvaluator,
    plan: &'a PassPlan,
    pub text: String,
}

impl<'a> RawFrame<'a> {
    pub fn new(
        evaluator: &'a MetricsEvaluator,
        plan: &'a PassPlan,
        timeline: &Timeline,
        pacing: &str,
    ) -> Self {
        let mut text = format!("{pacing}\nframe\t{:?}\n", timeline.work);
        for (number, track) in timeline.tracks.iter().enumerate() {
            track.gaps.iter().for_each(|gap| _ = writeln!(text, "gap\t{gap:?}\t{number}"));
        }
        for node in &timeline.nodes {
            let span = node.span.clone().unwrap_or_default();
            _ = writeln!(text, "range\t{span:?}\t{}\t{:?}", node.track, node.name);
        }
        let names = [&plan.whole.metrics.names[..], &plan.watch.metrics.names].concat();
        _ = writeln!(text, "metrics\t\t{}", names.join("\t"));
        Self { evaluator, plan, text }
    }

    pub fn add(&mut self, data: &CounterData, batch: &Batch) -> Result<()> {
        let mut numbers = Vec::new();
        for (index, span) in if self.text.len() < MOST_BYTES { batch } else { &[] } {
            _ = write!(self.text, "sample\t{span:?}");
            for metrics in [&self.plan.whole.metrics, &self.plan.watch.metrics] {
                metrics.evaluate(self.evaluator, data, *index, &mut numbers)?;
                numbers.iter().for_each(|number| _ = write!(self.text, "\t{number}"));
            }
            self.text.push('\n');
        }
        Ok(())
    }
}
