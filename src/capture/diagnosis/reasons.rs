//! The numbers that a verdict rests on, in sentences.

use super::causes::WARP_THREADS;
use super::inputs::{Input, busiest};
use super::profile::{Kind, Profile};
use super::rules::NO_SHADER_PERCENT;
use super::{Limiter, Verdict};
use crate::text::numbers::{grouped, quantity, time};

impl Profile<'_> {
    /// `cause` is the sentence of what lies behind it.
    pub fn reason(&self, verdict: Verdict, cause: Option<String>) -> String {
        let sentences = match verdict {
            Verdict::Limited { limiter, percent } => self.of_limiter(limiter, percent, cause),
            Verdict::TooFewSamples => vec![self.rules.interval_ns.map(|interval_ns| {
                format!("A call took {}, and a sample {}", time(self.call_ns), time(interval_ns))
            })],
            Verdict::CannotTell if self.sm_scale.is_none() => {
                vec![Some("Only a few of this chip's SMs can draw, and the capture does not show how busy those were".into())]
            }
            Verdict::CannotTell
                if self.sm_active < NO_SHADER_PERCENT && self.kind != Kind::Copy =>
            {
                vec![Some(
                    "No shader ran, so its time went on clears, copies, resolves or waits".into(),
                )]
            }
            Verdict::CannotTell => vec![self.top_unit(), self.activity()],
            _ => Vec::new(),
        };
        let twin = verdict.limiter().and_then(|it| self.twin_of(it));
        let is_unsure =
            matches!(verdict.limiter(), Some(Limiter::Occupancy | Limiter::Latency) | None);
        let is_blind =
            self.kind == Kind::Draw && self.sm_scale.is_some() && !self.rules.sees_fixed_function();
        let is_of_sms = verdict.limiter().is_none_or(|it| !it.is_fixed_function());
        let caveats = [
            twin.map(|it| format!("These counters cannot tell that from {it}")),
            (self.sm_scale > Some(1.0) && is_of_sms)
                .then(|| "The SMs meant are the few that can draw".into()),
            (is_unsure && is_blind)
                .then(|| "Geometry, raster and ROP have no counters here".into()),
        ];
        let mut sentences = Vec::from_iter(sentences.into_iter().flatten());
        if !sentences.is_empty() {
            sentences.extend(caveats.into_iter().flatten());
        }
        Vec::from_iter(sentences.iter().map(|it| format!("{it}."))).join(" ")
    }

    fn of_limiter(
        &self,
        limiter: Limiter,
        percent: f64,
        cause: Option<String>,
    ) -> Vec<Option<String>> {
        let time_ns = self.subject.time.number();
        match limiter {
            Limiter::Idle => vec![Some(format!("The GPU had work for {percent:.0}% of the time"))],
            Limiter::Launches => {
                let launches = self.launches().filter(|&it| it > self.subject.calls as f64);
                let each = launches.zip(time_ns).map(|(count, ns)| {
                    format!("{} launches took {} each", grouped(count), time(ns / count))
                });
                vec![each.or(Some(format!("A call took {}", time(self.call_ns)))), self.activity()]
            }
            Limiter::LaunchRate => {
                let each = self.count(Input::Workgroups).zip(time_ns).map(|(count, ns)| {
                    format!(
                        "It started {} workgroups, {:.1} a nanosecond",
                        grouped(count),
                        count / ns
                    )
                });
                vec![each, cause, self.top_unit()]
            }
            Limiter::IdleLanes => {
                let lanes = percent * WARP_THREADS / 100.0;
                vec![Some(format!("An instruction ran on {lanes:.1} of a warp's 32 lanes")), cause]
            }
            Limiter::FewWorkgroups | Limiter::LongTail => {
                let running = self.running().map(|it| format!("The busiest was for {it:.0}%"));
                vec![self.activity(), running, self.workgroups(), cause]
            }
            Limiter::Occupancy | Limiter::Latency => {
                let full = self
                    .while_active(Input::Occupancy)
                    .map(|it| format!("While it was, it held {it:.0}% of the warps that it can"));
                vec![self.top_unit(), self.activity(), full, cause]
            }
            Limiter::Rop if !self.rules.sees_fixed_function() => {
                let load = format!(
                    "By its pixels, writing to the targets took at least {percent:.0}% of the time"
                );
                vec![Some(load), cause, self.next_unit(limiter)]
            }
            unit => {
                let load = format!("{} at {percent:.0}% of peak", self.unit_was(unit));
                vec![
                    Some(load),
                    cause.or_else(|| self.pipe(unit)),
                    self.next_unit(unit),
                    self.traffic(unit),
                ]
            }
        }
    }

    fn activity(&self) -> Option<String> {
        Some(format!("The average SM was active for {:.0}% of the time", self.sm_active))
    }

    fn top_unit(&self) -> Option<String> {
        let top = busiest(self.suspects())?;
        Some(format!(
            "The busiest unit, {}, was at {:.0}% of peak",
            top.limiter,
            top.percent.ceil()
        ))
    }

    fn next_unit(&self, unit: Limiter) -> Option<String> {
        let next = busiest(self.suspects().filter(|load| load.limiter != unit))?;
        (next.percent >= 1.0).then(|| {
            format!("Of the other units the busiest was {}, at {:.0}%", next.limiter, next.percent)
        })
    }

    fn pipe(&self, unit: Limiter) -> Option<String> {
        let pipes = self.in_sm(Input::FmaPipe).zip(self.in_sm(Input::AluPipe));
        let (floats, integers) = pipes.filter(|_| unit == Limiter::Arithmetic)?;
        Some(format!(
            "The pipe for FMAs was at {floats:.0}%, and that for integers and logic at {integers:.0}%"
        ))
    }

    /// What the `memory` preset adds.
    fn traffic(&self, unit: Limiter) -> Option<String> {
        let hits = |input, cache| {
            let rate = self.get(input).filter(|&rate| rate <= 100.0)?;
            Some(format!("{rate:.0}% of lookups hit {cache}"))
        };
        match unit {
            Limiter::L1Texture | Limiter::L2 => hits(Input::L1HitRate, "L1"),
            Limiter::Dram => {
                let bytes = |input| Some(quantity(self.get(input)?, "bytes"));
                let (read, written) = (bytes(Input::DramReadBytes)?, bytes(Input::DramWriteBytes)?);
                let hits = hits(Input::L2HitRate, "L2").map(|hits| format!(", and {hits}"));
                Some(format!("It read {read} and wrote {written}{}", hits.unwrap_or_default()))
            }
            _ => None,
        }
    }

    /// How a sentence about a unit begins.
    fn unit_was(&self, unit: Limiter) -> String {
        match unit {
            Limiter::Arithmetic => "The SMs' arithmetic was".into(),
            Limiter::L1Texture if self.is_in_textures() => "The texture units were".into(),
            Limiter::L1Texture => "The L1 cache, which also holds shared memory, was".into(),
            Limiter::L2 => "The L2 cache was".into(),
            Limiter::Dram => "DRAM, the GPU's memory, was".into(),
            Limiter::Pcie => "PCIe, the link to the host, was".into(),
            Limiter::Rop => "ROP, which blends and writes pixels, was".into(),
            Limiter::RtCores | Limiter::Tensor => format!("The {unit} were"),
            unit => format!("The {unit} unit was"),
        }
    }
}
