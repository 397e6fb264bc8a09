use ash::vk;

use crate::buffer::Buffer;
use crate::error::{Error, Result};
use crate::gpu::Gpu;
use crate::kernel::Kernel;

/// What a workgroup moves when each of its threads touches 16 bytes.
const GROUP_BYTES: u64 = 16 * Workload::GROUP_THREADS as u64;
/// Far above any L1, and small enough for both halves of an H100's L2 to hold a copy.
const L2_BYTES: u64 = 16 << 20;
/// A little under the 132 SMs of an H100.
const LOW_OCCUPANCY_GROUPS: u32 = 128;

/// One dispatch whose counts are known.
///
/// Each has buffers of its own and reads nothing that it writes, so none needs a barrier.
/// Lavapipe leaves a shader's loops after 65,535 rounds.
pub struct Workload {
    kernel: Kernel,
    grid: [u32; 3],
    fma_count: u64,
    bytes_read: u64,
    bytes_written: u64,
}

impl Gpu {
    /// Workgroups that do next to nothing.
    pub fn tiny(&self, groups: u32) -> Result<Workload> {
        self.workload(include_str!("shaders/tiny.wgsl"), &[], groups, &[&self.buffer(4, 0)?])
    }

    /// Copies `bytes`, a multiple of 4,096, between device-local buffers at 16 bytes a thread.
    /// Bound by DRAM once it outgrows the L2 cache.
    pub fn copy(&self, bytes: u64) -> Result<Workload> {
        if !bytes.is_multiple_of(GROUP_BYTES) {
            let what = format!("a copy of {bytes} bytes (sizes are multiples of {GROUP_BYTES})");
            return Err(Error::Unsupported(what));
        }
        let buffers = [&self.buffer(bytes, 0x3f9d_70a4)?, &self.buffer(bytes, 0)?];
        let groups = (bytes / GROUP_BYTES) as u32;
        let work = self.workload(include_str!("shaders/copy.wgsl"), &[], groups, &buffers)?;
        Ok(Workload { bytes_read: bytes, bytes_written: bytes, ..work })
    }

    /// Every thread does `loops` fused multiply-adds and no other arithmetic of that pipe.
    pub fn fma(&self, groups: u32, loops: u32) -> Result<Workload> {
        let source = include_str!("shaders/fma.wgsl");
        let work = self.workload(source, &[("LOOPS", loops)], groups, &[&self.buffer(4, 0)?])?;
        Ok(Workload { fma_count: work.threads().saturating_mul(loops.into()), ..work })
    }

    /// Every thread makes `loops` coalesced 16-byte loads from 16 MiB, scattered so that they miss
    /// L1. Bound by L2 bandwidth where that cache holds the buffer.
    pub fn l2(&self, groups: u32, loops: u32) -> Result<Workload> {
        let constants = [("LOOPS", loops), ("BLOCKS", (L2_BYTES / GROUP_BYTES) as u32)];
        let buffers = [&self.buffer(L2_BYTES, 0x3f9d_70a4)?, &self.buffer(4, 0)?];
        let work = self.workload(include_str!("shaders/l2.wgsl"), &constants, groups, &buffers)?;
        Ok(Workload { bytes_read: work.threads().saturating_mul(16 * u64::from(loops)), ..work })
    }

    /// 128 workgroups, in each of which one warp makes `loops` loads that depend on each other.
    /// Bound by latency.
    pub fn low_occupancy(&self, loops: u32) -> Result<Workload> {
        let source = include_str!("shaders/chase.wgsl");
        let buffers = [&self.buffer(32 * 4, 0)?, &self.buffer(4, 0)?];
        let work = self.workload(source, &[("LOOPS", loops)], LOW_OCCUPANCY_GROUPS, &buffers)?;
        Ok(Workload { bytes_read: work.groups() * 32 * 4 * u64::from(loops), ..work })
    }

    fn workload(
        &self,
        source: &str,
        constants: &[(&str, u32)],
        groups: u32,
        buffers: &[&Buffer],
    ) -> Result<Workload> {
        let grid = grid(groups, self.properties.limits.max_compute_work_group_count)
            .ok_or_else(|| Error::Unsupported(format!("one dispatch of {groups} workgroups")))?;
        let source = with_constants(source, &[constants, &[("ROW", grid[0])]].concat());
        // SAFETY: each shader of this file is written for the buffers and the grid that it gets.
        let kernel = unsafe { self.kernel(&source, buffers, <_>::default()) }?;
        Ok(Workload { kernel, grid, fma_count: 0, bytes_read: 0, bytes_written: 0 })
    }
}

impl Workload {
    /// Threads in a workgroup.
    pub const GROUP_THREADS: u32 = 256;

    /// Records the dispatch, and no barrier.
    ///
    /// # Safety
    /// See [Recording](crate#recording).
    pub unsafe fn record(&self, commands: vk::CommandBuffer) {
        // SAFETY: the caller's promise.
        unsafe { self.kernel.dispatch(commands, self.grid) }
    }

    /// Workgroups in one run.
    pub fn groups(&self) -> u64 {
        self.grid.iter().copied().map(u64::from).product()
    }

    /// Threads in one run.
    pub fn threads(&self) -> u64 {
        self.groups() * u64::from(Self::GROUP_THREADS)
    }

    /// Fused multiply-adds in one run.
    pub fn fma_count(&self) -> u64 {
        self.fma_count
    }

    /// Bytes that the shader loads in one run.
    pub fn bytes_read(&self) -> u64 {
        self.bytes_read
    }

    /// Bytes that the shader stores in one run.
    pub fn bytes_written(&self) -> u64 {
        self.bytes_written
    }

    /// The pipeline and its buffers.
    pub fn kernel(&self) -> &Kernel {
        &self.kernel
    }
}

pub(crate) fn with_constants(source: &str, constants: &[(&str, u32)]) -> String {
    let declarations = constants.iter().map(|(name, value)| format!("const {name} = {value}u;\n"));
    declarations.chain([source.to_owned()]).collect()
}

/// The flattest grid of exactly `groups` workgroups within the device's limits.
fn grid(groups: u32, [max_x, max_y, _]: [u32; 3]) -> Option<[u32; 3]> {
    let rows = (1..=max_y).find(|&rows| groups.is_multiple_of(rows) && groups / rows <= max_x)?;
    Some([groups / rows, rows, 1])
}
