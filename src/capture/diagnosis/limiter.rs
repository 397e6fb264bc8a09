//! What can hold a range back, which metrics show it, and what helps.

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
        }
    }

    pub(super) fn advice(self) -> &'static str {
        match self {
            Limiter::Arithmetic => {
                "Run fewer instructions: hoist work out of loops, precompute, use 16-bit types, or \
                 shade fewer pixels. The shader preset shows divergence and each pipe."
            }
            Limiter::L1Texture => {
                "Make fewer, wider accesses: have neighbouring threads read neighbouring addresses, \
                 avoid shared-memory bank conflicts, and use cheaper filtering or narrower formats."
            }
            Limiter::L2 => {
                "Keep reused data closer: stage it in shared memory, give each workgroup a compact \
                 tile so that L1 hits, and read whole 32-byte sectors."
            }
            Limiter::Dram => {
                "Move fewer bytes: use narrower or compressed formats, merge passes that read what \
                 the last one wrote, or work in tiles that fit L2. More arithmetic here is free."
            }
            Limiter::Pcie => {
                "Keep the data in device-local memory, upload less each frame, and check that the \
                 GPU's memory is not oversubscribed."
            }
            Limiter::RtCores => {
                "Trace fewer or shorter rays, mark geometry opaque, end shadow rays on the first \
                 hit, and build acceleration structures for fast tracing."
            }
            Limiter::Geometry => {
                "Send fewer vertices: cull earlier, use levels of detail, order indices for reuse, \
                 and pack the attributes."
            }
            Limiter::Raster => {
                "Draw fewer tiny or long, thin triangles: use levels of detail, and cull before \
                 the rasteriser."
            }
            Limiter::Rop => {
                "Write fewer pixels: cut overdraw and blending, and use fewer or narrower render \
                 targets and samples."
            }
            Limiter::Occupancy => {
                "Put more warps on each SM: use fewer registers and less shared memory, and \
                 workgroups of 64 threads or more. If neither limits it, launch more workgroups."
            }
            Limiter::Latency => {
                "The warps mostly wait. Start loads earlier, shorten chains of dependent loads, and \
                 use fewer workgroup barriers. The shader preset shows what they wait for."
            }
        }
    }
}

impl fmt::Display for Limiter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// The hardware units, and the presets' percent-of-peak metrics for each. A unit is as busy as its
/// busiest metric. The first [`REQUIRED_UNITS`] must be in a capture for it to be diagnosed.
pub(crate) const UNITS: [(Limiter, &[&str]); 9] = [
    (
        Limiter::Arithmetic,
        &[
            "sm_throughput",
            "fma_pipe",
            "alu_pipe",
            "sfu_pipe",
            "tensor_pipe",
            "fma_heavy_pipe",
            "uniform_pipe",
        ],
    ),
    (
        Limiter::L1Texture,
        &[
            "l1_throughput",
            "texture_data",
            "texture_filter",
            "texture_sampler",
            "texture_return",
            "l1_return",
            "l1_output",
        ],
    ),
    (Limiter::L2, &["l2_throughput", "l2_output", "l2_input", "l2_requests", "l2_atomics"]),
    (Limiter::Dram, &["dram_throughput"]),
    (Limiter::Pcie, &["pcie_throughput"]),
    (Limiter::RtCores, &["rt_core_throughput"]),
    (
        Limiter::Geometry,
        &["index_fetch", "vertex_fetch", "primitive_engine", "vertex_input", "viewport_clip"],
    ),
    (Limiter::Raster, &["raster_throughput", "attribute_setup"]),
    (Limiter::Rop, &["color_output", "depth_output", "pre_rop", "rop_throughput"]),
];
pub(super) const REQUIRED_UNITS: usize = 4;
pub(super) const MAX_METRICS_OF_A_UNIT: usize = 7;
