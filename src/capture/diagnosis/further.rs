//! Which counters beyond `triage` would show the cause of a verdict. Each costs about a pass.

use super::inputs::Input::{self, *};
use super::profile::{Kind, Profile};
use super::rules::SATURATED_PERCENT;
use super::{Limiter, Rules, Verdict};
use crate::capture::{Capture, Quality, Reason};

/// Of the time in ranges.
const LEAST_SHARE: f64 = 0.05;
/// All that may be asked for.
const FURTHER: [Input; 20] = [
    Issue,
    Fp64Pipe,
    LsuPipe,
    LsuInstructions,
    L1Sectors,
    TextureSectors,
    LocalLoads,
    LocalStores,
    AtomicSectors,
    ReductionSectors,
    SharedData,
    BankConflicts,
    SharedAtomics,
    StallBarrier,
    PixelThreads,
    L2Data,
    DramReadBytes,
    DramWriteBytes,
    PcieReadBytes,
    PcieWriteBytes,
];

impl Rules {
    /// Whether a capture has this metric only where its findings called for it.
    #[cfg(feature = "json")]
    pub(in crate::capture) fn is_further(metric: &str) -> bool {
        FURTHER.iter().any(|it| it.name() == metric)
    }
}

impl Capture {
    /// The stable names of those that it lacks, and that enough of its time calls for. Probes are
    /// checked against the hardware's sectors.
    pub(crate) fn further_metrics(&self) -> Vec<&'static str> {
        let (rules, mut times_ns, mut all_ns) = (Rules::new(self), [0.0; FURTHER.len()], 0.0);
        for range in self.ranges().filter(|_| rules.apply()) {
            let (self_ns, verdict) =
                (range.self_ns().number().unwrap_or(0.0), rules.judge(range).verdict);
            all_ns += self_ns;
            let Some(profile) = Profile::new(&rules, rules.subject(range)) else { continue };
            let wanted = times_ns
                .iter_mut()
                .zip(FURTHER)
                .filter(|it| profile.wants(it.1, verdict, self.has_twins));
            wanted.for_each(|(time_ns, _)| *time_ns += self_ns);
        }
        let wanted = FURTHER.into_iter().zip(times_ns).filter(|it| it.1 > LEAST_SHARE * all_ns);
        wanted.filter(|it| rules.column(it.0).is_none()).map(|it| it.0.name()).collect()
    }
}

impl Profile<'_> {
    /// Whether some of them are of a frame in which it may have done other work.
    pub fn has_unlike_further(&self) -> bool {
        let mut columns = FURTHER.into_iter().filter_map(|it| self.rules.column(it));
        columns
            .any(|it| self.subject.values[it].quality() == Quality::Estimated(Reason::WorkChanged))
    }

    fn wants(&self, input: Input, verdict: Verdict, checks_probes: bool) -> bool {
        use Limiter::*;
        let (limiter, percent) = match verdict {
            Verdict::Limited { limiter, percent } => (Some(limiter), percent),
            Verdict::CannotTell => (None, 0.0),
            _ => return false,
        };
        let is = |limiters: &[Limiter]| limiter.is_some_and(|it| limiters.contains(&it));
        let may_have = |memory| self.statistic(memory) != Some(0.0);
        let is_hot = is(&[L2]) && self.hot_slice().is_some();
        let is_in_textures = is(&[L1Texture]) && self.is_in_textures();
        let in_memory = is(&[L1Texture, L2, Dram, Latency]) && !is_hot && !is_in_textures;
        let may_share = self.kind == Kind::Dispatch && may_have("Shared Memory Size");
        let may_conflict = may_share && in_memory && is(&[L1Texture, Latency]);
        match input {
            PcieReadBytes | PcieWriteBytes => is(&[Pcie]),
            _ if self.kind == Kind::Copy || self.traces_without_rt_cores() => false,
            PixelThreads => {
                self.kind == Kind::Draw
                    && (limiter.is_none() || is(&[Occupancy, Latency, Launches, Rop]))
            }
            Issue | Fp64Pipe => is(&[Arithmetic, Occupancy]),
            LsuPipe => in_memory || is(&[Arithmetic]),
            LsuInstructions | L2Data => in_memory,
            L1Sectors => in_memory || checks_probes,
            DramReadBytes | DramWriteBytes => is(&[Dram]),
            TextureSectors => (in_memory || checks_probes) && self.reads_textures(),
            LocalLoads | LocalStores => {
                (in_memory || checks_probes) && may_have("Local Memory Size")
            }
            AtomicSectors | ReductionSectors => is_hot,
            BankConflicts | SharedAtomics => may_conflict,
            SharedData => {
                may_conflict
                    || may_share && is(&[Arithmetic, Occupancy]) && self.may_be_product().is_some()
            }
            StallBarrier => {
                let is_unsaturated = is(&[Arithmetic, L1Texture, L2, Dram])
                    && percent < SATURATED_PERCENT
                    && !is_hot;
                may_share && (is_unsaturated || is(&[Latency, IdleLanes]))
            }
            _ => false,
        }
    }
}
