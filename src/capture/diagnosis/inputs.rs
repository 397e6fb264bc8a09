//! Where a capture keeps the numbers that the diagnosis reads.

use super::Limiter;
use crate::capture::{Capture, Quality, Reason, Value};

/// The hardware units, and the presets' percent-of-peak metrics for each. A unit is as busy as its
/// busiest metric. The first [`REQUIRED_UNITS`] must be in a capture for it to be diagnosed.
#[rustfmt::skip]
pub(super) const UNITS: [(Limiter, &[&str]); 11] = [
    (Limiter::Arithmetic,
        &["sm_throughput", "fma_pipe", "alu_pipe", "sfu_pipe", "fma_heavy_pipe", "uniform_pipe",
            "fp64_pipe"]),
    (Limiter::L1Texture,
        &["l1_throughput", "texture_data", "texture_filter", "texture_sampler", "texture_return",
            "l1_return", "l1_output"]),
    (Limiter::L2, &["l2_throughput", "l2_output", "l2_input", "l2_requests", "l2_atomics"]),
    (Limiter::Dram, &["dram_throughput"]),
    (Limiter::Tensor, &["tensor_pipe"]),
    (Limiter::Pcie, &["pcie_throughput"]),
    (Limiter::RtCores, &["rt_core_throughput"]),
    (Limiter::Geometry,
        &["index_fetch", "vertex_fetch", "primitive_engine", "vertex_input", "viewport_clip"]),
    (Limiter::Raster, &["raster_throughput", "attribute_setup"]),
    (Limiter::Prop, &["pre_rop"]),
    (Limiter::Rop, &["color_output", "depth_output", "rop_throughput"]),
];
const REQUIRED_UNITS: usize = 4;
const MAX_METRICS_OF_A_UNIT: usize = 7;

/// The sampler's records cross PCIe too. A sample every nanosecond would load a slow link (8 GB/s)
/// by this many percent: eight times what an H200's link showed.
const SAMPLE_PCIE_PERCENT_NS: f64 = 180_000.0;
const PCIE_MARGIN_POINTS: f64 = 20.0;
/// Two TPCs of a GH100 can draw, whatever the card.
pub(super) const HOPPER_DRAWING_SMS: f64 = 4.0;
/// It has no counter for ROP. An H200 cleared and wrote so many pixels of four bytes, to one target
/// or to eight; wider ones are slower.
pub(super) const HOPPER_PIXELS_A_NS: f64 = 7.0;
/// An H200 starts no more workgroups than this, whatever their size.
pub(super) const WORKGROUPS_A_NS: f64 = 1.65;

macro_rules! inputs {
    ($($variant:ident $name:literal,)+) => {
        /// A metric other than a unit's load.
        #[derive(Clone, Copy)]
        pub(super) enum Input { $($variant),+ }
        const INPUTS: &[&str] = &[$($name),+];

        impl Input {
            pub fn name(self) -> &'static str {
                INPUTS[self as usize]
            }
        }
    };
}

inputs! {
    SmActive "sm_active",
    Occupancy "occupancy",
    GpuActive "gpu_active",
    ComputeActive "compute_active",
    CopyActive "copy_active",
    BusiestSm "busiest_sm_active",
    Lanes "active_lanes",
    Dispatches "dispatches",
    Workgroups "workgroups",
    ComputeWarps "compute_warps",
    ComputeThreads "compute_threads",
    Draws "draws",
    VertexThreads "vertex_threads",
    PixelThreads "pixel_threads",
    PixelOccupancy "pixel_occupancy",
    Registers "registers_used",
    SharedMemory "shared_memory_used",
    Issue "issue",
    FmaPipe "fma_pipe",
    AluPipe "alu_pipe",
    SfuPipe "sfu_pipe",
    Fp64Pipe "fp64_pipe",
    TensorPipe "tensor_pipe",
    LsuPipe "lsu_pipe",
    LsuInstructions "lsu_instructions",
    TextureData "texture_data",
    TextureFilter "texture_filter",
    L1Sectors "l1_sectors",
    TextureSectors "texture_sectors",
    LocalLoads "local_load_sectors",
    LocalStores "local_store_sectors",
    AtomicSectors "atomic_sectors",
    ReductionSectors "reduction_sectors",
    SharedData "shared_data",
    SharedAtomics "shared_atomics",
    BankConflicts "bank_conflicts",
    BusiestL2 "busiest_l2",
    L2Data "l2_data",
    StallMemory "stall_memory",
    StallShared "stall_shared",
    StallBarrier "stall_barrier",
    StallFetch "stall_fetch",
    L1HitRate "l1_hit_rate",
    L2HitRate "l2_hit_rate",
    L2Bytes "l2_bytes",
    L2Accesses "l2_accesses",
    DramReadBytes "dram_read_bytes",
    DramWriteBytes "dram_write_bytes",
    PcieReadBytes "pcie_read_bytes",
    PcieWriteBytes "pcie_write_bytes",
}

/// What the rules need to know of a capture. Judging a range allocates nothing.
#[derive(Clone, Copy)]
pub(crate) struct Rules {
    units: [[Option<usize>; MAX_METRICS_OF_A_UNIT]; UNITS.len()],
    inputs: [Option<usize>; INPUTS.len()],
    pub(super) sm_count: Option<f64>,
    /// Only a few of the chip's SMs can draw.
    pub(super) few_draw: bool,
    pub(super) is_hopper: bool,
    pub(super) lacks_rt_cores: bool,
    /// PCIe load below this may be the profiler's own.
    pub(super) least_pcie_percent: f64,
    pub(super) interval_ns: Option<f64>,
    /// How much longer a range's samples may last in one pass than in another.
    pub(super) passes_apart_ns: f64,
    pub(super) has_gaps: bool,
}

/// A unit's busiest metric.
#[derive(Clone, Copy)]
pub(crate) struct Load {
    pub limiter: Limiter,
    pub column: usize,
    pub percent: f64,
    pub quality: Quality,
}

impl Rules {
    pub fn new(capture: &Capture) -> Self {
        let find = |name: &str| {
            let index = capture.columns.iter().position(|column| column.name == name)?;
            let column = &capture.columns[index];
            // Turing's stand-in for the tensor cores is also its pipe for 16-bit arithmetic.
            (!column.is_derived() && !column.source.contains("pipe_shared")).then_some(index)
        };
        let chip = capture.device.chip.as_deref().unwrap_or_default();
        let interval_ns = capture.sampling.map(|sampling| sampling.interval_ns as f64);
        let few_draw = chip.starts_with("GH") || chip.starts_with("GB1") && chip != "GB10B";
        Self {
            units: UNITS.map(|(_, names)| std::array::from_fn(|nth| find(names.get(nth)?))),
            inputs: std::array::from_fn(|nth| find(INPUTS[nth])),
            sm_count: capture.device.sm_count.filter(|&count| count > 0).map(f64::from),
            few_draw,
            lacks_rt_cores: few_draw || ["GA100", "TU116", "TU117"].contains(&chip),
            is_hopper: chip == "GH100",
            least_pcie_percent: interval_ns.map_or(0.0, |interval_ns| {
                SAMPLE_PCIE_PERCENT_NS / interval_ns + PCIE_MARGIN_POINTS
            }),
            interval_ns,
            passes_apart_ns: interval_ns.filter(|_| capture.passes > 1).unwrap_or(0.0),
            has_gaps: capture.sampling.is_none_or(|sampling| sampling.gaps_ns > 0),
        }
    }

    /// Whether the capture has the metrics for a diagnosis.
    pub fn apply(&self) -> bool {
        self.required_columns().all(|column| column.is_some())
    }

    pub(super) fn required_columns(&self) -> impl Iterator<Item = Option<usize>> {
        let units = self.units[..REQUIRED_UNITS].iter().map(|unit| unit[0]);
        units.chain([Input::SmActive, Input::Occupancy].map(|input| self.column(input)))
    }

    pub(super) fn column(&self, input: Input) -> Option<usize> {
        self.inputs[input as usize]
    }

    /// The column that shows a limiter best.
    #[cfg(feature = "json")]
    pub(in crate::capture) fn counter_of(
        &self,
        limiter: Limiter,
        values: &[Value],
    ) -> Option<usize> {
        self.column(match limiter {
            Limiter::Occupancy | Limiter::Latency => Input::Occupancy,
            Limiter::Idle => Input::GpuActive,
            Limiter::LaunchRate => Input::Workgroups,
            Limiter::IdleLanes => Input::Lanes,
            Limiter::Launches | Limiter::FewWorkgroups | Limiter::LongTail => Input::SmActive,
            unit => {
                return Some(
                    self.loads(values).into_iter().flatten().find(|it| it.limiter == unit)?.column,
                );
            }
        })
    }

    pub(super) fn sees_fixed_function(&self) -> bool {
        std::iter::zip(UNITS, self.units).any(|((limiter, _), columns)| {
            limiter.is_fixed_function() && columns != [None; MAX_METRICS_OF_A_UNIT]
        })
    }

    /// Whether a counter's value may hold some of the neighbours' work.
    pub(super) fn is_shared(&self, quality: Quality) -> bool {
        match quality {
            Quality::Estimated(Reason::SharedSamples | Reason::InRenderPass) => true,
            quality => quality != Quality::Exact && !self.has_gaps,
        }
    }

    /// The load of each unit that has a number, in the order of [`UNITS`].
    pub(super) fn loads(&self, values: &[Value]) -> [Option<Load>; UNITS.len()] {
        std::array::from_fn(|unit| {
            busiest(self.units[unit].into_iter().flatten().filter_map(|column| {
                let (limiter, value) = (UNITS[unit].0, values[column]);
                Some(Load { limiter, column, percent: value.number()?, quality: value.quality() })
            }))
        })
    }
}

/// The first of the busiest.
pub(super) fn busiest(loads: impl Iterator<Item = Load>) -> Option<Load> {
    loads.reduce(|best, load| if load.percent > best.percent { load } else { best })
}
