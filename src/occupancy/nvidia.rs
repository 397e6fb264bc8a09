//! Occupancy on NVIDIA's GPUs.

use std::num::NonZeroU32;

use super::{ComputeCapability, Error, Occupancy, OccupancyStudy, Resource, curve, steps};

const WARP_SIZE: u32 = 32;
const MAX_THREADS: u32 = 1024;
const MAX_REGISTERS: u32 = 255;
const PARTITIONS: u32 = 4;
const REGISTERS_PER_PARTITION: u32 = 16384;
/// A warp gets its registers in units of this many.
const REGISTER_GRANULE: u32 = 256;

/// What one workgroup of a compute shader needs from an NVIDIA SM.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Shader {
    /// Threads in a workgroup: the product of its three dimensions.
    pub threads: u32,
    /// Registers for each thread.
    pub registers: u32,
    /// Shared memory for each workgroup.
    pub shared_bytes: u32,
    pub(super) is_vulkan: bool,
}

impl Shader {
    /// A workgroup of this many threads, with no registers or shared memory yet.
    pub fn new(threads: u32) -> Self {
        Self { threads, registers: 0, shared_bytes: 0, is_vulkan: false }
    }

    /// Sets the registers for each thread.
    #[must_use]
    pub fn registers(self, registers: u32) -> Self {
        Self { registers, ..self }
    }

    /// Sets the shared memory for each workgroup.
    #[must_use]
    pub fn shared_bytes(self, shared_bytes: u32) -> Self {
        Self { shared_bytes, ..self }
    }

    /// Its occupancy, which is 0% if one workgroup needs more than the SM has.
    ///
    /// Fails unless it has 1 to 1,024 threads and at most 255 registers.
    pub fn occupancy(&self, capability: ComputeCapability) -> Result<Occupancy, Error> {
        for (what, value, min, max) in [
            ("threads per workgroup", self.threads, 1, MAX_THREADS),
            ("registers per thread", self.registers, 0, MAX_REGISTERS),
        ] {
            if !(min..=max).contains(&value) {
                return Err(Error::OutOfRange { what, value, min, max });
            }
        }
        Ok(self.fit(capability))
    }

    /// Its occupancy, and the occupancy against each of its three inputs.
    pub fn study(&self, capability: ComputeCapability) -> Result<OccupancyStudy, Error> {
        let occupancy = self.occupancy(capability)?;
        let Self { threads, registers, shared_bytes, .. } = *self;
        let (all_shared, reserved) = self.shared_memory(capability);
        let most_shared = all_shared - reserved;
        let curves = vec![
            curve("Threads per workgroup", threads, steps(32, MAX_THREADS, 32), |threads| {
                Self { threads, ..*self }.fit(capability)
            }),
            curve("Registers per thread", registers, 0..=MAX_REGISTERS, |registers| {
                self.registers(registers).fit(capability)
            }),
            curve("Shared memory (bytes)", shared_bytes, steps(0, most_shared, 256), |bytes| {
                self.shared_bytes(bytes).fit(capability)
            }),
        ];
        let title = format!(
            "{threads} threads, {registers} registers and {shared_bytes} bytes of shared memory \
             on compute capability {capability}"
        );
        Ok(OccupancyStudy { title, occupancy, curves })
    }

    /// The bytes that an SM has for it, and those that the driver takes from each workgroup.
    fn shared_memory(&self, sm: ComputeCapability) -> (u32, u32) {
        let less = sm.vulkan_shared_bytes().filter(|_| self.is_vulkan);
        less.map_or((sm.shared_bytes, sm.reserved_bytes()), |bytes| (bytes, 0))
    }

    fn fit(&self, sm: ComputeCapability) -> Occupancy {
        let warps = self.threads.div_ceil(WARP_SIZE);
        let per_warp = (self.registers * WARP_SIZE).next_multiple_of(REGISTER_GRANULE);
        let by_registers =
            REGISTERS_PER_PARTITION.checked_div(per_warp).map(|fit| fit * PARTITIONS / warps);
        let (all_shared, reserved) = self.shared_memory(sm);
        let shared = (self.shared_bytes.min(all_shared + 1) + reserved)
            .next_multiple_of(sm.shared_granule());
        let blocks = [
            (Resource::Registers, by_registers),
            (Resource::SharedMemory, all_shared.checked_div(shared)),
            (Resource::Warps, Some(sm.warps / warps)),
            (Resource::Blocks, Some(sm.blocks)),
        ];
        let in_warps = |blocks: Option<u32>| blocks.map_or(sm.warps, |n| sm.warps.min(n * warps));
        Occupancy {
            max_warps: NonZeroU32::new(sm.warps).expect("every SM holds warps"),
            warps_per_workgroup: NonZeroU32::new(warps).expect("the threads were checked"),
            limits: blocks.map(|(resource, blocks)| (resource, in_warps(blocks))).to_vec(),
        }
    }
}
