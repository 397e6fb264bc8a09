//! What lies behind a verdict, and the numbers that show it.

use super::inputs::{Input, busiest};
use super::profile::{Kind, Profile};
use super::{Cause, Limiter, Verdict};
use crate::text::numbers::{counted, grouped, quantity, time};

const WARP_THREADS: f64 = 32.0;
/// With this much in use, there is no room for another workgroup of a usual size.
const USED_UP_PERCENT: f64 = 70.0;
/// The driver sets only part of L1 aside as shared memory: an H200 was full at 14%.
const MUCH_SHARED_PERCENT: f64 = 10.0;
/// A warp that reads neighbouring words asks for 128 bytes at once, and a lone thread for 32.
const SCATTERED_BYTES: f64 = 48.0;
/// One part of the warps or the traffic stands for the whole from this share.
const MOST: f64 = 0.7;
const STALLS: [(Input, Cause); 4] = [
    (Input::StallMemory, Cause::MemoryWaits),
    (Input::StallShared, Cause::SharedWaits),
    (Input::StallBarrier, Cause::BarrierWaits),
    (Input::StallFetch, Cause::FetchWaits),
];

/// A cause, and a clause with its numbers.
type Shown = Option<(Cause, String)>;

impl Profile<'_> {
    pub fn cause(&self, limiter: Limiter) -> Shown {
        match limiter {
            Limiter::IdleLanes => self.workgroup_size(),
            Limiter::Occupancy => self
                .in_use(Input::Registers, USED_UP_PERCENT, Cause::Registers, "registers in use")
                .or_else(|| self.few_workgroups())
                .or_else(|| {
                    self.in_use(
                        Input::SharedMemory,
                        MUCH_SHARED_PERCENT,
                        Cause::SharedMemory,
                        "L1 as shared memory",
                    )
                }),
            Limiter::Arithmetic => self.stage().or_else(|| self.special_functions()),
            Limiter::L1Texture => self.stage(),
            Limiter::L2 | Limiter::Dram => self.scattered(),
            Limiter::Pcie => self.direction(),
            Limiter::Latency => self.stall(),
            _ => None,
        }
    }

    fn workgroup_size(&self) -> Shown {
        let each =
            |input| self.ratio(input, Input::Workgroups).filter(|_| self.kind == Kind::Dispatch);
        let (is_small, size) = match each(Input::ComputeThreads) {
            Some(threads) => {
                (threads < WARP_THREADS, counted(threads.round() as u64, "thread", "threads"))
            }
            None => {
                let warps = each(Input::ComputeWarps)?.round();
                (warps <= 1.0, counted(warps as u64, "warp", "warps"))
            }
        };
        let cause = if is_small { Cause::SmallWorkgroups } else { Cause::Divergence };
        Some((cause, format!("a workgroup has {size}")))
    }

    fn in_use(&self, input: Input, least: f64, cause: Cause, what: &str) -> Shown {
        let used = self.while_active(input).filter(|&used| used >= least)?;
        Some((cause, format!("an active SM had {used:.0}% of its {what}")))
    }

    fn few_workgroups(&self) -> Shown {
        let has_few = self.kind == Kind::Dispatch && self.has_few_workgroups()?;
        Some((Cause::FewWorkgroups, self.workgroups().filter(|_| has_few)?))
    }

    fn workgroups(&self) -> Option<String> {
        let workgroups =
            counted(self.workgroups_a_dispatch()?.round() as u64, "workgroup", "workgroups");
        Some(format!("a dispatch has {workgroups} for {} SMs", self.rules.sm_count?))
    }

    fn stage(&self) -> Shown {
        let pixels = self
            .ratio(Input::PixelOccupancy, Input::Occupancy)
            .filter(|_| self.kind == Kind::Draw)?;
        let cause = match pixels {
            MOST.. => Cause::FragmentShader,
            _ if 1.0 - pixels >= MOST => Cause::VertexShader,
            _ => return None,
        };
        Some((cause, format!("{:.0}% of the warps were fragment shaders", 100.0 * pixels.min(1.0))))
    }

    fn special_functions(&self) -> Shown {
        let arithmetic = self.loads().find(|load| load.limiter == Limiter::Arithmetic)?.percent;
        let special = self.scaled(self.get(Input::SfuPipe)?);
        (special >= 0.9 * arithmetic)
            .then(|| (Cause::SpecialFunctions, format!("their pipe was at {special:.0}%")))
    }

    fn scattered(&self) -> Shown {
        let bytes = self.ratio(Input::L2Bytes, Input::L2Accesses)?;
        (bytes < SCATTERED_BYTES).then(|| {
            (Cause::ScatteredAccess, format!("a request to L2 was for {bytes:.0} of 128 bytes"))
        })
    }

    fn direction(&self) -> Shown {
        let (read, written) = (self.get(Input::PcieReadBytes)?, self.get(Input::PcieWriteBytes)?);
        let (cause, bytes, way) = match read > written {
            true => (Cause::HostReads, read, "came from"),
            false => (Cause::Readback, written, "went to"),
        };
        (bytes > MOST * (read + written))
            .then(|| (cause, format!("{} {way} the host", quantity(bytes, "bytes"))))
    }

    fn stall(&self) -> Shown {
        let shares = STALLS
            .into_iter()
            .filter_map(|(it, cause)| Some((self.ratio(it, Input::Occupancy)?, cause)));
        let (share, cause) = shares.max_by(|one, other| one.0.total_cmp(&other.0))?;
        (share >= MOST / 2.0).then(|| {
            (cause, format!("{:.0}% of the warps' time is {cause}", 100.0 * share.min(1.0)))
        })
    }

    /// A sentence with the numbers that a verdict rests on, and then `cause`, a clause of its own.
    pub fn reason(&self, verdict: Verdict, cause: Option<String>) -> String {
        let percent = |number| quantity(number, "percent");
        let Profile { sm_active, call_ns, .. } = *self;
        let top = busiest(self.suspects()).map(|top| {
            format!("the busiest unit, {}, was at {}", top.limiter, percent(top.percent))
        });
        let running = self.running().map(|it| format!("one or another ran for {}", percent(it)));
        let activity =
            Some(format!("the mean SM was active for {} of the time", percent(sm_active)));
        let clauses = match verdict {
            Verdict::Limited { limiter, percent: number } => match limiter {
                Limiter::Idle => {
                    vec![Some(format!("the GPU had work for {} of the time", percent(number)))]
                }
                Limiter::Launches => {
                    let launches = self.launches().filter(|&it| it > self.subject.calls as f64);
                    let each = launches.zip(self.subject.time.number()).map(|(count, ns)| {
                        format!("{} launches took {} each", grouped(count), time(ns / count))
                    });
                    vec![each.or(Some(format!("a call took {}", time(call_ns)))), activity]
                }
                Limiter::IdleLanes => {
                    let lanes = number * WARP_THREADS / 100.0;
                    vec![Some(format!("an instruction ran on {lanes:.1} of 32 lanes"))]
                }
                Limiter::FewWorkgroups | Limiter::LongTail => {
                    vec![activity, running, self.workgroups()]
                }
                Limiter::Occupancy | Limiter::Latency => {
                    let full = self.while_active(Input::Occupancy);
                    vec![
                        activity,
                        full.map(|it| format!("it then held {} of its warps", percent(it))),
                        top,
                    ]
                }
                unit => vec![
                    Some(format!("{unit} was at {} of peak", percent(number))),
                    self.next_unit(unit),
                    self.traffic(unit),
                ],
            },
            Verdict::TooFewSamples => vec![self.rules.interval_ns.map(|interval_ns| {
                format!("a call took {}, and a sample {}", time(call_ns), time(interval_ns))
            })],
            Verdict::CannotTell if self.sm_scale.is_none() => {
                vec![Some("only a few of this chip's SMs can draw, and the capture does not show how busy those were".into())]
            }
            Verdict::CannotTell => vec![top, activity],
            _ => Vec::new(),
        };
        let is_unsure =
            matches!(verdict.limiter(), Some(Limiter::Occupancy | Limiter::Latency) | None);
        let caveats = [
            (self.sm_scale > Some(1.0), "figures of the SMs are of the few that can draw"),
            (
                is_unsure
                    && self.kind == Kind::Draw
                    && self.sm_scale.is_some()
                    && !self.rules.sees_fixed_function(),
                "geometry, raster and ROP were not counted",
            ),
        ];
        let clauses: Vec<_> = clauses.into_iter().chain([cause]).flatten().collect();
        let caveats = caveats.into_iter().filter(|it| it.0 && !clauses.is_empty()).map(|it| it.1);
        let mut sentence =
            clauses.iter().map(String::as_str).chain(caveats).collect::<Vec<_>>().join("; ");
        if let Some(first) = sentence.get_mut(..1) {
            first.make_ascii_uppercase();
            sentence.push('.');
        }
        sentence
    }

    fn next_unit(&self, unit: Limiter) -> Option<String> {
        let next = busiest(self.suspects().filter(|load| load.limiter != unit))?;
        Some(format!("{} at {}", next.limiter, quantity(next.percent, "percent")))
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
                let hits = hits(Input::L2HitRate, "L2").map(|hits| format!("; {hits}"));
                Some(format!("it read {read} and wrote {written}{}", hits.unwrap_or_default()))
            }
            _ => None,
        }
    }

    /// The share of the time that would go with the limiter, were the other units' work to stay.
    pub fn gain(&self, limiter: Limiter) -> f64 {
        let stays = |unit: Limiter| unit != limiter && !unit.behind().contains(&limiter);
        let left = match limiter {
            Limiter::Idle => self.gpu_active(),
            Limiter::IdleLanes => self.get(Input::Lanes),
            Limiter::Launches | Limiter::FewWorkgroups | Limiter::LongTail => Some(self.sm_active),
            _ => busiest(self.suspects().filter(|load| stays(load.limiter))).map(|it| it.percent),
        };
        (1.0 - left.unwrap_or(0.0) / 100.0).clamp(0.0, 1.0)
    }
}
