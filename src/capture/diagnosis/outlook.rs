//! What a fix will save: the time that the busiest unit still needs once the waste is gone.

use std::fmt;

use super::inputs::{Input, Load};
use super::profile::{Kind, Profile};
use super::{Cause, Limiter};
use crate::text::numbers::time;

/// Sound kernels keep their busiest unit busy for this share of the time, at best and at worst,
/// and take so long to start and to drain.
const EFFICIENCY: [f64; 2] = [1.0, 0.75];
const LAUNCH_NS: [f64; 2] = [3000.0, 8000.0];
/// Work that no longer waits stays as it is, give or take.
const SAME_WORK: [f64; 2] = [0.9, 1.1];
const SECTOR_BYTES: f64 = 32.0;
/// A smaller gain lies within the prediction's own error.
const LEAST_GAIN: f64 = 0.15;
const AT_LIMIT_PERCENT: f64 = 80.0;
/// The pipe for floats is this many times as fast as that for doubles: in data centres, and elsewhere.
const FLOATS_A_DOUBLE: [f64; 2] = [2.0, 32.0];
/// What is left of the loads where each value is used four times, and twice.
const LOADS_LEFT: [f64; 2] = [0.25, 0.5];
/// What is left of the instructions without the accesses to local memory, and their addresses.
const WITHOUT_ADDRESSES: [f64; 2] = [0.6, 1.0];

/// What following a diagnosis's advice will do to the time.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Outlook {
    /// With the measured waste gone, it should take this long.
    Faster {
        /// At best.
        low_ns: f64,
        /// At worst.
        high_ns: f64,
    },
    /// A unit is at its peak, and the counters show no waste. Only less work makes it faster.
    AtLimit,
    /// The counters do not show how much of the work could go.
    #[default]
    Unknown,
}

impl Outlook {
    /// The middle of the predicted time.
    pub fn middle_ns(self) -> Option<f64> {
        match self {
            Outlook::Faster { low_ns, high_ns } => Some((low_ns + high_ns) / 2.0),
            _ => None,
        }
    }
}

/// As in `21.0 us to 32.1 us after the fix`. It is empty if nothing is known.
impl fmt::Display for Outlook {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Outlook::Faster { low_ns, high_ns } => {
                write!(f, "{} to {} after the fix", time(low_ns), time(high_ns))
            }
            Outlook::AtLimit => f.write_str("at the hardware's limit, with no waste to be seen"),
            Outlook::Unknown => Ok(()),
        }
    }
}

impl Profile<'_> {
    pub fn outlook(&self, limiter: Limiter, percent: f64, cause: Option<Cause>) -> Outlook {
        let (time_ns, calls) =
            (self.call_ns * self.subject.calls as f64, self.subject.calls as f64);
        // These fixes leave the workgroups as they are.
        let keeps_workgroups =
            self.load_of(limiter).is_some() && cause != Some(Cause::LoadInstructions);
        let launching = self.launch_percent().filter(|_| keeps_workgroups).unwrap_or(0.0);
        let after_ns = |side: usize| {
            let work = self.work_left(limiter, cause, side)?.max(launching);
            // With few warps nothing else goes on meanwhile, so only the unit's own time is saved.
            let is_serial = self.load_of(limiter).is_some() && self.has_few_warps();
            let waiting = if is_serial { (100.0 - percent).max(0.0) } else { 0.0 };
            let work_ns = time_ns * (work + waiting) / 100.0;
            Some(match limiter {
                Limiter::Idle => work_ns * SAME_WORK[side],
                Limiter::Launches => work_ns / EFFICIENCY[side] + LAUNCH_NS[side],
                _ => work_ns / EFFICIENCY[side] + calls * LAUNCH_NS[side],
            })
        };
        // Among other draws it takes less than alone, and so will what is left of it.
        let in_frame = |ns: f64| ns.min(time_ns) * self.subject.duration_ns / time_ns;
        match after_ns(0).zip(after_ns(1)).filter(|_| !self.is_shared) {
            Some((low_ns, high_ns)) if (low_ns + high_ns) / 2.0 <= (1.0 - LEAST_GAIN) * time_ns => {
                Outlook::Faster { low_ns: in_frame(low_ns), high_ns: in_frame(high_ns) }
            }
            _ if cause.is_none()
                && percent >= AT_LIMIT_PERCENT
                && self.would_show_waste(limiter) =>
            {
                Outlook::AtLimit
            }
            _ => Outlook::Unknown,
        }
    }

    fn would_show_waste(&self, limiter: Limiter) -> bool {
        let has = |inputs: &[Input]| inputs.iter().all(|&it| self.count(it).is_some());
        match limiter {
            Limiter::Tensor => true,
            Limiter::L2 | Limiter::Dram => {
                self.kind == Kind::Copy || self.sectors_an_access().is_some()
            }
            Limiter::Arithmetic => has(&[Input::Lanes, Input::Fp64Pipe, Input::LsuPipe]),
            _ => false,
        }
    }

    /// That of DRAM's bytes which this share of L1's sectors is. DRAM reads more than a sector at once.
    fn dram_share(&self, of_sectors: f64) -> Option<f64> {
        let bytes = self.count(Input::DramReadBytes)? + self.count(Input::DramWriteBytes)?;
        Some((of_sectors * self.count(Input::L1Sectors)? * SECTOR_BYTES / bytes).min(1.0))
    }

    /// The busiest unit's load with each one's changed.
    fn busiest_with(&self, change: impl Fn(Load) -> f64) -> Option<f64> {
        self.suspects().map(change).reduce(f64::max)
    }

    /// The percentage of today's time that the fixed work needs of its busiest unit: at best on
    /// `side` 0, and at worst on 1.
    fn work_left(&self, limiter: Limiter, cause: Option<Cause>, side: usize) -> Option<f64> {
        use Limiter::*;
        let without = |gone: &[Limiter]| {
            self.busiest_with(|it| if gone.contains(&it.limiter) { 0.0 } else { it.percent })
        };
        // Whole requests load L2 by their sectors alone.
        let l2_data = |whole: f64| self.get(Input::L2Data).unwrap_or(whole).min(whole);
        // Warps that wait as long as they do now take this long, even with every slot in use.
        let waits = self.occupancy * (1.0 - self.barrier_share().unwrap_or(0.0));
        match (limiter, cause) {
            (_, Some(Cause::NoRtCores | Cause::IdleTensorCores)) => None,
            (Idle, _) => self.gpu_active(),
            // Only the launches of one shader, with nothing between them, can surely become one.
            (Launches, _) => {
                let is_one_shader = self.subject.range.is_none_or(|it| it.pipelines().len() <= 1);
                let launches = self.launches().unwrap_or(0.0).max(self.subject.calls as f64);
                // The rest of the traffic is mostly that of the launches.
                without(&[L2, Pcie])
                    .filter(|_| is_one_shader && self.subject.is_run && launches > 2.0)
            }
            (IdleLanes | LaunchRate, _) => {
                let lanes = self.get(Input::Lanes)? / 100.0;
                self.busiest_with(|it| match it.limiter {
                    L2 => l2_data(it.percent),
                    unit if unit.is_in_sm() => it.percent * lanes,
                    _ => it.percent,
                })
            }
            (FewWorkgroups | LongTail, _)
            | (Occupancy, Some(_))
            | (_, Some(Cause::BarrierWaits)) => Some(without(&[])?.max(waits)),
            (_, Some(Cause::HostReads)) if self.kind != Kind::Copy => without(&[Pcie, L2]),
            // They are added up in registers, or else in shared memory.
            (_, Some(Cause::Atomics | Cause::HotSlice)) => without(&[L2, L1Texture][..2 - side]),
            (_, Some(Cause::BankConflicts | Cause::SharedAtomics)) => {
                let lost = self.in_sm(Input::BankConflicts)?;
                self.busiest_with(|it| {
                    it.percent - if it.limiter == L1Texture { lost } else { 0.0 }
                })
            }
            (_, Some(Cause::LocalMemory | Cause::Spills)) => {
                let others = 1.0 - self.local_share()?;
                self.busiest_with(|it| match it.limiter {
                    L1Texture | L2 | Dram => it.percent * others,
                    _ => it.percent * WITHOUT_ADDRESSES[side],
                })
            }
            (_, Some(Cause::ScatteredAccess)) => {
                let share = self.sectors_needed()?[side];
                self.busiest_with(|it| match it.limiter {
                    // Each sector of L1 takes a cycle now, and then four will.
                    L1Texture => it.percent * share / 4.0,
                    L2 => l2_data(it.percent) * share,
                    // If it is not the limit, the caches have already joined the accesses.
                    Dram if limiter == Dram => it.percent * self.dram_share(share).unwrap_or(share),
                    _ => it.percent,
                })
            }
            (_, Some(Cause::LoadInstructions)) => {
                let left = LOADS_LEFT[side];
                let rest = self
                    .busiest_with(|it| it.percent * if it.limiter == Dram { 1.0 } else { left })?;
                Some(rest.max(self.in_sm(Input::FmaPipe)?))
            }
            (_, Some(Cause::Doubles)) => {
                let as_floats = self.in_sm(Input::Fp64Pipe)?
                    / FLOATS_A_DOUBLE[usize::from(!self.rules.few_draw)];
                let arithmetic = self.in_sm(Input::FmaPipe)? + as_floats;
                Some(without(&[Arithmetic])?.max(arithmetic).max(self.in_sm(Input::AluPipe)?))
            }
            _ => None,
        }
    }
}
