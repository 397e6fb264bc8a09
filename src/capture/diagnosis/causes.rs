//! What lies behind a limiter, and the numbers that show it.

use super::inputs::Input;
use super::profile::{Kind, Profile};
use super::rules::LOW_OCCUPANCY_PERCENT;
use super::{Cause, Limiter};
use crate::capture::Resource;
use crate::text::numbers::{counted, grouped, quantity, time};

pub(super) const WARP_THREADS: f64 = 32.0;
/// With this much in use, there is no room for another workgroup of a usual size.
const USED_UP_PERCENT: f64 = 70.0;
/// The driver sets only part of L1 aside as shared memory: an H200 was full at 14%.
const MUCH_SHARED_PERCENT: f64 = 10.0;
/// The theoretical occupancy explains an achieved one that is this share of it.
const NEAR_THEORY: std::ops::Range<f64> = 0.6..1.1;
/// One part of the warps or the traffic stands for the whole from this share.
pub(super) const MOST: f64 = 0.7;
/// Of L1's load.
const TEXTURE_SHARE: f64 = 0.6;
const HOPPER_WARPS: f64 = 64.0;
const MANY_TARGETS: f64 = 4.0;
/// A matrix product's instructions are mostly FMAs, with several for each access to shared memory
/// and hardly a root or a division. An SM starts four FMAs in the time of one access.
const PRODUCT_FMA_SHARE: f64 = 0.55;
const PRODUCT_SHARED: std::ops::Range<f64> = 0.1..1.0;
const PRODUCT_SFU: f64 = 0.1;
/// Conversions fill their pipe long before the doubles fill theirs.
const SOME_DOUBLES_PERCENT: f64 = 1.0;
const STALLS: [(Input, Cause); 4] = [
    (Input::StallMemory, Cause::MemoryWaits),
    (Input::StallShared, Cause::SharedWaits),
    (Input::StallBarrier, Cause::BarrierWaits),
    (Input::StallFetch, Cause::FetchWaits),
];

/// A cause, and a sentence with its numbers.
pub(super) type Shown = Option<(Cause, String)>;

impl Profile<'_> {
    pub fn cause(&self, limiter: Limiter) -> Shown {
        use Limiter::*;
        let first = |tests: &[fn(&Self) -> Shown]| tests.iter().find_map(|test| test(self));
        match limiter {
            Pcie => self.direction(),
            Idle | Launches => None,
            _ if self.kind == Kind::Copy => None,
            _ if self.traces_without_rt_cores() => {
                let shown =
                    "This chip has no RT cores, so shader code walks the acceleration structures";
                Some((Cause::NoRtCores, shown.into()))
            }
            IdleLanes => self.workgroup_size(),
            LaunchRate => self.workgroup_size().filter(|it| it.0 == Cause::SmallWorkgroups),
            Occupancy => {
                first(&[Self::product, Self::few_workgroups, Self::room, Self::all_resident])
            }
            Arithmetic => first(&[
                Self::doubles,
                Self::loads_for_arithmetic,
                Self::product,
                Self::stage,
                Self::special_functions,
            ]),
            L1Texture => self.waste(limiter).or_else(|| first(&[Self::stage, Self::textures])),
            L2 | Dram => self.waste(limiter),
            Latency => (self.stall().filter(|it| it.0 == Cause::BarrierWaits))
                .or_else(|| self.waste(limiter))
                .or_else(|| self.stall()),
            Rop => self.many_targets(),
            _ => None,
        }
    }

    /// The threads of a workgroup, or at most those of its warps.
    fn workgroup_threads(&self) -> Option<(f64, bool)> {
        let each = |input| self.ratio(input, Input::Workgroups).map(f64::round);
        let exact =
            self.declared_threads().or_else(|| each(Input::ComputeThreads)).map(|it| (it, true));
        let of_warps = || Some((each(Input::ComputeWarps)? * WARP_THREADS, false));
        exact.or_else(of_warps).filter(|_| self.kind == Kind::Dispatch)
    }

    fn workgroup_size(&self) -> Shown {
        let (threads, is_exact) = self.workgroup_threads()?;
        let size = match is_exact {
            true => counted(threads as u64, "thread", "threads"),
            false => counted((threads / WARP_THREADS) as u64, "warp", "warps"),
        };
        // It explains the idle lanes only if it leaves that many empty.
        let has_idle_lanes = self.get(Input::Lanes).is_some_and(|it| it < 100.0 * MOST);
        let is_small =
            threads < WARP_THREADS || threads == WARP_THREADS && !(is_exact && has_idle_lanes);
        Some(match is_small {
            true => (Cause::SmallWorkgroups, format!("A workgroup has only {size}")),
            false => (
                Cause::Divergence,
                format!("A workgroup has {size}, so branches or loops part them"),
            ),
        })
    }

    /// What keeps further warps out of an SM.
    fn room(&self) -> Shown {
        let in_use = |input, least, cause, what: &str| {
            let used = self.while_active(input).filter(|&used| used >= least)?;
            Some((cause, format!("An active SM had {used:.0}% of its {what}")))
        };
        self.room_in_theory()
            .or_else(|| {
                in_use(
                    Input::SharedMemory,
                    MUCH_SHARED_PERCENT,
                    Cause::SharedMemory,
                    "L1 as shared memory",
                )
            })
            .or_else(|| {
                in_use(Input::Registers, USED_UP_PERCENT, Cause::Registers, "registers in use")
            })
    }

    /// The numbers that show it, if more shared memory would keep further warps out.
    pub fn lacks_shared_memory(&self) -> Option<String> {
        self.room().filter(|it| it.0 == Cause::SharedMemory && self.has_few_warps()).map(|it| it.1)
    }

    /// On an SM that is active.
    pub fn has_few_warps(&self) -> bool {
        self.while_active(Input::Occupancy).is_some_and(|it| it < LOW_OCCUPANCY_PERCENT)
    }

    fn room_in_theory(&self) -> Shown {
        let theory = self.shader()?.occupancy.as_ref()?;
        let is_reached =
            NEAR_THEORY.contains(&(self.while_active(Input::Occupancy)? / theory.percent()));
        let limits = Some(theory.limited_by()).filter(|_| is_reached)?;
        // The compiler spends the registers that shared memory leaves free.
        let (cause, what) = if limits.contains(&Resource::SharedMemory) {
            let bytes = quantity(self.statistic("Shared Memory Size")?, "bytes");
            (Cause::SharedMemory, format!("{bytes} of shared memory a workgroup"))
        } else if limits.contains(&Resource::Registers) {
            (Cause::Registers, format!("{} registers a thread", self.statistic("Register Count")?))
        } else {
            let what = format!("workgroups of {} threads", self.workgroup_threads()?.0);
            (Cause::SmallWorkgroups, Some(what).filter(|_| limits.contains(&Resource::Blocks))?)
        };
        Some((
            cause,
            format!("With {what}, an SM has room for only {:.0}% of its warps", theory.percent()),
        ))
    }

    fn few_workgroups(&self) -> Shown {
        let has_few = self.kind == Kind::Dispatch && self.has_few_workgroups()?;
        Some((Cause::FewWorkgroups, self.workgroups().filter(|_| has_few)?))
    }

    /// All of a dispatch's warps were on the SMs at once, and there was room for more.
    fn all_resident(&self) -> Shown {
        let known =
            self.shader().and_then(|it| Some(f64::from(it.occupancy.as_ref()?.max_warps())));
        let most = known.or(self.rules.is_hopper.then_some(HOPPER_WARPS))?;
        let percent =
            100.0 * self.for_each_dispatch(Input::ComputeWarps)? / (most * self.rules.sm_count?);
        let is_all = NEAR_THEORY.contains(&(self.while_active(Input::Occupancy)? / percent));
        Some((Cause::FewWorkgroups, self.workgroups().filter(|_| is_all)?))
    }

    pub fn workgroups(&self) -> Option<String> {
        let workgroups =
            counted(self.workgroups_a_dispatch()?.round() as u64, "workgroup", "workgroups");
        Some(format!("A dispatch has {workgroups} for {} SMs", self.rules.sm_count?))
    }

    pub fn pixel_share(&self) -> Option<f64> {
        self.ratio(Input::PixelOccupancy, Input::Occupancy).filter(|_| self.kind == Kind::Draw)
    }

    fn stage(&self) -> Shown {
        let pixels = self.pixel_share()?;
        let cause = match pixels {
            MOST.. => Cause::FragmentShader,
            _ if 1.0 - pixels >= MOST => Cause::VertexShader,
            _ => return None,
        };
        Some((cause, format!("{:.0}% of the warps were fragment shaders", 100.0 * pixels.min(1.0))))
    }

    /// The load of a part of a unit, if that is about all of the unit's.
    fn leading(&self, part: Input, unit: Limiter) -> Option<f64> {
        self.in_sm(part).filter(|&it| self.load_of(unit).is_some_and(|whole| it >= 0.85 * whole))
    }

    fn special_functions(&self) -> Shown {
        self.leading(Input::SfuPipe, Limiter::Arithmetic)?;
        let shown = "That load is on the pipe for divisions, roots, trigonometry and conversions";
        Some((Cause::SpecialFunctions, shown.into()))
    }

    fn doubles(&self) -> Shown {
        let doubles = self.in_sm(Input::Fp64Pipe).filter(|&it| it >= SOME_DOUBLES_PERCENT)?;
        let shown = match self.leading(Input::Fp64Pipe, Limiter::Arithmetic) {
            Some(_) => "That load is on the pipe for doubles".into(),
            None => {
                self.leading(Input::SfuPipe, Limiter::Arithmetic)?;
                format!(
                    "That load is on the pipe for conversions, with that for doubles at {doubles:.0}%"
                )
            }
        };
        Some((Cause::Doubles, shown))
    }

    pub fn is_in_textures(&self) -> bool {
        let parts = [Input::TextureData, Input::TextureFilter];
        // The path that returns the texels is busier still, and has no column in `triage`.
        let whole = self.load_of(Limiter::L1Texture).unwrap_or(f64::MAX);
        parts.into_iter().filter_map(|it| self.in_sm(it)).any(|it| it >= TEXTURE_SHARE * whole)
    }

    fn textures(&self) -> Shown {
        let shown = "They take samples, and also read storage images";
        self.is_in_textures().then(|| (Cause::TextureReads, shown.into()))
    }

    /// Whether its arithmetic is that of a matrix product, which the tensor cores have no part in.
    pub fn may_be_product(&self) -> Option<f64> {
        let fma = self.get(Input::FmaPipe).filter(|_| self.kind == Kind::Dispatch)?;
        let share = fma / self.get(Input::Issue)?;
        let is_plain =
            self.get(Input::SfuPipe)? < PRODUCT_SFU * fma && self.get(Input::TensorPipe)? < 0.1;
        (is_plain && share >= PRODUCT_FMA_SHARE).then_some(share)
    }

    fn product(&self) -> Shown {
        let share = self.may_be_product()?;
        PRODUCT_SHARED.contains(&self.ratio(Input::SharedData, Input::FmaPipe)?).then(|| {
            let shown = format!(
                "{:.0}% of its instructions multiply and add, fed from shared memory, and the tensor cores did nothing",
                100.0 * share.min(1.0)
            );
            (Cause::IdleTensorCores, shown)
        })
    }

    fn many_targets(&self) -> Shown {
        let targets = self.targets().filter(|&it| it >= MANY_TARGETS)?;
        let pixels =
            self.count(Input::PixelThreads).map(|it| format!("Each of {} pixels", grouped(it)));
        let pixels = pixels.unwrap_or("Each pixel".into());
        let each = time(self.subject.duration_ns / targets);
        Some((
            Cause::ManyTargets,
            format!("{pixels} is written to {targets} targets, which take about {each} each"),
        ))
    }

    fn direction(&self) -> Shown {
        let Some((read, written)) =
            self.get(Input::PcieReadBytes).zip(self.get(Input::PcieWriteBytes))
        else {
            let shown = (Cause::Readback, "It copies an image to the host".into());
            return self.is_command("vkCmdCopyImageToBuffer").then_some(shown);
        };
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
            (cause, format!("{:.0}% of the warps' time went on {cause}", 100.0 * share.min(1.0)))
        })
    }
}
