//! The causes that waste the time of the caches and of DRAM.

use super::causes::{Shown, WARP_THREADS};
use super::inputs::Input;
use super::profile::Profile;
use super::{Cause, Limiter};
use crate::text::numbers::quantity;

/// The share of the traffic from which one kind of access is to blame.
const TO_BLAME: f64 = 0.4;
/// With no counter to show its use, less local memory than this is taken to be harmless.
const MUCH_LOCAL_BYTES: f64 = 64.0;
const SM_REGISTERS: f64 = 65_536.0;
const THREAD_REGISTERS: f64 = 255.0;
/// They are given out in such steps.
const REGISTER_STEP: f64 = 8.0;
/// The sectors that a warp needs for a word each, and more than it needs for four.
const WORD_SECTORS: f64 = 4.0;
const TOO_MANY_SECTORS: f64 = 17.0;
/// A warp that reads neighbouring words asks L2 for 128 bytes at once, and a lone thread for 32.
const SCATTERED_BYTES: f64 = 48.0;
const BUSY_LSU_PERCENT: f64 = 45.0;

impl Profile<'_> {
    /// For one of the caches, DRAM, or latency.
    pub fn waste(&self, limiter: Limiter) -> Shown {
        let in_l1 = matches!(limiter, Limiter::L1Texture | Limiter::Latency);
        (self.hot_addresses().filter(|_| limiter == Limiter::L2))
            .or_else(|| self.bank_conflicts().filter(|_| in_l1))
            .or_else(|| self.local_memory().filter(|_| !self.is_in_textures()))
            .or_else(|| self.scattered(limiter))
            .or_else(|| self.loads_for_arithmetic().filter(|_| limiter != Limiter::Dram))
    }

    fn hot_addresses(&self) -> Shown {
        let atomics = [Input::AtomicSectors, Input::ReductionSectors].map(|it| self.get(it));
        let atomics =
            atomics.into_iter().sum::<Option<f64>>().filter(|&it| it >= 100.0 * TO_BLAME / 2.0);
        let hot =
            self.hot_slice().map(|_| "That load is on one slice of L2, and so on a few addresses");
        Some(match atomics {
            Some(percent) => (
                Cause::Atomics,
                format!("{}, and {percent:.0}% of the accesses were atomics", hot?),
            ),
            None => (Cause::HotSlice, hot?.into()),
        })
    }

    fn bank_conflicts(&self) -> Shown {
        let lost = self.in_sm(Input::BankConflicts).filter(|&it| it >= 100.0 * TO_BLAME / 2.0)?;
        let share = Some(lost / self.load_of(Limiter::L1Texture)?).filter(|&it| it >= TO_BLAME)?;
        let percent = 100.0 * share.min(1.0);
        let room = self.lacks_shared_memory().map(|it| format!(". {it}")).unwrap_or_default();
        Some(match self.ratio(Input::SharedAtomics, Input::SharedData) {
            Some(TO_BLAME..) => (
                Cause::SharedAtomics,
                format!("{percent:.0}% of L1's time went on atomics that waited for each other"),
            ),
            _ => (
                Cause::BankConflicts,
                format!(
                    "{percent:.0}% of L1's time went on threads that wanted one bank of shared memory{room}"
                ),
            ),
        })
    }

    /// The share of L1's sectors that is local memory.
    pub fn local_share(&self) -> Option<f64> {
        let shares =
            [Input::LocalLoads, Input::LocalStores].map(|it| self.ratio(it, Input::L1Sectors));
        shares.into_iter().sum::<Option<f64>>().map(|it| it.min(1.0))
    }

    fn local_memory(&self) -> Shown {
        let (share, bytes) = (self.local_share(), self.statistic("Local Memory Size"));
        let is_to_blame = share.map_or(bytes >= Some(MUCH_LOCAL_BYTES), |it| it >= TO_BLAME);
        let most = (SM_REGISTERS / self.declared_threads().unwrap_or(1.0)).min(THREAD_REGISTERS);
        let all_registers = self.statistic("Register Count").filter(|it| it + REGISTER_STEP > most);
        let facts = [
            share.map(|it| format!("{:.0}% of the accesses were to local memory", 100.0 * it)),
            bytes.map(|it| format!("A thread keeps {} in local memory", quantity(it, "bytes"))),
            all_registers.map(|it| format!("It has {it} registers, which is all that it may")),
        ];
        let cause = if all_registers.is_some() { Cause::Spills } else { Cause::LocalMemory };
        is_to_blame.then(|| (cause, Vec::from_iter(facts.into_iter().flatten()).join(". ")))
    }

    /// For each load or store of a warp. Those of shared memory have none, so it may be more.
    pub fn sectors_an_access(&self) -> Option<f64> {
        let of_textures = self.count(Input::TextureSectors);
        let of_textures = of_textures.or((!self.reads_textures()).then_some(0.0))?;
        let sectors =
            self.count(Input::L1Sectors).filter(|&all| of_textures < all * (1.0 - TO_BLAME))?;
        let each =
            (sectors - of_textures) / self.count(Input::LsuInstructions).filter(|&it| it > 0.0)?;
        Some(each.min(WARP_THREADS))
    }

    pub fn reads_textures(&self) -> bool {
        self.get(Input::TextureData).is_none_or(|it| self.scaled(it) >= 0.1)
    }

    /// The share of the sectors that its shader's lines needed, if they were measured.
    fn probed_need(&self) -> Option<f64> {
        let range = self.subject.range?;
        let hash = range.data().shader().filter(|_| self.shader().is_some())?;
        let shaders = range.capture().lines().iter().filter(|it| it.pipeline == hash);
        let counts = shaders.flat_map(|it| &it.lines).map(|it| &it.counts);
        let (fewest, all) = counts.fold((0.0, 0.0), |(fewest, all), it| {
            (fewest + it.fewest_sectors as f64, all + it.sectors as f64)
        });
        Some(fewest / all).filter(|it| it.is_finite())
    }

    /// The least and the most of its sectors that would do. The counters do not show how wide an
    /// access is, so without probes this takes it to be a word or two.
    pub fn sectors_needed(&self) -> Option<[f64; 2]> {
        let by_counters = || {
            let each = self.sectors_an_access()?;
            Some([1.0, 2.0].map(|words| (words * WORD_SECTORS / each).min(1.0)))
        };
        self.probed_need().map(|share| [share; 2]).or_else(by_counters)
    }

    fn scattered(&self, limiter: Limiter) -> Shown {
        let probed = self.probed_need().filter(|&it| it <= TO_BLAME && !self.is_in_textures());
        let by_sectors = self.sectors_an_access().filter(|&it| it >= TOO_MANY_SECTORS).map(|it| {
            format!("A warp's access touched {it:.0} sectors of 32 bytes, where 32 neighbouring words lie in 4")
        });
        let bytes = self.ratio(Input::L2Bytes, Input::L2Accesses);
        let bytes = bytes
            .filter(|&it| it < SCATTERED_BYTES && matches!(limiter, Limiter::L2 | Limiter::Dram));
        let shown = probed
            .map(|it| {
                format!(
                    "{:.0}% of the sectors that it touched would hold all that it used",
                    100.0 * it
                )
            })
            .or(by_sectors)
            .or(bytes
                .map(|it| format!("A request to L2 was for only {it:.0} of a line's 128 bytes")));
        Some((Cause::ScatteredAccess, shown?))
    }

    pub fn loads_for_arithmetic(&self) -> Shown {
        let (loads, fma) = self.in_sm(Input::LsuPipe).zip(self.in_sm(Input::FmaPipe))?;
        let arithmetic = fma.max(self.in_sm(Input::AluPipe).unwrap_or(0.0));
        (loads >= BUSY_LSU_PERCENT.max(arithmetic)).then(|| {
            let shown = format!(
                "The pipe for loads and stores was at {loads:.0}%, and that for FMAs at {fma:.0}%"
            );
            (Cause::LoadInstructions, shown)
        })
    }
}
