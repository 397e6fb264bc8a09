//! Ready-made sets of metrics, under names that are the same on every chip.

mod entries;

use std::fmt;
use std::str::FromStr;

use crate::capture::Engine;
use crate::text::List;
use crate::text::printable::shortened;

/// A set of metrics that works on every chip from Turing on.
///
/// Its columns have stable names such as `dram_throughput`, whatever NVIDIA calls the counter on
/// the chip. What a chip lacks is left out and listed in [`Capture::skipped`](crate::Capture).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Preset {
    /// Each unit's percent of peak, and how full the GPU was: all that the diagnosis needs. Start here.
    Triage,
    /// Traffic and hit rates from L1 to DRAM and PCIe.
    Memory,
    /// Arithmetic pipes, divergence, and what warps wait for.
    Shader,
    /// Draws, primitives, pixels and the fixed-function units.
    Graphics,
    /// Rays, the RT cores, and the divergence and cache misses that go with them.
    Raytracing,
    /// What tells the causes of a limit apart: sectors, local memory, bank conflicts, atomics and
    /// barriers. Add it to `Triage`. `nvperf run` takes what it needs of it by itself.
    Causes,
    /// As much of `Triage` as the sampled engine can collect in every frame.
    Live,
}

/// One column of a preset.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Entry {
    pub name: &'static str,
    /// The hardware that it measures, to name where a chip has no counter for it.
    pub unit: &'static str,
    pub about: &'static str,
    /// NVIDIA's names. The first that the chip has and the engine can schedule is used.
    pub candidates: &'static [&'static str],
}

impl Entry {
    /// The entry with this stable name.
    pub(crate) fn named(name: &str) -> Option<Entry> {
        entries::ALL.iter().find(|entry| entry.name.eq_ignore_ascii_case(name)).copied()
    }

    /// Every stable name.
    pub(super) fn names() -> impl Iterator<Item = &'static str> {
        entries::ALL.iter().map(|entry| entry.name)
    }
}

impl Preset {
    /// Every preset.
    pub const ALL: &[Preset] = &[
        Preset::Triage,
        Preset::Memory,
        Preset::Shader,
        Preset::Graphics,
        Preset::Raytracing,
        Preset::Causes,
        Preset::Live,
    ];

    /// The name on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Preset::Triage => "triage",
            Preset::Memory => "memory",
            Preset::Shader => "shader",
            Preset::Graphics => "graphics",
            Preset::Raytracing => "raytracing",
            Preset::Causes => "causes",
            Preset::Live => "live",
        }
    }

    /// The most important first, because a pass limit drops entries from the end.
    #[rustfmt::skip]
    pub(crate) fn entries(self, engine: Engine) -> Vec<Entry> {
        use entries::*;
        const CORE: &[Entry] = &[L1_THROUGHPUT, L2_THROUGHPUT, DRAM_THROUGHPUT, SM_ACTIVE, OCCUPANCY];
        const PIPES: &[Entry] = &[FMA_PIPE, ALU_PIPE, SFU_PIPE];
        const TEXTURE: &[Entry] = &[TEXTURE_DATA, TEXTURE_FILTER];
        const FIXED_FUNCTION: &[Entry] = &[
            INDEX_FETCH, VERTEX_FETCH, PRIMITIVE_ENGINE, RASTER_THROUGHPUT, COLOR_OUTPUT, DEPTH_OUTPUT,
        ];
        let groups: &[&[Entry]] = match self {
            _ if engine == Engine::Timing => &[],
            Preset::Triage => &[
                &[SM_THROUGHPUT], CORE, PIPES, TEXTURE,
                &[L2_OUTPUT, PCIE_THROUGHPUT, RT_CORE_THROUGHPUT], FIXED_FUNCTION,
            ],
            Preset::Live => &[
                &[LIVE_SM_THROUGHPUT, LIVE_L1_THROUGHPUT, L2_THROUGHPUT, DRAM_THROUGHPUT],
                &[SM_ACTIVE, OCCUPANCY], TEXTURE,
                &[L2_OUTPUT, PCIE_THROUGHPUT, RT_CORE_THROUGHPUT], FIXED_FUNCTION,
                &[ALU_PIPE, SFU_PIPE],
            ],
            Preset::Memory => &[&[
                L1_THROUGHPUT, L2_THROUGHPUT, DRAM_THROUGHPUT, DRAM_READ_BYTES, DRAM_WRITE_BYTES,
                DRAM_BANDWIDTH, L2_BYTES, L2_HIT_RATE, L1_HIT_RATE, PCIE_READ_BYTES, PCIE_WRITE_BYTES,
            ]],
            Preset::Shader => &[
                &[SM_THROUGHPUT, SM_ACTIVE, OCCUPANCY], PIPES,
                &[TENSOR_PIPE, INSTRUCTIONS, ACTIVE_LANES, WORKGROUPS, COMPUTE_THREADS],
                &[STALL_MEMORY, STALL_SHARED, STALL_BARRIER, STALL_FETCH],
            ],
            Preset::Graphics => &[
                &[SM_THROUGHPUT, OCCUPANCY, VERTEX_THREADS, PIXEL_THREADS], TEXTURE,
                &[DRAWS, PRIMITIVES, EARLY_Z_KILLED], FIXED_FUNCTION,
            ],
            Preset::Causes => &[
                &[ISSUE, FP64_PIPE, LSU_PIPE, LSU_INSTRUCTIONS, L1_SECTORS, TEXTURE_SECTORS],
                &[LOCAL_LOAD_SECTORS, LOCAL_STORE_SECTORS, ATOMIC_SECTORS, REDUCTION_SECTORS],
                &[SHARED_DATA, BANK_CONFLICTS, SHARED_ATOMICS, STALL_BARRIER, PIXEL_THREADS],
                &[L2_DATA, DRAM_READ_BYTES, DRAM_WRITE_BYTES, PCIE_READ_BYTES, PCIE_WRITE_BYTES],
            ],
            Preset::Raytracing => &[
                &[RT_CORE_THROUGHPUT, RAYS, SM_THROUGHPUT], CORE,
                &[ACTIVE_LANES, L1_HIT_RATE, L2_HIT_RATE],
            ],
        };
        groups.concat()
    }

    /// Further entries, each taken only if it costs no pass.
    #[rustfmt::skip]
    pub(crate) fn extras(self, chip: &str) -> Vec<Entry> {
        use entries::*;
        // These chips have no group for a whole unit, so its other parts are read one by one.
        const BLACKWELL: &[Entry] = &[
            FMA_HEAVY_PIPE, UNIFORM_PIPE, TEXTURE_SAMPLER, TEXTURE_RETURN, L1_RETURN, L1_OUTPUT,
            L2_INPUT, L2_REQUESTS, L2_ATOMICS, VERTEX_INPUT, VIEWPORT_CLIP, ATTRIBUTE_SETUP,
            ROP_THROUGHPUT,
        ];
        const UNITS: &[Entry] = &[TENSOR_PIPE, PRE_ROP];
        const ENGINES: &[Entry] = &[GPU_ACTIVE, COMPUTE_ACTIVE, COPY_ACTIVE, DISPATCHES];
        // These tell causes apart. Live mode cannot share them out among its ranges.
        const CAUSES: &[Entry] = &[
            BUSIEST_SM_ACTIVE, ACTIVE_LANES, TRIAGE_WORKGROUPS, DRAWS, PIXEL_OCCUPANCY,
            REGISTERS_USED, SHARED_MEMORY_USED, COMPUTE_WARPS, L2_BYTES, L2_ACCESSES,
            BUSIEST_L2, L2_DATA, ISSUE, FP64_PIPE, PCIE_READ_BYTES, PCIE_WRITE_BYTES,
        ];
        match self {
            Preset::Triage if chip.starts_with("GB2") => [UNITS, ENGINES, BLACKWELL, CAUSES].concat(),
            Preset::Triage => [UNITS, ENGINES, CAUSES].concat(),
            // Another counter in Hopper's SMs would be too slow to decode.
            Preset::Live if chip.starts_with("GH") => ENGINES.into(),
            Preset::Live => [UNITS, ENGINES].concat(),
            Preset::Memory => vec![L2_ACCESSES],
            _ => Vec::new(),
        }
    }

    pub(crate) fn max_passes(self, engine: Engine) -> Option<usize> {
        match (self, engine) {
            (Preset::Live, Engine::Sampled) => Some(1),
            (Preset::Triage, Engine::Sampled) => Some(3),
            _ => None,
        }
    }
}

impl fmt::Display for Preset {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// A name that no [`Preset`] has.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("there is no preset `{}`; choose from {}", shortened(.0, 80), List("", ", ", Preset::ALL))]
pub struct UnknownPreset(String);

impl FromStr for Preset {
    type Err = UnknownPreset;

    fn from_str(name: &str) -> Result<Self, UnknownPreset> {
        let found = Preset::ALL.iter().find(|preset| preset.name().eq_ignore_ascii_case(name));
        found.copied().ok_or_else(|| UnknownPreset(name.into()))
    }
}
