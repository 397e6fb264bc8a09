//! What can hold a range back.

use std::fmt;

/// What holds a range back.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "json", derive(serde::Serialize), serde(rename_all = "snake_case"))]
#[non_exhaustive]
pub enum Limiter {
    /// Instruction issue or an arithmetic pipe of the SMs.
    Arithmetic,
    /// The L1 cache, shared memory or the texture units.
    L1Texture,
    /// The L2 cache.
    L2,
    /// The bandwidth of the GPU's memory.
    Dram,
    /// The link to the host.
    Pcie,
    /// The ray-tracing cores.
    RtCores,
    /// Index fetch, vertex fetch or the primitive engine.
    Geometry,
    /// The rasteriser.
    Raster,
    /// Blending, and colour and depth writes.
    Rop,
    /// No unit is near its peak, because too few warps are in flight.
    Occupancy,
    /// No unit is near its peak, although many warps are in flight.
    Latency,
    /// The tensor cores.
    Tensor,
    /// PROP, which puts pixels in order for depth tests and blending.
    Prop,
    /// The GPU had nothing to do for most of the time.
    Idle,
    /// Starting and draining short pieces of work, and the barriers between them.
    Launches,
    /// Most of a warp's 32 threads do not take part in its instructions.
    IdleLanes,
    /// A dispatch has too few workgroups to give every SM work.
    FewWorkgroups,
    /// A few SMs work on long after the others have finished.
    LongTail,
    /// Workgroups end faster than the GPU can start new ones.
    LaunchRate,
}

impl Limiter {
    /// A short name for a table or an overlay, such as `DRAM`.
    pub fn name(self) -> &'static str {
        match self {
            Limiter::Arithmetic => "arithmetic",
            Limiter::L1Texture => "L1/texture",
            Limiter::L2 => "L2",
            Limiter::Dram => "DRAM",
            Limiter::Pcie => "PCIe",
            Limiter::RtCores => "RT cores",
            Limiter::Geometry => "geometry",
            Limiter::Raster => "raster",
            Limiter::Rop => "ROP",
            Limiter::Occupancy => "low occupancy",
            Limiter::Latency => "latency",
            Limiter::Tensor => "tensor cores",
            Limiter::Prop => "PROP",
            Limiter::Idle => "idle GPU",
            Limiter::Launches => "launches",
            Limiter::IdleLanes => "idle lanes",
            Limiter::FewWorkgroups => "few workgroups",
            Limiter::LongTail => "long tail",
            Limiter::LaunchRate => "launch rate",
        }
    }

    /// Whether there is one of it in each SM.
    pub(super) fn is_in_sm(self) -> bool {
        matches!(self, Limiter::Arithmetic | Limiter::Tensor | Limiter::L1Texture)
    }

    pub(super) fn is_fixed_function(self) -> bool {
        matches!(self, Limiter::Geometry | Limiter::Raster | Limiter::Prop | Limiter::Rop)
    }

    /// The units whose work may be all that keeps this one busy, farthest first.
    pub(super) fn behind(self) -> &'static [Limiter] {
        match self {
            Limiter::L1Texture => &[Limiter::Dram, Limiter::L2],
            Limiter::L2 => &[Limiter::Dram],
            Limiter::Arithmetic => &[Limiter::Tensor],
            _ => &[],
        }
    }
}

impl fmt::Display for Limiter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// What lies behind a [`Limiter`], where further counters show it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Cause {
    /// Workgroups of one warp or less.
    SmallWorkgroups,
    /// The threads of a warp take different paths.
    Divergence,
    /// The registers are used up.
    Registers,
    /// Workgroups hold much shared memory, and nothing else keeps more of them out.
    SharedMemory,
    /// Each SM gets only a workgroup or two.
    FewWorkgroups,
    /// Neighbouring threads use addresses far apart, and so only a part of each sector or line.
    ScatteredAccess,
    /// Reciprocals, roots, trigonometry and conversions.
    SpecialFunctions,
    /// Most warps are fragment shaders.
    FragmentShader,
    /// Most warps are of the stages before the rasteriser.
    VertexShader,
    /// Data goes to the host.
    Readback,
    /// Data comes from the host.
    HostReads,
    /// Warps wait for buffers, images or textures.
    MemoryWaits,
    /// Warps wait for shared memory or special functions.
    SharedWaits,
    /// Warps wait at workgroup barriers.
    BarrierWaits,
    /// Warps wait for their instructions.
    FetchWaits,
    /// Atomics queue up at a few addresses of a buffer.
    Atomics,
    /// Atomics queue up at a few addresses of shared memory.
    SharedAtomics,
    /// Most accesses go to one slice of L2, and so to a few addresses.
    HotSlice,
    /// A private array lies in memory.
    LocalMemory,
    /// The shader needs more registers than it may have, and keeps the rest in memory.
    Spills,
    /// Threads want different words of one bank of shared memory.
    BankConflicts,
    /// There is little arithmetic for each load.
    LoadInstructions,
    /// Arithmetic in 64 bits, and conversions to it and from it.
    Doubles,
    /// Samples of textures, and loads of images.
    TextureReads,
    /// Each pixel is written to four targets or more.
    ManyTargets,
    /// Rays are traced by shader code, as the chip has no RT cores.
    NoRtCores,
    /// What looks like a matrix product runs on the FMA pipe.
    IdleTensorCores,
}

impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Cause::SmallWorkgroups => "small workgroups",
            Cause::Divergence => "divergence",
            Cause::Registers => "register pressure",
            Cause::SharedMemory => "shared memory",
            Cause::FewWorkgroups => "few workgroups",
            Cause::ScatteredAccess => "strided or scattered accesses",
            Cause::SpecialFunctions => "special functions",
            Cause::FragmentShader => "in the fragment shader",
            Cause::VertexShader => "in the vertex stages",
            Cause::Readback => "a readback",
            Cause::HostReads => "reads of the host's memory",
            Cause::MemoryWaits => "waits for memory",
            Cause::SharedWaits => "waits for shared memory",
            Cause::BarrierWaits => "waits at workgroup barriers",
            Cause::FetchWaits => "waits for instructions",
            Cause::Atomics => "contended atomics",
            Cause::SharedAtomics => "contended atomics in shared memory",
            Cause::HotSlice => "a few hot addresses",
            Cause::LocalMemory => "an array in local memory",
            Cause::Spills => "spilled registers",
            Cause::BankConflicts => "bank conflicts",
            Cause::LoadInstructions => "too many loads for its arithmetic",
            Cause::Doubles => "doubles",
            Cause::TextureReads => "texture reads",
            Cause::ManyTargets => "many render targets",
            Cause::NoRtCores => "rays with no RT cores",
            Cause::IdleTensorCores => "a matrix product with idle tensor cores",
        })
    }
}
