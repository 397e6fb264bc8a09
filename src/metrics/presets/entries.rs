//! The stable names, and NVIDIA's names for each.
//!
//! The `Triage*` groups are sets that NVIDIA built to share a pass. Each family of chips has its
//! own (`TriageA` on Turing, `TriageSCG` on Ampere and Ada, `TriageCompute` on Hopper and GB100,
//! `TriageTop` on GB10B). Chips with none get a single counter that stands in for the unit.
//!
//! A stand-in can read lower than NVIDIA's full metric. docs/performance.md has by how much on
//! GH100. These are not measured:
//!
//! | chips | name | stands in |
//! |---|---|---|
//! | GA10B, GB20B, GB20C | `dram_throughput` | L2 fills from memory, as a share of L2's peak |
//! | GB10B, GB10C | `dram_throughput` | the memory controller's reads, with no writes |
//! | Turing, in `triage` and `live` | `tensor_pipe` | the pipe that it shares with 16-bit arithmetic |
//! | those with no `Triage*` group for it | `index_fetch`, `rt_core_throughput` | primitives handed out; cycles at work |

use super::Entry;

/// Percentages of peak.
macro_rules! peak {
    ($($name:literal),+ $(,)?) => {
        &[$(concat!($name, ".avg.pct_of_peak_sustained_elapsed")),+]
    };
}

macro_rules! entries {
    ($($constant:ident $name:literal, $unit:literal, $about:literal, $candidates:expr;)+) => {
        $(pub const $constant: Entry =
            Entry { name: $name, unit: $unit, about: $about, candidates: $candidates };)+

        pub const ALL: &[Entry] = &[$($constant),+];
    };
}

entries! {
    SM_THROUGHPUT "sm_throughput", "SMs",
        "How close instruction issue, or the busiest arithmetic pipe, came to its peak.",
        peak!["TriageCompute.sm__throughput", "TriageSCG.sm__throughput", "TriageTop.sm__throughput",
            "SM.TriageA.sm__throughput", "sm__inst_executed_realtime", "sm__inst_executed"];
    SM_ACTIVE "sm_active", "SMs",
        "The share of the time that an SM had at least one warp, averaged over the SMs.",
        peak!["TPC.TriageCompute.sm__cycles_active", "sm__cycles_active"];
    OCCUPANCY "occupancy", "SMs",
        "Warps in flight as a share of the most that the GPU can hold, idle SMs included.",
        peak!["TPC.TriageCompute.tpc__warps_active_realtime", "tpc__warps_active_realtime",
            "sm__warps_active_realtime", "sm__warps_active"];
    FMA_PIPE "fma_pipe", "SMs",
        "Use of the pipe for 32-bit floating-point arithmetic and integer multiplication.",
        peak!["TPC.TriageCompute.sm__inst_executed_pipe_fma_realtime",
            "SM_C.TriageSCG.smsp__inst_executed_pipe_fma", "SM_C.TriageTop.smsp__inst_executed_pipe_fma",
            "sm__inst_executed_pipe_fma_realtime", "sm__pipe_fma_cycles_active_realtime",
            "smsp__inst_executed_pipe_fma"];
    ALU_PIPE "alu_pipe", "SMs",
        "Use of the pipe for integer, logic and comparison instructions.",
        peak!["TPC.TriageCompute.sm__inst_executed_pipe_alu_realtime",
            "sm__inst_executed_pipe_alu_realtime", "sm__inst_executed_pipe_alu"];
    SFU_PIPE "sfu_pipe", "SMs",
        "Use of the pipe for reciprocals, roots, trigonometry and conversions.",
        peak!["sm__inst_executed_pipe_xu_realtime", "sm__inst_executed_pipe_xu"];
    FP64_PIPE "fp64_pipe", "SMs",
        "Use of the pipe for doubles.",
        peak!["TPC.TriageCompute.sm__pipe_fp64_cycles_active_realtime", "sm__pipe_fp64_cycles_active"];
    LSU_PIPE "lsu_pipe", "SMs",
        "Use of the pipe for loads, stores and atomics, of buffers and of shared and local memory.",
        peak!["sm__inst_executed_pipe_lsu"];
    LSU_INSTRUCTIONS "lsu_instructions", "SMs",
        "Loads, stores and atomics, each counted once for its warp.",
        &["sm__inst_executed_pipe_lsu.sum"];
    ISSUE "issue", "SMs",
        "How close the instructions of all kinds came to the most that the SMs can start.",
        peak!["TPC.TriageCompute.sm__inst_executed_realtime", "SM_A.TriageSCG.sm__inst_executed_realtime",
            "SM.TriageA.sm__inst_executed_realtime", "sm__inst_executed_realtime"];
    TENSOR_PIPE "tensor_pipe", "tensor cores",
        "Use of the tensor cores. In Turing's triage, 16-bit arithmetic counts too.",
        peak!["TPC.TriageCompute.sm__pipe_tensor_cycles_active_realtime",
            "sm__pipe_tensor_cycles_active_realtime", "sm__pipe_tensor_cycles_active",
            "SM.TriageA.sm__pipe_shared_cycles_active_realtime"];
    FMA_HEAVY_PIPE "fma_heavy_pipe", "SMs",
        "Use of the half of the FMA pipe that also multiplies integers.",
        peak!["sm__pipe_fmaheavy_cycles_active_realtime"];
    UNIFORM_PIPE "uniform_pipe", "SMs",
        "Use of the pipe for values that a whole warp shares.",
        peak!["sm__inst_executed_pipe_uniform_realtime"];
    GPU_ACTIVE "gpu_active", "graphics engine",
        "The share of the time that the graphics and compute engine had work.",
        peak!["gr__cycles_active"];
    BUSIEST_SM_ACTIVE "busiest_sm_active", "SMs",
        "The share of the time that the busiest SM had at least one warp.",
        &["TPC.TriageCompute.sm__cycles_active.max.pct_of_peak_sustained_elapsed",
            "sm__cycles_active.max.pct_of_peak_sustained_elapsed"];
    COMPUTE_ACTIVE "compute_active", "graphics engine",
        "The share of the time that a dispatch was running.",
        peak!["gr__compute_cycles_active"];
    COPY_ACTIVE "copy_active", "copy engines",
        "The share of the time that a graphics or compute queue's copy engine was running.",
        peak!["gpu__engine_cycles_active_any_syncce"];
    DISPATCHES "dispatches", "graphics engine",
        "Dispatches that the GPU ran.",
        &["gr__dispatch_count.sum"];
    COMPUTE_WARPS "compute_warps", "SMs",
        "Warps of compute shaders launched.",
        &["tpc__warps_launched_shader_cs.sum"];
    PIXEL_OCCUPANCY "pixel_occupancy", "SMs",
        "The part of the occupancy that is fragment shaders.",
        peak!["tpc__warps_active_shader_ps_realtime", "sm__warps_active_shader_ps_realtime"];
    REGISTERS_USED "registers_used", "SMs",
        "The share of all registers that warps held, idle SMs included. On Hopper, in dispatches only.",
        peak!["tpc__sm_rf_registers_allocated_realtime",
            "TPC.TriageCompute.tpc__sm_rf_registers_allocated_shader_cs_realtime",
            "tpc__sm_rf_registers_allocated_shader_cs_realtime"];
    SHARED_MEMORY_USED "shared_memory_used", "SMs",
        "The share of L1 that workgroups held as shared memory, idle SMs included.",
        peak!["TPC.TriageCompute.tpc__l1tex_sram_bytes_mem_untagged_data_shared_allocated_compute_realtime",
            "tpc__l1tex_sram_bytes_mem_untagged_data_shared_allocated_compute_realtime"];
    INSTRUCTIONS "instructions", "SMs",
        "Instructions executed, each counted once for its warp.",
        &["sm__inst_executed.sum", "smsp__inst_executed.sum", "sm__inst_executed_realtime.sum"];
    ACTIVE_LANES "active_lanes", "SMs",
        "How many of a warp's 32 threads an instruction ran on, as a share. Divergence lowers it.",
        &["sm__average_thread_inst_executed_pred_on_per_inst_executed_realtime.pct",
            "smsp__thread_inst_executed_pred_on_per_inst_executed.pct"];
    WORKGROUPS "workgroups", "SMs",
        "Compute workgroups launched.",
        &["sm__ctas_launched.sum"];
    COMPUTE_THREADS "compute_threads", "SMs",
        "Compute shader invocations.",
        &["sm__threads_launched_shader_cs.sum"];
    STALL_MEMORY "stall_memory", "SMs",
        "Warp slots waiting for a buffer, image or texture access.",
        peak!["smsp__warps_issue_stalled_long_scoreboard"];
    STALL_SHARED "stall_shared", "SMs",
        "Warp slots waiting for shared memory or a special function.",
        peak!["smsp__warps_issue_stalled_short_scoreboard"];
    STALL_BARRIER "stall_barrier", "SMs",
        "Warp slots waiting at a workgroup barrier.",
        peak!["smsp__warps_issue_stalled_barrier"];
    STALL_FETCH "stall_fetch", "SMs",
        "Warp slots waiting for instructions to be fetched.",
        peak!["smsp__warps_issue_stalled_no_instruction"];

    L1_THROUGHPUT "l1_throughput", "L1 cache",
        "How close the L1 and texture cache, which also holds shared memory, came to its peak.",
        peak!["SM_A.TriageCompute.l1tex__throughput", "SM_A.TriageSCG.l1tex__throughput",
            "SM_A.TriageTop.l1tex__throughput", "SM.TriageA.l1tex__throughput",
            "l1tex__data_pipe_lsu_wavefronts"];
    TEXTURE_DATA "texture_data", "texture units",
        "Use of the path that reads texels out of L1.",
        peak!["SM_A.TriageCompute.l1tex__data_pipe_tex_wavefronts",
            "SM_A.TriageSCG.l1tex__data_pipe_tex_wavefronts",
            "SM_A.TriageTop.l1tex__data_pipe_tex_wavefronts",
            "l1tex__data_pipe_tex_wavefronts_realtime", "l1tex__data_pipe_tex_wavefronts"];
    TEXTURE_FILTER "texture_filter", "texture units",
        "Use of the texture filter stage.",
        peak!["SM.TriageA.l1tex__f_cycles_active", "l1tex__f_wavefronts_realtime",
            "l1tex__f_wavefronts"];
    TEXTURE_SAMPLER "texture_sampler", "texture units",
        "Use of the stage that works out which texels to read.",
        peak!["l1tex__samp_wavefronts"];
    TEXTURE_RETURN "texture_return", "texture units",
        "Use of the path that returns texture results to the SM.",
        peak!["l1tex__tex_writeback_active"];
    L1_RETURN "l1_return", "L1 cache",
        "Use of the path that returns loaded data to the SM.",
        peak!["l1tex__lsu_writeback_active"];
    L1_OUTPUT "l1_output", "L1 cache",
        "Use of the path that carries requests from L1 to L2.",
        peak!["l1tex__m_l1tex2xbar_req_cycles_active"];
    L1_HIT_RATE "l1_hit_rate", "L1 cache",
        "The share of L1 lookups that hit.",
        &["SM.TriageA.l1tex__t_sector_hit_rate_realtime.pct",
            "SM_B.TriageCompute.l1tex__t_sector_hit_rate.pct", "l1tex__t_sector_hit_rate.pct"];
    L1_SECTORS "l1_sectors", "L1 cache",
        "Sectors of 32 bytes that were looked up in L1.",
        &["l1tex__t_sectors.sum"];
    TEXTURE_SECTORS "texture_sectors", "texture units",
        "Those of L1's sectors that were for textures and images.",
        &["l1tex__t_sectors_pipe_tex.sum"];
    LOCAL_LOAD_SECTORS "local_load_sectors", "L1 cache",
        "Those of L1's sectors that were loads of local memory: spills and private arrays.",
        &["l1tex__t_sectors_pipe_lsu_mem_local_op_ld.sum"];
    LOCAL_STORE_SECTORS "local_store_sectors", "L1 cache",
        "Those of L1's sectors that were stores to local memory.",
        &["l1tex__t_sectors_pipe_lsu_mem_local_op_st.sum"];
    ATOMIC_SECTORS "atomic_sectors", "L1 cache",
        "The share of L1's sectors that were for atomics whose result is used.",
        &["l1tex__average_t_sector_pipe_lsu_mem_global_op_atom.pct"];
    REDUCTION_SECTORS "reduction_sectors", "L1 cache",
        "The share of L1's sectors that were for atomics whose result is not used.",
        &["l1tex__average_t_sector_pipe_lsu_mem_global_op_red.pct"];
    SHARED_DATA "shared_data", "L1 cache",
        "Use of L1's data path for shared memory.",
        peak!["l1tex__data_pipe_lsu_wavefronts_mem_shared"];
    SHARED_ATOMICS "shared_atomics", "L1 cache",
        "Use of L1's data path for atomics in shared memory.",
        peak!["l1tex__data_pipe_lsu_wavefronts_mem_shared_op_atom"];
    BANK_CONFLICTS "bank_conflicts", "L1 cache",
        "The share of L1's cycles that conflicts between the banks of shared memory took.",
        peak!["l1tex__data_bank_conflicts_pipe_lsu_mem_shared"];
    BUSIEST_L2 "busiest_l2", "L2 cache",
        "How close the busiest slice of L2 came to its peak. Each address belongs to one slice.",
        &["LTS.TriageCompute.lts__throughput.max.pct_of_peak_sustained_elapsed",
            "LTS.TriageSCG.lts__throughput.max.pct_of_peak_sustained_elapsed",
            "LTS.TriageTop.lts__throughput.max.pct_of_peak_sustained_elapsed",
            "LTS.TriageA.lts__throughput.max.pct_of_peak_sustained_elapsed",
            "lts__t_sectors.max.pct_of_peak_sustained_elapsed"];
    L2_DATA "l2_data", "L2 cache",
        "How close the sectors that L2 looked up came to their peak.",
        peak!["lts__t_sectors"];
    L2_THROUGHPUT "l2_throughput", "L2 cache",
        "How close the L2 cache came to its peak.",
        peak!["LTS.TriageCompute.lts__throughput", "LTS.TriageSCG.lts__throughput",
            "LTS.TriageTop.lts__throughput", "LTS.TriageA.lts__throughput",
            "lts__t_sector_throughput", "lts__t_sectors", "lts__throughput",
            "lts__throughput_internal_activity"];
    L2_OUTPUT "l2_output", "L2 cache",
        "Use of the path that carries data from L2 to the SMs.",
        peak!["lts__lts2xbar_cycles_active_realtime"];
    L2_INPUT "l2_input", "L2 cache",
        "Use of the path that carries requests and writes from the SMs to L2.",
        peak!["lts__xbar2lts_cycles_active"];
    L2_REQUESTS "l2_requests", "L2 cache",
        "How close the requests to L2 came to their peak.",
        peak!["lts__t_requests"];
    L2_ATOMICS "l2_atomics", "L2 cache",
        "Use of L2's unit for atomic operations.",
        peak!["lts__d_atomic_input_cycles_active"];
    // The one-pass TriageCompute version reads at most 50% on an H200.
    L2_HIT_RATE "l2_hit_rate", "L2 cache",
        "The share of L2 lookups that hit.",
        &["lts__t_sector_hit_rate.pct", "lts__average_t_sector_hit_rate_realtime.pct"];
    L2_BYTES "l2_bytes", "L2 cache",
        "Bytes asked of L2.",
        &["lts__t_bytes.sum"];
    L2_ACCESSES "l2_accesses", "L2 cache",
        "Requests to L2, each for one to four sectors of 32 bytes.",
        &["lts__t_requests.sum"];
    // Chips that share the CPU's memory have no DRAM counters; their read traffic stands in.
    DRAM_THROUGHPUT "dram_throughput", "DRAM",
        "How close the GPU's memory came to its peak bandwidth.",
        peak!["FBSP.TriageCompute.dramc__throughput", "FBSP.TriageSCG.dramc__throughput",
            "FBPA.TriageA.dramc__throughput", "dram__throughput", "lts__d_sectors_fill_device",
            "mcc__dram_throughput_op_read"];
    DRAM_READ_BYTES "dram_read_bytes", "DRAM",
        "Bytes read from the GPU's memory.",
        &["dram__bytes_read.sum", "dram__bytes_op_read.sum"];
    DRAM_WRITE_BYTES "dram_write_bytes", "DRAM",
        "Bytes written to the GPU's memory.",
        &["dram__bytes_write.sum", "dram__bytes_op_write.sum"];
    DRAM_BANDWIDTH "dram_bandwidth", "DRAM",
        "Bytes read from and written to the GPU's memory each second.",
        &["dram__bytes.sum.per_second"];
    PCIE_THROUGHPUT "pcie_throughput", "PCIe link",
        "How close the link to the host came to its peak. The sampler's own records count too.",
        peak!["pcie__throughput"];
    PCIE_READ_BYTES "pcie_read_bytes", "PCIe link",
        "Bytes that the GPU received over PCIe.",
        &["pcie__read_bytes.sum"];
    PCIE_WRITE_BYTES "pcie_write_bytes", "PCIe link",
        "Bytes that the GPU sent over PCIe.",
        &["pcie__write_bytes.sum"];

    INDEX_FETCH "index_fetch", "graphics pipeline",
        "How close the unit that reads indices and hands out primitives came to its peak.",
        peak!["HUB_B.TriageSCG.pda__throughput", "HUB_B.TriageTop.pda__throughput",
            "HUB.TriageA.pda__throughput", "pda__input_prims_realtime", "pda__input_prims"];
    VERTEX_FETCH "vertex_fetch", "graphics pipeline",
        "How close the unit that reads vertex attributes came to its peak.",
        peak!["TPC.TriageSCG.vaf__throughput", "TPC_A.TriageTop.vaf__throughput",
            "TPC.TriageA.vaf__throughput", "vaf__throughput_realtime"];
    PRIMITIVE_ENGINE "primitive_engine", "graphics pipeline",
        "How close the unit that moves primitives between the geometry stages came to its peak.",
        peak!["GPC_B.TriageSCG.pes__throughput", "GPC_B.TriageTop.pes__throughput",
            "GPC_B.TriageA.pes__throughput", "pes__throughput_realtime", "pes__throughput"];
    RASTER_THROUGHPUT "raster_throughput", "graphics pipeline",
        "How close the rasteriser came to its peak.",
        peak!["GPC_A.TriageSCG.raster__throughput", "GPC_A.TriageTop.raster__throughput",
            "GPC_A.TriageA.raster__throughput", "raster__throughput_realtime", "raster__throughput"];
    COLOR_OUTPUT "color_output", "graphics pipeline",
        "How close blending and colour writes came to their peak.",
        peak!["ROP.TriageSCG.crop__throughput", "ROP.TriageTop.crop__throughput",
            "ROP.TriageA.crop__throughput", "crop__throughput"];
    DEPTH_OUTPUT "depth_output", "graphics pipeline",
        "How close depth and stencil tests and writes came to their peak.",
        peak!["ROP.TriageSCG.zrop__throughput", "ROP.TriageTop.zrop__throughput",
            "ROP.TriageA.zrop__throughput", "zrop__throughput"];
    VERTEX_INPUT "vertex_input", "graphics pipeline",
        "How close the vertices that enter the pipeline came to their peak.",
        peak!["pda__input_verts_realtime"];
    VIEWPORT_CLIP "viewport_clip", "graphics pipeline",
        "How close the viewport transform, clipping and culling came to their peak.",
        peak!["vpc__throughput_realtime"];
    ATTRIBUTE_SETUP "attribute_setup", "graphics pipeline",
        "How close the unit that sets up a triangle's attributes for its pixels came to its peak.",
        peak!["stri__throughput"];
    PRE_ROP "pre_rop", "graphics pipeline",
        "How close PROP, which orders pixels for depth tests and blending, came to its peak.",
        peak!["GPC_A.TriageSCG.prop__throughput", "GPC_A.TriageA.prop__throughput", "prop__throughput"];
    ROP_THROUGHPUT "rop_throughput", "graphics pipeline",
        "How close the part of ROP that colour and depth share came to its peak.",
        peak!["rop__throughput"];
    DRAWS "draws", "graphics pipeline",
        "Draws that the GPU ran.",
        &["fe__draw_count.sum"];
    PRIMITIVES "primitives", "graphics pipeline",
        "Primitives that entered the pipeline.",
        &["pda__input_prims.sum", "pda__input_prims_realtime.sum"];
    VERTEX_THREADS "vertex_threads", "graphics pipeline",
        "Vertex shader invocations.",
        &["sm__threads_launched_shader_vs.sum"];
    PIXEL_THREADS "pixel_threads", "graphics pipeline",
        "Fragment shader invocations, without helper lanes.",
        &["sm__threads_launched_shader_ps_killmask_off.sum"];
    EARLY_Z_KILLED "early_z_killed", "graphics pipeline",
        "Pixels that the depth test discarded before they were shaded.",
        &["prop__earlyz_killed_pixels_realtime.sum",
            "prop__prop2zrop_pixels_mode_earlyz_op_killed_realtime.sum"];

    RT_CORE_THROUGHPUT "rt_core_throughput", "RT cores",
        "How close the ray-tracing cores came to their peak.",
        peak!["rtcore__throughput_realtime", "rtcore__cycles_executed"];
    RAYS "rays", "RT cores",
        "Rays that shaders cast.",
        &["rtcore__rays_cast_api.sum", "rtcore__rays.sum"];
}

/// Counted where they are handed out, which leaves the SMs' counters free.
pub const TRIAGE_WORKGROUPS: Entry =
    Entry { candidates: &["gr__ctas_launched.sum", "sm__ctas_launched.sum"], ..WORKGROUPS };

// Live mode must decode as fast as the GPU samples. More than four counters in one of the SM's
// domains are made narrow, and then write several times the records to keep from wrapping. So these
// take one counter each, spread over two domains on Hopper.
pub const LIVE_SM_THROUGHPUT: Entry = Entry {
    candidates: peak![
        "TPC.TriageCompute.sm__inst_executed_realtime",
        "SM.TriageA.sm__throughput",
        "sm__inst_executed_realtime",
        "sm__inst_executed"
    ],
    ..SM_THROUGHPUT
};
pub const LIVE_L1_THROUGHPUT: Entry = Entry {
    candidates: peak![
        "SM_A.TriageCompute.l1tex__data_pipe_lsu_wavefronts",
        "SM_A.TriageSCG.l1tex__throughput",
        "SM_A.TriageTop.l1tex__throughput",
        "SM.TriageA.l1tex__throughput",
        "l1tex__data_pipe_lsu_wavefronts"
    ],
    ..L1_THROUGHPUT
};
